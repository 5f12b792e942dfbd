"""Hypothesis chooses cases of its own, of kinds that an even cover all but never meets."""

import numpy as np
import pytest
from checks.auditing import audit, errors, having

import distcheck
from distcheck.catalog import FAMILIES
from distcheck.model.profiles import PROFILES
from distcheck.search.choosing import chosen
from distcheck.search.driver import Outcome, Search
from distcheck.search.selection import Quota, select
from distcheck.search.space import Space

SPACE = Space({"a": distcheck.real(-5, 7), "b": distcheck.positive(0.1, 10)}, "float64")


def test_the_choices_have_corners_ties_and_tiny_distances():
    a, b = np.array([[point["a"], point["b"]] for point in chosen(SPACE, 160, 0)], dtype=float).T
    assert len({*zip(a, b, strict=True)}) == 160
    assert np.all((a >= -5) & (a <= 7) & (b >= 0.1) & (b <= 10))
    assert np.any(np.isin(a, [-5, 7]) | np.isin(b, [0.1, 10]))
    assert np.any(a == b) and np.any((a != b) & (np.abs(a - b) < 1e-4))
    assert np.any((a != 0) & (np.abs(a) < 1e-6)) and np.any((b != 1) & (np.abs(b - 1) < 1e-6))


def test_the_seed_decides_the_choices_and_fewer_are_a_beginning_of_more():
    assert chosen(SPACE, 20, 1) == chosen(SPACE, 60, 1)[:20] != chosen(SPACE, 20, 2)


@pytest.mark.parametrize("family", ["Binomial", "Dirichlet", "Hypergeometric", "Triangular"])
def test_the_choices_are_ordinary_parameters(family):
    space = Space(FAMILIES[family].parameters, "float32")
    regions = [space.region(space.rounded(space.exact(point))) for point in chosen(space, 60, 0)]
    assert regions.count("ordinary") > 50


@pytest.mark.parametrize("profile", ["quick", "default", "deep"])
def test_a_third_of_the_cases_reach_the_check_just_as_they_were_chosen(profile):
    cases, cover = {}, PROFILES[profile].cover

    def scan(points, source, brief):
        cases.update({repr(point): source for point in points})
        return [Outcome({}) for _ in points]

    quota = Quota(sweep_cases=90, extreme_sweep_cases=64, cover_cells=cover, brief_cover_cases=cover)
    Search(SPACE, None, scan).explore(select(SPACE, quota, seed=0))
    own = {point for point, source in cases.items() if source == "hypothesis"}
    assert 3 * len(own) >= len(cases)
    assert own == {repr(point) for point in chosen(SPACE, len(own), 0)}


def test_a_fault_near_a_tie_is_found_and_its_source_is_named():
    def mean(self):
        gap, total = abs(self.alpha - self.beta), self.alpha + self.beta
        is_near = float("1e-12") < gap / total < float("1e-7")  # The search cannot read these bounds.
        return self.alpha / (total + is_near * total)

    report = audit(distcheck.implements("Beta")(having(mean=mean)), "accuracy.statistics")
    assert [finding.source for finding in errors(report)] == ["hypothesis"]
    assert report.results[0].sources.keys() >= {"sweep", "cover", "hypothesis"}
