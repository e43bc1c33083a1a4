from course_lib.classroom.errors import CourseError


class PublishError(CourseError):
    """Publishing cannot go on, for a reason that the message gives in full."""
