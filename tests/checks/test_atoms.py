"""Laws with atoms: at an end, at both, and inside the support."""

import math

import numpy as np
import pytest
from checks.auditing import accounts, audit, errors, faults
from scipy import special

import distcheck


class Hurdle:
    def __init__(self, zero):
        self.zero = zero

    def pdf(self, x):
        return np.where(x < 0, 0, np.where(x == 0, self.zero, (1 - self.zero) * np.exp(-np.abs(x))))

    def cdf(self, x):
        return np.where(x < 0, 0, self.zero - (1 - self.zero) * np.expm1(-np.abs(x)))

    def ppf(self, q):
        return np.where(q <= self.zero, 0, -np.log((1 - q) / (1 - self.zero)))

    def mean(self):
        return 1 - self.zero

    def sample(self, n, rng):
        return rng.exponential(1, n) * (rng.random(n) > self.zero)


class Censored:
    def __init__(self, top):
        self.top = top

    def logpdf(self, x):
        inner = np.where((x < -1) | (x > self.top), -np.inf, -x * x / 2 - math.log(2 * math.pi) / 2)
        return np.where((x == -1) | (x == self.top), special.log_ndtr(-np.abs(x)), inner)

    def cdf(self, x):
        return np.where(x < -1, 0, np.where(x >= self.top, 1, special.ndtr(x)))

    def sample(self, n, rng):
        return rng.standard_normal(n).clip(-1, self.top)


class SpikeAndSlab(Hurdle):
    ppf = None

    def pdf(self, x):
        return np.where(x == 0, self.zero, (1 - self.zero) * np.exp(-np.abs(x - 1)) / 2)

    def cdf(self, x):
        return self.zero * (x >= 0) + (1 - self.zero) * (1 - np.sign(x - 1) * np.expm1(-np.abs(x - 1))) / 2

    def sample(self, n, rng):
        return rng.laplace(1, 1, n) * (rng.random(n) > self.zero)


ZERO = {"zero": distcheck.probability(0.01, 0.99)}
DECLARATIONS = {
    Hurdle: (ZERO, distcheck.interval(0, math.inf, atoms=[0])),
    Censored: ({"top": distcheck.positive(0.5, 3)}, lambda top: distcheck.interval(-1, top, atoms=[-1, top])),
    SpikeAndSlab: (ZERO, distcheck.interval(-math.inf, math.inf, atoms=[0])),
}


def declared(base, methods=None, **changes):
    return distcheck.distribution(*DECLARATIONS[base], methods=methods)(type("Subject", (base,), changes))


@pytest.mark.parametrize(
    ("base", "methods"),
    [
        *((base, None) for base in DECLARATIONS),
        (Hurdle, ["ppf", "mean", "sample"]),
        (Censored, ["cdf", "sample"]),
    ],
)
def test_a_right_law_is_judged_and_passes(base, methods):
    report = audit(declared(base, methods))
    assert not errors(report) and set(accounts(report).values()) == {"judged"}


@pytest.mark.parametrize(
    ("base", "check", "method", "wrong"),
    [
        (Hurdle, "consistency.integral", "cdf", lambda self, x: Hurdle.cdf(self, x) * (x > 0)),
        (Hurdle, "moments.density", "mean", lambda self: 1),
        (Hurdle, "consistency.quantiles", "ppf", lambda self, q: -np.log1p(-q) * (q > self.zero)),
        (Hurdle, "sampling.fit", "sample", lambda self, n, rng: Hurdle.sample(self, n, rng) + 1e-9),
        (Censored, "normalization", "logpdf", lambda self, x: Censored.logpdf(self, x) + (x == self.top)),
        (SpikeAndSlab, "sampling.fit", "sample", lambda self, n, rng: rng.laplace(1, 1, n)),
    ],
)
def test_a_wrong_method_is_named(base, check, method, wrong):
    assert {name for name, _ in faults(audit(declared(base, **{method: wrong}), check))} == {method}


def test_an_atom_that_is_not_declared_gets_advice():
    subject = distcheck.distribution(ZERO, distcheck.interval(0, math.inf))(type("Subject", (Hurdle,), {}))
    assert "exactly 0: if the law has an atom" in errors(audit(subject, "normalization"))[0].message


@pytest.mark.parametrize(("atoms", "words"), [([2], "not in the interval"), (0, "such as atoms=")])
def test_wrong_atoms_are_refused(atoms, words):
    with pytest.raises(distcheck.UsageError, match=words):
        distcheck.interval(0, 1, atoms=atoms)
