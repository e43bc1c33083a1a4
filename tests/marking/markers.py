"""Markers for scripts: they make the page's requests of a real server, without a browser."""

import asyncio
import json
import threading
import uuid
from contextlib import contextmanager
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from course_lib.classroom.marking.server import Server
from course_lib.classroom.marks_folder.outputs import rewrite

fetch = build_opener(ProxyHandler({})).open


@contextmanager
def serving(folder):
    """`course mark FOLDER`, as its address."""
    server, stop = Server(folder, port=0), threading.Event()
    thread = threading.Thread(target=lambda: asyncio.run(server.run(stop.is_set)))
    thread.start()
    try:
        yield server.address
    finally:
        stop.set()
        thread.join()
    rewrite(folder)


class Marker:
    """Like the page, it replaces only what it has seen, which is what `look` last fetched."""

    def __init__(self, address, name):
        self.address, self.name, self.seen = address, name, {}

    def get(self, name, question=""):
        with fetch(f"{self.address}api/{name}?{urlencode({'question': question})}") as response:
            return json.load(response)

    def post(self, name, **fields):
        with fetch(f"{self.address}api/{name}", json.dumps(fields).encode()) as response:
            return json.load(response)

    def questions(self):
        return [question["name"] for question in self.get("folder")["questions"]]

    def look(self, question):
        self.seen[question] = self.get("marks", question)
        return self.seen[question]

    def answers(self, question, share=(1, 1)):
        self.look(question)
        everyone = self.get("answers", question)["answers"]
        return [a for a in everyone if a["text"] and a["lot"] % share[1] == share[0] - 1]

    def _change(self, question, kind, target, value, replaces):
        change = {"kind": kind, "target": target, "value": value, "replaces": replaces}
        identity = uuid.uuid4().hex
        self.post("change", question=question, id=identity, by=self.name, **change)
        replaces[:] = [identity]

    def mark(self, question, answer, ticks=(), points=None, comment=None):
        state = self.seen.get(question) or self.look(question)
        seen = state["marks"][answer]["seen"]
        mark = {"ticks": [state["lines"][number - 1]["id"] for number in ticks], "points": points}
        self._change(question, "mark", answer, mark, seen["mark"])
        if comment is not None:
            self._change(question, "comment", answer, comment, seen["comment"])

    def set_points(self, question, line, points):
        line = (self.seen.get(question) or self.look(question))["lines"][line - 1]
        value = {"text": line["text"], "points": points}
        self._change(question, "line", line["id"], value, line["seen"])
