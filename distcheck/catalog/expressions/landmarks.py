"""Reads from the formula of a density the points at which it may have a kink, a jump, a pole or a peak.

Those are where a comparison turns, and where a difference such as x - mu is 0 inside a function, a power or a
divisor. An integral that is cut there cannot step over a narrow peak. The points are given as source.
"""

import ast
from collections.abc import Iterator

INVERSES = {
    "log": "exp",
    "exp": "log",
    "log1p": "expm1",
    "expm1": "log1p",
    "sqrt": "square",
    "logit": "expit",
}
CHOICES = ("minimum", "maximum", "min", "max", "clip")


def uses(node: ast.AST, variable: str) -> bool:
    return any(isinstance(each, ast.Name) and each.id == variable for each in ast.walk(node))


def _called(node: ast.Call) -> str:
    return ast.unparse(node.func).rpartition(".")[2]


def _solutions(node: ast.expr, value: str, variable: str) -> list[str]:
    """The values of the variable at which a formula has a value, if it can be undone step by step."""
    values, inner = list[str](), node
    match node:
        case ast.Name():
            return [value]
        case ast.UnaryOp(op=ast.USub(), operand=inner):
            values = [f"-({value})"]
        case ast.Call(args=[inner]) if _called(node) == "abs":
            values = [value, f"-({value})"]
        case ast.Call(args=[inner]) if _called(node) in INVERSES:
            values = [f"{INVERSES[_called(node)]}({value})"]
        case ast.BinOp(left=left, op=op, right=right) if uses(left, variable) != uses(right, variable):
            inner, other = (left, right) if uses(left, variable) else (right, left)
            v, k = f"({value})", f"({ast.unparse(other)})"
            undone: dict[type, list[str]] = {
                ast.Add: [f"{v} - {k}"],
                ast.Sub: [f"{v} + {k}" if inner is left else f"{k} - {v}"],
                ast.Mult: [f"{v} / {k}"],
                ast.Div: [f"{v} * {k}" if inner is left else f"{k} / {v}"],
                ast.Pow: [f"{sign}{v} ** (1 / {k})" for sign in "+-"] if inner is left else [],
            }
            values = undone.get(type(op), [])
    return [solution for each in values for solution in _solutions(inner, each, variable)]


def _equal(left: ast.expr, right: ast.expr, variable: str) -> list[str]:
    return _solutions(ast.BinOp(left, ast.Sub(), right), "0", variable)


def landmarks(node: ast.AST, variable: str, is_inside: bool = False) -> Iterator[str]:
    """Source for each such point. `is_inside` is true below a function, a power or a divisor."""
    match node:
        case ast.BinOp(op=ast.Add() | ast.Sub()) if is_inside:
            yield from _solutions(node, "0", variable)
        case ast.Compare(left=left, comparators=others):
            for first, second in zip([left, *others], others, strict=False):
                yield from _equal(first, second, variable)
        case ast.Call(args=[first, *others]) if _called(node) in CHOICES:
            for second in others:
                yield from _equal(first, second, variable)
    for child in ast.iter_child_nodes(node):
        is_divisor = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div) and child is node.right
        is_in_a_power = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow)
        encloses = is_divisor or is_in_a_power or isinstance(node, ast.Call)
        yield from landmarks(child, variable, is_inside or encloses)
