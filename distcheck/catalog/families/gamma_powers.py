"""Special cases, powers and logs of a gamma variable."""

import numpy as np

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.family import Array
from distcheck.catalog.ranges import LOCATION, SCALE
from distcheck.domains import Count, Positive, Real, Scale


class Erlang(Defined):
    """Waiting time until a whole number of events of a Poisson process."""

    shape = Count(example=3)
    rate = SCALE
    law = Formula("Gamma(shape, rate)")


class Chi(Defined):
    """The length of a vector of df standard normal variables."""

    df = Positive(0.1, 1e4, example=5, single=(0.5, 1e3))
    law = Formula("sqrt(ChiSquared(df))")


class Rayleigh(Defined):
    """The length of a centred normal vector in the plane."""

    sigma = Scale()
    law = Formula("Weibull(2, sqrt(2) * sigma)")

    @staticmethod
    def draw(rng: np.random.Generator, size: int, sigma: float) -> Array:
        return rng.rayleigh(sigma, size)


class Maxwell(Defined):
    """The speed of a particle whose three velocities are centred normal variables."""

    aliases = ("MaxwellBoltzmann",)
    scale = SCALE
    law = Formula("Chi(3)", scale="scale")


class Nakagami(Defined):
    """An amplitude whose square is a gamma variable of shape m and mean omega."""

    m = ranges.shape(3)
    omega = SCALE
    law = Formula("sqrt(Gamma(m, m))", scale="sqrt(omega)")


class GeneralizedGamma(Defined):
    """A variable whose power, which may be negative, is a gamma variable."""

    aliases = ("Stacy",)
    shape = ranges.shape(3)
    power = Real(0.2, 10, example=1.5, single=(0.5, 10))
    scale = SCALE
    law = Formula("Gamma(shape, 1) ** (1 / power)", scale="scale")


class HalfGeneralizedNormal(Defined):
    """A positive law whose density falls like exp(-x ** power)."""

    power = ranges.exponent(3)
    scale = SCALE
    law = Formula("GeneralizedGamma(1 / power, power, 1)", scale="scale")


class InverseChiSquared(Defined):
    """The reciprocal of a chi-squared variable."""

    df = Positive(0.2, example=10, single=(1, 1e3))
    law = Formula("InverseGamma(df / 2, 0.5)")


class ScaledInverseChiSquared(Defined):
    """The usual prior of a variance, which `scale` estimates with df degrees of freedom."""

    df = Positive(0.2, example=10, single=(1, 1e3))
    scale = SCALE
    law = Formula("InverseChiSquared(df)", scale="df * scale")

    @staticmethod
    def draw(rng: np.random.Generator, size: int, df: float, scale: float) -> Array:
        return df * scale / rng.chisquare(df, size)


class Levy(Defined):
    """The time at which Brownian motion first reaches a level."""

    loc = LOCATION
    scale = SCALE
    law = Formula("InverseGamma(0.5, 0.5)", loc="loc", scale="scale")


class ExpGamma(Defined):
    """The log of a gamma variable."""

    aliases = ("LogGamma",)
    shape = ranges.shape(5)
    loc = LOCATION
    scale = SCALE
    law = Formula("log(Gamma(shape, 1))", loc="loc", scale="scale")


class Moyal(Defined):
    """Minus the log of a squared standard normal variable, which approximates the Landau law."""

    loc = LOCATION
    scale = SCALE
    law = Formula(
        "-(x + exp(-x) + log(2 * pi)) / 2",
        cdf="erfc(exp(-x / 2) / sqrt(2))",
        sf="erf(exp(-x / 2) / sqrt(2))",
        loc="loc",
        scale="scale",
    )


class PearsonIII(Defined):
    """A gamma law, or its mirror image, with mean loc, standard deviation scale and a given skewness."""

    aliases = ("Pearson3",)
    skew = ranges.signed(5, example=0.7)
    loc = LOCATION
    scale = SCALE
    law = Formula(
        "skew / 2 * Gamma(4 / skew**2, 1) - 2 / skew if skew != 0 else Normal(0, 1)", loc="loc", scale="scale"
    )


class DoubleGamma(Defined):
    """A gamma variable with a random sign."""

    shape = ranges.shape(5)
    loc = LOCATION
    scale = SCALE
    law = Formula("mixture([-Gamma(shape, 1), Gamma(shape, 1)], [1, 1])", loc="loc", scale="scale")
