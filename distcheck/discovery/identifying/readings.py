"""Lists the ways in which the parameters of a candidate may give those of a family.

A *form* is a law in the language of `reference=`, whose own parameters are called *slots* here. A *reading*
fills each slot with a function of one of the candidate's parameters, such as its reciprocal, or with a
standard value. A parameter that no slot takes may move or stretch the whole law.
"""

import ast
import functools
import heapq
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from flint import arb, ctx

from distcheck.catalog.balls import Unanswerable, Undefined
from distcheck.catalog.expressions.functions import CONSTANTS
from distcheck.catalog.expressions.translate import Expression
from distcheck.catalog.family import BUILT_IN, PRECISIONS
from distcheck.discovery.identifying.law import Law
from distcheck.discovery.identifying.usage import FORMS
from distcheck.discovery.trying.parameters import named_kind
from distcheck.discovery.vocabulary import spelling
from distcheck.domains import Count, Domain, Params, Probability, Real, Relative, Scalar, Scale
from distcheck.errors import UsageError
from distcheck.model.source import evaluate

SHIFT, STRETCH = "_shift", "_stretch"
"""The slots of a location and a scale that are applied to the whole form."""
_POSITIVE = ("@", "1 / @", "sqrt(@)", "1 / sqrt(@)", "exp(@)", "@ ** 2")
MAPS = {
    "location": ("@", "-@", "log(@)"),
    "scale": _POSITIVE,
    "shape": (*_POSITIVE, "@ - 1", "@ + 1", "@ / 2"),
    "probability": ("@", "1 - @", "expit(@)"),
    "count": ("@", "@ - 1"),
}
"""The functions of a parameter, `@`, that may fill each kind of slot."""
FUNCTIONS = {"sqrt": math.sqrt, "exp": math.exp, "log": math.log, "expit": lambda x: 1 / (1 + math.exp(-x))}
STANDARD = {
    "loc": 0,
    "mu": 0,
    "low": 0,
    "high": 1,
    "scale": 1,
    "sigma": 1,
    "rate": 1,
    "xm": 1,
    "radius": 1,
    "omega": 1,
}
"""The value of a slot that no parameter fills."""
MOST_ASSIGNMENTS = 48
"""So many of the ways to assign the parameters to the slots of one form are combined with the maps."""


@dataclass(frozen=True, eq=False)
class Form:
    family: str
    text: str
    slots: Mapping[str, str]
    """The kind of each slot."""
    is_own: bool = False
    """Whether its slots are the catalog's parameters of the family."""


def _kind(domain: Domain) -> str:
    if isinstance(domain, Count) or getattr(domain, "whole", False):
        return "count"
    if isinstance(domain, Real | Relative):
        return "location"
    return (
        "probability"
        if isinstance(domain, Probability)
        else "scale"
        if isinstance(domain, Scale)
        else "shape"
    )


@functools.cache
def forms_of(family: str) -> list[Form]:
    parameters, forms = BUILT_IN[family].parameters, []
    if all(isinstance(domain, Scalar | Relative) for domain in parameters.values()):
        text = f"{family}({', '.join(f'{name}={name}' for name in parameters)})"
        forms.append(Form(family, text, {name: _kind(each) for name, each in parameters.items()}, True))
    for text in FORMS.get(family, ()):
        nodes = [*ast.walk(ast.parse(text))]
        called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
        names = [
            n.id for n in nodes if isinstance(n, ast.Name) and id(n) not in called and n.id not in CONSTANTS
        ]
        kinds = {name: named_kind(name) or "shape" for name in names}
        forms.append(
            Form(family, text, {n: kind if kind in MAPS else "location" for n, kind in kinds.items()})
        )
    return forms


@functools.cache
def _expression(text: str, slots: tuple[str, ...]) -> Expression:
    return Expression(text, dict.fromkeys(slots, "number"))


class _Substitution(ast.NodeTransformer):
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values

    def visit_Call(self, node: ast.Call) -> ast.AST:
        function = node.func  # A slot may have the name of a function.
        self.generic_visit(node)
        node.func = function
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.parse(self._values.get(node.id, node.id), mode="eval").body


