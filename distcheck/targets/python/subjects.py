"""Gets the objects that discovery has drafted declarations for, and declares them.

A *subject* is the class, the object or the module to which a declaration is applied.
"""

from __future__ import annotations

import importlib
import math
import sys
from dataclasses import replace
from typing import Any

from distcheck.declare import loading
from distcheck.declare.decorators import DECLARED, Declaration, declaration_of, origin_of
from distcheck.declare.inspection import class_of
from distcheck.discovery.finding import members
from distcheck.discovery.records import Draft, Place
from distcheck.model.implementation import Implementation
from distcheck.targets.python.plain import adapter_of
from distcheck.targets.target import TargetSpec


def at(place: Place, spec: TargetSpec) -> Any:
    if not place.module:
        return spec.objects[int(place.attribute)]
    module = loading.load(place.module)
    return getattr(module, place.attribute) if place.attribute else module


def is_declared(subject: object) -> bool:
    return any(declaration.subject is subject for declaration in DECLARED)


def name_and_scope(subject: object) -> tuple[str, dict[str, Any]]:
    """What to call an undeclared object, and the globals of the module from which it can be imported."""
    home = sys.modules.get(class_of(subject).__module__)
    scope = vars(home) if home else {}
    variable = next((name for name, value in scope.items() if value is subject and name[0] != "_"), None)
    return (variable, scope) if variable else (adapter_of(subject).name(subject), {"__name__": "objects"})


def declaration_for(subject: object) -> Declaration:
    """The declaration that a user made of the subject or, if discovery is to make one, a blank one.

    Raises UsageError if the subject is not declared and does not look like a distribution.
    """
    if is_declared(subject) or not (adapter_of(subject).is_distribution(subject) or _has_methods(subject)):
        return declaration_of(subject)
    name, scope = name_and_scope(subject)
    return Declaration(subject, Implementation(name), scope, discovered=True)


def _has_methods(subject: object) -> bool:
    public = [name for name in dir(class_of(subject)) if name[0] != "_"]
    return members.are_a_distribution(members.methods_of(subject, public), is_named_so=True)


def declared(draft: Draft, spec: TargetSpec) -> Declaration:
    """Run the source of a draft, as importing the file that `distcheck init` writes would."""
    subject, place = at(draft.place, spec), draft.place
    # The source uses the public names, which lie above this layer and are loaded only when it runs.
    eval(draft.decorator, {"distcheck": importlib.import_module("distcheck"), "math": math})(subject)
    declaration = DECLARED.pop()  # A later audit in this process must not take the subject for declared.
    scope = vars(loading.load(place.module)) if place.module else name_and_scope(subject)[1]
    record = replace(declaration.implementation, origin=origin_of(scope), inferred=True)
    return replace(declaration, implementation=record, scope=scope, discovered=True)
