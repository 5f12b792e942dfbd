"""The vector families and Categorical: their formulas, and the rows and views that checks rely on."""

import contextlib

import numpy as np
import pytest
from catalog_cases import covariance, view_misfit
from flint import arb
from mpmath import mp
from scipy import stats
from second_opinion_vectors import ENTROPY, LOGPDF

from distcheck.catalog import FAMILIES, Undefined
from distcheck.catalog.reference import Reference

WIDE = {
    "mu": [[1.0, -2.0, 0.5], [3.0, 0.25, -4.0]],
    "rows": covariance([2, 0.1], -0.9),
    "columns": covariance([1, 5, 0.5], 0.6),
}
SQUARE = {
    "mu": [[1.0, -2.0], [3.0, 0.25]],
    "rows": covariance([2, 3], 0.5),
    "columns": covariance([1, 0.1], -0.3),
}
MODERATE = [
    ("Multinomial", {"n": 9, "probs": [0.3, 0.7]}),
    ("Multinomial", {"n": 7, "probs": [0.1, 0.0, 0.55, 0.2, 0.15]}),
    ("Multinomial", {"n": 5, "probs": [0.0, 1.0, 0.0]}),
    ("Multinomial", {"n": 0, "probs": [0.25, 0.75]}),
    ("DirichletMultinomial", {"n": 12, "alpha": [0.4, 3.0]}),
    ("DirichletMultinomial", {"n": 6, "alpha": [2.0, 0.05, 7.0, 1.0]}),
    ("Dirichlet", {"alpha": [2.0, 5.0]}),
    ("Dirichlet", {"alpha": [0.02, 0.05, 0.03]}),
    ("Dirichlet", {"alpha": [1e5, 0.01, 1.0, 40.0, 3.0, 0.5]}),
    ("MultivariateNormal", {"mu": [3.0], "cov": [[4.0]]}),
    ("MultivariateNormal", {"mu": [3.0, -1.0, 0.5], "cov": covariance([2, 0.01, 300], -0.95)}),
    ("MultivariateNormal", {"mu": [1.0, 2, 3, 4, 5, 6], "cov": covariance([1, 2, 3, 3, 2, 5], 0.6)}),
    ("NormalInverseGamma", {"mu": 3.0, "count": 0.5, "shape": 5.0, "scale": 2.0}),
    ("NormalInverseGamma", {"mu": -40.0, "count": 30.0, "shape": 2.5, "scale": 0.125}),
    ("Wishart", {"df": 1.5, "scale": [[3.0]]}),
    ("Wishart", {"df": 2.0, "scale": covariance([2, 0.01], 0.95)}),
    ("Wishart", {"df": 40.5, "scale": covariance([2, 5, 0.3], -0.5)}),
    ("InverseWishart", {"df": 7.5, "scale": [[3.0]]}),
    ("InverseWishart", {"df": 2.0, "scale": covariance([2, 0.01], 0.95)}),
    ("InverseWishart", {"df": 9.5, "scale": covariance([2, 5, 0.3], -0.5)}),
    ("MultivariateT", {"mu": [3.0], "shape": [[4.0]], "df": 0.5}),
    ("MultivariateT", {"mu": [3.0, -1.0], "shape": covariance([2, 3], 0.4), "df": np.inf}),
    ("MultivariateT", {"mu": [3.0, -1.0, 0.5], "shape": covariance([2, 0.01, 300], -0.95), "df": 3.5}),
    ("MatrixNormal", WIDE),
    ("MatrixT", WIDE | {"df": 4.5}),
    ("MatrixT", SQUARE | {"df": 1.0}),
    *(
        (name, {"dimension": dimension, "eta": eta})
        for name in ("LKJ", "LKJCholesky")
        for dimension, eta in [(2, 0.4), (3, 1.0), (4, 30.5)]
    ),
    ("VonMisesFisher", {"mu": [0.6, -0.8], "kappa": 20.5}),
    ("VonMisesFisher", {"mu": [0.0, 0.0, -1.0], "kappa": 0.0}),
    ("VonMisesFisher", {"mu": [0.5, 0.5, -0.5, 0.5], "kappa": 19.5}),
    ("VonMisesFisher", {"mu": [0.2, 0.4, -0.4, 0.8, 0.0], "kappa": 3000.0}),
    ("MultivariateHypergeometric", {"colors": [1, 0], "n": 1}),
    ("MultivariateHypergeometric", {"colors": [5, 0, 12, 2], "n": 9}),
]
EXTREME = [
    *((name, {"dimension": 6, "eta": eta}) for name in ("LKJ", "LKJCholesky") for eta in (1e-300, 1e300)),
    *(("VonMisesFisher", {"mu": [0.6, 0.0, 0.8], "kappa": kappa}) for kappa in (1e-300, 1e15, 1e300)),
    *(("MatrixT", SQUARE | {"df": df}) for df in (1e-300, 1e300)),
    *(("MultivariateHypergeometric", {"colors": [10**15, 1, 10**9], "n": n}) for n in (1, 10**15)),
    *(
        ("Multinomial", {"n": n, "probs": probs})
        for n in (1, 10**9, 10**18, 10**18 + 1)
        for probs in ([1e-300, 1.0], [0.0, 1.0], [0.1, 0.2, 0.3, 0.4, 1e-17, 0.0])
    ),
    *(
        case
        for alpha in ([1e-300] * 3, [1e15] * 6, [1e-300, 1e15], [1e15, 1e-300, 1.0, 1e-8])
        for case in [
            ("Dirichlet", {"alpha": alpha}),
            ("DirichletMultinomial", {"n": 3, "alpha": alpha}),
            ("DirichletMultinomial", {"n": 10**18, "alpha": alpha}),
        ]
    ),
    *(
        case
        for sd in ([1e-150], [1e150] * 2, [1e-150, 1e150, 1.0], [1e-150] * 6)
        for case in [
            ("MultivariateNormal", {"mu": [0.0] * len(sd), "cov": covariance(sd, 0.95)}),
            ("MultivariateNormal", {"mu": [1e300] * len(sd), "cov": covariance(sd, 0.95)}),
            ("Wishart", {"df": len(sd) - 1 + 1e-12, "scale": covariance(sd, 0.95)}),
            ("Wishart", {"df": 1e15, "scale": covariance(sd, 0.95)}),
            ("InverseWishart", {"df": len(sd) - 1 + 1e-12, "scale": covariance(sd, 0.95)}),
            ("InverseWishart", {"df": 1e15, "scale": covariance(sd, 0.95)}),
            ("MultivariateT", {"mu": [1e300] * len(sd), "shape": covariance(sd, 0.95), "df": 3.0}),
        ]
    ),
]
WITHOUT_MARGINALS = ("MultivariateT", "MatrixT", "LKJ", "LKJCholesky", "VonMisesFisher")
"""The catalog has the laws of their entries only after a shift and a stretch, if at all."""
UNBOUNDED = ("MultivariateNormal", "MultivariateT", "MatrixNormal", "MatrixT")
JOINT = [
    (name, params)
    for name, params in MODERATE
    if not FAMILIES[name].discrete and Reference(FAMILIES[name], params).spec().event()[-1] > 2
    if params.get("eta", 0) < 2
    and params.get("kappa", 0) < 100  # Otherwise the entries are nearly independent.
]


