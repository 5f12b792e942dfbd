"""Compares the derivatives of a quantity, such as a log density or an entropy, with the exact ones.

The checks in exact.py call `by_each_input`. For each parameter, and for the point x, it asks the
implementation for the gradient, and compares that with the reference's derivative in each direction that
variables.py lists. Points come in groups by region, and a quantity that takes no point has None for its
group.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from distcheck.catalog.derivatives import Variable
from distcheck.catalog.reference import Reference
from distcheck.checks.gradients.inherited import fault_of
from distcheck.checks.gradients.variables import by_input, is_on_boundary
from distcheck.laws.law import Bounds
from distcheck.model.ledger import Evidence, NoVerdict
from distcheck.model.methods import METHODS
from distcheck.model.precision import INPUT_ULPS, Array
from distcheck.model.words import assignments, entry, short
from distcheck.results import Region
from distcheck.table.instance import Reading
from distcheck.verdicts.case import Case
from distcheck.verdicts.mismatch import Mismatch, Wording
from distcheck.verdicts.values import compare

BY_POINT = [Variable("x")]


@dataclass(frozen=True)
class Quantity:
    """Something to differentiate."""

    method: str
    slope: Callable[[Reference, Variable, Any], float]
    """The exact derivative at a point, for the reference of the law whose input moves."""
    second: Case | None = None
    """The other law of a divergence."""
    by_second: bool = False
    """Whether it is the inputs of that other law that move."""

    def law(self, case: Case) -> Case:
        """The case whose inputs move."""
        return self.second if self.second and self.by_second else case


class Slope(NamedTuple):
    """One derivative, observed and exact. `row` is the index of its point."""

    row: int
    variable: Variable
    got: float
    exact: float


def _read(case: Case, quantity: Quantity, name: str, x: Array | None, region: Region) -> Reading:
    """The implementation's gradient by one input. It has a row for each point, in the shape of that input."""
    shape, method = np.shape(quantity.law(case).inputs.get(name, 0)), quantity.method
    if x is not None and not shape:
        return case.values("grad", x, region, refusable=region != "ordinary", of=method, wrt=name)
    for law in (case, quantity.second or case):
        law.require(method)
    other = quantity.second.inputs if quantity.second else {}
    wrt = f"other_{name}" if quantity.by_second else name
    call = case.call("grad", None if x is None else case.typed(x), of=method, wrt=wrt, other=other)
    return Reading(call, case.answer(call, (call.count, *shape)), np.ones(call.count, dtype=bool))


def _describe_direction(law: Case, variable: Variable) -> str:
    """Words for a message, such as "p[0] against p[1]" or "rate from above"."""
    name = variable.name
    (first_index, _), *others = variable.entries
    if first_index:
        rest = (f" {'with' if sign > 0 else 'against'} {name}{entry(index)}" for index, sign in others)
        name += entry(first_index) + "".join(rest)
    if variable.name not in (*law.params, "x"):  # The message has the catalog's parameters, but not this one.
        name += f" (at {short(law.inputs[variable.name])})"
    return name + {-1: " from below", 0: "", 1: " from above"}[variable.side]


def _wording(case: Case, quantity: Quantity, reading: Reading, slopes: list[Slope]) -> Wording:
    """How a message names each of the slopes, and how a reproducer picks it out of the gradient `got`."""
    call, second = reading.call, quantity.second
    x = None if call.x is None else call.x[[slope.row for slope in slopes]]

    def name(index: int) -> str:
        by = _describe_direction(quantity.law(case), slopes[index].variable)
        by = f"the {'second' if quantity.by_second else 'first'} law's {by}" if second else by
        return f"The derivative of {case.label(call.of, None if x is None else x[index])} by {by}"

    def source(index: int) -> str:
        row, entries = slopes[index].row, slopes[index].variable.entries
        terms = (f"{'+' if sign > 0 else '-'} got{entry((row, *place))}" for place, sign in entries)
        return " ".join(terms).removeprefix("+ ")

    where = f"from ({assignments(case.params)}) to ({assignments(second.params)})" if second else ""
    return Wording(where=where, name=name, source=source, x=x)


