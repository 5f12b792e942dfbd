"""Laws on the whole line that may be skewed."""

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.ranges import LOCATION, SCALE
from distcheck.domains import Positive, Relative

_TILT = Relative(ranges.signed(0.95, example=0.3), unit=lambda earlier: earlier["alpha"])
"""The asymmetry of a hyperbolic law, which is smaller in size than its steepness alpha."""
_GAMMA = "sqrt(alpha**2 - beta**2)"


class SkewNormal(Defined):
    """A normal density times twice the normal cdf at shape * x."""

    loc = LOCATION
    scale = SCALE
    shape = ranges.signed(100, example=4)
    law = Formula("log(2 / pi) / 2 - x**2 / 2 + log_ndtr(shape * x)", loc="loc", scale="scale")


class ExGaussian(Defined):
    """The sum of a normal variable and an independent exponential one of mean tau."""

    aliases = ("ExponentiallyModifiedGaussian", "ExponentiallyModifiedNormal")
    mu = LOCATION
    sigma = SCALE
    tau = Relative(ranges.shape(2.5), unit=lambda earlier: earlier["sigma"])
    law = Formula(
        "log(sigma / tau) + sigma / tau * (sigma / tau / 2 - x) + log_ndtr(x - sigma / tau)",
        cdf="ndtr(x) - exp(sigma / tau * (sigma / tau / 2 - x) + log_ndtr(x - sigma / tau))",
        sf="ndtr(-x) + exp(sigma / tau * (sigma / tau / 2 - x) + log_ndtr(x - sigma / tau))",
        loc="mu",
        scale="sigma",
    )


class AsymmetricLaplace(Defined):
    """A density that falls at the rate kappa / scale above loc, and at 1 / (kappa * scale) below it."""

    loc = LOCATION
    scale = SCALE
    kappa = ranges.shape(1.5)
    law = Formula(
        "mixture([-Exponential(1 / kappa), Exponential(kappa)], [kappa**2, 1])", loc="loc", scale="scale"
    )


class TwoPieceNormal(Defined):
    """Two halves of normal densities that meet at their mode, each with its own standard deviation."""

    aliases = ("SplitNormal",)
    loc = LOCATION
    left = ranges.shape(2)
    right = ranges.shape(5)
    law = Formula("mixture([-HalfNormal(left), HalfNormal(right)], [left, right])", loc="loc")


class SkewCauchy(Defined):
    """Two halves of Cauchy densities that meet at their mode, with the scales 1 - skew and 1 + skew."""

    loc = LOCATION
    scale = SCALE
    skew = ranges.signed(0.98, example=0.3)
    law = Formula(
        "mixture([-HalfCauchy(1 - skew), HalfCauchy(1 + skew)], [1 - skew, 1 + skew])",
        loc="loc",
        scale="scale",
    )


class JonesFaddySkewT(Defined):
    """A Student's t law with 2 * a degrees of freedom in its lower tail, and 2 * b in its upper one."""

    a = ranges.shape(7)
    b = ranges.shape(5)
    law = Formula("sinh(log(BetaPrime(a, b, 1)) / 2)", scale="sqrt(a + b)")


class FisherZ(Defined):
    """Half the log of an F variable."""

    d1 = ranges.shape(5)
    d2 = ranges.shape(12)
    law = Formula("log(F(d1, d2)) / 2")


class GeneralizedLogistic(Defined):
    """A law whose cdf is a power of the logistic one."""

    aliases = ("SkewLogistic",)
    shape = ranges.shape(5)
    loc = LOCATION
    scale = SCALE
    law = Formula(
        "log(shape) - softplus(x) - shape * softplus(-x)",
        logcdf="-shape * softplus(-x)",
        loc="loc",
        scale="scale",
    )


