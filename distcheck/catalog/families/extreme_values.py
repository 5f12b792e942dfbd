"""The limits of maxima, minima and excesses, and the families that extend them."""

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.ranges import LOCATION, SCALE
from distcheck.domains import Positive

_REDUCED = "(log1p(shape * x) / shape if shape != 0 else x)"
"""The value that a point would have if the shape were 0."""
_KAPPA_REDUCED = "(-log1p(-k * x) / k if k != 0 else x)"
_KAPPA_LOGCDF = f"(log1p(-h * exp(-{_KAPPA_REDUCED})) / h if h != 0 else -exp(-{_KAPPA_REDUCED}))"


class GeneralizedExtremeValue(Defined):
    """The limit of scaled maxima. A positive shape gives a power tail, and a negative one an upper end."""

    aliases = ("GEV",)
    loc = LOCATION
    scale = SCALE
    shape = ranges.signed(2, example=0.15)
    law = Formula(
        f"-(1 + shape) * {_REDUCED} - exp(-{_REDUCED})",
        on="-1 / shape if shape > 0 else -inf, -1 / shape if shape < 0 else inf",
        logcdf=f"-exp(-{_REDUCED})",
        entropy="euler_gamma * (1 + shape) + 1",
        loc="loc",
        scale="scale",
    )


class GeneralizedPareto(Defined):
    """The limit of excesses over a high threshold. Its shape is that of the law of maxima."""

    aliases = ("GPD",)
    loc = LOCATION
    scale = SCALE
    shape = ranges.signed(2, example=0.15)
    law = Formula(
        f"-(1 + shape) * {_REDUCED}",
        on="0, -1 / shape if shape < 0 else inf",
        logsf=f"-{_REDUCED}",
        entropy="1 + shape",
        moment="inf if order * shape >= 1 else factorial(order) if shape == 0 "
        "else factorial(order) / (shape**order * poch(1 / shape - order, order))",
        loc="loc",
        scale="scale",
    )


class Frechet(Defined):
    """The limit of scaled maxima under a power tail."""

    aliases = ("InverseWeibull",)
    shape = ranges.exponent(5)
    scale = SCALE
    law = Formula(
        "log(shape) - (shape + 1) * log(x) - x**-shape",
        on="0, inf",
        logcdf="-x**-shape",
        entropy="1 + euler_gamma * (1 + 1 / shape) - log(shape)",
        moment="gamma(1 - order / shape) if order < shape else inf",
        scale="scale",
    )


class ReversedWeibull(Defined):
    """The limit of scaled maxima below the upper end `loc`."""

    aliases = ("WeibullMax",)
    shape = ranges.exponent(5)
    loc = LOCATION
    scale = SCALE
    law = Formula("-Weibull(shape, 1)", loc="loc", scale="scale")


class GumbelMin(Defined):
    """The limit of scaled minima under a light tail."""

    aliases = ("ReversedGumbel", "LogWeibull")
    loc = LOCATION
    scale = SCALE
    law = Formula("-Gumbel(0, 1)", loc="loc", scale="scale")


class Kappa(Defined):
    """Hosking's four-parameter law. At h = 0 it is that of maxima, and at h = 1 that of excesses."""

    h = ranges.signed(2, example=0.4)
    k = ranges.signed(2, example=0.15)
    loc = LOCATION
    scale = SCALE
    law = Formula(
        f"(k - 1) * {_KAPPA_REDUCED} + (1 - h) * {_KAPPA_LOGCDF}",
        on="log(h) * exprel(-k * log(h)) if h > 0 else 1 / k if k < 0 else -inf, 1 / k if k > 0 else inf",
        logcdf=_KAPPA_LOGCDF,
        loc="loc",
        scale="scale",
    )


class GeneralizedHalfLogistic(Defined):
    """A half-logistic law that is bent to end at scale / shape."""

    shape = Positive(0.05, 10, example=0.3, single=None)
    scale = SCALE
    law = Formula(
        "log(2) + xlog1py(1 / shape - 1, -shape * x) - 2 * log1p((1 - shape * x) ** (1 / shape))",
        on="0, 1 / shape",
        cdf="tanh(-log1p(-shape * x) / (2 * shape))",
        sf="2 * expit(log1p(-shape * x) / shape)",
        scale="scale",
    )
