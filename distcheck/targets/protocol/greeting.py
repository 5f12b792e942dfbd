"""Reads the greeting of the line protocol: the first lines that a program prints, up to "ready".

In them the program declares what it implements and what it promises, much as decorators do for Python code.
For example, "implements MyGamma Gamma cdf sample" offers two methods of the catalog's Gamma family. Each line
adds to a `Greeting`. docs/other-languages.md describes them all.
"""

from __future__ import annotations

import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import IO

from distcheck.catalog import Multivariate
from distcheck.catalog.family import family_named
from distcheck.catalog.references import parsed
from distcheck.declare.decorators import limit, stated_conventions
from distcheck.declare.validation import narrowed
from distcheck.domains import DTYPES, Count, Domain, Positive, Support
from distcheck.errors import UsageError, unknown
from distcheck.model.implementation import OF_POINTS, Exclusion, Implementation
from distcheck.model.methods import BY_LABEL
from distcheck.search.space import Space
from distcheck.targets.protocol import expressions, spelling
from distcheck.targets.protocol.calls import OTHER
from distcheck.targets.protocol.lines import Nonsense, quote, read_words

GREETING_LINES = 1000
"""The most lines in a greeting, so that a program which prints without end is refused."""
VERSION_1_LINES = {"version": "PACKAGE VERSION", "implements": "NAME FAMILY METHOD...", "ready": ""}
LINES = {
    "1": VERSION_1_LINES,
    "2": VERSION_1_LINES
    | {
        "distribution": "NAME METHOD...",
        "parameter": "NAME PARAMETER RANGE",
        "support": "NAME SUPPORT",
        "reference": "NAME EXPRESSION",
        "limit": "NAME [METHOD...] where CONDITION: REASON",
        "accuracy": "NAME METHOD ERROR",
        "quantiles": "NAME ROUNDING",
        "dtype": "NAME DTYPE",
        "memoryless": "NAME",
        "spell": "NAME METHOD TEMPLATE",
        "has": "NAME [REASON]",
        "note": "TEXT",
    },
}
"""For each version of the protocol, the form of a line by its first word."""
PROTOCOL_METHODS = [
    label
    for label, method in BY_LABEL.items()
    if method.role not in ("grad", "update", "fit") and not (method.parts or method.argument)
]
"""The methods that the protocol has a request for. It carries only numbers, and one for each argument."""
RESERVED = {*OF_POINTS, *expressions.CONSTANTS, "np", "size", "seed", "dim", "pattern"}
RESERVED |= {"dist", "other", "prior", "rng", "dims", "value", "ask", "program", "numbers"}
"""Names that expressions, templates, the search or reproducers have a use for."""


@dataclass(frozen=True)
class Greeting:
    """All that a program has declared. Its collections are filled as the lines are read."""

    name: str
    dtype: str
    versions: dict[str, str] = field(default_factory=dict)
    implementations: dict[str, Implementation] = field(default_factory=dict)
    """A template here is how the program spells a call. It is only ever shown, and may be empty."""
    words: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each implementation, the program's word for each method, such as "pmf" for the method "pdf"."""
    members: dict[str, str] = field(default_factory=dict)
    """Distributions that the library has, each with the reason to give if it is not audited."""
    notes: list[str] = field(default_factory=list)


def parameters_of(implementation: Implementation) -> Mapping[str, Domain]:
    """The parameters that a request carries, in order."""
    return (
        family_named(implementation.family, built_in=True).parameters
        if implementation.family
        else implementation.domains
    )


def read_greeting(stream: IO[bytes]) -> Greeting:
    """Read the greeting. Raises Nonsense, EOFError, or UsageError for a declaration that is wrong."""
    words = read_words(stream)
    match words:
        case ["distcheck", version, name, dtype]:
            if version not in LINES:
                raise Nonsense(f"speaks version {quote(version)} of the protocol, not {' or '.join(LINES)}")
            greeting = Greeting(name, _dtype(dtype))
        case _:
            raise Nonsense(f"began with {quote(' '.join(words))}, not 'distcheck 2 NAME DTYPE'")
    for _ in range(GREETING_LINES - 1):
        words = read_words(stream)
        if words == ["ready"]:
            return _validated(greeting)
        line, kind = quote(" ".join(words)), "".join(words[:1])
        if kind not in LINES["2"]:  # The latest version has every kind of line.
            raise Nonsense(f"greeted with {line}, but a line starts with one of {', '.join(LINES[version])}")
        if kind not in LINES[version]:
            raise Nonsense(f"greeted with {line}, which needs 'distcheck 2' in the first line")
        try:
            understood = _apply_line(greeting, words)
        except UsageError as error:
            raise UsageError(f"in its line {line}: {error}") from None
        if not understood:
            form = f"{kind} {LINES[version][kind]}".strip()
            raise Nonsense(f"greeted with {line}, not {form!r}")
    raise Nonsense(f"was not ready after {GREETING_LINES} lines")


def _validated(greeting: Greeting) -> Greeting:
    for name, implementation in greeting.implementations.items():
        reference = implementation.reference
        has_a_law = reference and parsed(reference, implementation.domains).kind == "law"
        if not (implementation.family or implementation.support or has_a_law):
            raise UsageError(f"{name} is outside the catalog, so it needs a line 'support {name} SUPPORT'")
    return greeting