def each(table):
    return pytest.mark.parametrize(("name", "params"), table, ids=[name for name, _ in table])


def reference(name, **params):
    return Reference(FAMILIES[name], params)


def has_variance(exact):
    try:
        return not np.isinf(exact.statistic("variance")).all()
    except Undefined:
        return False


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@each(MODERATE)
def test_formulas_agree_with_mpmath(name, params, rng):
    exact = reference(name, **params)
    rows = np.concatenate(exact.spec().points(rng))
    with mp.workdps(60):
        logs = [float(LOGPDF[name](row, **params)) for row in rows.tolist()]
        entropy = float(ENTROPY[name](**params))
    assert exact.at("logpdf", rows) == pytest.approx(logs, rel=1e-14, abs=1e-20)
    assert exact.statistic("entropy") == pytest.approx(entropy, rel=1e-14, abs=1e-40)


IN_SCIPY = {
    "MultivariateT": lambda x, mu, shape, df: stats.multivariate_t(mu, shape, df).logpdf(x),
    "MatrixNormal": lambda x, mu, rows, columns: stats.matrix_normal(mu, rows, columns).logpdf(x),
    "MatrixT": lambda x, mu, rows, columns, df: stats.matrix_t(mu, rows, columns, df).logpdf(x),
    "InverseWishart": lambda x, df, scale: stats.invwishart(df, scale).logpdf(x),
    "VonMisesFisher": lambda x, mu, kappa: stats.vonmises_fisher(mu, kappa or 1e-12).logpdf(x),
    "MultivariateHypergeometric": lambda x, colors, n: stats.multivariate_hypergeom(colors, n).logpmf(
        x.astype(int)
    ),
}


