"""List the files of a course site's export, which is a folder or a zip. Nothing is unpacked."""

import io
import lzma
import os
import stat
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PureWindowsPath

from course_lib.classroom.errors import CourseError
from course_lib.classroom.limits import (
    MAX_NOTEBOOK_BYTES,
    MAX_ZIP_BYTES,
    MAX_ZIP_ENTRIES,
    MEGABYTE,
)
from course_lib.classroom.submissions.sites import sender_of
from course_lib.classroom.submissions.submission import Submission, Unreadable, without_outputs

LITTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
ZIP_DEPTH = 2  # a student's zip, in a section's download, in the export
READ_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(eq=False)
class Entry:
    """A file, or a folder if it has no `load`. A zip among the files counts as a folder."""

    parts: tuple[str, ...]
    load: Callable[[], bytes] | None = None
    size: int = 0
    modified: float = 0
    source: str = ""  # the folder, zip or file that was graded
    run: int = 0  # the run of the grader that first saw it
    mark_ids: dict[str, str] = field(default_factory=dict)  # its lines in written_marks.csv

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def name(self) -> str:
        return self.parts[-1]

    def has_suffix(self, *suffixes: str) -> bool:
        return self.name.lower().endswith(suffixes)

    def raw(self) -> bytes:
        assert self.load is not None
        if self.size > MAX_NOTEBOOK_BYTES:
            raise Unreadable("too large", f"the file is over {MAX_NOTEBOOK_BYTES // MEGABYTE} MB")
        try:
            return self.load()
        except FileNotFoundError:
            raise Unreadable("vanished", "the file was moved or deleted during the run") from None
        except READ_ERRORS as error:
            raise Unreadable("damaged", f"the file cannot be read ({error})") from None

    @cached_property
    def content(self) -> bytes | Unreadable:
        """The notebook without its outputs. The file is read once, so it cannot change midway."""
        try:
            return without_outputs(self.raw())
        except Unreadable as problem:
            return Unreadable(problem.status, str(problem))  # its traceback holds the whole file

    def read(self) -> bytes:
        if isinstance(self.content, Unreadable):
            raise self.content
        return self.content

    @cached_property
    def submission(self) -> Submission:
        return Submission(self.read())


def settled(content: bytes | Unreadable) -> Callable[[], bytes]:
    """A `load` for a file that has been read already, or cannot be."""

    def load() -> bytes:
        if isinstance(content, Unreadable):
            raise content
        return content

    return load


@contextmanager
def open_export(source: Path, skip: Path | None = None) -> Iterator[list[Entry]]:
    """The export's entries, without hidden files, litter or the folder `skip`."""
    if not source.exists():
        raise CourseError(f"There is no folder or zip at {source}.")
    with ExitStack() as stack:
        if source.is_dir():
            entries = list(_walk(source, (), skip and skip.resolve()))
        elif source.suffix.lower() == ".ipynb":
            status = source.stat()
            entries = [
                Entry((_clean(source.name),), source.read_bytes, status.st_size, status.st_mtime)
            ]
        else:
            entries = _zip_entries(stack.enter_context(_open_zip(source)))
        yield list(_InnerZips().opened(entries))


class _InnerZips:
    """Put the notebooks in a student's zip in its place. A bad zip costs only its owner."""

    def __init__(self) -> None:
        self.bytes_left = MAX_ZIP_BYTES

    def opened(self, entries: list[Entry], depth: int = 0) -> Iterator[Entry]:
        for entry in entries:
            if not (entry.load and entry.has_suffix(".zip") and depth < ZIP_DEPTH):
                yield entry
                continue
            try:
                yield from self._members(entry, depth)
            except Unreadable as problem:
                yield replace(entry, load=settled(Unreadable(problem.status, str(problem))))

    def _members(self, entry: Entry, depth: int) -> list[Entry]:
        try:
            with zipfile.ZipFile(io.BytesIO(entry.raw())) as archive:
                members = [m for m in _zip_entries(archive) if m.load and _is_work(m)]
                if (size := sum(member.size for member in members)) > self.bytes_left:
                    raise Unreadable("too large", "the export's zips unpack to more than the limit")
                self.bytes_left -= size
                found = [
                    replace(member, parts=entry.parts + member.parts, load=settled(member.content))
                    for member in self.opened(members, depth + 1)
                ]
        except (CourseError, ValueError, *READ_ERRORS) as error:
            reason = str(error).rstrip(".")
            raise Unreadable("damaged", f"the zip cannot be opened ({reason})") from None
        if not found:
            raise Unreadable("not a notebook", "the zip holds no notebook")
        return found


def _is_work(member: Entry) -> bool:
    """Whether a file in an inner zip matters. In a course site's download, each names a student."""
    return member.has_suffix(".ipynb", ".zip") or sender_of(member.parts) is not None


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in LITTER


def _clean(name: str) -> str:
    """One spelling for each name (macOS separates accents), and nothing unprintable."""
    composed = unicodedata.normalize("NFC", name)
    return "".join("?" if unicodedata.category(c) in ("Cc", "Cs") else c for c in composed)


def _walk(folder: Path, parts: tuple[str, ...], skip: Path | None) -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        if _is_litter(path.name) or path.resolve() == skip:
            continue
        inside = (*parts, _clean(path.name))
        try:
            status = os.lstat(path)
            below = list(_walk(path, inside, skip)) if stat.S_ISDIR(status.st_mode) else None
        except OSError:  # gone, or closed to us: reading it will say which
            yield Entry(inside, path.read_bytes)
            continue
        if below is not None:
            yield from (Entry(inside), *below)
        elif stat.S_ISREG(status.st_mode):
            yield Entry(inside, path.read_bytes, status.st_size, status.st_mtime)
        else:  # a link could lead to the solutions, or to another student's work
            reason = "it is a link or a device, which is never followed"
            yield Entry(inside, settled(Unreadable("not a notebook", reason)))


def _open_zip(source: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source, metadata_encoding="utf-8")
    except zipfile.BadZipFile:
        raise CourseError(f"{source} is not a folder or a complete zip file.") from None
    except UnicodeDecodeError:
        raise CourseError(
            f"The file names in {source} are not in UTF-8. Unpack it and grade the folder."
        ) from None


def _zip_entries(archive: zipfile.ZipFile) -> list[Entry]:
    members = archive.infolist()
    if len(members) > MAX_ZIP_ENTRIES:
        raise CourseError(
            f"The zip has {len(members):,} entries; the limit is {MAX_ZIP_ENTRIES:,}."
        )
    if (size := sum(member.file_size for member in members)) > MAX_ZIP_BYTES:
        raise CourseError(
            f"The zip unpacks to {size // MEGABYTE:,} MB; the size limit is "
            f"{MAX_ZIP_BYTES // MEGABYTE:,} MB."
        )
    entries = []
    for member in members:
        path = PureWindowsPath(member.filename)  # reads both kinds of slash
        if path.root or ".." in path.parts:
            raise CourseError(f"The zip has a path that leads outside it: {member.filename!r}.")
        if member.flag_bits & 1:
            raise CourseError("The zip needs a password. Unpack it and grade the folder.")
        if path.parts and not any(map(_is_litter, path.parts)):
            load = None if member.is_dir() else partial(_read_member, archive, member)
            modified = time.mktime((*member.date_time, 0, 0, -1))
            entries.append(Entry(tuple(map(_clean, path.parts)), load, member.file_size, modified))
    return sorted(entries, key=lambda entry: entry.parts)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size)  # a member may lie about its size
