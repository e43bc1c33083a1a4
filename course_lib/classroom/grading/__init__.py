"""The commands that grade: a class, one student's own notebook, or an upload to Gradescope."""
