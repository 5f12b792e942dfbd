"""Code with other names, or with no declaration at all."""

import functools
import random
from types import SimpleNamespace

import numpy as np
import pytest
from checks.auditing import accounts, audit, errors, faults, having, run_reproducer
from scipy import special, stats

import distcheck


def exponential(**methods):
    return distcheck.implements("Exponential")(having(**methods))


@pytest.mark.parametrize("factor", [1, 1.2])
@pytest.mark.parametrize(
    "methods",
    [
        {"rvs": lambda self, size=None, random_state=None: random_state.exponential(self.scale, size)},
        {"rvs": lambda self, size, *, random_state: random_state.exponential(self.scale, size)},
        {"sample": lambda self, n, antithetic=False: np.random.exponential(self.scale + antithetic, n)},
        {"sample": lambda self: random.expovariate(1 / self.scale)},
    ],
    ids=["positional", "keyword", "global", "one at a time"],
)
def test_samplers_of_the_usual_forms(methods, factor):
    subject = exponential(**methods, scale=property(lambda self: factor / self.rate))
    report = audit(subject, ["moments.draws", "independence.seed"])
    assert accounts(report) == {"sample": "judged" if factor == 1 else "faulty"}
    assert faults(report) <= {("sample", "biased")}


def test_a_sampler_with_a_generator_of_its_own_is_not_accused_of_ignoring_ours():
    subject = exponential(sample=lambda self, n: np.random.default_rng().exponential(1 / self.rate, n))
    report = audit(subject, ["sampling", "independence.seed"])
    assert report.ok and any("generator of its own" in (result.reason or "") for result in report.results)


def test_a_list_selects_methods_and_the_report_names_the_others():
    subject = having(mean=lambda self: 1 / self.rate, var=lambda self: -1, cdf=lambda self, x, y: 0)
    report = audit(distcheck.implements("Exponential", methods=["mean"])(subject))
    assert report.ok and accounts(report) == {"mean": "judged"}
    assert "does not select them: variance" in report.targets[0].notes[0] and "Subject cdf" in str(report)


def test_partial_functions_need_a_name():
    make = functools.partial(SimpleNamespace)
    with pytest.raises(distcheck.UsageError, match="name="):
        distcheck.implements("Exponential")(make)
    declared = distcheck.implements("Exponential", name="a mean", methods={"mean": lambda law: 1 / law.rate})
    assert audit(declared(make)).ok


LOOP = """
from types import SimpleNamespace
import distcheck

for name, power in (("right", 1), ("other", {power})):
    methods = {{"mean": lambda law, power=power: law.rate**-power}}
    distcheck.implements("Exponential", name=name, methods=methods)(SimpleNamespace)
"""


def test_the_reproducer_of_a_mapped_function_fails_until_it_is_mended(tmp_path):
    (tmp_path / "loop.py").write_text(LOOP.format(power=2))
    report = audit(tmp_path / "loop.py", "accuracy")
    assert {each.implementation: each.status for each in report.methods} == {
        "right": "judged",
        "other": "faulty",
    }
    assert (
        "observed" in run_reproducer(errors(report)[0]).stdout
        and run_reproducer(errors(report)[0]).returncode
    )
    (tmp_path / "loop.py").write_text(LOOP.format(power=1))
    assert run_reproducer(errors(report)[0]).returncode == 0


def test_a_frozen_distribution_needs_no_declaration():
    report = audit(stats.gamma(2.5))
    assert report.ok and {"pdf", "cdf", "ppf", "sample", "variance"} <= {*accounts(report)}
    assert {*accounts(report).values()} == {"judged"} and report.results[0].implementation == "gamma(2.5)"


def test_a_stock_objects_reproducer_builds_it_again():
    report = audit(stats.invweibull(2.6), "moments.density")  # its skewness does not exist
    finding = next(each for each in errors(report) if each.method == "skewness")
    again = run_reproducer(finding)
    assert (
        "stats.invweibull(2.6)" in finding.reproducer and again.returncode == 1 and "observed" in again.stdout
    )


def chances(wrong):
    class chances_gen(stats.rv_discrete):
        def _argcheck(self, n, p):
            return (n == np.floor(n)) & (p > 0) & (p < 1) & (n * p < 12)

        def _get_support(self, n, p):
            return 0, n

        def _pmf(self, k, n, p):
            return special.comb(n, k) * p**k * (1 - p) ** (n - k)

        def _stats(self, n, p):
            return n * p, n * p * (1 - p * (not wrong)), None, None

    return chances_gen


@pytest.mark.parametrize(
    "made", [lambda kind: kind, lambda kind: kind(name="chances")], ids=["class", "family"]
)
def test_a_subclass_is_judged_on_what_it_defines_at_shapes_that_it_accepts(made):
    right, wrong = (audit(made(chances(wrong)), ["moments", "normalization"]) for wrong in (False, True))
    assert accounts(right) == dict.fromkeys(["pmf", "mean", "variance"], "judged") and right.ok
    assert faults(wrong) == {("variance", "inconsistent")}
    assert "n from 1 to 20, p from 0.05 to 0.95" in "".join(right.targets[0].notes)


def test_a_public_method_that_a_subclass_overrides_is_judged():
    methods = {"_pdf": lambda self, x: 2 * x, "mean": lambda self: 0.5}
    family = type("ramp_gen", (stats.rv_continuous,), methods)(a=0, b=1, name="ramp")
    assert faults(audit(family, "moments")) == {("mean", "inconsistent")}


def test_a_law_of_matrices_is_told_what_it_needs():
    with pytest.raises(distcheck.UsageError, match="needs a support"):
        audit(stats.wishart(3, np.eye(2)))


SUBCLASSES = """
import {library}.distributions as D

class LogitNormal(D.TransformedDistribution):
    arg_constraints = {{"loc": D.constraints.real, "scale": D.constraints.positive}}
    support = D.constraints.unit_interval

    def __init__(self, loc, scale):
        self.loc, self.scale = loc, scale
        super().__init__(D.Normal(loc, scale), [D.transforms.SigmoidTransform()])

class Slip(D.Exponential):
    @property
    def mean(self):
        return self.rate
"""


@pytest.mark.parametrize("library", ["torch", "numpyro"])
def test_classes_in_a_file_that_declares_nothing(library, tmp_path):
    pytest.importorskip(library)
    (tmp_path / "mine.py").write_text(SUBCLASSES.format(library=library))
    report = audit(tmp_path / "mine.py")
    found = {(each.implementation, each.method): each.status for each in report.methods}
    assert {key for key, status in found.items() if status == "faulty"} == {("Slip", "mean")}
    assert found["LogitNormal", "logpdf"] == found["LogitNormal", "sample"] == "judged"
    assert ("Slip", "variance") not in found and not report.gaps
    assert run_reproducer(errors(report)[0]).returncode == 1
