"""Finds the distributions of a library that its adapter does not bind, and binds them by their metadata."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from distcheck.adapters import scipy
from distcheck.adapters.rest import Recipe, Whole, each_of
from distcheck.adapters.table import Adapter, Binding
from distcheck.domains import Count, Domain, Params, Shaped, Support
from distcheck.errors import UsageError, described
from distcheck.model.methods import METHODS
from distcheck.search import shaped
from distcheck.targets.python import adaptation, constraints, foreign, scipy_classes
from distcheck.targets.python.clock import Clock
from distcheck.targets.source import arguments, fill

NO_SUPPORT = "its values are neither numbers nor vectors in a box, on a simplex or on a sphere"


def completed(
    adapter: Adapter, whole: Whole, namespace: dict[str, Any], clock: Clock
) -> tuple[Adapter, dict[str, str]]:
    """The adapter with a binding for every distribution that can have one, and why each other has none."""
    exec(whole.setup, namespace)
    members = vars(namespace[whole.alias])
    bindings, notes, left_out = [*adapter.bindings, *whole.bindings], [*adapter.notes, *whole.notes], {}
    known = {binding.name.partition("(")[0].rpartition(".")[2] for binding in bindings}
    known |= {title.partition("(")[0] for title in whole.recipes}
    found = [name for name, member in members.items() if name not in known and _is_maker(name, member)]
    excused = each_of(whole.left_out)
    for title in sorted({*found, *whole.recipes, *excused}, key=str.lower):
        name, recipe = f"{whole.module}.{title}", whole.recipes.get(title, Recipe())
        if title.partition("(")[0] not in members:  # in another release
            continue
        try:
            if title in excused:
                raise UsageError(excused[title])
            bindings.append(_binding(whole, title, recipe, namespace, clock))
        except UsageError as why:
            left_out[name] = str(why)
        except Exception as error:
            left_out[name] = f"its metadata leads to no distribution ({described(error)[:200]})"
        notes += [
            f"{name} is not judged on {', '.join(m.split())}: {why}." for m, why in recipe.unjudged.items()
        ]
    return replace(adapter, bindings=tuple(bindings), notes=tuple(notes)), left_out


def _is_maker(name: str, member: Any) -> bool:
    return name[0] != "_" and foreign.is_distribution(member) and not foreign.is_base_class(member)


def support_of(binding: Binding, params: Params, namespace: dict[str, Any]) -> Support:
    if isinstance(binding.support, Support):
        return binding.support
    found = foreign.support_of(_built(binding.support, params, namespace))
    if found is None:
        raise UsageError(NO_SUPPORT)
    return found


def _built(template: str, params: Params, namespace: dict[str, Any]) -> Any:
    source = fill(template, **{name: f"_params[{name!r}]" for name in params})
    return eval(source, namespace | {"_params": arguments(params)})


def _example(domain: Any) -> Any:
    if isinstance(domain, Shaped):
        axis = domain.by
        return shaped.entries(domain, axis.example, "", lambda part: axis.low + part * (axis.high - axis.low))
    return int(domain.example) if isinstance(domain, Count) else float(domain.example)


def _domains(name: str, member: Any, recipe: Recipe) -> dict[str, Domain]:
    if recipe.args or recipe.call:
        return dict(recipe.ranges)
    if scipy_classes.is_family(member):
        return scipy_classes.stated_shapes(member) | dict(recipe.ranges)
    return constraints.parameters(name, member, recipe.ranges)


def _binding(whole: Whole, title: str, recipe: Recipe, namespace: dict[str, Any], clock: Clock) -> Binding:
    name = title.partition("(")[0]
    member, maker = getattr(namespace[whole.alias], name), f"{whole.alias}.{name}"
    domains, classic = _domains(name, member, recipe), scipy_classes.is_family(member)
    args = recipe.args or ", ".join(f"{{{each}}}" if classic else f"{each}={{{each}}}" for each in domains)
    if foreign.library_of(member) == "torch":
        args = re.sub(r"(?<!int\()\{\w+\}", r"T(\g<0>)", args)
    build, example = (
        recipe.call or f"{maker}({args})",
        {name: _example(each) for name, each in domains.items()},
    )
    binding = Binding(
        f"{whole.module}.{title}",
        None,
        {},
        build,
        limits=(*whole.limits, *recipe.limits),
        helpers=whole.setup if recipe.call else "",
        effort=recipe.effort,
        title=name,
        domains=domains,
        support=recipe.support or build,
        accuracy=recipe.accuracy,
    )
    built, discrete = _built(build, example, namespace), support_of(binding, example, namespace).discrete
    if recipe.methods:
        binding = replace(binding, methods=recipe.methods)
    elif classic:
        binding = _classic(binding, maker, args, built, discrete)
    else:
        binding = adaptation.as_in_its_library(built, binding, discrete, clock)
    unjudged, offered = each_of(recipe.unjudged), binding.methods
    # Arguments that are worked out from the parameters may not take arrays.
    plain = bool(domains) and not (
        recipe.args or recipe.call or any(isinstance(d, Shaped) for d in domains.values())
    )
    return replace(
        binding,
        methods={m: offered[m] for m in METHODS if m in offered and m not in unjudged},
        batched=plain,
        differentiable=plain and not classic and "logpdf" in offered,
    )


def _classic(binding: Binding, family: str, args: str, frozen: Any, discrete: bool) -> Binding:
    """A SciPy family is called unfrozen, and answers for the formulas that it has of its own."""
    usual = scipy.classic_methods(family, args, discrete)
    own = scipy_classes.defined(frozen, stock=True)
    methods = {method: template for method, template in usual.items() if method in own}
    if scipy_classes.has_raw_moments(frozen):
        methods["moment"] = f"{family}.moment({', '.join(filter(None, ['{x}', args]))})"
    return replace(binding, methods=methods, build="", left_out=tuple(m for m in usual if m not in own))
