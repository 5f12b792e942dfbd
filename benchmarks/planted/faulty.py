"""One planted fault per class or function.

`control` names the implementation in correct.py that each one departs from.
"""

import math

import correct
import numpy as np
from numerics import LOG_2PI, floats, is_count
from scipy import signal, special

import distcheck


def fault(control, kind):
    def label(function):
        function.control, function.kind = control, kind
        return function

    return label


# Formula


@distcheck.implements("Normal")
class NormalMissingLogSigma(correct.GoodNormal):
    """The density lacks its 1 / sigma; shows whenever sigma is not 1."""

    control, kind = "GoodNormal", "formula"

    def logpdf(self, x):
        return -(self._z(x) ** 2 + LOG_2PI) / 2


@distcheck.implements("Exponential")
class ExponentialRateAsScale(correct.GoodExponential):
    """Every method reads the rate as a scale; self-consistent, and wrong unless rate is 1."""

    control, kind = "GoodExponential", "formula"

    def __init__(self, rate):
        super().__init__(1 / rate)


@distcheck.implements("Binomial")
class BinomialCdfExcludesK(correct.GoodBinomial):
    """cdf and logcdf give P(X < k); shows at every count."""

    control, kind = "GoodBinomial", "formula"

    def cdf(self, x):
        return super().cdf(np.ceil(x) - 1)

    def logcdf(self, x):
        return super().logcdf(np.ceil(x) - 1)


@distcheck.implements("Beta")
class BetaVarianceMissingPlusOne(correct.GoodBeta):
    """The variance divides by alpha + beta, not alpha + beta + 1; worst at small parameters."""

    control, kind = "GoodBeta", "formula"

    def variance(self):
        return self.alpha * self.beta / (self.alpha + self.beta) ** 3


@distcheck.implements("Gamma")
class GammaEntropyAddsLogRate(correct.GoodGamma):
    """The entropy adds log(rate), as it would a scale; shows whenever rate is not 1."""

    control, kind = "GoodGamma", "formula"

    def entropy(self):
        return super().entropy() + 2 * math.log(self.rate)


@distcheck.implements("Normal")
class NormalRoundedPi(correct.GoodNormal):
    """The normalizer takes pi as 3.14, so the density is 0.025% too high everywhere."""

    control, kind = "GoodNormal", "formula"

    def logpdf(self, x):
        return -(self._z(x) ** 2) / 2 - math.log(self.sigma * math.sqrt(2 * 3.14))


@distcheck.implements("Uniform")
class UniformVarianceNotSquared(correct.GoodUniform):
    """The variance is width / 12; shows whenever the width is not 1."""

    control, kind = "GoodUniform", "formula"

    def variance(self):
        return self.width / 12


@distcheck.implements("Bernoulli")
class BernoulliEntropyInBits(correct.GoodBernoulli):
    """The entropy is in bits while logpmf is in nats; shows for 0 < p < 1."""

    control, kind = "GoodBernoulli", "formula"

    def entropy(self):
        return super().entropy() / math.log(2)


# Boundary


@distcheck.implements("Bernoulli")
class BernoulliNanAtCertainty(correct.GoodBernoulli):
    """logpmf multiplies 0 by log(0), so the certain outcome is NaN at p = 0 and p = 1."""

    control, kind = "GoodBernoulli", "boundary"

    def logpmf(self, x):
        k = floats(x)
        return np.where(is_count(k, 1), k * np.log(self.p) + (1 - k) * np.log1p(-self.p), -np.inf)


@distcheck.implements("Beta")
class BetaNanAtEdgeWithUnitParameter(correct.GoodBeta):
    """The density is NaN at x = 0 when alpha is 1, and at x = 1 when beta is 1."""

    control, kind = "GoodBeta", "boundary"

    def logpdf(self, x):
        x = floats(x)
        kernel = (self.alpha - 1) * np.log(x) + (self.beta - 1) * np.log1p(-x)
        at_edge = kernel - special.betaln(self.alpha, self.beta)
        return np.where((x == 0) | (x == 1), at_edge, super().logpdf(x))


