"""Checks the text of a reference, and translates it into Python source over balls and laws.

The text is data. It is parsed and never run: the source that runs is written here, node by node, and has only
the names of `operations.py` and names that this module makes up. So no text can import or call anything else.
"""

import ast
import contextlib
import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from flint import arb

from distcheck.catalog.expressions.functions import CONSTANTS, COSTLY, FUNCTIONS, MAPS, SYNONYMS
from distcheck.catalog.expressions.landmarks import landmarks, uses
from distcheck.catalog.expressions.operations import NAMESPACE
from distcheck.catalog.family import FAMILIES, family_named, own_name
from distcheck.catalog.univariate import Univariate
from distcheck.domains import Params, Relative, Scalar
from distcheck.errors import UsageError, unknown

Kind = Literal["number", "condition", "law", "list of numbers", "list of laws"]

LONGEST = 4000
"""The most characters of an expression."""
MODULES = ("np", "numpy", "math", "special", "sc", "sp", "scipy.special")
"""A function may be written with one of these in front, as it would be in the code itself."""
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
COMPARISONS = {
    ast.Lt: "less({0}, {1})",
    ast.Gt: "less({1}, {0})",
    ast.LtE: "opposite(less({1}, {0}))",
    ast.GtE: "opposite(less({0}, {1}))",
    ast.Eq: "equal({0}, {1})",
    ast.NotEq: "opposite(equal({0}, {1}))",
}
LAW_THEN_NUMBER = {
    ast.Add: "affine({law}, ONE, {number})",
    ast.Sub: "affine({law}, ONE, -{number})",
    ast.Mult: "affine({law}, {number}, ZERO)",
    ast.Div: "affine({law}, ONE / {number}, ZERO)",
    ast.Pow: "raised({law}, {number})",
}
NUMBER_THEN_LAW = LAW_THEN_NUMBER | {
    ast.Sub: "affine({law}, -ONE, {number})",
    ast.Div: "affine(raised({law}, -ONE), {number}, ZERO)",
    ast.Pow: "mapped(affine({law}, f_log({number}), ZERO), m_exp)",
}
OF_A_LAW = {
    **{name: f"mapped({{}}, m_{name})" for name in MAPS},
    "abs": "fold({})",
    "sqrt": "raised({}, ONE / 2)",
    "square": "raised({}, ONE * 2)",
}
OPERATIONS: dict[str, dict[str, tuple[Kind, ...]]] = {
    "truncate": {"law": ("law",), "low": ("number",), "high": ("number",)},
    "censor": {"law": ("law",), "low": ("number",), "high": ("number",)},
    "mixture": {"laws": ("list of laws", "list of numbers"), "weights": ("list of numbers",)},
}


class Term(NamedTuple):
    source: str
    kind: Kind


def _quoted(node: ast.AST) -> str:
    text = ast.unparse(node)
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def _plain_name(node: ast.expr) -> str | None:
    """The name of a function or a constant, without the module that may stand before it."""
    if isinstance(node, ast.Attribute) and ast.unparse(node.value) in MODULES:
        return node.attr
    return node.id if isinstance(node, ast.Name) else None


