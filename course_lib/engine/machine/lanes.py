"""Eight floats at a time, in one processor register.

To Python, *lanes* are a numpy array of length 8, and the functions here are the numpy ones that
they are named after. Compiled, each is one instruction or a few. Arrays that are read this way end
in a margin of `LANES` spare elements.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, models, register_model, type_callable

from course_lib.engine.jit import Array
from course_lib.engine.machine.lowering import INT32, Emitter, compiled_as

LANES = 8
Lanes = Any

_FLOATS = ir.VectorType(ir.DoubleType(), LANES)
_ZEROS = ir.Constant(_FLOATS, None)


class _LanesType(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"lanes{bits}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        vector = _FLOATS if kind.bits == 64 else ir.VectorType(ir.IntType(1), LANES)
        super().__init__(manager, kind, vector)


_LANES, _MASK = _LanesType(64), _LanesType(1)


def _shuffle(code: Emitter, first: Any, second: Any, places: Any) -> Any:
    return code.shuffle_vector(first, second, ir.VectorType(INT32, LANES)(list(places)))


def _as_lanes(code: Emitter, *values: Any) -> list:
    """The last arguments of a call, with any plain number repeated in every lane."""
    result = []
    for value, kind in zip(values, code.kinds[-len(values) :], strict=True):
        if kind != _LANES:
            number = code.context.cast(code.builder, value, kind, types.float64)
            value = _shuffle(
                code, code.insert_element(_ZEROS, number, INT32(0)), _ZEROS, [0] * LANES
            )
        result.append(value)
    return result


def _define(operation: Callable, returns: _LanesType, emit: Callable[..., Any]) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        code = Emitter(context, builder, signature.args)
        return emit(code, *_as_lanes(code, *values))

    type_callable(operation)(
        lambda context: lambda a, b=None: returns if _LANES in (a, b) else None
    )
    for kinds in [(_LANES,), (_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES)]:
        lower_builtin(operation, *kinds)(lower)


def _emit_larger(code: Emitter, a: Any, b: Any) -> Any:
    return code.select(code.fcmp_ordered(">", a, b), a, b)


def _emit_smaller(code: Emitter, a: Any, b: Any) -> Any:
    return code.select(code.fcmp_ordered("<", a, b), a, b)


_define(operator.add, _LANES, lambda code, a, b: code.fadd(a, b))
_define(operator.sub, _LANES, lambda code, a, b: code.fsub(a, b))
_define(operator.mul, _LANES, lambda code, a, b: code.fmul(a, b))
_define(operator.truediv, _LANES, lambda code, a, b: code.fdiv(a, b))
_define(operator.gt, _MASK, lambda code, a, b: code.fcmp_ordered(">", a, b))
_define(operator.ge, _MASK, lambda code, a, b: code.fcmp_ordered(">=", a, b))
_define(operator.eq, _MASK, lambda code, a, b: code.fcmp_ordered("==", a, b))
_define(abs, _LANES, lambda code, a: code.call_named("llvm.fabs.v8f64", _FLOATS, a))


@compiled_as(_LANES, lambda code, value: _as_lanes(code, value)[0])
def full(value: float) -> Lanes:
    return np.full(LANES, float(value))


@compiled_as(_LANES, lambda code, a, b: _emit_larger(code, *_as_lanes(code, a, b)))
def maximum(a: Lanes, b: Lanes) -> Lanes:
    return np.where(a > b, a, b)


@compiled_as(_LANES, _emit_smaller)
def minimum(a: Lanes, b: Lanes) -> Lanes:
    return np.where(a < b, a, b)


@compiled_as(_LANES, lambda code, mask, a, b: code.select(mask, *_as_lanes(code, a, b)))
def where(mask: Lanes, a: Lanes, b: Lanes) -> Lanes:
    return np.where(mask, a, b)


@compiled_as(
    _LANES, lambda code, array, i: code.load(code.address(array, i, _FLOATS, LANES), align=8)
)
def load(array: Array, start: Any) -> Lanes:
    return array[start : start + LANES].copy()


def _emit_store(code: Emitter, array: Any, start: Any, lanes: Any) -> None:
    code.store(lanes, code.address(array, start, _FLOATS, LANES), align=8)


@compiled_as(types.none, _emit_store)
def store(array: Array, start: Any, lanes: Lanes) -> None:
    array[start : start + LANES] = lanes


def _emit_load_pairs(code: Emitter, pairs: Any, start: Any) -> Any:
    address = code.address(pairs, start, _FLOATS, LANES)
    low, high = (code.load(code.gep(address, [INT32(half)]), align=8) for half in range(2))
    parts = [_shuffle(code, low, high, range(part, 2 * LANES, 2)) for part in range(2)]
    return code.context.make_tuple(code.builder, types.UniTuple(_LANES, 2), parts)


@compiled_as(types.UniTuple(_LANES, 2), _emit_load_pairs)
def load_pairs(pairs: Array, start: Any) -> tuple[Lanes, Lanes]:
    return load(pairs.real, start), load(pairs.imag, start)


def _emit_store_pairs(code: Emitter, pairs: Any, start: Any, parts: Any) -> None:
    address, halves = code.address(pairs, start, _FLOATS, LANES), (0, 1)
    weights, totals = (code.extract_value(parts, half) for half in halves)
    for half in halves:
        places = (half * LANES // 2 + i // 2 + i % 2 * LANES for i in range(LANES))
        code.store(
            _shuffle(code, weights, totals, places), code.gep(address, [INT32(half)]), align=8
        )


@compiled_as(types.none, _emit_store_pairs)
def store_pairs(pairs: Array, start: Any, parts: tuple[Lanes, Lanes]) -> None:
    store(pairs.real, start, parts[0])
    store(pairs.imag, start, parts[1])


def _emit_take(code: Emitter, array: Any, places: Any, start: Any) -> Any:
    find = Emitter(code.context, code.builder, code.kinds[1:]).address
    fetch = Emitter(code.context, code.builder, (code.kinds[0], types.uint32)).address
    taken = ir.Constant(ir.VectorType(INT32, LANES), ir.Undefined)
    for lane in range(LANES):
        place = code.load(find(places, code.add(start, start.type(lane)), INT32))
        taken = code.insert_element(taken, code.load(fetch(array, place, INT32)), INT32(lane))
    return code.sitofp(taken, _FLOATS)


@compiled_as(_LANES, _emit_take)
def take(array: Array, places: Array, start: int) -> Lanes:
    """Both arrays hold 32-bit integers."""
    return array[places[start : start + LANES]].astype(float)


def _emit_cumsum(code: Emitter, lanes: Any, before: Any) -> Any:
    for shift in (1, 2, 4):
        lanes = code.fadd(
            lanes, _shuffle(code, _ZEROS, lanes, range(LANES - shift, 2 * LANES - shift))
        )
    return code.fadd(lanes, _shuffle(code, before, before, [LANES - 1] * LANES))


@compiled_as(_LANES, _emit_cumsum)
def cumsum(lanes: Lanes, before: Lanes) -> Lanes:
    """Running totals that carry on from the last lane of `before`."""
    return np.cumsum(lanes) + before[-1]


def _folding(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(code: Emitter, lanes: Any) -> Any:
        for shift in (4, 2, 1):
            lanes = combine(
                code, lanes, _shuffle(code, lanes, lanes, (i ^ shift for i in range(LANES)))
            )
        return code.extract_element(lanes, INT32(0))

    return emit


@compiled_as(types.float64, _folding(_emit_larger))
def greatest(lanes: Lanes) -> float:
    return lanes.max()


@compiled_as(types.float64, _folding(_emit_smaller))
def least(lanes: Lanes) -> float:
    return lanes.min()


@compiled_as(types.float64, _folding(lambda code, a, b: code.fadd(a, b)))
def add_up(lanes: Lanes) -> float:
    halves = lanes[:4] + lanes[4:]  # in the compiled order, so that both round alike
    return (halves[0] + halves[2]) + (halves[1] + halves[3])


@compiled_as(
    types.uint64,
    lambda code, mask: code.zext(code.bitcast(mask, ir.IntType(LANES)), ir.IntType(64)),
)
def as_bits(mask: Lanes) -> Any:
    """A word with bit i set if lane i is true."""
    return np.uint64(np.packbits(mask, bitorder="little")[0])