@distcheck.implements("Exponential")
class ExponentialDensityBelowZero(correct.GoodExponential):
    """The density has no support check, so it is positive at every x < 0."""

    control, kind = "GoodExponential", "boundary"

    def logpdf(self, x):
        return math.log(self.rate) - self.rate * floats(x)


@distcheck.implements("Poisson")
class PoissonMassAtNonIntegers(correct.GoodPoisson):
    """The gamma function interpolates the pmf, so non-integers have mass."""

    control, kind = "GoodPoisson", "boundary"

    def logpmf(self, x):
        k = floats(x)
        smooth = special.xlogy(k, self.rate) - self.rate - special.gammaln(k + 1)
        return np.where((k > 0) & (k != np.floor(k)), smooth, super().logpmf(k))


@distcheck.implements("Uniform")
class UniformCdfExceedsOne(correct.GoodUniform):
    """The cdf is clamped below but not above, so it exceeds 1 past `high`."""

    control, kind = "GoodUniform", "boundary"

    def cdf(self, x):
        return np.maximum((floats(x) - self.low) / self.width, 0)


@distcheck.implements("Categorical")
class CategoricalEntropyNanWithEmptyCategory(correct.GoodCategorical):
    """The entropy is NaN when any category has probability 0."""

    control, kind = "GoodCategorical", "boundary"

    def entropy(self):
        return -(self.probs * np.log(self.probs)).sum()


@distcheck.implements("Binomial")
class BinomialCdfNanAboveN(correct.GoodBinomial):
    """The incomplete beta function gets a negative argument, so the cdf is NaN from n + 1 on."""

    control, kind = "GoodBinomial", "boundary"

    def cdf(self, x):
        k = np.floor(floats(x))
        return np.where(k > self.n, special.betainc(self.n - k, k + 1, 1 - self.p), super().cdf(k))


# Regime


@distcheck.implements("Gamma")
class GammaSmallShapeBoostInverted(correct.GoodGamma):
    """For shape < 1 the sampler multiplies by U**shape where it needs U**(1 / shape)."""

    control, kind = "GoodGamma", "regime"

    def sample(self, n, rng):
        if self.shape >= 1:
            return super().sample(n, rng)
        return rng.standard_gamma(self.shape + 1, n) * rng.random(n) ** self.shape / self.rate


@distcheck.implements("Binomial")
class BinomialNormalCdfForLargeN(correct.GoodBinomial):
    """For n > 1000 the cdf and sf are a normal approximation."""

    control, kind = "GoodBinomial", "regime"

    def _tail(self, x, upper):
        exact = super()._tail(x, upper)
        if self.n <= 1000 or self.variance() == 0:
            return exact
        z = (np.floor(x) + 0.5 - self.mean()) / math.sqrt(self.variance())
        return np.where((x >= 0) & (x < self.n), special.ndtr(-z if upper else z), exact)


@distcheck.implements("Poisson")
class PoissonPmfUnderflowsAtLargeRate(correct.GoodPoisson):
    """pmf scales P(0) = exp(-rate), which underflows, so all mass vanishes for rate > 745."""

    control, kind = "GoodPoisson", "regime"

    def pmf(self, x):
        log_ratio_to_zero = self.logpmf(x) + self.rate
        return np.exp(np.log(np.exp(-self.rate)) + log_ratio_to_zero)


@distcheck.implements("Binomial")
class BinomialSamplerForgetsToReflect(correct.GoodBinomial):
    """For p > 0.5 the sampler counts failures and never turns them back into successes."""

    control, kind = "GoodBinomial", "regime"

    def sample(self, n, rng):
        return rng.binomial(self.n, min(self.p, 1 - self.p), n)


