"""What a program can declare in version 2 of the protocol, and what it is told when it errs."""

import contextlib
import io
import shlex
import subprocess
import sys

import numpy as np
import pytest

import distcheck
from distcheck.errors import UsageError
from distcheck.model.calls import Call, Claim
from distcheck.model.source import evaluate
from distcheck.targets.protocol import expressions
from distcheck.targets.protocol.greeting import read_greeting
from distcheck.targets.protocol.lines import Nonsense
from distcheck.targets.protocol.target import open_target
from distcheck.targets.target import TargetSpec

START = """distcheck 2 mine float64
implements gamma Gamma pdf sample
implements shares Dirichlet pdf
distribution own pdf
"""

# `wait` is off by 1e-4 and fails above a rate of 100. `ramp` has the mean of a uniform law.
PROGRAM = """
import math, struct, sys
print(sys.argv[1], "ready", sep="\\n", flush=True)
METHODS = {
    "ppf wait": lambda rate, x: [-math.log1p(-v) / rate[0] * 1.0001 if v < 1 else math.inf for v in x],
    "mean wait": lambda rate: [1 / rate[0] if rate[0] <= 100 else math.nan],
    "kl wait": lambda rate, other: [math.log(rate[0]) - math.log(other[0]) + other[0] / rate[0] - 1],
    "pdf ramp": lambda top, x: [2 * v / top[0] ** 2 if 0 <= v <= top[0] else 0 for v in x],
    "mean ramp": lambda top: [top[0] / 2],
    "pdf square": lambda side, x: [1 / side[0] / side[1]] * (len(x) // 2),
}
for line in sys.stdin:
    number, method, name, *fields = line.split()
    arrays = [struct.unpack(f">{len(field) // 16}d", bytes.fromhex(field)) for field in fields]
    values = METHODS[f"{method} {name}"](*arrays)
    print(number, "ok", struct.pack(f">{len(values)}d", *values).hex(), flush=True)
"""
WAIT = "implements wait Exponential ppf mean kl"
RAMP = """distribution ramp pdf mean
parameter ramp top positive(0.5, 20)
support ramp interval(0, top)
spell ramp mean Ramp{{top}}.mean() /* ''' */"""
SQUARE = """distribution square pdf
parameter square side vector(positive(1, 2), 2)
support square vector(interval(0, 1), 2)
spell square pdf density([{x}], [{side}])"""


def program(*lines):
    greeting = "\n".join(["distcheck 2 mine float64", *lines])
    return "exec:" + shlex.join([sys.executable, "-I", "-S", "-c", PROGRAM, greeting])


def opened(*lines, **options):
    return contextlib.closing(open_target(TargetSpec(program(*lines), **options)))


def errors(*lines, checks):
    report = distcheck.audit(program(*lines), checks=checks, profile="quick", jobs=1)
    return [finding for finding in report.findings if finding.severity == "error"]