@pytest.mark.skipif(not hasattr(stats, "matrix_t"), reason="this SciPy lacks some of the families")
@each([case for case in MODERATE if case[0] in IN_SCIPY])
def test_densities_agree_with_scipy(name, params, rng):
    exact = reference(name, **params)
    rows = exact.spec().points(rng)[0]
    if np.linalg.cond(params.get("shape", [[1]])) < 1e9:  # SciPy takes a worse matrix for singular.
        logs = [np.ravel(IN_SCIPY[name](row, **params))[0] for row in rows]
        assert exact.at("logpdf", rows) == pytest.approx(logs, rel=1e-9, abs=1e-9)


@each(MODERATE)
def test_the_density_totals_one_and_gives_the_moments(name, params):
    exact = reference(name, **params)
    nodes, logs = exact.spec().cubature(3)
    assert exact.spec().contains(nodes, 3e-16).all()
    mass = np.exp(logs + exact.at("logpdf", nodes))
    assert mass.sum() == pytest.approx(1, abs=2e-9)
    mass /= mass.sum()
    # The diagonal of a factor is a square root, for which the rule is not exact.
    if name == "LKJCholesky" or not has_variance(exact):
        return
    mean, variance = exact.statistic("mean"), exact.statistic("variance")
    np.testing.assert_allclose(np.tensordot(mass, nodes, 1), mean, 1e-8, 1e-15)
    np.testing.assert_allclose(np.tensordot(mass, (nodes - mean) ** 2, 1), variance, 1e-8, 1e-30)
    if mean.ndim == 1:
        centred = nodes - mean
        np.testing.assert_allclose(centred.T * mass @ centred, exact.statistic("covariance"), 1e-8, 1e-15)


@each([case for case in MODERATE if case[0] == "LKJCholesky"])
def test_the_moments_of_a_factor_are_those_of_its_draws(name, params, rng):
    exact, x = reference(name, **params), FAMILIES[name].draw(rng, 40000, **params)
    mean, variance = exact.statistic("mean"), exact.statistic("variance")
    assert (np.abs(x.mean(0) - mean) <= 6 * np.sqrt(variance / len(x))).all()
    np.testing.assert_allclose(x.var(0), variance, 0.1)


@pytest.mark.parametrize(
    ("name", "params", "no_mean", "no_variance"),
    [
        ("MultivariateT", {"mu": [1.0, 2.0], "shape": covariance([1, 2], 0.5)}, 1, 2),
        ("MatrixT", WIDE, 1, 2),
        ("InverseWishart", {"scale": covariance([1, 2], 0.5)}, 3, 5),
    ],
)
def test_moments_exist_only_above_their_degrees_of_freedom(name, params, no_mean, no_variance):
    for method in ("mean", "variance"):
        with pytest.raises(Undefined):
            reference(name, **params, df=no_mean).statistic(method)
    assert np.isfinite(reference(name, **params, df=no_mean + 1e-9).statistic("mean")).all()
    assert np.isposinf(reference(name, **params, df=no_variance).statistic("variance")).all()
    assert has_variance(reference(name, **params, df=no_variance + 1e-9))


def test_multinomial_entropy_with_two_categories_is_the_binomials():
    entropy = reference("Multinomial", n=20000, probs=[0.25, 0.75]).statistic("entropy")
    assert entropy == pytest.approx(reference("Binomial", n=20000, p=0.25).statistic("entropy"), rel=1e-14)


@each([case for case in MODERATE if hasattr(FAMILIES[case[0]], "mode")])
def test_no_row_is_denser_than_the_mode(name, params, rng):
    exact = reference(name, **params)
    mode, spec = exact.statistic("mode"), exact.spec()
    rows = spec.cubature(3)[0] if spec.discrete else spec.points(rng)[0]
    logs = exact.at("logpdf", rows)
    if mode is None:  # a tie, or a density that grows towards an edge
        assert np.sort(logs)[-2] == logs.max() or min(params.get("alpha", [0])) <= 1
    else:
        is_curved = name in ("LKJCholesky", "VonMisesFisher")
        nearby = rows if spec.discrete or is_curved else mode + 1e-3 * (rows - mode)
        assert exact.at("logpdf", nearby).max() <= exact.at("logpdf", [mode])[0] + 1e-12


