"""Says on which of its methods a user's subclass of a library's class is judged."""

from __future__ import annotations

from collections.abc import Mapping

from distcheck.discovery.records import LibraryFacts
from distcheck.domains import Support
from distcheck.libraries.adapter import Adapter, Authorship, Specimen
from distcheck.model.implementation import Implementation
from distcheck.model.methods import DENSITIES, POINTWISE, TAILS


def facts_of(name: str, adapter: Adapter, specimen: Specimen, support: Support | None) -> LibraryFacts:
    templates = adapter.adapt(Implementation(name), specimen).templates
    authorship = adapter.authorship(specimen.built, templates)
    # The subclass answers for the law that its inherited methods state, but the library for their edge cases.
    inherited = [m for m in (*DENSITIES, *TAILS) if m in templates and m not in authorship.own]
    return LibraryFacts(
        methods=_own_methods(authorship, templates),
        inherited=tuple(inherited) if authorship.subclassed else (),
        support=support,
        only_renames=authorship.only_renames,
        periodic=adapter.is_periodic(specimen.built),
    )


def _own_methods(authorship: Authorship, templates: Mapping[str, str]) -> tuple[str, ...]:
    """The methods that the user wrote.

    If these include no density, tail or quantile, we add an inherited one to compare them with. If the user
    wrote none, we take all that have a formula, or failing that all.
    """
    own = set(authorship.own)
    if own and own.isdisjoint(POINTWISE):
        inherited = [method for method in POINTWISE if method in authorship.formulas]
        own.update(inherited[:1])
    judged = own or authorship.formulas or templates
    return tuple(method for method in templates if method in judged)
