"""Turns a declaration into an adapter of its own, so that users' code runs just as a library's does."""

from __future__ import annotations

import contextlib
import inspect
import keyword
from dataclasses import replace
from typing import Any

from distcheck.adapters.table import Adapter, Binding
from distcheck.declare import constants, inspection
from distcheck.declare.decorators import Declaration, Example
from distcheck.domains import Params, Support
from distcheck.errors import UsageError, described
from distcheck.targets.python import foreign
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.source import fill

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
}


def alias_of(declaration: Declaration) -> str:
    name = declaration.terms.name
    return name if name.isidentifier() and not keyword.iskeyword(name) and name not in RESERVED else "subject"


def support_of(declaration: Declaration, params: Params) -> Support:
    name, support = declaration.terms.name, declaration.support
    if support is None:
        return foreign.support(declaration.subject, params)
    if isinstance(support, Support):
        return support
    wanted = inspect.signature(support).parameters
    given = params if inspection.accepts(support, **params) else {k: params[k] for k in wanted if k in params}
    try:
        result = support(**given)
    except Exception as error:
        raise UsageError(f"the support of {name} fails at {params}: {described(error)}") from None
    if not isinstance(result, Support):
        raise UsageError(
            f"the support of {name} is {result!r}: return distcheck.interval or distcheck.integers"
        )
    return result


def completed(declaration: Declaration) -> Declaration:
    """With the parameters that a torch or NumPyro class states itself, where none are given."""
    terms = declaration.terms
    if terms.family is None and terms.pair is None and not terms.domains:
        return replace(declaration, terms=replace(terms, domains=foreign.domains(declaration.subject)))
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
        template = inspection.update_template(subject, alias, terms.pair, example.known)
        binding = Binding(terms.name, None, {"update": template}, limits=terms.limits)
        return replace(adapter, bindings=(binding,), dtypes=(dtype or "float64",))

    inspection.check_constructor(subject, terms.family or "its declaration", example.params)
    built = _built(declaration, example.params, clock)
    discrete = example.discrete if terms.family else support_of(declaration, example.params).discrete
    form = "T({@})" if foreign.library_of(subject) == "torch" else "{@}"
    build = f"{alias}({', '.join(f'@={form}'.replace('@', name) for name in example.params)})"
    binding = Binding(terms.name, terms.family, {}, build, limits=terms.limits, integers=example.whole)
    if foreign.library_of(type(built)):
        adapter, binding, dtype = foreign.adapt(subject, built, binding, discrete, dtype, clock)
        if terms.dtype not in (None, dtype):
            raise UsageError(f"{terms.name} is declared as {terms.dtype}, but its distribution is in {dtype}")
    else:
        methods = inspection.method_templates(terms.name, built, discrete, example.params)
        after = {"sample": "1 * {value}"} if discrete else {}  # True and False count as 1 and 0
        binding = replace(binding, methods=methods, after=after)
    kind = built if isinstance(built, type) else type(built)
    unknown = inspection.unknown_methods(kind, list(binding.methods.values()), example.params)
    binding = replace(binding, unknown=unknown)
    return configured(replace(adapter, bindings=(binding,), reuse=False), dtype or "float64", device)


def numbers_of(declaration: Declaration, params: Params, clock: Clock) -> list[float]:
    """The numbers in the declared code, and in the object that it builds at these parameters."""
    with contextlib.suppress(Exception, SystemExit, Overdue):
        built = clock.run(BUILD_SECONDS, foreign.build, declaration.subject, params)
        return constants.numbers_in(declaration.subject, built)
    return constants.numbers_in(declaration.subject)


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
