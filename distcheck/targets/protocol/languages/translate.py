"""Translates NumPy source into R, Julia or JavaScript, or says that it cannot.

A check describes a fault as a *claim*: some calls, and NumPy source that computes a measure from their
answers. `Writer` uses this module to turn that source into a reproducer in the library's own language.

Every shape is known here, so indexing and broadcasting are worked out by NumPy itself, on an array of the
entries' positions. What is left for the language is a flat array and three operations on it: `stride` (evenly
spaced entries), `tile` (copies end to end) and `rows` (a reduction of each run of k entries).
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
"""The NumPy functions that work entry by entry, each with its number of arguments."""
LISTED_ENTRIES = 64
"""The most entries that are picked out of an array one by one."""


class Untranslatable(Exception):
    """The source uses something that we cannot write in the language."""


@dataclass(frozen=True)
class Value:
    """A translated expression, with the shape that it has in NumPy."""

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
        """The index of each entry in the flat array, arranged in the value's shape."""
        return np.arange(self.size).reshape(self.shape)


class Translator:
    """Collects the statements of a script in `lines`. No variable takes one of the `reserved` words."""

    def __init__(self, language: Language, reserved: Iterable[str]) -> None:
        self.language = language
        self.lines: list[str] = []
        self._taken = set(reserved)
        self._scope: dict[str, Value] = {}

    def define(self, name: str, source: str, shape: Shape) -> None:
        """Let later NumPy source use `name` for something written in the language."""
        self._scope[name] = self._assign(name, source, shape)

    def step(self, name: str, numpy_source: str) -> None:
        """Translate an expression, and let later NumPy source use it as `name`."""
        value = self._translate(ast.parse(numpy_source, mode="eval").body)
        self.define(name, self._array_source(value), value.shape)

    def verdict(self, measure: str, low: float, high: float) -> None:
        """End the script with statements that fail unless the NumPy expression `measure` is in bounds."""
        value = self._translate(ast.parse(measure, mode="eval").body)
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

    def _array_source(self, value: Value) -> str:
        """Source for all of a value, where `value.source` may give only its entry `i`."""
        if value.variable or not value.shape:
            return value.variable or value.source
        return self.language.gather.format(value.source, n=value.size)

    def _variable(self, value: Value) -> str:
        """A variable that holds the value. One is assigned if there is none yet."""
        return value.variable or self._assign("values", self._array_source(value), value.shape).variable

    def _write(self, operation: str, *operands: str, **more: Any) -> str:
        if operation not in self.language.operations:
            raise Untranslatable(operation)
        return self.language.operations[operation].format(*operands, **more)

    def _translate(self, node: ast.expr) -> Value:
        """Translate one node of Python's syntax tree. This may add assignments to `lines` on the way."""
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
                return self._elementwise(type(op).__name__, [self._translate(operand)])
            case ast.BinOp(left=left, op=ast.MatMult(), right=right):
                rows, weights = self._translate(left), self._translate(right)
                if len(weights.shape) == 1:
                    return self._reduce("sum", self._elementwise("Mult", [rows, weights]), -1)
            case ast.BinOp(left=left, op=op, right=right):
                return self._elementwise(type(op).__name__, [self._translate(left), self._translate(right)])
            case ast.Compare(left=left, ops=[op], comparators=[right]):
                return self._elementwise(type(op).__name__, [self._translate(left), self._translate(right)])
            case ast.Subscript(value=array_node, slice=index):
                value = self._translate(array_node)
                return self._take(value, np.asarray(value.positions[_index(index)]))
            case ast.Call(func=ast.Attribute(value=owner, attr=name), args=arguments, keywords=keywords):
                is_function = isinstance(owner, ast.Name) and owner.id == "np"
                options = {str(keyword.arg): _constant(keyword.value) for keyword in keywords}
                return self._call(name, arguments if is_function else [owner, *arguments], options)
        raise Untranslatable(ast.unparse(node))

    def _call(self, name: str, arguments: list[ast.expr], options: dict[str, Any]) -> Value:
        """Translate a NumPy function or an array's method. For a method, the array is the first argument."""
        if ELEMENTWISE.get(name) == len(arguments) and not options:
            return self._elementwise(name, [self._translate(argument) for argument in arguments])
        if not arguments:
            raise Untranslatable(name)
        value, rest = self._translate(arguments[0]), [_constant(argument) for argument in arguments[1:]]
        if name in REDUCTIONS and not rest and set(options) <= {"axis"}:
            return self._reduce(name, value, options.get("axis"))
        if name == "reshape" and rest and not options:
            return self._take(value, value.positions.reshape(*rest))
        if rest or options:
            raise Untranslatable(name)
        match name:
            case "ravel":
                return self._take(value, value.positions.reshape(-1))
            case "array" | "asarray":
                return value
            case "ndim":
                return Value(self.language.number(len(value.shape)))
            case "size":
                return Value(self._write("size", self._array_source(value)) if value.shape else "1")
            case "cumsum" if value.shape:
                return self._assign("totals", self._write("cumsum", self._array_source(value)), (value.size,))
        raise Untranslatable(name)

    def _elementwise(self, operation: str, operands: list[Value]) -> Value:
        """Apply an operator or a function entry by entry, after broadcasting the arrays to one shape."""
        shape = np.broadcast_shapes(*(operand.shape for operand in operands))
        if operation == "where" and operands[0].size < math.prod(shape):
            raise Untranslatable("where")  # R would give a result of the condition's length.
        spread = [
            self._take(operand, np.broadcast_to(operand.positions, shape)) if operand.shape else operand
            for operand in operands
        ]
        # Source that ends in ")" is a function call and needs no brackets, except for R's "!holds(...)".
        compound = not self._write(operation, "", "", "").endswith(")") or operation == "NotEq"
        bracketed = compound or operation not in ELEMENTWISE
        sources = [operand.operand if bracketed else operand.source for operand in spread]
        return Value(self._write(operation, *sources), shape, compound)

    def _reduce(self, operation: str, value: Value, axis: int | None) -> Value:
        """Reduce all entries, or those along the last axis, which lie side by side in the flat array."""
        if not value.shape:
            return value
        if axis is None or len(value.shape) == 1:
            return Value(self._write(operation, self._array_source(value)))
        if axis not in (-1, len(value.shape) - 1):
            raise Untranslatable(f"axis={axis}")
        k, body = value.shape[-1], self._write(operation, "row")
        source = self._write("rows", self._variable(value), k=k, n=value.size // k, body=body)
        return self._assign("by_row", source, value.shape[:-1])

    def _take(self, value: Value, positions: NDArray[Any]) -> Value:
        """The entries of `value` at these positions of its flat form, in the shape of `positions`.

        We use the first of these that fits: the array as it is, one entry, a stride, a tiling, or a list.
        """
        flat, shape = positions.ravel(), positions.shape
        stays_scalar_or_array = bool(shape) == bool(value.shape)
        if stays_scalar_or_array and np.array_equal(flat, np.arange(value.size)):
            return replace(value, shape=shape)
        if not (value.shape and flat.size):
            raise Untranslatable("an empty array, or one made of a scalar")
        array, places, steps = (
            self._variable(value),
            flat + self.language.first_index,
            np.unique(np.diff(flat)),
        )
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
