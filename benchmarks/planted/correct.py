"""The controls: implementations in which a checker must find nothing.

A control's name ends with the name of its family. Quantiles at 0 and 1 are the ends of the
support, and a quantile of anything outside [0, 1] is NaN.
"""

import math

import numerics
import numpy as np
from numerics import LOG_2PI, floats, is_count, log1mexp, log_poisson_term, quiet
from scipy import linalg, special

import distcheck


class Univariate:
    """Derives the six tail methods from `_tail`, `_log_tail` and `_quantile`."""

    @quiet
    def cdf(self, x):
        return self._tail(floats(x), upper=False)

    @quiet
    def sf(self, x):
        return self._tail(floats(x), upper=True)

    @quiet
    def logcdf(self, x):
        return self._log_tail(floats(x), upper=False)

    @quiet
    def logsf(self, x):
        return self._log_tail(floats(x), upper=True)

    def ppf(self, q):
        return self._checked_quantile(floats(q), upper=False)

    def isf(self, q):
        return self._checked_quantile(floats(q), upper=True)

    @quiet
    def _checked_quantile(self, q, upper):
        valid = (q >= 0) & (q <= 1)
        return np.where(valid, self._quantile(np.where(valid, q, 0.5), upper), np.nan)

    def _log_tail(self, x, upper):
        return numerics.log_probability(self._tail(x, upper), self._tail(x, not upper))

    def _reaches(self, x, q, upper):
        """Whether x is at or beyond the quantile of q."""
        return self._tail(x, upper) <= q if upper else self._tail(x, upper) >= q


class Continuous(Univariate):
    @quiet
    def pdf(self, x):
        return np.exp(self.logpdf(x))

    def _repaired(self, guess, q, upper, high):
        """`guess`, with bisection on [0, high] wherever it is not the quantile of q."""
        x, on_upper = np.array(guess), (q <= 0.5) == upper
        small = np.minimum(q, 1 - q)
        for side in (False, True):
            error = np.abs(self._tail(x, side) - small)
            wrong = (on_upper == side) & (small > 0) & ~(error <= 1e-10 * small)
            if wrong.any():
                x[wrong] = self._bisect(small[wrong], side, high)
        return x

    def _bisect(self, q, upper, high):
        return numerics.first_float(lambda x: self._reaches(x, q, upper), q.shape, high)


class Discrete(Univariate):
    """A subclass gives `_ends()`: the least and the greatest count that has mass."""

    @quiet
    def pmf(self, x):
        return np.exp(self.logpmf(x))

    def _quantile(self, q, upper):
        low, high = self._ends()
        top = high if math.isfinite(high) else self._beyond_all_mass()
        k = numerics.first_integer(lambda k: self._reaches(floats(k), q, upper), q.shape, low, top)
        return np.where(q == (0 if upper else 1), high, floats(k))

    def _summed_entropy(self, mean, variance, third_moment):
        if variance > 1e6:
            return (LOG_2PI + 1 + math.log(variance)) / 2 - third_moment**2 / variance**3 / 12
        reach = 12 * math.sqrt(variance) + 40
        logs = self._log_mass(np.arange(max(0.0, np.floor(mean - reach)), mean + reach))
        logs = logs[np.isfinite(logs)]
        return -math.fsum(np.exp(logs) * logs)

    def logpmf(self, x):
        return self._log_mass(floats(x))


class FromLogSurvival(Continuous):
    """For families with a closed form for `_log_survival` and its inverse."""

    def _tail(self, x, upper):
        log_sf = self._log_survival(x)
        return np.exp(log_sf) if upper else -np.expm1(log_sf)

    def _log_tail(self, x, upper):
        log_sf = self._log_survival(x)
        return log_sf if upper else log1mexp(log_sf)

    def _quantile(self, q, upper):
        return self._from_log_survival(np.log(q) if upper else np.log1p(-q))


# The catalog