class PowerNormal(Defined):
    """A law whose survival function is a power of the normal one."""

    power = ranges.shape(5)
    loc = LOCATION
    scale = SCALE
    law = Formula(
        "log(power / sqrt(2 * pi)) - x**2 / 2 + (power - 1) * log_ndtr(-x)",
        logsf="power * log_ndtr(-x)",
        loc="loc",
        scale="scale",
    )


class JohnsonSU(Defined):
    """A variable for which gamma + delta * arcsinh(x) is standard normal."""

    gamma = ranges.signed(5, example=0.7)
    delta = Positive(0.3, 100, example=1.5, single=(0.5, 10))
    loc = LOCATION
    scale = SCALE
    law = Formula("sinh(Normal(-gamma / delta, 1 / delta))", loc="loc", scale="scale")


class SinhArcsinh(Defined):
    """The law of sinh((arcsinh(Z) + skew) * tailweight), for a standard normal Z."""

    loc = LOCATION
    scale = SCALE
    skew = ranges.signed(3, example=0.4)
    tailweight = Positive(0.2, 5, example=1.5, single=None)
    law = Formula("sinh((arcsinh(Normal(0, 1)) + skew) * tailweight)", loc="loc", scale="scale")


class NormalInverseGaussian(Defined):
    """A normal variable whose mean and variance grow with an inverse Gaussian one."""

    aliases = ("NIG",)
    costly = True
    alpha = ranges.shape(5)
    beta = _TILT
    loc = LOCATION
    scale = SCALE
    law = Formula("GeneralizedHyperbolic(-0.5, alpha, beta, 0, 1)", loc="loc", scale="scale")


class GeneralizedHyperbolic(Defined):
    """A normal variable whose mean and variance grow with a generalized inverse Gaussian one of index p."""

    costly = True
    p = ranges.signed(10, example=0.7)
    alpha = ranges.shape(5)
    beta = _TILT
    loc = LOCATION
    scale = SCALE
    law = Formula(
        f"(p * log({_GAMMA}) + {_GAMMA} - log(sqrt(2 * pi) * kve(p, {_GAMMA}))) + beta * x "
        "+ (p - 0.5) * log(hypot(1, x) / alpha) + log(kve(p - 0.5, alpha * hypot(1, x))) "
        "- alpha * hypot(1, x)",
        loc="loc",
        scale="scale",
    )


class VarianceGamma(Defined):
    """A normal variable whose mean and variance grow with a gamma one of this shape."""

    costly = True
    shape = Positive(0.6, 20, example=2, single=None)
    alpha = ranges.shape(5)
    beta = _TILT
    loc = LOCATION
    law = Formula(
        f"(2 * shape * log({_GAMMA}) - log(pi) / 2 - gammaln(shape)) + beta * x "
        "+ (shape - 0.5) * log(abs(x) / (2 * alpha)) + log(kve(shape - 0.5, alpha * abs(x))) "
        "- alpha * abs(x)",
        loc="loc",
    )


class CrystalBall(Defined):
    """A normal core that goes over to a power tail of exponent m, at beta scales below its mode."""

    beta = Positive(0.1, 10, example=1.5, single=None)
    m = Relative(ranges.shape(6), origin=lambda earlier: 1)
    loc = LOCATION
    scale = SCALE
    law = Formula(
        "mixture([-beta - Lomax(m - 1, m / beta), TruncatedNormal(0, 1, -beta, inf)], "
        "[m / beta / (m - 1) * exp(-beta**2 / 2), sqrt(2 * pi) * ndtr(beta)])",
        loc="loc",
        scale="scale",
        requires="m > 1",
    )


class PearsonIV(Defined):
    """A density in proportion to (1 + x ** 2) ** -m * exp(-nu * arctan(x))."""

    m = Relative(ranges.shape(4), origin=lambda earlier: 0.5)
    nu = ranges.signed(10, example=1.5)
    loc = LOCATION
    scale = SCALE
    law = Formula("-m * log1p(x**2) - nu * arctan(x)", normalized=False, loc="loc", scale="scale")
