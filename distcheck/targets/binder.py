"""Turns a declaration into an adapter of its own, so that users' code runs just as a library's does."""

from __future__ import annotations

import inspect
import keyword
from dataclasses import dataclass, replace
from typing import Any

from distcheck.adapters.table import Adapter, Binding
from distcheck.domains import Params, Support
from distcheck.errors import UsageError
from distcheck.targets import inspection
from distcheck.targets.clock import Clock, Overdue
from distcheck.targets.declarations import Declaration
from distcheck.targets.runner import described
from distcheck.targets.source import arguments

TRIAL_SECONDS = 5.0
# Names that templates and reproducers use themselves.
RESERVED = {"np", "x", "size", "dims", "rng", "at", "dist", "seed", "point", "name", "value", "sys", "T"}


@dataclass(frozen=True)
class Trial:
    """What the catalog, which a worker may lack, has to say about a declaration."""

    example: Params
    discrete: bool = False
    known: tuple[str, ...] = ()


def alias_of(declaration: Declaration) -> str:
    name = declaration.terms.name
    return name if name.isidentifier() and not keyword.iskeyword(name) and name not in RESERVED else "subject"


def support_of(declaration: Declaration, params: Params) -> Support:
    name, support = declaration.terms.name, declaration.support
    if support is None:
        raise UsageError(f"{name} needs a support, such as support=distcheck.interval(0, 1)")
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


def bind(
    declaration: Declaration, trial: Trial, dtype: str | None, device: str | None, clock: Clock
) -> Adapter:
    """An adapter with one binding and one dtype. Its setup leaves out importing the declared object."""
    subject, terms, alias = declaration.subject, declaration.terms, alias_of(declaration)
    adapter = Adapter("", dtypes=(terms.dtype or dtype or "float64",), reuse=False)
    if terms.pair:
        template = inspection.update_template(subject, alias, terms.pair, trial.known)
        return replace(
            adapter, bindings=(Binding(terms.name, None, {"update": template}, limits=terms.limits),)
        )

    inspection.check_constructor(subject, terms.family or "its declaration", trial.example)
    build = f"{alias}({', '.join(f'{name}={{{name}}}' for name in trial.example)})"
    discrete = trial.discrete if terms.family else support_of(declaration, trial.example).discrete
    built = _built(declaration, trial.example, clock)
    methods = inspection.method_templates(terms.name, built, discrete, trial.example)
    after = {"sample": "1 * {value}"} if discrete else {}  # True and False count as 1 and 0
    binding = Binding(terms.name, terms.family, methods, build, limits=terms.limits, after=after)
    return replace(adapter, bindings=(binding,))


def _built(declaration: Declaration, example: Params, clock: Clock) -> Any:
    """An object to look at. A class that cannot make one stands in for it, and the audit finds the fault."""
    subject = declaration.subject
    try:
        return clock.run(TRIAL_SECONDS, lambda: subject(**arguments(example)))
    except (Exception, SystemExit, Overdue) as error:
        if isinstance(subject, type):
            return subject
        cause = f"no answer after {TRIAL_SECONDS:g} s" if isinstance(error, Overdue) else described(error)
        raise UsageError(f"{declaration.terms.name} returns no distribution at {example}: {cause}") from None