def _apply_line(greeting: Greeting, words: list[str]) -> bool:
    """Add one line to the greeting. False if it is not of the form that its first word calls for."""
    match words:
        case ["version", package, *version] if version:
            greeting.versions[package] = " ".join(version)
        case ["implements", name, family, *methods] if methods:
            _add_implementation(greeting, name, family_named(family).__name__, methods)
        case ["distribution", name, *methods] if methods:
            _add_implementation(greeting, name, None, methods)
        case ["has", name, *reason]:
            greeting.members[name] = " ".join(reason)
        case ["note", *text] if text:
            greeting.notes.append(" ".join(text))
        case [kind, name, *rest] if kind not in (*VERSION_1_LINES, "distribution"):
            # All other lines say more about an implementation that has been declared.
            if name not in greeting.implementations:
                raise UsageError(f"no earlier 'implements' or 'distribution' line has the name {name!r}")
            amended = _amended(greeting.implementations[name], [kind, *rest])
            if not amended:
                return False
            greeting.implementations[name] = amended
        case _:
            return False
    return True


def _add_implementation(greeting: Greeting, name: str, family: str | None, labels: list[str]) -> None:
    if name in greeting.implementations:
        raise UsageError(f"there are two implementations named {name!r}")
    words = greeting.words[name] = {_method(label): label for label in labels}
    greeting.implementations[name] = Implementation(
        name, family, dict.fromkeys(words, ""), dtype=greeting.dtype
    )


def _amended(declared: Implementation, words: list[str]) -> Implementation | None:
    """The record with one more declaration, or None if the words are not of the right form."""
    match words:
        case ["parameter", name, *text] if text:
            return replace(
                declared, domains={**declared.domains, name: _domain(declared, name, " ".join(text))}
            )
        case ["support", *text] if text:
            if declared.family:
                raise UsageError(f"the catalog sets the support of {declared.family}: state a limit instead")
            declared = replace(declared, support=" ".join(text))
            _example_support(declared)  # A wrong expression is refused now, while we can quote its line.
            return declared
        case ["reference", *text] if text:
            if declared.family:
                raise UsageError(f"the catalog has the reference of {declared.family}: leave this line out")
            parsed(
                " ".join(text), declared.domains
            )  # A wrong expression is refused while we can quote its line.
            return replace(declared, reference=" ".join(text))
        case ["limit", *text] if parts := re.fullmatch(r"(.*?)\bwhere ([^:]+): ?(.+)", " ".join(text)):
            return replace(declared, limits=(*declared.limits, _limit(declared, *parts.groups())))
        case ["accuracy", label, error]:
            stated = stated_conventions({label: _number(error)}, declared.quantiles)["accuracy"]
            return replace(declared, accuracy={**declared.accuracy, **stated})
        case ["quantiles", rounding]:
            return replace(declared, quantiles=stated_conventions({}, rounding)["quantiles"])
        case ["dtype", dtype]:
            return replace(declared, dtype=_dtype(dtype))
        case ["memoryless"]:
            return replace(declared, memoryless=True)
        case ["spell", label, *text] if text:
            method = _method(label)
            if method not in declared.templates:
                raise UsageError(f"{declared.name} does not list {label} among its methods")
            template = spelling.validated_template(" ".join(text), method, parameters_of(declared))
            return replace(declared, templates={**declared.templates, method: template})
    return None


def _example_support(declared: Implementation) -> Support:
    return expressions.support(str(declared.support), Space(declared.domains, declared.dtype).example())


def _domain(declared: Implementation, name: str, text: str) -> Domain:
    """The range of a parameter. For a family of the catalog, it can only replace that of a known one."""
    if name in declared.domains:
        raise UsageError(f"{name} has a range already")
    if declared.family:
        given = expressions.domain(text)
        found = narrowed(name, parameters_of(declared), given)
        # Typed languages often take as an integer what the catalog has as any positive number.
        return given if isinstance(given, Count) and isinstance(found, Positive) else found
    taken = keyword.iskeyword(name) or name in RESERVED or name.startswith(OTHER)
    if taken or not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise UsageError(f"a parameter cannot be called {name!r}: choose another name, in letters and digits")
    if declared.support or declared.reference:
        raise UsageError(f"parameters come before the {'support' if declared.support else 'reference'}")
    return expressions.domain(text)


def _limit(declared: Implementation, labels: str, when: str, reason: str) -> Exclusion:
    """A documented limit. Its condition may name the parameters, `outside`, `edge`, and a scalar `x`."""
    if declared.family:
        vectors = issubclass(family_named(declared.family, built_in=True), Multivariate)
    elif declared.support:
        vectors = bool(_example_support(declared).event)
    elif declared.reference:
        vectors = False
    else:
        raise UsageError("limits come after the support")
    names = expressions.kinds(parameters_of(declared))
    names["outside"] = names["edge"] = "condition"
    if not vectors:
        names["x"] = "number"
    return limit(expressions.condition(when, names), reason, map(_method, labels.split()))


def _method(label: str) -> str:
    if label not in PROTOCOL_METHODS:
        raise unknown("method", label, PROTOCOL_METHODS)
    return BY_LABEL[label].name


def _dtype(name: str) -> str:
    if name not in DTYPES:
        raise unknown("dtype", name, DTYPES)
    return name


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise UsageError(f"{text!r} is not a number") from None