@distcheck.implements("Binomial")
class GoodBinomial(Discrete):
    def __init__(self, n, p):
        self.n, self.p = int(n), float(p)

    @quiet
    def _log_mass(self, k):
        n, p = self.n, self.p
        terms = log_poisson_term(k, n * p) + log_poisson_term(n - k, n * (1 - p))
        value = np.where(k == 0, special.xlog1py(n, -p), terms - log_poisson_term(n, n))
        value = np.where(k == n, special.xlogy(n, p), value)
        return np.where(is_count(k, n), value, -np.inf)

    def _through_beta(self, function, x, upper, nothing, everything):
        k = np.floor(x)
        inside = function(np.maximum(k, 0) + 1, np.maximum(self.n - k, 1), self.p, not upper)
        below, above = (everything, nothing) if upper else (nothing, everything)
        return np.where(k < 0, below, np.where(k >= self.n, above, inside))

    def _tail(self, x, upper):
        return self._through_beta(numerics.beta_tail, x, upper, 0.0, 1.0)

    def _log_tail(self, x, upper):
        return self._through_beta(numerics.log_beta_tail, x, upper, -np.inf, 0.0)

    def _ends(self):
        return (self.n if self.p == 1 else 0), (0 if self.p == 0 else self.n)

    def mean(self):
        return self.n * self.p

    def variance(self):
        return self.n * self.p * (1 - self.p)

    def entropy(self):
        variance = self.n * self.p * (1 - self.p)
        return self._summed_entropy(self.n * self.p, variance, variance * (1 - 2 * self.p))

    def sample(self, n, rng):
        return rng.binomial(self.n, self.p, n)


@distcheck.implements("Bernoulli")
class GoodBernoulli(Discrete):
    def __init__(self, p):
        self.p = float(p)

    @quiet
    def _log_mass(self, k):
        return np.select([k == 0, k == 1], [np.log1p(-self.p), np.log(self.p)], -np.inf)

    def _tail(self, x, upper):
        if upper:
            return np.select([x < 0, x < 1], [1.0, self.p], 0.0)
        return np.select([x < 0, x < 1], [0.0, 1 - self.p], 1.0)

    def _ends(self):
        return int(self.p == 1), int(self.p > 0)

    def mean(self):
        return self.p

    def variance(self):
        return self.p * (1 - self.p)

    def entropy(self):
        return special.entr(self.p) - special.xlog1py(1 - self.p, -self.p)

    def sample(self, n, rng):
        return (rng.random(n) < self.p).astype(np.int64)


@distcheck.implements("Poisson")
class GoodPoisson(Discrete):
    def __init__(self, rate):
        self.rate = float(rate)

    def _log_mass(self, k):
        return np.where(is_count(k), log_poisson_term(k, self.rate), -np.inf)

    def _tail(self, x, upper):
        inside = numerics.gamma_tail(np.floor(np.maximum(x, 0)) + 1, self.rate, not upper)
        return np.where(x < 0, float(upper), inside)

    def _log_tail(self, x, upper):
        inside = numerics.log_gamma_tail(np.floor(np.maximum(x, 0)) + 1, self.rate, not upper)
        return np.where(x < 0, 0.0 if upper else -np.inf, inside)

    def _ends(self):
        return 0, (math.inf if self.rate > 0 else 0)

    def _beyond_all_mass(self):
        return int(self.rate + 40 * math.sqrt(self.rate) + 800)

    def mean(self):
        return self.rate

    def variance(self):
        return self.rate

    def entropy(self):
        return self._summed_entropy(self.rate, self.rate, self.rate)

    def sample(self, n, rng):
        return rng.poisson(self.rate, n)


@distcheck.implements("Categorical")
class GoodCategorical:
    def __init__(self, probs):
        self.probs = np.array(probs, dtype=float)

    def pmf(self, x):
        k = floats(x)
        valid = is_count(k, len(self.probs) - 1)
        return np.where(valid, self.probs[np.where(valid, k, 0).astype(int)], 0.0)

    @quiet
    def logpmf(self, x):
        return np.log(self.pmf(x))

    def entropy(self):
        return special.entr(self.probs).sum()

    def sample(self, n, rng):
        return rng.choice(len(self.probs), size=n, p=self.probs)