def test_a_tied_mode_is_none():
    assert reference("Multinomial", n=3, probs=[0.5, 0.5]).statistic("mode") is None
    assert reference("Categorical", probs=[0.4, 0.2, 0.4]).statistic("mode") is None


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("Categorical", {"probs": [0.2, 0.0, 0.8]}, {"probs": [0.5, 0.4, 0.1]}),
        ("VonMisesFisher", {"mu": [0.6, 0.0, 0.8], "kappa": 3.0}, {"mu": [1.0, 0.0, 0.0], "kappa": 0.5}),
        ("MatrixNormal", SQUARE, SQUARE | {"rows": covariance([1, 2], 0.1)}),
        (
            "InverseWishart",
            {"df": 6.0, "scale": covariance([1, 2], 0.5)},
            {"df": 3.5, "scale": covariance([2, 1], 0.1)},
        ),
        ("Dirichlet", {"alpha": [2.0, 3.0, 1.5]}, {"alpha": [4.0, 0.7, 1.0]}),
        (
            "MultivariateNormal",
            {"mu": [1.0, 2.0], "cov": covariance([1, 2], 0.5)},
            {"mu": [0.0, 3.0], "cov": covariance([2, 1], -0.3)},
        ),
        (
            "Wishart",
            {"df": 6.0, "scale": covariance([1, 2], 0.5)},
            {"df": 3.5, "scale": covariance([2, 1], 0.1)},
        ),
    ],
)
def test_kl_is_the_mean_log_ratio(name, first, second, rng):
    p, q = reference(name, **first), reference(name, **second)
    x = FAMILIES[name].draw(rng, 1500, **first)
    ratios = p.at("logpdf", x) - q.at("logpdf", x)
    assert p.kl(q) == pytest.approx(ratios.mean(), abs=6 * ratios.std() / len(x) ** 0.5)
    assert p.kl(p) == 0


def test_categorical_with_empty_categories():
    probs = [0.0, 0.1, 0.0, 0.6, 0.3, 0.0]
    exact, outcomes = reference("Categorical", probs=probs), np.arange(6)
    assert exact.support == (1, 4)
    assert exact.at("logpdf", outcomes) == pytest.approx(
        [float(LOGPDF["Categorical"](k, probs)) for k in range(6)]
    )
    assert exact.at("cdf", outcomes + 0.5) == pytest.approx(np.cumsum(probs))
    assert exact.at("sf", outcomes) == pytest.approx(1 - np.cumsum(probs))
    mean = outcomes @ probs
    second, third, fourth = ((outcomes - mean) ** power @ probs for power in (2, 3, 4))
    expected = {"mean": mean, "variance": second, "skewness": third / second**1.5, "mode": 3}
    expected |= {"kurtosis": fourth / second**2 - 3, "entropy": float(ENTROPY["Categorical"](probs))}
    assert {method: float(exact.statistic(method)) for method in expected} == pytest.approx(expected)
    assert reference("Categorical", probs=[1 / 6] * 6).kl(exact) == np.inf


def test_categorical_statistics_that_vanish():
    assert reference("Categorical", probs=[1 / 3] * 3).statistic("skewness") == 0
    certain = reference("Categorical", probs=[0.0, 1.0])
    assert certain.statistic("variance") == certain.statistic("entropy") == 0
    with pytest.raises(Undefined):
        certain.statistic("kurtosis")


def test_matrices_that_are_not_positive_definite_are_invalid():
    assert not reference("MultivariateNormal", mu=[0.0] * 3, cov=covariance([1, 1, 1], 1.5)).spec().valid()
    assert not reference("MultivariateNormal", mu=[0.0] * 2, cov=covariance([1, 2], 1.0)).spec().valid()
    assert not reference("Wishart", df=1.0, scale=covariance([1, 2], 0.5)).spec().valid()


@each(MODERATE)
def test_every_view_fits_the_draws(name, params, rng):
    spec, x = reference(name, **params).spec(), FAMILIES[name].draw(rng, 40000, **params)
    assert spec.contains(x, 2**-52).all()
    assert spec.contains(x.astype("float32"), 2**-23).all()
    views = list(spec.views(rng))
    marginals = sum(view.component is not None for view in views)
    if name not in WITHOUT_MARGINALS:
        assert marginals == {"NormalInverseGamma": 1, "MatrixNormal": x[0].size}.get(name, x.shape[1])
    assert 1 <= len(views) <= 13
    for view in views:
        assert view_misfit(view, x) < 1, view.name
        if view.component is not None:
            assert np.array_equal(eval(view.expression), x.reshape(len(x), -1)[:, view.component])


