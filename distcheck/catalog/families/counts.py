"""Laws of whole numbers that are given by the formula of their mass."""

from distcheck.catalog import ranges
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.special.noncentral import poisson_difference_tails
from distcheck.domains import Count, Positive, Probability, Relative


class Skellam(Defined):
    """The difference of two independent Poisson variables."""

    discrete = True
    rate1 = ranges.shape(4)
    rate2 = ranges.shape(2.5)
    law = Formula(
        "x / 2 * log(rate1 / rate2) - (sqrt(rate1) - sqrt(rate2)) ** 2 "
        "+ log(ive(abs(x), 2 * sqrt(rate1 * rate2)))",
        tails=lambda x, rate1, rate2: poisson_difference_tails(rate1, rate2, x),
    )


class Logarithmic(Defined):
    """Mass in proportion to p ** k / k, on k = 1, 2, ..."""

    aliases = ("LogSeries",)
    discrete = True
    p = Probability(0.001, 0.999, example=0.6, boundary=(), single=None)
    law = Formula("x * log(p) - log(x) - log(-log1p(-p))", on="1, inf")


class YuleSimon(Defined):
    """The size of a group that grows by preferential attachment, with a power tail of index `shape`."""

    discrete = True
    shape = ranges.shape(5)
    law = Formula("BetaGeometric(shape, 1)")


class BetaGeometric(Defined):
    """The number of trials up to the first success, whose probability is a beta variable."""

    discrete = True
    alpha = ranges.shape(5)
    beta = ranges.shape(3)
    law = Formula(
        "betaln(alpha + 1, beta + x - 1) - betaln(alpha, beta)",
        on="1, inf",
        logsf="betaln(alpha, beta + x) - betaln(alpha, beta)",
    )


class BetaNegativeBinomial(Defined):
    """The number of failures before success number r, whose probability is a beta variable."""

    costly = True
    discrete = True
    r = ranges.shape(4)
    alpha = ranges.shape(7)
    beta = ranges.shape(3)
    law = Formula(
        "betaln(alpha + r, beta + x) - betaln(alpha, beta) - betaln(r, x + 1) - log(r + x)", on="0, inf"
    )


class ZipfMandelbrot(Defined):
    """Mass in proportion to (k + q) ** -s, on the ranks k from 1 to n."""

    discrete = True
    s = Positive(0.1, 30, example=1.5, boundary=(0,), single=None)
    q = ranges.shape(2, 0)
    n = Count(high=1e4)
    law = Formula("-s * log(x + q)", on="1, n", normalized=False)


class Zipfian(Defined):
    """Mass in proportion to k ** -s, on the ranks k from 1 to n."""

    discrete = True
    s = Positive(0.1, 30, example=1.5, boundary=(0,), single=None)
    n = Count(high=1e4)
    law = Formula("ZipfMandelbrot(s, 0, n)")


class Boltzmann(Defined):
    """Mass in proportion to exp(-rate * k), on the n levels k = 0, 1, ..."""

    aliases = ("TruncatedGeometric",)
    discrete = True
    rate = Positive(0.01, 10, example=0.4, single=None)
    n = Count(high=1e4)
    law = Formula(
        "log(expm1(-rate) / expm1(-rate * n)) - rate * x",
        on="0, n - 1",
        cdf="expm1(-rate * (x + 1)) / expm1(-rate * n)",
        sf="exp(-rate * (x + 1)) * expm1(-rate * (n - x - 1)) / expm1(-rate * n)",
    )


class DiscreteLaplace(Defined):
    """Mass in proportion to exp(-rate * |k|), on all whole numbers."""

    aliases = ("TwoSidedGeometric",)
    discrete = True
    rate = Positive(0.01, 10, example=0.4, single=None)
    law = Formula(
        "log(tanh(rate / 2)) - rate * abs(x)",
        logsf="-rate * x - softplus(rate) if x >= 0 else log1p(-exp(rate * (x + 1) - softplus(rate)))",
    )


class DiscreteWeibull(Defined):
    """A count from 0 that reaches k with the probability q ** (k ** shape)."""

    discrete = True
    q = Probability(0.01, 0.99, example=0.8, boundary=(), single=None)
    shape = Positive(0.5, 5, example=1.5, single=None)
    law = Formula(
        "log(q) * x**shape + log1mexp(-log(q) * ((x + 1) ** shape - x**shape))",
        on="0, inf",
        logsf="log(q) * (x + 1) ** shape",
    )


class ConwayMaxwellPoisson(Defined):
    """Mass in proportion to rate ** k / k! ** nu, which is more or less spread than a Poisson law."""

    aliases = ("COMPoisson",)
    discrete = True
    rate = Positive(0.1, 30, example=4, single=None)
    nu = Positive(0.4, 5, example=1.5, single=None)
    law = Formula("x * log(rate) - nu * gammaln(x + 1)", on="0, inf", normalized=False)


class GeneralizedPoisson(Defined):
    """The total size of a branching process with a Poisson number of founders, and of children of each."""

    aliases = ("Consul",)
    discrete = True
    rate = ranges.shape(4)
    offspring = Probability(0.01, 0.9, boundary=(0,), single=None)
    law = Formula(
        "log(rate) + (x - 1) * log(rate + offspring * x) - rate - offspring * x - gammaln(x + 1)", on="0, inf"
    )


class Borel(Defined):
    """The total size of a branching process with one founder and a Poisson number of children of each."""

    discrete = True
    offspring = Probability(0.01, 0.9, boundary=(), single=None)
    law = Formula("1 + GeneralizedPoisson(offspring, offspring)")


class NegativeHypergeometric(Defined):
    """The marked items drawn before unmarked item number r, from an urn of N items of which K are marked."""

    discrete = True
    N = Count(2, 1e4, example=50, single=(2, 1e3), least=2)
    K = Relative(Probability(0.001, 0.5, 0.4, (0,), None), unit=lambda earlier: earlier["N"], whole=True)
    r = Relative(
        Probability(example=0.2),
        origin=lambda earlier: 1,
        unit=lambda earlier: earlier["N"] - earlier["K"] - 1,
        whole=True,
    )
    law = Formula("BetaBinomial(K, r, N - K - r + 1)")


class FisherNoncentralHypergeometric(Defined):
    """A hypergeometric law whose masses are tilted by the power of an odds ratio."""

    discrete = True
    N = Count(high=1e4, example=50)
    K = Relative(Probability(example=0.4), unit=lambda earlier: earlier["N"], whole=True)
    n = Relative(Probability(example=0.2), unit=lambda earlier: earlier["N"], whole=True)
    odds = Positive(0.01, 100, example=3, single=None)
    law = Formula(
        "x * log(odds) - gammaln(x + 1) - gammaln(K - x + 1) - gammaln(n - x + 1) - gammaln(N - K "
        "- n + x + 1)",
        on="max(0, n + K - N), min(n, K)",
        normalized=False,
    )
