"""Distributions that come with no declaration, and that we recognise because they derive from a library."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from distcheck.declare.decorators import Declaration, declaration_of, origin_of
from distcheck.declare.inspection import class_of
from distcheck.errors import UsageError
from distcheck.libraries.adapter import Authorship
from distcheck.model.implementation import Exclusion, Implementation
from distcheck.model.methods import DENSITIES, POINTWISE, TAILS
from distcheck.targets.python.plain import adapter_of


def _declaration(subject: Any, name: str, scope: dict[str, Any]) -> Declaration:
    implementation = Implementation(name, declared=True, origin=origin_of(scope))
    return Declaration(subject, implementation, scope, discovered=True)


def is_audited(name: str, value: Any) -> bool:
    """Whether a member of a module is a public distribution or family, and not merely a base class."""
    adapter = adapter_of(value)
    return name[0] != "_" and name not in adapter.bases and adapter.is_distribution(value)


def declaration_for(subject: object) -> Declaration:
    """The declaration that a user made of the subject, or else one that follows from its type."""
    adapter = adapter_of(subject)
    try:
        return declaration_of(subject)
    except UsageError:
        if not adapter.is_distribution(subject):
            raise
    home = sys.modules.get(class_of(subject).__module__)
    scope = vars(home) if home else {}
    # If the module of its class holds the object, then any process can get it by importing that module.
    held = next((name for name, value in scope.items() if value is subject and name[0] != "_"), None)
    return _declaration(subject, held or adapter.name(subject), scope if held else {"__name__": "objects"})


def declarations_in(scope: dict[str, Any], only: tuple[str, ...] = ()) -> list[Declaration]:
    """A module's public distributions, and the families that it defines. Imported families are skipped."""
    module = scope["__name__"]

    def is_family(value: Any) -> bool:
        return adapter_of(value).is_family(value)

    def is_own(value: Any) -> bool:
        return not is_family(value) or f"{class_of(value).__module__}.".startswith(f"{module}.")

    found = {name: value for name, value in scope.items() if is_audited(name, value) and is_own(value)}
    if only:
        return [_declaration(value, name, scope) for name, value in found.items() if name in only]
    # Where a family is an instance, the instance holds its support. Its class would be the same without it.
    instances = [value for value in found.values() if is_family(value) and not isinstance(value, type)]
    covered = {base for value in instances for base in type(value).__mro__}
    first_names = {id(value): name for name, value in reversed(found.items())}
    return [
        _declaration(value, name, scope)
        for name, value in found.items()
        if first_names[id(value)] == name and not (isinstance(value, type) and value in covered)
    ]


def in_every_form(declaration: Declaration) -> list[Declaration]:
    """A class of a package, and the same class again for each other set of parameters that it takes."""
    name, subject = declaration.name, declaration.subject
    usual = replace(declaration.implementation, title=name)
    others = [
        replace(usual, name=f"{name}({form})", domains=domains, inferred=True)
        for form, domains in adapter_of(subject).other_forms(name, subject).items()
    ]
    return [replace(declaration, implementation=each, in_a_package=True) for each in (usual, *others)]


def own_methods(authorship: Authorship, templates: Mapping[str, str]) -> list[str]:
    """The methods that the user wrote and, if none of them fixes the law, an inherited one that does."""
    own = set(authorship.own)
    if own and not own & {*POINTWISE}:
        own |= {*[method for method in POINTWISE if method in authorship.formulas][:1]}
    return [method for method in templates if method in (own or authorship.formulas or templates)]


def inherited_limits(authorship: Authorship, templates: Mapping[str, str]) -> tuple[Exclusion, ...]:
    """A subclass answers for the law that its inherited methods state, but not for their edge cases."""
    inherited = tuple(m for m in (*DENSITIES, *TAILS) if m in templates and m not in authorship.own)
    if not inherited or not authorship.subclassed:
        return ()
    return (Exclusion("outside | edge", f"what {', '.join(inherited)} gives there is inherited", inherited),)
