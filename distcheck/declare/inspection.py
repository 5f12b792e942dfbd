"""Finds the methods of a user's own class by their names and signatures, and works out how to call them.

The result for each method is a *template*: source for the call, with names in braces for its values, such as
"{dist}.cdf({x})". There `{dist}` is the user's object, `{x}` the points, `{size}` the number of draws and
`{rng}` the generator. Below, a *method* is one that distcheck can check, under distcheck's name for it, and a
*member* is an attribute of the user's class. Where a member is almost right, the error says how to mend it.
"""

from __future__ import annotations

import contextlib
import difflib
import inspect
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from distcheck.errors import UsageError, unknown
from distcheck.libraries import backends_in_use, is_library_code
from distcheck.model.methods import FOLLOWING, METHODS, STATISTICS

OBJECT_METHODS = tuple(name for name, method in METHODS.items() if method.role not in ("grad", "update"))
"""The methods that a distribution object can have."""
GENERATOR_NAMES = ("rng", "random_state", "generator", "key", "seed")
"""What a sampler may call the parameter that takes its source of randomness."""
GENERATOR_KEYWORDS = ("rng", "random_state")
"""The keywords by which we try to pass a NumPy generator."""
ARGUMENTS = {
    "moment": ("{x}", "the order of a raw moment"),
    "transform": ("{x}", "the number t or, for expect, a function"),
    "interval": ("{x}", "the confidence"),
    "kl": ("{other}", "a second distribution"),
    "fit": ("{x}", "the data, and be a class or static method"),
}
"""The placeholder and the description of a method's argument, for the roles that do not take points."""
VALUES = (*STATISTICS, "support")
"""The methods that take no argument, and so may also be properties or stored values."""
SHORTEST_FOR_TYPOS = 6
"""We look for typos only of names this long, since a shorter one is a letter away from many honest names."""
TYPO_SIMILARITY = 0.85
"""A member's name that is more similar than this to a method's, from 0 to 1, is taken for a typo."""


def class_of(value: Any) -> type:
    return value if isinstance(value, type) else type(value)


def _signature(function: Callable[..., Any]) -> inspect.Signature | None:
    with contextlib.suppress(TypeError, ValueError):  # Native code may have no signature.
        return inspect.signature(function)
    return None


def accepts(function: Callable[..., Any], *args: Any, **keywords: Any) -> bool:
    """Whether the function's signature admits these arguments. With no signature, we assume that it does."""
    signature = _signature(function)
    try:
        if signature:
            signature.bind(*args, **keywords)
    except TypeError:
        return False
    return True


def _parameter_list(function: Callable[..., Any]) -> str:
    signature = _signature(function)
    return f"({', '.join(signature.parameters if signature else ['...'])})"


def check_constructor(name: str, subject: Any, what: str, names: Collection[str]) -> None:
    """Raise UsageError unless `subject` takes all `names` as keywords. `what` says whose names they are."""
    if not accepts(subject, **dict.fromkeys(names)):
        raise UsageError(
            f"{name} takes {_parameter_list(subject)}, but {what} has parameters ({', '.join(names)}), "
            "which are passed by keyword: rename them, or declare a function that translates them"
        )


def conjugate_update_template(name: str, subject: Any, alias: str, pair: str, known: Collection[str]) -> str:
    """The template that calls a user's function `(prior, data, **known)` by way of the variable `alias`."""
    fits = accepts(subject, None, None, **dict.fromkeys(known))
    if not fits or _parameter_list(subject).startswith("(data, prior"):  # The two may be swapped.
        wanted = ", ".join(["prior", "data", *known])
        raise UsageError(
            f"{name} takes {_parameter_list(subject)}, but an update for {pair} takes ({wanted})"
        )
    return f"{alias}({', '.join(['{prior}', '{x}', *(f'{each}={{{each}}}' for each in known)])})"


def check_kernel(name: str, subject: Any) -> None:
    """Raise UsageError unless `subject` can be called as one step of a sampler."""
    if not accepts(subject, None, None, None):
        raise UsageError(
            f"{name} takes {_parameter_list(subject)}, but a kernel takes (theta, data, rng), "
            "and returns the next theta"
        )


class _WrongSignature(UsageError):
    """A member does not take the arguments of the method that it is named for."""


def method_templates(
    name: str, built: Any, discrete: bool, parameters: Collection[str], strict: bool
) -> dict[str, str]:
    """A template for each method of `built`, which is the class itself if no object could be built.

    We look for a method under its own name first, and then under those that other libraries use. No name in
    `parameters` is taken for a method. With `strict`, a member that looks meant for a method but cannot serve
    is refused, and not passed over.
    """
    kind = class_of(built)
    members = [member for member in dir(kind) if member[0] != "_" and member not in parameters]
    found = {}
    for method in OBJECT_METHODS:
        label = METHODS[method].label(discrete)  # For a discrete law, "pdf" is called "pmf".
        try:
            template = None if label in parameters else _template(name, built, method, label)
        except _WrongSignature:
            if strict and not METHODS[method].common_word:
                raise
            continue
        for member in members:
            if not template and is_usual_name(member, method, discrete):
                with contextlib.suppress(_WrongSignature):
                    template = _template(name, built, method, member)
        if template:
            found[method] = template
    if strict:
        absent = {*OBJECT_METHODS} - {*found, *FOLLOWING}
        _refuse_near_misses(name, kind, absent, discrete, parameters)
    return found


