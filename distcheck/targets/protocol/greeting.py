"""The greeting of the line protocol, in which a program declares what it implements and what it promises."""

from __future__ import annotations

import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import IO

from distcheck.catalog import FAMILIES, Multivariate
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
FIRST_LINES = {"version": "PACKAGE VERSION", "implements": "NAME FAMILY METHOD...", "ready": ""}
LINES = {
    "1": FIRST_LINES,
    "2": FIRST_LINES
    | {
        "distribution": "NAME METHOD...",
        "parameter": "NAME PARAMETER RANGE",
        "support": "NAME SUPPORT",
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
SPOKEN = [label for label, method in BY_LABEL.items() if method.role not in ("grad", "update")]
"""The methods that the protocol has a request for."""
RESERVED = {*OF_POINTS, *expressions.CONSTANTS, "np", "size", "seed", "dim", "pattern"}
RESERVED |= {"dist", "other", "prior", "rng", "dims", "value", "ask", "program", "numbers"}
"""Names that expressions, templates, the search or reproducers have a use for."""


@dataclass(frozen=True)
class Greeting:
    name: str
    dtype: str
    versions: dict[str, str] = field(default_factory=dict)
    implementations: dict[str, Implementation] = field(default_factory=dict)
    """A template here is how the program spells a call. It is only ever shown, and may be empty."""
    words: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each implementation, the program's word for each method, which may be "pmf" where ours is "pdf"."""
    members: dict[str, str] = field(default_factory=dict)
    """Distributions that the library has, each with the reason to give if it is not audited."""
    notes: list[str] = field(default_factory=list)


def parameters_of(implementation: Implementation) -> Mapping[str, Domain]:
    """The parameters that a request carries, in order."""
    return FAMILIES[implementation.family].parameters if implementation.family else implementation.domains


def read_greeting(stream: IO[bytes]) -> Greeting:
    """Raises Nonsense, EOFError, or UsageError for a declaration that cannot be followed."""
    match words := read_words(stream):
        case ["distcheck", version, name, dtype]:
            if version not in LINES:
                raise Nonsense(f"speaks version {quote(version)} of the protocol, not {' or '.join(LINES)}")
            greeting = Greeting(name, _dtype(dtype))
        case _:
            raise Nonsense(f"began with {quote(' '.join(words))}, not 'distcheck 2 NAME DTYPE'")
    for _ in range(GREETING_LINES - 1):
        words = read_words(stream)
        if words == ["ready"]:
            return _completed(greeting)
        line, kind = quote(" ".join(words)), "".join(words[:1])
        if kind not in LINES["2"]:
            raise Nonsense(f"greeted with {line}, but a line starts with one of {', '.join(LINES[version])}")
        if kind not in LINES[version]:
            raise Nonsense(f"greeted with {line}, which needs 'distcheck 2' in the first line")
        try:
            understood = _enter(greeting, words)
        except UsageError as error:
            raise UsageError(f"in its line {line}: {error}") from None
        if not understood:
            raise Nonsense(f"greeted with {line}, not {f'{kind} {LINES[version][kind]}'.strip()!r}")
    raise Nonsense(f"was not ready after {GREETING_LINES} lines")


def _completed(greeting: Greeting) -> Greeting:
    for name, implementation in greeting.implementations.items():
        if not (implementation.family or implementation.support):
            raise UsageError(f"{name} is outside the catalog, so it needs a line 'support {name} SUPPORT'")
    return greeting


def _enter(greeting: Greeting, words: list[str]) -> bool:
    """Take in one line. False if it is not of the form that its first word calls for."""
    match words:
        case ["version", package, *version] if version:
            greeting.versions[package] = " ".join(version)
        case ["implements", name, family, *methods] if methods:
            if family not in FAMILIES:
                raise unknown("family", family, FAMILIES)
            _add(greeting, name, family, methods)
        case ["distribution", name, *methods] if methods:
            _add(greeting, name, None, methods)
        case ["has", name, *reason]:
            greeting.members[name] = " ".join(reason)
        case ["note", *text] if text:
            greeting.notes.append(" ".join(text))
        case [kind, name, *rest] if kind not in (*FIRST_LINES, "distribution"):
            if name not in greeting.implementations:
                raise UsageError(f"no earlier 'implements' or 'distribution' line has the name {name!r}")
            if not (amended := _amended(greeting.implementations[name], [kind, *rest])):
                return False
            greeting.implementations[name] = amended
        case _:
            return False
    return True


def _add(greeting: Greeting, name: str, family: str | None, labels: list[str]) -> None:
    if name in greeting.implementations:
        raise UsageError(f"there are two implementations named {name!r}")
    words = greeting.words[name] = {_method(label): label for label in labels}
    greeting.implementations[name] = Implementation(
        name, family, dict.fromkeys(words, ""), dtype=greeting.dtype
    )


def _amended(said: Implementation, words: list[str]) -> Implementation | None:
    """The record with one more declaration, or None if the words are not of the right form."""
    match words:
        case ["parameter", name, *text] if text:
            return replace(said, domains={**said.domains, name: _domain(said, name, " ".join(text))})
        case ["support", *text] if text:
            if said.family:
                raise UsageError(f"the catalog sets the support of {said.family}: state a limit instead")
            said = replace(said, support=" ".join(text))
            _example_support(said)  # A wrong expression is refused now, while we can quote its line.
            return said
        case ["limit", *text] if parts := re.fullmatch(r"(.*?)\bwhere ([^:]+): ?(.+)", " ".join(text)):
            return replace(said, limits=(*said.limits, _limit(said, *parts.groups())))
        case ["accuracy", label, error]:
            stated = stated_conventions({label: _number(error)}, said.quantiles)["accuracy"]
            return replace(said, accuracy={**said.accuracy, **stated})
        case ["quantiles", rounding]:
            return replace(said, quantiles=stated_conventions({}, rounding)["quantiles"])
        case ["dtype", dtype]:
            return replace(said, dtype=_dtype(dtype))
        case ["memoryless"]:
            return replace(said, memoryless=True)
        case ["spell", label, *text] if text:
            if (method := _method(label)) not in said.templates:
                raise UsageError(f"{said.name} does not list {label} among its methods")
            template = spelling.checked(" ".join(text), method, parameters_of(said))
            return replace(said, templates={**said.templates, method: template})
    return None


def _example_support(said: Implementation) -> Support:
    return expressions.support(str(said.support), Space(said.domains, said.dtype).example())


def _domain(said: Implementation, name: str, text: str) -> Domain:
    if name in said.domains:
        raise UsageError(f"{name} has a range already")
    if said.family:
        given = expressions.domain(text)
        found = narrowed(name, parameters_of(said), given)
        # Typed languages often take as an integer what the catalog has as any positive number.
        return given if isinstance(given, Count) and isinstance(found, Positive) else found
    taken = keyword.iskeyword(name) or name in RESERVED or name.startswith(OTHER)
    if taken or not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise UsageError(f"a parameter cannot be called {name!r}: choose another name, in letters and digits")
    if said.support:
        raise UsageError("parameters come before the support")
    return expressions.domain(text)


def _limit(said: Implementation, labels: str, when: str, reason: str) -> Exclusion:
    if said.family:
        vectors = issubclass(FAMILIES[said.family], Multivariate)
    elif said.support:
        vectors = bool(_example_support(said).event)
    else:
        raise UsageError("limits come after the support")
    names = expressions.sorts(parameters_of(said))
    names["outside"] = names["edge"] = "condition"
    if not vectors:
        names["x"] = "number"
    return limit(expressions.condition(when, names), reason, map(_method, labels.split()))


def _method(label: str) -> str:
    if label not in SPOKEN:
        raise unknown("method", label, SPOKEN)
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
