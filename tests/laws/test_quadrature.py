"""Integrals are right on the densities that defeat plain quadrature, and their error estimates are honest."""

import math

import numpy as np
import pytest
from scipy import stats

from distcheck import integers, interval
from distcheck.laws.bulk import Bulk
from distcheck.laws.nodes import integrated, summed
from distcheck.model.precision import Precision

DOUBLE = Precision.of("float64")
LAWS = {
    "gamma(1e4)": stats.gamma(1e4),
    "normal(1e3, 0.01)": stats.norm(1e3, 0.01),
    "singular at both ends": stats.beta(0.1, 0.2),
    "singular at zero": stats.gamma(0.05),
    "heavy tail": stats.pareto(1.2),
    "kink": stats.triang(0.237),
    "cusp": stats.laplace_asymmetric(3),
    "jump": stats.rv_histogram(([5, 1, 9], [0, 0.313, 0.71, 1]), density=True)(),
}


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):  # as in an audit
        yield


def mesh_of(law):
    cuts = law.ppf([0.001, 0.1, 0.25, 0.5, 0.75, 0.9, 0.999])
    bulk = Bulk(interval(*law.support()), cuts[3], cuts[4] - cuts[2], DOUBLE)
    return integrated(law.logpdf, cuts, bulk)


@pytest.mark.parametrize("name", LAWS)
def test_total_and_mean_are_within_their_small_uncertainties(name):
    law = LAWS[name]
    mesh = mesh_of(law)
    for estimate, exact in ((mesh.integral(), 1), (mesh.integral(mesh.x), law.mean())):
        assert abs(estimate.value - exact) <= estimate.uncertainty + 1e-10 * abs(exact)
        assert estimate.uncertainty < DOUBLE.error_tolerance * abs(exact)


@pytest.mark.parametrize("name", LAWS)
def test_partial_integrals_are_the_tails(name):
    law = LAWS[name]
    mesh = mesh_of(law)
    cuts = mesh.x[:, -1]
    for upper, exact in ((False, law.cdf(cuts)), (True, law.sf(cuts))):
        low, high = mesh.tail_bounds(cuts, upper)
        assert (
            np.all((low - 1e-9 <= exact) & (exact <= high + 1e-9))
            and np.max(high - low) < DOUBLE.error_tolerance
        )


def test_a_moment_that_diverges_is_not_finite():
    one_sided, two_sided = mesh_of(stats.pareto(1.2)), mesh_of(stats.cauchy())
    assert one_sided.integral(one_sided.x**2).value == math.inf
    assert math.isnan(two_sided.integral(two_sided.x).value)


def test_a_cdf_points_out_a_peak_between_the_nodes():
    broad, narrow = stats.norm(), stats.norm(7.3, 1e-5)
    mesh = integrated(
        lambda x: np.log((broad.pdf(x) + narrow.pdf(x)) / 2),
        np.array([-1.0, 1.0]),
        Bulk(interval(-math.inf, math.inf), 0.0, 1.0, DOUBLE),
        cdf=lambda x: (broad.cdf(x) + narrow.cdf(x)) / 2,
    )
    assert mesh.integral().value == pytest.approx(1, abs=DOUBLE.error_tolerance)


@pytest.mark.parametrize("law", [stats.poisson(30), stats.zipf(2.5)], ids=["light tail", "heavy tail"])
def test_sums_account_for_what_lies_beyond_the_last_term(law):
    first = law.support()[0]
    total = summed(law.logpmf, first, 4095 + first, integers(first, math.inf)).integral()
    assert abs(total.value - 1) <= total.uncertainty + 1e-12
    assert total.uncertainty < DOUBLE.error_tolerance