def _normalised(member: str) -> str:
    return member.lower().replace("_", "")


def is_usual_name(member: str, method: str, discrete: bool) -> bool:
    """Whether some library has the method under this name, as torch has "logpdf" under "log_prob"."""
    spelling = _normalised(member)
    return spelling in (method, *METHODS[method].aliases) and (discrete or "pmf" not in spelling)


def _refuse_near_misses(
    name: str, kind: type, absent: Collection[str], discrete: bool, parameters: Collection[str]
) -> None:
    """Raise UsageError if a member looks like a misspelling of an absent method, which would go unchecked."""
    labels = {method.label(discrete) for method in METHODS.values()}
    for member in _members_that_are_not_helpers(kind):
        if member in parameters or member in labels:
            continue
        for method in METHODS:
            label = METHODS[method].label(discrete)
            if method in absent and _is_meant_as(member, method, label):
                raise UsageError(
                    f"{name} has {member} but no {label}: map it with methods={{{label!r}: ...}}, "
                    "or rename it. If it is something else, list the methods to judge with methods=[...]"
                )


def mapped_templates(
    name: str, built: Any, mapped: Mapping[str, Any], functions: str
) -> Iterator[tuple[str, str]]:
    """Yield each method that the user has mapped by hand with `methods={...}`, and its template.

    A method is mapped to a member's name, to a template, or to a function. `functions` is the variable
    through which a template can reach the map.
    """
    for method, theirs in mapped.items():
        if isinstance(theirs, str) and not theirs.isidentifier():
            yield method, theirs
            continue
        if isinstance(theirs, str):
            template = _template(name, built, method, theirs)
            if not template:
                raise unknown(f"method of {name}", theirs, (m for m in dir(class_of(built)) if m[0] != "_"))
            yield method, template
            continue
        placeholders, _ = _arguments(method)
        given = ["{dist}", *placeholders]
        if not accepts(theirs, *given):
            wanted = ", ".join(given).replace("{dist}", "object").replace("{", "").replace("}", "")
            raise UsageError(
                f"{name} maps {method} to a function of {_parameter_list(theirs)}, "
                f"but it must take ({wanted})"
            )
        yield method, f"{functions}[{method!r}]({', '.join(given)})"


def _arguments(method: str) -> tuple[list[str], str]:
    """The placeholders for a method's arguments, and how an error message describes them."""
    role = METHODS[method].role
    if role == "sampler":
        return ["{size}", "{rng}"], "(n, rng), and return n draws made with the NumPy Generator rng"
    if method in VALUES:
        return [], "no arguments"
    placeholder, description = ARGUMENTS.get(role, ("{x}", "the points"))
    return [placeholder], f"one argument, {description}"


def _sampler_template(sampler: Any, self_argument: list[None], call: str) -> str | None:
    """The template for a sampler, or None if we cannot tell how to call it.

    `call` is the source that names the sampler. The forms that let us pass a generator are tried first.
    """
    signature = _signature(sampler)
    parameters = [*signature.parameters.values()][len(self_argument) :] if signature else []
    if len(parameters) > 1:
        # A sampler on an array library such as JAX takes a key and a size or a shape, in either order.
        first, second = parameters[0].name, parameters[1].name
        for backend in backends_in_use():
            if first in backend.key_names:
                return f"{call}({backend.key}, {_size_for(second)})"
            if second in backend.key_names:
                return f"{call}({_size_for(first)}, {backend.key})"
    if parameters and parameters[0].name in GENERATOR_NAMES:
        return None  # The forms below would pass it the number of draws as its generator.
    # A second parameter with a default, such as antithetic=False, is an option and not a generator.
    second_is_option = (
        len(parameters) > 1
        and parameters[1].default not in (None, inspect.Parameter.empty)
        and parameters[1].name not in GENERATOR_NAMES
    )
    if accepts(sampler, *self_argument, 1, None) and not second_is_option:
        return f"{call}({{size}}, {{rng}})"
    for keyword in GENERATOR_KEYWORDS:
        if accepts(sampler, *self_argument, 1, **{keyword: None}):
            return f"{call}({{size}}, {keyword}={{rng}})"
    if accepts(sampler, *self_argument, 1):
        return f"{call}({{size}})"
    if accepts(sampler, *self_argument):
        return f"[{call}() for _ in range({{size}})]"
    return None


