"""The decorators with which users say what their code implements.

A decorator returns its class or function unchanged. It checks the form of its arguments, and appends a
`Declaration` to DECLARED, where an audit of that module finds it. This module also runs in the worker
process, which cannot load the catalog of families, so `validation.py` checks names and ranges against that
later.
"""

from __future__ import annotations

import inspect
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from distcheck.domains import DTYPES, Count, Domain, Params, Scalar, Shaped, Support
from distcheck.errors import UsageError, unknown
from distcheck.libraries import adapter_for
from distcheck.libraries.templates import fill, names_in_braces
from distcheck.model.implementation import VALIDATED, Exclusion, Implementation
from distcheck.model.methods import BY_LABEL
from distcheck.model.spaces import as_support

Subject = TypeVar("Subject")
Methods = Iterable[str] | Mapping[str, "str | Callable[..., Any] | None"]


@dataclass(frozen=True)
class Declaration:
    """A user's live object, with the record of what was said about it. Only the record leaves the process."""

    subject: Any
    """The class or the function that was declared."""
    implementation: Implementation
    """The record. The source for its calls is added when the target is opened."""
    scope: dict[str, Any]
    """The globals of the module whose top level was running. Importing that module declares this again."""
    support_function: Callable[..., Support | Shaped] | None = None
    """The user's function from the parameters to the support, if the support is not fixed."""
    selected: tuple[str, ...] | None = None
    """The methods to judge, if not all."""
    mapped: Mapping[str, str | Callable[..., Any]] = field(default_factory=dict)
    """Maps our name for a method to the user's name, or to a function of the object and our arguments.

    For a posterior it holds the prior and the likelihood instead.
    """
    dropped: tuple[str, ...] = ()
    """The methods whose usual names mean something else in this code."""
    build: str | None = None
    """The template of the object, if the subject is not just called with the parameters by keyword.

    It is empty if the methods need no object.
    """
    discovered: bool = False
    """Whether discovery made it, and not a user."""

    @property
    def spells_out_calls(self) -> bool:
        """Whether it maps methods to templates, in which case no other method is looked for."""
        return any(map(_is_call, self.mapped.values()))

    @property
    def name(self) -> str:
        return self.implementation.name


@dataclass(frozen=True)
class Example:
    """What the catalog says about a declaration. A worker is sent this, since it cannot load the catalog."""

    params: Params
    """Ordinary parameters, at which the declared object can be built and inspected."""
    discrete: bool | None = None
    """None if only the declared support can tell."""
    known: tuple[str, ...] = ()
    """The constants that a conjugate update is given."""
    whole: tuple[str, ...] = ()
    """The parameters that are whole numbers."""


DECLARED: list[Declaration] = []
"""Every declaration that has been made in this process, in order."""
ROUNDINGS = {
    "up": "the least count at which the cdf reaches the level",
    "down": "the greatest count at which the cdf is at most the level",
    "outward": "rounded down below the median, and up above it",
}
"""The ways in which a discrete law may round its quantiles, as `quantiles=` names them."""
LOOSEST_ACCURACY = 0.1
"""The largest relative error that `accuracy=` may state."""
DATA_SETS = {"dataset": Count(1, 1000, 1, single=None)}
"""To the checks, a posterior is a family with this one parameter, which seeds the simulation of its data."""
PLACEHOLDERS = ("subject", "dist", "other", "x", "size", "rng", "dims", "at", "prior", "value")
"""The names in braces that stand for something other than a parameter in a call."""
SUPPORTS = "distcheck.interval(low, high), distcheck.integers(low, high), or a vector, a simplex or a sphere"


def implements(
    family: str,
    *,
    name: str | None = None,
    methods: Methods | None = None,
    ranges: Mapping[str, Domain] | None = None,
    dtype: Any = None,
    limits: Iterable[Exclusion] = (),
    accuracy: Mapping[str, float] | None = None,
    quantiles: str = "up",
    validates: bool = False,
) -> Callable[[Subject], Subject]:
    """Declare a class, or a function that returns a distribution, to be a family of the catalog.

    `ranges` says where parameters ordinarily lie, if not where the catalog has them. `methods` lists
    those to judge, or maps our names to theirs, to functions of the object and our arguments, or to None if
    the name means something else. `accuracy` has the stated relative error of approximate methods, and
    `quantiles` the rounding of those of counts.
    With `validates`, the code promises to raise or give NaN for invalid parameters, levels and points.
    """
    _require_name(family, 'implements("Gamma")')
    if isinstance(methods, Mapping) and any(map(_is_call, methods.values())):
        raise UsageError("only distcheck.distribution maps a method to a call: use it with reference=")
    domains, conventions = _domains(ranges, "ranges", Domain), stated_conventions(accuracy, quantiles)
    conventions["validates"] = _validated(validates)
    return _decorator(
        name, dtype, methods=methods, limits=limits, family=family, domains=domains, **conventions
    )


