"""Reference expressions: their functions, the laws that they compose, their integrals and their messages."""

import math

import numpy as np
import pytest
from flint import arb, ctx
from scipy import special, stats

import distcheck
from distcheck import exact, integers, interval
from distcheck.catalog.expressions.functions import FUNCTIONS
from distcheck.catalog.expressions.translate import Expression
from distcheck.errors import UsageError

INF = math.inf
LINE, POSITIVE, UNIT, COUNTS = interval(-INF, INF), interval(0, INF), interval(0, 1), integers(0, INF)


def close(value, rel=1e-11):
    return pytest.approx(value, rel=rel, abs=1e-300)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_is_that_of_numpy_or_scipy(name):
    counts, function = FUNCTIONS[name]
    theirs = getattr(special, name, None) or getattr(np, name, None)
    theirs = {"log1mexp": lambda x: math.log(-math.expm1(-x))}.get(name, theirs)
    arguments = {"arccosh": [1.7], "zeta": [2.5, 1.7]}.get(name, [2.5, 1.7, 3.2, 0.4][-counts[-1] :])
    with ctx.workprec(128):
        assert float(function(*map(arb, arguments))) == close(theirs(*arguments), 1e-13)


@pytest.mark.parametrize("x", [4.1, 30.0, 500.0, 600.0])
@pytest.mark.parametrize("order", [0.0, 1.0, 7.3, 90.0])
def test_bessel_k_on_both_sides_of_its_switches(order, x):
    with ctx.workprec(128):
        assert float(FUNCTIONS["kve"][1](arb(order), arb(x))) == close(special.kve(order, x), 1e-12)


@pytest.mark.parametrize(
    ("density", "support", "law"),
    [
        ("-((x - 1e6) / 1e-3) ** 2 / 2", LINE, "Normal(1e6, 1e-3)"),
        ("-x * x / 2e-200", LINE, "Normal(0, sqrt(1e-200))"),
        ("-abs(x - 3)", LINE, "Laplace(3, 1)"),
        ("(0.01 - 1) * log(x) - x", POSITIVE, "Gamma(0.01, 1)"),
        ("(1e8 - 1) * log(x) - x", POSITIVE, "Gamma(1e8, 1)"),
        ("log(x) + (0.02 - 1) * np.log1p(-x)", UNIT, "Beta(2, 0.02)"),
        ("-3.5 * log1p(x**2 / 6)", LINE, "StudentT(6)"),
        ("0", interval(2, 5), "Uniform(2, 5)"),
        ("log(3) if x < 1 else 0", interval(0, 2), "mixture([Uniform(0, 1), Uniform(1, 2)], [3, 1])"),
        ("log(abs(x - 2)) * -0.5 - abs(x - 2)", LINE, "DoubleGamma(0.5, 2, 1)"),
        (
            "logaddexp(-x**2 / 2, -((x - 1.234) / 1e-7) ** 2 / 2 - log(1e-7))",
            LINE,
            "mixture([Normal(0, 1), Normal(1.234, 1e-7)], [1, 1])",
        ),
        ("x * log(1e7) - gammaln(x + 1)", COUNTS, "Poisson(1e7)"),
        ("x * log(1e-30) - gammaln(x + 1)", COUNTS, "Poisson(1e-30)"),
        ("-3.1 * log(x)", integers(1, INF), "Zipf(3.1)"),
        ("gammaln(x) - gammaln(x + 3.5)", integers(1, INF), "YuleSimon(2.5)"),
        ("-inf if x % 2 == 1 else x / 2 * log(4) - gammaln(x / 2 + 1)", COUNTS, "2 * Poisson(4)"),
    ],
)
def test_an_awkward_density_integrates_to_its_closed_forms(density, support, law):
    derived, closed = exact(density, support=support), exact(law)
    x = closed.ppf([1e-12, 0.01, 0.4, 0.9]).tolist() + closed.isf([1e-5, 1e-40]).tolist()
    x = [point for point in x if support.low < point < support.high or support.discrete]
    for method in ("pdf", "cdf", "sf", "logsf"):
        assert getattr(derived, method)(x) == close(getattr(closed, method)(x)), method
    for method in ("mean", "variance", "kurtosis", "entropy"):
        assert getattr(derived, method)() == pytest.approx(getattr(closed, method)(), 1e-9, nan_ok=True), (
            method
        )