@distcheck.implements("Multinomial")
class GoodMultinomial:
    def __init__(self, n, probs):
        self.n, self.probs = int(n), np.array(probs, dtype=float)

    def _in_support(self, k):
        return is_count(k).all(axis=-1) & (k.sum(axis=-1) == self.n)

    @quiet
    def logpmf(self, x):
        k = floats(x)
        terms = log_poisson_term(k, self.n * self.probs).sum(axis=-1)
        value = np.minimum(terms - log_poisson_term(self.n, self.n), 0)
        return np.where(self._in_support(k), value, -np.inf)

    @quiet
    def pmf(self, x):
        return np.exp(self.logpmf(x))

    def mean(self):
        return self.n * self.probs

    def variance(self):
        return self.n * self.probs * (1 - self.probs)

    def covariance(self):
        matrix = -self.n * np.outer(self.probs, self.probs)
        np.fill_diagonal(matrix, self.variance())
        return matrix

    def sample(self, n, rng):
        # NumPy gives the last category whatever rounding leaves over, so it must be the likeliest.
        order = np.argsort(self.probs)
        return rng.multinomial(self.n, self.probs[order], n)[:, np.argsort(order)]


@distcheck.implements("Normal")
class GoodNormal(Continuous):
    def __init__(self, mu, sigma):
        self.mu, self.sigma = float(mu), float(sigma)

    def _z(self, x):
        return (floats(x) - self.mu) / self.sigma

    @quiet
    def logpdf(self, x):
        return -(self._z(x) ** 2 + LOG_2PI) / 2 - math.log(self.sigma)

    def _tail(self, x, upper):
        return special.ndtr(-self._z(x) if upper else self._z(x))

    def _log_tail(self, x, upper):
        return special.log_ndtr(-self._z(x) if upper else self._z(x))

    def _quantile(self, q, upper):
        return self.mu + (-self.sigma if upper else self.sigma) * special.ndtri(q)

    def mean(self):
        return self.mu

    def variance(self):
        return self.sigma**2

    def entropy(self):
        return (LOG_2PI + 1) / 2 + math.log(self.sigma)

    def sample(self, n, rng):
        return rng.normal(self.mu, self.sigma, n)


@distcheck.implements("MultivariateNormal")
class GoodMultivariateNormal:
    def __init__(self, mu, cov):
        self.mu, self.cov = np.array(mu, dtype=float), np.array(cov, dtype=float)
        self.dim = len(self.mu)
        self.factor = np.linalg.cholesky(self.cov)

    def _log_determinant(self):
        return 2 * np.log(np.diag(self.factor)).sum()

    def _whiten(self, columns):
        return linalg.solve_triangular(self.factor, columns, lower=True, check_finite=False)

    @quiet
    def logpdf(self, x):
        offsets = floats(x) - self.mu
        white = self._whiten(offsets.reshape(-1, self.dim).T)
        distance = (white**2).sum(axis=0).reshape(offsets.shape[:-1])
        distance = np.where(np.isinf(offsets).any(axis=-1), np.inf, distance)
        return -(distance + self.dim * LOG_2PI + self._log_determinant()) / 2

    @quiet
    def pdf(self, x):
        return np.exp(self.logpdf(x))

    def mean(self):
        return self.mu.copy()

    def variance(self):
        return np.diag(self.cov).copy()

    def covariance(self):
        return self.cov.copy()

    def entropy(self):
        return (self.dim * (LOG_2PI + 1) + self._log_determinant()) / 2

    def sample(self, n, rng):
        return self.mu + rng.standard_normal((n, self.dim)) @ self.factor.T


