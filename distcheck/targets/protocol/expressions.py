"""Reads the expressions with which a program declares its ranges, supports and limits in the line protocol.

Examples are `positive(0.1, 10)`, `interval(0, top)` and `rate > 1e6 and x < 1`. They have Python's syntax,
but come from another program, so they are never evaluated as they are. We parse each, allow only what the
tables here list, and translate that to NumPy source. Every part has a *kind*, which is checked as a type
would be.
"""

from __future__ import annotations

import ast
import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np

from distcheck import domains
from distcheck.domains import Domain, Params, Scalar, Shaped, Support
from distcheck.errors import UsageError, unknown
from distcheck.model import spaces
from distcheck.model.source import evaluate

Kind = Literal["number", "condition", "vector"]
Makers = Mapping[str, Callable[..., Any]]
"""The functions that make a range or a support, by the names under which an expression may call them."""

LONGEST = 300
"""The most characters in an expression. This also bounds how deeply it can nest."""
CONSTANTS = {"inf": "np.inf", "pi": "np.pi"}
FUNCTIONS: dict[str, dict[tuple[Kind, ...], str]] = {
    **{name: {("number",): f"np.{name}({{}})"} for name in ("abs", "exp", "log", "sqrt", "floor", "ceil")},
    "min": {("number", "number"): "np.minimum({}, {})", ("vector",): "np.min({})"},
    "max": {("number", "number"): "np.maximum({}, {})", ("vector",): "np.max({})"},
    "sum": {("vector",): "np.sum({})"},
    "len": {("vector",): "np.float64(len({}))"},
}
"""The NumPy source for each function, by the kinds of its arguments."""
ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "%", ast.Pow: "**"}
COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
CONNECTIVES = {ast.And: "&", ast.Or: "|", ast.BitAnd: "&", ast.BitOr: "|"}

DOMAINS: Makers = {
    maker.__name__: maker
    for maker in (
        *(domains.real, domains.positive, domains.probability, domains.count),
        *(spaces.vector, spaces.ordered, spaces.simplex, spaces.sphere, spaces.covariance),
    )
}
SUPPORTS: Makers = {
    maker.__name__: maker
    for maker in (spaces.interval, spaces.integers, spaces.vector, spaces.simplex, spaces.sphere)
}


def condition(text: str, names: Mapping[str, Kind]) -> str:
    """NumPy source for a condition on these names."""
    return ast.unparse(ast.parse(_operand(_parsed(text), "condition", names), mode="eval"))


def domain(text: str) -> Scalar | Shaped:
    """A parameter's range, from text such as `positive(0.1, 10)`."""
    made = _evaluated(_parsed(text), DOMAINS, {})
    if not isinstance(made, Scalar | Shaped):
        raise UsageError(f"{text!r} is not a range, as positive(0.1, 10) is")
    return made


def support(text: str, params: Params) -> Support:
    """A support at these parameters, from text such as `interval(0, top)`."""
    scope = {name: np.float64(value) for name, value in params.items()}
    found = spaces.as_support(_evaluated(_parsed(text), SUPPORTS, scope))
    if found is None:
        raise UsageError(f"{text!r} is not a support, as interval(0, inf) and integers(0, n) are")
    return found


def kinds(parameters: Mapping[str, Domain]) -> dict[str, Kind]:
    """The kind that each parameter has in an expression."""
    numbers = domains.Scalar | domains.Relative
    return {name: "number" if isinstance(each, numbers) else "vector" for name, each in parameters.items()}


@functools.lru_cache(maxsize=256)
def _parsed(text: str) -> ast.expr:
    if len(text) > LONGEST:
        raise UsageError(f"an expression has more than {LONGEST} characters: split it")
    try:
        return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, MemoryError):
        raise UsageError(f"cannot read {text!r}: write as in Python, with and, or, not and **") from None


