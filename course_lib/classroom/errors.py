class CourseError(Exception):
    """A problem that the person running a command can put right."""