class _Translation:
    """The source for one expression. Parts that do not depend on the variable are set aside in `fixed`."""

    def __init__(self, parameters: Mapping[str, Kind], variable: str) -> None:
        self._parameters, self._variable = parameters, variable
        self.objects: dict[str, Any] = {}
        self.used: dict[str, str] = {}
        """The made-up name of each parameter that occurs."""
        self.fixed: dict[str, str] = {}
        self._sets_aside = False

    def whole(self, node: ast.expr) -> Term:
        self._sets_aside = uses(node, self._variable)
        return self.term(node)

    def _object(self, value: Any) -> str:
        name = f"o{len(self.objects)}"
        self.objects[name] = value
        return name

    def term(self, node: ast.expr, *kinds: Kind) -> Term:
        """The translation of a node, which must be of one of the `kinds` if any are given."""
        if self._sets_aside and not uses(node, self._variable):
            self._sets_aside = False
            source, kind = self._term(node)
            self._sets_aside = True
            found = Term(self.fixed.setdefault(source, f"k{len(self.fixed)}"), kind)
        else:
            found = self._term(node)
        if found.kind == "law" and self._sets_aside:
            raise UsageError(
                f"{_quoted(node)} is a law, but an expression in {self._variable} is a log density. Give "
                f"either a law with no {self._variable}, such as 'Normal(mu, 1)', or a formula with no law"
            )
        if kinds and found.kind not in kinds:
            raise UsageError(f"{_quoted(node)} is a {found.kind}, where a {kinds[0]} is needed")
        return found

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                return Term(self._object(arb(value)), "number")
            case ast.Name() | ast.Attribute() if name := _plain_name(node):
                return self._name(name)
            case ast.UnaryOp(op=ast.Not() | ast.Invert(), operand=operand):
                return Term(f"opposite({self.term(operand, 'condition').source})", "condition")
            case ast.UnaryOp(op=op, operand=operand):
                source, kind = self.term(operand, "number", "law")
                negative = f"affine({source}, -ONE, ZERO)" if kind == "law" else f"(-{source})"
                return Term(negative if isinstance(op, ast.USub) else source, kind)
            case ast.BinOp(left=left, op=ast.BitAnd() | ast.BitOr() as op, right=right):
                return self._joined("every" if isinstance(op, ast.BitAnd) else "some", [left, right])
            case ast.BoolOp(op=op, values=values):
                return self._joined("every" if isinstance(op, ast.And) else "some", values)
            case ast.BinOp():
                return self._arithmetic(node)
            case ast.Compare(left=left, ops=ops, comparators=others) if {*map(type, ops)} <= {*COMPARISONS}:
                sides = [self.term(side, "number").source for side in (left, *others)]
                tests = [COMPARISONS[type(op)].format(*sides[at:]) for at, op in enumerate(ops)]
                return Term(tests[0] if len(tests) == 1 else f"every({', '.join(tests)})", "condition")
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return self._choice(test, body, otherwise)
            case ast.List(elts=entries) | ast.Tuple(elts=entries):
                terms = [self.term(entry, "number", "law") for entry in entries]
                has_laws = any(term.kind == "law" for term in terms)
                source = f"[{', '.join(term.source for term in terms)}]"
                return Term(source, "list of laws" if has_laws else "list of numbers")
            case ast.Subscript(value=vector, slice=ast.Constant(value=int() as index)):
                return Term(f"entry({self.term(vector, 'list of numbers').source}, {int(index)})", "number")
            case ast.Call():
                return self._call(node)
        raise UsageError(
            f"{_quoted(node)} is not allowed: use numbers, parameters, arithmetic, functions such as log, "
            "families of the catalog, and 'a if condition else b'"
        )

    def _name(self, name: str) -> Term:
        if name == self._variable:
            return Term("x", "number")
        if name in self._parameters:
            return Term(self.used.setdefault(name, f"p{len(self.used)}"), self._parameters[name])
        if name in CONSTANTS:
            return Term(f"c_{name}()", "number")
        if name in FAMILIES:
            raise UsageError(
                f"{name} needs its parameters, as in {name}({', '.join(FAMILIES[name].parameters)})"
            )
        raise unknown("name", name, [*self._parameters, self._variable, *CONSTANTS])

    def _joined(self, function: str, conditions: list[ast.expr]) -> Term:
        return Term(
            f"{function}({', '.join(self.term(c, 'condition').source for c in conditions)})", "condition"
        )

    def _choice(self, test: ast.expr, body: ast.expr, otherwise: ast.expr) -> Term:
        truth, first = self.term(test, "condition").source, self.term(body, "number", "law")
        second, neither = (
            self.term(otherwise, first.kind),
            "undecided_law()" if first.kind == "law" else "NAN",
        )
        return Term(
            f"({first.source} if (t := {truth}) else {neither} if t is None else {second.source})", first.kind
        )

    def _arithmetic(self, node: ast.BinOp) -> Term:
        op = type(node.op)
        if op is ast.BitXor:
            raise UsageError(f"{_quoted(node)} has ^, but a power is written **")
        (a, first), (b, second) = (self.term(side, "number", "law") for side in (node.left, node.right))
        if first == second == "number":
            others = {
                ast.Pow: f"f_power({a}, {b})",
                ast.Mod: f"f_mod({a}, {b})",
                ast.FloorDiv: f"f_floor({a} / {b})",
            }
            if op in OPERATORS or op in others:
                return Term(f"({a} {OPERATORS[op]} {b})" if op in OPERATORS else others[op], "number")
        elif first == second:
            raise UsageError(
                f"{_quoted(node)} combines two laws, which a reference cannot: give the log density of the "
                "result, or use mixture([first, second], [weight, 1 - weight]) for a mixture"
            )
        elif op in LAW_THEN_NUMBER:
            forms, law, number = (LAW_THEN_NUMBER, a, b) if first == "law" else (NUMBER_THEN_LAW, b, a)
            return Term(forms[op].format(law=law, number=number), "law")
        raise UsageError(f"the operator in {_quoted(node)} is not allowed there")

    def _arguments(self, node: ast.Call, name: str, kinds: Mapping[str, tuple[Kind, ...]]) -> dict[str, str]:
        """The source of each argument of a call, which may give them in order or by name."""
        given = dict(zip(kinds, node.args, strict=False)) | {str(k.arg): k.value for k in node.keywords}
        if len(node.args) + len(node.keywords) != len(kinds) or given.keys() != kinds.keys():
            raise UsageError(f"{_quoted(node)} has the wrong arguments: write {name}({', '.join(kinds)})")
        return {key: self.term(given[key], *kinds[key]).source for key in kinds}

    def _call(self, node: ast.Call) -> Term:
        name = _plain_name(node.func)
        if name is None:
            raise UsageError(
                f"{_quoted(node.func)} cannot be called: use a plain name, such as log or Normal"
            )
        name = SYNONYMS.get(name, name)
        if name in OPERATIONS:
            return Term(f"{name}({', '.join(self._arguments(node, name, OPERATIONS[name]).values())})", "law")
        if name == "where" and len(node.args) == 3:
            return self._choice(*node.args)
        if name in FUNCTIONS:
            return self._function(node, name)
        if name[0].isupper() and own_name(name):
            return self._family(node, name)
        raise unknown("function or family", name, [*FUNCTIONS, *OPERATIONS, *FAMILIES])

    def _function(self, node: ast.Call, name: str) -> Term:
        counts, _ = FUNCTIONS[name]
        if node.keywords or len(node.args) not in counts:
            wanted = " or ".join(map(str, counts))
            raise UsageError(
                f"{_quoted(node)} has the wrong arguments: {name} takes {wanted}, with no keywords"
            )
        terms = [self.term(argument, "number", "law") for argument in node.args]
        if all(term.kind == "number" for term in terms):
            return Term(f"f_{name}({', '.join(term.source for term in terms)})", "number")
        if name not in OF_A_LAW:
            raise UsageError(f"{name} cannot be applied to a law, but these can: {', '.join(OF_A_LAW)}")
        return Term(OF_A_LAW[name].format(terms[0].source), "law")

    def _family(self, node: ast.Call, name: str) -> Term:
        family = family_named(name, built_in=True)
        if not issubclass(family, Univariate):
            raise UsageError(f'{name} is a law of vectors: declare it with distcheck.implements("{name}")')
        kinds = {key: (kind_of(domain),) for key, domain in family.parameters.items()}
        arguments = ", ".join(f"{key}={source}" for key, source in self._arguments(node, name, kinds).items())
        return Term(f"member({self._object(family)}, {arguments})", "law")


