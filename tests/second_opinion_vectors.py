"""The vector families and Categorical in mpmath, written without distcheck, as a second opinion.

`LOGPDF[name](x, **params)` and `ENTROPY[name](**params)` take floats and lists, at mpmath's precision.
"""

import itertools

from mpmath import mp


def shares(weights):
    return [mp.mpf(weight) / mp.fsum(weights) for weight in weights]


def arrangements(x):
    return mp.factorial(mp.fsum(x)) / mp.fprod(mp.factorial(count) for count in x)


def beta(alpha):
    return mp.fprod(mp.gamma(a) for a in alpha) / mp.gamma(mp.fsum(alpha))


def categorical(x, probs):
    return mp.log(shares(probs)[int(x)] if x in range(len(probs)) else 0)


def multinomial(x, n, probs):
    return mp.log(arrangements(x) * mp.fprod(p ** int(k) for p, k in zip(shares(probs), x, strict=True)))


def dirichlet(x, alpha):
    return mp.log(mp.fprod(mp.power(v, mp.mpf(a) - 1) for v, a in zip(x, alpha, strict=True)) / beta(alpha))


def dirichlet_multinomial(x, n, alpha):
    return mp.log(
        arrangements(x) * beta([mp.mpf(a) + k for a, k in zip(alpha, x, strict=True)]) / beta(alpha)
    )


def multivariate_normal(x, mu, cov):
    """One Normal density along each principal axis."""
    variances, axes = mp.eigsy(mp.matrix(cov))
    along = axes.T * (mp.matrix(list(x)) - mp.matrix(mu))
    return mp.fsum(mp.log(mp.npdf(z, 0, mp.sqrt(v))) for z, v in zip(along, variances, strict=True))


def wishart(x, df, scale):
    x, scale, half, d = mp.matrix([list(row) for row in x]), mp.matrix(scale), mp.mpf(df) / 2, len(scale)
    ratio = mp.inverse(scale) * x / 2
    gamma = mp.pi ** (mp.mpf(d * (d - 1)) / 4) * mp.fprod(mp.gamma(half - mp.mpf(j) / 2) for j in range(d))
    kernel = mp.det(ratio) ** half * mp.exp(-mp.fsum(ratio[i, i] for i in range(d)))
    return mp.log(kernel / gamma / mp.det(x) ** (mp.mpf(d + 1) / 2))


def normal_inverse_gamma(x, mu, count, shape, scale):
    """The gamma density of 1 / v with its Jacobian, times a Normal one."""
    t = mp.mpf(scale) / x[1]
    return mp.log(
        t**shape * mp.exp(-t) / mp.gamma(shape) / x[1] * mp.npdf(x[0], mu, mp.sqrt(x[1] / mp.mpf(count)))
    )


def summed_entropy(logs):
    return -mp.fsum(log * mp.exp(log) for log in logs if mp.isfinite(log))


def outcomes(n, size):
    heads = itertools.product(range(n + 1), repeat=size - 1)
    return [(*head, n - sum(head)) for head in heads if sum(head) <= n]


def gamma_entropy(shape):
    return shape + mp.loggamma(shape) + (1 - mp.mpf(shape)) * mp.digamma(shape)


def dirichlet_entropy(alpha):
    """Independent Gammas are their total times an independent Dirichlet."""
    total = mp.fsum(alpha)
    return mp.fsum(map(gamma_entropy, alpha)) - gamma_entropy(total) - (len(alpha) - 1) * mp.digamma(total)


def wishart_entropy(df, scale):
    """The entropy of Bartlett's independent terms, plus the mean log Jacobian."""
    d = len(scale)
    shapes = [(mp.mpf(df) - i) / 2 for i in range(d)]
    squares = mp.fsum(gamma_entropy(shape) + mp.log(2) for shape in shapes)
    normals = d * (d - 1) * mp.log(2 * mp.pi * mp.e) / 4
    jacobian = mp.fsum((d - 1 - i) * (mp.digamma(shape) + mp.log(2)) / 2 for i, shape in enumerate(shapes))
    return squares + normals + jacobian + (d + 1) * mp.log(mp.det(mp.matrix(scale))) / 2


def normal_inverse_gamma_entropy(mu, count, shape, scale):
    """That of a Gamma and a standard Normal, plus the mean log Jacobian."""
    log_t, log_v = mp.digamma(shape), mp.log(scale) - mp.digamma(shape)
    return gamma_entropy(shape) + mp.log(2 * mp.pi * mp.e) / 2 + log_v - log_t + (log_v - mp.log(count)) / 2


LOGPDF = {
    "Categorical": categorical,
    "Multinomial": multinomial,
    "Dirichlet": dirichlet,
    "DirichletMultinomial": dirichlet_multinomial,
    "MultivariateNormal": multivariate_normal,
    "NormalInverseGamma": normal_inverse_gamma,
    "Wishart": wishart,
}

ENTROPY = {
    "Categorical": lambda probs: summed_entropy(mp.log(p) for p in shares(probs)),
    "Multinomial": lambda n, probs: summed_entropy(multinomial(x, n, probs) for x in outcomes(n, len(probs))),
    "Dirichlet": dirichlet_entropy,
    "DirichletMultinomial": lambda n, alpha: summed_entropy(
        dirichlet_multinomial(x, n, alpha) for x in outcomes(n, len(alpha))
    ),
    "MultivariateNormal": lambda mu, cov: mp.log(mp.det(2 * mp.pi * mp.e * mp.matrix(cov))) / 2,
    "NormalInverseGamma": normal_inverse_gamma_entropy,
    "Wishart": wishart_entropy,
}
