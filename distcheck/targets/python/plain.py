"""The adapter for a *plain* class, which is a user's class that derives from no library that we know.

An adapter tells the rest of distcheck how to call an object, as templates of source such as
"{dist}.cdf({x})". The methods of a plain class are recognised by their names. Such a class may still compute
with a *backend*, an array library such as JAX that has its own dtype and seeds a sampler with a *key*.
"""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.declare import inspection
from distcheck.domains import Domain
from distcheck.libraries import adapter_for, backends_in_use
from distcheck.libraries.adapter import GENERATOR, Adapter, Backend, Dialect, Specimen
from distcheck.libraries.templates import fill
from distcheck.model.implementation import Implementation
from distcheck.model.methods import DENSITIES, METHODS


class Plain(Adapter):
    """A plain class states neither its parameters nor its support, so its declaration has to."""

    def __init__(self, taken: Collection[str] = (), strict: bool = False) -> None:
        """No name in `taken` is read as a method. With `strict`, a misspelt method is refused."""
        self._taken, self._strict = taken, strict

    def is_distribution(self, value: Any) -> bool:
        return False

    def parameters(self, name: str, subject: Any) -> dict[str, Domain]:
        return {}

    def support(self, built: Any) -> None:
        return None

    def templates(self, name: str, built: Any, discrete: bool) -> dict[str, str]:
        return inspection.method_templates(name, built, discrete, self._taken, self._strict)

    def adapt(self, implementation: Implementation, specimen: Specimen) -> Implementation:
        templates = self.templates(implementation.name, specimen.built, specimen.discrete)
        if "support" in templates and not _gives_two_ends(specimen, templates["support"]):
            del templates["support"]
        after = {"sample": "1 * {value}"} if specimen.discrete else {}  # True and False count as 1 and 0.
        return replace(implementation, templates=templates, after=after)

    def dialect(self, built: Any) -> Dialect:
        """Source with which the simulations of a Bayesian model draw from this object and get its density."""
        found = self.templates("", built, self.is_discrete(built))
        draws, density = found.get("sample"), next((method for method in DENSITIES if method in found), None)
        backend = _backend_by_key(draws or "")
        if draws and backend:
            draws = draws.replace(backend.key, backend.key_from_seed)
        return Dialect(
            draws=fill(draws, dist="dist", size="size", rng=GENERATOR) if draws else None,
            logpdf=fill(found[density], dist="dist", x="point") if density else None,
            setup=backend.setup if backend else "",
            single=bool(backend),
            log=not density or METHODS[density].log,
        )


def _gives_two_ends(specimen: Specimen, template: str) -> bool:
    """Whether a member named support is a pair of ends, and not a constraint or a list of all values."""
    with contextlib.suppress(Exception):
        value = specimen.evaluate(fill(template, dist="dist"), {"dist": specimen.built})
        may_list_values = specimen.discrete and not isinstance(value, tuple)
        return np.shape(value) == (2,) and np.asarray(value).dtype.kind in "iuf" and not may_list_values
    return False


def adapter_of(value: Any) -> Adapter:
    """The adapter for any class, function or object."""
    return adapter_for(value) or Plain()


def _backend_by_key(sampler: str) -> Backend | None:
    """The backend whose key the template of a sampler passes, if any."""
    return next((backend for backend in backends_in_use() if backend.key in sampler), None)


def backend_of(specimen: Specimen, templates: Mapping[str, str], point: Any) -> Backend | None:
    """The backend with which a plain object computes, as its sampler's key or its density's value shows."""
    sampler = templates.get("sample", "{rng}")
    # A sampler that takes no generator could not be seeded with a backend's key.
    if not backends_in_use() or "{rng}" not in sampler:
        return None
    if backend := _backend_by_key(sampler):
        return backend
    texts = {name: f"params[{name!r}]" for name in specimen.params}
    texts |= {"dist": "dist", "subject": "subject", "x": "x"}
    names = {"np": np, "dist": specimen.built, "subject": specimen.subject, "params": specimen.params}
    for template in (templates[method] for method in DENSITIES if method in templates):
        with contextlib.suppress(Exception):
            value = specimen.evaluate(fill(template, **texts), names | {"x": point})
            return next((backend for backend in backends_in_use() if backend.is_array(value)), None)
    return None


def on_backend(backend: Backend, implementation: Implementation, discrete: bool) -> Implementation:
    """The record, adapted to run on this backend.

    The backend supplies a key as `{rng}`. A sampler that wants a NumPy generator gets one seeded with it.
    """
    templates = dict(implementation.templates)
    if "sample" in templates and backend.key not in templates["sample"]:
        templates["sample"] = fill(templates["sample"], rng="np.random.default_rng({rng})")
    return backend.adapt(replace(implementation, templates=templates), discrete)
