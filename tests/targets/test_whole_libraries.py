"""The distributions of a library beyond the catalog: how they are selected, and what is found."""

import math

import pytest
from checks.auditing import Slip, audit, errors, faults, judged_by_any_check, run_reproducer, statuses

from distcheck.engine.options import Options
from distcheck.engine.plan import make_plan
from distcheck.errors import UsageError

SLIPS = {
    # SciPy wraps these draws around the circle after it has moved them.
    "vonmises_line": Slip("consistency.placement", "sample", "biased", ("", "")),
    # Its generic integral of the entropy misses a peak that lies far from 0.
    "foldnorm": Slip("accuracy.generic", "entropy", "wrong", ("", "")),
}


@pytest.fixture(scope="module", autouse=True)
def recent_scipy():
    pytest.importorskip("scipy", "1.17")


def test_a_family_is_selected_by_its_name_and_the_catalog_by_a_word():
    def families(*names):
        return {unit.family for unit in make_plan(["scipy"], Options(families=names)).units}

    assert families("burr12") == families("Burr") == {"Burr"}
    assert "Gamma" in families("catalog") and "Burr" not in families("catalog")
    with pytest.raises(UsageError, match="did you mean 'burr12'"):
        families("bur12")
    with pytest.raises(UsageError, match="random_correlation cannot be audited: it only draws"):
        families("random_correlation")


def test_the_summary_and_the_page_name_what_is_left_out(tmp_path):
    report = audit("numpy", "independence.seed")
    assert "RandomState.randn" in str(report) and "RandomState.randn" in report.write(tmp_path).read_text()


@pytest.mark.parametrize(
    ("family", "check", "method", "kind"),
    [
        ("crystalball", "moments.density", "mean", "wrong"),
        ("invweibull", "support.statistics", "variance", "wrong"),
        ("mielke", "accuracy.points", "cdf", "nan"),
        *((family, *slip[:3]) for family, slip in SLIPS.items()),
    ],
)
def test_a_real_fault_is_found_and_its_reproducer_fails(family, check, method, kind):
    report = audit("scipy", check, families=[family], profile="default")
    found = [f for f in errors(report) if (f.method, f.kind) == (method, kind)]
    assert found and run_reproducer(found[0]).returncode == 1


def test_a_right_family_passes_at_another_location_and_scale():
    report = audit("scipy", "consistency.placement", families=["rayleigh", "planck", "skellam"])
    assert statuses(report) == {"pass"} and {"pdf", "ppf", "sample"} <= judged_by_any_check(report)


@pytest.mark.parametrize(
    ("family", "method"), [("jf_skew_t", "mean"), ("yulesimon", "mean"), ("gengamma", "entropy")]
)
def test_a_tail_that_the_floats_cut_short_accuses_no_formula(family, method):
    report = audit("scipy", "moments.density", families=[family], profile="default")
    own = [f for f in errors(report) if f.method == method and (f.got > 0 or family == "jf_skew_t")]
    assert not own and method in judged_by_any_check(report)


def test_draws_decide_whether_the_cdf_or_its_inverse_is_named():
    report = audit("scipy", "consistency.quantiles", families=["jf_skew_t"], profile="default")
    assert ("cdf", "inconsistent") in faults(report)


def test_a_density_that_stops_falling_far_out_is_only_a_warning():
    report = audit("scipy", "normalization", families=["tukeylambda"], profile="default")
    assert any("stops falling" in finding.message for finding in report.findings)


def test_a_finding_says_that_the_library_warned():
    report = audit("scipy", "accuracy.statistics", families=["Poisson"])
    entropy = next(f for f in errors(report) if f.method == "entropy")
    assert entropy.warned.startswith("RuntimeWarning") and entropy.warned[:30] in str(report)


def test_torch_has_no_mode_for_a_kumaraswamy():
    pytest.importorskip("torch")
    assert ("mode", "nan") in faults(audit("torch", "accuracy.statistics", families=["Kumaraswamy"]))


def test_a_rounded_edge_of_torch_is_no_error():
    pytest.importorskip("torch")
    report = audit("torch", "support.edges", families=["GeneralizedPareto"], profile="default")
    assert not errors(report) and "logpdf" in judged_by_any_check(report)


def test_numpyro_loses_an_unlikely_ordered_category():
    pytest.importorskip("numpyro")
    report = audit("numpyro", "accuracy.points", families=["OrderedLogistic"], profile="default")
    assert any(finding.got == -math.inf < finding.expected for finding in report.findings)