@distcheck.implements("Exponential")
class GoodExponential(FromLogSurvival):
    def __init__(self, rate):
        self.rate = float(rate)

    @quiet
    def logpdf(self, x):
        x = floats(x)
        return np.where(x < 0, -np.inf, math.log(self.rate) - self.rate * x)

    def _log_survival(self, x):
        return -self.rate * np.maximum(x, 0)

    def _log_tail(self, x, upper):
        if upper:
            return self._log_survival(x)
        underflows = (x > 0) & (self.rate * x < 1e-300)
        return np.where(underflows, math.log(self.rate) + np.log(x), super()._log_tail(x, upper))

    def _from_log_survival(self, log_sf):
        return -log_sf / self.rate

    def mean(self):
        return 1 / self.rate

    def variance(self):
        return 1 / self.rate**2

    def entropy(self):
        return 1 - math.log(self.rate)

    def sample(self, n, rng):
        return rng.standard_exponential(n) / self.rate


@distcheck.implements("Uniform")
class GoodUniform(Continuous):
    def __init__(self, low, high):
        self.low, self.high = float(low), float(high)
        self.width = self.high - self.low

    def logpdf(self, x):
        x = floats(x)
        return np.where((x >= self.low) & (x <= self.high), -math.log(self.width), -np.inf)

    def _tail(self, x, upper):
        return np.clip((self.high - x if upper else x - self.low) / self.width, 0, 1)

    def _quantile(self, q, upper):
        below, above = (1 - q, q) if upper else (q, 1 - q)
        from_low, from_high = self.low + below * self.width, self.high - above * self.width
        return np.where(below <= 0.5, from_low, from_high)

    def mean(self):
        return (self.low + self.high) / 2

    def variance(self):
        return self.width**2 / 12

    def entropy(self):
        return math.log(self.width)

    def sample(self, n, rng):
        return rng.uniform(self.low, self.high, n)


@distcheck.implements("Beta")
class GoodBeta(Continuous):
    def __init__(self, alpha, beta):
        self.alpha, self.beta = float(alpha), float(beta)

    def logpdf(self, x):
        x = floats(x)
        inside = numerics.log_beta_density(self.alpha, self.beta, x)
        return np.where((x < 0) | (x > 1), -np.inf, inside)

    def _tail(self, x, upper):
        return numerics.beta_tail(self.alpha, self.beta, np.clip(x, 0, 1), upper)

    def _log_tail(self, x, upper):
        return numerics.log_beta_tail(self.alpha, self.beta, np.clip(x, 0, 1), upper)

    def _quantile(self, q, upper):
        inverse = special.betainccinv if upper else special.betaincinv
        return self._repaired(inverse(self.alpha, self.beta, q), q, upper, high=1.0)

    def mean(self):
        return self.alpha / (self.alpha + self.beta)

    def variance(self):
        total = self.alpha + self.beta
        return self.alpha * self.beta / (total**2 * (total + 1))

    def entropy(self):
        return numerics.dirichlet_entropy([self.alpha, self.beta])

    def sample(self, n, rng):
        return rng.beta(self.alpha, self.beta, n)


@distcheck.implements("Dirichlet")
class GoodDirichlet:
    def __init__(self, alpha):
        self.alpha = np.array(alpha, dtype=float)
        self.total = self.alpha.sum()

    @quiet
    def logpdf(self, x):
        x, alpha, total = floats(x), self.alpha, self.total
        log_normalizer = special.gammaln(alpha).sum() - special.gammaln(total)
        terms = special.xlogy(alpha - 1, x)
        value = terms.sum(axis=-1) - log_normalizer
        if total > 1000:
            kernels = (numerics.log_gamma_kernel(alpha, total * x) - np.log(x)).sum(axis=-1)
            stable = kernels - numerics.log_gamma_kernel(total, total)
            value = np.where((x > 1e-300).all(axis=-1), stable, value)
        on_simplex = (x >= 0).all(axis=-1) & (np.abs(x.sum(axis=-1) - 1) <= 1e-9)
        return np.where(on_simplex & ~np.isneginf(terms).any(axis=-1), value, -np.inf)

    @quiet
    def pdf(self, x):
        return np.exp(self.logpdf(x))

    def mean(self):
        return self.alpha / self.total

    def variance(self):
        others = (1 - np.eye(len(self.alpha))) @ self.alpha
        return self.alpha * others / (self.total**2 * (self.total + 1))

    def covariance(self):
        matrix = -np.outer(self.alpha, self.alpha) / (self.total**2 * (self.total + 1))
        np.fill_diagonal(matrix, self.variance())
        return matrix

    def entropy(self):
        return numerics.dirichlet_entropy(self.alpha)

    def sample(self, n, rng):
        # Gamma(a) = Gamma(a + 1) U**(1 / a), kept in logs so that a tiny alpha cannot underflow.
        size = (n, len(self.alpha))
        boosted = np.log(rng.standard_gamma(self.alpha + 1, size))
        return special.softmax(boosted - rng.standard_exponential(size) / self.alpha, axis=-1)


