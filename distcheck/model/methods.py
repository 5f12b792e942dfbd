"""The table of methods: what each takes and gives, and so what it can be compared with."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from distcheck.model.precision import Array

Role = Literal[
    "density",
    "tail",
    "quantile",
    "statistic",
    "moment",
    "hazard",
    "transform",
    "interval",
    "support",
    "sampler",
    "kl",
    "grad",
    "update",
    "fit",
]
"""A density, a tail and a hazard take points, a quantile and an interval take probabilities, a moment its
order, a transform any real number, and a statistic and the support nothing. Each of the first three roles
fixes the law, and so can judge every other method."""


@dataclass(frozen=True)
class Method:
    """One row of the table. Other code looks up these facts, and seldom needs to name a method."""

    name: str
    role: Role
    kin: str = ""
    """The name of a group of methods that usually share their code, and so their faults."""
    derived: bool = False
    """Whether it is usually worked out from another method of its kin."""
    log: bool = False
    upper: bool = False
    """Whether it speaks of the upper tail."""
    possible: tuple[float, float] = (-math.inf, math.inf)
    """The range of its values, whatever the law."""
    located: bool = False
    """Whether its value is a value of the variable, and so lies between the ends of the support."""
    order: int = 0
    """For a statistic, the order of the moment without which it does not exist."""
    unitless: bool = False
    """Whether its zero is no special value, so that its error is measured against max(1, |exact|)."""
    event_axes: int | None = None
    """For a law of vectors, whether its value is a number (0), a vector (1) or a matrix (2).

    It is None if the method is not judged for vectors.
    """
    mass_name: str = ""
    """Its name for a discrete law, in users' code and in reports."""
    integrand: str = ""
    """For a statistic that is a mean under the law, NumPy source for what it is the mean of.

    `{t}` is the variable, `{d}` its distance from the mean and `{z}` that in standard deviations. For a
    covariance, `{e}` is the distance of the second entry. `f` is the log density, and `{power}` is the
    variable to the order that was asked for. For a transform, `{s}` is its argument.
    """
    root: bool = False
    """Whether the statistic is the square root of that mean."""
    level: float | None = None
    """For a statistic that is a quantile, its level."""
    aliases: tuple[str, ...] = ()
    """What other libraries call it, in lower case and without underscores."""
    parts: tuple[str, ...] = ()
    """If one answer holds several real numbers, NumPy source that picks each from the answer `{value}`."""
    argument: str = ""
    """If it takes something other than a number, source that makes that of the number `{x}`."""
    one_at_a_time: bool = False
    """Whether libraries take only one argument in a call, and no array of them."""
    common_word: bool = False
    """Whether its name often means something else, so that a member which does not fit is passed over."""

    @property
    def takes_points(self) -> bool:
        """Whether the arguments that it has, if any, are values of the variable."""
        return self.role not in ("quantile", "moment", "transform", "interval")

    def part_of(self, value: str, part: int) -> str:
        """NumPy source for one of the real numbers in an answer."""
        return self.parts[part].replace("{value}", value) if self.parts else value

    def label(self, discrete: bool) -> str:
        return self.mass_name if discrete and self.mass_name else self.name

    def plain(self, value: str) -> str:
        """NumPy source that undoes the log, if this method takes one."""
        return f"np.exp({value})" if self.log else value

    def tail(self, value: str, upper: bool) -> str:
        """NumPy source for the upper or the lower tail probability, from a value of this tail method."""
        return self.plain(value) if upper == self.upper else f"(1 - {self.plain(value)})"

    def tail_probability(self, values: Array, upper: bool) -> Array:
        """What the source from `tail` computes, for values that are at hand."""
        plain = np.exp(values) if self.log else values
        return plain if upper == self.upper else 1 - plain


_PROBABILITY, _LOG_PROBABILITY, _SIZE = (0, 1), (-math.inf, 0), (0, math.inf)
_ENDS = ("{value}[0]", "{value}[1]")
_BUMP = "1 / (1 + ({s} * {t} - 1) ** 2)"
"""The function whose mean `expect` is asked for. It is smooth, bounded and not symmetric about 0."""

