"""R, jStat and Julia themselves: their bindings, and the scripts written in their languages."""

import contextlib
import functools
import math
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import distcheck
from distcheck.catalog import FAMILIES, Multivariate
from distcheck.catalog.reference import Reference
from distcheck.errors import UsageError
from distcheck.laws.exact import Exact
from distcheck.libraries.library import Library
from distcheck.model.calls import Call, Claim, Raised, Stalled
from distcheck.model.implementation import Implementation, Runtime
from distcheck.model.methods import POINTWISE
from distcheck.table.subject import Subject
from distcheck.targets.protocol import target as protocol
from distcheck.targets.protocol.languages.writer import Writer
from distcheck.targets.protocol.target import open_target
from distcheck.targets.target import TargetSpec

MATRIX = [[2.0, 0.5], [0.5, 1.0]]
PARAMS = {
    **{"n": 12, "p": 0.3, "r": 3, "N": 40, "K": 15, "rate": 2.5, "shape": 6.5, "scale": 1.5, "mu": 0.75},
    **{"sigma": 0.4, "loc": -2.0, "low": -1, "peak": 0.5, "high": 4, "alpha": 7.5, "beta": 3.5, "df": 9.0},
    **{"d1": 6.0, "d2": 14.0, "xm": 2.0, "lam": 3.0, "kappa": 2.0, "probs": [0.125, 0.5, 0.375]},
}
OWN_PARAMS = {
    "Wishart": {"scale": MATRIX},
    "MultivariateNormal": {"mu": [1.0, -2.0], "cov": MATRIX},
    "Dirichlet": {"alpha": [2.0, 3.0, 4.0]},
    "DirichletMultinomial": {"alpha": [2.0, 3.0, 4.0]},
}
REAL_FAULTS = {
    "jStat.chisquare": {"median"},  # an approximation
    "jStat.pareto": {"mean", "median"},  # wrong formulas
    "jStat.uniform": {"median"},  # takes the mean of a number, not of an array
}
NORMAL = {"r": "stats::norm", "jstat": "jStat.normal", "julia": "Random.randn"}
COMMENT = '</script> */ =# \'\'\' """ )---" `$(x)` \\\nstop()\rthrow 1\u2028exit(3)\0\x1b[0m \u202e é'
EDGES = np.array([np.nan, np.inf, -np.inf, -0.0, 5e-324, 1.7976931348623157e308, 0.1, 2.0**53 + 2, 1e-300])

WRITERS = {name: protocol.writer(name) for name in ("r", "jstat", "julia")}
languages = pytest.mark.parametrize("name", WRITERS)


@pytest.fixture(scope="module")
def opened():
    with contextlib.ExitStack() as stack:

        @functools.cache
        def opened(name):
            program = WRITERS[name].language.command[0]
            if not shutil.which(program):
                pytest.skip(f"{program} is not on PATH")
            probe = [program, "-e", "require('jstat')"]
            if name == "jstat" and subprocess.run(probe, capture_output=True).returncode:
                pytest.skip("node finds no jstat: run `npm install jstat`, or set NODE_PATH")
            return stack.enter_context(contextlib.closing(open_target(TargetSpec(name, whole=True))))

        yield opened


@pytest.fixture
def run(tmp_path):
    def run(target, claim, language=None):
        own = WRITERS[target.name].language
        written, script = target.reproducer(claim, COMMENT)
        assert written == (language or own.name)
        (path := tmp_path / "reproducer").write_text(script, encoding="utf-8")
        command = [sys.executable] if written == "python" else own.command
        return subprocess.run([*command, path], capture_output=True, text=True, timeout=120)

    return run


@pytest.fixture
def rebound(opened, monkeypatch):
    """The language's server, with a Normal whose methods are the given source."""
    with contextlib.ExitStack() as stack:

        def rebound(name, **methods):
            opened(name)
            writer = WRITERS[name]
            language = replace(writer.language, compile_seconds=0.0)  # spares the wait for a hang
            own = Library(Runtime(seed=writer.runtime.seed), (Implementation("own", "Normal", methods),))
            monkeypatch.setattr(protocol, "writer", lambda name: Writer(language, own))
            return stack.enter_context(contextlib.closing(open_target(TargetSpec(name))))

        yield rebound


def draws(name, **more):
    return Call(NORMAL[name], "sample", {"mu": 0.1, "sigma": 2.0}, **{"size": 64, "seeds": (5,)} | more)


