"""Run one notebook in a confined process, and judge its answers. See docs/grader.md."""
