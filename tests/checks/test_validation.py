"""Invalid input, for code that promises to refuse it."""

import math

import numpy as np
import pytest
from checks.auditing import Slip, assert_caught_until_mended, audit, errors, having, run_reproducer, statuses
from scipy import stats

import distcheck
from distcheck.catalog import FAMILIES
from distcheck.checks.validation import refusal
from distcheck.errors import UsageError
from distcheck.search.invalid import breaches
from distcheck.search.space import Space

SOURCE = """
import numpy as np

import distcheck

@distcheck.implements("Exponential", validates=True)
class Wait:
    def __init__(self, rate):
        if not rate > 0:
            raise ValueError("the rate must be positive")
        self.rate = rate

    def cdf(self, x):
        return -np.expm1(-self.rate * np.maximum(x, 0))

    def ppf(self, q):
        return np.where(q < 0, np.nan, -np.log1p(-q) / self.rate)
"""
SLIPS = {
    "zero": Slip("validation.parameters", "cdf", "wrong", ("not rate > 0", "rate < 0")),
    "level": Slip("validation.levels", "ppf", "wrong", ("q < 0, np.nan", "q < 0, 0")),
    "point": Slip("validation.points", "cdf", "wrong", ("np.maximum", "np.fmax")),
}


@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
def test_an_answer_to_invalid_input_is_caught(tmp_path, slip):
    assert_caught_until_mended(tmp_path, SOURCE, slip, plotted=False)


def accepting(condition, **methods):
    """A class that raises unless its parameters meet the condition."""

    def __init__(self, **params):
        if not condition(**params):
            raise ValueError
        vars(self).update(params)

    return having(__init__=__init__, **methods)


def reasons(declare, subject):
    """What the errors say is wrong with the input that got an answer."""
    report = audit(declare(subject), "validation.parameters")
    assert statuses(report) <= {"pass", "fail"}
    return {finding.message.rpartition("since ")[2].rstrip(".") for finding in errors(report)}


def one(self):
    return 1.0


def entropy_of(normalise):
    return lambda self: stats.entropy(self.probs) if normalise else -np.sum(self.probs * np.log(self.probs))


@pytest.mark.parametrize(
    ("family", "condition", "mean", "expected"),
    [
        ("Binomial", lambda n, p: n >= 0 and n % 1 == 0 and 0 <= p <= 1, one, set()),
        ("Binomial", lambda n, p: n >= 0 and 0 <= p <= 1, one, {"n is not a whole number"}),
        ("Binomial", lambda n, p: n >= 0 and n % 1 == 0 and p >= 0, one, {"p is above 1"}),
        ("Bernoulli", lambda p: not (p < 0 or p > 1), lambda self: min(1, self.p), {"p is NaN"}),
        ("Normal", lambda mu, sigma: sigma > 0, one, set()),  # The method does not use a mu that is NaN.
        ("Normal", lambda mu, sigma: sigma >= 0, one, {"sigma is 0"}),
        ("Gamma", lambda shape, rate: shape * rate > 0, one, {"shape and rate are negative"}),
        ("Uniform", lambda low, high: low <= high, one, {"high does not fit the other parameters"}),
        ("StudentT", lambda df: df > 0, one, set()),  # It accepts an infinite df.
        # These have a limit at 0, which is a law of the same kind.
        ("ZeroInflatedPoisson", lambda zero, rate: 0 <= zero <= 1 and rate >= 0, one, set()),
        ("TwoPieceNormal", lambda loc, left, right: left >= 0 and right >= 0, one, set()),
        (
            "BetaBinomial",
            lambda n, alpha, beta: n >= 0 and n % 1 == 0 and alpha >= 0 and beta >= 0,
            one,
            set(),
        ),
    ],
)
def test_the_domains_of_the_catalog_say_what_is_invalid(family, condition, mean, expected):
    declare = distcheck.implements(family, validates=True)
    assert reasons(declare, accepting(condition, mean=mean)) == expected


@pytest.mark.parametrize(("normalise", "expected"), [(True, set()), (False, {"probs is not normalised"})])
def test_weights_may_be_normalised_instead_of_refused(normalise, expected):
    subject = accepting(lambda probs: np.all(probs >= 0), entropy=entropy_of(normalise))
    assert reasons(distcheck.implements("Categorical", validates=True), subject) == expected


def lomax_cdf(self, x):
    return 1 - (1 + np.maximum(x, 0) / (1 + self.shift)) ** -self.shape


@pytest.mark.parametrize(
    ("condition", "limits", "expected"),
    [
        (lambda shape, shift: shape > 0 and shift >= 0, [], set()),
        (lambda shape, shift: shape >= 0 and shift >= 0, [], {"shape is 0"}),
        (lambda shape, shift: shape > 0 and shift > -1, [], {"shift is negative"}),
        (
            lambda shape, shift: shape > 0 and shift > -1,
            [distcheck.limit("shift < 0", "it is allowed")],
            set(),
        ),
    ],
)
def test_outside_the_catalog_only_the_kind_of_a_range_counts(condition, limits, expected):
    params = {"shape": distcheck.positive(1, 5), "shift": distcheck.positive(1, 5)}
    declare = distcheck.distribution(params, distcheck.interval(0, math.inf), limits=limits, validates=True)
    assert reasons(declare, accepting(condition, cdf=lomax_cdf)) == expected


def test_every_breach_is_outside_its_familys_domains():
    for name, family in FAMILIES.items():
        space = Space.of(family.parameters, "float64")
        for breach in breaches(space.example(), family.parameters):
            # The domains see only single numbers, and not how the entries of an array fit together.
            changed = [key for key, value in space.example().items() if breach.params[key] != value]
            is_plain = not (breach.nearly or breach.may_be_ignored)
            if is_plain and not any(np.ndim(breach.params[key]) for key in changed):
                assert not space.admits(breach.params), (name, breach)


def test_a_loop_that_never_ends_is_no_refusal(tmp_path, monkeypatch):
    monkeypatch.setattr(refusal, "PATIENT_LIMIT", 0.6)
    path = tmp_path / "wait.py"
    looping = SOURCE.replace(
        "if not rate > 0:", "while rate < 0:\n            pass\n        if not rate > 0:"
    )
    path.write_text(looping.partition("    def ppf")[0])
    (finding,) = errors(audit(path, "validation.parameters"))
    assert finding.kind == "hang" and run_reproducer(finding).returncode == 1
    path.write_text(SOURCE)
    assert run_reproducer(finding).returncode == 0


def test_nothing_is_asked_of_code_that_made_no_promise():
    report = audit(
        distcheck.implements("Exponential")(having(mean=lambda self: 1 / self.rate)), profile="small"
    )
    assert not [result for result in report.results if result.check.startswith("validation")]


def test_the_promise_must_be_plain():
    with pytest.raises(UsageError, match="neither True nor False"):
        distcheck.implements("Exponential", validates="yes")
    with pytest.raises(UsageError, match="give params= beside"):
        audit(distcheck.distribution(validates=True)(stats.lomax))


def test_in_a_library_it_is_a_warning():
    report = audit("scipy", "validation", families=["Binomial", "Gamma"])
    found = {
        (result.implementation, f.method, f.severity) for result in report.results for f in result.findings
    }
    is_wrong = not np.isnan(stats.binom.logcdf(8, -10, 0.3))
    assert found == ({("scipy.stats.binom", "logcdf", "warning")} if is_wrong else set())
