"""The sizes of variables and of vectors."""

from flint import arb

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.ranges import SCALE
from distcheck.catalog.special.noncentral import noncentral_gamma_tails
from distcheck.domains import Positive, Probability


class HalfCauchy(Defined):
    """The size of a centred Cauchy variable."""

    scale = SCALE
    law = Formula("FoldedCauchy(0, 1)", scale="scale")


class HalfStudentT(Defined):
    """The size of a centred Student's t variable."""

    aliases = ("HalfT",)
    df = Positive(0.1, 1e4, example=5, single=(0.5, 1e3))
    scale = SCALE
    law = Formula("sqrt(F(1, df))", scale="scale")


class HalfLogistic(Defined):
    """The size of a centred logistic variable."""

    scale = SCALE
    law = Formula(
        "log(2) - x - 2 * softplus(-x)", on="0, inf", cdf="tanh(x / 2)", sf="2 * expit(-x)", scale="scale"
    )


class FoldedNormal(Defined):
    """The size of a normal variable with mean mu and standard deviation sigma."""

    mu = ranges.signed(100, example=3)
    sigma = ranges.shape(2)
    law = Formula(
        "softplus(-2 * abs(mu) * x / sigma**2) - (x - abs(mu)) ** 2 / (2 * sigma**2) "
        "- log(sigma * sqrt(2 * pi))",
        on="0, inf",
        cdf="ndtr((x - abs(mu)) / sigma) - ndtr((-x - abs(mu)) / sigma)",
        sf="ndtr((mu - x) / sigma) + ndtr((-mu - x) / sigma)",
    )


class FoldedCauchy(Defined):
    """The size of a Cauchy variable."""

    loc = ranges.signed(100, example=3)
    scale = ranges.shape(2)
    law = Formula(
        "log(scale / pi) + log(1 / (scale**2 + (x - loc) ** 2) + 1 / (scale**2 + (x + loc) ** 2))",
        on="0, inf",
        cdf="arctan2(2 * scale * x, scale**2 + loc**2 - x * x) / pi",
        sf="arctan2(2 * scale * x, x * x - scale**2 - loc**2) / pi",
        moment="inf",
    )


class Rice(Defined):
    """The length of a normal vector in the plane whose mean lies at the distance nu from the origin."""

    aliases = ("Rician",)
    nu = ranges.shape(3, 0)
    sigma = Positive(0.3, 30, example=2, single=None)
    law = Formula(
        "log(x / sigma**2) - (x - nu) ** 2 / (2 * sigma**2) + log(i0e(x * nu / sigma**2))",
        on="0, inf",
        tails=lambda x, nu, sigma: noncentral_gamma_tails(
            arb(1), (nu / sigma) ** 2 / 2, (x / sigma) ** 2 / 2
        ),
        moment="(sqrt(2) * sigma) ** order * gamma(1 + order / 2) "
        "* hyp1f1(-order / 2, 1, -(nu / sigma) ** 2 / 2)",
    )


class Hoyt(Defined):
    """The length of a centred normal vector in the plane whose two spreads have the ratio q."""

    aliases = ("NakagamiQ",)
    q = Probability(0.05, 0.99, boundary=(1,), single=None)
    omega = SCALE
    law = Formula(
        "log((1 + q**2) / q * x) - (1 + q**2) / 2 * x**2 + log(i0e((1 - q**4) / (4 * q**2) * x**2))",
        on="0, inf",
        scale="sqrt(omega)",
    )
