"""The special functions give true enclosures, and tight ones, by every method that they use."""

import math

import pytest
from flint import acb, arb, ctx, fmpq
from mpmath import mp
from second_opinion import opinion
from second_opinion_tails import beta_tails, gamma_tails
from univariate_cases import label, named, reference

from distcheck.catalog import INF
from distcheck.catalog.special import (
    IncompleteBeta,
    IncompleteGamma,
    normal_sf,
    von_mises_tail,
    xlog1py,
    xlogy,
    zeta_derivative,
    zeta_tail,
)

Z_SCORES = (-30, -4.01, -3.99, 0, 1, 3.99, 4.01, 7, 140)


@pytest.fixture(autouse=True)
def first_precision():
    with ctx.workprec(128), mp.workdps(60):
        yield


def assert_encloses(ball, truth, bits=54):
    if not isinstance(truth, arb):
        truth = arb(truth.man_exp) * int(mp.sign(truth)) * arb(1, 1e-33)
    assert ball.overlaps(truth)
    assert ball.rel_accuracy_bits() >= bits


def test_products_with_the_log_of_zero():
    assert xlogy(arb(0), arb(0)) == xlog1py(0, arb(-1)) == 0
    assert xlogy(arb(2), arb(0)) == xlog1py(arb(2), arb(-1)) == -INF
    assert xlogy(arb(-0.5), arb(0)) == INF
    assert xlogy(arb(0, 1e-30), arb(0)).is_nan()


@pytest.mark.parametrize("a", [0.01, 1, 7.3, 100, 100.5, 1500, 1e9, 1e18])
def test_incomplete_gamma(a):
    law = IncompleteGamma(arb(a))
    for x in [x for z in Z_SCORES if (x := a + z * math.sqrt(a)) > 0] + [1e-310]:
        for ball, truth in zip(law.tails(arb(x)), gamma_tails(mp.mpf(a), mp.mpf(x)), strict=True):
            assert_encloses(ball, truth)


@pytest.mark.parametrize(
    ("a", "b"),
    [(0.01, 0.03), (7.3, 2), (100, 100), (100, 190), (101, 101), (1e9, 120), (0.5, 1e9), (1e15, 2e15)],
)
def test_incomplete_beta(a, b):
    law, mean = IncompleteBeta(arb(a), arb(b)), a / (a + b)
    sd = math.sqrt(mean * (1 - mean) / (a + b + 1))
    for x in [x for z in Z_SCORES if 0 < (x := mean + z * sd) < 1] + [0.5]:
        expected = beta_tails(mp.mpf(a), mp.mpf(b), mp.mpf(x))
        for ball, truth in zip(law.tails(arb(x), 1 - arb(x)), expected, strict=True):
            assert_encloses(ball, truth)


def test_shapes_at_the_ends_of_the_floats_give_their_limits():
    huge, tiny = 1e300, 5e-320
    assert reference("Gamma", (huge, 1)).at("cdf", [huge])[0] == 0.5
    assert reference("Beta", (huge, huge)).at("cdf", [0.5])[0] == 0.5
    assert reference("Beta", (tiny, 3 * tiny)).at("cdf", [1e-9, 0.5, 0.9]).tolist() == [0.75] * 3
    assert reference("StudentT", (huge,)).at("sf", [2])[0] == float(mp.ncdf(-2))
    assert reference("Gamma", (tiny, 1)).at("logsf", [2])[0] == float(mp.log(tiny * mp.e1(2)))


@pytest.mark.parametrize("s", [1.001, 2, 30.5, 150, 400])
def test_zeta(s):
    for start in (2, 9, 200, 10**6):
        with ctx.workprec(int(200 + s * math.log2(start))):
            truth = arb(s).zeta(start)
        assert_encloses(zeta_tail(arb(s), arb(start)), truth)
    with ctx.workprec(384), mp.workdps(200):
        assert_encloses(zeta_derivative(arb(s)), mp.zeta(s, derivative=1))


@pytest.mark.parametrize("kappa", [0, 0.1, 9, 26, 27, 60, 1e3])
def test_von_mises_tail(kappa):
    for angle in map(arb, (0, 0.05, 1, 2, 3, 3.14159)):
        top = angle.cos()
        truth = acb.integral(lambda t, _, top=top: (kappa * (t.cos() - top)).exp(), angle, arb.pi()).real
        assert_encloses(von_mises_tail(arb(kappa), angle), truth * (kappa * (top - 1)).exp())


