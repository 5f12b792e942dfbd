"""More of SciPy's families, as densities in mpmath that share nothing with distcheck.

    law = scipy_opinion("burr12", c=3, d=2)

Each density follows SciPy's documentation, in SciPy's parameters or in those of its recipe. Every tail and
statistic is then a quadrature or a sum, so these are slow, and serve only to check findings.
"""

import itertools
from functools import cached_property

from mpmath import besseli, besselk, beta, binomial, cos, exp, expm1, gamma, log, log1p, mp, ncdf, npdf, sqrt

INF = mp.inf
LINE, POSITIVE, UNIT = (-INF, INF), (0, INF), (0, 1)
GRID = [mp.sinh(mp.mpf(step) / 16) for step in range(-200, 201)]
"""Where an integrand is first looked at, in the log of the distance from an end."""
DEPTH = 45
"""An integrand is left out where its log is this far below its highest value."""
MOST_TERMS = 2000
"""A longer sum goes on as an integral."""


def student(x, df):
    return (1 + x * x / df) ** (-(df + 1) / 2) / sqrt(df) / beta(0.5, df / 2)


def kappa4(x, h, k):
    power = exp(log1p(-k * x) / k) if k else exp(-x)
    return power / (1 - k * x) * (exp(log1p(-h * power) * (1 / h - 1)) if h else exp(-power))


def kappa4_support(h, k):
    top = 1 / k if k > 0 else INF
    if h > 0:
        return (-expm1(-k * log(h)) / k if k else log(h)), top
    return (1 / k if k < 0 else -INF), top


def pearson3(x, skew):
    rate, shape = 2 / skew, 4 / skew**2
    y = rate * x + shape
    return abs(rate) * exp((shape - 1) * log(y) - y - mp.loggamma(shape))


def noncentral_t(x, df, nc):
    spread = df + x * x
    tilt = exp((nc * x) ** 2 / spread / 4 - nc**2 / 2) * mp.pcfd(-df - 1, -nc * x / sqrt(spread))
    return student(x, df) * tilt * gamma(df + 1) / gamma((df + 1) / 2) / 2 ** ((df - 1) / 2)


def double_pareto_lognormal(x, u, s, a, b):
    z = (log(x) - u) / s
    return a * b / (a + b) / x * npdf(z) * sum(ncdf(-t) / npdf(t) for t in (a * s - z, b * s + z))


def skew_t(x, a, b):
    root = sqrt(a + b + x * x)
    near, far = (a + b) / root / (root + abs(x)), 1 + abs(x) / root
    plus, minus = (far, near) if x > 0 else (near, far)
    return plus ** (a + 0.5) * minus ** (b + 0.5)


