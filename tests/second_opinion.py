"""The univariate families in mpmath, written without distcheck, as a second opinion.

    law = opinion("Gamma", shape=3, rate=2)
    law.logpdf(1.5), law.cdf(1.5), law.sf(1.5), law.mean, law.variance, law.entropy, law.expect(mp.log)

Everything is at mpmath's precision when `opinion` is called. The formulas are the textbook's and may cancel,
so extreme parameters need hundreds of digits. A statistic is None where it has no finite closed form.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from mpmath import mp
from second_opinion_tails import beta_tails, gamma_tails, normal_cdf, outward_sum, zeta_from

INF = mp.inf
OPINIONS = {}


@dataclass
class Opinion:
    low: object
    high: object
    pdf: Callable
    tails: Callable
    mean: object = None
    variance: object = None
    entropy: object = None
    discrete: bool = False
    cuts: tuple = ()
    """Where `expect` splits its integral, besides around the mean."""

    def __post_init__(self):
        self.pdf = cache(self.pdf)

    def logpdf(self, x):
        x = mp.mpf(x)
        if not self.low <= x <= self.high or (self.discrete and not mp.isint(x)):
            return -INF
        try:
            return mp.log(self.pdf(x))
        except ZeroDivisionError:  # a negative power of zero
            return INF

    def both(self, x):
        x = mp.floor(x) if self.discrete else mp.mpf(x)
        if x >= self.high:
            return mp.one, mp.zero
        return (mp.zero, mp.one) if x < self.low or (x == self.low and not self.discrete) else self.tails(x)

    def cdf(self, x):
        return self.both(x)[0]

    def sf(self, x):
        return self.both(x)[1]

    def expect(self, function):
        """E[function(X)] by sum or quadrature, for moderate parameters and tails that are not heavy."""

        def weighted(x):
            density = self.pdf(x)
            return density and density * function(x)

        sd = mp.sqrt(self.variance or 0)
        if self.discrete:
            reach = 70 * sd + 40
            first, last = max(self.low, self.mean - reach), min(self.high, self.mean + reach)
            return mp.fsum(weighted(mp.mpf(k)) for k in range(int(first), int(last) + 1))
        cuts = self.cuts or [self.mean + sd * z for z in (-4, 0, 4)]
        return mp.quad(
            weighted, sorted({self.low, self.high, *(x for x in cuts if self.low < x < self.high)})
        )


def opinion(name, **params):
    return OPINIONS[name](**{key: mp.mpf(value) for key, value in params.items()})


def family(function):
    OPINIONS[function.__name__] = function
    return function


def power(x, a):
    return mp.one if a == 0 else x**a


def plogp(p):
    return p and p * mp.log(p)


def both_from_log(log_sf):
    return -mp.expm1(log_sf), mp.exp(log_sf)


def summed(low, high, pdf, mean):
    """Both tails by adding masses, for a law with one peak or a short support."""

    def tails(k):
        if high - low <= 2000:
            parts = range(int(low), int(k) + 1), range(int(k) + 1, int(high) + 1)
            return tuple(mp.fsum(pdf(mp.mpf(j)) for j in part) for part in parts)
        smaller = outward_sum(pdf, k, low, -1) if k < mean else outward_sum(pdf, k + 1, high, 1)
        return (smaller, 1 - smaller) if k < mean else (1 - smaller, smaller)

    return tails


@family
def Bernoulli(p):
    entropy = -plogp(p) - plogp(1 - p)
    return Opinion(0, 1, lambda k: p if k else 1 - p, lambda k: (1 - p, p), p, p - p * p, entropy, True)


@family
def Binomial(n, p):
    def pdf(k):
        return mp.binomial(n, k) * power(p, k) * power(1 - p, n - k)

    return Opinion(0, n, pdf, lambda k: beta_tails(k + 1, n - k, p)[::-1], n * p, n * p * (1 - p), None, True)


@family
def Poisson(rate):
    def pdf(k):
        return power(rate, k) * mp.exp(-rate) / mp.factorial(k)

    return Opinion(0, INF, pdf, lambda k: gamma_tails(k + 1, rate)[::-1], rate, rate, None, True)


@family
def Geometric(p):
    q = 1 - p
    statistics = 1 / p, q / p**2, -(plogp(p) + plogp(q)) / p
    return Opinion(1, INF, lambda k: p * power(q, k - 1), lambda k: (1 - q**k, q**k), *statistics, True)


@family
def NegativeBinomial(r, p):
    def pdf(k):
        return mp.rf(r, k) / mp.factorial(k) * p**r * power(1 - p, k)

    return Opinion(0, INF, pdf, lambda k: beta_tails(r, k + 1, p), r / p - r, (r / p - r) / p, None, True)


@family
def Hypergeometric(N, K, n):
    @cache
    def pdf(k):
        return mp.binomial(n, k) * mp.binomial(N - n, K - k) / mp.binomial(N, K)

    low, high, mean = max(0, n + K - N), min(n, K), n * K / N
    variance = mean * (1 - K / N) * (N - n) / max(N - 1, 1)
    return Opinion(low, high, pdf, summed(low, high, pdf, mean), mean, variance, None, True)


@family
def BetaBinomial(n, alpha, beta):
    @cache
    def pdf(k):
        return mp.binomial(n, k) * mp.rf(alpha, k) * mp.rf(beta, n - k) / mp.rf(alpha + beta, n)

    p = alpha / (alpha + beta)
    variance = n * p * (1 - p) * (1 + (n - 1) / (alpha + beta + 1))
    return Opinion(0, n, pdf, summed(0, n, pdf, n * p), n * p, variance, None, True)


@family
def DiscreteUniform(low, high):
    n = high - low + 1
    statistics = (low + high) / 2, (n - 1) * (n + 1) / 12, mp.log(n)
    return Opinion(
        low, high, lambda k: 1 / n, lambda k: (1 - (high - k) / n, (high - k) / n), *statistics, True
    )


@family
def Zipf(s):
    def tails(k):
        sf = zeta_from(s, k + 1) / total
        return 1 - sf, sf

    total = mp.zeta(s)
    mean = mp.zeta(s - 1) / total if s > 2 else None
    variance = mp.zeta(s - 2) / total - mean**2 if s > 3 else None
    entropy = mp.log(total) - s * mp.zeta(s, derivative=1) / total
    return Opinion(1, INF, lambda k: k**-s / total, tails, mean, variance, entropy, True)


def moved(loc, scale, pdf, tails, mean=None, variance=None, entropy=None, low=-INF):
    """loc + scale * Z, from the formulas of Z."""
    return Opinion(
        loc + scale * low,
        INF,
        lambda x: pdf((x - loc) / scale) / scale,
        lambda x: tails((x - loc) / scale),
        None if mean is None else loc + scale * mean,
        None if variance is None else scale**2 * variance,
        None if entropy is None else entropy + mp.log(scale),
        cuts=tuple(loc + scale * (mean or 0) + scale * mp.sqrt(variance or 1) * z for z in (-4, 0, 4)),
    )


def symmetric(cdf):
    return lambda z: (cdf(z), cdf(-z))


@family
def Normal(mu, sigma):
    return moved(mu, sigma, mp.npdf, symmetric(normal_cdf), 0, 1, mp.log(2 * mp.pi * mp.e) / 2)


@family
def HalfNormal(sigma):
    def tails(z):
        return mp.erf(z / mp.sqrt(2)), 2 * normal_cdf(-z)

    statistics = mp.sqrt(2 / mp.pi), 1 - 2 / mp.pi, mp.log(mp.pi * mp.e / 2) / 2
    return moved(0, sigma, lambda z: 2 * mp.npdf(z), tails, *statistics, low=0)


@family
def Exponential(rate):
    return moved(0, 1 / rate, lambda z: mp.exp(-z), lambda z: both_from_log(-z), 1, 1, 1, low=0)


@family
def Laplace(loc, scale):
    tails = symmetric(lambda z: mp.exp(z) / 2 if z < 0 else 1 - mp.exp(-z) / 2)
    return moved(loc, scale, lambda z: mp.exp(-abs(z)) / 2, tails, 0, 2, mp.log(2 * mp.e))


@family
def Cauchy(loc, scale):
    tails = symmetric(lambda z: mp.acot(-z) / mp.pi if z < 0 else 0.5 + mp.atan(z) / mp.pi)
    return moved(loc, scale, lambda z: 1 / (mp.pi * (1 + z * z)), tails, entropy=mp.log(4 * mp.pi))


@family
def Logistic(loc, scale):
    return moved(loc, scale, lambda z: mp.sech(z / 2) ** 2 / 4, symmetric(mp.sigmoid), 0, mp.pi**2 / 3, 2)


@family
def Gumbel(loc, scale):
    def pdf(z):
        return mp.exp(-z - mp.exp(-z)) if z > -800 else mp.zero  # below, even the log overflows

    statistics = +mp.euler, mp.zeta(2), mp.euler + 1
    return moved(loc, scale, pdf, lambda z: both_from_log(-mp.exp(-max(z, -800)))[::-1], *statistics)


@family
def Uniform(low, high):
    width = high - low
    statistics = low + width / 2, width**2 / 12, mp.log(width)
    return Opinion(
        low, high, lambda x: 1 / width, lambda x: ((x - low) / width, (high - x) / width), *statistics
    )


@family
def Triangular(low, peak, high):
    def height(x):
        return 1 if x == peak else (x - low) / (peak - low) if x < peak else (high - x) / (high - peak)

    def tails(x):
        corner = height(x) * (x - low if x < peak else high - x) / (high - low)
        return (corner, 1 - corner) if x < peak else (1 - corner, corner)

    variance = mp.fsum((a - b) ** 2 for a, b in itertools.combinations((low, peak, high), 2)) / 36
    statistics = (low + peak + high) / 3, variance, mp.log((high - low) / 2) + 0.5
    return Opinion(low, high, lambda x: 2 * height(x) / (high - low), tails, *statistics, cuts=(peak,))


@family
def Beta(alpha, beta):
    def pdf(x):
        return power(x, alpha - 1) * power(1 - x, beta - 1) / norm

    n, norm = alpha + beta, mp.beta(alpha, beta)
    entropy = mp.log(norm) - sum((a - 1) * (mp.digamma(a) - mp.digamma(n)) for a in (alpha, beta))
    statistics = alpha / n, alpha * beta / (n * n * (n + 1)), entropy
    return Opinion(0, 1, pdf, lambda x: beta_tails(alpha, beta, x), *statistics)


@family
def Gamma(shape, rate):
    def pdf(z):
        return power(z, shape - 1) * mp.exp(-z) / norm

    norm = mp.gamma(shape)
    entropy = shape + mp.log(norm) - (shape - 1) * mp.digamma(shape)
    return moved(0, 1 / rate, pdf, lambda z: gamma_tails(shape, z), shape, shape, entropy, low=0)


@family
def ChiSquared(df):
    return Gamma(df / 2, mp.mpf(0.5))


@family
def InverseGamma(shape, scale):
    def pdf(z):
        return z and z ** (-shape - 1) * mp.exp(-1 / z) / norm

    norm = mp.gamma(shape)
    mean = 1 / (shape - 1) if shape > 1 else None
    variance = mean**2 / (shape - 2) if shape > 2 else None
    entropy = shape + mp.log(norm) - (shape + 1) * mp.digamma(shape)
    return moved(0, scale, pdf, lambda z: gamma_tails(shape, 1 / z)[::-1], mean, variance, entropy, low=0)


@family
def StudentT(df):
    def cdf(t):
        outside = beta_tails(df / 2, mp.mpf(0.5), df / (df + t * t), t * t / (df + t * t))[0]
        return outside / 2 if t < 0 else 1 - outside / 2

    top = mp.gamma((df + 1) / 2) / mp.gamma(df / 2) / mp.sqrt(df * mp.pi)
    entropy = (df + 1) / 2 * (mp.digamma((df + 1) / 2) - mp.digamma(df / 2)) - mp.log(top)
    statistics = 0 if df > 1 else None, df / (df - 2) if df > 2 else None, entropy
    return moved(0, 1, lambda t: top * (1 + t * t / df) ** (-(df + 1) / 2), symmetric(cdf), *statistics)


@family
def F(d1, d2):
    def pdf(z):
        return power(z, a - 1) * (1 + z) ** (-a - b) / norm

    a, b, norm = d1 / 2, d2 / 2, mp.beta(d1 / 2, d2 / 2)
    mean = a / (b - 1) if b > 1 else None
    variance = mean * (mean + 1) / (b - 2) if b > 2 else None
    entropy = mp.log(norm) + (a + b) * mp.digamma(a + b) - (a - 1) * mp.digamma(a) - (b + 1) * mp.digamma(b)
    return moved(
        0, b / a, pdf, lambda z: beta_tails(a, b, z / (1 + z), 1 / (1 + z)), mean, variance, entropy, 0
    )


@family
def LogNormal(mu, sigma):
    def pdf(x):
        return x and log.pdf(mp.log(x)) / x

    log, mean = Normal(mu, sigma), mp.exp(mu + sigma**2 / 2)
    return Opinion(
        0, INF, pdf, lambda x: log.tails(mp.log(x)), mean, mean**2 * mp.expm1(sigma**2), log.entropy + mu
    )


@family
def Weibull(shape, scale):
    def hazard(z):
        return min(z**shape, mp.exp(800))  # above, even the log of the tail overflows

    def pdf(z):
        return shape * power(z, shape - 1) * mp.exp(-hazard(z))

    mean = mp.gamma(1 + 1 / shape)
    statistics = mean, mp.gamma(1 + 2 / shape) - mean**2, mp.euler * (shape - 1) / shape + 1 - mp.log(shape)
    return moved(0, scale, pdf, lambda z: both_from_log(-hazard(z)), *statistics, low=0)


@family
def Pareto(alpha, xm):
    def tails(z):
        return both_from_log(-alpha * mp.log(z))

    mean = alpha / (alpha - 1) if alpha > 1 else None
    variance = alpha / (alpha - 2) - mean**2 if alpha > 2 else None
    entropy = 1 + 1 / alpha - mp.log(alpha)
    return moved(0, xm, lambda z: alpha / z ** (alpha + 1), tails, mean, variance, entropy, low=1)


@family
def InverseGaussian(mu, lam):
    def pdf(x):
        return x and mp.sqrt(lam / (2 * mp.pi * x**3)) * mp.exp(-lam * (x - mu) ** 2 / (2 * mu**2 * x))

    def tails(x):
        near, far = (mp.sqrt(lam / x) * (x / mu + sign) for sign in (-1, 1))
        second = mp.exp(2 * lam / mu) * normal_cdf(-far)
        return normal_cdf(near) + second, normal_cdf(-near) - second

    return Opinion(0, INF, pdf, tails, mu, mu**3 / lam)


@family
def TruncatedNormal(mu, sigma, low, high):
    def mass(start, end):
        a, b = (start - mu) / sigma, (end - mu) / sigma
        return normal_cdf(-a) - normal_cdf(-b) if a > 0 else normal_cdf(b) - normal_cdf(a)

    def tails(x):
        return mass(low, x) / total, mass(x, high) / total

    total = mass(low, high)
    ends = [(sign, (end - mu) / sigma) for sign, end in ((1, low), (-1, high)) if mp.isfinite(end)]
    first, second = (mp.fsum(sign * z**k * mp.npdf(z) for sign, z in ends) / total for k in (0, 1))
    entropy = mp.log(mp.sqrt(2 * mp.pi * mp.e) * sigma * total) + second / 2
    statistics = mu + sigma * first, sigma**2 * (1 + second - first**2), entropy
    return Opinion(low, high, lambda x: mp.npdf(x, mu, sigma) / total, tails, *statistics)


@family
def VonMises(mu, kappa):
    def beyond(t):
        width = 1 / (1 + mp.sqrt(kappa) + kappa * abs(mp.sin(t)))
        cuts = [0, *(step for step in (4, 16, 64, 256) if t + step * width < mp.pi)]
        cuts += [(mp.pi - t) / width] * (len(cuts) < 5)
        shape = mp.quad(
            lambda u: mp.exp(kappa * (mp.cos(t + u * width) - mp.cos(t))), cuts, method="gauss-legendre"
        )
        return shape * width * mp.exp(kappa * mp.cos(t)) / norm

    def tails(x):
        smaller = beyond(abs(x - mu))
        return (smaller, 1 - smaller) if x < mu else (1 - smaller, smaller)

    norm = 2 * mp.pi * mp.besseli(0, kappa)
    entropy = mp.log(norm) - kappa * mp.besseli(1, kappa) / mp.besseli(0, kappa)
    law = (mu - mp.pi, mu + mp.pi, lambda x: mp.exp(kappa * mp.cos(x - mu)) / norm, tails)
    return Opinion(*law, mean=mu, entropy=entropy)
