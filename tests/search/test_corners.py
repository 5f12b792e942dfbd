"""The quick profile tries the corners of the ranges and the values beside special ones, at every seed."""

import itertools
import math

import numpy as np
import pytest
from checks.auditing import audit, errors, having
from scipy import stats

import distcheck
from distcheck import UsageError, exact, positive, real
from distcheck.catalog import FAMILIES
from distcheck.search.corners import corners
from distcheck.search.space import Space

INF = math.inf
RANGES = {"a": real(-0.4, 0.4), "b": positive(0.2, 3), "c": positive(0.25, 10)}
PLACES = {  # Their numbers are text, which the search cannot read from the source.
    "corner": "a == 0.4 and b == 0.2 and c == 10",
    "just below 0": "-1e-12 < a < 0",
    "a little above 0": "1e-10 < a < 1e-8",
    "at 0 in a corner": "a == 0 and b == 3 and c == 10",
    "beside 2": "0 < abs(c - 2) < 1e-12",
    "beside a tie": "0 < abs(b / c - 1) < 1e-12",
}


@pytest.mark.parametrize(("seed", "place"), list(enumerate(PLACES)))
def test_a_fault_at_one_such_place_is_found_outside_the_catalog(seed, place):
    def pdf(self, x):
        return np.where((x < 0) | (x > 1), 0, 1 + eval(PLACES[place], {}, vars(self)))

    subject = distcheck.distribution(RANGES, distcheck.interval(0, 1))(having(pdf=pdf))
    assert [finding.source for finding in errors(audit(subject, "normalization", seed=seed))] == ["corners"]


def test_any_three_of_eight_parameters_meet_at_all_of_their_ends():
    points = corners(Space({name: distcheck.count(20, 30) for name in "abcdefgh"}, "float64"))
    assert len(points) == 16
    for names in itertools.combinations("abcdefgh", 3):
        assert len({tuple(point[name] for name in names) for point in points}) == 8


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_truncated_normal_is_cut_on_one_side_at_ordinary_places_below_and_above_mu(dtype):
    space = Space(FAMILIES["TruncatedNormal"].parameters, dtype)
    cases = [space.rounded(space.exact(point)) for point in corners(space)]
    ordinary = [each for each in cases if space.region(each) == "ordinary" and each["sigma"] == 2]
    for missing, other in (("low", "high"), ("high", "low")):
        places = {(each[other] - each["mu"]) / 2 for each in ordinary if math.isinf(each[missing])}
        assert set(np.digitize(list(places), [-2.9, -1, 0, 1, 2.9])) == {0, 1, 2, 3, 4, 5}


def test_a_fault_of_a_law_that_is_cut_only_above_is_an_error():
    def mean(self):
        slip = 2 if self.low == -INF and self.high <= self.mu else 1
        return slip * exact("TruncatedNormal", **vars(self)).mean()

    subject = distcheck.implements("TruncatedNormal")(having(mean=mean))
    (error,) = errors(audit(subject, "accuracy.statistics", profile="small"))
    assert error.params["low"] == -INF and error.got == pytest.approx(2 * error.expected)


@pytest.mark.parametrize("high", [0, -3, -30, -1e6])
def test_a_law_that_is_cut_only_above_mirrors_one_that_is_cut_only_below(high):
    law = exact("TruncatedNormal", mu=0, sigma=1, low=-INF, high=high)
    mirrored = exact("TruncatedNormal", mu=0, sigma=1, low=-high, high=INF)
    x = high - 1 / (1 - high)
    assert (law.mean(), law.cdf(x)) == (-mirrored.mean(), mirrored.sf(-x))
    assert law.logcdf(x) == pytest.approx(stats.norm.logcdf(x) - stats.norm.logcdf(high), rel=1e-3)


def test_validity_does_not_rest_on_the_distance_between_bounds():
    assert exact("Uniform", low=-1e308, high=1e308).cdf(0) == 0.5
    assert exact("DiscreteUniform", low=-(2**62), high=2**62).mean() == 0
    assert exact("TruncatedNormal", mu=0, sigma=1e300, low=0, high=1e-300).support() == (0, 1e-300)
    with pytest.raises(UsageError, match="not valid"):
        exact("DiscreteUniform", low=0.5, high=3.5)
