"""How to call a user's object that speaks the words of SciPy, torch, NumPyro or JAX."""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.adapters import jax, numpyro, scipy, torch
from distcheck.adapters.table import Adapter, Binding
from distcheck.declare.inspection import KEY
from distcheck.domains import Count, Params
from distcheck.errors import UsageError
from distcheck.model.methods import DENSITIES, METHODS
from distcheck.targets.python import constraints
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.python.foreign import build, library_of, tensor_dtype
from distcheck.targets.source import fill

PROBE_SECONDS = 2.0
OTHER_MEANINGS = {
    **dict.fromkeys(("Categorical", "CategoricalProbs", "CategoricalLogits"), ("mean", "variance", "std")),
    "VonMises": ("variance", "std"),
    "ProjectedNormal": ("mean",),
    "MultivariateStudentT": ("covariance",),
}
"""By family or base class. Categories have NaN for moments by design, directions have circular ones, and
the `covariance_matrix` of a Student t is its scale."""
# Not compiled, because users' code may branch on its parameters.
EAGER_JAX = replace(
    jax.ON_JAX, compiler="{function}", gradient=jax.GRADIENT + jax.PATHWISE, double=jax.DOUBLE, notes=()
)


def adapt(
    subject: Any,
    built: Any,
    binding: Binding,
    example: Params,
    discrete: bool,
    dtype: str | None,
    clock: Clock,
) -> tuple[Adapter, Binding, str]:
    """How to call an object like `built`, and the dtype in which it computes."""
    library = library_of(type(built))
    if library == "scipy":
        return Adapter(""), _scipy(built, binding, discrete), dtype or "float64"
    if library == "torch":
        adapter, methods = replace(torch.ADAPTER, gradient=torch.GRADIENT + torch.PATHWISE), torch.METHODS
        # A class gets tensors of our choosing, while a function makes its own.
        adapter = replace(adapter, double=torch.DOUBLE if library_of(subject) else "")
        dtype = (dtype if library_of(subject) else tensor_dtype(built)) or "float32"
        namespace = {"T": sys.modules["torch"].as_tensor}
    else:
        adapter, binding, dtype = adapt_jax(binding, discrete, dtype)
        adapter, methods, namespace = replace(adapter, setup=numpyro.ADAPTER.setup), numpyro.METHODS, {}
        binding = replace(binding, differentiable=False)
    offered = {
        method: template
        for method, template in _meant(built, binding, methods).items()
        if method != "kl" and _has(built, template, namespace, clock)
    }
    if not offered:
        raise UsageError(f"{binding.name} has nothing to check: give it log_prob or sample")
    binding = replace(binding, methods=offered)
    if library_of(subject):  # a function makes its own tensors, which we can neither stack nor follow
        binding = _with_batches(subject, built, binding, example, discrete)
    return replace(adapter, notes=()), binding, dtype


def as_in_its_library(built: Any, binding: Binding, discrete: bool, clock: Clock) -> Binding:
    """With the methods of an object that a library's own adapter is to call."""
    library = library_of(type(built))
    if library == "scipy":
        return _scipy(built, binding, discrete)
    if library == "torch":
        methods, namespace = torch.METHODS, {"T": sys.modules["torch"].as_tensor}
    else:
        methods, namespace = numpyro.METHODS, {"jax": sys.modules["jax"]}
        whole = [name for name, domain in binding.domains.items() if isinstance(domain, Count)]
        binding = replace(binding, integers=(*whole, *(["x"] if discrete else [])))
    namespace["D"] = sys.modules[f"{library}.distributions"]
    # Tracing tells as much as running, and compiles nothing.
    probe = "@" if library == "torch" else "jax.eval_shape(lambda: @)"
    offered = {
        method: template
        for method, template in _meant(built, binding, methods).items()
        if (not built.event_shape or METHODS[method].event_axes is not None)
        and _has(built, probe.replace("@", template), namespace, clock)
    }
    differentiable = binding.batched and "logpdf" in offered
    # Each class of torch has an `expand` of its own, while NumPyro's adapter tries the one that all share.
    return replace(binding, methods=offered, expands=library == "torch", differentiable=differentiable)


def _meant(built: Any, binding: Binding, methods: dict[str, str]) -> dict[str, str]:
    """The library's methods that mean for this object what they mean to us."""
    if len(built.event_shape) == 1:
        methods = methods | {"covariance": "{dist}.covariance_matrix"}
    kinds = [binding.family or "", *(base.__name__ for base in type(built).__mro__)]
    unlike = [method for kind in kinds for method in OTHER_MEANINGS.get(kind, ())]
    return {method: template for method, template in methods.items() if method not in unlike}


