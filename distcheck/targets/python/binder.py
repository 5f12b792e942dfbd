"""Turns a declaration into an adapter of its own, so that users' code runs just as a library's does."""

from __future__ import annotations

import contextlib
import inspect
import keyword
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.adapters.table import Adapter, Binding
from distcheck.declare import constants, inspection
from distcheck.declare.decorators import SUPPORTS, Declaration, Example
from distcheck.domains import Params, Support
from distcheck.errors import UsageError, described
from distcheck.model.methods import METHODS
from distcheck.model.spaces import as_support
from distcheck.targets.python import adaptation, foreign
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.source import arguments, fill

BUILD_SECONDS = 5.0
# Names that templates and reproducers use themselves.
RESERVED = {
    "np",
    "x",
    "size",
    "dims",
    "rng",
    "at",
    "dist",
    "seed",
    "point",
    "name",
    "value",
    "sys",
    "T",
    "D",
    "f",
    "i",
    "jax",
    "torch",
    "random",
    "stats",
    "seeded",
    "jnp",
    "fresh",
    "simulated",
    "gradient",
    "pathwise",
    "methods",
}
FUNCTIONS = "methods"
"""The variable that holds the functions to which a declaration maps its methods."""
GLOBAL_GENERATORS = Adapter(
    "import random\n\n\ndef seeded(seed):\n    random.seed(seed)\n    np.random.seed(seed)\n",
    seed="seeded({seed})",
)
"""For a sampler that takes no generator."""


def alias_of(declaration: Declaration) -> str:
    name = declaration.terms.name
    return name if name.isidentifier() and not keyword.iskeyword(name) and name not in RESERVED else "subject"


def support_of(declaration: Declaration, params: Params) -> Support:
    name, support = declaration.terms.name, declaration.support
    if support is None:
        return foreign.support(name, declaration.subject, params, declaration.terms.inferred)
    if isinstance(support, Support):
        return support
    wanted = inspect.signature(support).parameters
    given = params if inspection.accepts(support, **params) else {k: params[k] for k in wanted if k in params}
    try:
        result = support(**arguments(given))
    except Exception as error:
        raise UsageError(f"the support of {name} fails at {params}: {described(error)}") from None
    if not (found := as_support(result)):
        raise UsageError(f"the support of {name} is {result!r}: return {SUPPORTS}")
    return found


def completed(declaration: Declaration) -> Declaration:
    """With the parameters that follow from a library's own constraints, where none are given."""
    terms = declaration.terms
    if terms.family is None and terms.pair is None and not terms.domains:
        domains = foreign.domains(terms.name, declaration.subject)
        return replace(declaration, terms=replace(terms, domains=domains, inferred=bool(domains)))
    return declaration


def configured(adapter: Adapter, dtype: str, device: str | None) -> Adapter:
    platform, _, index = (device or "cpu").partition(":")
    if not (index or "0").isdecimal():
        raise UsageError(f"{device!r} is not a device: give a name such as cpu, cuda or cuda:1")
    texts = {"device": ascii(device or "cpu"), "platform": ascii(platform), "index": str(int(index or 0))}
    setup = fill(adapter.setup, dtype=dtype, double=str(dtype == "float64"), **texts)
    return replace(adapter, setup=setup, dtypes=(dtype,))


