"""The catalog's conjugate pairs: priors and likelihoods whose posterior is of the prior's family.

Making a `Pair` adds it to the catalog. Its `link` gives the likelihood's parameters from the unknown `theta`,
and its `update` is the textbook formula with which a user's update is compared. `constants` picks the
likelihood's other parameters, of which the update is told those that are `known`. The priors have narrow
ranges, so that an unknown drawn from one gives valid, finite data.
"""

import math
from typing import Any

import numpy as np

from distcheck.catalog import families  # noqa: F401
from distcheck.catalog.family import FAMILIES, Array
from distcheck.catalog.relation import Pair
from distcheck.domains import Covariance, Direction, Params, Positive, Real, Relative, Scale, Vector

SHAPE = Positive(0.5, 1e3, single=None)
OTHER_SHAPE = Positive(0.5, 1e3, example=3, single=None)
SCALE = Scale(0.1, 10)
LOCATION = Real(-100, 100, single=None)
COVARIANCE = Covariance(Scale(0.1, 10, example=2))
# Spare degrees of freedom keep a drawn matrix far enough from singular to be inverted.
WISHART = {
    "scale": COVARIANCE,
    "df": Relative(Positive(3, 100, example=4, single=None), origin=lambda earlier: earlier["dim"]),
}

BETA = {"alpha": SHAPE, "beta": OTHER_SHAPE}
# A p near 0 would give waits too long for an integer to hold.
BETA_FOR_WAITS = {"alpha": Positive(2, 1e3, single=None), "beta": Positive(0.5, 100, example=3, single=None)}
GAMMA = {"shape": SHAPE, "rate": SCALE}
DIRICHLET = {"alpha": Vector(SHAPE)}

# The round values from which the constants of a likelihood are picked.
TRIALS = (2, 3, 5, 10, 40)
CENTRES = (-7.0, -1.5, 0.5, 3.0, 12.0)
SPREADS = (0.25, 0.7, 1.5, 3.0, 8.0)
SHAPES = (0.7, 1.5, 2.5, 4.0, 9.0)


def _pick(rng: np.random.Generator, values: tuple[float, ...], size: int | None = None) -> Any:
    return np.asarray(rng.choice(values, size)).tolist()


def _pick_covariance(rng: np.random.Generator, dim: int) -> Any:
    """A covariance whose correlations are the powers of one number, so that it is positive definite."""
    sd, lags = np.array(_pick(rng, SPREADS, dim)), np.abs(np.subtract.outer(range(dim), range(dim)))
    return (np.outer(sd, sd) * _pick(rng, (-0.5, 0.25, 0.75)) ** lags).tolist()


def _add(prior: Params, **gains: Any) -> Params:
    """The prior's parameters that `gains` names, each with its gain added."""
    return {name: np.add(prior[name], gain, dtype=float).tolist() for name, gain in gains.items()}


def _total(data: Array) -> float:
    return math.fsum(data)


def _half_squares(data: Array, mu: float) -> float:
    return _total((np.asarray(data, dtype=float) - mu) ** 2) / 2


def _rows(data: Array, dim: int) -> Array:
    return np.asarray(data, dtype=float).reshape(-1, dim)


def _symmetric(matrix: Array) -> Any:
    return ((matrix + matrix.T) / 2).tolist()


def _update_mean(prior: Params, data: Array, sigma: float) -> Params:
    """The update of a normal mean, written in ratios of deviations so that no variance can overflow."""
    if not len(data):
        return dict(prior)
    error = sigma / math.sqrt(len(data))
    both = math.hypot(prior["sigma"], error)
    mu = (error / both) ** 2 * prior["mu"] + (prior["sigma"] / both) ** 2 * _total(data) / len(data)
    return {"mu": mu, "sigma": prior["sigma"] * (error / both)}


def _update_mean_and_variance(prior: Params, data: Array) -> Params:
    if not len(data):
        return dict(prior)
    size, mean, count = len(data), _total(data) / len(data), prior["count"] + len(data)
    squares = _half_squares(data, mean) + prior["count"] * size / count * (mean - prior["mu"]) ** 2 / 2
    mu = (prior["count"] * prior["mu"] + _total(data)) / count
    return {"mu": mu, **_add(prior, count=size, shape=size / 2, scale=squares)}


def _update_mean_vector(prior: Params, data: Array, cov: Array) -> Params:
    """The update of a mean vector. Its covariance is a product, since the usual difference cancels."""
    if not len(data):
        return dict(prior)
    error = np.divide(cov, len(data))
    gain = np.linalg.solve(prior["cov"] + error, prior["cov"]).T
    mu = prior["mu"] + gain @ (_rows(data, len(error)).mean(0) - prior["mu"])
    return {"mu": mu.tolist(), "cov": _symmetric(gain @ error)}


def _update_precision_matrix(prior: Params, data: Array, mu: Array) -> Params:
    """The update of a Wishart prior. Its scale is inv(inv(scale) + scatter), with no inverse taken."""
    scale, centred = np.array(prior["scale"]), _rows(data, len(mu)) - mu
    shrunk = np.linalg.solve(np.eye(len(mu)) + scale @ centred.T @ centred, scale)
    return {"scale": _symmetric(shrunk), "df": prior["df"] + len(data)}


