"""Users' declarations that give a SciPy, torch or NumPyro object, which speaks its own library's words."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.adapters import jax, numpyro, scipy, torch
from distcheck.adapters.table import Adapter, Binding, Exclusion
from distcheck.declare.inspection import KEY
from distcheck.domains import Domain, Params, Support
from distcheck.errors import UsageError
from distcheck.model.methods import DENSITIES, POINTWISE, TAILS
from distcheck.targets.python import constraints, scipy_classes
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.source import arguments, fill

PROBE_SECONDS = 2.0
HOMES = {"scipy.stats.": "scipy", "torch.distributions.": "torch", "numpyro.distributions.": "numpyro"}


def library_of(kind: Any) -> str | None:
    """The library whose distribution class this is, or derives from."""
    bases = kind.__mro__ if isinstance(kind, type) else ()
    return next((name for home, name in HOMES.items() for b in bases if b.__module__.startswith(home)), None)


def is_distribution(value: Any) -> bool:
    """A distribution of one of those libraries, or a class or a SciPy family that makes them."""
    kind = value if isinstance(value, type) else type(value)
    if library_of(kind) == "scipy" and isinstance(value, type):
        return scipy_classes.is_family_class(value)
    return bool(library_of(kind)) and any(hasattr(kind, name) for name in ("log_prob", "rvs", "icdf"))


def is_object(value: Any) -> bool:
    """A distribution that has its parameters already."""
    return is_distribution(value) and not isinstance(value, type) and not scipy_classes.is_family(value)


def maker(subject: Any) -> Any:
    """What takes the parameters."""
    return subject() if scipy_classes.is_family_class(subject) else subject


def build_template(subject: Any, alias: str, params: Params) -> str:
    if is_object(subject):
        return alias
    form = "T({@})" if library_of(subject) == "torch" else "{@}"
    called = f"{alias}()" if scipy_classes.is_family_class(subject) else alias
    return f"{called}({', '.join(f'@={form}'.replace('@', name) for name in params)})"


def build(subject: Any, params: Params) -> Any:
    if is_object(subject):
        return subject
    values = arguments(params)
    if library_of(subject) == "torch":
        module = sys.modules["torch"]
        values = {name: module.as_tensor(value, dtype=module.float64) for name, value in values.items()}
    return maker(subject)(**values)


def _users_classes(built: Any) -> list[type]:
    kind = type(built.dist if scipy_classes.written(built) else built)
    return [base for base in kind.__mro__[:-1] if not base.__module__.startswith(tuple(HOMES))]


def _defined(built: Any, methods: Mapping[str, str]) -> set[str]:
    """Those of the methods that the user's own classes define."""
    if scipy_classes.written(built):
        return scipy_classes.defined(built, stock=False)
    names = {"sample" if name == "rsample" else name for kind in _users_classes(built) for name in vars(kind)}
    return {method for method, template in methods.items() if names & {*re.findall(r"\.(\w+)", template)}}


def own_methods(built: Any, methods: Mapping[str, str]) -> list[str]:
    """What the user's classes define and, if that does not fix the law, an inherited method that does."""
    own = _defined(built, methods)
    stock = scipy_classes.defined(built, stock=True) if scipy_classes.written(built) else {*methods}
    if own and not own & {*POINTWISE}:
        own |= {*[method for method in POINTWISE if method in stock][:1]}
    return [method for method in methods if method in (own or stock or methods)]


