"""How much a finding matters: how wrong it is, how silent, and how near its input lies to everyday use.

The weights are a judgement. They order a report, and no verdict or exit status rests on them.
"""

import math

import numpy as np

from distcheck.model.methods import method_of
from distcheck.results import Finding, Kind, Result, Value

NOTICED: dict[Kind, float] = {"nan": 0.65, "exception": 0.6, "shape": 0.45, "hang": 0.55, "crash": 0.55}
"""A user sees these at once, where a wrong number passes into the results."""
IMPOSSIBLE, ABORT, LOST_DIGITS = 1.25, 1.5, 0.1
WARNED, EXCUSED = 0.9, 0.1
NOT_ORDINARY, UNCATALOGUED, DEGENERATE, OUT_OF_REACH = 0.8, 0.5, 0.4, 0.05
PLACES = {"support.edges": 0.4, "support.outside": 0.75, "arrays.nan": 0.2, "arrays.integers": 0.5}
"""Checks whose inputs are seldom met."""
DENSITY_OUTSIDE, LOG_TAIL = 0.5, 0.8
"""A density is asked off its support less often than a cdf, and the log of a tail less than either."""
OF_A_NUMBER, OF_A_LEVEL = 10, 25
"""The powers of ten, beyond the first two, at which an input counts half."""
SINGLE = 2.5
"""Each power of ten costs so much more of the digits of float32, as its users know."""
LEAST_EXTREME = 7
"""An extreme parameter counts as at least so many powers of ten, since a shape of 0.001 is as rare."""
REMOTE = {"float32": 1e13, "float64": 1e100}
"""About the cube root of the largest float, beyond which products of a few terms leave the dtype."""
SLIGHT = 0.15
"""Below this, few users will ever meet the fault or mind it."""


def numbers(*values: Value | None) -> list[float]:
    return [
        number for value in values if value is not None for number in np.array(value, float).ravel().tolist()
    ]


def decades(number: float) -> float:
    """How many powers of ten a number lies from 1 or, for a probability near 1, its complement does."""
    if not number or not math.isfinite(number):
        return 0.0
    return abs(math.log10(1 - number if 0.9 < number < 1 else abs(number)))


def is_at_infinity(finding: Finding) -> bool:
    """The ends of an interval of draws are no point."""
    return method_of(finding.method).role != "sampler" and any(map(math.isinf, numbers(finding.x)))


def cannot_be_squared(finding: Finding) -> bool:
    most = REMOTE.get(finding.dtype, math.inf)
    sizes = numbers(*finding.params.values(), *finding.other.values(), finding.x, finding.expected)
    return finding.severity == "warning" and any(
        0 < abs(s) < 1 / most or most < abs(s) < math.inf for s in sizes
    )


def _is_impossible(finding: Finding) -> bool:
    low, high = method_of(finding.method).possible
    margin = 1e-6  # a probability that rounds just past 1 harms no one
    return any(got < low - margin or got > high + margin for got in numbers(finding.got))


def _error(finding: Finding) -> float:
    """Of the value that is shown. A size may be that of another value, or be measured as a probability."""
    got, expected, method = numbers(finding.got), numbers(finding.expected), method_of(finding.method)
    if len(got) != 1 or len(expected) != 1 or not math.isfinite(gap := abs(got[0] - expected[0])):
        return finding.size or 1
    if method.role == "sampler":  # a misplaced share of 10% is gross
        return 10 * gap
    return gap / max(abs(expected[0]), float(method.log or method.unitless), 1e-300)


def _wrongness(finding: Finding) -> float:
    if finding.aborted:
        return ABORT
    if finding.kind in NOTICED:
        return NOTICED[finding.kind]
    overflows = [*map(math.isinf, numbers(finding.got, finding.expected))] == [True, True]
    if finding.kind == "imprecise" or (overflows and finding.region == "extreme"):
        return LOST_DIGITS
    # From 1 with no digit right, to 0.2 with four.
    graded = min(max(1 + math.log10(_error(finding) or 1e-16) / 5, 0.2), 1)
    return IMPOSSIBLE if finding.kind == "out-of-support" or _is_impossible(finding) else graded


def _nearness(finding: Finding) -> float:
    """Of the input that is farthest from everyday use."""
    method, far = method_of(finding.method), finding.region == "extreme"
    stretch = SINGLE if finding.dtype == "float32" else 1
    parameters = numbers(*finding.params.values(), *finding.other.values())
    distances = [(max([*map(decades, parameters), LEAST_EXTREME / stretch if far else 0]), OF_A_NUMBER)]
    if method.role != "sampler":
        halving = OF_A_LEVEL if method.role == "quantile" else OF_A_NUMBER
        distances += [(decades(x), halving) for x in numbers(finding.x)]
    if method.role in ("density", "tail") and not method.log and finding.region != "ordinary":
        # A log is there for the far tail. A plain probability counts by its own size.
        size = np.nanmax(np.abs([0, *numbers(finding.got, finding.expected)]))
        distances.append((decades(min(size, 0.5)), OF_A_NUMBER))
    return min(1 / (1 + (max(stretch * distance - 2, 0) / halving) ** 2) for distance, halving in distances)


def harm(result: Result, finding: Finding) -> float:
    """About 1 for a silent and gross fault in everyday use, and near 0 for one that matters to no one."""
    method = method_of(finding.method)
    rarities = (
        (method.role == "density" and result.check == "support.outside", DENSITY_OUTSIDE),
        (method.role == "tail" and method.log, LOG_TAIL),
        (finding.region != "ordinary", NOT_ORDINARY),
        (result.uncatalogued, UNCATALOGUED),  # the catalog holds the families that are used most
        (finding.degenerate, DEGENERATE),
        (is_at_infinity(finding) or cannot_be_squared(finding), OUT_OF_REACH),
    )
    rarity = math.prod(weight for holds, weight in rarities if holds) * PLACES.get(result.check, 1)
    silence = EXCUSED if finding.excuse else WARNED if finding.warned else 1
    return _wrongness(finding) * silence * _nearness(finding) * rarity
