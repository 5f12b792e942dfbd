"""Every binding answers every method that it declares, and agrees with the reference at plain parameters."""

import contextlib
import importlib.util
import os
import subprocess
import sys

import numpy as np
import pytest

from distcheck.catalog import FAMILIES, Multivariate, Undefined
from distcheck.catalog.reference import Reference
from distcheck.errors import UsageError
from distcheck.model.calls import Call, Claim, Unsupported
from distcheck.model.implementation import FITTED_DENSITY
from distcheck.model.methods import POINTWISE, STATISTICS
from distcheck.search.space import Space
from distcheck.targets.connect import connect, specs
from distcheck.targets.target import TargetSpec

# Compiling takes a second or so for each family. DISTCHECK_TEST_ALL=1 tries all of them, in both dtypes.
EVERYTHING = bool(os.environ.get("DISTCHECK_TEST_ALL"))
FEW = ("Geometric",)
COMPILED = {"jax": "jax", "numpyro": "numpyro", "tfp": "tensorflow_probability", "pymc": "pymc"}
MODULES = {"scipy": "scipy", "numpy": "numpy", "random": "random", "torch": "torch", **COMPILED}
DRAWS = 2048

# Faults of the libraries themselves that show even here: (implementation, method).
KNOWN = {
    ("jax.scipy.stats.multinomial", "logpdf"),  # it sums the counts of all points together
    ("jax.scipy.stats.multinomial", "pdf"),
    ("jax.scipy.stats.gumbel_r", "grad"),  # xlogy(-1, scale) has an integer, which autodiff refuses
    ("jax.random.f", "batch"),  # it divides without broadcasting
    ("numpyro.distributions.DiscreteUniform", "ppf"),  # it interpolates between whole numbers
    ("numpyro.distributions.InverseWishart", "variance"),  # wrong off the diagonal
    ("scipy.stats.invwishart", "entropy"),  # too large by (dim**2 - 1) log(2) / 2
    ("scipy.stats.truncnorm", "fit"),  # its search stops short of the maximum
    ("torch.distributions.LKJCholesky", "sample"),  # wrong from three dimensions up
    ("pymc.Wald", "logcdf"),  # wrong unless lam is 1
    ("pymc.Wald", "logsf"),
}


# With this scope, pytest runs one library's tests together, while its worker is still alive.
each_library = pytest.mark.parametrize("library", MODULES, scope="module")


def opened(library, dtype=None):
    python = os.environ.get(f"DISTCHECK_TEST_PYTHON_{library.upper()}")
    if not python and not importlib.util.find_spec(MODULES[library]):
        pytest.skip(f"{library} is not installed")
    return connect(specs([library], dtype, python=python)[0]), python or sys.executable


def converted(implementation, params):
    names = {name: getattr(np, name) for name in ("exp", "log", "log1p", "sqrt")}
    names |= {name: np.array(value) for name, value in params.items()}
    conversion = implementation.conversion
    own = {name: np.asarray(eval(source, names)).tolist() for name, source in conversion.inputs.items()}
    return {name: value for name, value in params.items() if name not in conversion.params} | own