def _update_covariance_matrix(prior: Params, data: Array, mu: Array) -> Params:
    centred = _rows(data, len(mu)) - mu
    return _add(prior, scale=_symmetric(centred.T @ centred), df=len(data))


def _update_direction(prior: Params, data: Array, kappa: float) -> Params:
    """The update of a mean direction. Directions add up as vectors whose lengths are their kappas."""
    if not len(data):
        return dict(prior)
    resultant = np.multiply(prior["kappa"], prior["mu"]) + kappa * _rows(data, len(prior["mu"])).sum(0)
    length = math.hypot(*resultant)
    return {"mu": (resultant / length).tolist(), "kappa": length}


Pair(
    prior=FAMILIES["Beta"],
    likelihood=FAMILIES["Bernoulli"],
    parameters=BETA,
    link=lambda theta: {"p": theta},
    update=lambda prior, data: _add(prior, alpha=_total(data), beta=len(data) - _total(data)),
)

Pair(
    prior=FAMILIES["Beta"],
    likelihood=FAMILIES["Binomial"],
    parameters=BETA,
    constants=lambda rng, prior: {"n": _pick(rng, TRIALS)},
    known=("n",),
    link=lambda theta, n: {"n": n, "p": theta},
    update=lambda prior, data, n: _add(prior, alpha=_total(data), beta=n * len(data) - _total(data)),
)

Pair(
    prior=FAMILIES["Beta"],
    likelihood=FAMILIES["Geometric"],
    parameters=BETA_FOR_WAITS,
    link=lambda theta: {"p": theta},
    update=lambda prior, data: _add(prior, alpha=len(data), beta=_total(data) - len(data)),
)

Pair(
    prior=FAMILIES["Beta"],
    likelihood=FAMILIES["NegativeBinomial"],
    parameters=BETA_FOR_WAITS,
    constants=lambda rng, prior: {"r": _pick(rng, TRIALS)},
    known=("r",),
    link=lambda theta, r: {"r": r, "p": theta},
    update=lambda prior, data, r: _add(prior, alpha=r * len(data), beta=_total(data)),
)

Pair(
    prior=FAMILIES["Dirichlet"],
    likelihood=FAMILIES["Categorical"],
    parameters=DIRICHLET,
    link=lambda theta: {"probs": theta},
    update=lambda prior, data: _add(prior, alpha=(_rows(data, 1) == np.arange(len(prior["alpha"]))).sum(0)),
)

Pair(
    prior=FAMILIES["Dirichlet"],
    likelihood=FAMILIES["Multinomial"],
    parameters=DIRICHLET,
    constants=lambda rng, prior: {"n": _pick(rng, TRIALS)},
    link=lambda theta, n: {"n": n, "probs": theta},
    update=lambda prior, data: _add(prior, alpha=_rows(data, len(prior["alpha"])).sum(0)),
)

Pair(
    prior=FAMILIES["Gamma"],
    likelihood=FAMILIES["Poisson"],
    parameters=GAMMA | {"shape": Positive(0.5, 50, single=None)},
    link=lambda theta: {"rate": theta},
    update=lambda prior, data: _add(prior, shape=_total(data), rate=len(data)),
)

Pair(
    prior=FAMILIES["Gamma"],
    likelihood=FAMILIES["Exponential"],
    parameters=GAMMA,
    link=lambda theta: {"rate": theta},
    update=lambda prior, data: _add(prior, shape=len(data), rate=_total(data)),
)

Pair(
    prior=FAMILIES["Gamma"],
    likelihood=FAMILIES["Normal"],
    parameters=GAMMA,
    constants=lambda rng, prior: {"mu": _pick(rng, CENTRES)},
    known=("mu",),
    link=lambda theta, mu: {"mu": mu, "sigma": theta**-0.5},
    update=lambda prior, data, mu: _add(prior, shape=len(data) / 2, rate=_half_squares(data, mu)),
)

Pair(
    prior=FAMILIES["Gamma"],
    likelihood=FAMILIES["Gamma"],
    parameters=GAMMA,
    constants=lambda rng, prior: {"shape": _pick(rng, SHAPES)},
    known=("shape",),
    link=lambda theta, shape: {"shape": shape, "rate": theta},
    update=lambda prior, data, shape: _add(prior, shape=shape * len(data), rate=_total(data)),
)

Pair(
    prior=FAMILIES["Gamma"],
    likelihood=FAMILIES["InverseGamma"],
    parameters=GAMMA,
    constants=lambda rng, prior: {"shape": _pick(rng, SHAPES)},
    known=("shape",),
    link=lambda theta, shape: {"shape": shape, "scale": theta},
    update=lambda prior, data, shape: _add(prior, shape=shape * len(data), rate=_total(np.divide(1, data))),
)

