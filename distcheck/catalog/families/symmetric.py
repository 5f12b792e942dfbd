"""Laws on the whole line that are symmetric about their location."""

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.ranges import LOCATION, SCALE


class GeneralizedNormal(Defined):
    """A density in proportion to exp(-|x| ** power), which is Laplace's at 1 and the normal one at 2."""

    aliases = ("Subbotin", "GeneralizedGaussian", "GeneralizedError")
    loc = LOCATION
    scale = SCALE
    power = ranges.exponent(1.5)
    law = Formula(
        "log(power / 2) - gammaln(1 / power) - abs(x) ** power",
        cdf="(gammaincc(1 / power, abs(x) ** power) if x < 0 else 1 + gammainc(1 / power, x**power)) / 2",
        sf="(gammaincc(1 / power, x**power) if x > 0 else 1 + gammainc(1 / power, abs(x) ** power)) / 2",
        entropy="1 / power - log(power / 2) + gammaln(1 / power)",
        moment="poch(1 / power, order / power) if order % 2 == 0 else 0",
        loc="loc",
        scale="scale",
    )


class HyperbolicSecant(Defined):
    """A law with the standard density sech(x) / pi, whose variance is pi ** 2 / 4."""

    aliases = ("SoftLaplace",)
    loc = LOCATION
    scale = SCALE
    law = Formula(
        "log(2 / pi) - abs(x) - softplus(-2 * abs(x))",
        cdf="2 / pi * arctan(exp(x))",
        sf="2 / pi * arctan(exp(-x))",
        loc="loc",
        scale="scale",
    )


class DoubleWeibull(Defined):
    """A Weibull variable with a random sign."""

    shape = ranges.exponent(5)
    loc = LOCATION
    scale = SCALE
    law = Formula("mixture([-Weibull(shape, 1), Weibull(shape, 1)], [1, 1])", loc="loc", scale="scale")


class Slash(Defined):
    """A standard normal variable over an independent uniform one."""

    loc = LOCATION
    scale = SCALE
    law = Formula(
        "log(exprel(-x * x / 2) / sqrt(8 * pi))",
        cdf="ndtr(x) - x * exprel(-x * x / 2) / sqrt(8 * pi)",
        sf="ndtr(-x) + x * exprel(-x * x / 2) / sqrt(8 * pi)",
        loc="loc",
        scale="scale",
    )
