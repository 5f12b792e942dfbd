"""Binds a user's declaration: works out how to call its code, so that it can run as a library's does.

A *template* is source for one call with names in braces for its values, such as "{dist}.cdf({x})". `bind`
builds one object at example parameters, the *specimen*, and has an *adapter* write a template for each of its
methods. The adapter is that of the library from which the class derives, or else `Plain`, which goes by the
names of the methods. `DeclarationOpener` calls this module, inside the worker process.
"""

from __future__ import annotations

import contextlib
import inspect
import keyword
import math
import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.declare import constants, inspection
from distcheck.declare.decorators import SUPPORTS, Declaration, Example
from distcheck.domains import Params, Support
from distcheck.errors import UsageError, described
from distcheck.libraries import SETUP_NAMES, adapter_for
from distcheck.libraries.adapter import Adapter, Specimen, by_keyword
from distcheck.libraries.templates import fill, wrapped
from distcheck.model.implementation import Implementation, Runtime
from distcheck.model.methods import METHODS, POINTWISE
from distcheck.model.source import evaluate
from distcheck.model.spaces import as_support
from distcheck.targets.python import fits, plain
from distcheck.targets.python.clock import Clock, Overdue
from distcheck.targets.python.plain import Plain, adapter_of
from distcheck.targets.source import arguments

BUILD_SECONDS = 5.0
"""The CPU time that a user's constructor gets for one object, before we take it to hang."""
FUNCTIONS = "methods"
"""The variable that holds the functions to which a declaration maps its methods."""
RESERVED = {
    *("np", "sys", "random", "x", "size", "dims", "rng", "at", "dist", "seed", "point", "name", "value"),
    *("f", "i", "seeded", "fresh", "simulated", "gradient", "pathwise", "copy", "pickle"),
    *(FUNCTIONS, *SETUP_NAMES),
    *("theta", "y", "length", "mixing", "transitions", "fit", "kind", "starts", "stepped", "steps", "moved"),
}
"""The names that templates and reproducers use themselves."""
GLOBAL_GENERATORS = Runtime(
    "import random\n\n\ndef seeded(seed):\n    random.seed(seed)\n    np.random.seed(seed)\n",
    seed="seeded({seed})",
)
"""The runtime of a sampler that takes no generator, and so probably draws from a global one."""


def alias_of(declaration: Declaration) -> str:
    """The variable that holds the declared object in templates and reproducers."""
    name = declaration.name
    if inspect.ismodule(declaration.subject):
        name = declaration.subject.__name__.rpartition(".")[2]
    elif declaration.spells_out_calls:
        name = getattr(declaration.subject, "__name__", name)
    return name if name.isidentifier() and not keyword.iskeyword(name) and name not in RESERVED else "subject"


def with_parameters(declaration: Declaration) -> Declaration:
    """If a declaration names no parameters, take them from the constraints of a library's class."""
    stated = declaration.implementation
    if stated.family or stated.pair or stated.posterior or stated.domains or declaration.spells_out_calls:
        return declaration
    adapter = adapter_of(declaration.subject)
    domains = adapter.parameters(stated.name, declaration.subject)
    if domains and stated.validates and adapter.guesses_domains:
        raise UsageError(
            f"{stated.name} does not state which parameters are invalid: give params= beside validates=True"
        )
    return replace(declaration, implementation=replace(stated, domains=domains, inferred=bool(domains)))


def bind(declaration: Declaration, example: Example, dtype: str | None, clock: Clock) -> Implementation:
    """The declaration's record, completed with its templates, its runtime and its dtype.

    The caller still has to fill the dtype into the runtime's setup, and to add the import of the user's
    object.
    """
    stated, alias = declaration.implementation, alias_of(declaration)
    bound = replace(stated, dtype=stated.dtype or dtype or "")
    if stated.pair:
        update = inspection.conjugate_update_template(
            stated.name, declaration.subject, alias, pair=stated.pair, known=example.known
        )
        bound = replace(bound, templates={"update": update})
    else:
        specimen = _specimen(declaration, example, clock)
        constructor = _constructor_template(declaration, specimen, alias)
        bound = replace(bound, build=constructor, integers=example.whole)
        bound = _with_methods(declaration, bound, specimen)
    # A user's object is built anew for each call, in case a method changes it.
    return replace(bound, dtype=bound.dtype or "float64", runtime=replace(bound.runtime, reuse=False))