@distcheck.implements("Gamma")
class GoodGamma(Continuous):
    def __init__(self, shape, rate):
        self.shape, self.rate = float(shape), float(rate)

    @quiet
    def logpdf(self, x):
        x, shape, rate = floats(x), self.shape, self.rate
        z = rate * x
        near_zero = special.xlogy(shape - 1, x) + shape * math.log(rate) - special.gammaln(shape)
        value = np.where(z < 1e-300, near_zero, numerics.log_gamma_kernel(shape, z) - np.log(x))
        return np.where((x < 0) | (z == np.inf), -np.inf, value)

    def _near_zero(self, x, upper):
        """Where rate * x underflows, and the log tail there."""
        log_cdf = self.shape * (np.log(x) + math.log(self.rate)) - special.gammaln(self.shape + 1)
        return (x > 0) & (self.rate * x < 1e-300), (log1mexp(log_cdf) if upper else log_cdf)

    def _tail(self, x, upper):
        underflows, log_tail = self._near_zero(x, upper)
        usual = numerics.gamma_tail(self.shape, self.rate * np.maximum(x, 0), upper)
        return np.where(underflows, np.exp(log_tail), np.minimum(usual, 1))

    def _log_tail(self, x, upper):
        underflows, log_tail = self._near_zero(x, upper)
        usual = numerics.log_gamma_tail(self.shape, self.rate * np.maximum(x, 0), upper)
        return np.where(underflows, log_tail, usual)

    def _quantile(self, q, upper):
        inverse = special.gammainccinv if upper else special.gammaincinv
        return self._repaired(inverse(self.shape, q) / self.rate, q, upper, high=math.inf)

    def mean(self):
        return self.shape / self.rate

    def variance(self):
        return self.shape / self.rate**2

    def entropy(self):
        return numerics.gamma_entropy(self.shape) - math.log(self.rate)

    def sample(self, n, rng):
        return rng.standard_gamma(self.shape, n) / self.rate


# Conjugate updates


@distcheck.updates("Beta-Bernoulli")
def good_beta_bernoulli(prior, data):
    successes = data.sum()
    return {"alpha": prior["alpha"] + successes, "beta": prior["beta"] + (len(data) - successes)}


@distcheck.updates("Beta-Binomial")
def good_beta_binomial(prior, data, n):
    return {"alpha": prior["alpha"] + data.sum(), "beta": prior["beta"] + (n - data).sum()}


@distcheck.updates("Dirichlet-Categorical")
def good_dirichlet_categorical(prior, data):
    alpha = floats(prior["alpha"])
    return {"alpha": alpha + np.bincount(data.astype(int), minlength=len(alpha))}


@distcheck.updates("Dirichlet-Multinomial")
def good_dirichlet_multinomial(prior, data):
    return {"alpha": floats(prior["alpha"]) + data.sum(axis=0)}


@distcheck.updates("Normal-Normal")
def good_normal_normal(prior, data, sigma):
    precision = 1 / prior["sigma"] ** 2 + len(data) / sigma**2
    weighted = prior["mu"] / prior["sigma"] ** 2 + math.fsum(data) / sigma**2
    return {"mu": weighted / precision, "sigma": precision**-0.5}


