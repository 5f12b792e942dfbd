"""Finds out what a user's own class or function offers, and says how to mend one that is declared wrongly."""

from __future__ import annotations

import contextlib
import difflib
import inspect
from collections.abc import Callable, Collection, Iterator
from typing import Any

from distcheck.declare.decorators import MASS_NAMES
from distcheck.errors import UsageError
from distcheck.model.calls import METHODS, POINTWISE, STATISTICS

# What other libraries call our methods, in lower case and without underscores.
ALIASES = {
    "logpdf": ("logprob", "logp", "logdensity", "logpdf", "logpmf"),
    "pdf": ("prob", "density", "pdf", "pmf"),
    "sf": ("ccdf", "survival", "survivalfunction"),
    "logsf": ("logccdf", "logsurvival", "logsurvivalfunction"),
    "ppf": ("icdf", "invcdf", "quantile"),
    "isf": ("iccdf",),
    "variance": ("var",),
    "covariance": ("cov",),
    "skewness": ("skew",),
    "sample": ("rvs",),
}


def _signature(function: Callable[..., Any]) -> inspect.Signature | None:
    with contextlib.suppress(TypeError, ValueError):  # native code may have none
        return inspect.signature(function)
    return None


def accepts(function: Callable[..., Any], *args: Any, **keywords: Any) -> bool:
    signature = _signature(function)
    try:
        if signature:
            signature.bind(*args, **keywords)
    except TypeError:
        return False
    return True


def _listed(function: Callable[..., Any]) -> str:
    signature = _signature(function)
    return f"({', '.join(signature.parameters if signature else ['...'])})"


def check_constructor(subject: Any, what: str, names: Collection[str]) -> None:
    if not accepts(subject, **dict.fromkeys(names)):
        raise UsageError(
            f"{subject.__name__} takes {_listed(subject)}, but {what} has parameters ({', '.join(names)}), "
            "which are passed by keyword: rename them, or declare a function that translates them"
        )


def update_template(subject: Any, alias: str, pair: str, known: Collection[str]) -> str:
    if not accepts(subject, None, None, **dict.fromkeys(known)) or _listed(subject).startswith(
        "(data, prior"
    ):
        wanted = ", ".join(["prior", "data", *known])
        raise UsageError(
            f"{subject.__name__} takes {_listed(subject)}, but an update for {pair} takes ({wanted})"
        )
    return f"{alias}({', '.join(['{prior}', '{x}', *(f'{name}={{{name}}}' for name in known)])})"


def method_templates(name: str, trial: Any, discrete: bool, parameters: Collection[str]) -> dict[str, str]:
    """The methods of `trial`, which is the class itself if no object could be built."""
    spelling = {method: MASS_NAMES.get(method, method) if discrete else method for method in METHODS}
    found = {}
    for method, own in spelling.items():
        if template := _template(name, trial, method, own, parameters):
            found[method] = template
    absent = {method: own for method, own in spelling.items() if method not in found}
    for stray in _strays(trial if isinstance(trial, type) else type(trial)):
        if stray not in parameters and stray not in spelling.values():
            for method, own in absent.items():
                if _meant(stray, method, own):
                    raise UsageError(
                        f"{name} has {stray} but no {own}: rename it {own} to have it checked, "
                        f"or _{stray} if it is something else"
                    )
    if not found:
        raise UsageError(f"{name} has nothing to check: give it any of {', '.join(spelling.values())}")
    return found


def _template(name: str, trial: Any, method: str, own: str, parameters: Collection[str]) -> str | None:
    static = inspect.getattr_static(trial, own, None)
    is_property = hasattr(static, "__get__") and not (callable(static) or isinstance(static, classmethod))
    if is_property and method in STATISTICS:
        return None if own in parameters else f"{{dist}}.{own}"
    member = getattr(trial, own, None)
    if not callable(member):
        stored = method in STATISTICS and own not in parameters and not isinstance(member, bool)
        numbers = isinstance(member, int | float | list) or hasattr(member, "__array__")
        return f"{{dist}}.{own}" if stored and numbers else None
    first = [None] if isinstance(trial, type) and inspect.isfunction(static) else []
    if method == "sample":
        swapped = _listed(member).replace("(self, ", "(").startswith(("(rng", "(random_state", "(key"))
        if accepts(member, *first, 1, None) and not swapped:
            return "{dist}.sample({size}, {rng})"
        if accepts(member, *first, 1, rng=None) and not swapped:
            return "{dist}.sample({size}, rng={rng})"
        wanted = "(n, rng), and return n draws made with the NumPy Generator rng"
    elif method in POINTWISE:
        if accepts(member, *first, 0):
            return f"{{dist}}.{own}({{x}})"
        wanted = "one argument, the points"
    else:
        if accepts(member, *first):
            return f"{{dist}}.{own}()"
        wanted = "no arguments"
    raise UsageError(f"{name}.{own} takes {_listed(member)}, but must take {wanted}")


def _strays(kind: type) -> Iterator[str]:
    """Public methods and properties that the class does not use itself, and that are thus no helpers."""
    members = {name: value for base in kind.__mro__[-2::-1] for name, value in vars(base).items()}
    functions = {name: function for name, value in members.items() if (function := _function_of(value))}
    used = {word for function in functions.values() for word in _words(function.__code__)}
    for name, function in functions.items():
        twins = sum(other is function for other in functions.values())
        if not name.startswith("_") and twins == 1 and name not in used - set(_words(function.__code__)):
            yield name


def _function_of(member: Any) -> Any:
    for attribute in ("fget", "func", "__func__"):
        member = getattr(member, attribute, member)
    return (
        inspect.unwrap(member)
        if inspect.isfunction(member) and inspect.isfunction(inspect.unwrap(member))
        else None
    )


def _words(code: Any) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from _words(constant)


def _meant(stray: str, method: str, own: str) -> bool:
    """Whether `stray` is another name for the method, or a slip of the keyboard."""
    plain = stray.lower().replace("_", "")
    if plain in ALIASES.get(method, ()) or (sorted(plain) == sorted(own) and plain[0] == own[0]):
        return True
    # Short names lie a letter from honest ones (mgf, model), as do logpgf, sampler and covariance.
    if len(own) < 6 or own in plain or plain in METHODS or (own.startswith("log") and len(plain) == len(own)):
        return False
    return (
        not plain.endswith(("ing", "ies", "gf", "cf"))
        and difflib.SequenceMatcher(None, plain, own).ratio() > 0.85
    )
