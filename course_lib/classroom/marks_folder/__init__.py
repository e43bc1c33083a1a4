"""The folder that `course grade` writes: what it remembers, and its tables and pages."""
