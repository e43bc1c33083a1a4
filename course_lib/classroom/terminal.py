"""What every command needs to talk to its user."""

import argparse
import math
import sys
from collections.abc import Callable
from typing import Any


def say(text: object) -> None:
    """Print, even where the terminal lacks some of the characters."""
    encoding = sys.stdout.encoding or "utf-8"
    print(str(text).encode(encoding, errors="replace").decode(encoding), flush=True)


def at_least(lowest: float, kind: type = int, at_most: float = math.inf) -> Callable[[str], Any]:
    """The `type` of an argument that is a finite number."""
    allowed = f"at least {lowest}" if at_most == math.inf else f"from {lowest} to {at_most}"

    def number(text: str) -> Any:
        if kind is int and not float(text).is_integer():
            raise argparse.ArgumentTypeError("must be a whole number")
        if not lowest <= (value := kind(text)) <= at_most or value == math.inf:
            raise argparse.ArgumentTypeError(f"must be {allowed}")
        return value

    return number
