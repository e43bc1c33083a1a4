"""Where a newer edition comes from: a download, a git remote, or the installed course."""

import io
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from course_lib.classroom import repository
from course_lib.classroom.errors import CourseError
from course_lib.classroom.material import IS_CHECKOUT, MATERIAL, exercises, lectures, references
from course_lib.classroom.releases.edition import RECORD, Edition, digest

MOST_BYTES = 1 << 30


@dataclass
class Source:
    files: dict[str, bytes]
    edition: Edition  # of the files as they were handed out, before anyone worked in them
    has_library: bool = False


def material_names(course: Path) -> list[str]:
    paths = [*lectures(course), *references(course), *exercises(course)]
    return [path.relative_to(course).as_posix() for path in paths]


def from_installed(course: Path, names: list[str] | None = None) -> Source:
    """Its notebooks and data. In a checkout, these may already hold someone's answers."""
    names = material_names(course) if names is None else names
    files = {name: (course / name).read_bytes() for name in names}
    if (edition := Edition.read(course)) is None:
        originals = {name: _original(course, name) for name in names}
        edition = Edition.of({name: content for name, content in originals.items() if content})
        # Where git cannot vouch for a file, a change shows, but no cell counts as the course's.
        edition.files = {name: digest(files[name]) for name in names} | edition.files
    return Source(files, edition)


def behind_installed(folder: Path, course: Path) -> list[str]:
    """The files that an update of `folder` from `course` would change. It parses no notebook."""
    edition = Edition.read(course)

    def handed_out(name: str) -> str | None:
        if edition:
            return edition.files.get(name)
        return digest(_original(course, name) or (course / name).read_bytes())

    files = {name: (course / name).read_bytes() for name in material_names(course)}
    return out_of_date(folder, files, handed_out)


def out_of_date(
    folder: Path, files: Mapping[str, bytes], handed_out: Callable[[str], str | None]
) -> list[str]:
    """Those of a source's files that it has changed since the folder got them.

    `handed_out` gives the digest that a file had before anyone worked in it.
    """
    had = (Edition.read(folder) or Edition()).files
    return [
        name
        for name, content in files.items()
        if (folder / name).is_file()
        and digest((folder / name).read_bytes()) != digest(content)
        and had.get(name) != handed_out(name)
    ]


def _original(course: Path, name: str) -> bytes:
    """The file before anyone worked in it, or nothing if that is unknown."""
    if course == MATERIAL and not IS_CHECKOUT:
        return (course / name).read_bytes()
    return repository.committed(course, name)


def from_download(path: Path) -> Source:
    """A student copy, as a folder or a zip. The zip may have a folder around it."""
    if path.is_dir():
        if (edition := Edition.read(path)) is None:
            raise CourseError(_not_a_copy(path))
        _refuse_missing([name for name in edition.files if not (path / name).is_file()], path)
        return Source({name: (path / name).read_bytes() for name in edition.files}, edition, True)
    return _from_zip(path, path)


def from_remote(folder: Path) -> Source:
    """What `git pull` would bring, were no notebook in its way."""
    if not (archive := repository.fetch_upstream(folder)):
        raise CourseError(
            "Download the new copy from your course site, and name it: "
            "`course update --from student-copy.zip`. In a git clone, check that `git fetch` works."
        )
    return _from_zip(io.BytesIO(archive), "the git remote")


def _from_zip(file: Path | io.BytesIO, where: object) -> Source:
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                raise CourseError(f"{where} unpacks to more than {MOST_BYTES >> 20:,} MB.")
            entries = {name.replace("\\", "/"): name for name in archive.namelist()}
            records = [name for name in entries if PurePosixPath(name).name == RECORD]
            if len(records) != 1:
                raise CourseError(_not_a_copy(where))
            edition = Edition.parse(archive.read(entries[records[0]]), where)
            top = records[0].removesuffix(RECORD)
            _refuse_missing([name for name in edition.files if top + name not in entries], where)
            files = {name: archive.read(entries[top + name]) for name in edition.files}
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise CourseError(f"{where} is not a whole zip ({error}). Download it again.") from None
    except RuntimeError as error:  # a password, or a rare kind of compression
        raise CourseError(f"Unzip {where} yourself, and name its folder ({error}).") from None
    return Source(files, edition, True)


def _refuse_missing(names: list[str], where: object) -> None:
    if names:
        raise CourseError(f"{where} lacks {len(names)} of its files, such as {names[0]}.")


def _not_a_copy(where: object) -> str:
    return (
        f"{where} is not one student copy: that has the hidden file {RECORD}. An instructor "
        "writes it with `course release`, and zips the whole folder."
    )