def _with_batches(subject: Any, built: Any, binding: Binding, example: Params, discrete: bool) -> Binding:
    """A class that takes no batch is not held to one. In torch, derivatives are taken by way of a batch."""
    batched = False
    with contextlib.suppress(Exception):
        stacked = build(subject, {name: [value] * 2 for name, value in example.items()})
        # Code for one vector may well take a matrix without a word.
        batched = bool(example) and (stacked.batch_shape == (2,) or not any(map(np.ndim, example.values())))
    if library_of(subject) == "torch":
        derivable, template = batched, "{dist}.rsample()"
        reparameterized = [*example] if built.has_rsample else []
    else:
        derivable, template = True, "{dist}.sample({rng})"
        reparameterized = [name for name in example if name in built.reparametrized_params]
    return replace(
        binding,
        batched=batched,
        expands=batched,
        differentiable=derivable,
        reparameterized=tuple(reparameterized if derivable and not discrete else ()),
        variants={"rsample": template},
    )


def is_periodic(built: Any) -> bool:
    """Whether a torch distribution is one of angles, for which torch has no constraint but the reals."""
    if library_of(type(built)) != "torch":
        return False
    with contextlib.suppress(Exception):  # the audit judges how it fails
        ones = sys.modules["torch"].ones(built.event_shape)
        first, *later = (float(built.log_prob(ones * (0.3 + turns * math.tau))) for turns in (0, 0.4, 1, 2))
        return max(abs(later[1] - first), abs(later[2] - first)) < abs(later[0] - first) / 1000
    return False


def in_jax(built: Any, methods: Mapping[str, str], point: Any, clock: Clock) -> bool:
    """Whether a plain object computes with JAX, as its density shows, or a sampler that takes a key."""
    if "jax" not in sys.modules or "{rng}" not in methods.get("sample", "{rng}"):
        return False
    if KEY in methods.get("sample", ""):
        return True
    for template in (methods[method] for method in DENSITIES if method in methods):
        with contextlib.suppress(Exception, Overdue):
            value = clock.run(
                PROBE_SECONDS, eval, fill(template, dist="dist", x="x"), {"dist": built, "x": point}
            )
            return isinstance(value, sys.modules["jax"].Array)
    return False


def adapt_jax(binding: Binding, discrete: bool, dtype: str | None) -> tuple[Adapter, Binding, str]:
    dtype = dtype or ("float64" if sys.modules["jax"].config.jax_enable_x64 else "float32")
    integers = (*binding.integers, "x") if discrete else binding.integers
    return EAGER_JAX, replace(binding, integers=integers, differentiable=True), dtype


def keyed(methods: Mapping[str, str]) -> dict[str, str]:
    """Under JAX a sampler is seeded with a key, of which one that takes a NumPy generator gets that made."""
    sampler = methods.get("sample", KEY)
    if KEY in sampler:
        return dict(methods)
    return {**methods, "sample": fill(sampler, rng="np.random.default_rng({rng})")}


def _scipy_vectors(built: Any, binding: Binding, discrete: bool) -> Binding:
    density = {"logpdf": "logpmf", "pdf": "pmf"} if discrete else {"logpdf": "logpdf", "pdf": "pdf"}
    statistics = {"mean": "mean", "variance": "var", "covariance": "cov", "entropy": "entropy"}
    methods = {m: f"{{dist}}.{name}({{x}})" for m, name in density.items() if hasattr(built, name)}
    methods |= {
        m: f"{{dist}}.{name}()" for m, name in statistics.items() if callable(getattr(built, name, 0))
    }
    return replace(binding, methods=methods | scipy.RVS, after={"sample": "{value}.reshape({size}, -1)"})


def _scipy(built: Any, binding: Binding, discrete: bool) -> Binding:
    name = type(built).__name__.removesuffix("_frozen")
    if name in scipy.MULTIVARIATE:
        methods, after = scipy.MULTIVARIATE[name]
        return replace(binding, methods=methods, after=after)
    if name in constraints.SCIPY_VECTORS:
        return _scipy_vectors(built, binding, discrete)
    if hasattr(built, "icdf"):
        raw = {"kurtosis": "{dist}.kurtosis() - 3"}  # that of a Mixture takes no convention
        return replace(binding, methods=scipy.variable_methods(discrete) | raw)
    if not hasattr(built, "ppf") or (hasattr(built, "freeze") and built.numargs):
        raise UsageError(f"{binding.name} gives a {name}: return a frozen one, such as stats.gamma(shape)")
    if discrete != hasattr(getattr(built, "dist", built), "pmf"):
        said, given = ("discrete", "continuous") if discrete else ("continuous", "discrete")
        raise UsageError(f"{binding.name} is declared as {said}, but gives a {given} distribution")
    return replace(binding, methods=scipy.classic_methods("{dist}", "", discrete))


def _has(built: Any, template: str, namespace: dict[str, Any], clock: Clock) -> bool:
    """Base classes define every method, so only trying one tells whether it is there."""
    if "{size}" in template:  # which would be slow to compile
        own = [base for base in type(built).__mro__ if base.__name__ != "Distribution"]
        return any(name in vars(base) for base in own for name in ("sample", "rsample"))
    source = fill(template, dist="dist", other="dist", x="0.5")
    try:
        clock.run(PROBE_SECONDS, eval, source, {"dist": built, **namespace})
    except (NotImplementedError, ImportError):
        return False
    except AttributeError as error:
        return not (error.obj is built and f".{error.name}" in template)
    except (Exception, Overdue):
        pass  # the audit judges how it fails
    return True