def _evaluated(node: ast.expr, makers: Makers, scope: Params) -> Any:
    """The value of a call of one of the `makers`, or of an argument in it. `scope` has the parameters."""
    match node:
        case ast.Constant(value=str() | int() as value):  # This is an option or a size.
            return value
        case ast.List(elts=entries):
            return [_evaluated(entry, makers, scope) for entry in entries]
        case ast.Call(func=ast.Name(id=name), args=args, keywords=keywords) if name not in FUNCTIONS:
            if name not in makers:
                raise unknown("function", name, makers)
            given = [_evaluated(arg, makers, scope) for arg in args]
            options = {str(keyword.arg): _evaluated(keyword.value, makers, scope) for keyword in keywords}
            try:
                return makers[name](*given, **options)
            except (TypeError, ValueError, ArithmeticError):
                raise UsageError(f"{ast.unparse(node)!r} has arguments that {name} does not take") from None
    names: dict[str, Kind] = {name: "vector" if np.ndim(v) else "number" for name, v in scope.items()}
    with np.errstate(all="ignore"):
        return float(evaluate(_operand(node, "number", names), **scope))


def _operand(node: ast.expr, wanted: Kind, names: Mapping[str, Kind]) -> str:
    """NumPy source for a node, in brackets. Raises UsageError unless the node is of the wanted kind."""
    source, kind = _translated(node, names)
    if kind != wanted:
        hint = ": take its min, max, sum or len" if kind == "vector" else ""
        raise UsageError(f"{ast.unparse(node)!r} is a {kind}, where a {wanted} is needed{hint}")
    return f"({source})"


def _translated(node: ast.expr, names: Mapping[str, Kind]) -> tuple[str, Kind]:
    """NumPy source for a node, and its kind. The source cannot raise or take long, at any values."""
    match node:
        case ast.Constant(value=int() | float() as value):  # Python's integers could grow without bound.
            return repr(float(value)) if math.isfinite(value) else "np.inf", "number"
        case ast.Name(id=name):
            if name not in names and name not in CONSTANTS:
                raise unknown("name", name, [*names, *CONSTANTS])
            return (name, names[name]) if name in names else (CONSTANTS[name], "number")
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return "-" + _operand(operand, "number", names), "number"
        case ast.UnaryOp(op=ast.Not() | ast.Invert(), operand=operand):
            return "np.logical_not" + _operand(operand, "condition", names), "condition"
        case ast.BinOp(left=left, op=op, right=right) if type(op) in ARITHMETIC:
            operands = (_operand(side, "number", names) for side in (left, right))
            return _validated_arithmetic(ARITHMETIC[type(op)].join(operands), node, names), "number"
        case ast.BinOp(left=left, op=op, right=right) if type(op) in CONNECTIVES:
            operands = (_operand(side, "condition", names) for side in (left, right))
            return CONNECTIVES[type(op)].join(operands), "condition"
        case ast.BoolOp(op=connective, values=values):
            operands = (_operand(value, "condition", names) for value in values)
            return CONNECTIVES[type(connective)].join(operands), "condition"
        case ast.Compare(left=left, ops=ops, comparators=rest) if all(type(op) in COMPARISONS for op in ops):
            sides = [_operand(side, "number", names) for side in (left, *rest)]
            pairs = zip(sides, ops, sides[1:], strict=False)
            return "&".join(f"({a}{COMPARISONS[type(op)]}{b})" for a, op, b in pairs), "condition"
        case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
            return _applied(name, [_translated(arg, names) for arg in args]), "number"
    raise UsageError(f"{ast.unparse(node)!r} is not allowed: use numbers, names, operators and functions")


def _applied(name: str, arguments: list[tuple[str, Kind]]) -> str:
    """NumPy source that applies one of FUNCTIONS to arguments, each given as its source and its kind."""
    if name not in FUNCTIONS:
        raise unknown("function", name, FUNCTIONS)
    function = FUNCTIONS[name].get(tuple(kind for _, kind in arguments))
    if function is None:
        forms = (" and ".join(f"a {kind}" for kind in form) for form in FUNCTIONS[name])
        raise UsageError(f"{name} takes {', or '.join(forms)}")
    return function.format(*(source for source, _ in arguments))


def _validated_arithmetic(source: str, node: ast.expr, names: Mapping[str, Kind]) -> str:
    """The source as it is, unless it is arithmetic on constants that raises, such as 1 / 0.

    Constants are Python floats, which raise where NumPy's would give infinity or NaN.
    """
    if any(isinstance(part, ast.Name) and part.id in names for part in ast.walk(node)):
        return source
    try:
        with np.errstate(all="ignore"):
            float(evaluate(source))
    except (ArithmeticError, TypeError):
        raise UsageError(f"{ast.unparse(node)!r} has no value as a float") from None
    return source
