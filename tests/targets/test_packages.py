"""A package that is built on SciPy, torch or NumPyro is audited whole, with no adapter."""

import pytest
from checks.auditing import audit, errors, run_reproducer

from distcheck.errors import UsageError

ON_SCIPY = """
from scipy import stats

class power_gen(stats.rv_continuous):
    def _pdf(self, x, c):
        return c * x ** (c - 1)

class picky_gen(stats.rv_continuous):
    def _argcheck(self, c):
        return c > 1000

    def _pdf(self, x, c):
        return c * x ** (c - 1)

class needy(stats.rv_continuous):
    def __init__(self, p=None):
        self.mean = 1 / p

power, picky = power_gen(a=0, b=1, name="power"), picky_gen(a=0, b=1, name="picky")
"""
ON_TORCH = """
import torch
from torch import distributions as D

class Mixin:
    def log_prob(self, value):
        raise NotImplementedError

class Normal(D.Normal, Mixin):
    pass

class Angle(D.VonMises):
    def log_prob(self, value):
        return super().log_prob(value)

class Wrapper(D.Distribution):
    def __init__(self, base):
        self.base = base

class Gate(D.Distribution):
    arg_constraints = {"gate": D.constraints.unit_interval, "gate_logits": D.constraints.real}
    support = D.constraints.boolean

    def __init__(self, gate=None, gate_logits=None):
        self.gate, self.gate_logits = gate, gate_logits
        if gate is not None and (gate > 0.9).any():
            raise ValueError("too likely")
        self.inner = D.Bernoulli(gate, gate_logits)
        super().__init__(self.inner.batch_shape, validate_args=False)

    def log_prob(self, value):
        return self.inner.log_prob(value)

    def sample(self, shape=()):
        gate = self.gate if self.gate is not None else torch.sigmoid(-self.gate_logits)
        return D.Bernoulli(gate).sample(shape)
"""


def package(folder, source):
    (folder / "laws").mkdir()
    (folder / "laws/__init__.py").write_text(source)
    return folder / "laws"


def test_a_class_with_no_ranges_is_named_and_costs_only_itself(tmp_path):
    report = audit(package(tmp_path, ON_SCIPY), "normalization")
    assert [*report.targets[0].left_out] == ["needy", "picky"] and "Left out: picky" in str(report)
    assert "inspecting it raised TypeError" in report.targets[0].left_out["needy"]
    assert {(r.implementation, r.status) for r in report.results} == {("power", "pass")}
    (tmp_path / "single.py").write_text(ON_SCIPY)
    assert [*audit(tmp_path / "single.py", "normalization").targets[0].left_out] == ["needy", "picky"]


def test_a_package_with_nothing_to_audit_is_refused(tmp_path):
    source = ON_SCIPY.replace("(c - 1)\n\nclass picky", "(c - 1)\n    _argcheck = lambda *_: 0\nclass picky")
    source = source.replace("class needy(stats.rv_continuous)", "class needy")
    with pytest.raises(UsageError, match="accepts none of the usual values"):
        audit(package(tmp_path, source))


def test_a_package_on_torch_is_tried_by_its_logits_too(tmp_path):
    pytest.importorskip("torch")
    report = audit(package(tmp_path, ON_TORCH), "sampling.fit")
    assert {(r.implementation, r.status) for r in report.results} == {
        ("Gate", "pass"),
        ("Gate(logits)", "fail"),
    }
    assert run_reproducer(errors(report)[0]).returncode == 1
    left_out = report.targets[0].left_out
    assert left_out.keys() == {"Normal", "Angle", "Wrapper", "Mixin"}
    assert "inherits all from torch" in left_out["Normal"] and "period" in left_out["Angle"]