@distcheck.updates("Gamma-Poisson")
def good_gamma_poisson(prior, data):
    return {"shape": prior["shape"] + data.sum(), "rate": prior["rate"] + len(data)}


@distcheck.updates("Gamma-Exponential")
def good_gamma_exponential(prior, data):
    return {"shape": prior["shape"] + len(data), "rate": prior["rate"] + data.sum()}


@distcheck.updates("Gamma-Normal")
def good_gamma_normal(prior, data, mu):
    squares = ((data - mu) ** 2).sum()
    return {"shape": prior["shape"] + len(data) / 2, "rate": prior["rate"] + squares / 2}


# Families outside the catalog. Each declaration is named so that the faults can reuse it.

kumaraswamy = distcheck.distribution(
    params={"a": distcheck.positive(0.05, 50), "b": distcheck.positive(0.05, 50)},
    support=distcheck.interval(0, 1),
)
zero_inflated_poisson = distcheck.distribution(
    params={"inflation": distcheck.probability(), "rate": distcheck.positive(0.01, 1000)},
    support=distcheck.integers(0, math.inf),
)
normal_mixture = distcheck.distribution(
    params={
        "weight": distcheck.probability(),
        "mu1": distcheck.real(-10, 10),
        "sigma1": distcheck.positive(0.1, 10),
        "mu2": distcheck.real(-10, 10),
        "sigma2": distcheck.positive(0.1, 10),
    },
    support=distcheck.interval(-math.inf, math.inf),
)
lomax = distcheck.distribution(
    params={"shape": distcheck.positive(0.5, 50), "scale": distcheck.positive(0.01, 100)},
    support=distcheck.interval(0, math.inf),
)


@kumaraswamy
class GoodKumaraswamy(FromLogSurvival):
    def __init__(self, a, b):
        self.a, self.b = float(a), float(b)

    @quiet
    def logpdf(self, x):
        x, a, b = floats(x), self.a, self.b
        right = 0.0 if b == 1 else (b - 1) * log1mexp(a * np.log(x))
        inside = math.log(a * b) + special.xlogy(a - 1, x) + right
        return np.where((x < 0) | (x > 1), -np.inf, inside)

    def _log_survival(self, x):
        return self.b * log1mexp(self.a * np.log(np.clip(x, 0, 1)))

    def _log_tail(self, x, upper):
        if upper:
            return self._log_survival(x)
        log_power = self.a * np.log(x)
        return np.where(log_power < -50, math.log(self.b) + log_power, super()._log_tail(x, upper))

    def _from_log_survival(self, log_sf):
        return np.exp(log1mexp(log_sf / self.b) / self.a)

    def _moment(self, order):
        return self.b * special.beta(1 + order / self.a, self.b)

    def mean(self):
        return self._moment(1)

    def variance(self):
        return self._moment(2) - self._moment(1) ** 2

    def entropy(self):
        harmonic = special.digamma(self.b + 1) + np.euler_gamma
        return 1 - 1 / self.b + (1 - 1 / self.a) * harmonic - math.log(self.a * self.b)

    def sample(self, n, rng):
        return self._from_log_survival(-rng.standard_exponential(n))


@zero_inflated_poisson
class GoodZeroInflatedPoisson(Discrete):
    """Zero with probability `inflation`, and otherwise a Poisson count."""

    def __init__(self, inflation, rate):
        self.inflation, self.rate = float(inflation), float(rate)
        self.counts = GoodPoisson(rate)

    @quiet
    def _log_mass(self, k):
        at_zero = self._log_tail(floats(0), upper=False)
        return np.where(k == 0, at_zero, np.log1p(-self.inflation) + self.counts.logpmf(k))

    def _tail(self, x, upper):
        if upper:
            return np.where(x < 0, 1.0, (1 - self.inflation) * self.counts.sf(x))
        return np.where(x < 0, 0.0, self.inflation + (1 - self.inflation) * self.counts.cdf(x))

    def _log_tail(self, x, upper):
        log_rest = np.log1p(-self.inflation)
        log_sf = np.where(x < 0, 0.0, log_rest + self.counts.logsf(x))
        if upper:
            return log_sf
        log_cdf = np.logaddexp(np.log(self.inflation), log_rest + self.counts.logcdf(x))
        return np.where((x < 0) | (log_sf < -1), log1mexp(log_sf), log_cdf)

    def _ends(self):
        return 0, (math.inf if self.inflation < 1 else 0)

    def _beyond_all_mass(self):
        return self.counts._beyond_all_mass()

    def mean(self):
        return (1 - self.inflation) * self.rate

    def variance(self):
        return (1 - self.inflation) * self.rate * (1 + self.inflation * self.rate)

    def sample(self, n, rng):
        return np.where(rng.random(n) < self.inflation, 0, rng.poisson(self.rate, n))


