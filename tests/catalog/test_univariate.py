"""The univariate families against formulas in mpmath, and their statistics against their densities."""

import math

import numpy as np
import pytest
from flint import arb, ctx
from mpmath import mp
from second_opinion import OPINIONS, opinion
from univariate_cases import BOUNDARY, HARD, INF, MODERATE, cases, label, named, points, reference

from distcheck.catalog import FAMILIES, Family, Undefined
from distcheck.catalog.reference import Reference
from distcheck.catalog.univariate import Univariate

MOMENTS = ("mean", "variance", "skewness", "kurtosis")
UNDEFINED, FINITE = "undefined", "finite"


def each(rows):
    return pytest.mark.parametrize(("name", "values"), rows, ids=label)


def close(value, rel=1e-14, abs=1e-320):
    return pytest.approx(float(value), rel=rel, abs=abs)


def digits(values):
    """Enough for the cancellation in textbook formulas at parameters of this size."""
    sizes = [abs(math.log10(abs(value))) for value in values if value and math.isfinite(value)]
    return 30 + 2 * int(max(sizes, default=0))


def test_every_family_is_covered():
    univariate = {name for name, family in FAMILIES.items() if issubclass(family, Univariate)}
    builtin = {name for name in univariate if FAMILIES[name].__module__.startswith("distcheck.")}
    # test_every_family.py has the families that are derived from a density, with no formula for a moment.
    builtin = {name for name in builtin if "variance" in vars(FAMILIES[name]) or name == "ChiSquared"}
    assert builtin - {"Categorical", "IrwinHall"} == set(OPINIONS) == set(MODERATE) == set(HARD)


@each(cases(MODERATE, BOUNDARY, HARD))
def test_density_and_tails(name, values):
    exact = reference(name, values)
    with mp.workdps(digits(values)):
        law = opinion(name, **named(name, values))
        for x in points(exact, (-60, -4.5, -1.3, 0, 0.4, 3.9, 9, 140)):
            cdf, sf, logcdf, logsf = exact.tails([x])[:, 0]
            expected = law.both(x)
            assert exact.at("logpdf", [x])[0] == close(law.logpdf(x), abs=1e-15), x
            assert (cdf, sf) == (close(expected[0]), close(expected[1])), x
            assert min(logcdf, logsf) == close(mp.log(min(expected))), x


@each(cases(MODERATE, HARD))
def test_closed_statistics(name, values):
    exact = reference(name, values)
    with mp.workdps(digits(values) + 100):
        law = opinion(name, **named(name, values))
    for method in ("mean", "variance", "entropy"):
        if getattr(law, method) is not None:
            assert float(exact.statistic(method)) == close(getattr(law, method)), method
        elif method == "entropy":
            assert np.isfinite(exact.statistic(method))


@each(cases(MODERATE, BOUNDARY))
def test_statistics_follow_from_the_density(name, values):
    exact = reference(name, values)
    with mp.workdps(17):
        law = opinion(name, **named(name, values))
        expected = {"entropy": -law.expect(law.logpdf)}
        assert float(law.expect(lambda x: 1)) == close(1, rel=1e-10)
        if law.mean is not None:
            mean = expected["mean"] = law.expect(lambda x: x)
        if law.variance is not None:
            second, third, fourth = (law.expect(lambda x, k=k: (x - mean) ** k) for k in (2, 3, 4))
            expected["variance"] = second
            if law.variance:
                expected |= {"skewness": third / second**1.5, "kurtosis": fourth / second**2 - 3}
    for method, value in expected.items():
        assert float(exact.statistic(method)) == close(value, rel=1e-8, abs=1e-10), method
    if law.variance == 0:
        for method in ("skewness", "kurtosis"):
            with pytest.raises(Undefined):
                exact.statistic(method)


