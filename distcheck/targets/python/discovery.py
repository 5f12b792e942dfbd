"""Distributions of SciPy, torch and NumPyro that come with no declaration, and are known by their type."""

from __future__ import annotations

import contextlib
import sys
from dataclasses import replace
from typing import Any

from distcheck.declare.decorators import Declaration, Terms, declaration_of, origin_of
from distcheck.declare.inspection import class_of
from distcheck.errors import UsageError
from distcheck.targets.python import constraints, foreign, scipy_classes


def _name(subject: Any) -> str:
    if isinstance(subject, type):
        return subject.__name__
    if scipy_classes.is_family(subject):
        return str(subject.name)
    return scipy_classes.written(subject) or type(subject).__name__


def _declaration(subject: Any, name: str, scope: dict[str, Any]) -> Declaration:
    return Declaration(subject, Terms(name, origin=origin_of(scope)), None, scope, discovered=True)


def declaration_for(subject: object) -> Declaration:
    """The one that a user made, or else one that follows from the type."""
    try:
        return declaration_of(subject)
    except UsageError:
        if not foreign.is_distribution(subject):
            raise
    home = sys.modules.get(class_of(subject).__module__)
    scope = vars(home) if home else {}
    # An object that its class's module holds can be had there by any process.
    held = next((name for name, value in scope.items() if value is subject and name[0] != "_"), None)
    return _declaration(subject, held or _name(subject), scope if held else {"__name__": "objects"})


def in_both_forms(declaration: Declaration) -> list[Declaration]:
    """A class of a package, and the same again by its logits if it takes those in place of probabilities."""
    usual, subject = replace(declaration, in_a_package=True), declaration.subject
    if foreign.library_of(subject) in ("torch", "numpyro"):
        with contextlib.suppress(UsageError):
            name = usual.terms.name
            first, second = (constraints.parameters(name, subject, {}, logits) for logits in (False, True))
            if first.keys() != second.keys():
                terms = replace(usual.terms, name=f"{name}(logits)", domains=second, inferred=True)
                return [usual, replace(usual, terms=terms)]
    return [usual]


def declarations_in(scope: dict[str, Any], only: tuple[str, ...] = ()) -> list[Declaration]:
    """Of a module's public names: the classes that it defines, their families, and frozen objects."""
    module = scope["__name__"]

    def is_own(value: Any) -> bool:
        is_family = isinstance(value, type) or scipy_classes.is_family(value)
        return not is_family or f"{class_of(value).__module__}.".startswith(f"{module}.")

    found = {n: v for n, v in scope.items() if foreign.is_maker(n, v) and is_own(v)}
    if only:
        return [_declaration(value, name, scope) for name, value in found.items() if name in only]
    # A SciPy family gets its support from its instance, so the class would only be the same without that.
    covered = {
        base for value in found.values() if scipy_classes.is_family(value) for base in type(value).__mro__
    }
    first_names = {id(value): name for name, value in reversed(found.items())}
    return [
        _declaration(value, name, scope)
        for name, value in found.items()
        if first_names[id(value)] == name and not (isinstance(value, type) and value in covered)
    ]