def _size_for(parameter: str) -> str:
    return "({size},)" if "shape" in parameter else "{size}"


def _template(name: str, built: Any, method: str, member_name: str) -> str | None:
    """The template that computes `method` by the member of this name, or None if there is no such member.

    A statistic such as the mean may also be a property or a stored number. Any other method must be callable.
    Raises _WrongSignature if the member is callable, but not with the method's arguments.
    """
    access = f"{{dist}}.{member_name}"
    static = inspect.getattr_static(built, member_name, None)  # This does not run a property, which may fail.
    is_property = hasattr(static, "__get__") and not (callable(static) or isinstance(static, classmethod))
    if is_property and method in VALUES:
        return access
    member = getattr(built, member_name, None)
    if not callable(member):
        may_be_stored = method in VALUES and not isinstance(member, bool)
        is_numeric = isinstance(member, int | float | list | tuple) or hasattr(member, "__array__")
        return access if may_be_stored and is_numeric else None

    # If we have only the class and no object, the signature of an ordinary method still begins with `self`.
    self_argument = [None] if isinstance(built, type) and inspect.isfunction(static) else []
    placeholders, wanted = _arguments(method)
    if method == "sample":
        if template := _sampler_template(member, self_argument, access):
            return template
    elif method == "fit" and not isinstance(static, classmethod | staticmethod):
        pass  # One that takes an object means something else, such as to train that object in place.
    elif accepts(member, *self_argument, *placeholders):
        return f"{access}({', '.join(placeholders)})"
    raise _WrongSignature(
        f"{name}.{member_name} takes {_parameter_list(member)}, but must take {wanted}. "
        f"If it cannot be changed, map it: methods={{{method!r}: lambda object, ...: ...}}"
    )


def unknown_methods(kind: type, templates: Collection[str], parameters: Collection[str]) -> tuple[str, ...]:
    """The public methods and properties that no template calls, which a report lists as unchecked.

    For a user's subclass of a library's class, only those that the user wrote count.
    """
    called = {name for template in templates for name in re.findall(r"\.(\w+)", template)}
    bases = kind.__mro__[:-1]  # The last is `object`.
    users_bases = [base for base in bases if not is_library_code(base.__module__)]
    defined = {
        name for base in users_bases or bases for name, value in vars(base).items() if function_of(value)
    }
    uncalled = (name for name in defined if name[0] != "_" and name not in called and name not in parameters)
    # A subclass may have switched an inherited method off, by setting it to None.
    return tuple(sorted(name for name in uncalled if inspect.getattr_static(kind, name) is not None))


def _members_that_are_not_helpers(kind: type) -> Iterator[str]:
    """Yield the public methods and properties that the class does not use itself."""
    bases = reversed(kind.__mro__[:-1])  # A subclass comes later, and so overrides its bases.
    members = {name: value for base in bases for name, value in vars(base).items()}
    functions = {name: function for name, value in members.items() if (function := function_of(value))}
    used = {word for function in functions.values() for word in code_words(function.__code__)}
    for name, function in functions.items():
        has_second_name = any(other != name and functions[other] is function for other in functions)
        # A member that mentions its own name, as in `self.inner.name()`, is not a helper for that reason.
        is_helper = name in used and name not in code_words(function.__code__)
        if not (name.startswith("_") or has_second_name or is_helper):
            yield name


def function_of(member: Any) -> Any:
    """The plain function behind a method, a property or a wrapper, or None if there is none."""
    for attribute in ("fget", "func", "__func__", "__wrapped__"):
        member = getattr(member, attribute, member)
    if not inspect.isfunction(member):
        return None
    function = inspect.unwrap(member)
    return function if inspect.isfunction(function) else None


def code_words(code: Any) -> Iterator[str]:
    """Yield the global names and the attributes that compiled code mentions, in its inner functions too."""
    yield from code.co_names
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from code_words(constant)


def _is_meant_as(member: str, method: str, label: str) -> bool:
    """Whether a member's name is another word for the method or a typo for `label`, its proper name."""
    spelling = _normalised(member)
    if spelling in METHODS[method].aliases:
        return True
    if sorted(spelling) == sorted(label) and spelling[0] == label[0]:  # Letters are swapped, as in "cfd".
        return True
    # Many honest names are close to that of a method, and must not be refused.
    is_honest = (
        len(label) < SHORTEST_FOR_TYPOS
        or label in spelling  # "sampler" only extends "sample".
        or spelling in METHODS  # "variance" is not a typo for "covariance".
        or (label.startswith("log") and len(spelling) == len(label))  # "logpgf" is not "logpdf".
        or spelling.endswith(("ing", "ies"))  # It is another form of the word, as "entropies" is.
        or spelling.endswith(("gf", "cf"))  # It is a generating or a characteristic function.
    )
    return not is_honest and difflib.SequenceMatcher(None, spelling, label).ratio() > TYPO_SIMILARITY
