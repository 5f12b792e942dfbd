"""Turns the NumPy source of a claim into another language, or says that it cannot.

Every shape is known here, so indexing and broadcasting are worked out by NumPy itself, on positions. What
is left for the language is a flat array and three operations on it: `stride` (evenly spaced entries), `tile`
(copies end to end) and `rows` (a reduction of each run of k entries).
"""

from __future__ import annotations

import ast
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distcheck.targets.protocol.calls import Shape
from distcheck.targets.protocol.languages.language import Language

CONSTANTS = {"inf": math.inf, "nan": math.nan, "pi": math.pi}
REDUCTIONS = ("sum", "mean", "max", "min", "all", "any")
ELEMENTWISE = {
    **dict.fromkeys(("abs", "exp", "expm1", "log", "log1p", "sqrt", "sign", "floor", "isnan", "isfinite"), 1),
    **{"maximum": 2, "minimum": 2, "where": 3},
}
LISTED_ENTRIES = 64
"""The most entries that are picked out of an array one by one."""


class Untranslatable(Exception):
    """The source uses something that the tables lack."""


@dataclass(frozen=True)
class Value:
    source: str
    """If the language has no vector operators, the source of an array is that of its entry `i`."""
    shape: Shape = ()
    compound: bool = False
    """Whether it needs brackets to be an operand."""
    variable: str = ""
    """The variable that holds all of it, if one does."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def operand(self) -> str:
        return f"({self.source})" if self.compound else self.source

    @property
    def positions(self) -> NDArray[Any]:
        return np.arange(self.size).reshape(self.shape)


class Translator:
    """Collects assignments in `lines`. No variable takes one of the `reserved` words."""

    def __init__(self, language: Language, reserved: Iterable[str]) -> None:
        self.language = language
        self.lines: list[str] = []
        self._taken = set(reserved)
        self._scope: dict[str, Value] = {}

    def define(self, name: str, source: str, shape: Shape) -> None:
        """Let later NumPy source use `name` for something written in the language."""
        self._scope[name] = self._assign(name, source, shape)

    def step(self, name: str, numpy_source: str) -> None:
        value = self._value(ast.parse(numpy_source, mode="eval").body)
        self.define(name, self._whole(value), value.shape)

    def verdict(self, measure: str, low: float, high: float) -> None:
        value = self._value(ast.parse(measure, mode="eval").body)
        if value.size != 1:
            raise Untranslatable(measure)
        sources = {
            "observed": self._take(value, np.array(0)).source,
            "low": self.language.number(low),
            "high": self.language.number(high),
        }
        variables = {name: self._assign(name, source, ()).variable for name, source in sources.items()}
        self.lines.append(self.language.verdict.format(**variables))

    def _assign(self, name: str, source: str, shape: Shape) -> Value:
        variable = name.lstrip("_") or "value"
        while variable in self._taken:
            variable += "_"
        self._taken.add(variable)
        self.lines.append(self.language.assign.format(variable, source))
        return Value(self.language.entry.format(variable) if shape else variable, shape, variable=variable)

    def _whole(self, value: Value) -> str:
        if value.variable or not value.shape:
            return value.variable or value.source
        return self.language.gather.format(value.source, n=value.size)

    def _variable(self, value: Value) -> str:
        return value.variable or self._assign("values", self._whole(value), value.shape).variable

    def _write(self, operation: str, *operands: str, **more: Any) -> str:
        if operation not in self.language.operations:
            raise Untranslatable(operation)
        return self.language.operations[operation].format(*operands, **more)

    def _value(self, node: ast.expr) -> Value:
        match node:
            case ast.Name(id=name) if name in self._scope:
                return self._scope[name]
            case ast.Constant(value=int() | float() as number):
                return Value(self.language.number(number))
            case ast.Attribute(value=ast.Name(id="np"), attr=name) if name in CONSTANTS:
                return Value(self.language.number(CONSTANTS[name]))
            case ast.List() | ast.Tuple():
                array = np.asarray(_constant(node), dtype=float)
                return self._assign("values", self.language.literal(array), array.shape)
            case ast.UnaryOp(op=op, operand=operand):
                return self._elementwise(type(op).__name__, [self._value(operand)])
            case ast.BinOp(left=left, op=ast.MatMult(), right=right):
                rows, weights = self._value(left), self._value(right)
                if len(weights.shape) == 1:
                    return self._reduce("sum", self._elementwise("Mult", [rows, weights]), -1)
            case ast.BinOp(left=left, op=op, right=right):
                return self._elementwise(type(op).__name__, [self._value(left), self._value(right)])
            case ast.Compare(left=left, ops=[op], comparators=[right]):
                return self._elementwise(type(op).__name__, [self._value(left), self._value(right)])
            case ast.Subscript(value=array_node, slice=index):
                value = self._value(array_node)
                return self._take(value, np.asarray(value.positions[_index(index)]))
            case ast.Call(func=ast.Attribute(value=owner, attr=name), args=arguments, keywords=keywords):
                is_function = isinstance(owner, ast.Name) and owner.id == "np"
                options = {str(keyword.arg): _constant(keyword.value) for keyword in keywords}
                return self._call(name, arguments if is_function else [owner, *arguments], options)
        raise Untranslatable(ast.unparse(node))

    def _call(self, name: str, arguments: list[ast.expr], options: dict[str, Any]) -> Value:
        if ELEMENTWISE.get(name) == len(arguments) and not options:
            return self._elementwise(name, [self._value(argument) for argument in arguments])
        if not arguments:
            raise Untranslatable(name)
        value, rest = self._value(arguments[0]), [_constant(argument) for argument in arguments[1:]]
        if name in REDUCTIONS and not rest and set(options) <= {"axis"}:
            return self._reduce(name, value, options.get("axis"))
        match name, bool(rest), bool(options):
            case ("reshape", True, False) | ("ravel", False, False):
                return self._take(value, value.positions.reshape(*rest or [-1]))
            case "array" | "asarray", False, False:
                return value
            case "ndim", False, False:
                return Value(self.language.number(len(value.shape)))
            case "size", False, False:
                return Value(self._write("size", self._whole(value)) if value.shape else "1")
            case "cumsum", False, False if value.shape:
                return self._assign("totals", self._write("cumsum", self._whole(value)), (value.size,))
        raise Untranslatable(name)

    def _elementwise(self, operation: str, operands: list[Value]) -> Value:
        shape = np.broadcast_shapes(*(operand.shape for operand in operands))
        if operation == "where" and operands[0].size < math.prod(shape):
            raise Untranslatable("where")  # R would give a result of the condition's length.
        spread = [
            self._take(operand, np.broadcast_to(operand.positions, shape)) if operand.shape else operand
            for operand in operands
        ]
        compound = not self._write(operation, "", "", "").endswith(")") or operation == "NotEq"
        bracketed = compound or operation not in ELEMENTWISE
        sources = [operand.operand if bracketed else operand.source for operand in spread]
        return Value(self._write(operation, *sources), shape, compound)

    def _reduce(self, operation: str, value: Value, axis: int | None) -> Value:
        if not value.shape:
            return value
        if axis is None or len(value.shape) == 1:
            return Value(self._write(operation, self._whole(value)))
        if axis not in (-1, len(value.shape) - 1):
            raise Untranslatable(f"axis={axis}")
        k, body = value.shape[-1], self._write(operation, "row")
        source = self._write("rows", self._variable(value), k=k, n=value.size // k, body=body)
        return self._assign("by_row", source, value.shape[:-1])

    def _take(self, value: Value, positions: NDArray[Any]) -> Value:
        """The entries of `value` at these places of its flat form, in their shape."""
        flat, shape = positions.ravel(), positions.shape
        if bool(shape) == bool(value.shape) and np.array_equal(flat, np.arange(value.size)):
            return replace(value, shape=shape)
        if not (value.shape and flat.size):
            raise Untranslatable("an empty array, or one made of a scalar")
        array, places, steps = self._variable(value), flat + self.language.origin, np.unique(np.diff(flat))
        if not shape:
            return Value(f"{array}[{places[0]}]")
        if len(steps) == 1 and steps[0] > 0:
            source = self._write(
                "stride", array, first=places[0], last=places[-1], step=steps[0], n=flat.size
            )
        elif flat.size % value.size == 0 and np.array_equal(flat, np.arange(flat.size) % value.size):
            source = self._write("tile", array, times=flat.size // value.size)
        elif flat.size <= LISTED_ENTRIES:
            source = self.language.vector.format(", ".join(f"{array}[{place}]" for place in places))
        else:
            raise Untranslatable("an irregular part of an array")
        return self._assign("part", source, shape)


def _constant(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise Untranslatable(ast.unparse(node)) from None


def _index(node: ast.expr) -> Any:
    match node:
        case ast.Tuple(elts=parts):
            return tuple(_index(part) for part in parts)
        case ast.Slice(lower=lower, upper=upper, step=step):
            return slice(*(part and _constant(part) for part in (lower, upper, step)))
    return _constant(node)