def distribution(
    params: Mapping[str, Domain] | None = None,
    support: Support | Shaped | Callable[..., Support | Shaped] | None = None,
    *,
    reference: str | None = None,
    name: str | None = None,
    build: str | None = None,
    methods: Methods | None = None,
    dtype: Any = None,
    limits: Iterable[Exclusion] = (),
    accuracy: Mapping[str, float] | None = None,
    quantiles: str = "up",
    memoryless: bool = False,
    validates: bool = False,
) -> Callable[[Subject], Subject]:
    """Declare a family outside the catalog, with the law that it should have if you can state it.

    `reference` is an expression in the parameters: the log density in x up to a constant, or a law such as
    "truncate(Gamma(k, 1), 0, top)", which needs no `support`. Without one, the methods judge each other.

    `support` may be a function of the parameters. A SciPy family, or a torch or NumPyro class, needs neither
    argument. The keywords are those of `implements`, and `build`. That is the call that makes the object, as
    in "{subject}({n}, {p})". A method may be mapped to such a call too, as in "{dist}.quantile({x})[0]".
    """
    if callable(params):
        raise UsageError(
            "distcheck.distribution needs parentheses: @distcheck.distribution(params=..., support=...)"
        )
    if not (support is None or as_support(support) or callable(support)):
        raise UsageError(
            f"support={support!r} is not a support: give {SUPPORTS}, "
            "or a function of the parameters that returns one"
        )
    if not (reference is None or (isinstance(reference, str) and reference.strip())):
        raise UsageError(
            f"reference={reference!r:.60} is no expression: give text, such as "
            'reference="-x / scale" or reference="Gamma(shape, 1 / scale)"'
        )
    domains = _domains(params, "params", (Scalar, Shaped))
    conventions = stated_conventions(accuracy, quantiles)
    return _decorator(
        name,
        dtype,
        build=_build(build, methods, domains),
        methods=methods,
        support=support,
        limits=limits,
        domains=domains,
        reference=reference or "",
        memoryless=memoryless,
        validates=_validated(validates),
        **conventions,
    )


def _is_call(theirs: object) -> bool:
    return isinstance(theirs, str) and bool(names_in_braces(theirs))


def _build(build: str | None, methods: Methods | None, params: Mapping[str, Domain]) -> str | None:
    """Check the calls that a declaration spells out, and return the template of its object."""
    mapped = methods if isinstance(methods, Mapping) else {}
    calls = {label: call for label, call in mapped.items() if isinstance(call, str) and _is_call(call)}
    if calls and (taken := [name for name in params if name in PLACEHOLDERS]):
        raise UsageError(f"{{{taken[0]}}} has its own meaning in a call: give that parameter another name")
    for label, call in calls.items():
        _check_call(f"the call of {label}", call, [*PLACEHOLDERS, *params])
    if build is not None:
        if not _is_call(build):
            raise UsageError(f'build={build!r:.60} is no call: give one such as "{{subject}}({{n}}, {{p}})"')
        _check_call("build", build, ["subject", *params])
        return build
    needs_an_object = len(calls) < len(mapped) or any("{dist}" in call for call in calls.values())
    return "" if calls and not needs_an_object else None


def _check_call(what: str, call: str, known: list[str]) -> None:
    for name in names_in_braces(call):
        if name not in known:
            raise unknown(f"name in braces in {what}", name, known)
    try:
        compile(fill(call, **{name: name for name in known}), "<call>", "eval")
    except (SyntaxError, ValueError):
        raise UsageError(f"{what} is no Python expression: {call!r:.80}") from None


def updates(
    pair: str,
    *,
    name: str | None = None,
    ranges: Mapping[str, Domain] | None = None,
    dtype: Any = None,
    limits: Iterable[Exclusion] = (),
) -> Callable[[Subject], Subject]:
    """Declare a function `(prior, data, **known)` that returns the posterior's parameters as a dict."""
    _require_name(pair, 'updates("Beta-Bernoulli")')
    return _decorator(name, dtype, limits=limits, pair=pair, domains=_domains(ranges, "ranges", Domain))


