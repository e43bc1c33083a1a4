"""What the names in a course site's download say: who handed a file in, and when."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

# Canvas's numbers never start with 0, as an exercise's does.
_NUMBER = r"[1-9]\d*"
_UPLOAD = rf"_(?:(?P<when>{_NUMBER})_(?P<file>.+)|(?:text|link)\.html)"
_DATE = r"(?:(?! - ).)*\d{4}.*?"  # in any language
# In the order in which they are tried: Blackboard's usernames may be numbers, like Canvas's ids.
PATTERNS = [
    ("Moodle", r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_.*"),
    ("Blackboard", r"(?P<name>.+_.+?)_attempt_(?P<when>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"),
    (
        "Brightspace",
        rf"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<when>{_DATE})(?: - .+)?",
    ),
    ("Canvas", rf"(?P<late>LATE_)?(?P<name>anon_(?P<id>[A-Za-z0-9]{{5}})){_UPLOAD}"),
    ("Canvas", rf"(?P<name>.+?_20\d\d)_(?P<id>{_NUMBER}){_UPLOAD}"),  # a name that ends in a year
    ("Canvas", rf"(?P<name>.+?)(?P<late>_LATE|_late)?_(?P<id>{_NUMBER}){_UPLOAD}"),
]
_DATE_FORMATS = [
    f"{day} {time}"
    for day in ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d")
    for time in ("%I%M %p", "%H%M")
]


@dataclass(frozen=True)
class Sender:
    site: str
    name: str  # from Blackboard, the assignment's title and the username together
    id: str
    depth: int  # of the part of the path that says all this
    is_late: bool
    when: str  # an upload's number, or an attempt's date
    file: str  # the student's own name for it

    @property
    def order(self) -> int:
        """Larger for a later attempt, and 0 where that cannot be told."""
        if self.site != "Brightspace":
            return int(self.when.replace("-", "") or 0)
        text = re.sub(r"\b(\d{3})\b", r"0\1", re.sub(r"[,.:]", "", self.when))
        for form in _DATE_FORMATS:
            with suppress(ValueError):
                return int(f"{datetime.strptime(text, form):%Y%m%d%H%M%S}")
        return 0


def sender_of(parts: tuple[str, ...], is_file: bool = True) -> Sender | None:
    """What the outermost name of a course site's making says, if the path has one."""
    for depth, part in enumerate(parts):
        is_upload = (is_file and depth == len(parts) - 1) or part.lower().endswith(".zip")
        for site, pattern in PATTERNS:
            if (is_upload or site != "Canvas") and (found := re.fullmatch(pattern, part)):
                name, id, late, when, file = (
                    found.groupdict().get(group) or ""
                    for group in ("name", "id", "late", "when", "file")
                )
                return Sender(site, name, id, depth, bool(late), when, file)
    return None
