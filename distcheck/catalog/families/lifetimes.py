"""Laws of lifetimes and other positive quantities whose tails fall faster than any power."""

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.ranges import SCALE, WEIGHT
from distcheck.domains import Positive, Probability


class ExponentiatedWeibull(Defined):
    """A law whose cdf is a power of that of a Weibull law."""

    power = ranges.shape(3)
    shape = ranges.exponent(1.5)
    scale = SCALE
    law = Formula(
        "log(power * shape) + xlogy(shape - 1, x) - x**shape + xlogy(power - 1, -expm1(-x**shape))",
        on="0, inf",
        logcdf="power * log1mexp(x**shape)",
        scale="scale",
    )


class ExponentiatedExponential(Defined):
    """A law whose cdf is a power of that of an exponential law."""

    power = ranges.shape(3)
    scale = SCALE
    law = Formula("ExponentiatedWeibull(power, 1, 1)", scale="scale")


class SmithBain(Defined):
    """A lifetime with the survival function exp(1 - exp(x ** shape)), whose hazard may be a bathtub."""

    shape = ranges.exponent(3)
    scale = SCALE
    law = Formula("Chen(1, shape)", scale="scale")


class Chen(Defined):
    """A lifetime with the survival function exp(rate * (1 - exp(x ** shape)))."""

    rate = ranges.shape(2)
    shape = ranges.exponent(3)
    law = Formula(
        "log(rate * shape) + xlogy(shape - 1, x) + x**shape - rate * expm1(x**shape)",
        on="0, inf",
        logsf="-rate * expm1(x**shape)",
    )


class Gompertz(Defined):
    """A lifetime whose hazard grows exponentially, from shape / scale at birth."""

    shape = Positive(0.01, 100, example=3, single=None)
    scale = SCALE
    law = Formula("log(shape) + x - shape * expm1(x)", on="0, inf", logsf="-shape * expm1(x)", scale="scale")


class GompertzMakeham(Defined):
    """A lifetime with the hazard alpha * exp(beta * x) + rate."""

    aliases = ("Makeham",)
    alpha = ranges.shape(2)
    beta = ranges.shape(3)
    rate = ranges.shape(0.5, 0)
    law = Formula(
        "log(alpha * exp(beta * x) + rate) - rate * x - alpha / beta * expm1(beta * x)",
        on="0, inf",
        logsf="-rate * x - alpha / beta * expm1(beta * x)",
    )


class ShiftedGompertz(Defined):
    """The larger of an exponential variable and a Gumbel one, as for the adoption of a product."""

    shape = ranges.shape(3)
    scale = SCALE
    law = Formula(
        "-x - shape * exp(-x) + log1p(-shape * expm1(-x))",
        on="0, inf",
        logcdf="log1mexp(x) - shape * exp(-x)",
        scale="scale",
    )


class RyuExponential(Defined):
    """A lifetime whose hazard rises from a to a + b, at the rate c."""

    a = ranges.shape(3)
    b = ranges.shape(5)
    c = ranges.shape(2)
    law = Formula(
        "log(a - b * expm1(-c * x)) - (a + b) * x - b / c * expm1(-c * x)",
        on="0, inf",
        logsf="-(a + b) * x - b / c * expm1(-c * x)",
    )


class BirnbaumSaunders(Defined):
    """The time until a crack that grows by many small steps leads to failure."""

    aliases = ("FatigueLife",)
    shape = ranges.shape(0.75)
    scale = SCALE
    law = Formula(
        "log1p(x) - 1.5 * log(x) - log(2 * shape * sqrt(2 * pi)) - (x - 1) ** 2 / (2 * x * shape**2)",
        on="0, inf",
        cdf="ndtr((x - 1) / (shape * sqrt(x)))",
        sf="ndtr((1 - x) / (shape * sqrt(x)))",
        scale="scale",
    )


class ReciprocalInverseGaussian(Defined):
    """The reciprocal of an inverse Gaussian variable."""

    mu = Positive(0.01, 100, example=2, single=(0.1, 10))
    lam = Positive(0.01, 100, example=3, single=(0.1, 10))
    law = Formula("1 / InverseGaussian(mu, lam)")


class GeneralizedInverseGaussian(Defined):
    """A density in proportion to x ** (p - 1) * exp(-b * (x + 1 / x) / 2)."""

    aliases = ("GIG",)
    p = ranges.signed(10, example=0.7)
    b = ranges.shape(3)
    scale = SCALE
    law = Formula(
        "(p - 1) * log(x) - b * (x + 1 / x) / 2 + (b - log(2 * kve(p, b)))",
        on="0, inf",
        moment="kve(p + order, b) / kve(p, b)",
        scale="scale",
    )


class Lindley(Defined):
    """A mixture of an exponential law and a gamma law of shape 2, with one rate."""

    rate = ranges.shape(2)
    law = Formula("mixture([Exponential(rate), Gamma(2, rate)], [rate, 1])")


class Hyperexponential(Defined):
    """An exponential variable whose rate is rate1 with probability p, and else rate2."""

    p = WEIGHT
    rate1 = ranges.shape(2)
    rate2 = ranges.shape(5)
    law = Formula("mixture([Exponential(rate1), Exponential(rate2)], [p, 1 - p])")


class Hypoexponential(Defined):
    """The sum of two independent exponential variables."""

    rate1 = ranges.shape(2)
    rate2 = ranges.shape(5)
    law = Formula(
        "log(rate1 * rate2 * x * exprel(-abs(rate1 - rate2) * x)) - min(rate1, rate2) * x",
        on="0, inf",
        logsf="log1p(min(rate1, rate2) * x * exprel(-abs(rate1 - rate2) * x)) - min(rate1, rate2) * x",
    )


class ExponentialLogarithmic(Defined):
    """The least of a logarithmically distributed number of exponential variables."""

    p = Probability(0.001, 0.999, boundary=(), single=None)
    rate = SCALE
    law = Formula(
        "log((p - 1) / log(p)) - x - log1p((p - 1) * exp(-x))",
        on="0, inf",
        cdf="log1p((p - 1) / p * expm1(-x)) / -log(p)",
        sf="log1p((p - 1) * exp(-x)) / log(p)",
        scale="1 / rate",
    )


class Muth(Defined):
    """A lifetime of mean 1 with the hazard exp(alpha * x) - alpha."""

    alpha = Probability(0.01, 0.99, boundary=(1,), single=None)
    law = Formula(
        "log(expm1(alpha * x) + (1 - alpha)) + alpha * x - expm1(alpha * x) / alpha",
        on="0, inf",
        logsf="alpha * x - expm1(alpha * x) / alpha",
    )


class PowerLogNormal(Defined):
    """A law whose survival function is a power of that of a log-normal law."""

    power = ranges.shape(3)
    sigma = Positive(0.05, 5, example=0.75, single=(0.05, 3))
    scale = SCALE
    law = Formula("exp(PowerNormal(power, 0, sigma))", scale="scale")
