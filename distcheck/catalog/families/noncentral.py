"""The laws of test statistics where the null hypothesis is false."""

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.domains import Positive

_NONCENTRALITY = Positive(0.01, 100, example=3, boundary=(0,), single=None)
_SHIFT = "(nc * x / sqrt(df + x * x))"
_MOMENT_OF_A_SHIFTED_NORMAL = (
    f"(hyp1f1((df + 1) / 2, 0.5, {_SHIFT} ** 2 / 2) "
    f"+ sqrt(2) * poch((df + 1) / 2, 0.5) * {_SHIFT} * hyp1f1(df / 2 + 1, 1.5, {_SHIFT} ** 2 / 2) "
    f"if nc * x >= 0 else gamma(df / 2 + 1) / sqrt(pi) * hyperu((df + 1) / 2, 0.5, {_SHIFT} ** 2 / 2))"
)
"""The factor by which the noncentrality changes Student's density. Its two terms would cancel below 0."""


class NoncentralChiSquared(Defined):
    """The squared length of a unit normal vector in df dimensions whose mean has the squared length nc."""

    df = ranges.shape(5)
    nc = _NONCENTRALITY
    law = Formula(
        "xlogy(df / 2 - 1, x / 2) - x / 2 - (log(2) + gammaln(df / 2)) if nc == 0 else "
        "(df / 4 - 0.5) * log(x / nc) - (sqrt(x) - sqrt(nc)) ** 2 / 2 + log(ive(df / 2 "
        "- 1, sqrt(nc * x)) / 2)",
        on="0, inf",
        moment="2**order * poch(df / 2, order) * hyp1f1(-order, df / 2, -nc / 2)",
    )


class NoncentralChi(Defined):
    """The length of a unit normal vector in df dimensions whose mean has the length nc."""

    df = ranges.shape(5)
    nc = Positive(0.01, 10, example=3, boundary=(0,), single=None)
    law = Formula("sqrt(NoncentralChiSquared(df, nc**2))")


class NoncentralBeta(Defined):
    """The share of a noncentral chi-squared variable in its sum with a central one."""

    alpha = ranges.shape(2)
    beta = ranges.shape(5)
    nc = _NONCENTRALITY
    law = Formula(
        "xlogy(alpha - 1, x) + xlog1py(beta - 1, -x) - (betaln(alpha, beta) + nc / 2) "
        "+ log(hyp1f1(alpha + beta, alpha, nc * x / 2))",
        on="0, 1",
    )


class NoncentralF(Defined):
    """The ratio of a noncentral mean square to an independent central one."""

    d1 = ranges.shape(5)
    d2 = ranges.shape(12)
    nc = _NONCENTRALITY
    law = Formula(
        "xlogy(d1 / 2 - 1, x) - (d1 + d2) / 2 * log1p(x) - (betaln(d1 / 2, d2 / 2) + nc / 2) "
        "+ log(hyp1f1((d1 + d2) / 2, d1 / 2, nc / 2 * x / (1 + x)))",
        on="0, inf",
        moment="poch(d1 / 2, order) * hyp1f1(-order, d1 / 2, -nc / 2) / poch(d2 / 2 - order, order) "
        "if 2 * order < d2 else inf",
        scale="d2 / d1",
    )


class NoncentralT(Defined):
    """A normal variable of mean nc and variance 1, over the root mean square of df standard ones."""

    costly = True
    df = ranges.shape(7)
    nc = ranges.signed(10, example=1.5)
    law = Formula(
        "-(log(df) / 2 + betaln(df / 2, 0.5) + nc**2 / 2) - (df + 1) / 2 * log1p(x * x / df) "
        f"+ log({_MOMENT_OF_A_SHIFTED_NORMAL})"
    )
