"""Laws between two ends that their parameters set."""

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.ranges import LOCATION, SCALE
from distcheck.domains import Probability, Relative, Scale


class Arcsine(Defined):
    """The position of an oscillation between low and high, at a random time."""

    low = LOCATION
    high = ranges.above("low")
    law = Formula("Beta(0.5, 0.5)", loc="low", scale="high - low", requires="low < high")


class PERT(Defined):
    """A beta law from low to high with its mode at the peak, as for the time that a task takes."""

    low = LOCATION
    peak = Relative(Scale(example=2, boundary=(0,)), origin=lambda earlier: earlier["low"])
    high = Relative(Scale(example=5, boundary=(0,)), origin=lambda earlier: earlier["peak"])
    law = Formula(
        "Beta(1 + 4 * (peak - low) / (high - low), 1 + 4 * (high - peak) / (high - low))",
        loc="low",
        scale="high - low",
        requires="low <= peak <= high and low < high",
    )


class UQuadratic(Defined):
    """A density that is a parabola, with its zero halfway between low and high."""

    low = LOCATION
    high = ranges.above("low")
    law = Formula(
        "log(12 * (x - 0.5) ** 2)",
        on="0, 1",
        cdf="x * (3 - 6 * x + 4 * x * x)",
        loc="low",
        scale="high - low",
        requires="low < high",
    )


class Trapezoidal(Defined):
    """A density that rises from a to b, is level up to c, and falls to 0 at d."""

    aliases = ("Trapezoid",)
    a = LOCATION
    b = Relative(ranges.shape(2, 0), origin=lambda earlier: earlier["a"])
    c = Relative(ranges.shape(3, 0), origin=lambda earlier: earlier["b"])
    d = Relative(ranges.shape(5, 0), origin=lambda earlier: earlier["c"])
    law = Formula(
        "log(2 / (d + c - b - a) * ((x - a) / (b - a) if x < b else 1 if x <= c else (d - x) / (d - c)))",
        on="a, d",
        cdf="((x - a) ** 2 / (b - a) if x < b else 2 * x - a - b if x <= c "
        "else d + c - b - a - (d - x) ** 2 / (d - c)) / (d + c - b - a)",
        sf="((d - x) ** 2 / (d - c) if x > c else d + c - 2 * x if x >= b "
        "else d + c - b - a - (x - a) ** 2 / (b - a)) / (d + c - b - a)",
        requires="a <= b <= c <= d",
    )


class SymmetricBeta(Defined):
    """A beta law with two equal shapes, on the interval within `scale` of loc."""

    aliases = ("PearsonII",)
    shape = ranges.shape(5)
    loc = LOCATION
    scale = SCALE
    law = Formula("2 * Beta(shape, shape) - 1", loc="loc", scale="scale")


class Semicircle(Defined):
    """The limit of the eigenvalues of large symmetric random matrices."""

    aliases = ("Wigner", "Semicircular")
    loc = LOCATION
    radius = SCALE
    law = Formula("SymmetricBeta(1.5, loc, radius)")


class Epanechnikov(Defined):
    """The parabolic kernel of density estimates."""

    loc = LOCATION
    scale = SCALE
    law = Formula("SymmetricBeta(2, loc, scale)")


class RaisedCosine(Defined):
    """One period of 1 + cos, on the interval within `scale` of loc."""

    aliases = ("Cosine",)
    loc = LOCATION
    scale = SCALE
    law = Formula(
        "2 * log(sin(pi / 2 * (1 - abs(x))))",
        on="-1, 1",
        cdf="(1 + x - sin(pi * (1 + x)) / pi) / 2",
        sf="(1 - x - sin(pi * (1 - x)) / pi) / 2",
        loc="loc",
        scale="scale",
    )


class Anglit(Defined):
    """A law with the standard density cos(2 * x), within a quarter of pi of 0."""

    loc = LOCATION
    scale = SCALE
    law = Formula(
        "log(cos(2 * x))",
        on="-pi / 4, pi / 4",
        cdf="sin(x + pi / 4) ** 2",
        sf="sin(pi / 4 - x) ** 2",
        loc="loc",
        scale="scale",
    )


class WrappedCauchy(Defined):
    """An angle within half a turn of mu, with the mean resultant length rho. Its moments are not circular."""

    mu = ranges.signed(3, example=0.75)
    rho = Probability(0.01, 0.99, boundary=(0,), single=None)
    law = Formula(
        "log((1 - rho**2) / (2 * pi)) - log((1 - rho) ** 2 + 4 * rho * sin(x / 2) ** 2)",
        on="-pi, pi",
        cdf="arctan2((1 - rho) * cos(x / 2), -(1 + rho) * sin(x / 2)) / pi",
        sf="arctan2((1 - rho) * cos(x / 2), (1 + rho) * sin(x / 2)) / pi",
        loc="mu",
    )