@each(cases(MODERATE, BOUNDARY))
def test_mode_is_the_highest_point_and_median_the_middle(name, values):
    exact = reference(name, values)
    mode, median = exact.statistic("mode"), exact.statistic("median")
    if median is not None:
        assert exact.at("cdf", [median])[0] == close(0.5)
    others = points(exact, np.linspace(-4, 4, 81))
    if mode is not None:
        others += [mode + step for step in (-1, -1e-6, 1e-6, 1)]
        assert exact.at("pdf", [mode])[0] >= exact.at("pdf", others).max() * (1 - 1e-14)
    else:
        heights = exact.at("pdf", others)
        heights = heights[heights > 0]
        assert heights[1:-1].max() <= max(heights[0], heights[-1])
        assert heights.min() == heights.max() or heights.min() < min(heights[0], heights[-1])


@each([("Beta", (0.5, 3)), ("Gamma", (0.5, 2)), ("ChiSquared", (1,)), ("F", (1, 5)), ("Weibull", (0.5, 2))])
def test_an_unbounded_density_has_no_mode(name, values):
    assert reference(name, values).at("pdf", [0])[0] == INF
    assert reference(name, values).statistic("mode") is None


@pytest.mark.parametrize(
    ("name", "thresholds", "others"),
    [
        ("Pareto", (1, 2, 3, 4), lambda a: (a, 2)),
        ("InverseGamma", (1, 2, 3, 4), lambda a: (a, 2)),
        ("Zipf", (2, 3, 4, 5), lambda s: (s,)),
        ("F", (2, 4, 6, 8), lambda d2: (5, d2)),
    ],
)
def test_one_heavy_tail_makes_moments_infinite(name, thresholds, others):
    expected = [
        (INF, INF, UNDEFINED, UNDEFINED),
        (FINITE, INF, UNDEFINED, UNDEFINED),
        (FINITE, FINITE, INF, INF),
        (FINITE, FINITE, FINITE, INF),
        (FINITE,) * 4,
    ]
    for index, threshold in enumerate(thresholds):
        assert kinds_of_moments(name, others(threshold)) == expected[index]
        assert kinds_of_moments(name, others(math.nextafter(threshold, INF))) == expected[index + 1]


def test_two_heavy_tails_leave_odd_moments_undefined():
    assert kinds_of_moments("Cauchy", (3, 2)) == kinds_of_moments("StudentT", (1,)) == (UNDEFINED,) * 4
    assert kinds_of_moments("StudentT", (2,)) == (FINITE, INF, UNDEFINED, UNDEFINED)
    assert kinds_of_moments("StudentT", (3,)) == (FINITE, FINITE, UNDEFINED, INF)
    assert kinds_of_moments("StudentT", (4,)) == (FINITE, FINITE, FINITE, INF)
    assert kinds_of_moments("StudentT", (4.1,)) == (FINITE,) * 4


def kinds_of_moments(name, values):
    def kind(method):
        try:
            value = float(reference(name, values).statistic(method))
        except Undefined:
            return UNDEFINED
        return FINITE if math.isfinite(value) else value

    return tuple(map(kind, MOMENTS))


@pytest.mark.parametrize("name", [name for name in MODERATE if FAMILIES[name].kl is not Family.kl])
def test_divergence_follows_from_the_densities(name):
    first, second = (reference(name, values) for values in MODERATE[name])
    with mp.workdps(17):
        p, q = (opinion(name, **named(name, values)) for values in MODERATE[name])
        if name == "VonMises":  # an angle has a density beyond its own turn of the circle
            q.low, q.high = -INF, INF
        p.cuts += q.cuts  # q may have a kink
        expected = p.expect(lambda x: p.logpdf(x) - q.logpdf(x) if p.pdf(x) > 1e-60 else 0)
    assert first.kl(second) == close(expected, rel=1e-8)
    assert first.kl(first) == 0


