"""What checks may ask of the law that is expected, whether it is exact or only stated."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from distcheck.domains import Support
from distcheck.evidence.bulk import Bulk
from distcheck.evidence.precision import DRAW_ULPS, Array, Precision
from distcheck.evidence.quadrature import Estimate
from distcheck.results import Region


@dataclass(frozen=True)
class Points:
    x: Array
    region: Region
    depth: Array
    """Minus the log of the tail probability at each."""
    refusable: bool = False
    """Whether a method may raise there."""
    known: Callable[[str], Array] | None = None
    """A method's values there, where they follow from the support alone."""


class Expected(ABC):
    """A law. Whatever it cannot tell raises NoVerdict."""

    precision: Precision

    @property
    @abstractmethod
    def basis(self) -> tuple[str, ...]:
        """The implementation's methods that state it. None do for the exact reference."""

    @property
    @abstractmethod
    def support(self) -> Support: ...

    @property
    @abstractmethod
    def bulk(self) -> Bulk: ...

    @abstractmethod
    def points(self, rng: np.random.Generator) -> tuple[Points, Points]:
        """Where to call a method: in the body of the law, and in its tails."""

    @abstractmethod
    def log_density(self, x: Array) -> Array: ...

    @abstractmethod
    def cdf(self, x: Array) -> Array: ...

    @abstractmethod
    def cuts(self, count: int) -> Array:
        """Where to cut the line for this many draws."""

    @abstractmethod
    def draw_bounds(self, x: Array, sensitivity: float = 0.0) -> tuple[Array, Array]:
        """The least and the most probability that a correct draw, once rounded, is at most x.

        `sensitivity` bounds how much further rounding moves a statistic of the draws, in units of eps.
        """

    @abstractmethod
    def moments(self) -> dict[str, Estimate]:
        """Those of the mean, the variance and the kurtosis that are known."""

    @property
    def is_resolved(self) -> bool:
        """False where the whole law lies within a few ulps, so that agreement would be no evidence."""
        return True

    def draw_reach(self, x: Array, sensitivity: float = 0.0) -> Array:
        """How far from x a draw that belongs there may land."""
        reach = DRAW_ULPS * self.precision.eps * (np.abs(x) + sensitivity) + self.precision.tiny
        return np.asarray(np.floor(reach) if self.support.discrete else reach)


def as_probabilities(low: Array, high: Array) -> tuple[Array, Array]:
    """Bounds on a probability, which say nothing where they are NaN."""
    return np.clip(np.nan_to_num(low, nan=0), 0, 1), np.clip(np.nan_to_num(high, nan=1), 0, 1)