def _specimen(declaration: Declaration, example: Example, clock: Clock) -> Specimen:
    """Build the declared distribution at the example parameters, so that its methods can be inspected.

    If the constructor of a plain class fails, we inspect the class itself. The audit then reports the failure
    as a finding.
    """
    subject, stated, params = declaration.subject, declaration.implementation, example.params
    adapter = adapter_of(subject)
    if declaration.build is None and not adapter.has_parameters(subject):
        maker, _ = adapter.maker(subject)
        inspection.check_constructor(stated.name, maker, stated.family or "its declaration", params)
    try:
        built = clock.run(BUILD_SECONDS, _built, declaration, params)
    except (Exception, SystemExit, Overdue) as error:
        if not (isinstance(subject, type) and isinstance(adapter, Plain)):
            cause = f"no answer after {BUILD_SECONDS:g} s" if isinstance(error, Overdue) else described(error)
            raise UsageError(f"{stated.name} gives no distribution at {params}: {cause}") from None
        built = subject
    discrete = support_of(declaration, params).discrete if example.discrete is None else example.discrete
    if stated.quantiles != "up" and not discrete:
        raise UsageError(
            f"{stated.name} is continuous, so its quantiles are not rounded: leave out quantiles="
        )
    return Specimen(subject, params, built, discrete=discrete, evaluate=clock.evaluate)


def _built(declaration: Declaration, params: Params) -> Any:
    """The declared distribution at these parameters, or the subject itself if its calls need no object."""
    if declaration.build is None:
        return build(declaration.subject, params)
    texts = {name: f"params[{name!r}]" for name in params}
    source = fill(declaration.build or "{subject}", **texts | {"subject": "subject"})
    return evaluate(source, subject=declaration.subject, params=arguments(params))


def build(subject: Any, params: Params) -> Any:
    """Call a family with its parameters by keyword, in the way of its library if it has one."""
    adapter = adapter_of(subject)
    return subject if adapter.has_parameters(subject) else adapter.build(subject, arguments(params))


def _constructor_template(declaration: Declaration, specimen: Specimen, alias: str) -> str:
    """The template that makes the object, such as "MyGamma(shape={shape}, rate={rate})"."""
    if declaration.build is not None:
        return fill(declaration.build, subject=alias)
    adapter = adapter_of(specimen.subject)
    if adapter.has_parameters(specimen.subject):
        return alias
    _, source = adapter.maker(specimen.subject)  # In this source, @ stands for the declared object.
    return f"{source.replace('@', alias)}({wrapped(by_keyword(specimen.params), adapter.argument)})"


def _with_methods(declaration: Declaration, bound: Implementation, specimen: Specimen) -> Implementation:
    """Add a template for each method that is to be judged, and record which methods are not."""
    # The adapter finds methods by itself. The user may also have mapped some by hand, and those win.
    mapped = dict(inspection.mapped_templates(bound.name, specimen.built, declaration.mapped, FUNCTIONS))
    adapter = _adapter(declaration, specimen)
    bound = adapter.adapt(bound, specimen)
    _refuse_misfits(declaration, bound, specimen, adapter)
    found, wanted = bound.templates, declaration.selected or inspection.OBJECT_METHODS
    kept = [m for m in found if m in wanted and m not in (*mapped, *declaration.dropped)]
    bound = replace(bound, templates={method: found[method] for method in kept} | mapped)
    _require_methods(declaration, bound.templates, specimen.discrete)

    if isinstance(adapter, Plain):  # A plain class may still compute with an array library such as JAX.
        point = np.ones(
            1 if bound.family or bound.reference else (1, *support_of(declaration, specimen.params).event)
        )
        if backend := plain.backend_of(specimen, {**found, **mapped}, point):
            bound = plain.on_backend(backend, bound, specimen.discrete)
    named = {method: fill(call, subject=alias_of(declaration)) for method, call in bound.templates.items()}
    bound = replace(bound, templates=named)
    if "fit" in bound.templates:
        bound = fits.with_readable_fit(bound, specimen, alias_of(declaration))
    templates = bound.templates
    takes_no_generator = "sample" in templates and "{rng}" not in templates["sample"]
    if takes_no_generator and not bound.runtime.setup:
        bound = replace(bound, runtime=GLOBAL_GENERATORS, takes_generator=False)
    bound = replace(
        bound,
        differentiable=bound.differentiable and "logpdf" in templates,
        reparameterized=bound.reparameterized if "sample" in templates else (),
        left_out=tuple(method for method in found if method not in templates),
    )
    unknown = _uncalled_methods(declaration, bound, specimen, [*found.values(), *mapped.values()])
    return _with_stand_ins(replace(bound, unknown=unknown))


def _with_stand_ins(bound: Implementation) -> Implementation:
    """If only its cumulative hazard says what the law is, let that stand in for the log of its upper tail."""
    templates = bound.templates
    if bound.family or bound.reference or "cumhazard" not in templates or {*templates} & {*POINTWISE}:
        return bound
    templates = {**templates, "logsf": f"-np.asarray({templates['cumhazard']})"}
    return replace(bound, templates=templates, given=("logsf",), stand_ins={"logsf": "cumhazard"})


