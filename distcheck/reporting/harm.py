"""How much a finding matters: how wrong it is, how silent, and how near its input lies to everyday use.

The weights are a judgement. They order a report, and no verdict or exit status rests on them.
"""

import math

import numpy as np

from distcheck.model.methods import method_of
from distcheck.results import Finding, Kind, Result, Value

NOTICED: dict[Kind, float] = {"nan": 0.65, "exception": 0.6, "shape": 0.45, "hang": 0.55, "crash": 0.55}
"""The weights of faults that a user sees at once. A wrong number, which goes unnoticed, weighs up to 1."""
IMPOSSIBLE, ABORT, LOST_DIGITS = 1.25, 1.5, 0.1
"""The weights of a value that the method can never have, of a killed process, and of a loss of digits."""
WARNED, EXCUSED = 0.9, 0.1
"""A fault is less silent if the target raises a warning, or documents a limit that covers it."""
NOT_ORDINARY, UNCATALOGUED, DEGENERATE, OUT_OF_REACH = 0.8, 0.5, 0.4, 0.05
"""The weights of rare inputs: a tail or extreme parameters, a family outside the catalog, a parameter on its
boundary, and an infinite point or a number beyond REMOTE."""
RARE_CHECKS = {
    "support.edges": 0.4,
    "support.outside": 0.75,
    "arrays.nan": 0.2,
    "arrays.integers": 0.5,
    "validation.parameters": 0.3,
    "validation.levels": 0.3,
    "validation.points": 0.2,
}
"""The weights of checks whose inputs are seldom met."""
DENSITY_OUTSIDE, LOG_TAIL = 0.5, 0.8
"""A density is asked off its support less often than a cdf, and the log of a tail less than either."""
HALVING_DECADES, LEVEL_HALVING_DECADES = 10, 25
"""The powers of ten, beyond the first two, at which a number or a quantile's level counts half."""
FLOAT32_STRETCH = 2.5
"""In float32 each power of ten counts this many times, since it costs a larger share of the digits."""
LEAST_EXTREME = 7
"""An extreme parameter counts as at least so many powers of ten, since a shape of 0.001 is as rare."""
REMOTE = {"float32": 1e13, "float64": 1e100}
"""About the cube root of the largest float, beyond which products of a few terms leave the dtype."""
SLIGHT = 0.15
"""Below this harm, few users will ever meet the fault or mind it."""


def numbers(*values: Value | None) -> list[float]:
    """All numbers in some scalars, vectors or matrices, as one flat list."""
    return [
        number for value in values if value is not None for number in np.array(value, float).ravel().tolist()
    ]


def decades(number: float) -> float:
    """How many powers of ten a number lies from 1 or, for a probability near 1, its complement does."""
    if not number or not math.isfinite(number):
        return 0.0
    return abs(math.log10(1 - number if 0.9 < number < 1 else abs(number)))


def is_at_infinity(finding: Finding) -> bool:
    """Whether the method was called at an infinite point. A sampler's `x` is an interval, and no point."""
    return method_of(finding.method).role != "sampler" and any(map(math.isinf, numbers(finding.x)))


def takes_remote_numbers(finding: Finding) -> bool:
    """Whether the finding is a warning that involves a number beyond REMOTE, or below its reciprocal."""
    most = REMOTE.get(finding.dtype, math.inf)
    sizes = numbers(*finding.params.values(), *finding.other.values(), finding.x, finding.expected)
    return finding.severity == "warning" and any(
        0 < abs(s) < 1 / most or most < abs(s) < math.inf for s in sizes
    )


def _is_impossible(finding: Finding) -> bool:
    low, high = method_of(finding.method).possible
    margin = 1e-6  # a probability that rounds just past 1 harms no one
    return any(got < low - margin or got > high + margin for got in numbers(finding.got))


def _relative_error(finding: Finding) -> float:
    """The error of the value that the finding shows.

    `finding.size` is only the fallback, since it may belong to another value or be measured as a probability.
    """
    got, expected, method = numbers(finding.got), numbers(finding.expected), method_of(finding.method)
    gap = abs(got[0] - expected[0]) if len(got) == len(expected) == 1 else math.nan
    if not math.isfinite(gap):
        return finding.size or 1
    if method.role == "sampler":  # a misplaced share of 10% is gross
        return 10 * gap
    least_scale = 1.0 if method.log or method.unitless else 1e-300
    return gap / max(abs(expected[0]), least_scale)


def _wrongness(finding: Finding) -> float:
    """The weight for how wrong the answer is."""
    if finding.aborted:
        return ABORT
    if finding.kind in NOTICED:
        return NOTICED[finding.kind]
    values = numbers(finding.got, finding.expected)
    overflows = len(values) == 2 and all(map(math.isinf, values))
    if finding.kind == "imprecise" or (overflows and finding.region == "extreme"):
        return LOST_DIGITS
    # The weight falls from 1 with no digit right to 0.2 with four.
    graded = min(max(1 + math.log10(_relative_error(finding) or 1e-16) / 5, 0.2), 1)
    return IMPOSSIBLE if finding.kind == "out-of-support" or _is_impossible(finding) else graded


def _silence(finding: Finding) -> float:
    if finding.excuse:
        return EXCUSED
    return WARNED if finding.warned else 1


def _nearness(finding: Finding) -> float:
    """The weight, from 1 down to 0, of the input that is farthest from everyday use."""
    method, far = method_of(finding.method), finding.region == "extreme"
    stretch = FLOAT32_STRETCH if finding.dtype == "float32" else 1
    parameters = numbers(*finding.params.values(), *finding.other.values())
    least = LEAST_EXTREME / stretch if far else 0
    # Each pair has the powers of ten by which an input is unusual, and those at which it counts half.
    distances = [(max([*map(decades, parameters), least]), HALVING_DECADES)]
    if method.role != "sampler":
        halving = LEVEL_HALVING_DECADES if method.role == "quantile" else HALVING_DECADES
        distances += [(decades(x), halving) for x in numbers(finding.x)]
    if method.role in ("density", "tail") and not method.log and finding.region != "ordinary":
        # A log is meant for the far tail. Any other probability matters less the smaller it is.
        size = np.nanmax(np.abs([0, *numbers(finding.got, finding.expected)]))
        distances.append((decades(min(size, 0.5)), HALVING_DECADES))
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
        (is_at_infinity(finding) or takes_remote_numbers(finding), OUT_OF_REACH),
    )
    rarity = math.prod(weight for holds, weight in rarities if holds) * RARE_CHECKS.get(result.check, 1)
    return _wrongness(finding) * _silence(finding) * _nearness(finding) * rarity