def kind_of(domain: object) -> Kind:
    return "number" if isinstance(domain, Scalar | Relative) else "list of numbers"


class Expression:
    """A checked expression in some parameters and one variable. A wrong one raises UsageError."""

    def __init__(self, text: str, parameters: Mapping[str, Kind], variable: str = "x") -> None:
        if len(text) > LONGEST:
            raise UsageError(f"it has {len(text):,} characters, but may have at most {LONGEST:,}")
        self._parameters, self._variable = parameters, variable
        translation = _Translation(parameters, variable)
        try:
            # Within brackets it may span several lines. Only balanced text parses within both kinds.
            ast.parse(f"[{text}\n]", mode="eval")
            self._tree = ast.parse(f"({text}\n)", mode="eval").body
            source, self.kind = translation.whole(self._tree)
            self.has_variable = uses(self._tree, variable)
            fixed = translation.fixed
            source = f"(lambda {', '.join(fixed.values())}: lambda x: {source})({', '.join(fixed)})"
            self._function = eval(
                f"lambda {', '.join(translation.used.values())}: {source}", NAMESPACE | translation.objects
            )
        except (SyntaxError, ValueError) as error:
            raise UsageError(f"it is no Python expression ({getattr(error, 'msg', error)})") from None
        except (RecursionError, MemoryError):
            raise UsageError("it is nested too deeply") from None
        self.used = tuple(translation.used)
        """The parameters that occur in it."""

    def function(self, params: Params) -> Callable[[arb], Any]:
        """The expression as a function of its variable, at parameters that are balls."""
        function: Callable[[arb], Any] = self._function(*(params[name] for name in self.used))
        return function

    def value(self, params: Params) -> Any:
        """The value of an expression that lacks the variable."""
        return self.function(params)(arb(math.nan))

    @property
    def family(self) -> str | None:
        """The catalog's name for the family, if the expression is just one call of it."""
        name = _plain_name(self._tree.func) if isinstance(self._tree, ast.Call) else None
        return own_name(name) if name and name[0].isupper() else None

    @property
    def is_costly(self) -> bool:
        """Whether it calls a family or a function whose values take long."""
        called = {_plain_name(node.func) for node in ast.walk(self._tree) if isinstance(node, ast.Call)}
        return any(name in COSTLY or (name in FAMILIES and FAMILIES[name].costly) for name in called)

    @cached_property
    def landmarks(self) -> list["Expression"]:
        """The points at which a density with this formula may have a kink, a jump, a pole or a peak."""
        found = []
        for text in dict.fromkeys(landmarks(self._tree, self._variable)):
            with contextlib.suppress(UsageError):  # A solution may be longer than an expression may.
                found.append(Expression(text, self._parameters, self._variable))
        return found
