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
    kernel = mp.det(ratio) ** half * mp.exp(-mp.fsum(ratio[i, i] for i in range(d)))
    return mp.log(kernel / multivariate_gamma(half, d) / mp.det(x) ** (mp.mpf(d + 1) / 2))


def normal_inverse_gamma(x, mu, count, shape, scale):
    """The gamma density of 1 / v with its Jacobian, times a Normal one."""
    t = mp.mpf(scale) / x[1]
    return mp.log(
        t**shape * mp.exp(-t) / mp.gamma(shape) / x[1] * mp.npdf(x[0], mu, mp.sqrt(x[1] / mp.mpf(count)))
    )


def multivariate_gamma(a, d):
    return mp.pi ** (mp.mpf(d * (d - 1)) / 4) * mp.fprod(mp.gamma(a - mp.mpf(j) / 2) for j in range(d))


def multivariate_t(x, mu, shape, df):
    if df == mp.inf:
        return multivariate_normal(x, mu, shape)
    offset, shape, df, d = mp.matrix(list(x)) - mp.matrix(mu), mp.matrix(shape), mp.mpf(df), len(mu)
    kernel = (1 + (offset.T * shape**-1 * offset)[0] / df) ** (-(df + d) / 2)
    return mp.log(kernel * mp.rf(df / 2, mp.mpf(d) / 2) / mp.sqrt(mp.det(df * mp.pi * shape)))


def matrix_normal(x, mu, rows, columns):
    offset, u, v = mp.matrix(x) - mp.matrix(mu), mp.matrix(rows), mp.matrix(columns)
    form = v**-1 * offset.T * u**-1 * offset
    volume = (2 * mp.pi) ** (u.rows * v.rows) * mp.det(u) ** v.rows * mp.det(v) ** u.rows
    return -(mp.fsum(form[i, i] for i in range(v.rows)) + mp.log(volume)) / 2


def matrix_t(x, mu, rows, columns, df):
    """Gupta and Nagar's form, with the determinant taken on the side of the rows."""
    offset, u, v = mp.matrix(x) - mp.matrix(mu), mp.matrix(rows), mp.matrix(columns)
    n, p = u.rows, v.rows
    power = (mp.mpf(df) + n + p - 1) / 2
    kernel = mp.det(mp.eye(n) + u**-1 * offset * v**-1 * offset.T) ** -power
    gammas = multivariate_gamma(power, n) / multivariate_gamma(power - mp.mpf(p) / 2, n)
    return mp.log(kernel * gammas / mp.sqrt(mp.pi ** (n * p) * mp.det(u) ** p * mp.det(v) ** n))


def inverse_wishart(x, df, scale):
    """The Wishart density of the inverse, with its Jacobian."""
    x, scale = mp.matrix(x), mp.matrix(scale)
    return wishart((x**-1).tolist(), df, (scale**-1).tolist()) - (x.rows + 1) * mp.log(mp.det(x))


def lkj_volume(dimension, eta):
    """The integral of det ** (eta - 1), from the ratio of a Wishart's constant to those of its diagonal."""
    half = mp.mpf(eta) + mp.mpf(dimension - 1) / 2
    return multivariate_gamma(half, dimension) / mp.gamma(half) ** dimension


def lkj(x, dimension, eta):
    return (mp.mpf(eta) - 1) * mp.log(mp.det(mp.matrix(x))) - mp.log(lkj_volume(dimension, eta))


def lkj_cholesky(x, dimension, eta):
    factor = mp.matrix(x)
    jacobian = mp.fprod(factor[i, i] ** (dimension - 1 - i) for i in range(dimension))
    return lkj((factor * factor.T).tolist(), dimension, eta) + mp.log(jacobian)


def sphere_volume(kappa, d):
    half = mp.mpf(d) / 2
    if not kappa:
        return 2 * mp.pi**half / mp.gamma(half)
    return (2 * mp.pi) ** half * mp.besseli(half - 1, kappa) / mp.mpf(kappa) ** (half - 1)


