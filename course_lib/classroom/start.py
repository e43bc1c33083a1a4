"""`course start`: copy the course where it is missing, and open it in JupyterLab."""

import argparse
import os
import sysconfig
from pathlib import Path
from typing import Any
from urllib.parse import quote

from course_lib.classroom.compiling import compile_in_background
from course_lib.classroom.files import write_whole
from course_lib.classroom.material import IS_CHECKOUT, MATERIAL, lectures
from course_lib.classroom.releases.edition import Edition
from course_lib.classroom.releases.sources import behind_installed, from_installed, material_names
from course_lib.classroom.terminal import at_least, say

NEW_FOLDER = Path("tree-ensembles")
_LAB_SETUP = Path(__file__).parent / "jupyter"


def register(commands: Any) -> None:
    parser = commands.add_parser("start", help=_start.__doc__, description=_start.__doc__)
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="copy the notebooks and exercises here first; no file is ever overwritten",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--port", type=at_least(0, at_most=65535), help="8888, or the next free one, by default"
    )
    parser.set_defaults(run=_start)


def _start(args: argparse.Namespace) -> int:
    """open the course in JupyterLab"""
    folder = (args.folder or default_folder()).expanduser().resolve()
    if copied := copy_missing(MATERIAL, folder):
        say(f"Copied {len(copied)} files into {folder}")
    if warning := staleness(MATERIAL, folder):
        say(warning)
    compile_in_background()
    _open_lab(folder, not args.no_browser, args.port)
    return 0


def default_folder() -> Path:
    """The course folder that we are in, or else the checkout, or else a new folder here."""
    if any((Path("notebooks") / lecture.name).exists() for lecture in lectures(MATERIAL)):
        return Path.cwd()
    return MATERIAL if IS_CHECKOUT else NEW_FOLDER


def copy_missing(source: Path, folder: Path) -> list[Path]:
    """Copy the notebooks, exercises and data that `folder` lacks, and return the new files."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Name a folder for the course.")
    missing = [name for name in material_names(source) if not os.path.lexists(folder / name)]
    if missing:
        given, record = from_installed(source, missing), Edition.read(folder) or Edition()
        for name, content in given.files.items():
            write_whole(folder / name, content)
            record.adopt(given.edition, name)
        record.write(folder)
    return [folder / name for name in missing]


def staleness(source: Path, folder: Path) -> str:
    """What to tell a student whose folder has older notebooks than the installed course."""
    stale = [] if folder == source.resolve() else behind_installed(folder, source)
    if not stale:
        return ""
    return (
        f"\nOut of date in {folder}: {', '.join(stale)}.\n"
        f'Stop JupyterLab and run `course update "{folder}"`. It keeps your answers and notes.\n'
    )


def _open_lab(folder: Path, browser: bool, port: int | None) -> None:
    # These add the course's settings and its deck extension, and leave the user's own in place.
    for variable in ("JUPYTER_CONFIG_PATH", "JUPYTER_PATH"):
        _put_first(variable, str(_LAB_SETUP))
    # JupyterLab's terminal must find `course`, also if its environment was never activated.
    # Left to choose, Jupyter may open a login shell, which resets the PATH.
    _put_first("PATH", sysconfig.get_path("scripts"))
    terminal = {} if os.name == "nt" else {"shell_command": [os.environ.get("SHELL") or "sh"]}
    from jupyterlab.labapp import LabApp

    options = [
        "--ServerApp.ip=127.0.0.1",
        "--ServerApp.allow_root=True",
        "--LabApp.extension_manager=readonly",
    ]
    for first in lectures(folder)[:1]:
        options.append(f"--LabApp.default_url=/lab/tree/notebooks/{quote(first.name)}")
    if not browser:
        options.append("--no-browser")
    if port is not None:
        options.append(f"--ServerApp.port={port}")
    options.append(f"--ServerApp.root_dir={folder}")
    LabApp.initialize_server(argv=options, terminado_settings=terminal).start()


def _put_first(variable: str, folder: str) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [folder, os.environ.get(variable)]))
