"""Finds the distributions of a library that its adapter does not bind, and binds them by their metadata."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from distcheck.adapters.rest import Recipe, Whole, each_of
from distcheck.adapters.rest.shared import with_law
from distcheck.adapters.table import Adapter, Binding
from distcheck.domains import Count, Domain, Params, Shaped, Support
from distcheck.errors import UsageError, described
from distcheck.model.methods import METHODS
from distcheck.search import shaped
from distcheck.targets.python import adaptation, constraints, foreign, scipy_classes, scipy_families
from distcheck.targets.python.clock import Clock
from distcheck.targets.source import arguments, fill

NO_SUPPORT = "its values are neither numbers nor vectors in a box, on a simplex or on a sphere"
NO_BINDING = "it has no binding, and distcheck reads no metadata of this library"


@dataclass
class Survey:
    bindings: list[Binding] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def _member(title: str) -> str:
    return title.partition("(")[0]


def survey(
    adapter: Adapter, whole: Whole, only: Collection[str], namespace: dict[str, Any], clock: Clock
) -> Survey:
    """`only` has the families that are wanted, if not all."""
    exec(whole.setup, namespace)
    found = Survey(
        [b for b in whole.bindings if not only or (b.family or b.title) in only], {}, [*whole.notes]
    )
    excused = each_of(whole.left_out)
    for title, recipe in _unbound(adapter, whole, namespace):
        name = f"{whole.module}.{title}"
        if only and _member(title) not in only:
            continue
        if title in excused or not whole.alias:
            found.left_out[name] = excused.get(title, NO_BINDING)
            continue
        try:
            found.bindings.append(_binding(whole, title, recipe, namespace, clock))
        except UsageError as why:
            found.left_out[name] = str(why)
        except Exception as error:
            found.left_out[name] = f"its metadata leads to no distribution ({described(error)[:200]})"
        for methods, reason in recipe.unjudged.items():
            found.notes.append(f"{name} is not judged on {', '.join(methods.split())}: {reason}.")
    return found


def _unbound(adapter: Adapter, whole: Whole, namespace: dict[str, Any]) -> Iterator[tuple[str, Recipe]]:
    bound = {_member(b.name).removeprefix(f"{whole.module}.") for b in (*adapter.bindings, *whole.bindings)}
    if whole.alias:
        members = vars(namespace[whole.alias])
        names = {name for name, member in members.items() if foreign.is_maker(name, member)}
        names -= set(map(_member, whole.recipes))
        titles = (names - bound) | {title for title in whole.recipes if _member(title) in members}
    else:
        titles = set(eval(whole.members, namespace)) - bound
    for title in sorted(titles, key=str.lower):
        if title.rpartition(".")[2] not in whole.ignored.split():
            yield title, whole.recipes.get(title, Recipe())


def support_of(binding: Binding, params: Params, namespace: dict[str, Any]) -> Support:
    if isinstance(binding.support, Support):
        return binding.support
    found = foreign.support_of(_built(binding.support, params, namespace))
    if found is None:
        raise UsageError(NO_SUPPORT)
    return found


def _built(template: str, params: Params, namespace: dict[str, Any]) -> Any:
    source = fill(template, **{name: f"_params[{name!r}]" for name in params})
    return eval(f"lambda _params: {source}", namespace)(arguments(params))


def _example(domain: Any) -> Any:
    if isinstance(domain, Shaped):
        axis = domain.by
        return shaped.entries(domain, axis.example, "", lambda part: axis.low + part * (axis.high - axis.low))
    return int(domain.example) if isinstance(domain, Count) else float(domain.example)


def _domains(name: str, member: Any, recipe: Recipe) -> dict[str, Domain]:
    if recipe.args or recipe.call:
        return dict(recipe.ranges)
    if scipy_classes.is_family(member):
        return scipy_families.shapes(member) | dict(recipe.ranges)
    return constraints.parameters(name, member, recipe.ranges)


def _arguments(member: Any, recipe: Recipe, parameters: Collection[str]) -> str:
    form = "{@}" if scipy_classes.is_family(member) else "@={@}"
    args = recipe.args or ", ".join(form.replace("@", name) for name in parameters)
    return re.sub(r"\{\w+\}", r"T(\g<0>)", args) if foreign.library_of(member) == "torch" else args


def _binding(whole: Whole, title: str, recipe: Recipe, namespace: dict[str, Any], clock: Clock) -> Binding:
    name = _member(title)
    member, maker = getattr(namespace[whole.alias], name), f"{whole.alias}.{name}"
    domains = _domains(name, member, recipe)
    args = _arguments(member, recipe, domains)
    build = recipe.call or f"{maker}({args})"
    # Arguments that are worked out from the parameters may not take arrays.
    plain = not (recipe.args or recipe.call or any(isinstance(each, Shaped) for each in domains.values()))
    binding = Binding(
        f"{whole.module}.{title}",
        None,
        recipe.methods,
        build,
        limits=(*whole.limits, *recipe.limits),
        helpers=whole.setup if recipe.call or recipe.methods else "",
        batched=plain and bool(domains),
        effort=recipe.effort,
        title=name,
        domains=domains,
        support=recipe.support or build,
        accuracy=recipe.accuracy,
    )
    example = {parameter: _example(domain) for parameter, domain in domains.items()}
    built, discrete = _built(build, example, namespace), support_of(binding, example, namespace).discrete
    if recipe.methods:
        return with_law(binding, recipe.law) if recipe.law else binding
    if scipy_classes.is_family(member):
        binding = scipy_families.bound(binding, maker, args, built, discrete)
    else:
        binding = adaptation.as_in_its_library(built, binding, discrete, clock)
    unjudged, offered = each_of(recipe.unjudged), binding.methods
    return replace(binding, methods={m: offered[m] for m in METHODS if m in offered and m not in unjudged})