def von_mises_fisher(x, mu, kappa):
    return kappa * mp.fdot(mu, x) - mp.log(sphere_volume(kappa, len(mu)))


def multivariate_hypergeometric(x, colors, n):
    return mp.log(mp.fprod(map(mp.binomial, colors, x)) / mp.binomial(sum(colors), n))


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


def by_slope(log_volume, power):
    """The entropy of kernel ** power / volume. The slope of the log volume is the mean log kernel."""
    return log_volume(mp.mpf(power)) - power * mp.diff(log_volume, mp.mpf(power))


def matrix_normal_entropy(mu, rows, columns):
    return mp.mpf(len(rows) * len(columns)) / 2 - matrix_normal(mu, mu, rows, columns)


def matrix_t_entropy(mu, rows, columns, df):
    rest = len(rows) + len(columns) - 1
    return by_slope(lambda power: -matrix_t(mu, mu, rows, columns, power - rest), mp.mpf(df) + rest)


def multivariate_t_entropy(mu, shape, df):
    if df == mp.inf:
        return ENTROPY["MultivariateNormal"](mu, shape)
    return matrix_t_entropy([[entry] for entry in mu], shape, [[df]], df)


def inverse_wishart_entropy(df, scale):
    """That of the inverse, plus the mean log Jacobian."""
    d, inverse = len(scale), mp.matrix(scale) ** -1
    mean_log_det = mp.fsum(mp.digamma((mp.mpf(df) - i) / 2) for i in range(d)) + mp.log(mp.det(2 * inverse))
    return wishart_entropy(df, inverse.tolist()) - (d + 1) * mean_log_det


def lkj_entropy(dimension, eta):
    return by_slope(lambda power: mp.log(lkj_volume(dimension, power + 1)), mp.mpf(eta) - 1)


def lkj_cholesky_entropy(dimension, eta):
    """The square of diagonal entry i is a chi-squared variable's share of one with i more degrees."""
    half = mp.mpf(eta) + mp.mpf(dimension - 1) / 2
    mean_logs = [(mp.digamma(half - mp.mpf(i) / 2) - mp.digamma(half)) / 2 for i in range(dimension)]
    return lkj_entropy(dimension, eta) - mp.fdot(range(dimension - 1, -1, -1), mean_logs)


def von_mises_fisher_entropy(mu, kappa):
    half = mp.mpf(len(mu)) / 2
    mean_cosine = mp.besseli(half, kappa) / mp.besseli(half - 1, kappa) if kappa else 0
    return mp.log(sphere_volume(kappa, len(mu))) - kappa * mean_cosine


LOGPDF = {
    "MultivariateT": multivariate_t,
    "MatrixNormal": matrix_normal,
    "MatrixT": matrix_t,
    "InverseWishart": inverse_wishart,
    "LKJ": lkj,
    "LKJCholesky": lkj_cholesky,
    "VonMisesFisher": von_mises_fisher,
    "MultivariateHypergeometric": multivariate_hypergeometric,
    "Categorical": categorical,
    "Multinomial": multinomial,
    "Dirichlet": dirichlet,
    "DirichletMultinomial": dirichlet_multinomial,
    "MultivariateNormal": multivariate_normal,
    "NormalInverseGamma": normal_inverse_gamma,
    "Wishart": wishart,
}

ENTROPY = {
    "MultivariateT": multivariate_t_entropy,
    "MatrixNormal": matrix_normal_entropy,
    "MatrixT": matrix_t_entropy,
    "InverseWishart": inverse_wishart_entropy,
    "LKJ": lkj_entropy,
    "LKJCholesky": lkj_cholesky_entropy,
    "VonMisesFisher": von_mises_fisher_entropy,
    "MultivariateHypergeometric": lambda colors, n: summed_entropy(
        multivariate_hypergeometric(x, colors, n) for x in outcomes(n, len(colors))
    ),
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