@dataclass(frozen=True)
class Reading:
    form: Form
    filled: Mapping[str, tuple[str, str]]
    """For each slot that a parameter fills, the name of that and the map that is applied to it."""

    @property
    def _placed(self) -> str:
        text = f"{STRETCH} * ({self.form.text})" if STRETCH in self.filled else self.form.text
        return f"{SHIFT} + ({text})" if SHIFT in self.filled else text

    def slot_values(self, params: Params) -> dict[str, float]:
        """Raises ArithmeticError or ValueError if a map is undefined at these parameters."""
        values = {slot: float(STANDARD.get(slot, math.nan)) for slot in self.form.slots}
        for slot, (name, mapping) in self.filled.items():
            value = params[name]
            values[slot] = (
                value if mapping == "@" else evaluate(mapping.replace("@", "v"), v=value, **FUNCTIONS)
            )
        return values

    def law(self, params: Params) -> Law | None:
        """The law at these parameters, or None if they give none."""
        try:
            values = self.slot_values(params)
            with ctx.workprec(PRECISIONS[0]):
                balls = {slot: arb(value) for slot, value in values.items()}
                return Law(_expression(self._placed, tuple(sorted(values))).value(balls))
        except (Unanswerable, Undefined, UsageError, ArithmeticError, ValueError):
            return None

    @property
    def reference(self) -> str:
        """The reading as the `reference=` of a declaration."""
        values = {slot: str(STANDARD.get(slot)) for slot in self.form.slots}
        values |= {slot: mapping.replace("@", name) for slot, (name, mapping) in self.filled.items()}
        return ast.unparse(_Substitution(values).visit(ast.parse(self._placed)))

    def kind_of(self, slot: str) -> str:
        return {SHIFT: "location", STRETCH: "scale"}.get(slot) or self.form.slots[slot]


def _assignments(form: Form, names: Sequence[str]) -> list[tuple[float, tuple[str, ...]]]:
    """The likeliest ways to give each parameter a slot, each with a cost that is lower for a likelier one."""
    kinds = dict(form.slots)
    if form.is_own and not {"loc", "low"} & {*kinds} and kinds.get("mu") != "location":
        kinds[SHIFT] = "location"
    elif not form.is_own or "scale" not in kinds.values():
        kinds |= {} if {"loc", "low"} & {*kinds} else {SHIFT: "location"}
    if "scale" not in form.slots.values() and not BUILT_IN[form.family].discrete:
        kinds[STRETCH] = "scale"
    needed = {slot for slot in form.slots if slot not in STANDARD}

    def cost_of(name: str, slot: str) -> float:
        if spelling(name) == spelling(slot):
            return 0
        is_alike = named_kind(name) == (named_kind(slot) or kinds[slot])
        return (0.3 if is_alike else 1) + 0.3 * (slot in (SHIFT, STRETCH))

    costs = {(name, slot): cost_of(name, slot) for name in names for slot in kinds}
    order = {slot: index for index, slot in enumerate(kinds)}
    found = (
        (
            sum(costs[pair] for pair in zip(names, slots, strict=True))
            + 0.1 * sum(order[a] > order[b] for a, b in itertools.pairwise(slots)),
            slots,
        )
        for slots in itertools.permutations(kinds, len(names))
        if needed.issubset(slots)
    )
    return heapq.nsmallest(MOST_ASSIGNMENTS, found)


def readings(family: str, names: Sequence[str], most: int) -> list[Reading]:
    """The likeliest readings of parameters of these names as a family, with the likeliest first."""

    def costed() -> Iterator[tuple[float, Form, tuple[str, ...], dict[int, str]]]:
        for form in forms_of(family):
            for cost, slots in _assignments(form, names)[:most]:
                cost += 0.5 * (not form.is_own)
                kinds = [Reading(form, {}).kind_of(slot) for slot in slots]
                changes = [
                    (0.7 + 0.15 * rank, index, mapping)
                    for index, kind in enumerate(kinds)
                    for rank, mapping in enumerate(MAPS[kind][1:])
                ]
                yield cost, form, slots, {}
                for extra, index, mapping in changes:
                    yield cost + extra, form, slots, {index: mapping}
                for (extra, index, mapping), (more, other, second) in itertools.combinations(changes, 2):
                    if index != other:
                        yield cost + extra + more, form, slots, {index: mapping, other: second}

    return [
        Reading(form, {slot: (names[index], maps.get(index, "@")) for index, slot in enumerate(slots)})
        for _, form, slots, maps in heapq.nsmallest(most, costed(), key=lambda entry: entry[0])
    ]