def posterior(
    *,
    prior: Any = None,
    likelihood: Callable[[Any], Any] | None = None,
    support: Support | Shaped | None = None,
    chain: bool = False,
    name: str | None = None,
    dtype: Any = None,
) -> Callable[[Subject], Subject]:
    """Declare a function from one observation to its posterior, which has a density, a sampler or both.

    `prior` is a distribution, and `likelihood` a function from the parameter to one. `support` is that of
    the parameter, if the prior does not state it. With `chain`, the draws are the states of a Markov chain,
    and need not be independent.
    """
    model = _model("posterior", prior, likelihood, support)
    if not isinstance(chain, bool):
        raise UsageError(f"chain={chain!r:.60} is neither True nor False")
    return _decorator(
        name, dtype, support=support, model=model, posterior=True, chain=chain, domains=DATA_SETS
    )


def kernel(
    *,
    prior: Any = None,
    likelihood: Callable[[Any], Any] | None = None,
    support: Support | Shaped | None = None,
    name: str | None = None,
    dtype: Any = None,
) -> Callable[[Subject], Subject]:
    """Declare `step(theta, data, rng)`, which returns the next theta and must leave the posterior invariant.

    The keywords are those of `posterior`.
    """
    model = _model("kernel", prior, likelihood, support)
    return _decorator(name, dtype, support=support, model=model, posterior=True, kernel=True)


def _model(decorator: str, prior: Any, likelihood: Any, support: Any) -> dict[str, Any]:
    """Check the arguments that describe a Bayesian model, and return its two distributions by name."""
    if prior is None or not callable(likelihood):
        raise UsageError(
            f"distcheck.{decorator} takes a distribution, and a function from the parameter to a "
            f"distribution, as in @distcheck.{decorator}(prior=stats.gamma(3), likelihood=stats.poisson)"
        )
    if support is not None and not as_support(support):
        raise UsageError(f"support={support!r} is not a support: give {SUPPORTS}")
    return {"prior": prior, "likelihood": likelihood}


def limit(when: str, reason: str, methods: str | Iterable[str] = ()) -> Exclusion:
    """A documented limit, beyond which nothing is judged: `limit("rate > 1e6", "the table ends there")`.

    `when` is a Python expression over the parameters, and over `x` if it leaves out only some points.
    In it, `outside` is true off the support, between counts too, and `edge` at the ends of a continuous one.
    """
    try:
        compile(when.strip(), "<limit>", "eval")
    except (SyntaxError, AttributeError, ValueError, RecursionError, MemoryError):
        raise UsageError(
            f'distcheck.limit takes an expression as text, such as "rate > 1e6", not {when!r}'
        ) from None
    names = [methods] if isinstance(methods, str) else list(methods)
    return Exclusion(when.strip(), str(reason), tuple(map(_method, names)))


def _method(label: str) -> str:
    if not isinstance(label, str) or label not in BY_LABEL:
        raise unknown("method", str(label), BY_LABEL)
    return BY_LABEL[label].name


def _methods(given: Methods | None) -> dict[str, Any]:
    """The fields of `Declaration` that `methods=` sets: `selected` for a list, or two others for a dict."""
    if given is None:
        return {}
    if not isinstance(given, Iterable):
        raise UsageError('methods takes a list such as ["cdf"], or a dict such as {"cdf": "getCDF"}')
    labels = [given] if isinstance(given, str) else list(given)
    names = [_method(label) for label in labels]
    if not names:
        raise UsageError("methods is empty: name at least one, or leave it out")
    if not isinstance(given, Mapping):
        return {"selected": tuple(names)}
    for label, theirs in given.items():
        if BY_LABEL[label].role in ("grad", "update"):
            raise UsageError(f"methods cannot map {label}, which is no method of a distribution")
        is_name = isinstance(theirs, str) and theirs.isidentifier()
        if not (theirs is None or callable(theirs) or is_name or _is_call(theirs)):
            raise UsageError(
                f"methods maps {label} to {theirs!r}: "
                "give a method's name, a call, a function, or None to leave it out"
            )
    pairs = dict(zip(names, given.values(), strict=True))
    return {
        "mapped": {name: theirs for name, theirs in pairs.items() if theirs is not None},
        "dropped": tuple(name for name, theirs in pairs.items() if theirs is None),
    }