# Each entry has a density, up to a constant, and a support.
# fmt: off
CONTINUOUS = {
    "abs": (lambda x, mu, sigma: npdf(x, mu, sigma) + npdf(-x, mu, sigma), POSITIVE),
    "alpha": (lambda x, a: npdf(a - 1 / x) / x**2, POSITIVE),
    "argus": (lambda x, chi: x * sqrt(1 - x * x) * exp(-chi**2 * (1 - x * x) / 2), UNIT),
    "burr": (lambda x, c, d: x ** (-c - 1) / (1 + x**-c) ** (d + 1), POSITIVE),
    "burr12": (lambda x, c, d: x ** (c - 1) / (1 + x**c) ** (d + 1), POSITIVE),
    "crystalball": (lambda x, beta, m: exp(-x * x / 2) if x > -beta
                    else exp(-beta**2 / 2) * (m / beta / (m / beta - beta - x)) ** m, LINE),
    "dpareto_lognorm": (double_pareto_lognormal, POSITIVE),
    "exponpow": (lambda x, b: x ** (b - 1) * exp(x**b - exp(x**b)) if x**b < 1e3 else 0, POSITIVE),
    "exponweib": (lambda x, a, c: (-expm1(-(x**c))) ** (a - 1) * exp(-(x**c)) * x ** (c - 1), POSITIVE),
    "foldcauchy": (lambda x, c: 1 / (1 + (x - c) ** 2) + 1 / (1 + (x + c) ** 2), POSITIVE),
    "foldnorm": (lambda x, c: npdf(x - c) + npdf(x + c), POSITIVE),
    "gausshyper": (lambda x, a, b, c, z: x ** (a - 1) * (1 - x) ** (b - 1) * (1 + z * x) ** -c, UNIT),
    "genexpon": (lambda x, a, b, c: (a - b * expm1(-c * x)) * exp(-(a + b) * x - b / c * expm1(-c * x)),
                 POSITIVE),
    "genextreme": (lambda x, c: kappa4(x, 0, c), lambda c: kappa4_support(0, c)),
    "gengamma": (lambda x, a, c: x ** (c * a - 1) * exp(-(x**c)), POSITIVE),
    "genhalflogistic": (lambda x, c: (1 - c * x) ** (1 / c - 1) / (1 + (1 - c * x) ** (1 / c)) ** 2,
                        lambda c: (0, 1 / c)),
    "genhyperbolic": (lambda x, p, a, tilt: exp(a * tilt * x) * besselk(p - 0.5, a * sqrt(1 + x * x))
                      * sqrt(1 + x * x) ** (p - 0.5), LINE),
    "geninvgauss": (lambda x, p, b: x ** (p - 1) * exp(-b * (x + 1 / x) / 2), POSITIVE),
    "genlogistic": (lambda x, c: exp(-x) / (1 + exp(-x)) ** (c + 1), LINE),
    "gennorm": (lambda x, beta: exp(-(abs(x) ** beta)), LINE),
    "genpareto": (lambda x, c: kappa4(x, 1, -c), lambda c: kappa4_support(1, -c)),
    "gibrat": (lambda x: npdf(log(x)) / x, POSITIVE),
    "gompertz": (lambda x, c: exp(x - c * expm1(x)) if x < 1e3 else 0, POSITIVE),
    "halfcauchy": (lambda x: 1 / (1 + x * x), POSITIVE),
    "halfgennorm": (lambda x, beta: exp(-(x**beta)), POSITIVE),
    "invweibull": (lambda x, c: x ** (-c - 1) * exp(-(x**-c)), POSITIVE),
    "jf_skew_t": (skew_t, LINE),
    "johnsonsb": (lambda x, a, b: npdf(a + b * log(x / (1 - x))) / x / (1 - x), UNIT),
    "johnsonsu": (lambda x, a, b: npdf(a + b * mp.asinh(x)) / sqrt(1 + x * x), LINE),
    "kappa3": (lambda x, a: (a + x**a) ** (-1 - 1 / a), POSITIVE),
    "kappa4": (kappa4, kappa4_support),
    "levy": (lambda x: x**-1.5 * exp(-0.5 / x), POSITIVE),
    "levy_l": (lambda x: (-x) ** -1.5 * exp(0.5 / x), (-INF, 0)),
    "lomax": (lambda x, c: (1 + x) ** (-c - 1), POSITIVE),
    "mielke": (lambda x, k, s: x ** (k - 1) / (1 + x**s) ** (1 + k / s), POSITIVE),
    "ncf": (lambda x, dfn, dfd, nc: x ** (dfn / 2 - 1) * (dfd + dfn * x) ** (-(dfn + dfd) / 2)
            * mp.hyp1f1((dfn + dfd) / 2, dfn / 2, nc * dfn * x / 2 / (dfd + dfn * x)), POSITIVE),
    "nct": (noncentral_t, LINE),
    "ncx2": (lambda x, df, nc: x ** (df / 2 - 1) * exp(-x / 2) * mp.hyp0f1(df / 2, nc * x / 4), POSITIVE),
    "norminvgauss": (lambda x, a, tilt: exp(a * tilt * x) * besselk(1, a * sqrt(1 + x * x)) / sqrt(1 + x * x),
                     LINE),
    "pearson3": (pearson3, lambda skew: (-2 / skew, INF) if skew > 0 else (-INF, -2 / skew)),
    "powerlognorm": (lambda x, c, s: npdf(log(x) / s) * ncdf(-log(x) / s) ** (c - 1) / x, POSITIVE),
    "rice": (lambda x, b: x * exp(-x * x / 2) * besseli(0, b * x), POSITIVE),
    "skewcauchy": (lambda x, a: 1 / (1 + (x / (a * mp.sign(x) + 1)) ** 2), LINE),
    "skewnorm": (lambda x, a: npdf(x) * ncdf(a * x) if abs(x) < 1e6 else 0, LINE),
    "truncate": (lambda x, mu, sigma, low, width: npdf(x, mu, sigma),
                 lambda low, width, **_: (low, low + width)),
    "truncate(heavy tail)": (lambda x, df, low: student(x, df), lambda df, low: (low, INF)),
    "truncexpon": (lambda x, b: exp(-x), lambda b: (0, b)),
    "truncpareto": (lambda x, b, c: x ** (-b - 1), lambda b, c: (1, c)),
    "truncweibull_min": (lambda x, c, a, width: x ** (c - 1) * exp(-(x**c)),
                         lambda c, a, width: (a, a + width)),
    "vonmises_line": (lambda x, kappa: exp(kappa * cos(x)), (-mp.pi, mp.pi)),
}
DISCRETE = {
    "betanbinom": (lambda x, n, a, b: binomial(n + x - 1, x) * beta(a + n, b + x) / beta(a, b), POSITIVE),
    "boltzmann": (lambda x, lambda_, N: exp(-lambda_ * x) * expm1(-lambda_) / expm1(-lambda_ * N),
                  lambda lambda_, N: (0, N - 1)),
    "logser": (lambda x, p: -(p**x) / x / log1p(-p), (1, INF)),
    "yulesimon": (lambda x, alpha: alpha * beta(x, alpha + 1), (1, INF)),
    "zipfian": (lambda x, a, n: x**-a / (mp.zeta(a) - mp.zeta(a, n + 1)), lambda a, n: (1, n)),
}
"""These masses total 1."""
# fmt: on
CONTINUOUS["gengamma(negative c)"] = CONTINUOUS["gengamma"]