@normal_mixture
class GoodNormalMixture:
    """Normal(mu1, sigma1) with probability `weight`, and otherwise Normal(mu2, sigma2)."""

    def __init__(self, weight, mu1, sigma1, mu2, sigma2):
        self.weight = float(weight)
        self.first, self.second = GoodNormal(mu1, sigma1), GoodNormal(mu2, sigma2)

    def _mix(self, first, second):
        return self.weight * first + (1 - self.weight) * second

    @quiet
    def logpdf(self, x):
        first = np.log(self.weight) + self.first.logpdf(x)
        return np.logaddexp(first, np.log1p(-self.weight) + self.second.logpdf(x))

    @quiet
    def pdf(self, x):
        return np.exp(self.logpdf(x))

    def cdf(self, x):
        return self._mix(self.first.cdf(x), self.second.cdf(x))

    def sf(self, x):
        return self._mix(self.first.sf(x), self.second.sf(x))

    def mean(self):
        return self._mix(self.first.mu, self.second.mu)

    def variance(self):
        between = self.weight * (1 - self.weight) * (self.first.mu - self.second.mu) ** 2
        return self._mix(self.first.variance(), self.second.variance()) + between

    def sample(self, n, rng):
        from_first = rng.random(n) < self.weight
        return np.where(from_first, self.first.sample(n, rng), self.second.sample(n, rng))


@lomax
class GoodLomax(FromLogSurvival):
    """The variance is infinite for shape <= 2, and the mean too for shape <= 1."""

    def __init__(self, shape, scale):
        self.shape, self.scale = float(shape), float(scale)

    def _log_ratio(self, x):
        """log(1 + x / scale), even where x / scale overflows."""
        ratio = np.maximum(x, 0) / self.scale
        return np.where(np.isinf(ratio), np.log(x) - math.log(self.scale), np.log1p(ratio))

    @quiet
    def logpdf(self, x):
        x = floats(x)
        inside = math.log(self.shape / self.scale) - (self.shape + 1) * self._log_ratio(x)
        return np.where(x < 0, -np.inf, inside)

    def _log_survival(self, x):
        return -self.shape * self._log_ratio(x)

    def _from_log_survival(self, log_sf):
        return self.scale * np.expm1(-log_sf / self.shape)

    def mean(self):
        return self.scale / (self.shape - 1) if self.shape > 1 else math.inf

    def variance(self):
        if self.shape <= 2:
            return math.inf
        return self.scale**2 * self.shape / ((self.shape - 1) ** 2 * (self.shape - 2))

    def entropy(self):
        return 1 + 1 / self.shape + math.log(self.scale / self.shape)

    def sample(self, n, rng):
        return self._from_log_survival(-rng.standard_exponential(n))


# Right but unusual


@distcheck.implements("Normal")
class GoodBoxMullerNormal(GoodNormal):
    """Neighbouring draws share a radius, and are independent all the same."""

    def sample(self, n, rng):
        pairs = (n + 1) // 2
        radius = np.sqrt(-2 * np.log1p(-rng.random(pairs)))
        angle = 2 * math.pi * rng.random(pairs)
        z = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
        return self.mu + self.sigma * z.ravel()[:n]


