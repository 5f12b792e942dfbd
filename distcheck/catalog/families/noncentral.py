"""The laws of test statistics where the null hypothesis is false."""

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.special.noncentral import noncentral_beta_tails, noncentral_gamma_tails
from distcheck.domains import Positive

_NONCENTRALITY = Positive(0.01, 100, example=3, boundary=(0,), single=None)


class NoncentralChiSquared(Defined):
    """The squared length of a unit normal vector in df dimensions whose mean has the squared length nc."""

    df = ranges.shape(5)
    nc = _NONCENTRALITY
    law = Formula(
        "xlogy(df / 2 - 1, x / 2) - x / 2 - (log(2) + gammaln(df / 2)) if nc == 0 else "
        "(df / 4 - 0.5) * log(x / nc) - (sqrt(x) - sqrt(nc)) ** 2 / 2 + log(ive(df / 2 "
        "- 1, sqrt(nc * x)) / 2)",
        on="0, inf",
        tails=lambda x, df, nc: noncentral_gamma_tails(df / 2, nc / 2, x / 2),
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
        tails=lambda x, alpha, beta, nc: noncentral_beta_tails(alpha, beta, nc / 2, x, 1 - x),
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
        tails=lambda x, d1, d2, nc: noncentral_beta_tails(d1 / 2, d2 / 2, nc / 2, x / (1 + x), 1 / (1 + x)),
        moment="poch(d1 / 2, order) * hyp1f1(-order, d1 / 2, -nc / 2) / poch(d2 / 2 - order, order) "
        "if 2 * order < d2 else inf",
        scale="d2 / d1",
    )
