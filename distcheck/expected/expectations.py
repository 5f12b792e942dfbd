"""Moments and entropy as integrals, for numbers and vectors alike."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from distcheck.calling.instance import Instance
from distcheck.evidence.quadrature import Estimate
from distcheck.expected.integrals import Integrator
from distcheck.model.methods import METHODS, ORDERS
from distcheck.model.source import column

COMPONENTS = 3
"""How many entries of a vector have their moments integrated or simulated."""
UNKNOWN = Estimate(0.0, math.inf)


@dataclass(frozen=True)
class Expectation:
    method: str
    index: tuple[int, ...]
    integrand: str
    integral: Estimate
    """Not finite, with a finite uncertainty, for a moment that does not exist."""
    floor: float
    """Errors are relative to the integral, or to this if it is larger."""
    order: int = 0
    """For a raw moment."""
    power: int = 1
    """The method's value, raised to this, is the integral."""
    cancellation: float = 0.0
    """The error that textbook code makes by working it out from raw moments. That is a loss of digits."""

    @property
    def scale(self) -> float:
        return max(abs(self.integral.value), self.floor, 1e-300)

    @property
    def diverges(self) -> bool:
        return not math.isfinite(self.integral.value) and self.integral.uncertainty < math.inf


def _is_known(estimate: Estimate) -> bool:
    return math.isfinite(estimate.value + estimate.uncertainty)


def _above(lower: Estimate, order: int) -> Iterator[Expectation]:
    """The moments above one that is not known to be finite. If it diverges, so do they."""
    for method in METHODS.values():
        if method.order > order and method.name != "covariance":
            yield Expectation(method.name, (), "", UNKNOWN if math.isinf(lower.uncertainty) else lower, 0)


def _central(
    instance: Instance,
    rule: Integrator,
    index: tuple[int, ...],
    centred: dict[tuple[int, ...], tuple[str, float]],
) -> Iterator[Expectation]:
    precision, discrete, event = instance.precision, instance.discrete, instance.event
    mean = rule.integral(t := column("t", index))
    if not _is_known(mean):
        yield Expectation("mean", index, t, mean, 0)
        if not event:
            yield from _above(mean, 1)
        return
    d = f"({t} - {mean.value!r})"
    variance = rule.integral(f"{d} ** 2").widened(mean.uncertainty**2)
    sd = math.sqrt(variance.value) if _is_known(variance) and variance.value >= 0 else 0.0
    # With no deviation to go by, the mean deviation tells how large an error of the mean is.
    spread = sd or rule.integral(f"np.abs({d})").value
    centred[index] = d, sd
    yield Expectation("mean", index, t, mean, max(spread, precision.imprecise * discrete))
    # The textbook's E[x**2] - E[x]**2 loses digits in proportion to the squared mean.
    floor = (mean.value * mean.value + discrete) * precision.imprecise
    yield Expectation("variance", index, f"{d} ** 2", variance, floor)
    yield Expectation("std", index, f"{d} ** 2", variance, floor, power=2)
    if len(event) == 1:
        for other, (e, other_sd) in centred.items():
            g = f"{d} * {e}"
            yield Expectation(
                "covariance", other + index, g, rule.integral(g), max(sd * other_sd, precision.eps)
            )
    if event:
        return
    drift = (variance.uncertainty / sd + mean.uncertainty) / sd if sd else math.inf
    if not drift < 1:
        yield from _above(UNKNOWN if _is_known(variance) else variance, 2)
        return
    for method, power, less in (("skewness", 3, 0), ("kurtosis", 4, 3)):
        g = f"({d} / {sd!r}) ** {power} - {less}"
        moment = rule.integral(g)
        if math.isfinite(moment.value):
            moment = moment.widened(power * drift * (abs(moment.value) + 3) * (1 + drift) ** power)
        lost = precision.wrong * precision.imprecise * np.float64(abs(mean.value) / sd) ** power
        yield Expectation(method, (), g, moment, 1, cancellation=float(lost))


def expectations(instance: Instance, rule: Integrator) -> Iterator[Expectation]:
    offered = instance.subject.offered
    if offered("entropy"):
        entropy = rule.integral("-f")
        yield Expectation("entropy", (), "-f", entropy if _is_known(entropy) else UNKNOWN, 1)
    centred: dict[tuple[int, ...], tuple[str, float]] = {}
    for index in itertools.islice(np.ndindex(instance.event), COMPONENTS):
        yield from _central(instance, rule, index, centred)
    if offered("moment"):
        # A library may take the first four from its other statistics, and have a formula only beyond.
        for order in (*ORDERS, 5) if instance.subject.implementation.title else ORDERS:
            size = rule.integral(f"np.abs(t) ** {order}").value
            g = f"t ** {order}"
            yield Expectation("moment", (), g, rule.integral(g), size if math.isfinite(size) else 0, order)