@pytest.mark.parametrize(
    ("name", "first", "second", "expected"),
    [
        ("Bernoulli", (0,), (0.5,), math.log(2)),
        ("Bernoulli", (1,), (1,), 0),
        ("Bernoulli", (0.5,), (1,), INF),
        ("Bernoulli", (1,), (0,), INF),
        ("Binomial", (3, 1), (3, 0.5), math.log(8)),
        ("Binomial", (3, 0.5), (3, 0.25), 1.5 * math.log(4 / 3)),
        ("Binomial", (9, 0), (3, 0.5), math.log(8)),
        ("Binomial", (4, 0.5), (3, 0.5), INF),
        ("Binomial", (0, 0.5), (0, 1), 0),
        ("Poisson", (0,), (2,), 2),
        ("Poisson", (0,), (0,), 0),
        ("Poisson", (2,), (0,), INF),
        ("Geometric", (1,), (0.5,), math.log(2)),
        ("Geometric", (0.3,), (1,), INF),
        ("Uniform", (0, 2), (1, 3), INF),
        ("Pareto", (2, 1), (2, 3), INF),
    ],
)
def test_divergence_at_boundaries(name, first, second, expected):
    assert reference(name, first).kl(reference(name, second)) == close(expected)


@pytest.mark.parametrize("name", [name for name in MODERATE if hasattr(FAMILIES[name], "draw")])
def test_draws_have_the_right_mean_and_variance(name):
    values, size = MODERATE[name][0], 100_000
    draws = FAMILIES[name].draw(np.random.default_rng(0), size, **named(name, values))
    mean, variance, _, kurtosis = (float(reference(name, values).statistic(method)) for method in MOMENTS)
    assert abs(draws.mean() - mean) < 6 * math.sqrt(variance / size)
    assert abs(draws.var() / variance - 1) < 6 * math.sqrt((kurtosis + 2) / size)


@each(
    [
        ("Uniform", (3, 3)),
        ("Triangular", (3, 3, 3)),
        ("Triangular", (3, 2, 5)),
        ("TruncatedNormal", (0, 1, 2, 2)),
        ("DiscreteUniform", (3, 2)),
        ("Hypergeometric", (5, 6, 2)),
        ("Zipf", (1,)),
    ]
)
def test_ties_between_parameters(name, values):
    assert not reference(name, values).spec().valid()
    assert reference(name, MODERATE[name][0]).spec().valid()


@pytest.mark.parametrize("name", MODERATE)
def test_tails_are_fine_enough_to_differentiate(name):
    exact = reference(name, MODERATE[name][0])
    low, high = exact.support
    xs = points(exact, (-1, 0, 2, 12))
    inside = [x for x in xs if low + 1e-300 < x < high]
    if exact.family.discrete:
        inside = [x for x in xs if low <= x < high and x.is_integer()]
    assert inside
    with ctx.workprec(384):
        for x in inside:
            assert min(tail.rel_accuracy_bits() for tail in exact.spec(384).tails(arb(x))) >= 130, x


def test_a_blurred_end_of_the_support_is_resolved_first():
    exact = Reference(
        FAMILIES["Uniform"], {"loc": -1e-300}, lambda p: {"low": p["loc"], "high": p["loc"] + 1}
    )
    assert exact.at("pdf", [1.0, 0.5]).tolist() == [0, 1]


def test_a_log_tail_that_overflows_is_infinite():
    assert reference("Gumbel", (0, 1)).tails([-1e6])[:, 0].tolist() == [0, 1, -INF, 0]


def test_parameters_that_arrive_rounded_are_resolved():
    def from_logit(inputs):
        return {"n": inputs["n"], "p": 1 / (1 + (-inputs["logit"]).exp())}

    exact = Reference(FAMILIES["Binomial"], {"n": 10, "logit": 300.0}, from_logit)
    assert exact.at("logcdf", [9])[0] == close(math.log(10) - 300)
    assert float(exact.statistic("entropy")) == close(10 * math.exp(-300) * (301 - math.log(10)))
