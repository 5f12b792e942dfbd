"""Users' torch, NumPyro and JAX classes: batches, expand, gradients and float32."""

import pytest
from checks.auditing import Slip, accounts, assert_caught_until_mended, audit, errors, faults

import distcheck

LAPLACE = """
import torch
from torch.distributions import Distribution, constraints, utils
import distcheck

@distcheck.distribution()
class Laplace(Distribution):
    arg_constraints = {"loc": constraints.real, "scale": constraints.positive}
    support, has_rsample = constraints.real, True

    def __init__(self, loc, scale):
        self.loc, self.scale = utils.broadcast_all(loc, scale)
        super().__init__(self.loc.shape)

    def expand(self, shape):
        return Laplace(self.loc.expand(shape), self.scale)

    @property
    def variance(self):
        return 2 * self.scale**2

    def log_prob(self, x):
        return -(x - self.loc).abs() / self.scale - (2 * self.scale).log()

    def rsample(self, sample_shape=()):
        noise = self.loc.new_empty((2, *self._extended_shape(sample_shape))).exponential_()
        return self.loc + self.scale * (noise[0] - noise[1])
"""
SLIPS = {
    "detached constant": Slip(
        "gradients.density", "grad", "inconsistent", ("scale).log()", "scale).log().detach()")
    ),
    "half detached": Slip(
        "gradients.draws",
        "rsample",
        "inconsistent",
        ("+ self.scale *", "+ (self.scale + self.scale.detach()) / 2 *"),
    ),
    "expand": Slip(
        "arrays.expand", "logpdf", "inconsistent", ("shape), self.scale)", "shape), 2 * self.scale)")
    ),
    "own draws": Slip(
        "support.density", "logpdf", "nan", ("(x - self.loc).abs()", "((x - self.loc).sqrt() ** 2)")
    ),
    "lost digits": Slip("consistency.dtypes", "variance", "wrong", ("scale**2", "scale**2 + 1e7 - 1e7")),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_in_a_torch_class_is_caught(name, tmp_path):
    pytest.importorskip("torch")
    assert_caught_until_mended(tmp_path, LAPLACE, SLIPS[name], SLIPS[name].check.startswith("gradients"))


def test_a_torch_class_that_does_not_broadcast_its_parameters_is_caught(tmp_path):
    pytest.importorskip("torch")
    (tmp_path / "narrow.py").write_text(LAPLACE.replace("utils.broadcast_all(loc, scale)", "loc, scale"))
    assert ("variance", "shape") in faults(audit(tmp_path / "narrow.py", "arrays.batch"))


@pytest.mark.parametrize("name", ["StudentT", "Dirichlet", "MultivariateNormal"])
def test_torch_gradients_that_are_right_only_on_average_or_by_vectors_pass(name):
    base = getattr(pytest.importorskip("torch").distributions, name)
    report = audit(distcheck.distribution()(type("Mine", (base,), {})), ["gradients", "arrays"])
    assert not errors(report) and accounts(report)["grad"] == accounts(report)["rsample"] == "judged"


NUMPYRO = """
import jax, jax.numpy as jnp, numpyro.distributions as D
import distcheck

@distcheck.distribution()
class Wait(D.Exponential):
    @property
    def variance(self):
        return jnp.reciprocal(self.rate) ** 2 + 1e6 - 1e6

    def sample(self, key, sample_shape=()):
        return jax.lax.stop_gradient(super().sample(key, sample_shape))
"""
PLAIN = """
import jax, jax.numpy as jnp
import distcheck

@distcheck.distribution({"rate": distcheck.positive(0.1, 10)}, distcheck.interval(0, jnp.inf))
class Wait:
    def __init__(self, rate):
        self.rate = rate

    def logpdf(self, x):
        return jnp.where(x < 0, -jnp.inf, jnp.log(jax.lax.stop_gradient(self.rate)) - self.rate * x)

    def sample(self, key, shape):
        return jax.random.exponential(key, shape) / self.rate
"""


def test_a_numpyro_class_gets_the_same_checks(tmp_path):
    pytest.importorskip("numpyro")
    (tmp_path / "wait.py").write_text(NUMPYRO)
    report = audit(tmp_path / "wait.py", ["gradients", "consistency.dtypes", "arrays.expand"])
    assert faults(report) == {("rsample", "inconsistent"), ("variance", "wrong")}
    assert accounts(report)["grad"] == "judged"


def test_a_plain_jax_class_gets_a_key_and_has_its_gradients_judged(tmp_path):
    pytest.importorskip("jax")
    (tmp_path / "wait.py").write_text(PLAIN)
    report = audit(tmp_path / "wait.py", ["gradients", "sampling.fit"])
    assert faults(report) == {("grad", "inconsistent")} and accounts(report)["sample"] == "judged"


@pytest.mark.parametrize(
    ("slip", "follows"),
    [
        (("2 * self.scale).log", "self.scale**2).log"), True),
        (("scale).log()", "scale).log().detach()"), False),
    ],
)
def test_a_gradient_follows_from_a_wrong_value_but_not_from_a_right_one(slip, follows, tmp_path):
    pytest.importorskip("torch")
    source = LAPLACE.replace("distribution()", 'implements("Laplace")').replace(*slip)
    (tmp_path / "subject.py").write_text(source)
    found = {
        f.method: f
        for f in errors(audit(tmp_path / "subject.py", ["accuracy.points", "gradients"], profile="small"))
    }
    assert found["grad"].cause == (found["logpdf"].id if follows else None)


def test_a_right_gradient_is_not_blamed_for_digits_that_the_density_loses(tmp_path):
    pytest.importorskip("torch")
    (tmp_path / "subject.py").write_text(LAPLACE.replace("scale).log()", "scale).log() + 1e7 - 1e7"))
    report = audit(tmp_path / "subject.py", "gradients.density", profile="small")
    assert faults(report) == {("logpdf", "wrong")}


@pytest.mark.parametrize("name", ["detached constant", "half detached"])
def test_a_torch_class_that_refuses_batches_has_its_gradients_judged(name, tmp_path):
    pytest.importorskip("torch")
    source = LAPLACE.replace(
        "        super().__init__", "        assert not self.loc.ndim\n        super().__init__"
    )
    (tmp_path / "subject.py").write_text(source.replace(*SLIPS[name].change))
    report = audit(tmp_path / "subject.py", "gradients", profile="small")
    assert faults(report) == {(SLIPS[name].method, "inconsistent")}
    assert {accounts(report)["grad"], accounts(report)["rsample"]} == {"faulty", "judged"}