# fmt: off
_TABLE = (
    Method("logpdf", "density", "density", log=True, event_axes=0, mass_name="logpmf",
           aliases=("logprob", "logp", "logdensity", "logpdf", "logpmf")),
    Method("pdf", "density", "density", derived=True, possible=_SIZE, event_axes=0, mass_name="pmf",
           aliases=("prob", "density", "pdf", "pmf")),
    Method("cdf", "tail", "tails", possible=_PROBABILITY),
    Method("sf", "tail", "tails", upper=True, possible=_PROBABILITY,
           aliases=("ccdf", "survival", "survivalfunction")),
    Method("logcdf", "tail", "tails", derived=True, log=True, possible=_LOG_PROBABILITY),
    Method("logsf", "tail", "tails", derived=True, log=True, upper=True, possible=_LOG_PROBABILITY,
           aliases=("logccdf", "logsurvival", "logsurvivalfunction")),
    Method("ppf", "quantile", "quantiles", located=True,
           aliases=("icdf", "invcdf", "inversecdf", "quantile")),
    Method("isf", "quantile", "quantiles", derived=True, upper=True, located=True, aliases=("iccdf",)),
    Method("mean", "statistic", located=True, order=1, event_axes=1, integrand="{t}"),
    Method("variance", "statistic", "spread", possible=_SIZE, order=2, event_axes=1, integrand="{d} ** 2",
           aliases=("var",)),
    Method("std", "statistic", "spread", derived=True, possible=_SIZE, order=2, event_axes=1,
           integrand="{d} ** 2", root=True, aliases=("stddev", "stdev", "standarddeviation"),
           common_word=True),
    Method("covariance", "statistic", "spread", order=2, event_axes=2, integrand="{d} * {e}",
           aliases=("cov",)),
    Method("entropy", "statistic", unitless=True, event_axes=0, integrand="-f"),
    Method("median", "statistic", "quantiles", derived=True, located=True, event_axes=1, level=0.5),
    Method("mode", "statistic", located=True, event_axes=1),
    Method("skewness", "statistic", "spread", order=3, unitless=True, integrand="{z} ** 2 * {z}",
           aliases=("skew",)),
    Method("kurtosis", "statistic", "spread", derived=True, order=4, unitless=True,
           integrand="({z} ** 2) ** 2 - 3"),
    Method("moment", "moment", integrand="{power}", one_at_a_time=True, common_word=True),
    Method("hazard", "hazard", "hazards", possible=_SIZE, common_word=True,
           aliases=("hf", "haz", "hazardfunction", "hazardrate", "failurerate")),
    Method("cumhazard", "hazard", "hazards", log=True, possible=_SIZE, common_word=True,
           aliases=("chf", "cumhaz", "cumulativehazard", "cumulativehazardfunction")),
    Method("mgf", "transform", possible=_SIZE, integrand="np.exp({s} * {t})", common_word=True,
           aliases=("momentgeneratingfunction",)),
    Method("cf", "transform", possible=(-1, 1), integrand="np.exp(1j * {s} * {t})", common_word=True,
           parts=("np.real({value})", "np.imag({value})"), aliases=("characteristicfunction", "charfun")),
    Method("expect", "transform", possible=_PROBABILITY, integrand=_BUMP, one_at_a_time=True,
           argument=f"lambda v: {_BUMP.format(s='{x}', t='v')}", common_word=True),
    Method("interval", "interval", "quantiles", derived=True, parts=_ENDS, one_at_a_time=True,
           common_word=True),
    Method("support", "support", parts=_ENDS, common_word=True),
    Method("sample", "sampler", located=True, event_axes=1, aliases=("rvs",)),
    Method("kl", "kl", possible=_SIZE, unitless=True, event_axes=0, common_word=True),
    Method("fit", "fit", event_axes=0, common_word=True),
    Method("grad", "grad", event_axes=0),
    Method("rsample", "grad", event_axes=0),
    Method("update", "update", event_axes=0),
)
# fmt: on

METHODS = {method.name: method for method in _TABLE}
BY_LABEL = METHODS | {method.mass_name: method for method in _TABLE if method.mass_name}
"""The methods by their names, and also by their names for a discrete law, such as "pmf"."""


def having(*roles: Role) -> tuple[str, ...]:
    """The names of the methods that have one of these roles."""
    return tuple(method.name for method in _TABLE if method.role in roles)


def tail_method(upper: bool) -> str:
    return "sf" if upper else "cdf"


def method_of(label: str) -> Method:
    """The row for a name. A saved report may have one that is unknown, which passes for a statistic."""
    return BY_LABEL.get(label) or Method(label, "statistic")


@functools.cache
def kin_of(label: str) -> str:
    """The kin of a method. One that shares its code with no other is its own kin."""
    return method_of(label).kin or label


DENSITIES, TAILS, QUANTILES = having("density"), having("tail"), having("quantile")
POINTWISE = (*DENSITIES, *TAILS, *QUANTILES)
STATISTICS = having("statistic")
FOLLOWING = having("hazard", "transform", "interval", "support")
"""The methods that follow from the law, and that neither state it nor vote on it."""
MOMENTS = (*(name for name in STATISTICS if METHODS[name].order), "moment")
ORDERS = (1, 2, 3, 4)
"""The raw moments that are judged: the catalog knows each family up to its kurtosis."""
