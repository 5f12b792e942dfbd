"""Each library does what its limits say, and gets no error for it."""

import math
from dataclasses import replace

import numpy as np
import pytest
from test_adapters import opened

from distcheck.checks.registry import CHECKS
from distcheck.engine.trials import Trials
from distcheck.libraries.numpy import LONG_BITS, legacy_limits
from distcheck.model.calls import Call, Raised
from distcheck.model.profiles import PROFILES
from distcheck.model.source import evaluate
from distcheck.table.subject import Subject
from distcheck.targets.connect import connect, specs

OUTSIDE, POINTS, STATISTICS = "support.outside", "accuracy.points", "accuracy.statistics"
QUANTILES, FIT = "accuracy.quantiles", "sampling.fit"
OUTSIDE_THE_TABLES = {
    "numpy.random.RandomState.negative_binomial": "NegativeBinomial",
    "torch.distributions.TransformedDistribution(tanh)": "TransformedDistribution",
    "torch.distributions.Kumaraswamy": "Kumaraswamy",
}
"""The family by which each of these is selected."""


def subject_of(name):
    target, _ = opened(name.partition(".")[0])
    if name not in target.implementations:  # Only an audit of the whole library has it.
        target = connect(
            replace(specs([name.partition(".")[0]])[0], whole=True, only=(OUTSIDE_THE_TABLES[name],))
        )
    return Subject(target, target.implementations[name])


def faults(name, check, method, **params):
    """Those of one method at one case."""
    subject, quick = subject_of(name), PROFILES["quick"]
    trials = Trials(subject, check, CHECKS[check], None, quick, 0)
    with np.errstate(all="ignore"):
        entry = trials.run(subject.inputs(params), 0, quick, method)
    return [fault for signature, fault in entry.faults.items() if signature.method == method]


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("numpy.random.Generator.integers", {"low": 0, "high": 2**63}),
        ("scipy.stats.poisson", {"rate": 1e19}),
        ("scipy.stats.nbinom", {"r": 5.0, "p": 1e-18}),
        ("scipy.stats.hypergeom", {"N": 2 * 10**9, "K": 10**9, "n": 10}),
    ],
)
def test_a_documented_refusal_is_left_out(name, params):
    subject = subject_of(name)
    with pytest.raises(Raised, match="ValueError"):
        subject.target.call(Call(name, "sample", params, size=1, seeds=(1,)), 20)
    assert list(subject.limits_met("sample", params))


# fmt: off
WARNED = [
    ("scipy.stats.Binomial", STATISTICS, "mean", {"n": 0, "p": 0.5}, "n as above 0"),
    ("scipy.stats.multivariate_normal", STATISTICS, "entropy",
     {"mu": [0.0, 0.0], "cov": [[1.0, 0.0], [0.0, 1e-10]]}, "eigenvalues"),
    ("torch.distributions.Bernoulli", POINTS, "logpdf", {"p": 1e-12}, "clamp_probs"),
    ("torch.distributions.Bernoulli(logits)", POINTS, "logpdf", {"p": 1.0}, "infinite"),
    ("torch.distributions.Categorical", POINTS, "logpdf", {"probs": [0.5, 0.0, 0.5]}, "clamp_probs"),
    ("torch.distributions.FisherSnedecor", STATISTICS, "variance", {"d1": 5.0, "d2": 3.0}, "NaN"),
    ("torch.distributions.Gamma", FIT, "sample", {"shape": 0.01, "rate": 0.01}, "smallest normal"),
    ("torch.distributions.Dirichlet", FIT, "sample", {"alpha": [0.001, 0.002, 0.003]}, "smallest normal"),
    ("torch.distributions.TransformedDistribution(tanh)", "support.edges", "logpdf",
     {"mu": 0.0, "sigma": 0.5}, "cache_size"),
    ("jax.scipy.stats.binom", OUTSIDE, "logpdf", {"n": 10, "p": 0.25}, "for integers k"),
    ("jax.scipy.stats.geom", OUTSIDE, "logpdf", {"p": 0.25}, "for any k"),
    ("jax.scipy.stats.gumbel_r", "support.edges", "ppf", {"loc": 3.0, "scale": 2.0}, "0 < p < 1"),
    ("numpyro.distributions.Exponential", OUTSIDE, "cdf", {"rate": 4.0}, "samples from"),
    ("numpyro.distributions.DiscreteUniform", QUANTILES, "ppf", {"low": 3, "high": 10}, "no rounding"),
    ("tfp.distributions.StudentT", "support.edges", "ppf", {"df": 5.0}, "0 < p < 1"),
    ("tfp.distributions.TruncatedNormal", STATISTICS, "variance",
     {"mu": 3.0, "sigma": 2.0, "low": -math.inf, "high": 8.0}, "finite bounds"),
    ("pymc.Bernoulli", OUTSIDE, "logpdf", {"p": 0.25}, "to integers"),
]
# fmt: on


@pytest.mark.parametrize(("name", "check", "method", "params", "reason"), WARNED, ids=[w[0] for w in WARNED])
def test_what_is_done_on_purpose_is_a_warning_with_the_reason(name, check, method, params, reason):
    found = faults(name, check, method, **params)
    assert found and not any(fault.signature.is_error for fault in found)
    assert all(reason in fault.details().message for fault in found)


def test_tfp_is_not_judged_on_the_open_end_of_a_support():
    name, params = "tfp.distributions.InverseGaussian", {"mu": 2.0, "lam": 3.0}
    assert np.isnan(subject_of(name).target.call(Call(name, "logpdf", params, np.zeros(1)), 20)).all()
    assert not faults(name, "support.edges", "logpdf", **params)


def test_numpyro_is_judged_at_an_infinite_bound():
    params = {"mu": 3.0, "sigma": 2.0, "low": -math.inf, "high": 8.0}
    (fault,) = faults("numpyro.distributions.TruncatedNormal", STATISTICS, "variance", **params)
    assert fault.signature.kind == "nan" and fault.signature.is_error


def test_randomstate_is_not_excused_by_a_limit_of_generator():
    (fault,) = faults("numpy.random.RandomState.negative_binomial", "support.draws", "sample", r=5.0, p=1e-19)
    assert fault.signature.kind == "out-of-support"


@pytest.mark.parametrize("bits", {32, LONG_BITS})
def test_the_limit_of_randint_lies_where_its_integers_end(bits):
    (limit,), draw = legacy_limits(bits)["randint"], np.random.RandomState(0).randint
    end = 2 ** (bits - 1)
    draw(0, end, dtype=f"int{bits}")
    with pytest.raises(ValueError, match="out of bounds"):
        draw(0, end + 1, dtype=f"int{bits}")
    assert evaluate(limit.when, low=0, high=end) and not evaluate(limit.when, low=0, high=end - 1)


def test_torch_kumaraswamy_has_its_density_blamed_for_the_digits_that_it_loses():
    name, params = "torch.distributions.Kumaraswamy", {"concentration1": 2.0, "concentration0": 2.0}
    bound, quick = subject_of(name), PROFILES["quick"]
    subject = Subject(bound.target, replace(bound.implementation, reference=""))  # Its methods must decide.
    trials = Trials(subject, "consistency.integral", CHECKS["consistency.integral"], None, quick, 0)
    with np.errstate(all="ignore"):
        assert {each.method for each in trials.run(params, 0, quick).faults} == {"logpdf"}