def status(script):
    return subprocess.run([sys.executable, "-"], input=script, text=True, capture_output=True).returncode


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("limit gamma where __import__('os').system('true') > 0: why", "is not allowed"),
        ("limit gamma where rate.real > 1: why", "'rate.real' is not allowed"),
        ("limit gamma where [v for v in x] > 1: why", "is not allowed"),
        ("limit gamma where open(1) > 1: why", "unknown function 'open'"),
        ("limit gamma where rate > 9**9**9: why", "has no value as a float"),
        ("limit gamma where rate > 1 / 0: why", "has no value as a float"),
        ("limit gamma where rate > 1 && shape > 1: why", "write as in Python"),
        ("limit gamma where rte > 1: why", "did you mean 'rate'"),
        ("limit gamma where rate: why", "'rate' is a number, where a condition is needed"),
        ("limit gamma where rate > 1", "where CONDITION: REASON"),
        ("limit gamma sampel where rate > 1: why", "did you mean 'sample'"),
        (f"limit gamma where {'-' * 400}1 > 1: why", "more than 300 characters"),
        ("limit shares where alpha > 1: why", "take its min, max, sum or len"),
        ("limit shares where x > 1: why", "unknown name 'x'"),
        ("limit gama where rate > 1: why", "no earlier .* has the name 'gama'"),
        ("limit own where x > 1: why", "limits come after the support"),
        ("parameter gamma scale positive(1, 2)", "unknown parameter"),
        ("parameter gamma rate real(-1, 2)", "values that it cannot take"),
        ("parameter gamma rate positive(2, 1)", "not a range"),
        ("parameter gamma rate positive(1, 2, 3)", "arguments that positive does not take"),
        ("parameter gamma rate 3", "is not a range"),
        ("parameter own lambda positive()", "cannot be called 'lambda'"),
        ("support gamma interval(0, 1)", "the catalog sets the support"),
        ("support own interval(0, top)", "unknown name 'top'"),
        ("support own interval(1, 0)", "is empty"),
        ("support own eval('1')", "unknown function 'eval'"),
        ("support own interval(0, 1)\nparameter own a real()", "parameters come before the support"),
        ("ready", "needs a line 'support own SUPPORT'"),
        ("reference gamma -x", "the catalog has the reference"),
        ("reference own __import__('os')", "unknown function"),
        ("reference own -x\nready", "needs a line 'support own SUPPORT'"),
        ("reference own Normal(0, 1)\nparameter own a real()", "parameters come before the reference"),
        ("accuracy gamma pdf small", "'small' is not a number"),
        ("accuracy gamma sample 0.01", "cannot be stated for sample"),
        ("quantiles gamma donw", "did you mean 'down'"),
        ("dtype gamma half", "unknown dtype"),
        ("spell gamma pdf f({x}, {scale})", "unknown placeholder 'scale'"),
        ("spell gamma cdf f({x})", "does not list cdf"),
        ("limits gamma", "a line starts with one of"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_declaration_is_explained(lines, message):
    with pytest.raises((UsageError, Nonsense), match=message):
        read_greeting(io.BytesIO(f"{START}{lines}\n".encode()))


def test_conditions_hold_point_by_point():
    names = {"x": "number", "w": "vector", "outside": "condition"}
    source = expressions.condition("1 < x <= max(w) + len(w) and not outside or x == min(-inf, 0)", names)
    x, outside = np.array([1, 2, 3, 6, -np.inf]), np.array([0, 0, 1, 0, 1], dtype=bool)
    assert evaluate(source, x=x, w=np.array([1.0, 3.0]), outside=outside).tolist() == [0, 1, 0, 0, 1]


def test_declarations_reach_the_engine():
    lines = [
        WAIT,
        "dtype wait float32",
        "quantiles wait down",
        "memoryless wait",
        "note It is new.",
        "has wait",
    ]
    lines += ["has zeta it is not written yet", RAMP.replace("top)", "top, atoms=[top], open='low')")]
    with opened(*lines) as target:
        wait, support = target.implementations["wait"], target.support("ramp", {"top": 3.0})
        assert (wait.dtype, wait.quantiles, wait.memoryless) == ("float32", "down", True)
        assert (support.high, support.atoms, support.open_ends) == (3, (3,), (0,))
        assert (target.notes, target.left_out) == (("It is new.",), {"zeta": "it is not written yet"})
    with opened(*lines, dtype="float32") as target:
        assert list(target.implementations) == ["wait"]


def test_what_is_declared_is_not_accused():
    checks = ["accuracy", "divergence"]
    assert {finding.method for finding in errors(WAIT, checks=checks)} == {"ppf", "mean"}
    stated = ["accuracy wait ppf 1e-3", "limit wait mean where rate > 100: the table ends there"]
    assert not errors(WAIT, *stated, checks=checks)


def test_a_finding_outside_the_catalog_shows_native_code():
    [finding] = errors(RAMP, checks=["moments"])
    assert finding.call == f"Ramp{{{finding.params['top']}}}.mean() /* ''' */"
    assert f"# {finding.call}\n" in finding.reproducer
    assert status(finding.reproducer) == 1


def test_divergences_and_vectors_are_shown_and_replayed():
    kl = Call("wait", "kl", {"rate": 1.0}, other={"rate": 2.0})
    density = Call("square", "pdf", {"side": [1.0, 2.0]}, np.array([[0.5, 0.25]]), vectors=True)
    with opened(WAIT, SQUARE) as target:
        assert target.show(kl) == "wait(rate=1.0).kl(wait(rate=2.0))"
        assert target.show(density) == "density([0.5, 0.25], [1.0, 2.0])"
        assert target.call(kl, 10) == pytest.approx(1 - np.log(2))
        exact = 1 - 4 * np.log(2)
        measure = "got + np.sum(f(np.zeros((3, 2))))"
        claim = Claim({"got": kl}, measure, exact - 1e-9, exact + 1e-9, functions={"f": density})
        assert status(target.reproducer(claim, "")[1]) == 0


@pytest.mark.parametrize(
    "lines",
    [
        ["support ramp interval(0, top)", "reference ramp log(x)"],
        ["reference ramp top * Beta(2, 1)"],
    ],
)
def test_a_reference_blames_the_wrong_method_and_no_other(lines):
    found = errors(
        "distribution ramp pdf mean", "parameter ramp top positive(0.5, 20)", *lines, checks="accuracy"
    )
    assert [(finding.method, finding.kind) for finding in found] == [("mean", "wrong")]
    assert status(found[0].reproducer) != 0
