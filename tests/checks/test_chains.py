"""Posteriors that are Markov chains, and single steps of samplers."""

import math

import numpy as np
import pytest
from checks.auditing import (
    Slip,
    accounts,
    assert_caught_until_mended,
    audit,
    errors,
    faults,
    having,
    run_reproducer,
)

import distcheck

MODEL = """
import math
import numpy as np
import distcheck

class Normal:
    def __init__(self, mu):
        self.mu = mu

    def logpdf(self, x):
        return -((x - self.mu) ** 2) / 2 - math.log(2 * math.pi) / 2

    def sample(self, n, rng):
        return rng.normal(self.mu, 1, n)

@distcheck.kernel(prior=Normal(0), likelihood=Normal)
def step(mu, y, rng):
    return y / 2 + 0.6 * (mu - y / 2) + 0.8 * math.sqrt(0.5) * rng.normal()

class Chain:
    def __init__(self, y):
        self.y = y

    def sample(self, n, rng):
        states = [8.0]
        for _ in range(n):
            states.append(step(states[-1], self.y, rng))
        return states[1:]

@distcheck.posterior(prior=Normal(0), likelihood=Normal, chain=True)
def infer(y):
    return Chain(y)
"""
SLIPS = {
    "a chain that forgets the prior": Slip(
        "conjugacy.chain", "sample", "biased", ("Chain(y)", "Chain(2 * y)")
    ),
    "a step that is too narrow": Slip("conjugacy.kernel", "update", "biased", ("0.8 *", "0.6 *")),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_caught(name, tmp_path):
    assert_caught_until_mended(tmp_path, MODEL, SLIPS[name])


def test_a_finding_shows_a_call_that_can_be_typed(tmp_path):
    source = MODEL.replace("y / 2 + 0.6", "y + 0.6")
    (tmp_path / "model.py").write_text(source)
    scope = {"__name__": "model"}
    exec(source, scope)
    calls = {finding.call.partition("(")[0]: finding.call for finding in errors(audit(tmp_path / "model.py"))}
    assert math.isfinite(eval(calls["step"], scope)) and len(eval(calls["infer"], scope)) >= 64


def test_a_pass_says_what_it_rules_out(tmp_path):
    (tmp_path / "model.py").write_text(MODEL)
    report = audit(tmp_path / "model.py")
    assert report.ok and accounts(report) == {"update": "judged", "sample": "judged"}
    passed = {result.check: result.rules_out for result in report.results if result.status == "pass"}
    assert passed.keys() == {"conjugacy.chain", "conjugacy.kernel"}
    assert all("%" in words and "data sets" in words for words in passed.values())


def normal(mu):
    return having(sample=lambda self, n, rng: rng.normal(mu, 1, n))()


def chain(sample):
    declare = distcheck.posterior(prior=normal(0), likelihood=normal, chain=True, name="infer")
    return declare(lambda y: having(sample=sample)(mu=y / 2))


def test_a_slow_chain_with_a_far_start_passes():
    def sample(self, n, rng):
        """An autoregression that takes some 30 steps to forget, summed in blocks so that it is quick."""
        weights = 0.97 ** np.arange(min(n, 512))
        noise = np.convolve(rng.normal(0, math.sqrt((1 - 0.97**2) / 2), n), weights)[:n]
        return self.mu + 20 * 0.97 ** np.arange(n) + noise

    assert audit(chain(sample)).ok


def test_a_chain_that_never_mixes_is_in_doubt_and_not_accused():
    report = audit(chain(lambda self, n, rng: np.full(n, rng.normal(3, 1))))
    assert not report.ok and not errors(report) and "does not mix" in str(report)


def test_the_draws_of_a_chain_are_held_to_be_numbers():
    assert faults(audit(chain(lambda self, n, rng: np.full(n, np.nan)))) == {("sample", "nan")}


def labels(step):
    """A kernel for one of three classes, on which the data have no bearing."""
    prior = having(sample=lambda self, n, rng: rng.integers(3, size=n))()
    support = distcheck.integers(0, 2)
    return distcheck.kernel(prior=prior, likelihood=lambda k: normal(0), support=support, name="step")(step)


def test_a_kernel_need_not_be_reversible():
    assert audit(labels(lambda k, y, rng: (k + (rng.random() < 0.7)) % 3)).ok


@pytest.mark.parametrize(
    ("step", "kind"),
    [
        (lambda k, y, rng: min(k + (rng.random() < 0.1), 2), "biased"),
        (lambda k, y, rng: k + 1, "out-of-support"),
        (lambda k, y, rng: math.nan, "nan"),
        (lambda k, y, rng: [k, k], "shape"),
        (lambda k, y, rng: k if rng.random() > 0.01 else 1 / 0, "exception"),
    ],
)
def test_a_faulty_step_is_named(step, kind):
    assert faults(audit(labels(step))) == {("update", kind)}


def test_a_step_that_fails_is_reproduced_by_one_call(tmp_path):
    (tmp_path / "model.py").write_text(MODEL.replace("math.sqrt(0.5)", "math.sqrt(2 - mu)"))
    (finding,) = errors(audit(tmp_path / "model.py", "conjugacy.kernel"))
    assert finding.call.startswith("step(") and "ValueError" in run_reproducer(finding).stderr


@pytest.mark.parametrize(("trials", "found"), [(10, set()), (20, {("update", "biased")})])
def test_a_kernel_in_torch(trials, found):
    laws = pytest.importorskip("torch").distributions
    declare = distcheck.kernel(
        prior=laws.Beta(2.0, 3.0), likelihood=lambda p: laws.Binomial(10, p), name="step"
    )
    step = declare(lambda p, y, rng: laws.Beta(2 + y, 3 + trials - y).sample())
    assert faults(audit(step)) == found


def test_a_kernel_that_never_moves_is_no_pass():
    report = audit(labels(lambda k, y, rng: k))
    assert not report.ok and not errors(report) and accounts(report) == {"update": "unjudged"}


def test_a_wrong_declaration_says_how_to_mend_it():
    with pytest.raises(distcheck.UsageError, match=r"a kernel takes \(theta, data, rng\)"):
        audit(labels(lambda k, y: k))
    with pytest.raises(distcheck.UsageError, match="kernel takes a distribution"):
        distcheck.kernel(prior=normal(0))
    with pytest.raises(distcheck.UsageError, match="has no sample"):
        declare = distcheck.posterior(prior=normal(0), likelihood=normal, chain=True, name="infer")
        audit(declare(lambda y: having(logpdf=lambda self, x: -x * x)()))