@distcheck.implements("Beta")
class BetaNormalizerOverflows(correct.GoodBeta):
    """The normalizer is a ratio of gamma functions, which overflows for alpha + beta > 171."""

    control, kind = "GoodBeta", "regime"

    def logpdf(self, x):
        x, a, b = floats(x), self.alpha, self.beta
        normalizer = special.gamma(a) * special.gamma(b) / special.gamma(a + b)
        inside = special.xlogy(a - 1, x) + special.xlog1py(b - 1, -x) - np.log(normalizer)
        return np.where((x < 0) | (x > 1), -np.inf, inside)


@distcheck.implements("Poisson")
class PoissonNormalSamplerTooEarly(correct.GoodPoisson):
    """For rate > 30 the draws are rounded normals, which lack the skew."""

    control, kind = "GoodPoisson", "regime"

    def sample(self, n, rng):
        if self.rate <= 30:
            return super().sample(n, rng)
        return np.rint(rng.normal(self.rate, math.sqrt(self.rate), n)).clip(0).astype(np.int64)


@distcheck.implements("Normal")
class NormalSigmaFloor(correct.GoodNormal):
    """sigma is silently raised to 0.001, so every method is wrong below that."""

    control, kind = "GoodNormal", "regime"

    def __init__(self, mu, sigma):
        super().__init__(mu, max(sigma, 1e-3))


@distcheck.implements("Gamma")
class GammaBareStirlingInBand(correct.GoodGamma):
    """For 25 <= shape < 80 the normalizer is Stirling's formula without its 1 / (12 shape)."""

    control, kind = "GoodGamma", "regime"

    def logpdf(self, x):
        a = self.shape
        if not 25 <= a < 80:
            return super().logpdf(x)
        stirling = (a - 0.5) * math.log(a) - a + LOG_2PI / 2
        return super().logpdf(x) + special.gammaln(a) - stirling


@distcheck.implements("MultivariateNormal")
class MultivariateNormalHalfLogDeterminant(correct.GoodMultivariateNormal):
    """From dimension 4 on, the log determinant is that of the Cholesky factor, not doubled."""

    control, kind = "GoodMultivariateNormal", "regime"

    def _log_determinant(self):
        if self.dim <= 3:
            return super()._log_determinant()
        return np.log(np.diag(self.factor)).sum()


# Tail


@distcheck.implements("Normal")
class NormalSfAsOneMinusCdf(correct.GoodNormal):
    """sf is 1 - cdf, which loses its digits past 7 sigma and is 0 past 8.3."""

    control, kind = "GoodNormal", "tail"

    def sf(self, x):
        return 1 - self.cdf(x)


@distcheck.implements("Gamma")
class GammaLogcdfAsLogOfCdf(correct.GoodGamma):
    """logcdf is log(cdf): -inf where the cdf underflows and 0 where it rounds to 1."""

    control, kind = "GoodGamma", "tail"

    def logcdf(self, x):
        return np.log(self.cdf(x))


@distcheck.implements("Exponential")
class ExponentialClippedPpf(correct.GoodExponential):
    """ppf clips q to [1e-7, 1 - 1e-7], so more extreme quantiles are all the same."""

    control, kind = "GoodExponential", "tail"

    def ppf(self, q):
        return super().ppf(np.clip(q, 1e-7, 1 - 1e-7))


@distcheck.implements("Normal")
class NormalHandbookErf(correct.GoodNormal):
    """cdf and sf use Abramowitz and Stegun 7.1.26: 1e-7 absolute, but 0.2% off at 5 sigma."""

    control, kind = "GoodNormal", "tail"

    def _tail(self, x, upper):
        z = -self._z(x) if upper else self._z(x)
        t = 1 / (1 + 0.3275911 * np.abs(z) / math.sqrt(2))
        coefficients = [1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592, 0]
        small = np.polyval(coefficients, t) * np.exp(-(z**2) / 2) / 2
        return np.where(z < 0, small, 1 - small)