def disagreements(target, implementation):
    family = FAMILIES[implementation.family]
    given = PARAMS | OWN_PARAMS.get(implementation.family, {})
    params = {name: given[name] for name in family.parameters}
    inputs = params | {k: eval(v, vars(math), params) for k, v in implementation.conversion.inputs.items()}
    reference = Reference(family, params)

    def ask(method, x=None, **more):
        return target.call(Call(implementation.name, method, inputs, x, **more), 30)

    if issubclass(family, Multivariate):
        x = ask("sample", size=4, seeds=(1,))
    else:
        low, high = reference.support
        x = np.array([v for v in (-2.5, 0.4, 0.8, 1, 2, 3, 4) if low < v < high])
        x = x[x % 1 == 0] if family.discrete else x[np.abs(reference.at("cdf", x) - 0.5) < 0.4999]
        x = x if x.size else np.array([low, high])
    for method in implementation.methods:
        if method == "sample":
            got = ask(method, size=2**14, seeds=(2,))
            if issubclass(family, Multivariate):
                error = (got.mean(axis=0) - reference.statistic("mean")) / reference.statistic(
                    "variance"
                ) ** 0.5
            else:
                error = 2 * (np.mean(got[:, None] <= x, axis=0) - reference.at("cdf", x))
            agrees = np.all(np.abs(error) < 8 / 2**7)  # 8 standard errors
        elif method == "kl":
            agrees = abs(ask(method, other=inputs)) < 1e-9
        elif method in ("ppf", "isf"):
            tail = "cdf" if method == "ppf" else "sf"
            level = (reference.at(tail, x) + reference.at(tail, x - family.discrete)) / 2
            agrees = np.allclose(ask(method, level), x, rtol=1e-5)
        elif method in POINTWISE:
            agrees = np.allclose(ask(method, x), reference.at(method, x), rtol=1e-5)
        elif method == "median" and not family.discrete:
            agrees = np.allclose(reference.at("cdf", [ask(method)]), 0.5)
        else:
            exact = reference.statistic(method)
            agrees = exact is None or np.allclose(ask(method), exact)
        if not agrees:
            yield method


@pytest.mark.parametrize(
    ("name", "implementation"),
    [(name, b.name) for name in WRITERS for b in WRITERS[name].library.bindings],
)
def test_binding_agrees_with_the_reference(opened, name, implementation):
    target = opened(name)
    if implementation not in target.implementations:
        pytest.skip("Distributions.jl is not installed")
    found = set(disagreements(target, target.implementations[implementation]))
    assert found == REAL_FAULTS.get(implementation, set())


@languages
def test_floats_are_exact_in_requests_and_in_scripts(rebound, run, name):
    target = rebound(name, cdf="{x}")
    x = np.concatenate([EDGES, np.random.default_rng(0).normal(size=51).round(13)]).reshape(2, -1)
    call = Call("own", "cdf", {"mu": 0, "sigma": 1}, x)
    np.testing.assert_array_equal(got := target.call(call, 30), x)
    assert np.signbit(got[0, 3])
    # A whole number times a power of two is read exactly in any language.
    fraction, exponent = np.frexp(x[1])
    constants = {"whole": fraction * 2**53, "power": exponent - 53}
    assert (
        run(target, Claim({"got": call}, "np.sum(got[1] != whole * 2**power)", 0, 0, constants)).returncode
        == 0
    )


@languages
def test_errors_and_hangs(rebound, run, name):
    hang = {
        "r": "{ end <- Sys.time() + 60; while (Sys.time() < end) NULL }",
        "jstat": "(() => { for (const end = Date.now() + 60000; Date.now() < end; ); })()",
        "julia": "(let stop = time() + 60; while time() < stop end end)",
    }[name]
    target = rebound(name, mean="no_such_function()", mode=hang, median="{mu}")
    mean, mode, median = (Call("own", method, {"mu": 3, "sigma": 1}) for method in ("mean", "mode", "median"))
    with pytest.raises(Raised, match=r"Error.*no_such_function"):
        target.call(mean, 30)
    with pytest.raises(Stalled):
        target.call(mode, 0.2)
    assert target.call(median, 30) == 3
    assert run(target, Claim({"got": mean})).returncode != 0
    assert run(target, Claim({"got": mode}, seconds=0)).returncode != 0
    assert run(target, Claim({"got": median}, seconds=60)).returncode == 0


