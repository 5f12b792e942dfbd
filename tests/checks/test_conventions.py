"""A declared convention excuses what it states, and nothing more."""

import functools
import math
import re

import numpy as np
import pytest
from checks.auditing import accounts, audit, faults, having
from scipy import special, stats

import distcheck
from distcheck.errors import UsageError

RATE = {"rate": distcheck.positive(0.1, 10)}
DECLARATIONS = {
    "catalog": lambda **more: distcheck.implements("Exponential", ranges=RATE, **more),
    "own": lambda **more: distcheck.distribution(RATE, distcheck.interval(0, math.inf), **more),
}
EXACT = {
    "pdf": lambda self, x: np.where(x < 0, 0, self.rate * np.exp(-self.rate * np.abs(x))),
    "cdf": lambda self, x: -np.expm1(-self.rate * np.maximum(x, 0)),
    "sf": lambda self, x: np.exp(-self.rate * np.maximum(x, 0)),
    "ppf": lambda self, q: -np.log1p(-q) / self.rate,
    "mean": lambda self: 1 / self.rate,
    "variance": lambda self: self.rate**-2.0,
    "std": lambda self: 1 / self.rate,
    "sample": lambda self, n, rng: rng.exponential(1 / self.rate, n),
}


def off(**errors):
    def scaled(method):
        return functools.wraps(EXACT[method])(lambda *args: EXACT[method](*args) * (1 - errors[method]))

    return having(**EXACT | {method: scaled(method) for method in errors})


@pytest.mark.parametrize("kind", DECLARATIONS)
@pytest.mark.parametrize("method", ["pdf", "cdf", "ppf", "std"])
def test_a_stated_accuracy_is_what_a_method_is_held_to(method, kind):
    declare = DECLARATIONS[kind](accuracy={method: 1e-3})
    within, beyond = (audit(declare(off(**{method: error}))) for error in (9e-4, 2e-2))
    assert within.ok and accounts(within)[method] == "judged", str(within)
    assert f"relative error of 0.001 for {method}" in "".join(within.targets[0].notes)
    assert accounts(beyond)[method] == "faulty"


@pytest.mark.parametrize("kind", DECLARATIONS)
def test_it_excuses_no_other_method(kind):
    report = audit(DECLARATIONS[kind](accuracy={"ppf": 1e-3})(off(ppf=5e-4, mean=5e-4)))
    assert {method for method, _ in faults(report)} == {"mean"}


def test_code_for_its_support_only_is_still_judged_there():
    def textbook(slip):
        return having(logpmf=lambda s, k: special.xlogy(k, s.rate) - s.rate - special.gammaln(k + 1.0 + slip))

    declare = distcheck.implements("Poisson", limits=[distcheck.limit("outside", "counts only")])
    assert audit(declare(textbook(0))).ok and not audit(declare(textbook(1))).ok
    assert not audit(distcheck.implements("Poisson")(textbook(0))).ok


def wrong_from_one_to_two(when):
    subject = having(cdf=lambda s, x: np.where((x > 1) & (x < 2), 0, -np.expm1(-s.rate * np.maximum(x, 0))))
    declared = distcheck.implements("Exponential", limits=[distcheck.limit(when, "a hole")])(subject)
    return audit(declared, "accuracy.points", profile="small")


@pytest.mark.parametrize(
    ("when", "is_ok"),
    [
        ("x > 1 and x < 2", True),
        ("1 < x < 2", True),
        ("not (outside or max(x, 1) == 1 or any(x >= end for end in [2]))", True),
        ("1.5 < x < 2", False),
    ],
)
def test_a_limit_on_points_may_be_plain_python(when, is_ok):
    report = wrong_from_one_to_two(when)
    assert report.judged and report.ok == is_ok


@pytest.mark.parametrize("when", ["x > 1 & x < 2", "np.absent(rate)", "rate[0] > 1", "'yes'", "x[:2] > 1"])
def test_a_limit_that_cannot_be_evaluated_is_named(when):
    with pytest.raises(UsageError, match=re.escape(f"the limit {when!r} cannot be evaluated")):
        wrong_from_one_to_two(when)


@pytest.mark.parametrize(("ends", "is_ok"), [(None, False), ("high", False), ("low", True), ("both", True)])
def test_an_open_end_is_not_called(ends, is_ok):
    subject = having(pdf=lambda self, x: np.where((x < 0) | (x > 1), 0, 2 * x * x / x))
    report = audit(distcheck.distribution(support=distcheck.interval(0, 1, open=ends))(subject))
    assert report.ok == is_ok and ("open end" in "".join(report.targets[0].notes)) == bool(ends)


def rounded(rounding):
    def ppf(self, q):
        up = stats.poisson.ppf(q, self.rate)
        passes = (stats.poisson.cdf(up, self.rate) > q) & {"up": False, "down": True, "outward": q < 0.5}[
            rounding
        ]
        return np.maximum(up - passes, 0)

    return having(ppf=ppf, cdf=lambda self, k: stats.poisson.cdf(k, self.rate))


@pytest.mark.parametrize("given", ["up", "down", "outward"])
@pytest.mark.parametrize("stated", ["up", "down", "outward"])
@pytest.mark.parametrize("in_catalog", [True, False])
def test_quantiles_are_held_to_the_rounding_that_is_stated(in_catalog, stated, given):
    if in_catalog:
        declare = distcheck.implements("Poisson", ranges=RATE, quantiles=stated)
    else:
        declare = distcheck.distribution(RATE, distcheck.integers(0, math.inf), quantiles=stated)
    report = audit(declare(rounded(given)), ["accuracy.quantiles", "consistency.quantiles"])
    assert accounts(report)["ppf"] == ("judged" if stated == given else "faulty")