def _adapter(declaration: Declaration, specimen: Specimen) -> Adapter:
    # A name that is mapped to one method is not taken for another too.
    renamed = [theirs for theirs in declaration.mapped.values() if isinstance(theirs, str)]
    strict = not (declaration.mapped or declaration.dropped) and declaration.selected is None
    if declaration.spells_out_calls:
        return Plain(taken=dir(specimen.built))
    return adapter_for(type(specimen.built)) or Plain(taken=[*specimen.params, *renamed], strict=strict)


def _refuse_misfits(
    declaration: Declaration, bound: Implementation, specimen: Specimen, adapter: Adapter
) -> None:
    """Refuse an object that contradicts its declaration, or whose own support would mislead the checks."""
    stated = declaration.implementation
    if stated.dtype not in ("", bound.dtype):
        raise UsageError(
            f"{stated.name} is declared as {stated.dtype}, but its distribution is in {bound.dtype}"
        )
    has_support = stated.family or stated.reference or stated.support or declaration.support_function
    if not has_support and adapter.is_periodic(specimen.built):
        raise UsageError(
            f"{stated.name} has a density of period 2 pi, but states the whole line as its support: "
            "declare one, such as support=distcheck.interval(-math.pi, math.pi)"
        )


def _require_methods(declaration: Declaration, methods: Collection[str], discrete: bool) -> None:
    """Refuse a declaration that names a method which the object lacks, or that leaves nothing to judge."""
    name, labels = declaration.name, {m: METHODS[m].label(discrete) for m in inspection.OBJECT_METHODS}
    for method in (*(declaration.selected or ()), *declaration.implementation.accuracy):
        if method not in methods:
            label = METHODS[method].label(discrete)
            raise UsageError(
                f"{name} has no {label} to judge: map it with methods={{{label!r}: ...}}, or leave it out"
            )
    if not methods:
        raise UsageError(f"{name} has nothing to check: give it any of {', '.join(labels.values())}")


def _uncalled_methods(
    declaration: Declaration, bound: Implementation, specimen: Specimen, templates: list[str]
) -> tuple[str, ...]:
    """The public methods that no template, mapped function or check calls."""
    functions = filter(None, map(inspection.function_of, declaration.mapped.values()))
    called = [f".{word}" for function in functions for word in inspection.code_words(function.__code__)]
    if bound.reparameterized:
        called.append(".rsample")
    if bound.batched:
        called.append(".expand")
    if declaration.build == "" and not isinstance(specimen.built, type):
        return ()  # The other members of a module or a generator belong to other distributions.
    kind = inspection.class_of(specimen.built)
    return inspection.unknown_methods(kind, [*templates, *called], specimen.params)


def support_of(declaration: Declaration, params: Params) -> Support:
    """The support that is declared, or else the one that the object states at these parameters."""
    name, function = declaration.name, declaration.support_function
    if isinstance(declaration.implementation.support, Support):
        return declaration.implementation.support
    if function is None:
        return _own_support(declaration, params)
    wanted = inspect.signature(function).parameters
    if inspection.accepts(function, **params):
        given = params
    else:  # The function may name only the parameters on which the support depends.
        given = {key: params[key] for key in wanted if key in params}
    try:
        result = function(**arguments(given))
    except Exception as error:
        raise UsageError(f"the support of {name} fails at {params}: {described(error)}") from None
    found = as_support(result)
    if not found:
        raise UsageError(f"the support of {name} is {result!r}: return {SUPPORTS}")
    return found


def _own_support(declaration: Declaration, params: Params) -> Support:
    """The support that the object itself states at these parameters.

    If we only guessed the ranges of the parameters and the class refuses these, both ends are NaN.
    """
    advice = (
        f"{declaration.name} needs a support, such as support=distcheck.interval(0, 1) or a distcheck.vector"
    )
    try:
        built = _built(declaration, params)
        found = adapter_of(type(built)).support(built)
    except UsageError:
        raise
    except Exception as error:
        if declaration.implementation.inferred and isinstance(error, ValueError | AssertionError):
            return Support(math.nan, math.nan, discrete=False)
        raise UsageError(f"{advice}: reading its own at {params} raised {error!r}") from None
    if found is None:
        raise UsageError(advice)
    return found


def numbers_of(declaration: Declaration, params: Params, clock: Clock) -> list[float]:
    """The numbers in the declared code, and in the object that it builds at these parameters."""
    with contextlib.suppress(Exception, SystemExit, Overdue):
        built = clock.run(BUILD_SECONDS, _built, declaration, params)
        return constants.numbers_in(*code_of(declaration), declaration.mapped, built)
    return constants.numbers_in(*code_of(declaration), declaration.mapped)


def code_of(declaration: Declaration) -> list[Any]:
    """The declared class or function. Of a module, only the functions that the declaration calls count."""
    subject = declaration.subject
    if not inspect.ismodule(subject):
        return [subject]
    calls = " ".join(call for call in declaration.mapped.values() if isinstance(call, str))
    return [getattr(subject, name, None) for name in re.findall(r"\{subject\}\.(\w+)", calls)]
