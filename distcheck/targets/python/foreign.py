"""Users' declarations that give a SciPy, torch or NumPyro object, which speaks its own library's words."""

from __future__ import annotations

import inspect
import math
import re
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from distcheck import domains as kinds
from distcheck.adapters import numpyro, scipy, torch
from distcheck.adapters.table import Adapter, Binding, Exclusion
from distcheck.domains import Domain, Params, Support
from distcheck.errors import UsageError
from distcheck.model.methods import DENSITIES, POINTWISE, TAILS
from distcheck.targets.python import scipy_classes
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.source import arguments, fill

PROBE_SECONDS = 2.0
SCALES = ("scale", "sigma", "std", "temperature")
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


def domains(called: str, subject: Any) -> dict[str, Domain]:
    """The parameters of a class or a SciPy family, from its own constraints. Empty for anything else."""
    if scipy_classes.is_family(family := maker(subject)):
        return scipy_classes.shapes(family)
    if library_of(subject) not in ("torch", "numpyro"):
        return {}
    constraints = subject.arg_constraints if isinstance(subject.arg_constraints, dict) else {}
    parameters = inspect.signature(subject).parameters
    # Of those that default to None, such as probs and logits, only one may be given.
    spare = [name for name in constraints if name in parameters and parameters[name].default is None][1:]
    return {
        name: _domain(called, name, constraints.get(name))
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


def _domain(called: str, name: str, constraint: Any) -> Domain:
    bounds = _bounds(constraint)
    if bounds == (-math.inf, math.inf, False):
        return kinds.real(*kinds.MODEST_REAL)
    if bounds == (0, math.inf, False):
        return kinds.positive(*(kinds.MODEST_SCALE if name in SCALES else kinds.MODEST_SHAPE))
    if bounds == (0, 1, False):
        return kinds.probability(*kinds.MODEST_PROBABILITY)
    if bounds in ((0, math.inf, True), (1, math.inf, True)):
        return kinds.count(*kinds.MODEST_COUNT)
    raise UsageError(
        f"{called}: the constraint on {name} ({constraint}) is not that of a real, "
        "a positive, a probability or a count: give every parameter, "
        f'as in @distcheck.distribution(params={{"{name}": distcheck.positive(1, 100)}})'
    )


def support(called: str, subject: Any, params: Params) -> Support:
    """Its ends are NaN at parameters that a SciPy family refuses."""
    advice = f"{called} needs a support, such as support=distcheck.interval(0, 1)"
    try:
        built = build(subject, params)
        library = library_of(type(built))
        if library and (not hasattr(built, "support") or len(getattr(built, "event_shape", ""))):
            raise UsageError(
                f"{called} is a law of vectors, which only the catalog's families can be: use implements"
            )
        if library == "scipy":
            low, high = map(float, built.support())
            classic = getattr(built, "dist", built)
            discrete = (
                "Discrete" in str(type(built).__mro__) if hasattr(built, "icdf") else hasattr(classic, "pmf")
            )
            return Support(low, high, discrete)
        bounds = _bounds(built.support) if library else None
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(f"{advice}: reading its own at {params} raised {error!r}") from None
    if bounds is None:
        raise UsageError(advice)
    return Support(*bounds)
