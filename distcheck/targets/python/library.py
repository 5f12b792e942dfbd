"""Opens a Python library. For a whole one, it also binds the members that the library's tables do not."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from distcheck.declare import constants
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
from distcheck.targets.python.discovery import is_audited
from distcheck.targets.python.opening import Opened, Opener, versions
from distcheck.targets.python.plain import adapter_of
from distcheck.targets.source import evaluated
from distcheck.targets.target import TargetSpec

NO_SUPPORT = "its values are neither numbers nor vectors in a box, on a simplex or on a sphere"
NO_BINDING = "it has no binding, and distcheck reads no metadata of this library"


@dataclass
class Survey:
    """What a library has beyond its usual bindings."""

    implementations: list[Implementation] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class LibraryOpener(Opener):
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
        return self.set_up(self._runtime, {})

    def read(self) -> Survey:
        """Account for every member of a whole library, or for those of the families that are wanted."""
        if not self.spec.whole:
            return Survey()
        library, only = self._library, self.spec.only
        exec(library.recipe_helpers, self._namespace)
        others = [each for each in library.others if not only or (each.family or each.title) in only]
        survey, reasons = Survey(others, {}, [*library.other_notes]), library.reasons
        for title, recipe in self._unbound():
            name = library.prefix + title
            if only and member_of(title) not in only:
                continue
            if name in reasons or not library.adapter:
                survey.left_out[name] = reasons.get(name, NO_BINDING)
                continue
            try:
                survey.implementations.append(self._bound(title, recipe))
            except UsageError as why:
                survey.left_out[name] = str(why)
            except Exception as error:
                survey.left_out[name] = f"its metadata leads to no distribution ({described(error)[:200]})"
            for methods, reason in recipe.unjudged.items():
                survey.notes.append(f"{name} is not judged on {', '.join(methods.split())}: {reason}.")
        return survey

    def open(self, prepared: Survey) -> Opened:
        library, runtime, dtype = self._library, self._runtime, self._dtype
        self._implementations = {
            each.name: replace(
                each,
                dtype=dtype,
                runtime=runtime,
                limits=tuple(limit for limit in each.limits if limit.dtype in (None, dtype)),
            )
            for each in (*library.bindings, *prepared.implementations)
            if each.dtype in ("", dtype) and self._holds(each.requires)
        }
        self.install(list(self._implementations.values()), self._namespace)
        notes = (*library.notes, *prepared.notes)
        return Opened(self._implementations, versions(library.packages), notes, prepared.left_out)

    def support(self, name: str, params: Params) -> Support:
        return self._support(self._implementations[name], params)

    def numbers(self, name: str, params: Params) -> list[float]:
        return constants.numbers_in_library(member_of(name))

    def _holds(self, condition: str) -> bool:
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

    def _unbound(self) -> Iterator[tuple[str, Recipe]]:
        """The members with no binding, and the recipes whose members this release has, without the prefix."""
        library, with_recipes = self._library, set[str]()
        if library.adapter:
            members = vars(self._namespace[library.alias])
            with_recipes = {title for title in library.recipes if member_of(title) in members}
            others = {name for name in members if is_audited(name, members[name])}
            names = [library.prefix + name for name in others - {*map(member_of, with_recipes)}]
        else:
            names = eval(library.members or "[]", self._namespace)
        titles = with_recipes | {name.removeprefix(library.prefix) for name in library.unbound(names)}
        for title in sorted(titles, key=str.lower):
            yield title, library.recipes.get(title, Recipe())

    def _bound(self, title: str, recipe: Recipe) -> Implementation:
        """Bind one member by its recipe, and by its metadata wherever the recipe is silent."""
        library, adapter, stated, name = self._library, self._library.adapter, recipe.stated, member_of(title)
        assert adapter is not None
        member = getattr(self._namespace[library.alias], name)
        worked_out = bool(recipe.args or stated.build)
        domains = stated.domains if worked_out else adapter.member_parameters(name, member, stated.domains)
        args = wrapped(recipe.args or adapter.member_arguments(member, domains), adapter.argument)
        build = stated.build or f"{library.alias}.{name}({args})"
        scalars = bool(domains) and not any(isinstance(domain, Shaped) for domain in domains.values())
        implementation = replace(
            stated,
            name=library.prefix + title,
            title=name,
            build=build,
            domains=domains,
            support=stated.support or build,
            limits=(*library.recipe_limits, *stated.limits),
            helpers=library.recipe_helpers if stated.build or stated.templates else "",
            # The library promises nothing about arrays in arguments that we work out from the parameters.
            batched=scalars and not worked_out,
        )
        params = {parameter: _example(domain) for parameter, domain in domains.items()}
        built = evaluated(build, params, self._namespace)
        support = self._support(implementation, params)
        if implementation.batched and not (support.event or library.runtime.compiler):
            implementation = replace(implementation, broadcasts=True)
        if stated.templates:
            return implementation
        specimen = Specimen(member, params, built, support.discrete, self.clock.evaluate)
        implementation = adapter.adapt_member(implementation, specimen)
        found, unjudged = implementation.templates, each_of(recipe.unjudged)
        return replace(
            implementation, templates={m: found[m] for m in METHODS if m in found and m not in unjudged}
        )


def _example(domain: Any) -> Any:
    if isinstance(domain, Shaped):
        axis = domain.by
        return shaped.entries(domain, axis.example, "", lambda part: axis.low + part * (axis.high - axis.low))
    return int(domain.example) if isinstance(domain, Count) else float(domain.example)
