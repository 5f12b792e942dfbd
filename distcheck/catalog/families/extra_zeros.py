"""Laws whose probability at 0 is set apart from the rest."""

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.ranges import SCALE, WEIGHT
from distcheck.domains import Count, Positive, Probability

_RATE = Positive(0.01, 1e4, example=4, single=(0.01, 1e3))
_SUCCESS = Probability(0.001, 0.999, example=0.6, boundary=(), single=None)


def _inflated(base: str) -> Formula:
    """A law that is replaced by 0 with the probability `zero`."""
    return Formula(f"mixture([0, {base}], [zero, 1 - zero])")


class ZeroInflatedPoisson(Defined):
    """A Poisson count that is replaced by 0 with the probability `zero`."""

    aliases = ("ZIP",)
    discrete = True
    zero = WEIGHT
    rate = _RATE
    law = _inflated("Poisson(rate)")


class ZeroInflatedBinomial(Defined):
    """A binomial count that is replaced by 0 with the probability `zero`."""

    discrete = True
    zero = WEIGHT
    n = Count(high=1e4)
    p = _SUCCESS
    law = _inflated("Binomial(n, p)")


class ZeroInflatedNegativeBinomial(Defined):
    """A negative binomial count that is replaced by 0 with the probability `zero`."""

    aliases = ("ZINB",)
    discrete = True
    zero = WEIGHT
    r = ranges.shape(5)
    p = _SUCCESS
    law = _inflated("NegativeBinomial(r, p)")


class ZeroTruncatedPoisson(Defined):
    """A Poisson count given that it is not 0."""

    aliases = ("PositivePoisson",)
    discrete = True
    rate = _RATE
    law = Formula("truncate(Poisson(rate), 1, inf)")


class HurdlePoisson(Defined):
    """0 with the probability `zero`, and otherwise a Poisson count that is not 0."""

    discrete = True
    zero = WEIGHT
    rate = _RATE
    law = _inflated("ZeroTruncatedPoisson(rate)")


class HurdleNegativeBinomial(Defined):
    """0 with the probability `zero`, and otherwise a negative binomial count that is not 0."""

    discrete = True
    zero = WEIGHT
    r = ranges.shape(5)
    p = _SUCCESS
    law = _inflated("truncate(NegativeBinomial(r, p), 1, inf)")


class HurdleGamma(Defined):
    """0 with the probability `zero`, and otherwise a gamma variable."""

    zero = WEIGHT
    shape = ranges.shape(3)
    rate = SCALE
    law = _inflated("Gamma(shape, rate)")


class HurdleLogNormal(Defined):
    """0 with the probability `zero`, and otherwise a log-normal variable."""

    zero = WEIGHT
    mu = ranges.signed(10, example=2)
    sigma = Positive(0.05, 3, example=0.75, single=None)
    law = _inflated("LogNormal(mu, sigma)")
