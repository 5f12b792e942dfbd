"""Tails in mpmath by plain sums and quadrature, where its own functions give up at large shapes."""

from mpmath import mp

LARGE = 2000


def normal_cdf(z):
    if abs(z) < 1e6:
        return mp.ncdf(z)
    smaller = mp.gammainc(0.5, z * z / 2, regularized=True) / 2 if mp.isfinite(z) else mp.zero
    return smaller if z < 0 else 1 - smaller


def outward_sum(term, start, end, step):
    """The sum from `start` towards `end` of terms that fall, until they no longer count."""
    total, k = mp.zero, start
    while (end - k) * step >= 0:
        last = term(k)
        total, k = total + last, k + step
        if last <= total * mp.eps:
            break
    return total


def zeta_from(s, start):
    """mpmath's Hurwitz zeta function is accurate only absolutely."""
    if s > 4 * start:
        return outward_sum(lambda k: k**-s, start, mp.inf, 1) if s > mp.prec / 4 else _padded_zeta(s, start)
    return _padded_zeta(s, start) if start < 100 * s + mp.prec else _asymptotic_zeta(s, start)


def _padded_zeta(s, start):
    with mp.extraprec(int(s * mp.log(start, 2))):
        return mp.zeta(s, start)


def _asymptotic_zeta(s, start):
    corrections = (
        mp.bernoulli(k) / mp.factorial(k) * mp.rf(s, k - 1) / start ** (k - 1)
        for k in range(2, mp.prec // 2, 2)
    )
    return start**-s * (start / (s - 1) + 0.5 + mp.fsum(corrections))


def _series(ratio):
    """1 + ratio(0) + ratio(0) ratio(1) + ..."""
    total = term = mp.one
    k = 0
    while term > total * mp.eps:
        term *= ratio(k)
        total, k = total + term, k + 1
    return total


def _integral(log_density, slope, bend):
    """Of a log-concave density over s > 0, where it starts with this slope and curvature."""
    width, top = 1 / (slope + mp.sqrt(bend)), log_density(0)
    cuts = [0, 4, 16, 64, 256]
    return (
        mp.quad(lambda u: mp.exp(log_density(u * width) - top), cuts, method="gauss-legendre")
        * width
        * mp.exp(top)
    )


def gamma_tails(a, x):
    if x == 0:
        return mp.zero, mp.one
    if a < LARGE:
        return mp.gammainc(a, 0, x, regularized=True), mp.gammainc(a, x, regularized=True)
    sign, norm, log_x = (-1 if x < a else 1), mp.loggamma(a), mp.log(x)
    smaller = _integral(lambda s: a * (log_x + sign * s) - x * mp.exp(sign * s) - norm, abs(x - a), x)
    return (smaller, 1 - smaller) if x < a else (1 - smaller, smaller)


def beta_tails(a, b, x, y=None):
    """Give y = 1 - x where x is too near 1 to tell."""
    y = 1 - x if y is None else y
    if x == 0 or y == 0:
        return mp.mpf(y == 0), mp.mpf(x == 0)
    if x * (b + 1) > y * (a + 1):
        return beta_tails(b, a, y, x)[::-1]
    norm = mp.log(mp.beta(a, b))

    def log_kernel(s):
        return a * (mp.log(x) - s) + b * mp.log(y) - (a + b) * mp.log(y + x * mp.exp(-s)) - norm

    excess = a * y - b * x
    if min(a, b) >= LARGE or (y < 0.01 and excess > 0 and a * y > LARGE):
        lower = _integral(log_kernel, abs(excess), (a + b) * x * y)
    elif y < 0.01:  # the series from this side would crawl, so take the other's complement
        with mp.extraprec(int(2 * a * y + max(0, -mp.log(b, 2)) + 40)):
            series = _series(lambda k: (a + b + k) * y / (b + 1 + k))
            upper = mp.exp(a * mp.log1p(-y)) * y**b / (b * mp.beta(a, b)) * series
            return 1 - upper, upper
    else:
        lower = mp.exp(log_kernel(0)) / a * _series(lambda k: (a + b + k) * x / (a + 1 + k))
    return lower, 1 - lower