Pair(
    prior=FAMILIES["Gamma"],
    likelihood=FAMILIES["Pareto"],
    # An exponent near 0 would give data that overflow, and a large one data that all round to xm.
    parameters={"shape": Positive(10, 100, example=12, single=None), "rate": Scale(1, 5)},
    constants=lambda rng, prior: {"xm": _pick(rng, SPREADS)},
    known=("xm",),
    link=lambda theta, xm: {"alpha": theta, "xm": xm},
    update=lambda prior, data, xm: _add(prior, shape=len(data), rate=_total(np.log(np.divide(data, xm)))),
)

Pair(
    prior=FAMILIES["InverseGamma"],
    likelihood=FAMILIES["Exponential"],
    parameters={"shape": SHAPE, "scale": SCALE},
    link=lambda theta: {"rate": 1 / theta},
    update=lambda prior, data: _add(prior, shape=len(data), scale=_total(data)),
)

Pair(
    prior=FAMILIES["InverseGamma"],
    likelihood=FAMILIES["Normal"],
    parameters={"shape": SHAPE, "scale": SCALE},
    constants=lambda rng, prior: {"mu": _pick(rng, CENTRES)},
    known=("mu",),
    link=lambda theta, mu: {"mu": mu, "sigma": theta**0.5},
    update=lambda prior, data, mu: _add(prior, shape=len(data) / 2, scale=_half_squares(data, mu)),
)

Pair(
    prior=FAMILIES["InverseGamma"],
    likelihood=FAMILIES["Rayleigh"],
    parameters={"shape": SHAPE, "scale": SCALE},
    link=lambda theta: {"sigma": theta**0.5},
    update=lambda prior, data: _add(prior, shape=len(data), scale=_half_squares(data, 0)),
)

Pair(
    prior=FAMILIES["ScaledInverseChiSquared"],
    likelihood=FAMILIES["Normal"],
    parameters={"df": Positive(1, 1e3, example=5, single=None), "scale": SCALE},
    constants=lambda rng, prior: {"mu": _pick(rng, CENTRES)},
    known=("mu",),
    link=lambda theta, mu: {"mu": mu, "sigma": theta**0.5},
    update=lambda prior, data, mu: {
        "df": prior["df"] + len(data),
        "scale": (prior["df"] * prior["scale"] + 2 * _half_squares(data, mu)) / (prior["df"] + len(data)),
    },
)

Pair(
    prior=FAMILIES["Normal"],
    likelihood=FAMILIES["Normal"],
    parameters={"mu": LOCATION, "sigma": SCALE},
    constants=lambda rng, prior: {"sigma": _pick(rng, SPREADS)},
    known=("sigma",),
    link=lambda theta, sigma: {"mu": theta, "sigma": sigma},
    update=_update_mean,
)

Pair(
    prior=FAMILIES["NormalInverseGamma"],
    likelihood=FAMILIES["Normal"],
    parameters={"mu": LOCATION, "count": Scale(0.1, 10, example=0.5), "shape": SHAPE, "scale": SCALE},
    link=lambda theta: {"mu": float(theta[0]), "sigma": float(theta[1]) ** 0.5},
    update=_update_mean_and_variance,
)

Pair(
    prior=FAMILIES["Pareto"],
    likelihood=FAMILIES["Uniform"],
    parameters={"alpha": Positive(1, 10, single=None), "xm": SCALE},
    link=lambda theta: {"low": 0.0, "high": theta},
    update=lambda prior, data: {"alpha": prior["alpha"] + len(data), "xm": float(max([prior["xm"], *data]))},
)

Pair(
    prior=FAMILIES["MultivariateNormal"],
    likelihood=FAMILIES["MultivariateNormal"],
    parameters={"mu": Vector(LOCATION), "cov": COVARIANCE},
    constants=lambda rng, prior: {"cov": _pick_covariance(rng, len(prior["mu"]))},
    known=("cov",),
    link=lambda theta, cov: {"mu": theta, "cov": cov},
    update=_update_mean_vector,
)

Pair(
    prior=FAMILIES["Wishart"],
    likelihood=FAMILIES["MultivariateNormal"],
    parameters=WISHART,
    constants=lambda rng, prior: {"mu": _pick(rng, CENTRES, len(prior["scale"]))},
    known=("mu",),
    link=lambda theta, mu: {"mu": mu, "cov": _symmetric(np.linalg.inv(theta))},
    update=_update_precision_matrix,
)

Pair(
    prior=FAMILIES["InverseWishart"],
    likelihood=FAMILIES["MultivariateNormal"],
    parameters=WISHART,
    constants=lambda rng, prior: {"mu": _pick(rng, CENTRES, len(prior["scale"]))},
    known=("mu",),
    link=lambda theta, mu: {"mu": mu, "cov": theta},
    update=_update_covariance_matrix,
)

Pair(
    prior=FAMILIES["VonMisesFisher"],
    likelihood=FAMILIES["VonMisesFisher"],
    parameters={"mu": Direction(), "kappa": Positive(0.1, 100, single=None)},
    constants=lambda rng, prior: {"kappa": _pick(rng, SHAPES)},
    known=("kappa",),
    link=lambda theta, kappa: {"mu": theta, "kappa": kappa},
    update=_update_direction,
)
