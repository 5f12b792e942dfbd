"""Laws that are cut to an interval, and that have a name of their own."""

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.ranges import LOCATION, SCALE
from distcheck.domains import Positive, Real, Relative


class LogUniform(Defined):
    """A variable whose log is uniform between the logs of low and high."""

    aliases = ("Reciprocal",)
    low = SCALE
    high = ranges.multiple_of("low")
    law = Formula("TruncatedPareto(0, low, high)")


class TruncatedPareto(Defined):
    """A density in proportion to x ** -(alpha + 1) between low and high, for any real alpha."""

    aliases = ("BoundedPareto", "TruncatedPowerLaw")
    alpha = Real(0.1, 30, example=1.5, single=(0.3, 10))
    low = SCALE
    high = ranges.multiple_of("low")
    law = Formula(
        "-alpha * log(x / low) - log(x) - log(log(high / low) * exprel(-alpha * log(high / low)))",
        on="low, high",
        cdf="log(x / low) * exprel(-alpha * log(x / low)) "
        "/ (log(high / low) * exprel(-alpha * log(high / low)))",
        sf="log(high / x) * exprel(alpha * log(high / x)) "
        "/ (log(high / low) * exprel(alpha * log(high / low)))",
        moment="low**order * exprel((order - alpha) * log(high / low)) / exprel(-alpha * log(high / low))",
    )


class TruncatedExponential(Defined):
    """An exponential variable given that it is at most `high`."""

    rate = SCALE
    high = Relative(ranges.shape(3), unit=lambda earlier: 1 / earlier["rate"])
    law = Formula("truncate(Exponential(rate), 0, high)")


class TruncatedWeibull(Defined):
    """A Weibull variable given that it lies between low and high."""

    shape = Positive(0.3, 5, example=1.5, single=None)
    scale = SCALE
    low = Relative(Positive(0.01, 2, 0.5, boundary=(0,), single=None), unit=lambda earlier: earlier["scale"])
    high = Relative(
        Positive(0.1, 10, example=2, single=None),
        origin=lambda earlier: earlier["low"],
        unit=lambda earlier: earlier["scale"],
    )
    law = Formula("truncate(Weibull(shape, scale), low, high)")


class TruncatedCauchy(Defined):
    """A Cauchy variable given that it lies between low and high."""

    loc = LOCATION
    scale = SCALE
    low = Relative(
        ranges.signed(10, example=-0.5),
        origin=lambda earlier: earlier["loc"],
        unit=lambda earlier: earlier["scale"],
    )
    high = Relative(
        ranges.shape(2.5), origin=lambda earlier: earlier["low"], unit=lambda earlier: earlier["scale"]
    )
    law = Formula("truncate(Cauchy(loc, scale), low, high)")
