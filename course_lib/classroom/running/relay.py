"""A container's first process. It holds one worker to the limits, and passes its messages on.

The grader's machine may be unable to see into a container, so the watching is done here. This
process is root, and the worker is not. When it ends, so does everything in the container.
"""

import base64
import json
import os
import queue
import sys
import threading
from typing import Any

from course_lib.classroom.checking.attempt import Attempt
from course_lib.classroom.limits import Limits
from course_lib.classroom.running.caches import IMAGE_CACHES
from course_lib.classroom.running.confinement import AnotherUser
from course_lib.classroom.running.process import Process


def _listen(requests: queue.Queue[Any]) -> None:
    try:
        for line in sys.stdin.buffer:
            requests.put(json.loads(line))
    finally:
        os._exit(0)  # the grader has finished or has been killed, perhaps in the middle of a cell


def main() -> None:
    requests: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    limits, encoded = requests.get()
    files = {name: base64.b64decode(content) for name, content in encoded.items()}
    process = Process(AnotherUser(IMAGE_CACHES), Limits(**limits), files, threading.Event())
    outcome = Attempt(None, "paused")
    while True:
        print(json.dumps([vars(outcome), process.clock(), process.alive]), flush=True)
        outcome = process.request(*requests.get())


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)  # Python's own exit would wait for the thread that holds standard input
