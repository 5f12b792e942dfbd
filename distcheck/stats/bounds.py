"""Are these draws right? Tests whose false-alarm bounds hold at every sample size.

Each test has a `strength`: under its hypothesis, P(strength > L) <= 2 exp(-L) for every L > 0. A check first
runs a test as a "screen", on draws that it already has and where it may pick the worst of many statistics.
That can only raise a suspicion. A verdict comes from `confirm`, which runs one fixed test on fresh draws.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np

from distcheck.model.precision import Array

LEVEL = 1e-13
"""The chance that one verdict accuses correct code."""
SUSPICIOUS = 7.0
"""A screen this strong earns fresh draws. It decides what is looked at, never what is reported."""
FADED = 3.0
"""A suspicion that fresh draws leave weaker than this is dropped."""
GROWTH = 4
"""Each further attempt to confirm a suspicion takes this many times the draws."""
LAST_GROWTH = 8
"""A suspicion that the most draws leave unproven gets this many times more, which should decide it."""
STANDARD_ERRORS = 8
"""Where no test has a bound, a value agrees with an estimate if it is within this many standard errors."""


class Test(Protocol):
    """Gathers evidence against one hypothesis, from values that arrive in chunks."""

    def add(self, values: Array) -> None: ...

    @property
    def strength(self) -> float: ...

    @property
    def suspicion(self) -> float:
        """About z**2 / 2 for the z-score so far. It only guides the effort, so it need not be a bound."""


T = TypeVar("T", bound=Test)


def needed(level: float) -> float:
    """The strength at which a test rejects, for this chance of a false alarm."""
    return math.log(2 / level)


def chernoff(count: Any, total: Any, low: Any, high: Any) -> Array:
    """The strength of `count` events in `total` trials against a probability between low and high.

    It is `total` times the KL divergence from the observed share to the nearest probability in that range.
    """
    share = np.asarray(count / np.maximum(total, 1))
    p = np.minimum(np.maximum(np.minimum(np.maximum(share, low), high), 0), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        hits = np.where(share > 0, share * np.log(share / p), 0)
        misses = np.where(share < 1, (1 - share) * (np.log1p(-share) - np.log1p(-p)), 0)
    return np.asarray(total * (hits + misses))


@functools.cache
def _pairs(count: int) -> tuple[Array, ...]:
    return np.triu_indices(count, 1)


def worst_run(below: Array, total: int, low: Array, high: Array, slack: float) -> tuple[int, int, float]:
    """The run of cells (i, j] whose count is least likely, and its strength.

    `below[i]` of the `total` draws are at most cut i, where the cdf lies between low[i] and high[i]. The
    probability of any run may be off by a further `slack`.
    """
    i, j = _pairs(len(below))
    strengths = chernoff(below[j] - below[i], total, low[j] - high[i] - slack, high[j] - low[i] + slack)
    # A run and its complement are equally strong, and the less likely one is easier to read.
    worst = int(np.argmax(strengths * (1 - 1e-3 * (high[j] - low[i]))))
    return int(i[worst]), int(j[worst]), float(strengths[worst])


@dataclass
class ShareTest:
    """Tests that independent events have a probability between low and high, by Chernoff's bound."""

    low: float
    high: float
    count: int = 0
    total: int = 0

    def add(self, values: Array) -> None:
        self.count += int(np.count_nonzero(values))
        self.total += len(values)

    @property
    def strength(self) -> float:
        return float(chernoff(self.count, self.total, self.low, self.high))

    @property
    def suspicion(self) -> float:
        return self.strength

    def allowed(self, level: float) -> tuple[float, float]:
        """The least and the greatest share that this many trials would not reject, found by bisection."""

        def last_accepted(inside: float, outside: float) -> float:
            for _ in range(40):
                middle = (inside + outside) / 2
                rejected = chernoff(middle * self.total, self.total, self.low, self.high) > needed(level)
                inside, outside = (inside, middle) if rejected else (middle, outside)
            return outside

        return last_accepted(max(self.low, 0), 0), last_accepted(min(self.high, 1), 1)


@dataclass
class SignTest:
    """Tests that independent values of -1, 0 and 1 are as likely negative as positive (Hoeffding's bound)."""

    excess: float = 0
    """How many more values were positive than negative."""
    total: float = 0
    """How many values were not 0."""

    def add(self, values: Array) -> None:
        self.excess += float(np.nansum(values))
        self.total += float(np.nansum(np.abs(values)))

    @property
    def strength(self) -> float:
        return self.excess**2 / (2 * max(self.total, 1))

    @property
    def suspicion(self) -> float:
        return self.strength