@distcheck.implements("Beta")
class BetaIsfThroughPpf(correct.GoodBeta):
    """isf is ppf(1 - q), which is 1 for every q below 1e-16; shows when beta is large."""

    control, kind = "GoodBeta", "tail"

    def isf(self, q):
        return self.ppf(1 - floats(q))


@distcheck.implements("Binomial")
class BinomialLogpmfAsLogOfPmf(correct.GoodBinomial):
    """logpmf is log(pmf), so possible counts get -inf once their mass is below 1e-323."""

    control, kind = "GoodBinomial", "tail"

    def logpmf(self, x):
        return np.log(np.exp(super().logpmf(x)))


# Sampler


@distcheck.implements("Normal")
class NormalSamplerOnePercentWide(correct.GoodNormal):
    """The draws' standard deviation is 1% too large at all parameters."""

    control, kind = "GoodNormal", "sampler"

    def sample(self, n, rng):
        return rng.normal(self.mu, 1.01 * self.sigma, n)


@distcheck.implements("Normal")
class NormalIrwinHallSampler(correct.GoodNormal):
    """Draws are a sum of 12 uniforms: right mean and variance, but light tails."""

    control, kind = "GoodNormal", "sampler"

    def sample(self, n, rng):
        return self.mu + self.sigma * (sum(rng.random(n) for _ in range(12)) - 6)


@distcheck.implements("Exponential")
class ExponentialSamplerClippedTail(correct.GoodExponential):
    """The uniform is kept above 1e-4 to avoid log(0), so no draw exceeds 9.2 / rate."""

    control, kind = "GoodExponential", "sampler"

    def sample(self, n, rng):
        return -np.log(np.maximum(rng.random(n), 1e-4)) / self.rate


@distcheck.implements("Categorical")
class CategoricalNeverDrawsLast(correct.GoodCategorical):
    """The index is clamped one too low, so the last category's draws go to its neighbour."""

    control, kind = "GoodCategorical", "sampler"

    def sample(self, n, rng):
        return np.minimum(super().sample(n, rng), max(len(self.probs) - 2, 0))


@distcheck.implements("Gamma")
class GammaWrongSqueezeConstant(correct.GoodGamma):
    """The squeeze has 0.00331 for 0.0331 and accepts too many small draws; worst near shape 1."""

    control, kind = "GoodGamma", "sampler"

    def sample(self, n, rng):
        draws = correct.marsaglia_tsang(self.shape, n, rng, lambda z: 1 - 0.00331 * z**4)
        return draws / self.rate


@distcheck.implements("Dirichlet")
class DirichletSamplerUnderflowsToNan(correct.GoodDirichlet):
    """Normalised gammas are 0 / 0 when all underflow; shows when sum(alpha) is below about 0.01."""

    control, kind = "GoodDirichlet", "sampler"

    def sample(self, n, rng):
        gammas = rng.standard_gamma(self.alpha, (n, len(self.alpha)))
        return gammas / gammas.sum(axis=-1, keepdims=True)


@distcheck.implements("Beta")
class BetaSamplerRounded(correct.GoodBeta):
    """Draws are rounded to 3 decimals, which shows as ties and as exact zeros."""

    control, kind = "GoodBeta", "sampler"

    def sample(self, n, rng):
        return super().sample(n, rng).round(3)


@distcheck.implements("Poisson")
class PoissonSamplerRareZeros(correct.GoodPoisson):
    """One draw in 10,000 is left at 0, as by a loop that gives up; shows for rate above 8."""

    control, kind = "GoodPoisson", "sampler"

    def sample(self, n, rng):
        return np.where(rng.random(n) < 1e-4, 0, super().sample(n, rng))


# Dependence


