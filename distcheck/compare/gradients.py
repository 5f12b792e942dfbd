"""Derivatives from automatic differentiation against the exact ones."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.catalog import derivatives
from distcheck.catalog.derivatives import Variable
from distcheck.catalog.reference import Reference
from distcheck.compare.case import Case
from distcheck.compare.deviations import Deviation, deviations
from distcheck.compare.variables import by_input, is_on_boundary
from distcheck.diagnose import plots
from distcheck.evidence.precision import INPUT_ULPS, Array
from distcheck.model.calls import Claim
from distcheck.model.ledger import Accuracy, Details, Evidence, Judged, NoVerdict
from distcheck.model.methods import METHODS
from distcheck.model.words import apart, assignments, entry, short
from distcheck.results import Region

NEAR, FAR = 6, 6
"""How many points are taken from the centre of a law, and from the rest of it."""
LEVELS = (0.5, 0.25, 0.9, 0.01)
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

    def law(self, case: Case) -> Case:
        """The one whose inputs move."""
        return self.second if self.second and self.by_second else case


class Slope(NamedTuple):
    row: int
    variable: Variable
    got: float
    exact: float


def _read(case: Case, quantity: Quantity, name: str, x: Array | None, region: Region) -> Reading:
    """A row for each point, in the shape of the input."""
    shape, method = np.shape((quantity.law(case)).inputs.get(name, 0)), quantity.method
    if x is not None and not shape:
        return case.values("grad", x, region, refusable=region != "ordinary", of=method, wrt=name)
    for law in (case, quantity.second or case):
        law.require(method)
    other = quantity.second.inputs if quantity.second else {}
    wrt = f"other_{name}" if quantity.by_second else name
    call = case.call("grad", None if x is None else case.typed(x), of=method, wrt=wrt, other=other)
    return Reading(call, case.answer(call, (call.count, *shape)), np.ones(call.count, dtype=bool))


def _named(law: Case, variable: Variable) -> str:
    name, moves = variable.name, variable.entries
    if moves[0][0]:
        rest = (f" {'with' if sign > 0 else 'against'} {name}{entry(index)}" for index, sign in moves[1:])
        name += entry(moves[0][0]) + "".join(rest)
    if variable.name not in (*law.params, "x"):
        name += f" (at {short(law.inputs[variable.name])})"
    return name + {-1: " from below", 0: "", 1: " from above"}[variable.side]


def _details(
    case: Case, quantity: Quantity, reading: Reading, slopes: list[Slope], deviation: Deviation
) -> Details:
    (row, variable, got, exact), call, second = slopes[deviation.index], reading.call, quantity.second
    x, plot = None if call.x is None else call.x[row], None
    by, where = _named(quantity.law(case), variable), case.where
    if second:
        by = f"the {'second' if quantity.by_second else 'first'} law's {by}"
        where = f"from ({assignments(case.params)}) to ({assignments(second.params)})"
    if reading.got.ndim > 1:
        terms = [f"{'+' if sign > 0 else '-'} got{entry((row, *index))}" for index, sign in variable.entries]
        claim = Claim({"got": call}, " ".join(terms).removeprefix("+ "), deviation.low, deviation.high)
    else:
        claim = case.claim(reading, (row,), deviation.low, deviation.high)
        if call.x is not None and call.x.ndim == 1:
            curves = {
                "exact": np.array([s.exact for s in slopes]),
                "observed": np.array([s.got for s in slopes]),
            }
            points = call.x[[s.row for s in slopes]]
            plot = plots.comparison(f"Derivative by {call.wrt}", "x", "derivative", points, curves)
    name, (seen, right) = case.label(call.of, x), apart(got, exact)
    return Details(
        f"The derivative of {name} by {by} is {seen} {where}, but the exact value is {right}.",
        claim,
        x=x,
        got=got,
        expected=exact,
        plot=plot,
    )


def _excuse(case: Case, quantity: Quantity, variable: Variable, x: Any, exact: float) -> float:
    """How far rounding the inputs of the law that moves, and the point, can take a derivative."""
    law = quantity.law(case)
    swing = float(law.exact.swing(lambda moved: quantity.slope(moved, variable, x)))
    if x is None or case.discrete or case.event or x in (case.support.low, case.support.high):
        return swing
    moved = quantity.slope(law.exact.reference, variable, x + INPUT_ULPS * float(case.precision.ulp(x)))
    return swing + float(np.nan_to_num(abs(moved - exact), nan=np.inf))


def _compare(
    case: Case, quantity: Quantity, moves: list[Variable], groups: dict[Region, Any]
) -> Iterator[Evidence]:
    """The derivative by one input, at each group of points. The first group lies in the bulk."""
    name, second, usual = moves[0].name, quantity.second, 0.0
    law = quantity.law(case)
    # Code may clamp at a boundary, where a derivative is one-sided, so a fault there is only a warning.
    cornered = is_on_boundary(case) or bool(second and is_on_boundary(second))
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
        # A derivative passes through 0. So errors are measured against its size over the bulk or, as for a
        # log value, against a change of 1 when the variable changes by its own size.
        usual = float(np.median(np.abs(exacts))) if region == "ordinary" else usual
        sizes = np.abs(x if name == "x" else law.inputs[name])
        size = float(np.max(sizes, where=np.isfinite(sizes), initial=0)) or 1
        # A statistic has no bulk, and its terms may cancel, so it is held to the laxer of the two units.
        floor = max(usual, 1 / (min(size, 1) if x is None else max(size, 1)))

        def excuse(index: int, slopes: list[Slope] = slopes, points: list[Any] = points) -> float:
            return _excuse(
                case, quantity, slopes[index].variable, points[slopes[index].row], slopes[index].exact
            )

        found = deviations(case.subject.precision_of(quantity.method), observed, exacts, excuse, floor)
        yield Judged("grad", found.judged, region=region, accuracy=Accuracy(found.errors, 0 * exacts))
        region = "tail" if cornered else region
        for each in found.worst:
            details = functools.partial(_details, case, quantity, reading, slopes, each)
            yield case.fault(
                "grad", each.kind, details, each.error, (second or case).within(region), each.values
            )


def _by_each(case: Case, quantity: Quantity, groups: dict[Region, Any]) -> Iterator[Evidence]:
    variables = list(by_input(quantity.law(case)))
    if groups["ordinary"] is not None and not (case.discrete or case.event):
        variables.append(BY_POINT)
    if case.subject.implementation.compiles and METHODS[quantity.method].derived:
        variables = variables[:1]  # each costs a compilation, and most of the code is that of another method
    for moves in variables:
        try:
            yield from _compare(case, quantity, moves, groups)
        except NoVerdict as why:
            yield why.of("grad")


def _far_points(case: Case, method: str) -> Array:
    """Spread over the rest of the law, with the outermost, and the edges that it counts as its own."""
    rest = np.sort(np.append(case.points[0].x[NEAR:], case.points[1].x))
    x: Array = rest[~case.precision.is_marginal(rest)]  # where any product may overflow
    x = x[np.unique(np.linspace(0, len(x) - 1, min(FAR, len(x))).astype(int))]
    if method != "logpdf" or case.discrete:
        return np.asarray(x)
    ends = np.array(
        [end for end in (case.support.low, case.support.high) if abs(end) < case.precision.largest]
    )
    ends = ends[(ends == case.precision.snapped(ends)) & np.isfinite(case.exact.log_density(ends))]
    if len(ends) and any(case.planned(method, ends)):
        x = np.append(x, ends[np.isfinite(case.values(method, ends, "tail", refusable=True).got)])
    return x


def at_points(case: Case, method: str) -> Iterator[Evidence]:
    """Of the log density or a tail."""
    groups: dict[Region, Any] = {"ordinary": case.points[0].x[:NEAR]}
    if not (case.brief or case.event):
        groups["tail"] = _far_points(case, method)
    yield from _by_each(
        case, Quantity(method, functools.partial(derivatives.of_point, method=method)), groups
    )


def of_quantiles(case: Case) -> Iterator[Evidence]:
    precision = case.precision
    start = functools.cache(functools.partial(case.exact.quantile, upper=False))
    quantity = Quantity("ppf", lambda law, by, level: derivatives.of_quantile(law, by, level, start(level)))
    far = precision.eps, precision.tiny**0.5, 1 - precision.imprecise / 2
    yield from _by_each(
        case, quantity, {"ordinary": precision.snapped(LEVELS), "tail": precision.snapped(far)}
    )


def of_entropy(case: Case) -> Iterator[Evidence]:
    quantity = Quantity("entropy", lambda law, by, _: derivatives.of_formula(law, by, lambda s: s.entropy()))
    yield from _by_each(case, quantity, {"ordinary": None})


def of_divergence(first: Case, second: Case) -> Iterator[Evidence]:
    """By the inputs of either law."""
    p, q, bits = first.exact.reference, second.exact.reference, derivatives.BITS

    def by_first(law: Reference, by: Variable, _: None) -> float:
        return derivatives.of_formula(law, by, lambda spec: spec.kl(q.spec(bits)))

    def by_second(law: Reference, by: Variable, _: None) -> float:
        return derivatives.of_formula(law, by, p.spec(bits).kl)

    yield from _by_each(first, Quantity("kl", by_first, second), {"ordinary": None})
    yield from _by_each(first, Quantity("kl", by_second, second, by_second=True), {"ordinary": None})