def _rounding_effect(case: Case, quantity: Quantity, variable: Variable, x: Any, exact: float) -> float:
    """How far the exact derivative can change if the parameters and the point move by a few ulps."""
    law = quantity.law(case)
    swing = float(law.exact.swing(lambda moved: quantity.slope(moved, variable, x)))
    if x is None or case.discrete or case.event or x in (case.support.low, case.support.high):
        return swing
    moved = quantity.slope(law.exact.reference, variable, x + INPUT_ULPS * float(case.precision.ulp(x)))
    return swing + float(np.nan_to_num(abs(moved - exact), nan=np.inf))


def _with_rounding(
    case: Case, quantity: Quantity, slopes: list[Slope], points: list[Any], index: int, got: float
) -> tuple[float, float]:
    """Wider bounds for a slope that seems off, which allow for the rounding of its inputs."""
    row, variable, _, exact = slopes[index]
    reach = 0.0 if math.isnan(got) else _rounding_effect(case, quantity, variable, points[row], exact)
    return exact - reach, exact + reach


def _error_floor(typical_slope: float, value: Any, has_points: bool) -> float:
    """The least size against which the error of a derivative is measured, since it may pass through 0.

    That is its typical size in the body of the law or, as for a log value, a change of 1 when the variable
    changes by its own `value`.
    """
    sizes = np.abs(value)
    size = float(np.max(sizes, where=np.isfinite(sizes), initial=0)) or 1
    # A statistic has no typical size over points, and its terms may cancel, so it gets the laxer unit.
    unit = max(size, 1) if has_points else min(size, 1)
    return max(typical_slope, 1 / unit)


def _compare(
    case: Case, quantity: Quantity, moves: list[Variable], groups: dict[Region, Any]
) -> Iterator[Evidence]:
    """Judge the derivative by one input, at each group of points. The group in the law's body comes first."""
    name, second, typical_slope = moves[0].name, quantity.second, 0.0
    law = quantity.law(case)
    # Code may clamp at a boundary, where a derivative is one-sided, so a fault there is only a warning.
    on_boundary = is_on_boundary(case) or bool(second and is_on_boundary(second))
    for region, x in groups.items():
        if x is not None and not len(x):
            continue
        reading, points = _read(case, quantity, name, x, region), [None] if x is None else x.tolist()
        slopes = []
        for row in np.flatnonzero(reading.answered).tolist():
            for variable in moves:
                exact = quantity.slope(law.exact.reference, variable, points[row])
                if abs(exact) <= case.precision.largest:
                    got = sum(sign * reading.got[(row, *index)] for index, sign in variable.entries)
                    slopes.append(Slope(row, variable, got, exact))
        if not slopes:
            continue
        observed, exacts = np.array([s.got for s in slopes]), np.array([s.exact for s in slopes])
        if region == "ordinary":
            typical_slope = float(np.median(np.abs(exacts)))
        floor = _error_floor(typical_slope, x if name == "x" else law.inputs[name], has_points=x is not None)
        bounds = Bounds(
            exacts, exacts, floor, second_look=partial(_with_rounding, case, quantity, slopes, points)
        )
        wording = _wording(case, quantity, reading, slopes)
        of_slopes = Reading.of(reading.call, observed)
        for found in compare(case, of_slopes, bounds, region=region, wording=wording):
            if isinstance(found, Mismatch):
                fault_region = (second or case).within("tail" if on_boundary else region)
                found = fault_of(case, second, replace(found, region=fault_region), region)
            yield found


def by_each_input(case: Case, quantity: Quantity, groups: dict[Region, Any]) -> Iterator[Evidence]:
    """Judge the derivatives of a quantity by each real parameter and, if it is continuous, by the point."""
    variables = list(by_input(quantity.law(case)))
    if groups["ordinary"] is not None and not (case.discrete or case.event):
        variables.append(BY_POINT)
    if case.subject.implementation.compiles and METHODS[quantity.method].derived:
        # Each costs a compilation, and most of the code is that of another method.
        variables = variables[:1]
    for moves in variables:
        try:
            yield from _compare(case, quantity, moves, groups)
        except NoVerdict as why:
            yield why.of("grad")
