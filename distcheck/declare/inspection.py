"""Finds out what a user's own class or function offers, and says how to mend one that is declared wrongly."""

from __future__ import annotations

import contextlib
import difflib
import inspect
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from distcheck.errors import UsageError, unknown
from distcheck.libraries import backends_in_use, is_library_code
from distcheck.model.methods import METHODS, STATISTICS

MEMBERS = tuple(name for name, method in METHODS.items() if method.role not in ("grad", "update"))
GENERATORS = ("rng", "random_state", "generator", "key", "seed")
ARGUMENTS = {"moment": ("{x}", "the order of a raw moment"), "kl": ("{other}", "a second distribution")}
COMMON_WORDS = ("std", "moment", "kl")
"""A member of such a name that takes other arguments is probably a helper, and is listed as unchecked."""


def class_of(value: Any) -> type:
    return value if isinstance(value, type) else type(value)


def _signature(function: Callable[..., Any]) -> inspect.Signature | None:
    with contextlib.suppress(TypeError, ValueError):  # Native code may have no signature.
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


def check_constructor(name: str, subject: Any, what: str, names: Collection[str]) -> None:
    if not accepts(subject, **dict.fromkeys(names)):
        raise UsageError(
            f"{name} takes {_listed(subject)}, but {what} has parameters ({', '.join(names)}), "
            "which are passed by keyword: rename them, or declare a function that translates them"
        )


def update_template(name: str, subject: Any, alias: str, pair: str, known: Collection[str]) -> str:
    if not accepts(subject, None, None, **dict.fromkeys(known)) or _listed(subject).startswith(
        "(data, prior"
    ):
        wanted = ", ".join(["prior", "data", *known])
        raise UsageError(f"{name} takes {_listed(subject)}, but an update for {pair} takes ({wanted})")
    return f"{alias}({', '.join(['{prior}', '{x}', *(f'{each}={{{each}}}' for each in known)])})"


class _Unfit(UsageError):
    """A member does not take the arguments of the method that it is named for."""


def method_templates(
    name: str, built: Any, discrete: bool, parameters: Collection[str], strict: bool
) -> dict[str, str]:
    """The methods of `built`, which is the class itself if no object could be built.

    With `strict`, a member that looks meant for a method but cannot serve is refused, and not passed over.
    """
    kind = class_of(built)
    members = [member for member in dir(kind) if member[0] != "_" and member not in parameters]
    found = {}
    for method in MEMBERS:
        own = METHODS[method].label(discrete)
        try:
            template = None if own in parameters else _template(name, built, method, own)
        except _Unfit:
            if strict and method not in COMMON_WORDS:
                raise
            continue
        for other in members:
            if not template and _is_usual_name(other, method, discrete):
                with contextlib.suppress(_Unfit):
                    template = _template(name, built, method, other)
        if template:
            found[method] = template
    if strict:
        _refuse_near_misses(name, kind, {*MEMBERS} - {*found}, discrete, parameters)
    return found


def _is_usual_name(member: str, method: str, discrete: bool) -> bool:
    plain = member.lower().replace("_", "")
    return plain in (method, *METHODS[method].aliases) and (discrete or "pmf" not in plain)


def _refuse_near_misses(
    name: str, kind: type, absent: Collection[str], discrete: bool, parameters: Collection[str]
) -> None:
    labels = {method.label(discrete) for method in METHODS.values()}
    for stray in _strays(kind):
        for method in (method for method in METHODS if method in absent):
            own = METHODS[method].label(discrete)
            if stray not in parameters and stray not in labels and _meant(stray, method, own):
                raise UsageError(
                    f"{name} has {stray} but no {own}: map it with methods={{{own!r}: ...}}, or rename it. "
                    "If it is something else, list the methods to judge with methods=[...]"
                )


def mapped_templates(
    name: str, built: Any, mapped: Mapping[str, Any], functions: str
) -> Iterator[tuple[str, str]]:
    """The templates of the methods that a declaration maps. The variable `functions` holds the map."""
    for method, theirs in mapped.items():
        if isinstance(theirs, str):
            if not (template := _template(name, built, method, theirs)):
                raise unknown(f"method of {name}", theirs, (m for m in dir(class_of(built)) if m[0] != "_"))
            yield method, template
            continue
        role = METHODS[method].role
        given = ["{dist}", *(["{size}", "{rng}"] if role == "sampler" else _argument(method)[:1])]
        if not accepts(theirs, *given):
            wanted = ", ".join(given).replace("{dist}", "object").replace("{", "").replace("}", "")
            raise UsageError(
                f"{name} maps {method} to a function of {_listed(theirs)}, but it must take ({wanted})"
            )
        yield method, f"{functions}[{method!r}]({', '.join(given)})"


