"""Finds out what a user's own class or function offers, and says how to mend one that is declared wrongly."""

from __future__ import annotations

import contextlib
import difflib
import inspect
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from distcheck.errors import UsageError
from distcheck.model.methods import METHODS, STATISTICS

NOT_MEMBERS = ("grad", "update")
ARGUMENTS = {"moment": ("{x}", "the order of a raw moment"), "kl": ("{other}", "a second distribution")}
COMMON_WORDS = ("std", "moment", "kl")
"""With other arguments, these are taken for helpers, and listed as not checked."""
LIBRARIES = ("scipy.", "torch.", "numpyro.")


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


def method_templates(name: str, built: Any, discrete: bool, parameters: Collection[str]) -> dict[str, str]:
    """The methods of `built`, which is the class itself if no object could be built."""
    spelling = {name: method.label(discrete) for name, method in METHODS.items() if name not in NOT_MEMBERS}
    found = {}
    for method, own in spelling.items():
        if template := _template(name, built, method, own, parameters):
            found[method] = template
    absent = {method: own for method, own in spelling.items() if method not in found}
    for stray in _strays(built if isinstance(built, type) else type(built)):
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


def _template(name: str, built: Any, method: str, own: str, parameters: Collection[str]) -> str | None:
    static = inspect.getattr_static(built, own, None)
    is_property = hasattr(static, "__get__") and not (callable(static) or isinstance(static, classmethod))
    if is_property and method in STATISTICS:
        return None if own in parameters else f"{{dist}}.{own}"
    member = getattr(built, own, None)
    if not callable(member):
        stored = method in STATISTICS and own not in parameters and not isinstance(member, bool)
        numbers = isinstance(member, int | float | list) or hasattr(member, "__array__")
        return f"{{dist}}.{own}" if stored and numbers else None
    first = [None] if isinstance(built, type) and inspect.isfunction(static) else []
    if method == "sample":
        swapped = _listed(member).replace("(self, ", "(").startswith(("(rng", "(random_state", "(key"))
        if accepts(member, *first, 1, None) and not swapped:
            return "{dist}.sample({size}, {rng})"
        if accepts(member, *first, 1, rng=None) and not swapped:
            return "{dist}.sample({size}, rng={rng})"
        wanted = "(n, rng), and return n draws made with the NumPy Generator rng"
    elif method not in STATISTICS:
        placeholder, words = ARGUMENTS.get(METHODS[method].role, ("{x}", "the points"))
        if accepts(member, *first, 0):
            return f"{{dist}}.{own}({placeholder})"
        wanted = f"one argument, {words}"
    else:
        if accepts(member, *first):
            return f"{{dist}}.{own}()"
        wanted = "no arguments"
    if method in COMMON_WORDS:
        return None
    raise UsageError(f"{name}.{own} takes {_listed(member)}, but must take {wanted}")


def unknown_methods(kind: type, templates: Collection[str], parameters: Collection[str]) -> tuple[str, ...]:
    """Public methods and properties that no template calls: of the user's own classes, if there are any."""
    called = {name for template in templates for name in re.findall(r"\.(\w+)", template)}
    own = [base for base in kind.__mro__[:-1] if not base.__module__.startswith(LIBRARIES)]
    public = (
        name for base in own or kind.__mro__[:-1] for name, value in vars(base).items() if function_of(value)
    )
    found = (name for name in public if name[0] != "_" and name not in called and name not in parameters)
    return tuple(sorted({name for name in found if inspect.getattr_static(kind, name) is not None}))


def _strays(kind: type) -> Iterator[str]:
    """Public methods and properties that the class does not use itself, and that are thus no helpers."""
    members = {name: value for base in kind.__mro__[-2::-1] for name, value in vars(base).items()}
    functions = {name: function for name, value in members.items() if (function := function_of(value))}
    used = {word for function in functions.values() for word in code_words(function.__code__)}
    for name, function in functions.items():
        twins = sum(other is function for other in functions.values())
        if not name.startswith("_") and twins == 1 and name not in used - set(code_words(function.__code__)):
            yield name


def function_of(member: Any) -> Any:
    for attribute in ("fget", "func", "__func__", "__wrapped__"):
        member = getattr(member, attribute, member)
    return (
        inspect.unwrap(member)
        if inspect.isfunction(member) and inspect.isfunction(inspect.unwrap(member))
        else None
    )


def code_words(code: Any) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from code_words(constant)


def _meant(stray: str, method: str, own: str) -> bool:
    """Whether `stray` is another name for the method, or a slip of the keyboard."""
    plain = stray.lower().replace("_", "")
    if plain in METHODS[method].aliases or (sorted(plain) == sorted(own) and plain[0] == own[0]):
        return True
    # Short names lie a letter from honest ones (mgf, model), as do logpgf, sampler and covariance.
    if len(own) < 6 or own in plain or plain in METHODS or (own.startswith("log") and len(plain) == len(own)):
        return False
    return (
        not plain.endswith(("ing", "ies", "gf", "cf"))
        and difflib.SequenceMatcher(None, plain, own).ratio() > 0.85
    )
