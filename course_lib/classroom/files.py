"""Reading and writing the files that hold people's work."""

import os
import secrets
from pathlib import Path
from typing import Any

from course_lib.classroom.errors import CourseError


def write_whole(path: Path, content: bytes) -> None:
    """Write all of a file or, if interrupted, none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        draft.write_bytes(content)
        os.replace(draft, path)
    except PermissionError:
        raise CourseError(f"Cannot write {path}. If it is open, close it and run again.") from None
    finally:
        draft.unlink(missing_ok=True)


def read_notebook(file: Path | bytes, name: object = None) -> Any:
    """A notebook in format 4. `name` is what an error calls it, if not by its path."""
    import nbformat  # slow to load, and most commands read no notebook

    content = file if isinstance(file, bytes) else file.read_bytes()
    try:
        notebook = nbformat.convert(nbformat.reader.reads(content.decode("utf-8-sig")), 4)
        if not all(isinstance(cell.source, str) and cell.cell_type for cell in notebook.cells):
            raise ValueError("a cell has no text")
    except (ValueError, TypeError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(f"{name or file} is not a whole notebook ({str(error)[:60]})") from None
    return notebook
