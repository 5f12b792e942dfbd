"""Finds distributions in a user's code that have no decorator, and makes a declaration for each.

We recognise them because they derive from a library such as SciPy or torch, whose *adapter* can read their
parameters and methods. A *family* is something that takes parameters to make a distribution. That is a class
in most libraries, but in SciPy it may be an instance, as `stats.gamma` is.
"""

from __future__ import annotations

import contextlib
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


def is_public_distribution(name: str, value: Any) -> bool:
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
    variable = next((name for name, value in scope.items() if value is subject and name[0] != "_"), None)
    if variable:
        return _declaration(subject, variable, scope)
    return _declaration(subject, adapter.name(subject), {"__name__": "objects"})


def declarations_in(scope: dict[str, Any], only: tuple[str, ...] = ()) -> list[Declaration]:
    """A module's public distributions, and the families that it defines. Imported families are skipped."""
    module = scope["__name__"]

    def is_family(value: Any) -> bool:
        return adapter_of(value).is_family(value)

    def is_own(value: Any) -> bool:
        return not is_family(value) or f"{class_of(value).__module__}.".startswith(f"{module}.")

    found = {
        name: value for name, value in scope.items() if is_public_distribution(name, value) and is_own(value)
    }
    if only:
        return [_declaration(value, name, scope) for name, value in found.items() if name in only]
    # Where a family is an instance, we skip its classes, which have the same code but lack the support.
    instances = [value for value in found.values() if is_family(value) and not isinstance(value, type)]
    their_classes = {base for value in instances for base in type(value).__mro__}
    # An object that has several names is audited once, under the first.
    first_names = {id(value): name for name, value in reversed(found.items())}
    return [
        _declaration(value, name, scope)
        for name, value in found.items()
        if first_names[id(value)] == name and not (isinstance(value, type) and value in their_classes)
    ]


def in_every_form(declaration: Declaration) -> list[Declaration]:
    """A class of a package, and the same class again for each other set of parameters that it takes."""
    name, subject = declaration.name, declaration.subject
    usual = replace(declaration.implementation, title=name)
    others = []
    with contextlib.suppress(Exception):  # Binding its usual form then tells what is wrong with the class.
        others = [
            replace(usual, name=f"{name}({form})", domains=domains, inferred=True)
            for form, domains in adapter_of(subject).other_forms(name, subject).items()
        ]
    return [replace(declaration, implementation=each, in_a_package=True) for each in (usual, *others)]


def own_methods(authorship: Authorship, templates: Mapping[str, str]) -> list[str]:
    """The methods on which a user's subclass of a library's class is judged.

    They are those that the user wrote. If these include no density, tail or quantile, we add an inherited one
    to compare them with. If the user wrote none, we take all that have a formula, or failing that all.
    """
    own = set(authorship.own)
    if own and own.isdisjoint(POINTWISE):
        inherited = [method for method in POINTWISE if method in authorship.formulas]
        own.update(inherited[:1])
    judged = own or authorship.formulas or templates
    return [method for method in templates if method in judged]


def inherited_limits(authorship: Authorship, templates: Mapping[str, str]) -> tuple[Exclusion, ...]:
    """A limit that exempts a subclass's inherited densities and tails, outside the support and at its ends.

    The subclass answers for the law that those methods state, but the library answers for their edge cases.
    """
    inherited = tuple(m for m in (*DENSITIES, *TAILS) if m in templates and m not in authorship.own)
    if not inherited or not authorship.subclassed:
        return ()
    return (Exclusion("outside | edge", f"what {', '.join(inherited)} gives there is inherited", inherited),)