def bind(
    declaration: Declaration, example: Example, dtype: str | None, device: str | None, clock: Clock
) -> Adapter:
    """An adapter with one binding and one dtype. Its setup leaves out importing the declared object."""
    subject, terms, alias = declaration.subject, declaration.terms, alias_of(declaration)
    dtype = terms.dtype or dtype
    adapter = Adapter("")
    if terms.pair:
        template = inspection.update_template(terms.name, subject, alias, terms.pair, example.known)
        binding = Binding(terms.name, None, {"update": template}, limits=terms.limits)
        return replace(adapter, bindings=(binding,), dtypes=(dtype or "float64",))

    if not foreign.is_object(subject):
        inspection.check_constructor(
            terms.name, foreign.maker(subject), terms.family or "its declaration", example.params
        )
    built = _built(declaration, example.params, clock)
    discrete = example.discrete if terms.family else support_of(declaration, example.params).discrete
    if terms.quantiles != "up" and not discrete:
        raise UsageError(
            f"{terms.name} is continuous, so its quantiles are not rounded: leave out quantiles="
        )
    build = foreign.build_template(subject, alias, example.params)
    title = terms.name.partition("(")[0] if declaration.in_a_package else ""
    binding = Binding(
        terms.name, terms.family, {}, build, limits=terms.limits, integers=example.whole, title=title
    )
    mapped = dict(inspection.mapped_templates(terms.name, built, declaration.mapped, FUNCTIONS))
    wanted = [
        m for m in inspection.MEMBERS if m in (declaration.selected or inspection.MEMBERS) and m not in mapped
    ]
    if foreign.library_of(type(built)):
        adapter, binding, dtype = adaptation.adapt(
            subject, built, binding, example.params, discrete, dtype, clock
        )
        if terms.dtype not in (None, dtype):
            raise UsageError(f"{terms.name} is declared as {terms.dtype}, but its distribution is in {dtype}")
        found = dict(binding.methods)
        if declaration.support is None and not terms.family and adaptation.is_periodic(built):
            raise UsageError(
                f"{terms.name} has a density of period 2 pi, but states the whole line as its support: "
                "declare one, such as support=distcheck.interval(-math.pi, math.pi)"
            )
        if declaration.in_a_package and foreign.only_renames(built, found):
            raise UsageError(f"it inherits all from {foreign.library_of(type(built))}, whose audit covers it")
        if declaration.discovered:
            wanted = [*foreign.own_methods(built, found)]
            binding = replace(binding, limits=foreign.inherited_limits(built, found))
    else:
        # A name that is mapped to one method is not taken for another too.
        taken = [
            *example.params,
            *(theirs for theirs in declaration.mapped.values() if isinstance(theirs, str)),
        ]
        strict = not mapped and declaration.selected is None
        found = inspection.method_templates(terms.name, built, discrete, taken, strict)
        after = {"sample": "1 * {value}"} if discrete else {}  # True and False count as 1 and 0
        binding = replace(binding, after=after)
        point = np.ones(1 if terms.family else (1, *support_of(declaration, example.params).event))
        if adaptation.in_jax(built, found | mapped, point, clock):
            adapter, binding, dtype = adaptation.adapt_jax(binding, discrete, dtype)
            found, mapped = adaptation.keyed(found), adaptation.keyed(mapped)
    methods = {method: template for method, template in found.items() if method in wanted} | mapped
    _require(declaration, methods, discrete)
    if not adapter.setup and "{rng}" not in methods.get("sample", "{rng}"):
        adapter, binding = GLOBAL_GENERATORS, replace(binding, takes_generator=False)
    binding = replace(binding, methods=methods, differentiable=binding.differentiable and "logpdf" in methods)
    if "sample" not in methods:
        binding = replace(binding, reparameterized=())
    unknown = _unknown(declaration, built, binding, [*found.values(), *mapped.values()], example.params)
    binding = replace(binding, unknown=unknown, left_out=tuple(m for m in found if m not in methods))
    return configured(replace(adapter, bindings=(binding,), reuse=False), dtype or "float64", device)


def _unknown(
    declaration: Declaration, built: Any, binding: Binding, templates: list[str], example: Params
) -> tuple[str, ...]:
    """The public methods that no template, mapped function or check calls."""
    functions = filter(None, map(inspection.function_of, declaration.mapped.values()))
    called = [f".{word}" for function in functions for word in inspection.code_words(function.__code__)]
    if binding.reparameterized:
        called.append(".rsample")
    if binding.batched:
        called.append(".expand")
    return inspection.unknown_methods(inspection.class_of(built), [*templates, *called], example)


def _require(declaration: Declaration, methods: Collection[str], discrete: bool) -> None:
    name, labels = declaration.terms.name, {m: METHODS[m].label(discrete) for m in inspection.MEMBERS}
    for method in (*(declaration.selected or ()), *declaration.terms.accuracy):
        if method not in methods:
            label = METHODS[method].label(discrete)
            raise UsageError(
                f"{name} has no {label} to judge: map it with methods={{{label!r}: ...}}, or leave it out"
            )
    if not methods:
        raise UsageError(f"{name} has nothing to check: give it any of {', '.join(labels.values())}")


def numbers_of(declaration: Declaration, params: Params, clock: Clock) -> list[float]:
    """The numbers in the declared code, and in the object that it builds at these parameters."""
    with contextlib.suppress(Exception, SystemExit, Overdue):
        built = clock.run(BUILD_SECONDS, foreign.build, declaration.subject, params)
        return constants.numbers_in(declaration.subject, declaration.mapped, built)
    return constants.numbers_in(declaration.subject, declaration.mapped)


def _built(declaration: Declaration, example: Params, clock: Clock) -> Any:
    """An object to look at. A class that cannot make one stands in for it, and the audit finds the fault."""
    subject = declaration.subject
    try:
        return clock.run(BUILD_SECONDS, foreign.build, subject, example)
    except (Exception, SystemExit, Overdue) as error:
        if isinstance(subject, type) and not foreign.library_of(subject):
            return subject
        cause = f"no answer after {BUILD_SECONDS:g} s" if isinstance(error, Overdue) else described(error)
        raise UsageError(f"{declaration.terms.name} gives no distribution at {example}: {cause}") from None