def stated_conventions(accuracy: Mapping[str, float] | None, quantiles: str) -> dict[str, Any]:
    """Check the arguments `accuracy=` and `quantiles=`, and return them as fields of `Implementation`."""
    if not isinstance(accuracy or {}, Mapping):
        raise UsageError('accuracy maps methods to relative errors, as in accuracy={"ppf": 1e-4}')
    for label, error in (accuracy or {}).items():
        if BY_LABEL[_method(label)].role in ("sampler", "grad", "update"):
            raise UsageError(f"accuracy cannot be stated for {label}, only for a method that gives a value")
        if not (isinstance(error, numbers.Real) and 0 < float(error) <= LOOSEST_ACCURACY):
            raise UsageError(
                f"the accuracy of {label} is {error!r}: give a relative error up to {LOOSEST_ACCURACY}"
            )
    if not isinstance(quantiles, str) or quantiles not in ROUNDINGS:
        raise unknown("rounding of quantiles", str(quantiles), ROUNDINGS)
    stated = {_method(label): float(error) for label, error in (accuracy or {}).items()}
    return {"accuracy": stated, "quantiles": quantiles}


def _validated(validates: object) -> tuple[str, ...]:
    if not isinstance(validates, bool):
        raise UsageError(f"validates={validates!r:.60} is neither True nor False")
    return VALIDATED if validates else ()


def _require_name(name: object, example: str) -> None:
    if not isinstance(name, str):
        raise UsageError(f"give a name from the catalog as text, as in @distcheck.{example}")


def _domains(
    given: Mapping[str, Domain] | None, argument: str, kind: type | tuple[type, ...]
) -> dict[str, Domain]:
    """Check that the argument of this name maps parameters to ranges of the given kind, and copy it."""
    example = f'{argument}={{"rate": distcheck.positive(0.1, 100)}}'
    if not isinstance(given or {}, Mapping):
        raise UsageError(f"{argument} maps names to domains, as in {example}")
    for name, domain in (given or {}).items():
        if not (isinstance(name, str) and name.isidentifier() and isinstance(domain, kind)):
            raise UsageError(
                f"{argument} has {name!r}: {domain!r}, but takes names and domains, as in {example}"
            )
    return dict(given or {})


def origin_of(scope: dict[str, Any]) -> str:
    """Where a declaration was made. Installing a package moves its files, so its modules go by name."""
    file = scope.get("__file__")
    if not file or scope.get("__package__") or "-packages" in file:
        return str(scope.get("__name__", ""))
    return os.path.realpath(str(file))


def _decorator(
    name: str | None,
    dtype: Any,
    *,
    build: str | None = None,
    methods: Methods | None = None,
    support: Any = None,
    limits: Iterable[Exclusion] = (),
    model: Mapping[str, Any] | None = None,
    **fields: Any,
) -> Callable[[Subject], Subject]:
    """Check the arguments that the public decorators share, and return the function that declares.

    `model` has the prior and the likelihood of a posterior. `fields` go into the `Implementation` as they
    are.
    """
    if name is not None and not (isinstance(name, str) and name.strip()):
        raise UsageError(f"name={name!r} is no name: give text")
    chosen = {"mapped": model} if model else _methods(methods)
    if dtype is not None:  # It may be a name, or an array library's own type.
        dtype = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
        if dtype not in DTYPES:
            raise unknown("dtype", dtype, DTYPES)
    stated = tuple(limits) if isinstance(limits, Iterable) else (limits,)
    if not all(isinstance(entry, Exclusion) for entry in stated):
        raise UsageError('limits takes a list such as [distcheck.limit("rate > 1e6", "the reason")]')
    fixed = as_support(support)
    fields.update(dtype=dtype or "", limits=stated, support=fixed or "")

    def declare(subject: Subject) -> Subject:
        if not (callable(subject) or build is not None or adapter_for(subject)):
            raise UsageError(f"only a class or a function can be declared, not {subject!r}")
        called = name or getattr(subject, "__name__", None) or getattr(subject, "name", None)
        if not isinstance(called, str):
            raise UsageError(f"{subject!r:.60} has no name of its own: give one with name=")
        frame = inspect.currentframe()  # We look up the stack for the module whose top level is running.
        while frame and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        scope = frame.f_globals if frame else {}
        record = Implementation(called, declared=True, origin=origin_of(scope), **fields)
        support_function = None if fixed else support
        DECLARED.append(Declaration(subject, record, scope, support_function, build=build, **chosen))
        return subject

    return declare


def declaration_of(subject: object) -> Declaration:
    """The latest declaration of this very object. Raises UsageError if it has none."""
    for declaration in reversed(DECLARED):
        if declaration.subject is subject:
            return declaration
    raise UsageError(
        f"{getattr(subject, '__name__', None) or repr(subject)} is not declared: decorate it with "
        "@distcheck.implements, @distcheck.distribution, @distcheck.updates, @distcheck.posterior or "
        "@distcheck.kernel"
    )
