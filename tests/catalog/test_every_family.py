"""What must hold of every law of numbers in the catalog, and a comparison of the formulas with SciPy's."""

import math

import numpy as np
import pytest
from flint import arb, ctx
from scipy import stats

from distcheck.catalog import Undefined
from distcheck.catalog.family import BUILT_IN, own_name
from distcheck.catalog.integration import Table
from distcheck.catalog.reference import Reference
from distcheck.catalog.references import referenced
from distcheck.catalog.univariate import Univariate
from distcheck.domains import Support
from distcheck.libraries.scipy import members
from distcheck.libraries.scipy.recipes import RECIPES
from distcheck.libraries.scipy.references import REFERENCES
from distcheck.search.cube import point_at, sides
from distcheck.search.space import Space

UNIVARIATE = [name for name, family in BUILT_IN.items() if issubclass(family, Univariate)]
WIDTHS = (-3, -0.6, 0.1, 0.9, 4)


def two_cases(family):
    """The example, and a case that is off the middle of every range."""
    space = Space.of(family.parameters, "float64")
    position = tuple(np.random.default_rng(0).uniform(0.3, 0.7, sides(space)).tolist())
    return [space.example(), space.rounded(space.exact(point_at(space, position, False)))]


def points_of(reference):
    low, high = reference.support
    x = [reference.centre + reference.width * z for z in WIDTHS]
    x = np.floor(x) if reference.family.discrete else np.array(x)
    return [
        float(each) for each in x if low < each < high or (reference.family.discrete and each == low < high)
    ]


def test_the_catalog_is_large_and_no_two_families_share_a_name():
    assert len(BUILT_IN) >= 150
    for name, family in BUILT_IN.items():
        assert {own_name(other.lower()) for other in (name, *family.aliases)} == {name}
        assert family.__doc__


@pytest.mark.parametrize("name", [name for name in UNIVARIATE if name != "StudentizedRange"])
def test_the_density_totals_one_and_has_the_tails_and_the_statistics(name):
    for params in two_cases(BUILT_IN[name]):
        reference = Reference(BUILT_IN[name], params)
        assert reference.is_valid
        with ctx.workprec(256):
            law = reference.spec(256)
            table = Table(law.logpdf, *law.ends, law.landmarks(), law.discrete)
            assert float(table.integral() + sum(mass for _, mass in law.atoms())) == pytest.approx(1, 1e-13)
            for x in points_of(reference):
                cdf, sf = reference.tails([x])[:2, 0]
                if sf > 1e-300:
                    assert float(table.mass_beside(arb(x), upper=True)) == pytest.approx(sf, rel=1e-12, abs=0)
                assert cdf + sf == pytest.approx(1, 1e-14)
            for order in (1, 2, 3, 4):
                try:
                    moment = reference.statistic("moment", order)
                except Undefined:
                    moment = math.inf
                if moment is None:
                    continue
                try:
                    integral = float(table.integral(lambda x, _, k=order: math.prod([x] * k)))
                except Undefined:
                    integral = math.inf
                assert abs(integral) == pytest.approx(abs(moment), 1e-9, 1e-9 * reference.width**order), order
            if (entropy := reference.statistic("entropy")) is not None:
                integral = float(table.integral(lambda _, log: -log, floor=1))
                assert integral == pytest.approx(entropy, 1e-10, 1e-10)


def test_the_studentized_range_of_two_is_a_scaled_t_and_that_of_more_is_scipys():
    of_two = Reference(BUILT_IN["StudentizedRange"], {"k": 2, "df": 7.5})
    x = np.array([0.01, 2, 40])
    assert of_two.at("sf", x) == pytest.approx(2 * stats.t.sf(x / math.sqrt(2), 7.5), 1e-12)
    assert of_two.statistic("moment", 2) == pytest.approx(2 * stats.t.var(7.5), 1e-10)
    of_four = Reference(BUILT_IN["StudentizedRange"], {"k": 4, "df": 12.0})
    for method in ("pdf", "cdf"):
        assert of_four.at(method, [3.5]) == pytest.approx(
            getattr(stats.studentized_range, method)(3.5, 4, 12)
        )


CLASSIC = [name for name in REFERENCES if hasattr(getattr(stats, name, None), "shapes")]


@pytest.mark.parametrize("name", [n for n in CLASSIC if n not in RECIPES or not RECIPES[n].args])
def test_the_formulas_agree_with_scipy_at_moderate_parameters(name):
    family = getattr(stats, name)
    domains = members.shapes(family) | (dict(RECIPES[name].stated.domains) if name in RECIPES else {})
    params, discrete = Space.of(domains, "float64").example(), hasattr(family, "pmf")
    theirs = family(*params.values())
    support = Support(*map(float, theirs.support()), discrete)
    reference = Reference(referenced(REFERENCES[name], domains, params, lambda _: support), params)
    x = points_of(reference)
    assert x and support.low - 1e-15 <= reference.support[0] < reference.support[1] <= support.high + 1e-15
    assert reference.at("pdf", x) == pytest.approx((theirs.pmf if discrete else theirs.pdf)(x), 1e-8, 1e-13)
    assert reference.at("cdf", x) == pytest.approx(theirs.cdf(x), 1e-6, 1e-9)
