"""Reads the parameters out of what a user's `fit` returns: a dict of them, or an object of the class.

Most classes keep each parameter as an attribute of the same name. For one that does not, we note what its
constructor was given. The source here runs in the worker, and is copied into reproducers.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.libraries.adapter import Specimen
from distcheck.libraries.templates import fill
from distcheck.model.implementation import Implementation

FROM_ATTRIBUTES = '''
def fitted_parameters(kind, fit, names):
    """The parameters of what `fit()` returns. There are none unless it is a dict or a `kind`."""
    result = fit()
    if hasattr(result, "keys"):
        return {name: result[name] for name in names if name in result}
    return {name: getattr(result, name) for name in names} if isinstance(result, kind) else {}
'''

FROM_CONSTRUCTOR = '''
import inspect, unittest.mock


def fitted_parameters(kind, fit, names):
    """The parameters of what `fit()` returns. There are none unless it is a dict or a `kind`."""
    original, made = kind.__init__, {}

    def noting(self, *args, **keywords):
        given = inspect.signature(original).bind(self, *args, **keywords)
        given.apply_defaults()
        original(self, *args, **keywords)
        made[id(self)] = given.arguments, dict(getattr(self, "__dict__", {}))

    with unittest.mock.patch.object(kind, "__init__", noting):
        result = fit()
    if not hasattr(result, "keys"):
        # The arguments describe the object only if `fit` has not changed it since.
        given, state = made.get(id(result), ({}, {}))
        result = given if all(getattr(result, name) is value for name, value in state.items()) else {}
    return {name: result[name] for name in names if name in result}
'''


def _keeps(built: Any, name: str, value: Any) -> bool:
    """Whether the object has the parameter, unchanged, as an attribute."""
    try:
        return bool(np.allclose(getattr(built, name), value, rtol=1e-6, atol=0))
    except Exception:  # A property may do anything.
        return False


def with_readable_fit(bound: Implementation, specimen: Specimen, alias: str) -> Implementation:
    """The record with a `fit` that answers with a dict."""
    kind = alias if specimen.subject in (specimen.built, type(specimen.built)) else "type({dist})"
    keeps_all = all(_keeps(specimen.built, name, value) for name, value in specimen.params.items())
    template = bound.templates["fit"]
    if template.startswith("{dist}."):  # It is a class or static method, which a user calls on the class.
        template = fill(template, dist=kind)
    return replace(
        bound,
        templates={**bound.templates, "fit": template},
        after={**bound.after, "fit": f"fitted_parameters({kind}, lambda: {{value}}, {[*specimen.params]})"},
        helpers=bound.helpers + (FROM_ATTRIBUTES if keeps_all else FROM_CONSTRUCTOR),
    )
