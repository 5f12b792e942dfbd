"""Audits of code that states its law with `reference=`."""

import math
from pathlib import Path

import numpy as np
import pytest
from auditing import audit, errors, faults, judged_by_any_check, statuses
from scipy import special, stats

import distcheck
from distcheck.errors import UsageError

FORMULAS = sorted((Path(__file__).parents[2] / "benchmarks" / "formulas").glob("*.py"))
DECISIVE = ("accuracy", "sampling.fit")


@pytest.mark.parametrize("path", FORMULAS, ids=lambda path: path.stem)
def test_the_benchmark_files_get_their_verdicts(path):
    assert bool(errors(audit(str(path), DECISIVE))) == path.name.startswith("red")


def hurdle(slip):
    @distcheck.distribution(
        params={"p": distcheck.probability(0.1, 0.9), "mean": distcheck.positive(0.5, 5)},
        reference="mixture([0.3, 0.3 + Exponential(1 / mean)], [p, 1 - p])",
    )
    class Hurdle:
        def __init__(self, p, mean):
            self.p, self.scale = p, mean

        def pdf(self, x):
            return np.where(x == 0.3, self.p * slip, (1 - self.p) * stats.expon.pdf(x, 0.3, self.scale))

        def cdf(self, x):
            return np.where(x < 0.3, 0, self.p + (1 - self.p) * stats.expon.cdf(x, 0.3, self.scale))

        def ppf(self, q):
            return stats.expon.ppf(np.maximum(q - self.p, 0) / (1 - self.p), 0.3, self.scale)

        def sample(self, n, rng):
            return 0.3 + rng.exponential(self.scale, n) * (rng.random(n) > self.p * slip)

    return Hurdle


def test_an_atom_is_judged_by_its_mass():
    report = audit(hurdle(1.0))
    assert not errors(report) and judged_by_any_check(report) == {"pdf", "cdf", "ppf", "sample"}
    assert {method for method, _ in faults(audit(hurdle(0.8), DECISIVE))} == {"pdf", "sample"}


def test_a_moment_that_does_not_exist_and_a_far_tail_are_found():
    @distcheck.distribution(
        params={"c": distcheck.positive(0.5, 5)},
        support=distcheck.interval(0, math.inf),
        reference="(c - 1) * log(x) - 2 * log1p(x**c)",
    )
    class Fisk:
        def __init__(self, c):
            self.c = c

        def mean(self):
            return 1 / np.sinc(1 / self.c)

        def sf(self, x):
            return 1 - special.expit(self.c * np.log(np.maximum(x, 0)))

    report = audit(Fisk, "accuracy")
    assert faults(report) == {("mean", "wrong")} and "infinite" in errors(report)[0].message
    assert ("sf", "tail") in {(finding.method, finding.region) for finding in report.findings}


@pytest.mark.parametrize("detached", [False, True])
def test_torch_gradients_follow_a_support_that_moves(detached):
    torch = pytest.importorskip("torch")

    @distcheck.distribution(
        params={"top": distcheck.positive(1, 5)},
        support=lambda top: distcheck.interval(0, top),
        reference="log(x)",
    )
    class Ramp(torch.distributions.Distribution):
        arg_constraints = {"top": torch.distributions.constraints.positive}

        def __init__(self, top):
            self.top = top
            super().__init__(top.shape, validate_args=False)

        def log_prob(self, x):
            return torch.log(2 * x / (self.top * (self.top.detach() if detached else self.top)))

    report = audit(Ramp, "gradients")
    assert bool(errors(report)) == detached and "grad" in judged_by_any_check(report)


@pytest.mark.parametrize(
    ("reference", "advice"),
    [("-x / scal", "Wait: .*did you mean 'scale'"), ("x * scale", "Wait: .*no finite total")],
)
def test_a_wrong_reference_names_its_class(reference, advice):
    @distcheck.distribution(
        params={"scale": distcheck.positive()}, support=distcheck.interval(0, math.inf), reference=reference
    )
    class Wait:
        def __init__(self, scale):
            self.mean = lambda: scale

    with pytest.raises(UsageError, match=advice):
        audit(Wait)


def test_an_inherited_method_of_scipy_is_judged_and_the_family_has_both_names():
    for name in ("foldnorm", "FoldedNormal"):
        report = audit("scipy", "accuracy.generic", families=[name])
        assert {(result.implementation, result.family) for result in report.results} == {
            ("scipy.stats.foldnorm", "FoldedNormal")
        }
    assert "entropy" in judged_by_any_check(report) and ("ppf", "wrong") not in faults(report)
    assert ("entropy", "wrong") in faults(report)


def test_a_density_with_an_atom_totals_one():
    assert statuses(audit(hurdle(1.0), "normalization")) == {"pass"}
    assert errors(audit(hurdle(0.5), "normalization"))[0].got < 1


def test_a_family_may_have_no_parameters():
    @distcheck.distribution(params={}, reference="Exponential(1)")
    class Standard:
        def logpdf(self, x):
            return stats.expon.logpdf(x)

    assert statuses(audit(Standard, "accuracy.points")) == {"pass"}
