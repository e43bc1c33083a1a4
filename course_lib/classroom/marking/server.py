"""Serve the marking page on loopback, under an address that holds a secret."""

import asyncio
import base64
import binascii
import contextlib
import getpass
import json
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler

from course_lib.classroom.errors import CourseError
from course_lib.classroom.marking import overrides, review
from course_lib.classroom.marking.desk import Desk
from course_lib.classroom.marks_folder.outputs import rewrite

PAGE = Path(__file__).parent / "page"
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
USUAL_PORT = 8899  # a browser remembers the marker's name and share by the port
QUIET_SECONDS = 2  # without a change, before the tables are written
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


class Server:
    def __init__(self, folder: Path, port: int | None = None) -> None:
        self.desk = Desk(folder)
        self.token = secrets.token_urlsafe(24)
        self.trouble = ""  # why the tables are behind
        try:
            self._sockets = bind_sockets(USUAL_PORT if port is None else port, "127.0.0.1")
        except (OSError, OverflowError) as error:
            if port is not None:
                raise CourseError(f"Cannot listen on port {port}: {error}") from None
            self._sockets = bind_sockets(0, "127.0.0.1")
        self.address = f"http://127.0.0.1:{self._sockets[0].getsockname()[1]}/{self.token}/"

    async def run(self, should_stop: Callable[[], bool] = lambda: False) -> None:
        routes: list[Any] = [
            (r"/([^/]+)/api/(\w+)", _Api, {"server": self}),
            (r"/([^/]+)/picture/([0-9a-f]{16})", _Picture, {"server": self}),
            (r"/([^/]*)/?([\w.]*)", _Page, {"server": self}),
        ]
        # The usual log would print the address, and so the token.
        http = HTTPServer(Application(routes, log_function=lambda _: None), max_body_size=2**20)
        http.add_sockets(self._sockets)
        writer = asyncio.create_task(self._keep_tables_fresh())
        try:
            while not should_stop():
                await asyncio.sleep(0.1)
        finally:
            writer.cancel()
            http.stop()
            await http.close_all_connections()

    async def _keep_tables_fresh(self) -> None:
        written = seen = None
        while True:
            with contextlib.suppress(OSError):  # the page's next request reports it
                self.desk.refresh()
            seen, earlier = self.desk.version, seen
            if seen == earlier != written:
                try:
                    await asyncio.to_thread(rewrite, self.desk.folder)
                    written, self.trouble = seen, ""
                except (CourseError, OSError) as error:
                    self.trouble = f"Your marks are saved, but the gradebook is behind. {error}"
            await asyncio.sleep(QUIET_SECONDS)


class _Guarded(RequestHandler):
    def initialize(self, server: Server) -> None:
        self.server, self.desk = server, server.desk

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", POLICY)
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Cache-Control", "no-store")

    def prepare(self) -> None:
        # Any port will do, since a second marker may come through a tunnel.
        is_local = self.request.host_name in ("127.0.0.1", "localhost")
        has_token = secrets.compare_digest(self.path_args[0].encode(), self.server.token.encode())
        if not (is_local and has_token):
            self.set_status(403)
            self.set_header("Content-Type", "text/plain")
            self.finish("Open the whole address that `course mark` printed when it last started.")


class _Page(_Guarded):
    def get(self, token: str, name: str) -> None:
        path = PAGE / (name or "index.html")
        if self.request.path == f"/{token}":
            return self.redirect(f"/{token}/")
        if path.suffix not in TYPES or not path.is_file():
            raise HTTPError(404)
        self.set_header("Content-Type", f"{TYPES[path.suffix]}; charset=utf-8")
        self.write(path.read_bytes())


class _Picture(_Guarded):
    def get(self, _: str, name: str) -> None:
        if not (picture := self.desk.picture(name)):
            raise HTTPError(404)
        # An SVG is a document too, if it is opened in a tab of its own.
        policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
        self.set_header("Content-Security-Policy", policy)
        self.set_header("Content-Type", picture.type)
        try:
            self.write(base64.b64decode(picture.base64))
        except (binascii.Error, ValueError):
            raise HTTPError(404) from None


class _Api(_Guarded):
    """Status 400 refuses a request. After 503 the page sends it again."""

    def get(self, _: str, name: str) -> None:
        self._reply(lambda: self._view(name, self.get_argument("question", "")))

    def post(self, _: str, name: str) -> None:
        self._reply(lambda: self._act(name, json.loads(self.request.body)))

    def _reply(self, work: Callable[[], dict[str, Any]]) -> None:
        try:
            self.desk.refresh()
            self.write(work())
        except CourseError as error:
            self._fail(400, str(error))
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            self._fail(400, f"The request cannot be read ({error!r}). Reload the page.")
        except OSError as error:
            self._fail(503, f"The marks folder cannot be used: {error}.")

    def _fail(self, status: int, message: str) -> None:
        self.set_status(status)
        self.write({"error": message})

    def _view(self, name: str, question: str) -> dict[str, Any]:
        match name:
            case "folder":
                title, questions = self.desk.folder.resolve().name, self.desk.progress()
                return {"name": title, "marker": _login(), "questions": questions}
            case "answers":
                return self.desk.paper(question)
            case "marks":
                return self.desk.marks(question) | {
                    "trouble": self.desk.trouble or self.server.trouble
                }
            case "class":
                return overrides.class_list(self.desk.folder)
            case "code":
                return review.answers_to(self.desk.folder, question)
        raise HTTPError(404)

    def _act(self, name: str, fields: dict[str, Any]) -> dict[str, Any]:
        match name:
            case "change":
                self.desk.change(**fields)
                return self._view("marks", fields["question"])
            case "decision":
                overrides.decide(self.desk.folder, **fields)
                return self._view("class", "")
        raise HTTPError(404)


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return ""