def from_an_end(function, end, side, reach):
    """The integral over `reach` beside an end, in the log of the distance. It is infinite if it diverges."""

    def weight(u):
        x = mp.fadd(end, side * exp(u), exact=True)
        with mp.workprec(mp.prec + (int(-1.5 * u) if end and u < 0 else 0)):
            return function(x) * exp(u)

    top = log(reach)
    least = -1500 if end else -INF  # Nearer to an end than this, the digits would cost too much.
    grid = [u for u in (GRID if top == INF else [top - u for u in reversed(GRID) if u >= 0]) if u > least]
    sizes = {}
    for u in sorted(grid, key=abs):
        outer = [size for v, size in sizes.items() if v * u > 0][-2:]
        has_vanished = len(outer) == 2 and outer[1] <= min(outer[0], max(sizes.values()) * exp(-1e4))
        sizes[u] = 0 if has_vanished and max(sizes.values()) else abs(weight(u))
    highest = max(sizes.values())
    if not highest:
        return mp.zero
    if top == INF and sizes[grid[-1]] > highest * exp(-DEPTH / 2):
        return mp.sign(weight(grid[-1])) * INF
    kept = [i for i, u in enumerate(grid) if sizes[u] > highest * exp(-DEPTH)]
    cuts = grid[max(kept[0] - 1, 0) : kept[-1] + 2]
    parts = 1 + 64 // len(cuts)
    cuts = [u for a, b in itertools.pairwise(cuts) for u in mp.linspace(a, b, parts + 1)[:-1]] + cuts[-1:]
    return highest * mp.quad(lambda u: weight(u) / highest, cuts, method="gauss-legendre", maxdegree=3)


def integral(function, low, high):
    if not low < high:
        return mp.zero
    if low < 0 < high:
        return integral(function, low, mp.zero) + integral(function, mp.zero, high)
    reach = (high - low) / 2
    return sum(
        from_an_end(function, end, side, reach) for end, side in ((low, 1), (high, -1)) if mp.isfinite(end)
    )


class ByDensity:
    """It has the members of `second_opinion.Opinion`."""

    entropy = None

    def __init__(self, kernel, low, high, discrete):
        self.kernel, self.low, self.high, self.discrete = kernel, mp.mpf(low), mp.mpf(high), discrete

    def _total(self, function, low, high):
        if not self.discrete:
            return integral(function, low, high)
        last = min(high, low + MOST_TERMS)
        near = mp.fsum(function(mp.mpf(x)) for x in range(int(low), int(last) + 1))
        return near + (integral(function, last + 0.5, high + 0.5) if last < high else 0)

    @cached_property
    def constant(self):
        return 1 if self.discrete else self._total(self.kernel, self.low, self.high)

    def logpdf(self, x):
        return log(self.kernel(x) / self.constant) if self.low <= x <= self.high else -INF

    def cdf(self, x):
        x = mp.floor(x) if self.discrete else x
        return self._total(self.kernel, self.low, min(x, self.high)) / self.constant

    def sf(self, x):
        x = mp.floor(x) + 1 if self.discrete else x
        return self._total(self.kernel, max(x, self.low), self.high) / self.constant

    def expect(self, function):
        def weighted(x):
            density = self.kernel(x)
            return density and density * function(x)

        return self._total(weighted, self.low, self.high) / self.constant

    @cached_property
    def mean(self):
        return self.expect(lambda x: x)

    @cached_property
    def variance(self):
        return self.expect(lambda x: (x - self.mean) ** 2) if mp.isfinite(self.mean) else INF


def scipy_opinion(name, **params):
    density, support = (CONTINUOUS | DISCRETE)[name]
    low, high = support(**params) if callable(support) else support
    return ByDensity(lambda x: density(x, **params), low, high, discrete=name in DISCRETE)