def _argument(method: str) -> tuple[str, ...]:
    """The placeholder for a method's argument and its description, or nothing if it takes no argument."""
    return () if method in STATISTICS else ARGUMENTS.get(METHODS[method].role, ("{x}", "the points"))


def _sampler(member: Any, first: list[None], call: str) -> str | None:
    """The template for a sampler, if we can tell how to call it. `first` stands in for an unbound `self`."""
    signature = _signature(member)
    taken = [*signature.parameters.values()][len(first) :] if signature else []
    for backend in backends_in_use():
        keys = [index for index, parameter in enumerate(taken[:2]) if parameter.name in backend.key_names]
        if keys and len(taken) > 1:
            size = "({size},)" if "shape" in taken[1 - keys[0]].name else "{size}"
            return f"{call}({size}, {backend.key})" if keys[0] else f"{call}({backend.key}, {size})"
    if taken and taken[0].name in GENERATORS:
        return None
    # A second parameter with a default, such as antithetic=False, is an option and not a generator.
    is_option = (
        len(taken) > 1 and taken[1].default not in (None, taken[1].empty) and taken[1].name not in GENERATORS
    )
    if accepts(member, *first, 1, None) and not is_option:
        return f"{call}({{size}}, {{rng}})"
    for keyword in GENERATORS[:2]:
        if accepts(member, *first, 1, **{keyword: None}):
            return f"{call}({{size}}, {keyword}={{rng}})"
    if accepts(member, *first, 1):
        return f"{call}({{size}})"
    return f"[{call}() for _ in range({{size}})]" if accepts(member, *first) else None


def _template(name: str, built: Any, method: str, own: str) -> str | None:
    static = inspect.getattr_static(built, own, None)
    is_property = hasattr(static, "__get__") and not (callable(static) or isinstance(static, classmethod))
    if is_property and method in STATISTICS:
        return f"{{dist}}.{own}"
    member = getattr(built, own, None)
    if not callable(member):
        stored = method in STATISTICS and not isinstance(member, bool)
        numbers = isinstance(member, int | float | list) or hasattr(member, "__array__")
        return f"{{dist}}.{own}" if stored and numbers else None
    first = [None] if isinstance(built, type) and inspect.isfunction(static) else []
    if method == "sample":
        if template := _sampler(member, first, f"{{dist}}.{own}"):
            return template
        wanted = "(n, rng), and return n draws made with the NumPy Generator rng"
    else:
        argument = _argument(method)
        if accepts(member, *first, *argument[:1]):
            return f"{{dist}}.{own}({''.join(argument[:1])})"
        wanted = f"one argument, {argument[1]}" if argument else "no arguments"
    raise _Unfit(
        f"{name}.{own} takes {_listed(member)}, but must take {wanted}. "
        f"If it cannot be changed, map it: methods={{{method!r}: lambda object, ...: ...}}"
    )


def unknown_methods(kind: type, templates: Collection[str], parameters: Collection[str]) -> tuple[str, ...]:
    """Public methods and properties that no template calls. A subclass answers only for its own."""
    called = {name for template in templates for name in re.findall(r"\.(\w+)", template)}
    own = [base for base in kind.__mro__[:-1] if not is_library_code(base.__module__)]
    public = (
        name for base in own or kind.__mro__[:-1] for name, value in vars(base).items() if function_of(value)
    )
    found = (name for name in public if name[0] != "_" and name not in called and name not in parameters)
    return tuple(sorted({name for name in found if inspect.getattr_static(kind, name) is not None}))


def _strays(kind: type) -> Iterator[str]:
    """Public methods and properties that the class does not use itself, and so are probably not helpers."""
    members = {name: value for base in kind.__mro__[-2::-1] for name, value in vars(base).items()}
    functions = {name: function for name, value in members.items() if (function := function_of(value))}
    used = {word for function in functions.values() for word in code_words(function.__code__)}
    for name, function in functions.items():
        twins = sum(other is function for other in functions.values())
        if not name.startswith("_") and twins == 1 and name not in used - set(code_words(function.__code__)):
            yield name


def function_of(member: Any) -> Any:
    """The plain function behind a method, a property or a wrapper, or None if there is none."""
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
    """Whether `stray` is another name for the method, or a typo for it."""
    plain = stray.lower().replace("_", "")
    if plain in METHODS[method].aliases or (sorted(plain) == sorted(own) and plain[0] == own[0]):
        return True
    # Many honest names are one letter away from ours: mgf, model, logpgf, sampler and covariance.
    if len(own) < 6 or own in plain or plain in METHODS or (own.startswith("log") and len(plain) == len(own)):
        return False
    return (
        not plain.endswith(("ing", "ies", "gf", "cf"))
        and difflib.SequenceMatcher(None, plain, own).ratio() > 0.85
    )
