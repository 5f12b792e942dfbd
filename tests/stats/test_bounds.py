"""Statistical verdicts keep to their level, and see the faults that they should."""

import functools
import math

import numpy as np
import pytest
from scipy import special, stats

from distcheck.catalog import PAIRS
from distcheck.model.precision import DRAW_ULPS, Precision
from distcheck.stats.bounds import (
    LEVEL,
    MeanTest,
    ShareTest,
    SignTest,
    chernoff,
    confirm,
    needed,
    worst_run,
)

ALPHA = 0.01
"""A level loose enough for false alarms to be counted."""
SAMPLES = 2000
SIZE = 500
SINGLE = Precision.of("float32")
LAWS = {
    "normal": (stats.norm(), "float64"),
    "gamma(1e-3)": (stats.gamma(1e-3), "float64"),
    "lognormal": (stats.lognorm(2), "float64"),
    "bernoulli(1e-4)": (stats.bernoulli(1e-4), "float64"),
    "poisson": (stats.poisson(3), "float64"),
    "float32 normal(1e5, 0.01)": (stats.norm(1e5, 0.01), "float32"),
    "float32 normal(100, 1)": (stats.norm(100, 1), "float32"),
}


@functools.cache
def samples(name):
    law, dtype = LAWS[name]
    return law.rvs((SAMPLES, SIZE), random_state=np.random.default_rng(0)).astype(dtype).astype(float)


def cuts_of(name):
    """Cuts, and the least and the most that the cdf of rounded draws can be at each."""
    law, dtype = LAWS[name]
    precision = Precision.of(dtype)
    cuts = np.unique(precision.snapped(law.ppf([0.002, 0.01, *np.arange(1, 8) / 8, 0.99, 0.998])))
    cuts = np.r_[-precision.largest, cuts, precision.largest / 2]
    blur = 0 if isinstance(law.dist, stats.rv_discrete) else precision.ulp(cuts)
    with np.errstate(all="ignore"):
        return cuts, law.cdf(cuts - blur), law.cdf(cuts + blur)


def fed(test, values):
    test.add(values)
    return test


def share_alarms(name):
    cuts, low, high = cuts_of(name)
    at = len(cuts) // 2
    return [fed(ShareTest(low[at], high[at]), x <= cuts[at]).strength > needed(ALPHA) for x in samples(name)]


def run_alarms(name):
    cuts, low, high = cuts_of(name)
    threshold = needed(ALPHA / math.comb(len(cuts), 2))
    counts = (np.searchsorted(np.sort(x), cuts, side="right") for x in samples(name))
    return [worst_run(below, SIZE, low, high, 0)[2] > threshold for below in counts]


def mean_alarms(name):
    law, dtype = LAWS[name]
    blur = float(Precision.of(dtype).ulp(law.mean())) / 2
    test = functools.partial(MeanTest, law.mean(), law.std() + blur, blur, SIZE, ALPHA)
    return [fed(test(), x).strength > needed(ALPHA) for x in samples(name)]


def sign_alarms(name):
    return [fed(SignTest(), np.sign(x[::2] - x[1::2])).strength > needed(ALPHA) for x in samples(name)]


