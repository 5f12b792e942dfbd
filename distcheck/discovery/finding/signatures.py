"""Reads the arguments of a function from its signature or, for native code, from its docstring."""

from __future__ import annotations

import ast
import contextlib
import inspect
import re
from collections.abc import Iterator
from typing import Any

from distcheck.discovery.records import Argument, Default
from distcheck.discovery.vocabulary import PACKED

_KINDS: tuple[tuple[type, Default], ...] = ((float, "float"), (int, "int"), (tuple, "tuple"))


def _default_kind(value: Any) -> Default:
    if value is inspect.Parameter.empty:
        return "required"
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "true" if value else "false"
    return next((kind for type_, kind in _KINDS if isinstance(value, type_)), "other")


def _annotation(parameter: inspect.Parameter) -> str:
    given = parameter.annotation
    return "" if given is parameter.empty else given.__name__ if type(given) is type else str(given)


def _is_named(parameter: inspect.Parameter) -> bool:
    """The name `*params` says what the argument takes, while `*args` and `**options` say nothing."""
    if parameter.kind is parameter.VAR_POSITIONAL:
        return parameter.name in PACKED
    return parameter.kind is not parameter.VAR_KEYWORD


def arguments_of(function: Any) -> tuple[Argument, ...] | None:
    """The named arguments of a function or a class, or None if its signature names none but takes any.

    A method that was taken from its class still has `self` among them.
    """
    try:
        parameters = [*inspect.signature(function).parameters.values()]
    except Exception:  # Native code may have no signature, and a proxy may raise anything.
        return None
    named = [each for each in parameters if _is_named(each)]
    takes_any = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    if takes_any and all(each.name == "self" for each in named):
        return None
    return tuple(
        Argument(
            each.name,
            "tuple" if each.kind is each.VAR_POSITIONAL else _default_kind(each.default),
            by_keyword=each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY),
            by_position=each.kind is not each.KEYWORD_ONLY,
            annotation=_annotation(each),
            variadic=each.kind is each.VAR_POSITIONAL,
        )
        for each in named
    )


def documented_arguments(function: Any) -> tuple[Argument, ...]:
    """The arguments that a docstring gives, as a call on its first line or in a section "Parameters"."""
    doc = inspect.getdoc(function) or ""
    return (*_from_first_line(doc),) or (*_from_section(doc),)


def _from_first_line(doc: str) -> Iterator[Argument]:
    if match := re.match(r"[\w.]+\((.*)\)( ->.*)?$", doc.partition("\n")[0]):
        for part in match[1].split(","):
            argument = re.fullmatch(r"\s*([A-Za-z_]\w*)\s*(?::\s*([^=]*?))?\s*(?:=\s*(.*))?", part)
            if argument and argument[1] != "self":
                default = _written_default(argument[3])
                yield Argument(argument[1], default, by_keyword=False, annotation=argument[2] or "")


def _from_section(doc: str) -> Iterator[Argument]:
    section = re.search(r"^Parameters\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", doc, re.MULTILINE | re.DOTALL)
    for names, description in re.findall(r"^(\w+(?:, \w+)*) ?: (.*)", section[1] if section else "", re.M):
        written = re.search(r"default\W+([\w.]+)", description)
        default = _written_default(written[1] if written else "None" if "optional" in description else None)
        for name in names.split(", "):
            yield Argument(name, default, by_keyword=False, annotation=re.split(r"\W", description)[0])


def _written_default(text: str | None) -> Default:
    if text is None:
        return "required"
    with contextlib.suppress(ValueError, SyntaxError):
        return _default_kind(ast.literal_eval(text))
    return "other"