class Example:
    """One implementation at its family's example parameters, and at others close by."""

    def __init__(self, target, implementation):
        self.target, self.implementation = target, implementation
        self.family = family = FAMILIES[implementation.family]
        self.params = Space(family.parameters, implementation.dtype).example()
        fixed = implementation.conversion.params.items()
        self.params |= {name: float(source) for name, source in fixed if source.isdigit()}
        self.inputs, self.reference = converted(implementation, self.params), Reference(family, self.params)
        self.tolerance = 1e-6 if implementation.dtype == "float64" else 2e-3
        self.vector = issubclass(family, Multivariate)
        if self.vector:
            x = family.draw(np.random.default_rng(0), 4, **self.params)
        else:
            centre, width = map(float, self.reference.spec().bulk())
            x = centre + width * np.array([-0.45, -0.2, 0.3, 0.45])
            x = np.clip(np.round(x), *self.reference.support).astype(int) if family.discrete else x
        self.x = x if family.discrete else x.astype(implementation.dtype).astype(float)

    def call(self, method, inputs=None, **more):
        return self.target.call(Call(self.implementation.name, method, inputs or self.inputs, **more), 20)

    def agree(self, got, expected):
        assert got.shape == np.shape(expected)
        np.testing.assert_allclose(got, expected, rtol=self.tolerance, atol=self.tolerance)

    def check(self, method):
        if method in ("ppf", "isf"):
            q = np.array([0.21875, 0.59375])
            got = self.call(method, x=q)
            level = q if method == "ppf" else 1 - q
            if self.family.discrete:
                assert np.all(
                    (self.reference.at("cdf", got - 1) < level) & (level <= self.reference.at("cdf", got))
                )
            else:
                self.agree(self.reference.at("cdf", got), level)
        elif method in POINTWISE:
            self.agree(self.call(method, x=self.x), self.reference.at(method, self.x))
        elif method in STATISTICS:
            got = self.call(method)
            try:
                expected = self.reference.statistic(method)
            except Undefined:
                return
            if expected is not None:
                self.agree(got, expected)
        else:
            getattr(self, f"check_{method}")()

    def check_moment(self):
        got = self.call("moment", x=np.array([2]), each=True)
        with contextlib.suppress(Undefined):
            if (expected := self.reference.statistic("moment", 2)) is not None and np.isfinite(expected):
                self.agree(got.reshape(()), expected)

    def check_interval(self):
        for part, level in enumerate((0.21875, 0.78125)):
            got = self.call("interval", x=np.array([0.5625]), each=True, part=part)
            self.agree(got, self.call("ppf", x=np.array([level])))

    def check_support(self):
        for part, end in enumerate(self.reference.support):
            self.agree(self.call("support", part=part), float(end))

    def check_expect(self):
        t = 1 / (1 + np.abs(self.x).max())
        draws = self.call("sample", size=DRAWS, seeds=(1,))
        got = self.call("expect", x=np.array([t]), each=True)
        assert abs(got[0] - np.mean(1 / (1 + (t * draws - 1) ** 2))) < 0.05

    def check_sample(self):
        draws = self.call("sample", size=DRAWS, seeds=(1,)).astype(float)
        assert draws.shape == (DRAWS, *self.x.shape[1:])
        assert self.call("sample", size=1, repeats=2, seeds=(1, 2)).shape == (4, *self.x.shape[1:])
        if self.vector:
            error = np.abs(draws.mean(axis=0) - self.reference.statistic("mean"))
            assert np.all(error <= self.tolerance + 6 * np.sqrt(self.reference.statistic("variance") / DRAWS))
        else:
            below = (draws[:, None] <= self.x).mean(axis=0)
            np.testing.assert_allclose(below, self.reference.at("cdf", self.x), atol=0.06)

    def check_fit(self):
        data = self.call("sample", size=DRAWS, seeds=(1,))
        fitted = self.call("fit", x=data, of=FITTED_DENSITY)
        assert abs(np.mean(fitted - self.call("logpdf", x=data))) < 0.05

    def check_kl(self):
        name = list(self.params)[-1]
        moved = np.flip(self.params[name]) if name == "probs" else np.multiply(self.params[name], 1.25)
        other = self.params | {name: moved.tolist()}
        got = self.call("kl", other=converted(self.implementation, other))
        if "kl" in vars(self.family):
            self.agree(got, self.reference.kl(Reference(self.family, other)))

    def check_grad(self):
        name, step = list(self.inputs)[-1], 2.0**-7
        if shape := np.shape(self.inputs[name]):  # a step of every entry would leave a simplex
            assert self.call("grad", x=self.x, of="logpdf", wrt=name).shape == (len(self.x), *shape)
            return
        ends = [
            self.call("logpdf", self.inputs | {name: self.inputs[name] + h}, x=self.x) for h in (step, -step)
        ]
        got, inside = self.call("grad", x=self.x, of="logpdf", wrt=name), np.isfinite(ends[0])
        slopes = (ends[0][inside] - ends[1][inside]) / (2 * step)
        np.testing.assert_allclose(got[inside], slopes, rtol=0.02, atol=0.01)

    def check_rsample(self):
        for name in self.implementation.reparameterized:
            rows = self.call("sample", of="rsample", wrt=name, size=16, seeds=(1,))
            assert rows.shape == (16, 1 + np.size(self.inputs[name]))
            assert np.isfinite(rows).all() and rows[:, 1:].any()

    def check_each(self):
        method = next((m for m in ("logpdf", "pdf") if m in self.implementation.methods), None)
        if method:
            self.agree(
                self.call(method, x=self.x, each=True, vectors=self.vector), self.reference.at(method, self.x)
            )
            if not self.vector:
                self.agree(
                    self.call(method, x=self.x.reshape(2, 2)).ravel(), self.reference.at(method, self.x)
                )

    def check_batch(self):
        inputs, methods = (
            {name: [value] * 3 for name, value in self.inputs.items()},
            self.implementation.methods,
        )
        if "logpdf" in methods:
            got = self.call("logpdf", inputs, x=self.x[:, None], batch=(3,))
            self.agree(got, np.repeat(self.reference.at("logpdf", self.x)[:, None], 3, axis=1))
        if "sample" in methods:
            draws = self.call("sample", inputs, size=7, seeds=(1,), batch=(3,))
            assert draws.shape == (7, 3, *self.x.shape[1:])


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@each_library
def test_bindings_agree_with_the_reference(library, dtype):
    few = library in COMPILED and not EVERYTHING
    if dtype == "float32" and (library in ("scipy", "random") or few):
        pytest.skip("one dtype is enough here")
    target, _ = opened(library, dtype)
    faults = {}
    for name, implementation in target.implementations.items():
        if few and implementation.family not in FEW:
            continue
        example = Example(target, implementation)
        for method in (*implementation.methods, "each", *["batch"] * implementation.batched):
            try:
                example.check(method)
            except Exception as error:
                if not (method == "grad" and isinstance(error, Unsupported)):
                    faults[name, method] = f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"
    assert not [print(key, fault) or key for key, fault in faults.items() if key not in KNOWN]