@pytest.mark.parametrize("z", [-3, 999, 1001, 1e9])
def test_normal_tail(z):
    assert_encloses(normal_sf(arb(z)), mp.erfc(z / mp.sqrt(2)) / 2)


def ratios(name, values):
    """f(k + 1) / f(k), as a function of exact numbers."""
    a, b, c = (arb(value) for value in (*values, 0, 0)[:3])
    return {
        "Poisson": lambda k: a / (k + 1),
        "Binomial": lambda k: (a - k) * b / ((k + 1) * (1 - b)),
        "NegativeBinomial": lambda k: (a + k) * (1 - b) / (k + 1),
        "Hypergeometric": lambda k: (b - k) * (c - k) / ((k + 1) * (a - b - c + k + 1)),
        "BetaBinomial": lambda k: (a - k) * (k + b) / ((k + 1) * (a - k - 1 + c)),
    }[name]


@pytest.mark.parametrize(
    ("name", "values", "last"),
    [
        ("Poisson", (1e-30,), 20),
        ("Poisson", (9000,), 14_000),
        ("Binomial", (30_000, 0.4), 30_000),
        ("Binomial", (50, 1 - 1e-12), 50),
        ("NegativeBinomial", (0.05, 0.004), 40_000),
        ("NegativeBinomial", (120, 0.02), 25_000),
        ("Hypergeometric", (100_000, 40_000, 30_000), 30_000),
        ("BetaBinomial", (9000, 0.3, 0.6), 9000),
        ("BetaBinomial", (20_000, 2, 300), 20_000),
        ("BetaBinomial", (20_000, 40, 7), 20_000),
        ("BetaBinomial", (9000, 1e-9, 2), 9000),
    ],
    ids=lambda value: label(value) if isinstance(value, str | tuple) else "",
)
def test_lattice_sums_enclose_the_sums_of_every_term(name, values, last):
    spec = reference(name, values).spec()
    with ctx.workprec(256):
        ratio, masses = ratios(name, values), [arb(1)]
        for k in range(last):
            masses.append(masses[-1] * ratio(k))
        total = sum(masses)
        masses = [mass / total for mass in masses]
        entropy = -sum(mass * mass.log() for mass in masses)
    assert_encloses(spec.entropy(), entropy)
    mean, sd = float(spec.mean()), float(spec.variance().sqrt())
    ks = {0, 1, int(mean), *(int(mean + z * sd) for z in (-25, -9, -5, -3, -1, 0.5, 2, 4.5, 6, 9, 17))}
    if spec.support()[1] == last:
        ks |= {last // 7, last // 2, last * 3 // 4, last - 1}
    for k in (k for k in ks if 0 <= k < last):
        cdf, sf = spec.tails(arb(k))
        assert_encloses(cdf, sum(masses[: k + 1]))
        assert_encloses(sf, sum(masses[k + 1 :]))


def test_lattice_sums_at_huge_counts():
    n = 10**17
    # Beta(2, 1) mixes binomials into masses in proportion to k + 1.
    spec = reference("BetaBinomial", (n, 2, 1)).spec()
    for k in (5, n // 10, n // 2, 2 * n // 3, n - 9):
        assert_encloses(spec.tails(arb(k))[1], arb(1 - fmpq((k + 1) * (k + 2), (n + 1) * (n + 2))))
    assert_encloses(reference("BetaBinomial", (n, 1, 1)).spec().entropy(), arb(n + 1).log())
    assert reference("Hypergeometric", (4 * n, 2 * n, 2**55 + 1)).at("cdf", [2**54])[0] == 0.5
    poisson = (2 * arb.pi() * arb.const_e() * n).log() / 2 - arb(1) / (12 * n)
    assert_encloses(reference("Poisson", (n,)).spec().entropy(), poisson)
    geometric = opinion("Geometric", **named("Geometric", (1e-12,))).entropy
    assert_encloses(reference("NegativeBinomial", (1, 1e-12)).spec().entropy(), geometric)