def confirm_alarms(name):
    cuts, low, high = cuts_of(name)
    at = len(cuts) // 2

    def look(x, size):  # the looks at 20, 80 and 320 draws share none
        return fed(ShareTest(low[at], high[at]), x[size // 3 :][:size] <= cuts[at])

    return [confirm(functools.partial(look, x), 20, 320, ALPHA) is not None for x in samples(name)]


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("alarms", [share_alarms, run_alarms, mean_alarms, sign_alarms, confirm_alarms])
def test_false_alarms_are_rarer_than_the_level(alarms, law):
    rate = np.mean(alarms(law))
    print(f"{alarms.__name__} on {law}: {rate:.4f}")
    assert rate < ALPHA


def test_a_z_test_does_not_keep_to_the_level_on_the_same_draws():
    law, _ = LAWS["gamma(1e-3)"]
    z = (samples("gamma(1e-3)").mean(axis=1) - law.mean()) / law.std() * math.sqrt(SIZE)
    assert np.mean(np.abs(z) > -special.ndtri(ALPHA / 2)) > 2 * ALPHA


@pytest.mark.parametrize("level", [ALPHA, LEVEL])
@pytest.mark.parametrize(("total", "p"), [(1, 0.5), (50, 0.5), (1000, 1e-4), (10**5, 1e-7), (10**5, 0.999)])
def test_the_exact_chance_that_a_share_is_rejected_is_below_the_level(total, p, level):
    counts = np.arange(total + 1)
    assert stats.binom.pmf(counts, total, p)[chernoff(counts, total, p, p) > needed(level)].sum() <= level


def test_one_impossible_event_is_proof():
    assert ShareTest(0, 0, count=1, total=1000).strength == math.inf
    assert ShareTest(0, 0, count=0, total=1000).strength == 0


def test_allowed_shares_end_where_rejection_starts():
    low, high = (share * 10**4 for share in ShareTest(0.3, 0.31, total=10**4).allowed(LEVEL))
    counts = np.array([math.floor(low), math.ceil(low), math.floor(high), math.ceil(high)])
    assert list(chernoff(counts, 10**4, 0.3, 0.31) > needed(LEVEL)) == [True, False, False, True]


@functools.cache
def normals():
    return np.random.default_rng(1).standard_normal(2_000_000)


@pytest.mark.parametrize(
    ("spoil", "found"),
    [
        pytest.param(lambda z: z, False, id="right"),
        pytest.param(lambda z: z + 0.02, True, id="shifted"),
        pytest.param(lambda z: z * 1.01, True, id="stretched"),
        pytest.param(lambda z: np.clip(z, -3.9, 3.9), True, id="clipped"),
        pytest.param(lambda z: np.round(z, 1), True, id="rounded"),
        pytest.param(lambda z: np.r_[z[200:], np.full(200, 6)], True, id="rare outliers"),
    ],
)
def test_intervals_see_small_faults(spoil, found):
    tail = 0.5 ** np.arange(6, 22)
    cdf = np.unique([0, 1, *np.arange(1, 32) / 32, *tail, *(1 - tail)])
    below = np.searchsorted(np.sort(spoil(normals())), special.ndtri(cdf), side="right")
    strength = worst_run(below, len(normals()), cdf, cdf, 2.0**-32)[2]
    assert (strength > needed(LEVEL / math.comb(len(cdf), 2))) == found


def test_the_worst_run_is_the_interval_at_fault():
    cdf = np.linspace(0, 1, 6)
    assert worst_run(np.cumsum([0, 180, 180, 280, 180, 180]), 1000, cdf, cdf, 0)[:2] == (2, 3)


@pytest.mark.parametrize(("variance", "found"), [(1, False), (1.015, True), (0.985, True)])
def test_the_mean_test_sees_a_slightly_wrong_variance(variance, found):
    test = fed(MeanTest(1, math.sqrt(2), 0, len(normals())), variance * normals() ** 2)
    assert (test.strength > needed(LEVEL)) == found
    assert (abs(test.observed - 1) > test.tolerance) == found


def test_slack_excuses_the_variance_that_rounding_adds():
    squares = (SINGLE.snapped(1e5 + 0.01 * normals()) - 1e5) ** 2
    blur = DRAW_ULPS * float(SINGLE.ulp(1e5))
    test = functools.partial(MeanTest, 1e-4, 2e-4, planned=len(squares))
    assert fed(test(slack=0), squares).strength > needed(LEVEL)
    assert fed(test(slack=blur**2), squares).strength < needed(LEVEL)


def test_the_sign_test_sees_a_slight_excess_and_ignores_ties():
    signs = np.sign(normals()[:200_000] + 0.03)
    assert fed(SignTest(), signs).strength > needed(LEVEL)
    assert fed(SignTest(), np.r_[signs, np.zeros(1000), np.nan]) == fed(SignTest(), signs)


def looks(share):
    sizes = []

    def look(size):
        sizes.append(size)
        return ShareTest(0.5, 0.5, round(share * size), size)

    return confirm(look, 10_000, 1_000_000), sizes


def test_confirmation_grows_until_the_fault_is_plain():
    test, sizes = looks(0.512)
    assert sizes == [10_000, 40_000, 160_000]
    assert test.total == 160_000


def test_confirmation_drops_a_suspicion_that_fades():
    assert looks(0.5) == (None, [10_000, 40_000])


def test_the_textbook_table():
    rng, n = np.random.default_rng(0), 200_000
    table = [
        (rng.binomial(1, 0.3, n), stats.binom(1, 0.3), (0.2991, 0.2097)),
        (rng.binomial(10, 0.4, n), stats.binom(10, 0.4), (4.0046, 2.4097)),
        (rng.poisson(3.5, n), stats.poisson(3.5), (3.5037, 3.5048)),
        (rng.normal(0, 2, n), stats.norm(0, 2), (-0.0043, 3.9778)),
        (rng.exponential(1 / 1.5, n), stats.expon(scale=1 / 1.5), (0.6667, 0.4427)),
    ]
    for x, law, printed in table:
        assert (x.mean(), x.var()) == pytest.approx(printed, abs=5e-5)
        mean, variance, kurtosis = map(float, law.stats("mvk"))
        spread = variance * math.sqrt(kurtosis + 2)
        for y, exact, sd in ((x, mean, math.sqrt(variance)), ((x - mean) ** 2, variance, spread)):
            assert fed(MeanTest(exact, sd, 0, n), y).strength < needed(LEVEL)
            assert fed(MeanTest(exact + sd / 25, sd, 0, n), y).strength > needed(LEVEL)
    flips = rng.binomial(1, 0.7, 40)
    assert flips.sum() == 31
    assert PAIRS["Beta-Bernoulli"].update({"alpha": 2, "beta": 2}, flips) == {"alpha": 33, "beta": 11}