@each([*MODERATE, ("MultivariateNormal", {"mu": [1e6, -1e6], "cov": covariance([1e-6, 1e-6], 0.95)})])
def test_sensitivity_bounds_the_effect_of_rounding(name, params, rng):
    spec, x = reference(name, **params).spec(), FAMILIES[name].draw(rng, 2000, **params)
    eps = 0 if spec.discrete else 1e-13
    moved = x * (1 + eps * rng.choice([-1, 1], x.shape))
    for view in spec.views(rng):
        before, after = (eval(view.expression, {"np": np, "x": rows}) for rows in (x, moved))
        assert not (
            np.abs(after - before) > eps * (3 * np.abs(before) + 1.01 * view.sensitivity) + 1e-290
        ).any()


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("Multinomial", {"n": 6, "probs": [1 / 3] * 3}),
        ("DirichletMultinomial", {"n": 6, "alpha": [9.0] * 3}),
    ],
)
def test_views_see_a_wrong_joint_law_with_right_marginals_and_total(name, params, rng):
    exact = reference(name, **params)
    nodes = exact.spec().cubature(3)[0]
    mass = exact.at("pdf", nodes)
    # Moving mass from the odd to the even permutations of (1, 2, 3) changes no marginal.
    for row in ([1, 2, 3], [2, 3, 1], [3, 1, 2]):
        mass[(nodes == row).all(1)] *= 2
        mass[(nodes == row[::-1]).all(1)] = 0
    x = rng.choice(nodes, 40000, p=mass)
    upset = [view for view in exact.spec().views(rng) if view_misfit(view, x) > 1]
    assert upset
    assert all(view.component is None for view in upset)


def test_views_tell_a_matrix_t_from_one_with_a_single_random_scale(rng):
    params = SQUARE | {"df": 4.0}
    normals = FAMILIES["MatrixNormal"].draw(rng, 40000, **SQUARE) - SQUARE["mu"]
    x = SQUARE["mu"] + normals / np.sqrt(rng.chisquare(4, (40000, 1, 1)))
    upset = [view for view in reference("MatrixT", **params).spec().views(rng) if view_misfit(view, x) > 1]
    assert len(upset) == 1


@each(JOINT)
def test_views_see_components_that_were_drawn_separately(name, params, rng):
    x = rng.permuted(FAMILIES[name].draw(rng, 40000, **params), axis=0)
    assert any(view_misfit(view, x) > 1 for view in reference(name, **params).spec().views(rng))


@each(MODERATE)
def test_bulk_rows_stay_in_the_support_in_float32(name, params, rng):
    spec = reference(name, **params).spec()
    bulk, _ = spec.points(rng)
    assert len(bulk) >= (1 if spec.discrete else 6)
    assert spec.contains(bulk.astype("float32"), 0).all()
    assert len(spec.outside()) >= (0 if name in UNBOUNDED else 2)


@pytest.mark.filterwarnings("error")
@each(MODERATE + EXTREME)
def test_rows_and_views_are_valid_at_any_parameters(name, params, rng):
    exact = reference(name, **params)
    spec, rows = exact.spec(), np.concatenate(exact.spec().points(rng))
    assert spec.valid()
    assert spec.contains(rows, 0).all()
    assert not spec.contains(spec.outside(), 0).any()
    assert not np.isnan(exact.at("logpdf", rows)).any()
    if not spec.discrete:
        assert not np.isnan(exact.at("logpdf", rows * (1 + 4e-16 * rng.choice([-1, 1], rows.shape)))).any()
    for method in ("mean", "variance"):
        with contextlib.suppress(Undefined):
            assert not np.isnan(exact.statistic(method)).any()
    for view in spec.views(rng):
        law = Reference.of(view.law).spec()
        assert law.valid()
        assert all(arb(value).is_finite() for value in view.law.params.values())
        assert "inf" not in view.expression
        assert "nan" not in view.expression.replace("np.nan", "")
    rule = spec.cubature(4)
    assert rule is None or (
        len(rule[0]) <= 5000 and np.isfinite(rule[0]).all() and np.isfinite(rule[1]).all()
    )
