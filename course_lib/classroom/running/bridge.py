"""Calls from a student's process to a function of the solution, which is in another process.

Only arguments and results cross, and the grader passes them on unread. Numbers, arrays and tables
are copied. Any other object of the student's stays where it is, and the solution gets a handle.
So the student's process receives none of the solution's code, and can run none in its process.
"""

import base64
import builtins
import copy
import functools
import io
import numbers
import operator
import pickle
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

PLAIN_TYPES = (type(None), bool, int, float, str, bytes, tuple, list, dict, set, frozenset)


class _End:
    """Each message is a call, a result or an error. A call may arrive while another is waiting."""

    def __init__(self, exchange: Callable[[str], str]) -> None:
        self._exchange = exchange

    def describe(self, value: Any) -> tuple | None:
        """What to send in place of the value, or None to pickle it."""
        raise NotImplementedError

    def rebuild(self, description: tuple) -> Any:
        raise NotImplementedError

    def perform(self, function: Any, args: tuple, kwargs: dict[str, Any]) -> Any:
        return function(*args, **kwargs)

    def find_class(self, module: str, name: str) -> Any:
        return pickle.Unpickler(io.BytesIO()).find_class(module, name)

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Have the other end call a function."""
        return self._converse(self._pack("call", (function, args, kwargs)))

    def _converse(self, message: str) -> Any:
        while True:
            kind, content = _Unpickler(self, self._exchange(message)).load()
            if kind == "result":
                return content
            if kind == "error":
                error = getattr(builtins, content, None)
                raise error if type(error) is type and issubclass(error, Exception) else Exception
            try:
                message = self._pack("result", self.perform(*content))
            except Exception as failure:
                message = self._pack("error", type(failure).__name__)  # its text might quote code

    def _pack(self, kind: str, content: Any) -> str:
        packed = io.BytesIO()
        _Pickler(self, packed).dump((kind, content))
        return base64.b64encode(packed.getvalue()).decode()


class _Pickler(pickle.Pickler):
    def __init__(self, end: _End, file: io.BytesIO) -> None:
        super().__init__(file, protocol=4)
        self.end = end

    def persistent_id(self, value: Any) -> tuple | None:
        return None if type(value) in PLAIN_TYPES else self.end.describe(value)


class _Unpickler(pickle.Unpickler):
    def __init__(self, end: _End, message: str) -> None:
        super().__init__(io.BytesIO(base64.b64decode(message)))
        self.end = end

    def persistent_load(self, description: tuple) -> Any:
        return self.end.rebuild(description)

    def find_class(self, module: str, name: str) -> Any:
        return self.end.find_class(module, name)


class StudentEnd(_End):
    def __init__(self, exchange: Callable[[str], str]) -> None:
        super().__init__(exchange)
        self._lent: list[Any] = []
        self._recall = functools.lru_cache(typed=True)(self.call)

    def stand_in(self, name: str) -> Callable:
        def function(*args: Any, **kwargs: Any) -> Any:
            # A function of a few numbers may be called from an answer's innermost loop.
            if args and not kwargs and all(isinstance(value, numbers.Real) for value in args):
                return copy.deepcopy(self._recall(name, *args))
            return self.call(name, *args, **kwargs)

        return function

    def describe(self, value: Any) -> tuple:
        if type(value) is np.ndarray or isinstance(value, np.generic):
            if value.dtype.kind == "O":
                return "objects", list(value.flat), value.shape
            shape = value.shape if isinstance(value, np.ndarray) else None
            return "array", value.tobytes(), value.dtype.str, shape
        if type(value) is range:
            return "range", value.start, value.stop, value.step
        if pandas := sys.modules.get("pandas"):
            if isinstance(value, pandas.Categorical):
                return "Categorical", np.asarray(value), list(value.categories), value.ordered
            if isinstance(value, pandas.Series):
                values = value.array if value.dtype == "category" else value.to_numpy()
                return "Series", values, list(value.index), None, value.name
            if isinstance(value, pandas.DataFrame):
                return "DataFrame", dict(value.items())
        self._lent.append(value)
        return "handle", len(self._lent) - 1

    def rebuild(self, description: tuple) -> Any:
        return self._lent[description[0]]


class SolutionEnd(_End):
    def __init__(self, exchange: Callable[[str], str], functions: dict[str, Callable]) -> None:
        super().__init__(exchange)
        self._functions = functions

    def listen(self) -> None:
        self._converse("")

    def perform(self, function: Any, args: tuple, kwargs: dict[str, Any]) -> Any:
        return self._functions[function](*args, **kwargs)

    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError("A submission may send data only.")

    def describe(self, value: Any) -> tuple | None:
        return (value._number,) if isinstance(value, _Handle) else None

    def rebuild(self, description: tuple) -> Any:
        match description:
            case "array", content, dtype, shape:
                array = np.frombuffer(content, dtype).copy()
                return array[0] if shape is None else array.reshape(shape)
            case "objects", items, shape:
                return np.fromiter(items, object).reshape(shape)
            case "range", *bounds:
                return range(*bounds)
            case ("Categorical" | "Series" | "DataFrame" as kind, *parts):
                import pandas

                return getattr(pandas, kind)(*parts)
        return _Handle(self, description[1])


class _Handle:
    """A student's function, generator or model. What is done to it is done in their process."""

    def __init__(self, end: SolutionEnd, number: int) -> None:
        self._end, self._number = end, number

    def __getattr__(self, name: str) -> Any:
        return self._end.call(getattr, self, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._end.call(self, *args, **kwargs)

    def __getitem__(self, index: Any) -> Any:
        return self._end.call(operator.getitem, self, index)

    def __iter__(self) -> Iterator:
        return iter(self._end.call(list, self))

    def __len__(self) -> int:
        return self._end.call(len, self)

    def __bool__(self) -> bool:
        return self._end.call(bool, self)

    def __deepcopy__(self, memo: dict) -> Any:
        return self._end.call(copy.deepcopy, self)
