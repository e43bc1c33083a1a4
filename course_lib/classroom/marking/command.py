"""The arguments of `course mark`."""

import argparse
from pathlib import Path
from typing import Any

from course_lib.classroom.terminal import say


def register(commands: Any) -> None:
    parser = commands.add_parser("mark", help=run.__doc__, description=run.__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="as `course grade` wrote it")
    parser.add_argument(
        "--merge",
        type=Path,
        action="append",
        metavar="COPY",
        help="only bring in the work that was done in a copy of the folder; may be repeated",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--port", type=int, help="8899, or any free one, by default")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """mark the written answers and set overrides, in a browser"""
    from course_lib.classroom.marking.merging import merge

    for copy in args.merge or []:
        say("\n".join(merge(args.folder, copy)))
    if not args.merge:
        _serve(args.folder, args.port, opens_browser=not args.no_browser)
    return 0


def _serve(folder: Path, port: int | None, opens_browser: bool) -> None:
    import asyncio
    import signal
    import sys
    import threading
    import webbrowser

    from course_lib.classroom.marking.server import Server
    from course_lib.classroom.marks_folder.outputs import rewrite

    server, stop = Server(folder, port), threading.Event()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: stop.set())
    say(f"Mark at {server.address}\nEvery change is saved at once. Press Ctrl+C to finish.")
    sys.stdout.flush()
    if opens_browser:
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    asyncio.run(server.run(stop.is_set))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in case the folder stays locked
    say("\n".join(rewrite(folder)))
