"""Opens a Python library such as SciPy as a target, inside the worker process.

A *member* is a public name of the library, and a *binding* is an `Implementation` that says how to call one.
The library's module in `libraries/` has hand-written bindings for the families of the catalog, and an
ordinary audit uses only those. An audit of the whole library (`TargetSpec.whole`) takes in every other member
too. We bind those here, from the library's own metadata and from a *recipe*, which is a hand-written
correction for a member whose metadata is incomplete or wrong.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from distcheck.declare import constants
from distcheck.discovery.finding.survey import is_library_distribution
from distcheck.domains import Count, Params, Shaped, Support
from distcheck.errors import UsageError, described
from distcheck.libraries import library_named
from distcheck.libraries.adapter import Specimen
from distcheck.libraries.library import Recipe, member_of
from distcheck.libraries.templates import each_of, wrapped
from distcheck.model.implementation import Implementation, Runtime
from distcheck.model.methods import METHODS
from distcheck.search import shaped
from distcheck.targets.python.clock import Clock
from distcheck.targets.python.opening import Opened, Opener, versions
from distcheck.targets.python.plain import adapter_of
from distcheck.targets.source import evaluated
from distcheck.targets.target import TargetSpec

NO_SUPPORT = "its values are neither numbers nor vectors in a box, on a simplex or on a sphere"
NO_BINDING = "it has no binding, and distcheck reads no metadata of this library"
LONGEST_CAUSE = 200
"""How many characters of an exception are quoted in the reason for leaving a member out."""


@dataclass
class Survey:
    """What an audit of the whole library adds to the usual bindings, and why it leaves out the rest."""

    implementations: list[Implementation] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class LibraryOpener(Opener):
    """Opens one library. `read` binds its further members, and `open` makes all bindings ready for calls."""

    def __init__(self, spec: TargetSpec, clock: Clock) -> None:
        super().__init__(spec, clock)
        self._library = library_named(spec.source)
        self._dtype = spec.dtype or self._library.dtypes[0]
        self._implementations: dict[str, Implementation] = {}

    @cached_property
    def _runtime(self) -> Runtime:
        if self._dtype not in (dtypes := self._library.dtypes):
            raise UsageError(
                f"{self.spec.source} computes only in {dtypes[0]}: leave out --dtype {self._dtype}"
            )
        return self.configured(self._library.runtime, self._dtype)

    @cached_property
    def _namespace(self) -> dict[str, Any]:
        """The globals in which the library is imported, and in which its templates are evaluated."""
        return self.set_up(self._runtime, {})

    def read(self) -> Survey:
        """Bind each wanted member that has no usual binding, or record why it cannot be audited."""
        if not self.spec.whole:
            return Survey()
        library, only = self._library, self.spec.only
        exec(library.recipe_helpers, self._namespace)
        others = [
            each for each in library.others if _is_wanted(only, each.family or each.title, each.reference)
        ]
        survey = Survey(implementations=others, notes=[*library.other_notes])
        reasons = library.reasons
        for short_name, recipe in self._unbound_members():
            name = library.prefix + short_name
            if not _is_wanted(only, member_of(short_name), library.references.get(short_name, "")):
                continue
            if name in reasons or not library.adapter:
                survey.left_out[name] = reasons.get(name, NO_BINDING)
                continue
            try:
                survey.implementations.append(self._bind_member(short_name, recipe))
            except UsageError as why:
                survey.left_out[name] = str(why)
            except Exception as error:
                cause = described(error)[:LONGEST_CAUSE]
                survey.left_out[name] = f"its metadata leads to no distribution ({cause})"
            for methods, reason in recipe.unjudged.items():
                survey.notes.append(f"{name} is not judged on {', '.join(methods.split())}: {reason}.")
        return survey

    def open(self, prepared: Survey) -> Opened:
        """Keep the bindings that suit the dtype and the installed release, and make them ready for calls."""
        library, runtime, dtype = self._library, self._runtime, self._dtype
        self._implementations = {
            each.name: replace(
                each,
                dtype=dtype,
                runtime=runtime,
                limits=tuple(limit for limit in each.limits if limit.dtype in (None, dtype)),
            )
            for each in (*library.bindings, *prepared.implementations)
            if each.dtype in ("", dtype) and self._meets_requirement(each.requires)
        }
        self.install(list(self._implementations.values()), self._namespace)
        notes = (*library.notes, *prepared.notes)
        return Opened(self._implementations, versions(library.packages), notes, prepared.left_out)

    def support(self, name: str, params: Params) -> Support:
        return self._support(self._implementations[name], params)

    def numbers(self, name: str, params: Params) -> list[float]:
        return constants.numbers_in_library(member_of(name))

    def _meets_requirement(self, condition: str) -> bool:
        """Whether the installed release has what a binding `requires`, which is given as an expression."""
        namespace = self._namespace
        try:
            return bool(eval(condition or "True", namespace))
        except AttributeError:
            return False

    def _support(self, implementation: Implementation, params: Params) -> Support:
        if isinstance(implementation.support, Support):
            return implementation.support
        built = evaluated(implementation.support, params, self._namespace)
        if (support := adapter_of(built).support(built)) is None:
            raise UsageError(NO_SUPPORT)
        return support

    def _unbound_members(self) -> Iterator[tuple[str, Recipe]]:
        """Yield the short name and the recipe of each member that is still to be bound, sorted by name.

        A short name lacks the library's prefix, such as "scipy.stats.". It may end in a remark, as
        "Bernoulli(logits)" does, so that one member can have several recipes.
        """
        library, with_recipes = self._library, set[str]()
        if library.adapter:
            members = vars(self._namespace[library.alias])
            with_recipes = {name for name in library.recipes if member_of(name) in members}
            distributions = {name for name in members if is_library_distribution(name, members[name])}
            without_recipes = distributions - {*map(member_of, with_recipes)}
            full_names = [library.prefix + name for name in without_recipes]
        else:
            full_names = eval(library.members or "[]", self._namespace)
        unbound = {name.removeprefix(library.prefix) for name in library.unbound(full_names)}
        for short_name in sorted(with_recipes | unbound, key=str.lower):
            yield short_name, library.recipes.get(short_name, Recipe())

    def _bind_member(self, short_name: str, recipe: Recipe) -> Implementation:
        """Bind one member by its recipe, and by its metadata wherever the recipe is silent.

        The library's adapter reads the metadata. It finds the methods on an object built at example values.
        """
        library, adapter, stated = self._library, self._library.adapter, recipe.stated
        assert adapter is not None
        member_name = member_of(short_name)
        member = getattr(self._namespace[library.alias], member_name)

        computes_arguments = bool(recipe.args or stated.build)
        if computes_arguments:
            domains = stated.domains
        else:
            domains = adapter.member_parameters(member_name, member, stated.domains)
        args = wrapped(recipe.args or adapter.member_arguments(member, domains), adapter.argument)
        build = stated.build or f"{library.alias}.{member_name}({args})"
        takes_scalars = bool(domains) and not any(isinstance(domain, Shaped) for domain in domains.values())
        implementation = replace(
            stated,
            name=library.prefix + short_name,
            title=member_name,
            reference=library.references.get(short_name, ""),
            build=build,
            domains=domains,
            support=stated.support or build,
            limits=(*library.recipe_limits, *stated.limits),
            helpers=library.recipe_helpers if computes_arguments or stated.templates else "",
            # The library promises to take arrays in place of its own scalar parameters, and the checks of
            # batches hold it to that. It promises nothing about arguments that a recipe computes.
            batched=stated.batched or (takes_scalars and not computes_arguments),
            # Likewise it validates its own parameters, and not the numbers from which a recipe computes them.
            validates=() if computes_arguments else stated.validates or adapter.validates,
        )

        params = {parameter: _example_value(domain) for parameter, domain in domains.items()}
        built = evaluated(build, params, self._namespace)
        support = self._support(implementation, params)
        # `broadcasts` lets the audit rely on that promise to save time, by serving many cases in one call.
        # This is only for scalar values, and not where each new shape would cost a compilation.
        if implementation.batched and not (support.event or library.runtime.compiler):
            implementation = replace(implementation, broadcasts=True)
        if stated.templates:
            return implementation

        specimen = Specimen(member, params, built, discrete=support.discrete, evaluate=self.clock.evaluate)
        implementation = adapter.adapt_member(implementation, specimen)
        found, unjudged = implementation.templates, each_of(recipe.unjudged)
        return replace(
            implementation,
            templates={m: found[m] for m in METHODS if m in found and m not in unjudged},
            differentiable=implementation.differentiable and "grad" not in unjudged,
        )


def _is_wanted(only: tuple[str, ...], name: str, reference: str) -> bool:
    """Whether a member may be among the families that were asked for, by its own name or by its law's."""
    return not only or name in only or reference.partition("(")[0] in only


def _example_value(domain: Any) -> Any:
    """An ordinary value of a parameter, with which to try out a member."""
    if isinstance(domain, Shaped):
        # This is a vector or a matrix. With no key to seed them, none of its entries is chosen at random.
        entry = domain.by
        return shaped.entries(
            domain, entry.example, "", lambda share: entry.low + share * (entry.high - entry.low)
        )
    return int(domain.example) if isinstance(domain, Count) else float(domain.example)
