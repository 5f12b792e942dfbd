"""Positive laws whose upper tail falls like a power, so that only some moments exist."""

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.ranges import SCALE
from distcheck.domains import Positive


class Lomax(Defined):
    """A Pareto law that is moved to start at 0."""

    aliases = ("ParetoII",)
    shape = ranges.shape(5)
    scale = SCALE
    law = Formula("Burr(1, shape, 1)", scale="scale")


class Burr(Defined):
    """A law with the survival function (1 + x ** c) ** -k."""

    aliases = ("BurrXII", "SinghMaddala")
    c = ranges.exponent(3)
    k = ranges.shape(5)
    scale = SCALE
    law = Formula(
        "log(c * k) + xlogy(c - 1, x) - (k + 1) * log1p(x**c)",
        on="0, inf",
        logsf="-k * log1p(x**c)",
        moment="k * beta(k - order / c, 1 + order / c) if order < c * k else inf",
        scale="scale",
    )


class Dagum(Defined):
    """A law with the cdf (1 + x ** -c) ** -k, which is that of the reciprocal of a Burr variable."""

    aliases = ("BurrIII", "InverseBurr", "Mielke")
    c = ranges.exponent(5)
    k = ranges.shape(3)
    scale = SCALE
    law = Formula(
        "log(c * k) + xlogy(c * k - 1, x) - (k + 1) * log1p(x**c)",
        on="0, inf",
        logcdf="-k * log1p(x**-c)",
        moment="k * beta(k + order / c, 1 - order / c) if order < c else inf",
        scale="scale",
    )


class LogLogistic(Defined):
    """A variable whose log is logistic, with the median `scale`."""

    aliases = ("Fisk",)
    shape = ranges.exponent(5)
    scale = SCALE
    law = Formula("Burr(shape, 1, 1)", scale="scale")


class BetaPrime(Defined):
    """The odds of a beta variable, which is a ratio of two gamma variables."""

    aliases = ("InvertedBeta", "PearsonVI")
    alpha = ranges.shape(3)
    beta = ranges.shape(7)
    scale = SCALE
    law = Formula("F(2 * alpha, 2 * beta)", scale="scale * alpha / beta")


class GeneralizedBetaPrime(Defined):
    """A variable whose power is a beta prime variable."""

    aliases = ("GB2",)
    alpha = ranges.shape(3)
    beta = ranges.shape(7)
    power = ranges.exponent(1.5)
    scale = SCALE
    law = Formula("BetaPrime(alpha, beta, 1) ** (1 / power)", scale="scale")


class LogLaplace(Defined):
    """A variable whose log is a Laplace variable, so that its density is a power on each side of `scale`."""

    shape = ranges.exponent(5)
    scale = SCALE
    law = Formula("exp(Laplace(0, 1 / shape))", scale="scale")


_ABOVE = "(a * a * sigma**2 / 2 - a * (log(x) - mu) + log_ndtr((log(x) - mu) / sigma - a * sigma))"
_BELOW = "(b * b * sigma**2 / 2 + b * (log(x) - mu) + log_ndtr((mu - log(x)) / sigma - b * sigma))"


class DoubleParetoLogNormal(Defined):
    """A log-normal body with a power tail of index a above it, and one of index b below it."""

    mu = ranges.signed(10, example=0.5)
    sigma = Positive(0.05, 5, example=0.75, single=(0.05, 3))
    a = ranges.shape(5)
    b = ranges.shape(3)
    law = Formula(
        f"log(a * b / (a + b)) - log(x) + logaddexp({_ABOVE}, {_BELOW})",
        on="0, inf",
        cdf=f"ndtr((log(x) - mu) / sigma) - (b * exp({_ABOVE}) - a * exp({_BELOW})) / (a + b)",
        sf=f"ndtr((mu - log(x)) / sigma) + (b * exp({_ABOVE}) - a * exp({_BELOW})) / (a + b)",
        moment="a * b / ((a - order) * (b + order)) * exp(order * mu + (order * sigma) ** 2 / 2) "
        "if order < a else inf",
    )


class Benini(Defined):
    """A Pareto law whose index grows with the log of the value, so that all its moments exist."""

    alpha = ranges.shape(3)
    beta = ranges.shape(0.5)
    scale = SCALE
    law = Formula(
        "log(alpha + 2 * beta * log(x)) - (alpha + 1) * log(x) - beta * log(x) ** 2",
        on="1, inf",
        logsf="-alpha * log(x) - beta * log(x) ** 2",
        scale="scale",
    )


class Alpha(Defined):
    """The reciprocal of a normal variable of mean `shape` and variance 1, given that it is positive."""

    shape = ranges.shape(3)
    scale = SCALE
    law = Formula("1 / TruncatedNormal(shape, 1, 0, inf)", scale="scale")


class RelativisticBreitWigner(Defined):
    """The energy of a resonance whose mass is rho times its width."""

    rho = ranges.shape(3)
    scale = SCALE
    law = Formula(
        "log(2 * sqrt(2) * rho * sqrt(rho**2 + 1) / (pi * sqrt(rho**2 + rho * sqrt(rho**2 + 1))) * rho) "
        "- log((x**2 - rho**2) ** 2 + rho**2)",
        on="0, inf",
        scale="scale",
    )