def inherited_limits(built: Any, methods: Mapping[str, str]) -> tuple[Exclusion, ...]:
    """A subclass answers for the law that its inherited methods state, and not for their edge cases."""
    inherited = tuple(m for m in (*DENSITIES, *TAILS) if m in methods and m not in _defined(built, methods))
    if not inherited or not _users_classes(built):
        return ()
    return (Exclusion("outside | edge", f"what {', '.join(inherited)} gives there is inherited", inherited),)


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
    if len(built.event_shape) == 1:
        methods = methods | {"covariance": "{dist}.covariance_matrix"}
    # Both libraries give NaN for the moments of categories, and a circular variance for angles.
    unlike = {"Categorical": ("mean", "variance", "std"), "VonMises": ("variance", "std")}.get(
        binding.family or "", ()
    )
    offered = {
        method: template
        for method, template in methods.items()
        if method not in (*unlike, "kl") and _has(built, template, namespace, clock)
    }
    if not offered:
        raise UsageError(f"{binding.name} has nothing to check: give it log_prob or sample")
    binding = replace(binding, methods=offered)
    if library_of(subject):  # a function makes its own tensors, which we can neither stack nor follow
        binding = _with_batches(subject, built, binding, example, discrete)
    return replace(adapter, notes=()), binding, dtype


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
        differentiable=derivable,
        reparameterized=tuple(reparameterized if derivable and not discrete else ()),
        variants={"rsample": template},
    )


def in_jax(built: Any, methods: Mapping[str, str], point: Any, clock: Clock) -> bool:
    """Whether a plain object computes with JAX, as its density shows, or a sampler that takes a key."""
    if "jax" not in sys.modules or "{rng}" not in methods.get("sample", "{rng}"):
        return False
    for template in (methods[method] for method in DENSITIES if method in methods):
        with contextlib.suppress(Exception, Overdue):
            value = clock.run(
                PROBE_SECONDS, eval, fill(template, dist="dist", x="x"), {"dist": built, "x": point}
            )
            return isinstance(value, sys.modules["jax"].Array)
    return KEY in methods.get("sample", "")


def adapt_jax(binding: Binding, discrete: bool, dtype: str | None) -> tuple[Adapter, Binding, str]:
    """Not compiled, because users' code may branch on its parameters."""
    dtype = dtype or ("float64" if sys.modules["jax"].config.jax_enable_x64 else "float32")
    binding = replace(binding, integers=(*binding.integers, *["x"] * discrete), differentiable=True)
    return (
        replace(
            jax.ON_JAX,
            compiler="{function}",
            gradient=jax.GRADIENT + jax.PATHWISE,
            double=jax.DOUBLE,
            notes=(),
        ),
        binding,
        dtype,
    )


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
        return replace(binding, methods=scipy.variable_methods(discrete))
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
    source = fill(template, dist="dist", x="0.5")
    try:
        clock.run(PROBE_SECONDS, eval, source, {"dist": built, **namespace})
    except (NotImplementedError, ImportError):
        return False
    except AttributeError as error:
        return not (error.obj is built and f".{error.name}" in template)
    except (Exception, Overdue):
        pass  # the audit judges how it fails
    return True


def tensor_dtype(built: Any) -> str | None:
    """The widest floating type among the tensors of a torch distribution and its parts."""
    found = []
    for value in getattr(built, "__dict__", {}).values():
        if library_of(type(value)):
            found.append(tensor_dtype(value))
        elif str(getattr(value, "dtype", "")) in ("torch.float32", "torch.float64"):
            found.append(str(value.dtype).removeprefix("torch."))
    return max(filter(None, found), default=None)


def domains(called: str, subject: Any) -> dict[str, Domain]:
    """The parameters of a class or a SciPy family, from its own constraints. Empty for anything else."""
    if scipy_classes.is_family(family := maker(subject)):
        return scipy_classes.shapes(family)
    return constraints.parameters(called, subject) if library_of(subject) in ("torch", "numpyro") else {}


def support_of(built: Any) -> Support | None:
    """None if the object does not state one that can be used."""
    library = library_of(type(built))
    if not library:
        return None
    return constraints.of_scipy(built) if library == "scipy" else constraints.of_tensors(built)


def support(called: str, subject: Any, params: Params) -> Support:
    advice = f"{called} needs a support, such as support=distcheck.interval(0, 1) or a distcheck.vector"
    try:
        found = support_of(build(subject, params))
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(f"{advice}: reading its own at {params} raised {error!r}") from None
    if found is None:
        raise UsageError(advice)
    return found
