"""Laws of shares, which lie between 0 and 1."""

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.ranges import LOCATION, SCALE
from distcheck.domains import Positive, Probability, Real


class Kumaraswamy(Defined):
    """A law like the beta one, with the closed survival function (1 - x ** a) ** b."""

    a = ranges.exponent(2)
    b = ranges.shape(5)
    law = Formula(
        "log(a * b) + xlogy(a - 1, x) + xlog1py(b - 1, -x**a)",
        on="0, 1",
        logsf="b * log1p(-x**a)",
        moment="b * beta(1 + order / a, b)",
    )


class PowerFunction(Defined):
    """A law with the cdf (x / scale) ** shape."""

    shape = ranges.exponent(3)
    scale = SCALE
    law = Formula("Beta(shape, 1)", scale="scale")


class LogitNormal(Defined):
    """A share whose log odds are normal."""

    mu = ranges.signed(5, example=0.5)
    sigma = Positive(0.05, 3, example=0.75, single=(0.05, 2))
    law = Formula("expit(Normal(mu, sigma))")


class JohnsonSB(Defined):
    """A variable for which gamma + delta * logit(x) is standard normal."""

    gamma = ranges.signed(3, example=0.7)
    delta = Positive(0.5, 100, example=1.5, single=(0.7, 10))
    loc = LOCATION
    scale = SCALE
    law = Formula("LogitNormal(-gamma / delta, 1 / delta)", loc="loc", scale="scale")


class RelaxedBernoulli(Defined):
    """A smooth stand-in for a Bernoulli variable, which it nears as the temperature falls."""

    aliases = ("BinaryConcrete",)
    temperature = Positive(0.5, 10, example=2, single=(2, 5))
    p = Probability(0.01, 0.99, boundary=(), single=None)
    law = Formula("expit(Logistic(logit(p) / temperature, 1 / temperature))")


class ContinuousBernoulli(Defined):
    """A density in proportion to p ** x * (1 - p) ** (1 - x)."""

    p = Probability(boundary=())
    law = Formula(
        "logit(p) * x - log(exprel(logit(p)))",
        on="0, 1",
        cdf="x * exprel(logit(p) * x) / exprel(logit(p))",
        sf="(1 - x) * exprel(logit(p) * (x - 1)) / exprel(-logit(p))",
    )


class Bradford(Defined):
    """A density in proportion to 1 / (1 + c * x)."""

    c = ranges.shape(3)
    law = Formula(
        "log(c / log1p(c)) - log1p(c * x)",
        on="0, 1",
        cdf="log1p(c * x) / log1p(c)",
        sf="log1p(c * (1 - x) / (1 + c * x)) / log1p(c)",
    )


class ToppLeone(Defined):
    """A law with the cdf (x * (2 - x)) ** shape."""

    shape = ranges.shape(3)
    law = Formula(
        "log(2 * shape * (1 - x)) + xlogy(shape - 1, x * (2 - x))",
        on="0, 1",
        logcdf="shape * (log(x * (2 - x)) if x < 0.5 else log1p(-(1 - x) ** 2))",
    )


class Argus(Defined):
    """The mass of a background particle, as a share of the largest possible one."""

    chi = ranges.shape(3)
    law = Formula(
        "log(chi**3 / sqrt(pi / 2) / gammainc(1.5, chi**2 / 2)) + log(x) + (log1p(-x * x) "
        "- chi**2 * (1 - x * x)) / 2",
        on="0, 1",
    )


class GaussHypergeometric(Defined):
    """A beta density that is tilted by (1 + z * x) ** -c."""

    a = ranges.shape(3)
    b = ranges.shape(5)
    c = ranges.signed(10, example=2)
    z = Real(-0.9, 10, example=0.7, single=None)
    law = Formula(
        "xlogy(a - 1, x) + xlog1py(b - 1, -x) - c * log1p(z * x)",
        on="0, 1",
        normalized=False,
        requires="z > -1",
    )