@languages
@pytest.mark.parametrize("more", [{}, {"size": 3, "repeats": 7, "seeds": (0, 2**31 - 1)}])
def test_reproducer_replays_the_draws(opened, run, name, more):
    target, call = opened(name), draws(name, **more)
    x = target.call(call, 30)
    assert len(set(x)) == len(x)
    for shift, status in (0, 0), (1e-9, 1):
        result = run(target, Claim({"x": call}, "np.max(np.abs(x - y))", 0, 0, {"y": x + shift}))
        assert result.returncode == status and "observed" in result.stdout, result.stderr


EXPRESSIONS = [
    "np.mean((x > -1) & (x <= 0.5))",
    "np.sum(w * np.exp(x[2:5])) - x[0] / x[-1] - (x[1] - x[2])",
    "np.mean(~(x < 0) | (x == x[3])) + np.sum(x != x[3])",
    "np.mean(np.log(x) > 0) + np.sum(np.isnan(np.sqrt(x))) + np.sum(np.isfinite(np.log1p(x)))",
    "np.sum(np.log(x) != 1) + np.sum(x < np.inf) * np.pi",
    "np.sum(-x**2 + (-x) ** 2 * 2**-np.abs(x) * np.sign(x) + np.floor(x) + np.expm1(x))",
    "np.sum(np.where(x > 0, np.log(x), -1) * np.maximum(x, 0.5) - np.minimum(x, 1))",
    "np.max(table[:, 1]) - np.min(table[2]) + table[1, 3] + np.sum(table[1:3].ravel()[::2])",
    "np.mean(np.sum(table, axis=1) * np.max(table * [1, 2, 3, 4], axis=1)) + (table > 0).mean(axis=-1)[2]",
    "np.sum((table @ [1, -2, 3, 0.5]) ** 2) + np.sum(table[:2, 1:3]) + np.sum(x[:1] * x)",
    "np.cumsum(x)[9] + np.size(table) + np.ndim(table) + np.sum(np.any(table > 2, axis=1)) + np.all(x < 99)",
    "mean + end * function + sum",
]


@languages
def test_numpy_source_is_translated(opened, run, name):
    target, call = opened(name), draws(name)
    constants = {"w": np.array([0.5, -1, 3]), "mean": 2, "end": -3.5, "function": 4, "sum": 1e-3}
    scope = {"np": np, "x": (x := target.call(call, 30)), "table": x.reshape(-1, 4), **constants}
    with np.errstate(all="ignore"):
        expected = [float(eval(expression, scope)) for expression in EXPRESSIONS]
    steps = {"table": "x.reshape(-1, 4)"} | {f"s{i}": source for i, source in enumerate(EXPRESSIONS)}
    # Each expression that is off sets its own bit.
    measure = " + ".join(f"{2**i} * ~(np.abs(s{i} - {value}) < 1e-9)" for i, value in enumerate(expected))
    result = run(target, Claim({"x": call}, measure, 0, 0, constants, steps))
    assert result.returncode == 0, result.stdout + result.stderr


@languages
def test_what_cannot_be_translated_is_driven_from_python(opened, run, name):
    target, call = opened(name), draws(name)
    exact = float(np.random.default_rng(1).choice(target.call(call, 30)))
    claim = Claim({"x": call}, "rng.choice(x)", exact, exact, steps={"rng": "np.random.default_rng(1)"})
    assert run(target, claim, "python").returncode == 0
    assert "observed" in (result := run(target, replace(claim, high=-np.inf), "python")).stdout
    assert result.returncode == 1


def test_vectors_and_matrices_in_r_scripts(opened, run):
    target, params = opened("r"), {"n": 5, "probs": [0.125, 0.5, 0.375]}
    calls = {
        "counts": Call("stats::multinom", "sample", params, size=3, repeats=2, seeds=(1,)),
        "masses": Call("stats::multinom", "pdf", params, np.array([[1, 2, 2], [0, 5, 0]])),
        "scatter": Call("stats::rWishart", "sample", {"df": 3.5, "scale": MATRIX}, size=7, seeds=(1,)),
        "tails": Call("stats::geom", "sf", {"p": 0.3}, np.array([1, 4]), each=True),
    }
    measure = "counts[4, 1] + masses[1] + scatter[5, 0, 1] + tails[1]"
    exact = eval(measure, {name: target.call(call, 30) for name, call in calls.items()})
    assert run(target, Claim(calls, measure, exact, exact)).returncode == 0