@pytest.mark.parametrize(
    ("c", "mean"), [(1.001, math.pi / 1.001 / math.sin(math.pi / 1.001)), (1, INF), (0.9, INF)]
)
def test_a_mean_at_the_brink_of_existing(c, mean):
    assert exact("(c - 1) * log(x) - 2 * log1p(x**c)", support=POSITIVE, c=c).mean() == close(mean, 1e-10)


def test_a_far_taper_gives_moments_and_two_heavy_tails_give_none():
    assert 1e100 < exact("-2 * log(x) - x / 1e200", support=interval(1, INF)).variance() < INF
    assert math.isnan(exact("-log1p(x**2)", support=LINE).mean())
    assert exact("-abs(Cauchy(0, 1))").mean() == -INF


def test_what_does_not_settle_has_no_value():
    with pytest.raises(UsageError, match="cannot be worked out"):
        exact("2 * log(abs(sin(x) / x))", support=LINE)


def test_the_mode_is_the_highest_peak_and_a_tie_has_none():
    two_peaks = "mixture([Normal(-5, 1), Normal(7, s)], [1, 1])"
    assert exact(two_peaks, s=0.9).mode() == close(7, 1e-10)
    assert math.isnan(exact(two_peaks, s=1.0).mode())
    assert exact("-x**2", support=POSITIVE).mode() == 0
    assert exact("x * log(1234.5) - gammaln(x + 1)", support=COUNTS).mode() == 1234


@pytest.mark.parametrize(
    ("text", "theirs"),
    [
        ("3 - 2 * Exponential(1)", stats.weibull_max(1, 3, 2)),
        ("exp(Normal(mu=1, sigma=0.5))", stats.lognorm(0.5, scale=math.e)),
        ("2 ** Uniform(0, 3)", stats.loguniform(1, 8)),
        ("log(Gamma(2, 1))", stats.loggamma(2)),
        ("1 / Gamma(7, 1)", stats.invgamma(7)),
        ("Normal(0, 1) ** 2", stats.chi2(1)),
        ("sqrt(ChiSquared(3))", stats.maxwell()),
        ("abs(Normal(1, 1))", stats.foldnorm(1)),
        ("expit(Logistic(0, 1))", stats.uniform()),
        ("tanh(Logistic(0, 0.5))", stats.uniform(-1, 2)),
        ("truncate(2 * Normal(0, 1), -1, 3)", stats.truncnorm(-0.5, 1.5, scale=2)),
        ("truncate(Geometric(0.5), 0.5, 6) - 1", stats.boltzmann(math.log(2), 6)),
        ("10 - Binomial(10, 0.3)", stats.binom(10, 0.7)),
        ("abs(DiscreteUniform(-3, -1))", stats.randint(1, 4)),
        ("mixture([0, 1], [0.3, 0.7])", stats.bernoulli(0.7)),
    ],
)
def test_a_composed_law_is_the_one_that_scipy_has(text, theirs):
    law, x = exact(text), theirs.ppf([0.01, 0.35, 0.8])
    assert law.support() == pytest.approx(theirs.support())
    assert law.pdf(x) == close(getattr(theirs, "pdf", None)(x) if hasattr(theirs, "pdf") else theirs.pmf(x))
    assert law.cdf(x) == close(theirs.cdf(x))
    assert (law.mean(), law.variance(), law.skewness()) == pytest.approx(theirs.stats("mvs"), 1e-9, 1e-12)
    assert law.entropy() == pytest.approx(theirs.entropy(), 1e-7, 1e-9)


