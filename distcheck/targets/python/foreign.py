"""Users' declarations that give a SciPy, torch or NumPyro object, which speaks its own library's words."""

from __future__ import annotations

import inspect
import math
import sys
from dataclasses import replace
from typing import Any

from distcheck import domains as kinds
from distcheck.adapters import numpyro, scipy, torch
from distcheck.adapters.table import Adapter, Binding
from distcheck.domains import Domain, Params, Support
from distcheck.errors import UsageError
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.source import arguments, fill

PROBE_SECONDS = 2.0
HOMES = {"scipy.stats.": "scipy", "torch.distributions.": "torch", "numpyro.distributions.": "numpyro"}


def library_of(kind: Any) -> str | None:
    """The library whose distribution class this is, or derives from."""
    bases = kind.__mro__ if isinstance(kind, type) else ()
    return next((name for home, name in HOMES.items() for b in bases if b.__module__.startswith(home)), None)


def build(subject: Any, params: Params) -> Any:
    values = arguments(params)
    if library_of(subject) == "torch":
        module = sys.modules["torch"]
        values = {name: module.as_tensor(value, dtype=module.float64) for name, value in values.items()}
    return subject(**values)


def adapt(
    subject: Any, built: Any, binding: Binding, discrete: bool, dtype: str | None, clock: Clock
) -> tuple[Adapter, Binding, str]:
    """How to call an object like `built`, and the dtype in which it computes."""
    library = library_of(type(built))
    if library == "scipy":
        return Adapter(""), _scipy(built, binding, discrete), dtype or "float64"
    if library == "torch":
        adapter, methods = torch.ADAPTER, torch.METHODS
        # A class gets tensors of our choosing, while a function makes its own.
        dtype = (dtype if library_of(subject) else _tensor_dtype(built)) or "float32"
        namespace = {"T": sys.modules["torch"].as_tensor}
    else:
        # Not compiled, because users' code may branch on its parameters.
        adapter, methods = replace(numpyro.ADAPTER, compiler="{function}"), numpyro.METHODS
        dtype = dtype or ("float64" if sys.modules["jax"].config.jax_enable_x64 else "float32")
        binding = replace(binding, integers=(*binding.integers, *["x"] * discrete))
        namespace = {}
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
    scalar = not built.event_shape and binding.family != "Categorical"
    differentiable = scalar and "logpdf" in offered and bool(library_of(subject))
    return replace(adapter, notes=()), replace(binding, methods=offered, differentiable=differentiable), dtype


def _scipy(built: Any, binding: Binding, discrete: bool) -> Binding:
    name = type(built).__name__.removesuffix("_frozen")
    if name in scipy.MULTIVARIATE:
        methods, after = scipy.MULTIVARIATE[name]
        return replace(binding, methods=methods, after=after)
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


def _tensor_dtype(built: Any) -> str | None:
    """The widest floating type among the tensors of a torch distribution and its parts."""
    found = []
    for value in vars(built).values():
        if library_of(type(value)):
            found.append(_tensor_dtype(value))
        elif str(getattr(value, "dtype", "")) in ("torch.float32", "torch.float64"):
            found.append(str(value.dtype).removeprefix("torch."))
    return max(filter(None, found), default=None)


def domains(subject: Any) -> dict[str, Domain]:
    """The parameters of a class, from its own constraints. Empty for anything else."""
    if library_of(subject) not in ("torch", "numpyro"):
        return {}
    constraints = subject.arg_constraints if isinstance(subject.arg_constraints, dict) else {}
    parameters = inspect.signature(subject).parameters
    # Of those that default to None, such as probs and logits, only one may be given.
    spare = [name for name in constraints if name in parameters and parameters[name].default is None][1:]
    return {
        name: _domain(subject, name, constraints.get(name))
        for name, parameter in parameters.items()
        if name not in spare
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        and (name in constraints or parameter.default is parameter.empty)
    }


def _bounds(constraint: Any) -> tuple[float, float, bool] | None:
    """The ends of a constraint on one number, and whether it admits only whole numbers."""
    name = type(constraint).__name__.strip("_")
    if name == "Boolean":
        return 0, 1, True
    if name != "Real" and not (hasattr(constraint, "lower_bound") or hasattr(constraint, "upper_bound")):
        return None
    low, high = getattr(constraint, "lower_bound", -math.inf), getattr(constraint, "upper_bound", math.inf)
    return float(low), float(high), bool(constraint.is_discrete)


def _domain(subject: Any, name: str, constraint: Any) -> Domain:
    bounds = _bounds(constraint)
    if bounds == (-math.inf, math.inf, False):
        return kinds.real()
    if bounds == (0, math.inf, False):
        return kinds.positive()
    if bounds == (0, 1, False):
        return kinds.Probability(boundary=() if "Open" in type(constraint).__name__ else (0, 1))
    if bounds in ((0, math.inf, True), (1, math.inf, True)):
        return kinds.count()
    raise UsageError(
        f"{subject.__name__}: the constraint on {name} ({constraint}) is not that of a real, "
        "a positive, a probability or a count: give every parameter, "
        f'as in params={{"{name}": distcheck.positive(1, 100)}}'
    )


def support(subject: Any, params: Params) -> Support:
    advice = f"{subject.__name__} needs a support, such as support=distcheck.interval(0, 1)"
    try:
        built = build(subject, params)
        library = library_of(type(built))
        if library == "scipy":
            low, high = map(float, built.support())
            classic = getattr(built, "dist", built)
            discrete = (
                "Discrete" in str(type(built).__mro__) if hasattr(built, "icdf") else hasattr(classic, "pmf")
            )
            return Support(low, high, discrete)
        bounds = _bounds(built.support) if library else None
    except Exception as error:
        raise UsageError(f"{advice}: reading its own at {params} raised {error!r}") from None
    if bounds is None:
        raise UsageError(advice)
    return Support(*bounds)