@pytest.mark.parametrize(
    ("name", "call", "text"),
    [
        (
            "r",
            Call("stats::gamma", "cdf", {"shape": 3, "rate": 0.1}, np.array([2.0])),
            "pgamma(2, 3, rate = 0.1)",
        ),
        ("r", Call("stats::t", "pdf", {"df": 3}, np.arange(20)), "dt(c(0, 1, 2, ...), 3)"),
        (
            "jstat",
            Call("jStat.poisson", "pdf", {"rate": 150.0}, np.array([150])),
            "jStat.poisson.pdf(150, 150)",
        ),
        ("julia", draws("julia"), "Random.seed!(5); 0.1 .+ 2 .* randn(64)"),
    ],
)
def test_show(name, call, text):
    assert WRITERS[name].show(call) == text


@languages
def test_versions_name_the_target(opened, name):
    assert opened(name).versions[name][0].isdigit()


@languages
def test_a_missing_program_says_how_to_install_it(monkeypatch, tmp_path, name):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match=r"not on PATH: install .*`"):
        open_target(TargetSpec(name))


def test_a_missing_package_says_how_to_install_it(opened, monkeypatch):
    opened("jstat")
    writer = WRITERS["jstat"]
    lacking = replace(writer.library, packages={"not-installed": "not-installed"})
    monkeypatch.setattr(protocol, "writer", lambda name: Writer(writer.language, lacking))
    with pytest.raises(UsageError, match=r"^[^\n]*run `npm install not-installed` there$"):
        open_target(TargetSpec("jstat"))


@languages
def test_every_distribution_of_a_library_is_bound_or_has_a_reason(opened, name):
    target = opened(name)
    if name == "julia" and "Distributions" not in target.versions:
        pytest.skip("Distributions.jl is not installed")
    assert len(target._greeting.members) > 20
    assert target.left_out == WRITERS[name].library.reasons


@pytest.mark.parametrize("name", ["r", "jstat"])
def test_families_outside_the_catalog_answer_within_their_supports(opened, name):
    target = opened(name)
    others = [each for each in target.implementations.values() if not each.family]
    assert len(others) >= 4
    for each in others:
        subject = Subject(target, each)
        params = subject.space.example()
        law = subject.family and Exact.given(subject.family, params, each.conversion, "float64")
        support = law.support if law else target.support(each.name, params)
        x = np.array([(max(support.low, -9) + min(support.high, 9)) / 2])
        assert 0 < target.call(Call(each.name, "cdf", params, x), 30)[0] < 1, each.name


def test_the_catalog_alone_leaves_the_other_families_out(opened):
    opened("r")
    with contextlib.closing(open_target(TargetSpec("r"))) as target:
        assert all(each.family for each in target.implementations.values()) and not target.left_out


def test_audit_finds_that_psignrank_rounds_to_the_nearest_count(opened):
    opened("r")
    report = distcheck.audit("r", families=["signrank"], checks=["support"], profile="quick", jobs=1)
    finding = next(f for f in report.findings if (f.method, f.severity) == ("cdf", "error"))
    assert finding.call.startswith("psignrank(") and finding.x % 1
    result = subprocess.run(["Rscript", "-"], input=finding.reproducer, capture_output=True, text=True)
    assert result.returncode == 1 and "observed" in result.stdout


def test_distributions_jl_is_accused_of_its_faults_and_not_of_its_refusals(opened):
    if "Distributions" not in opened("julia").versions:
        pytest.skip("Distributions.jl is not installed")
    families = ["NegativeBinomial", "Beta", "VonMises", "DirichletMultinomial"]
    report = distcheck.audit(
        "julia", families=families, checks=["accuracy.statistics"], profile="quick", jobs=1
    )
    errors = [f for f in report.findings if f.severity == "error"]
    assert any(f.call.startswith("mode(NegativeBinomial(") and f.got < 0 for f in errors)
    assert not any("DomainError" in f.message for f in errors)


def test_audit_finds_that_jstats_poisson_mass_overflows(opened):
    opened("jstat")
    report = distcheck.audit(
        "jstat", families=["Poisson"], checks=["accuracy.points"], profile="quick", jobs=1
    )
    [finding] = [f for f in report.findings if (f.method, f.kind, f.severity) == ("pmf", "nan", "error")]
    assert 100 <= float(re.search(r"rate from (\S+) to", finding.reach)[1]) <= 170
    result = subprocess.run(["node", "-"], input=finding.reproducer, capture_output=True, text=True)
    assert result.returncode == 1 and "observed" in result.stdout