def test_atoms_keep_their_mass_through_every_operation():
    law = exact("truncate(-2 * censor(Normal(0, 1), 0, 1), -2, -0.5)")
    top, between = stats.norm.sf(1), stats.norm.cdf(1) - stats.norm.cdf(0.25)
    assert law.pdf(-2) == law.cdf(-2) == close(top / (top + between))
    assert law.mean() == close(-2 * (top + stats.norm.pdf(0.25) - stats.norm.pdf(1)) / (top + between))
    assert law.ppf(0.1) == -2 and math.isnan(law.entropy())
    assert exact("censor(Poisson(2), 1, 3)").pmf([1, 3]) == close([3 / math.e**2, stats.poisson.sf(2, 2)])


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').system('true')",
        "x.__class__",
        "np.load('file')",
        "(lambda: 0)()",
        "[y for y in [1]]",
        "eval('1')",
        "f'{x}'",
        "(y := 1)",
        "log(*[x])",
        "Normal(**{'mu': 0, 'sigma': 1})",
        "f_log(x)",
        "1j * x",
        "x; 1",
        "x) + (1",
        "-" * 3000 + "x",
        "x" + " + x" * 2000,
    ],
    ids=lambda text: text[:30],
)
def test_an_expression_is_only_data(text):
    with pytest.raises(UsageError):
        Expression(text, {})


@pytest.mark.parametrize(
    ("text", "support", "advice"),
    [
        ("-x^2", LINE, r"a power is written \*\*"),
        ("-lgo(x)", POSITIVE, "did you mean 'log'"),
        ("-x / scal", POSITIVE, "did you mean 'scale'"),
        ("-x / (scale", POSITIVE, "no Python expression"),
        ("-x / scale", None, "needs its support"),
        ("x / scale", POSITIVE, "no finite total"),
        ("log(x) - x**2", LINE, "number or -inf throughout"),
        ("-x", interval(0, INF, atoms=[0]), "compose the law instead"),
        ("Gama(1, scale)", None, "did you mean 'Gamma'"),
        ("Gamma(1, scale=scale)", None, r"write Gamma\(shape, rate\)"),
        ("Gamma(-1, scale)", None, "Gamma cannot have shape=-1"),
        ("Normal(x, scale)", None, "either a law with no x"),
        ("Normal(0, 1) + Exponential(scale)", None, "combines two laws"),
        ("log(Normal(0, scale))", None, "truncate the law first"),
        ("Poisson(scale) / 2", None, "must stay on whole numbers"),
        ("mixture([Poisson(1), Normal(0, scale)], [1, 1])", None, "cannot join"),
        ("mixture([0, Normal(0, scale)], [1])", None, "2 laws but 1 weights"),
        ("Dirichlet([1, scale])", None, "law of vectors"),
        ("x < scale", LINE, "is a condition"),
    ],
)
def test_a_wrong_reference_is_told_how_to_mend_it(text, support, advice):
    with pytest.raises(UsageError, match=advice):
        exact(text, support=support, scale=2.0)


def test_a_family_is_known_by_its_other_names():
    assert distcheck.exact("Fisk", shape=3, scale=2).family == "LogLogistic"
    assert exact("GEV(0, 1, 0)").cdf(0) == close(math.exp(-1))


def test_a_tail_beyond_the_scan_still_has_its_log():
    derived, x = exact("-x**2 / 2", support=LINE), [1e9, 1e15]
    assert derived.logsf(x) == close(special.log_ndtr(np.negative(x)))
    assert derived.cdf([-1e200, 1e200]).tolist() == [0, 1]
    assert exact("-gammaln(x + 1)", support=COUNTS).sf(1e15) == 0


def test_a_composed_family_takes_an_infinite_bound():
    assert exact("TruncatedCauchy(0, 2, 0, inf)").cdf(2) == close(0.5)


def test_mass_beyond_the_scan_is_not_taken_for_divergence():
    assert not math.isinf(exact("Kumaraswamy", a=1e-26, b=2).entropy())