@distcheck.implements("Exponential")
class GoodInverseCdfExponential(GoodExponential):
    """Each draw is a monotone function of one uniform."""

    def sample(self, n, rng):
        return self.ppf(rng.random(n))


def marsaglia_tsang(shape, n, rng, squeeze=lambda z: 1 - 0.0331 * z**4):
    """n draws from Gamma(shape, rate=1) by Marsaglia and Tsang's rejection method."""
    if shape < 1:
        boost = np.exp(-rng.standard_exponential(n) / shape)
        return marsaglia_tsang(shape + 1, n, rng, squeeze) * boost
    d = shape - 1 / 3
    draws = np.empty(0)
    while len(draws) < n:
        z, u = rng.standard_normal(n - len(draws)), rng.random(n - len(draws))
        v = (1 + z / math.sqrt(9 * d)) ** 3
        with np.errstate(all="ignore"):
            exact = np.log(u) < z**2 / 2 + d * (1 - v + np.log(v))
        draws = np.concatenate([draws, d * v[(v > 0) & ((u < squeeze(z)) | exact)]])
    return draws


@distcheck.implements("Gamma")
class GoodSamplerOnlyGamma:
    """Has a rejection sampler and nothing else."""

    def __init__(self, shape, rate):
        self.shape, self.rate = shape, rate

    def sample(self, n, rng):
        return marsaglia_tsang(self.shape, n, rng) / self.rate


@distcheck.implements("Beta")
class GoodLogpdfOnlyBeta:
    """Has a log density and nothing else."""

    def __init__(self, alpha, beta):
        self._full = GoodBeta(alpha, beta)

    def logpdf(self, x):
        return self._full.logpdf(x)


@distcheck.implements("Gamma")
class GoodOpenSupportGamma(GoodGamma):
    """The density at exactly 0 is 0, whatever its limit there."""

    def logpdf(self, x):
        return np.where(floats(x) == 0, -np.inf, super().logpdf(x))


@distcheck.implements("Beta")
class GoodStrictBeta(GoodBeta):
    """The density raises ValueError when any point is outside [0, 1]."""

    def logpdf(self, x):
        x = floats(x)
        if np.any((x < 0) | (x > 1)):
            raise ValueError("x must lie in [0, 1]")
        return super().logpdf(x)


@distcheck.implements("Poisson")
class GoodFloatDrawsPoisson(GoodPoisson):
    """Draws are whole numbers held in a float array."""

    def sample(self, n, rng):
        return super().sample(n, rng).astype(float)


def _jittered(value):
    """`value` moved by up to 3 ulps, as a fixed function of its bits; whole numbers stay exact."""
    value = floats(value)
    bits = value.view(np.int64)
    moved = np.asarray(bits + (bits % 1009 * 31 % 7 - 3)).view(float)
    movable = (np.abs(value) > 1e-300) & (value != np.round(value))
    return np.where(movable, moved, value)


@distcheck.implements("Normal")
class GoodLastDigitNoiseNormal(GoodNormal):
    """Values are off by a few ulps, so the cdf is not exactly monotone nor cdf + sf exactly 1."""

    def logpdf(self, x):
        return _jittered(super().logpdf(x))

    def _tail(self, x, upper):
        return np.minimum(_jittered(super()._tail(x, upper)), 1)

    def _log_tail(self, x, upper):
        return _jittered(super()._log_tail(x, upper))

    def _quantile(self, q, upper):
        return _jittered(super()._quantile(q, upper))

    def variance(self):
        return float(_jittered(super().variance()))

    def entropy(self):
        return float(_jittered(super().entropy()))


@distcheck.implements("Categorical")
class GoodGumbelMaxCategorical(GoodCategorical):
    """Draws are the argmax of noisy log probabilities, returned as 32-bit integers."""

    @quiet
    def sample(self, n, rng):
        noisy = np.log(self.probs) + rng.gumbel(size=(n, len(self.probs)))
        return noisy.argmax(axis=-1).astype(np.int32)