@dataclass
class MeanTest:
    """Tests that independent values have a mean within `slack` of `mean`, given a deviation of at most `sd`.

    Catoni's bound: E[1 + z + z**2 / 2] <= exp(E[z] + E[z**2] / 2), so no tail condition is needed. Here z is
    a standardized value times a small `step`. The `planned` number of values and `level` only tune that step,
    and must be fixed before the values are seen.
    """

    mean: float
    sd: float
    slack: float
    planned: int
    level: float = LEVEL
    total: int = 0
    offset: float = 0.0
    """The sum of the standardized values."""
    upward: float = 0.0
    """The sum of log(1 + z + z**2 / 2), which grows if the mean is too high."""
    downward: float = 0.0
    """The same sum for -z, which grows if the mean is too low."""
    screens: bool = False
    """A screen needs only the suspicion, which spares the logarithms."""

    @property
    def step(self) -> float:
        return math.sqrt(2 * needed(self.level) / self.planned)

    @property
    def drift(self) -> float:
        """The most that one value adds to either sum, in expectation."""
        bias = self.step * self.slack / self.sd
        return bias + (self.step**2 + bias**2) / 2

    def add(self, values: Array) -> None:
        z = (values - self.mean) * (self.step / self.sd)
        self.total += len(z)
        self.offset += float(z.sum()) / self.step
        if not self.screens:
            self.upward += float(np.log1p(z * (z / 2 + 1)).sum())
            self.downward += float(np.log1p(z * (z / 2 - 1)).sum())

    @property
    def observed(self) -> float:
        return self.mean + self.sd * self.offset / self.total

    @property
    def tolerance(self) -> float:
        """About how far the observed mean may stray."""
        return self.slack + self.sd * math.sqrt(2 * needed(self.level) / self.total)

    @property
    def strength(self) -> float:
        return max(self.upward, self.downward) - self.total * self.drift

    @property
    def suspicion(self) -> float:
        z = max(abs(self.offset) / self.total - self.slack / self.sd, 0) * math.sqrt(self.total)
        return z * z / 2


@dataclass
class BettingTest:
    """Tests that independent values between -1 and 1 have a mean within `slack` of 0.

    If they do, each factor of the product of 1 + stake * value has an expectation of at most exp(drift), and
    Markov's inequality bounds the product. The stake lies between -1 and 1, and must be fixed before the
    values are seen. A positive stake tests only that the mean is at most `slack`, and then the values may be
    of any size above -1.
    """

    stake: float
    slack: float
    total: int = 0
    gain: float = 0.0
    """The log of that product."""
    values: float = 0.0
    """The sum of the values. `squares` is the sum of their squares."""
    squares: float = 0.0

    @property
    def drift(self) -> float:
        return abs(self.stake) * self.slack

    def add(self, values: Array) -> None:
        self.total += len(values)
        self.gain += float(np.log1p(self.stake * values).sum())
        self.values += float(values.sum())
        self.squares += float(values @ values)

    @property
    def mean(self) -> float:
        return self.values / self.total

    @property
    def strength(self) -> float:
        return self.gain - self.total * self.drift

    @property
    def suspicion(self) -> float:
        excess = math.copysign(1, self.stake) * self.values - self.total * self.slack
        # No stake wins more than the sum of the values, however little they vary.
        return min(excess * excess / (2 * self.squares), excess) if excess > 0 else 0.0


def confirm(
    look: Callable[[int], T], first: int, most: int, level: float = LEVEL, insist: bool = False
) -> T | None:
    """Test ever larger samples, from `first` draws up to `most`, and return the test that rejects, if any.

    `look(n)` runs the test on n fresh draws. With `insist`, a last and larger look follows if the most draws
    are still suspicious. The level is split over all the looks that could be taken, so stopping early cannot
    raise it.
    """
    sizes = [first]
    while sizes[-1] < most:
        sizes.append(min(sizes[-1] * GROWTH, most))
    threshold = needed(level / (len(sizes) + 1 if insist else len(sizes)))
    for index, size in enumerate(sizes):
        test = look(size)
        if test.strength > threshold:
            return test
        if index > 0 and not test.suspicion > FADED:
            return None
    if insist and test.suspicion > SUSPICIOUS:
        test = look(LAST_GROWTH * sizes[-1])
    return test if test.strength > threshold else None
