"""The parameters and points that a search visits."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from distcheck import interval, positive
from distcheck.catalog import FAMILIES
from distcheck.laws.bulk import Bulk
from distcheck.laws.grid import FOR_VALUES, for_draws, grid
from distcheck.model.precision import Precision
from distcheck.search.cube import cover, point_at, sides
from distcheck.search.space import Space
from distcheck.search.sweep import extreme_sweep, ordinary_sweep


def space_of(family, dtype="float64"):
    return Space(FAMILIES[family].parameters, dtype)


def parameters(space, points):
    return [space.rounded(space.exact(point)) for point in points]


def drawn(space, examples, seed=0):
    return parameters(space, [point_at(space, position) for position in cover(sides(space), examples, seed)])


def test_draws_spread_over_the_decades_and_are_mostly_distinct():
    values = [params["a"] for params in drawn(Space({"a": positive(1e-3, 1e6)}, "float64"), 200)]
    decades = Counter(math.floor(math.log10(value)) for value in values)
    assert len(set(values)) > 150
    assert set(decades) >= set(range(-3, 6))
    assert max(decades.values()) < len(values) / 4
    assert min(values) >= 1e-3 and max(values) <= 1e6


def test_large_draws_are_not_all_whole_and_narrow_ranges_get_digits():
    large, narrow = (drawn(Space({"a": positive(*ends)}, "float64"), 64) for ends in ((1e3, 1e6), (1, 1.001)))
    assert sum(params["a"].is_integer() for params in large) < 6
    assert len({params["a"] for params in narrow}) > 60


def test_a_box_of_one_percent_is_met_at_least_19_times_in_20():
    rng, missed = np.random.default_rng(0), 0
    for seed in range(4):
        positions = np.array(cover(2, 300, seed))
        for split in rng.uniform(0, 1, 250):
            size = 0.01 ** np.array([split, 1 - split])
            low = rng.uniform(0, 1 - size)
            missed += not np.all((positions > low) & (positions < low + size), axis=1).any()
    assert missed < 50


def test_drawn_probabilities_come_near_both_ends():
    values = [params["p"] for params in drawn(space_of("Bernoulli"), 100)]
    assert min(values) < 1e-3 and max(values) > 1 - 1e-3
    assert sum(0.1 < value < 0.9 for value in values) > 10


def test_the_seed_decides_the_draws():
    space = space_of("Gamma")
    assert drawn(space, 20, seed=1) == drawn(space, 20, seed=1) != drawn(space, 20, seed=2)


def test_boundaries_come_early_in_the_sweep():
    space = space_of("Binomial")
    early = parameters(space, ordinary_sweep(space)[:12])
    assert early[0] == space.example()
    assert {0, 1} <= {params["p"] for params in early}
    assert 1 in {params["n"] for params in early}


def test_the_sweep_couples_parameters():
    binomial, beta = space_of("Binomial"), space_of("Beta")
    far = parameters(binomial, extreme_sweep(binomial))
    assert any(params["n"] >= 1e15 and 0.01 <= params["n"] * params["p"] <= 100 for params in far)
    assert any(min(params.values()) >= 1e12 for params in parameters(beta, extreme_sweep(beta)))


def test_the_sweep_gives_real_parameters_as_integers_too():
    space = space_of("Gamma")
    assert {type(params["shape"]) for params in parameters(space, ordinary_sweep(space))} == {int, float}


def test_the_sweep_has_every_dimension_and_probabilities_that_total_exactly_one():
    space = space_of("Categorical", "float32")
    vectors = [params["probs"] for params in parameters(space, ordinary_sweep(space))]
    assert {len(probs) for probs in vectors} == {2, 3, 4, 5, 6}
    assert {math.fsum(probs) for probs in vectors} == {1}
    assert any(0 in probs for probs in vectors)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("family", ["Binomial", "Gamma", "Normal", "Dirichlet", "MultivariateNormal"])
def test_the_sweeps_lie_mostly_in_their_own_regions(family, dtype):
    space = space_of(family, dtype)
    for sweep, ordinary in ((ordinary_sweep, True), (extreme_sweep, False)):
        regions = [space.region(params) for params in parameters(space, sweep(space))]
        assert np.mean([(region == "ordinary") == ordinary for region in regions]) > 0.8


def points_of(law, spacing):
    bulk = Bulk(interval(*law.support()), law.mean(), law.std(), Precision.of("float64"))
    with np.errstate(all="ignore"):
        return grid(bulk, lambda x: (law.logcdf(x), law.logsf(x)), spacing)


def test_points_reach_far_into_both_tails():
    law = stats.norm(1e3, 0.01)
    x = points_of(law, FOR_VALUES)
    assert law.logcdf(x[0]) < -1e3 and law.logsf(x[-1]) < -1e3
    assert len(x) < 64


@pytest.mark.parametrize(
    "law", [stats.norm(1e3, 0.01), stats.gamma(0.05), stats.lognorm(3)], ids=["narrow", "singular", "skewed"]
)
def test_cuts_leave_no_large_cell(law):
    cells = np.diff([0, *law.cdf(points_of(law, for_draws(2**20))), 1])
    assert cells.min() >= 0 and cells.max() <= 1 / 32
    assert max(cells[0], cells[-1]) * 2**20 < 32  # too few draws for a finer cut to tell anything