@distcheck.implements("Normal")
class NormalAntitheticPairs(correct.GoodNormal):
    """Every second draw mirrors the one before it; the marginal is right."""

    control, kind = "GoodNormal", "dependence"

    def sample(self, n, rng):
        z = rng.standard_normal((n + 1) // 2)
        return self.mu + self.sigma * np.column_stack([z, -z]).ravel()[:n]


@distcheck.implements("Exponential")
class ExponentialAutocorrelated(correct.GoodExponential):
    """Draws come from an AR(1) chain with correlation 0.05; the marginal is right."""

    control, kind = "GoodExponential", "dependence"

    def sample(self, n, rng):
        rho = 0.05
        shocks = rng.standard_normal(n + 1)
        shocks[1:] *= math.sqrt(1 - rho**2)
        chain = signal.lfilter([1], [1, -rho], shocks)[1:]
        return -special.log_ndtr(chain) / self.rate


@distcheck.implements("Gamma")
class GammaRepeatsItsBuffer(correct.GoodGamma):
    """A buffer of 16,384 draws is never refilled, so longer samples repeat it."""

    control, kind = "GoodGamma", "dependence"

    def sample(self, n, rng):
        return np.resize(super().sample(min(n, 16384), rng), n)


@distcheck.implements("Beta")
class BetaIgnoresRng(correct.GoodBeta):
    """Draws come from a global generator, so equal seeds give different samples."""

    control, kind = "GoodBeta", "dependence"
    _global_rng = np.random.default_rng(0)

    def sample(self, n, rng):
        return super().sample(n, self._global_rng)


# Multivariate


@distcheck.implements("MultivariateNormal")
class MultivariateNormalUpperCholesky(correct.GoodMultivariateNormal):
    """The sampler multiplies by the upper factor; shows unless the covariance is diagonal."""

    control, kind = "GoodMultivariateNormal", "multivariate"

    def sample(self, n, rng):
        return self.mu + rng.standard_normal((n, self.dim)) @ self.factor


@distcheck.implements("Dirichlet")
class DirichletFromNormalisedUniforms(correct.GoodDirichlet):
    """Draws are normalised powers of uniforms, which is wrong even for alpha = (1, ..., 1)."""

    control, kind = "GoodDirichlet", "multivariate"

    def sample(self, n, rng):
        return special.softmax(np.log1p(-rng.random((n, len(self.alpha)))) / self.alpha, axis=-1)


@distcheck.implements("Multinomial")
class MultinomialCovarianceSign(correct.GoodMultinomial):
    """The covariance is positive off the diagonal."""

    control, kind = "GoodMultinomial", "multivariate"

    def covariance(self):
        return np.abs(super().covariance())


@distcheck.implements("MultivariateNormal")
class MultivariateNormalDensityDiagonalOnly(correct.GoodMultivariateNormal):
    """The density ignores correlations; shows unless the covariance is diagonal."""

    control, kind = "GoodMultivariateNormal", "multivariate"

    def logpdf(self, x):
        return correct.GoodMultivariateNormal(self.mu, np.diag(self.variance())).logpdf(x)


@distcheck.implements("Multinomial")
class MultinomialIndependentBinomials(correct.GoodMultinomial):
    """Each count is drawn on its own: right marginals, but the rows do not sum to n."""

    control, kind = "GoodMultinomial", "multivariate"

    def sample(self, n, rng):
        return rng.binomial(self.n, np.minimum(self.probs, 1), (n, len(self.probs)))


# Array


@distcheck.implements("Normal")
class NormalLogpdfCentresInPlace(correct.GoodNormal):
    """logpdf subtracts mu from the caller's array; shows whenever mu is not 0."""

    control, kind = "GoodNormal", "array"

    def logpdf(self, x):
        x = np.require(x, dtype=float, requirements="W")
        x -= self.mu
        return -((x / self.sigma) ** 2 + LOG_2PI) / 2 - math.log(self.sigma)


@distcheck.implements("Gamma")
class GammaOneBadPointSpoilsAll(correct.GoodGamma):
    """One negative element makes the log density -inf for the whole array."""

    control, kind = "GoodGamma", "array"

    def logpdf(self, x):
        if np.any(floats(x) < 0):
            return np.full(np.shape(x), -np.inf)
        return super().logpdf(x)


@distcheck.implements("Poisson")
class PoissonCdfAssumesSortedInput(correct.GoodPoisson):
    """The cdf is forced to rise along the array, which is wrong unless x is sorted."""

    control, kind = "GoodPoisson", "array"

    def cdf(self, x):
        values = super().cdf(x)
        return np.maximum.accumulate(values.ravel()).reshape(values.shape)


# Update


@distcheck.updates("Beta-Bernoulli")
@fault("good_beta_bernoulli", "update")
def beta_bernoulli_counts_trials_as_failures(prior, data):
    """beta grows by the number of trials; shows with any success."""
    return {"alpha": prior["alpha"] + data.sum(), "beta": prior["beta"] + len(data)}


@distcheck.updates("Normal-Normal")
@fault("good_normal_normal", "update")
def normal_normal_noise_sd_as_variance(prior, data, sigma):
    """The noise sd is used as a variance; shows whenever it is not 1."""
    return correct.good_normal_normal(prior, data, math.sqrt(sigma))


@distcheck.updates("Gamma-Poisson")
@fault("good_gamma_poisson", "update")
def gamma_poisson_nan_without_data(prior, data):
    """The total is computed as n times the mean, which is NaN for empty data."""
    return {"shape": prior["shape"] + len(data) * data.mean(), "rate": prior["rate"] + len(data)}


@distcheck.updates("Dirichlet-Categorical")
@fault("good_dirichlet_categorical", "update")
def dirichlet_categorical_counts_repeats_once(prior, data):
    """Fancy-indexed += adds 1 per distinct category; shows when a category repeats."""
    alpha = np.array(prior["alpha"], dtype=float)
    alpha[data.astype(int)] += 1
    return {"alpha": alpha}


@distcheck.updates("Gamma-Normal")
@fault("good_gamma_normal", "update")
def gamma_normal_centres_on_sample_mean(prior, data, mu):
    """Squares are taken about the sample mean instead of the known mean; shows with any data."""
    return correct.good_gamma_normal(prior, data, data.mean() if len(data) else mu)


# Families outside the catalog


@correct.kumaraswamy
class KumaraswamyDensityMissingB(correct.GoodKumaraswamy):
    """The density lacks its factor b, so it integrates to 1 / b."""

    control, kind = "GoodKumaraswamy", "own-family"

    def logpdf(self, x):
        return super().logpdf(x) - math.log(self.b)


@correct.zero_inflated_poisson
class ZeroInflatedPoissonVarianceEqualsMean(correct.GoodZeroInflatedPoisson):
    """The variance ignores the extra zeros' spread; shows for 0 < inflation < 1."""

    control, kind = "GoodZeroInflatedPoisson", "own-family"

    def variance(self):
        return self.mean()


@correct.normal_mixture
class NormalMixtureAveragesItsDraws(correct.GoodNormalMixture):
    """A draw is the weighted average of both components: right mean, but a single normal."""

    control, kind = "GoodNormalMixture", "own-family"

    def sample(self, n, rng):
        return self._mix(self.first.sample(n, rng), self.second.sample(n, rng))


@correct.lomax
class LomaxVarianceNegativeWhenInfinite(correct.GoodLomax):
    """The variance formula is used for 1 < shape < 2 too, where it is negative."""

    control, kind = "GoodLomax", "own-family"

    def variance(self):
        if self.shape <= 1 or self.shape == 2:
            return math.inf
        return self.mean() ** 2 * self.shape / (self.shape - 2)


@correct.lomax
class LomaxSamplerCapped(correct.GoodLomax):
    """Draws are capped at 1000 times the scale; shows in the heavy tails of shape < 1.5."""

    control, kind = "GoodLomax", "own-family"

    def sample(self, n, rng):
        return np.minimum(super().sample(n, rng), 1000 * self.scale)
