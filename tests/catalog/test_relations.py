"""Every relation is true: in the exact reference, or on SciPy's draws."""

import numpy as np
import pytest
from catalog_cases import cases, misfit, view_misfit
from scipy import stats

from distcheck.catalog import RELATIONS, Construction, Identity, Law, Limit, Multivariate
from distcheck.catalog.reference import Reference
from distcheck.domains import Scalar
from distcheck.laws.exact import Exact

SCIPY = {
    "Bernoulli": stats.bernoulli,
    "Beta": lambda alpha, beta: stats.beta(alpha, beta),
    "BetaBinomial": lambda n, alpha, beta: stats.betabinom(n, alpha, beta),
    "Binomial": stats.binom,
    "Categorical": lambda probs: stats.rv_discrete(values=(range(len(probs)), probs)),
    "Cauchy": stats.cauchy,
    "ChiSquared": stats.chi2,
    "DiscreteUniform": lambda low, high: stats.randint(low, high + 1),
    "Exponential": lambda rate: stats.expon(scale=1 / rate),
    "F": lambda d1, d2: stats.f(d1, d2),
    "Gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate),
    "Geometric": stats.geom,
    "Gumbel": stats.gumbel_r,
    "HalfNormal": lambda sigma: stats.halfnorm(scale=sigma),
    "Hypergeometric": lambda N, K, n: stats.hypergeom(N, K, n),
    "InverseGamma": lambda shape, scale: stats.invgamma(shape, scale=scale),
    "InverseGaussian": lambda mu, lam: stats.invgauss(mu / lam, scale=lam),
    "Laplace": stats.laplace,
    "LogNormal": lambda mu, sigma: stats.lognorm(sigma, scale=np.exp(mu)),
    "NegativeBinomial": lambda r, p: stats.nbinom(r, p),
    "Normal": lambda mu, sigma: stats.norm(mu, sigma),
    "Pareto": lambda alpha, xm: stats.pareto(alpha, scale=xm),
    "Poisson": lambda rate: stats.poisson(rate),
    "StudentT": stats.t,
    "Triangular": lambda low, peak, high: stats.triang((peak - low) / (high - low), low, high - low),
    "Uniform": lambda low, high: stats.uniform(low, high - low),
    "VonMises": lambda mu, kappa: stats.vonmises(kappa, mu),
    "Weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
}
LEVELS = np.array([0.01, 0.2, 0.45, 0.7, 0.99])


def each(kind):
    chosen = {name: relation for name, relation in RELATIONS.items() if isinstance(relation, kind)}
    return pytest.mark.parametrize("relation", chosen.values(), ids=chosen)


def law(side, params):
    return Law(side.family, side.params(**params))


def scipy(law):
    return SCIPY[law.family.__name__](**law.params)


def evaluate(source, params, **names):
    arrays = {name: np.array(value) if isinstance(value, list) else value for name, value in params.items()}
    return eval(source, {"np": np, **arrays, **names})


def test_there_are_at_least_fifty():
    assert len(RELATIONS) >= 50
    assert all(name.isidentifier() for name in RELATIONS)


@each(object)
def test_every_side_is_ordinary_in_float32(relation):
    sides = [value for value in vars(relation).values() if hasattr(value, "family")]
    steps = [{"n": n} for n in relation.steps] if isinstance(relation, Limit) else [{}]
    assert not {"x", "np", "rng", *steps[0]} & set(relation.parameters)
    for made in (law(s, p | step) for p in cases(relation.parameters, 24) for step in steps for s in sides):
        assert Reference.of(made).is_valid
        for name, domain in made.family.parameters.items():
            if isinstance(domain, Scalar):
                low, high = domain.typical("float32")
                assert low <= made.params[name] <= high or made.params[name] in domain.boundary, made


@each(Identity)
def test_identity_holds_in_the_reference(relation):
    for params in cases(relation.parameters, 5):
        left, right = (Reference.of(law(side, params)) for side in (relation.left, relation.right))
        side = law(relation.left, params)
        if side.family.__name__ in SCIPY:
            x = scipy(side).ppf(LEVELS).astype(float)
        else:
            x = Exact.of(side, "float64").few_points[0].x
        y, jacobian = (evaluate(source, params, x=x) for source in (relation.point, relation.log_jacobian))
        np.testing.assert_allclose(right.at("logpdf", y) + jacobian, left.at("logpdf", x), 1e-8, 1e-8)
        if issubclass(right.family, Multivariate):
            assert right.spec().contains(y, 2**-52).all()
        elif relation.decreasing:
            atom = right.at("pdf", y) if right.family.discrete else 0
            np.testing.assert_allclose(right.at("sf", y) + atom, left.at("cdf", x), 1e-8)
        else:
            np.testing.assert_allclose(right.at("cdf", y), left.at("cdf", x), 1e-8)


@each(Construction)
def test_construction_holds_on_draws(relation):
    rng, rows = np.random.default_rng(0), 20000
    for params in cases(relation.parameters, 4):
        parts, result, count = (
            law(relation.parts, params),
            law(relation.result, params),
            relation.count(**params),
        )
        assert 1 <= count <= 40
        if issubclass(parts.family, Multivariate):
            x = parts.family.draw(rng, rows * count, **parts.params)
        else:
            x = scipy(parts).rvs(size=rows * count, random_state=rng)
        x = x.astype(float).reshape(rows, count, *x.shape[1:])
        y = evaluate(relation.combine, params, x=x, rng=rng)
        if issubclass(result.family, Multivariate):
            spec = Reference.of(result).spec()
            assert spec.contains(y, 2**-50).all()
            assert all(view_misfit(view, y) < 1 for view in spec.views(rng)), params
        else:
            assert y.shape == (rows,)
            assert misfit(y, result) < 1, params


def test_the_exponential_waits_do_not_run_out():
    relation = RELATIONS["exponential_waits"]
    rate = relation.parameters["rate"].high
    assert (
        Reference.of(law(relation.result, {"rate": rate})).at("sf", [relation.count(rate=rate) - 1]) < 1e-15
    )


@each(Limit)
def test_limit_is_within_its_bound_at_every_step(relation):
    for params in cases(relation.parameters, 6):
        bounds = [relation.bound(n=n, **params) for n in relation.steps]
        assert bounds == sorted(bounds, reverse=True)
        for n, bound in zip(relation.steps, bounds, strict=True):
            laws = [law(side, params | {"n": n}) for side in (relation.approximant, relation.limit)]
            near, limit = map(Reference.of, laws)
            x = np.unique(scipy(laws[0]).ppf(np.linspace(0.02, 0.98, 17)))
            x = np.concatenate([x, x - 1e-9]) if near.family.discrete else x  # both sides of each jump
            assert np.abs(near.at("cdf", x) - limit.at("cdf", x)).max() <= bound, (n, params)
            if relation.total_variation:
                overlap = np.minimum(near.at("pdf", np.arange(45)), limit.at("pdf", np.arange(45))).sum()
                assert 1 - overlap <= bound, (n, params)
