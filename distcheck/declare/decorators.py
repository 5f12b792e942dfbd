"""The decorators with which users say what their code implements."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from distcheck.adapters.table import Exclusion
from distcheck.domains import DTYPES, Domain, Params, Scalar, Support
from distcheck.errors import UsageError, unknown
from distcheck.model.methods import BY_LABEL

Subject = TypeVar("Subject", bound=Callable[..., Any])


@dataclass(frozen=True)
class Terms:
    """What a declaration says, in a form that can travel between processes."""

    name: str
    family: str | None = None
    pair: str | None = None
    domains: Mapping[str, Domain] = field(default_factory=dict)
    dtype: str | None = None
    limits: tuple[Exclusion, ...] = ()
    memoryless: bool = False
    origin: str = ""
    """The module that declares it or, outside a package, the file."""


@dataclass(frozen=True)
class Declaration:
    subject: Any
    terms: Terms
    support: Support | Callable[..., Support] | None
    scope: dict[str, Any]
    """The globals of the module whose top level was running. Importing it again declares this again."""


@dataclass(frozen=True)
class Example:
    """What the catalog, which a worker may lack, has to say about a declaration."""

    params: Params
    discrete: bool = False
    known: tuple[str, ...] = ()
    whole: tuple[str, ...] = ()
    """The parameters that are whole numbers."""


DECLARED: list[Declaration] = []


def implements(
    family: str,
    *,
    ranges: Mapping[str, Domain] | None = None,
    dtype: Any = None,
    limits: Iterable[Exclusion] = (),
) -> Callable[[Subject], Subject]:
    """Declare a class, or a function that returns a distribution, to be a family of the catalog.

    `ranges` says where parameters ordinarily lie, if not where the catalog has them.
    """
    _require_name(family, 'implements("Gamma")')
    return _decorator(None, dtype, limits, family=family, domains=_domains(ranges, "ranges", Domain))


def distribution(
    params: Mapping[str, Domain] | None = None,
    support: Support | Callable[..., Support] | None = None,
    *,
    dtype: Any = None,
    limits: Iterable[Exclusion] = (),
    memoryless: bool = False,
) -> Callable[[Subject], Subject]:
    """Declare a family outside the catalog, whose methods are checked against each other.

    `support` may be a function of the parameters. A torch or NumPyro class needs neither argument.
    """
    if callable(params):
        raise UsageError(
            "distcheck.distribution needs parentheses: @distcheck.distribution(params=..., support=...)"
        )
    if not (support is None or isinstance(support, Support) or callable(support)):
        raise UsageError(
            f"support={support!r} is not a support: give distcheck.interval(low, high), "
            "distcheck.integers(low, high) or a function of the parameters that returns one"
        )
    return _decorator(
        support, dtype, limits, domains=_domains(params, "params", Scalar), memoryless=memoryless
    )


def updates(
    pair: str,
    *,
    ranges: Mapping[str, Domain] | None = None,
    dtype: Any = None,
    limits: Iterable[Exclusion] = (),
) -> Callable[[Subject], Subject]:
    """Declare a function `(prior, data, **known)` that returns the posterior's parameters as a dict."""
    _require_name(pair, 'updates("Beta-Bernoulli")')
    return _decorator(None, dtype, limits, pair=pair, domains=_domains(ranges, "ranges", Domain))


def limit(when: str, reason: str, methods: str | Iterable[str] = ()) -> Exclusion:
    """A documented limit, beyond which nothing is judged: `limit("rate > 1e6", "the table ends there")`.

    `when` is a NumPy expression over the parameters, and over `x` if it leaves out only some points.
    """
    try:
        compile(when, "<limit>", "eval")
    except (SyntaxError, TypeError, ValueError):
        raise UsageError(
            f'distcheck.limit takes an expression as text, such as "rate > 1e6", not {when!r}'
        ) from None
    names = [methods] if isinstance(methods, str) else list(methods)
    for name in names:
        if name not in BY_LABEL:
            raise unknown("method", name, BY_LABEL)
    return Exclusion(when.strip(), str(reason), tuple(BY_LABEL[name].name for name in names))


def _require_name(name: object, example: str) -> None:
    if not isinstance(name, str):
        raise UsageError(f"give a name from the catalog as text, as in @distcheck.{example}")


def _domains(given: Mapping[str, Domain] | None, argument: str, kind: type) -> dict[str, Domain]:
    example = f'{argument}={{"rate": distcheck.positive(0.1, 100)}}'
    if not isinstance(given or {}, Mapping):
        raise UsageError(f"{argument} maps names to domains, as in {example}")
    for name, domain in (given or {}).items():
        if not (isinstance(name, str) and name.isidentifier() and isinstance(domain, kind)):
            raise UsageError(
                f"{argument} has {name!r}: {domain!r}, but takes names and domains, as in {example}"
            )
    return dict(given or {})


def _origin(scope: dict[str, Any]) -> str:
    """A package's files lie elsewhere once it is installed, so those go by the module's name."""
    file = scope.get("__file__")
    if not file or scope.get("__package__") or "-packages" in file:
        return str(scope.get("__name__", ""))
    return os.path.realpath(str(file))


def _decorator(
    support: Any, dtype: Any, limits: Iterable[Exclusion], **terms: Any
) -> Callable[[Subject], Subject]:
    if dtype is not None:  # a name, or the type of NumPy, torch or JAX
        dtype = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
        if dtype not in DTYPES:
            raise unknown("dtype", dtype, DTYPES)
    stated = tuple(limits) if isinstance(limits, Iterable) else (limits,)
    if not all(isinstance(entry, Exclusion) for entry in stated):
        raise UsageError('limits takes a list such as [distcheck.limit("rate > 1e6", "the reason")]')

    def declare(subject: Subject) -> Subject:
        if not (callable(subject) and hasattr(subject, "__name__")):
            raise UsageError(f"only a class or a function can be declared, not {subject!r}")
        frame = inspect.currentframe()
        while frame and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        scope = frame.f_globals if frame else {}
        said = Terms(subject.__name__, dtype=dtype, limits=stated, origin=_origin(scope), **terms)
        DECLARED.append(Declaration(subject, said, support, scope))
        return subject

    return declare


def declaration_of(subject: object) -> Declaration:
    for declaration in reversed(DECLARED):
        if declaration.subject is subject:
            return declaration
    raise UsageError(
        f"{getattr(subject, '__name__', None) or repr(subject)} is not declared: decorate it with "
        "@distcheck.implements, @distcheck.distribution or @distcheck.updates"
    )