@each_library
def test_reproducers_replay_the_very_same_answers(library):
    target, python = opened(library, "float64")
    family = "VonMises" if library in ("numpy", "random") else "Normal"
    calls = {}
    for implementation in (i for i in target.implementations.values() if i.family == family):
        example, name = Example(target, implementation), implementation.name
        ways = {
            "sample": [{"size": 3, "repeats": 2, "seeds": (5, 6)}, {"size": 256, "seeds": (7,)}],
            "logpdf": [{"x": example.x}, {"x": example.x, "each": True}, {"x": example.x, "observe": "x"}],
            "grad": [{"x": example.x, "of": "logpdf", "wrt": wrt} for wrt in ("x", "mu")],
            "kl": [{"other": example.inputs | {"mu": 0.5}}],
        }
        for method in ways.keys() & implementation.methods:
            for more in ways[method]:
                calls[f"got{len(calls)}"] = Call(name, method, example.inputs, **more)
    answers = {f"was_{name}": target.call(call, 20) for name, call in calls.items()}
    measure = " + ".join(f"np.abs({name} - was_{name}).max()" for name in calls)
    script = target.reproducer(Claim(calls, measure, 0, 1e-14, answers), "")[1]
    run = subprocess.run([python, "-"], input=script, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr + script
    assert "distcheck" not in script


def test_nearly_all_of_scipy_has_a_reference():
    implementations = connect(TargetSpec("scipy", whole=True)).implementations.values()
    without = [each.name for each in implementations if not (each.family or each.reference)]
    assert len(implementations) - len(without) >= 150 and len(without) < 10


def test_a_call_is_shown_as_a_user_would_write_it():
    target, _ = opened("scipy")
    assert (
        target.show(Call("scipy.stats.poisson", "entropy", {"rate": 3e4})) == "stats.poisson.entropy(30000.0)"
    )
    long = Call("scipy.stats.norm", "cdf", {"mu": 0, "sigma": 2.0}, np.arange(100.0))
    assert target.show(long) == "stats.norm.cdf([0.0, 1.0, 2.0, ...], 0, 2.0)"


@pytest.mark.parametrize(
    ("library", "options", "message"),
    [
        ("random", {"dtype": "float32"}, "only in float64"),
        ("numpy", {"device": "cuda"}, "cannot be put on a device"),
        ("torch", {"device": "cuda:99"}, "cannot run on the device 'cuda:99'"),
        ("jax", {"device": "cuda:99"}, "cannot run on the device 'cuda:99'"),
    ],
)
def test_options_that_a_target_cannot_honour_are_refused(library, options, message):
    if not importlib.util.find_spec(library):
        pytest.skip(f"{library} is not installed")
    with pytest.raises(UsageError, match=message):
        connect(specs([library], **options)[0])
