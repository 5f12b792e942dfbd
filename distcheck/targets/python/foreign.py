"""What a user's SciPy, torch or NumPyro object is: its library, its parameters and what it defines itself."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Mapping
from typing import Any

from distcheck.adapters.table import Exclusion
from distcheck.declare.inspection import class_of
from distcheck.domains import Domain, Params, Support
from distcheck.errors import UsageError
from distcheck.model.methods import DENSITIES, POINTWISE, TAILS
from distcheck.targets.python import constraints, scipy_classes
from distcheck.targets.source import arguments

HOMES = {"scipy.stats.": "scipy", "torch.distributions.": "torch", "numpyro.distributions.": "numpyro"}


def library_of(kind: Any) -> str | None:
    """The library whose distribution class this is, or derives from."""
    bases = kind.__mro__ if isinstance(kind, type) else ()
    return next((name for home, name in HOMES.items() for b in bases if b.__module__.startswith(home)), None)


def is_distribution(value: Any) -> bool:
    """A distribution of one of those libraries, or a class or a SciPy family that makes them."""
    kind = class_of(value)
    if library_of(kind) == "scipy" and isinstance(value, type):
        return scipy_classes.is_family_class(value)
    return bool(library_of(kind)) and any(hasattr(kind, name) for name in ("log_prob", "rvs", "icdf"))


def is_maker(name: str, value: Any) -> bool:
    """Whether a member of a library is a distribution, and not a class that is there to be derived from."""
    bases = ("rv_continuous", "rv_discrete", "Distribution", "ExponentialFamily", "TorchDistribution")
    return name[0] != "_" and name not in bases and is_distribution(value)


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
    # A mixin that comes after the library's class overrides nothing.
    homes = {name: kind for kind in reversed(type(built).__mro__) for name in vars(kind)}
    names = {name.replace("rsample", "sample") for name in homes if homes[name] in _users_classes(built)}
    return {method for method, template in methods.items() if names & {*re.findall(r"\.(\w+)", template)}}


def only_renames(built: Any, methods: Mapping[str, str]) -> bool:
    """Whether its constructor and all of those methods are its library's."""
    constructor = next(kind for kind in type(built).__mro__ if "__init__" in vars(kind))
    return not (
        scipy_classes.written(built) or constructor in _users_classes(built) or _defined(built, methods)
    )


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
    return constraints.parameters(called, subject, {}) if library_of(subject) in ("torch", "numpyro") else {}


def support_of(built: Any) -> Support | None:
    """None if the object does not state one that can be used."""
    library = library_of(type(built))
    if not library:
        return None
    return constraints.of_scipy(built) if library == "scipy" else constraints.of_tensors(built)


def support(called: str, subject: Any, params: Params, guessed: bool) -> Support:
    """Its ends are NaN if the parameters are `guessed`, and its own check refuses them."""
    advice = f"{called} needs a support, such as support=distcheck.interval(0, 1) or a distcheck.vector"
    try:
        found = support_of(build(subject, params))
    except UsageError:
        raise
    except Exception as error:
        if guessed and isinstance(error, ValueError | AssertionError):
            return Support(math.nan, math.nan, discrete=False)
        raise UsageError(f"{advice}: reading its own at {params} raised {error!r}") from None
    if found is None:
        raise UsageError(advice)
    return found
