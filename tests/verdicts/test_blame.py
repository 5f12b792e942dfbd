"""Who is blamed when methods disagree, and that a reference makes no difference where the others can tell."""

import numpy as np
import pytest
from checks import specimens
from checks.auditing import accounts, audit, errors, having
from checks.planted import EXPONENTIAL, OWN, ROWS

import distcheck
from distcheck.model.methods import kin_of


def declared(declaration, kind, dtype="float64"):
    return eval(f"{declaration[:-1]}, dtype={dtype!r})", {"distcheck": distcheck})(kind)


def faulty(report):
    return {method for method, status in accounts(report).items() if status == "faulty"}


def has_all_that_can_tell(name):
    kind = getattr(specimens, name)
    return isinstance(kind, type) and issubclass(kind, specimens.Exponential) and kind.pdf and kind.cdf


@pytest.mark.parametrize(
    "name", ["MoreMethods", *filter(has_all_that_can_tell, {row.wrong: 0 for row in ROWS})]
)
def test_a_specimen_gets_the_same_verdict_with_a_reference_and_without(name):
    ranged = EXPONENTIAL[:-1] + ', ranges={"rate": distcheck.positive(0.1, 10)})'
    exact, alone = (audit(declared(how, getattr(specimens, name)), profile="small") for how in (ranged, OWN))
    assert {*map(kin_of, faulty(exact))} == {*map(kin_of, faulty(alone))}
    assert exact.ok == alone.ok == (name == "MoreMethods")


class Complete(specimens.Exponential):
    mean = variance = sample = logpdf = None

    def pdf(self, x):
        return np.exp(specimens.Exponential.logpdf(self, x))

    def isf(self, q):
        return -np.log(q) / self.rate


def wrong_beyond(method, depth):
    """Half of the right value, where less than this probability is left."""

    def function(self, x):
        right = getattr(Complete(float(self.rate)), method)(np.asarray(x, float))
        left = x if method in ("ppf", "isf") else Complete.sf(self, x) if method == "pdf" else right
        return np.where((left < depth) & (left > 0), right / 2, right)

    return type("Subject", (Complete,), {method: function})


@pytest.mark.parametrize("method", ["pdf", "cdf", "sf", "ppf", "isf"])
@pytest.mark.parametrize(
    ("dtype", "depth", "severity"),
    [("float64", 1e-6, "error"), ("float64", 1e-20, "warning"), ("float32", 0.02, "error")],
)
def test_a_fault_in_a_tail_is_pinned_on_its_method_with_no_reference(method, dtype, depth, severity):
    report = audit(
        declared(OWN, wrong_beyond(method, depth), dtype), ["consistency", "normalization"], profile="small"
    )
    assert {finding.method for finding in report.findings if finding.severity == severity} == {method}
    assert bool(errors(report)) == (severity == "error")


TWO = {"pdf": Complete.pdf, "cdf": lambda self, x: Complete.cdf(self, 1.1 * x)}


def test_two_methods_that_nothing_decides_between_are_both_blamed():
    report = audit(declared(OWN, having(**TWO)), "consistency", profile="small")
    assert faulty(report) == {"pdf", "cdf"}
    assert [(finding.method, finding.rival) for finding in errors(report)] == [("cdf", "pdf")]


@pytest.mark.parametrize(("speed", "culprit"), [(1, "cdf"), (1.1, "pdf")])
def test_the_draws_decide_between_two_methods(speed, culprit):
    subject = having(**TWO, sample=lambda self, n, rng: rng.exponential(1 / speed / self.rate, n))
    assert faulty(audit(declared(OWN, subject), profile="small")) == {culprit}


def test_a_formula_is_not_blamed_for_a_density_that_the_rest_speak_against():
    def pdf(self, x):
        return 1.1 * Complete.pdf(self, 1.1 * x)

    subject = type("Subject", (Complete,), {"pdf": pdf, "mean": specimens.Exponential.mean})
    assert faulty(audit(declared(OWN, subject), profile="small")) == {"pdf"}


def ppf(self, q):
    return -np.log1p(-q) / self.rate


@pytest.mark.parametrize(
    "methods",
    [
        {"cdf": lambda self, x: np.round(Complete.cdf(self, x), 4), "ppf": ppf},
        {"cdf": lambda self, x: -np.expm1(-np.maximum(x, 0)), "ppf": ppf},
        {"cdf": lambda self, x: np.minimum(Complete.cdf(self, x), 1 - 1e-4), "ppf": ppf},
        {"ppf": lambda self, q: -np.log1p(-q), "cdf": Complete.cdf},
    ],
    ids=["it moves in steps", "it ignores the rate", "it stops short of 1", "the quantile ignores the rate"],
)
def test_a_flaw_within_one_method_decides_between_two(methods):
    report = audit(declared(OWN, having(**methods)), "consistency.quantiles", profile="small")
    assert faulty(report) == {next(iter(methods))}


def test_a_quantile_outside_the_support_is_not_put_down_to_a_cdf_that_is_flat_there():
    subject = having(cdf=lambda self, x: np.round(Complete.cdf(self, x), 12), ppf=lambda self, q: -q - 1)
    assert faulty(audit(declared(OWN, subject), "consistency.quantiles", profile="small")) == {"ppf"}
