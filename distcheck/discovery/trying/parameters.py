"""Tells which arguments of a candidate are the parameters of its law, and proposes values to try for them.

A *choice* is a set of arguments that may be the parameters. A *setting* is a guess at the kind of each, such
as a probability or a count, with a few sets of ordinary values of those kinds.
"""

import itertools
import keyword
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from distcheck.declare.decorators import PLACEHOLDERS
from distcheck.discovery import vocabulary as words
from distcheck.discovery.finding.members import may_be_a_number
from distcheck.discovery.records import Argument, Candidate, Member
from distcheck.discovery.trying.probe import LeftOut
from distcheck.discovery.vocabulary import spelling, words_of
from distcheck.domains import Count, Params, Scalar
from distcheck.model.methods import METHODS, POINTWISE

MOST_PARAMETERS = 7
MOST_PACKED = 3
"""If a sequence holds the parameters and nothing says how many, up to so many are tried."""
SPANS = {
    "location": (0.3, 1.9),
    "scale": (0.6, 2.6),
    "shape": (2.2, 4.9),
    "probability": (0.15, 0.85),
    "count": (3, 12),
    "large count": (20, 40),
    "large shape": (5.2, 9.7),
    "lower": (0.3, 0.9),
    "middle": (1.2, 1.9),
    "upper": (2.6, 4.8),
}
"""The values that are tried for each kind. All are positive, since that is valid for most parameters."""
SHARES = (0.31, 0.93, 0.06, 0.67)
"""Where in its span a parameter lies, in each of the sets. Each parameter starts at another of these."""
OTHER_KINDS = ("count", "probability", "shape", "large count", "upper", "lower", "large shape", "middle")
"""The kinds that are tried for one parameter after another, if those that the names suggest do not work."""


@dataclass(frozen=True)
class Parameter:
    name: str
    """Its name in the declaration, which is the argument's unless that is reserved."""
    argument: Argument
    packed: bool = False
    """Whether it is an entry of a sequence that holds all the parameters."""


@dataclass(frozen=True)
class Setting:
    kinds: Mapping[str, str]
    sets: tuple[Params, ...]


def primary_member(candidate: Candidate) -> Member | None:
    """The member whose signature says what the parameters are. Names say more than `*params` does."""
    for methods in (POINTWISE, ("sample",), ("mean",)):
        members = [
            each for each in candidate.members if each.method in methods and each.arguments is not None
        ]
        if members:
            return min(members, key=lambda each: any(argument.variadic for argument in each.arguments or ()))
    return None


def _takes_two_coordinates(member: Member) -> bool:
    names = tuple(spelling(each.name) for each in (member.arguments or ())[:2])
    return METHODS[member.method].role in ("density", "tail") and names in words.COORDINATES


def point_of(member: Member, parameters: Sequence[str] = ()) -> Argument | None:
    """The argument that takes the points, which is not among the `parameters`."""
    arguments = member.arguments or ()
    others = [each for each in arguments if each.name not in parameters]
    if len(parameters) and others and (others[0].required or others[0] is arguments[0]):
        return others[0]
    return next((each for each in arguments if each.name == "x"), arguments[0] if arguments else None)


def size_of(member: Member, parameters: Sequence[str] | None, takes_a_count: bool = False) -> Argument | None:
    """The argument of a sampler that takes the number of draws, if any does.

    `parameters` is None if only this signature can tell them. An `n` is then taken for one of them if
    `takes_a_count` says that the family has a count.
    """
    arguments = [each for each in member.arguments or () if each.name not in (parameters or ())]
    by_name = {spelling(each.name): each for each in reversed(arguments)}
    is_as_in_r = (
        member.name[0] == "r" and arguments and arguments[0].name in ("n", "nn") and "size" in by_name
    )
    if is_as_in_r and by_name["size"].required:
        return arguments[0]
    if named := [by_name[name] for name in ("size", *sorted(words.SIZES)) if name in by_name]:
        return named[0]
    counts = [each for each in arguments if spelling(each.name) == "n"]
    if counts and (parameters is not None or not takes_a_count):
        return counts[0]
    if "shape" in by_name and (parameters is not None or by_name["shape"].default in ("tuple", "none")):
        return by_name["shape"]
    unexplained = [each for each in arguments if each.required and not is_random_source(each)]
    return unexplained[0] if parameters is not None and len(unexplained) == 1 else None


def is_random_source(argument: Argument) -> bool:
    return spelling(argument.name) in words.GENERATORS | words.SEEDS


def named_kind(name: str) -> str | None:
    """The kind of parameter that a name suggests, as a whole or by one of its words."""
    parts = [spelling(name), *(word.rstrip("0123456789") for word in reversed(words_of(name)))]
    return next((words.KINDS[part] for part in parts if part in words.KINDS), None)


def _may_vary(argument: Argument) -> bool:
    """Whether an optional argument may be a parameter of the law, and no option."""
    name = spelling(argument.name)
    if argument.default not in ("float", "int", "none") or not may_be_a_number(argument):
        return False
    if name in words.KINDS:
        return True
    if words.OPTIONS.search(name):
        return False
    return argument.default == "float" or named_kind(argument.name) not in (None, "count")


def _parameter(argument: Argument, packed: bool = False) -> Parameter:
    is_reserved = argument.name in PLACEHOLDERS or keyword.iskeyword(argument.name)
    return Parameter(argument.name + "_" * is_reserved, argument, packed)


def choices(candidate: Candidate, takes_a_count: bool) -> Iterator[tuple[Parameter, ...]]:
    """The sets of arguments that may be the parameters, with the likeliest first."""
    arguments, primary = [*(candidate.constructor or ())], primary_member(candidate)
    if any(map(_takes_two_coordinates, candidate.members)):
        raise LeftOut("it takes two coordinates, as a joint law does")
    if primary and primary.arguments:
        if primary.method == "sample":
            known = [each.name for each in arguments] or None
            skipped = size_of(primary, known, takes_a_count)
        else:
            skipped = point_of(primary) if METHODS[primary.method].role != "statistic" else None
        own = [each for each in primary.arguments if each is not skipped]
        # Where the constructor takes parameters, what else a method may take is an option.
        has_parameters = any(each.required or _may_vary(each) for each in arguments)
        arguments += [each for each in own if each.required or not has_parameters]
    arguments = [each for each in arguments if not is_random_source(each)]
    if any(spelling(each.name) in words.PACKED for each in arguments):
        yield from _packed_choices(candidate.packed_names)
        return
    for argument in arguments:
        if not argument.name.isidentifier() or (argument.required and not may_be_a_number(argument)):
            raise LeftOut(f"it needs {argument.name}, which is not a number")
    required = [each for each in arguments if each.required]
    if len(required) > MOST_PARAMETERS:
        raise LeftOut(f"it has more than {MOST_PARAMETERS} parameters")
    optional = [each for each in arguments if _may_vary(each)]
    # Optional arguments may be alternatives to each other, as a scale and a rate are. Those that belong
    # together usually stand side by side.
    for count in range(min(len(optional), MOST_PARAMETERS - len(required)), -1, -1):
        for start in range(len(optional) - count + 1 if count else 1):
            chosen = [*required, *optional[start : start + count]]
            yield tuple(_parameter(each) for each in arguments if each in chosen)


def _packed_choices(stated: tuple[str, ...] | None) -> Iterator[tuple[Parameter, ...]]:
    numbered = [tuple(f"theta{index + 1}" for index in range(count)) for count in range(MOST_PACKED + 1)]
    is_usable = stated is not None and all(name.isidentifier() for name in stated)
    for names in [stated] if stated is not None and is_usable else numbered:
        yield tuple(_parameter(Argument(name), packed=True) for name in names)


def _first_kind(parameter: Parameter) -> str:
    if parameter.argument.annotation == "int":
        return "large count" if parameter.argument.name == "N" else "count"
    return named_kind(parameter.argument.name) or "shape"


def _sets(kinds: Mapping[str, str], order: Sequence[str]) -> tuple[Params, ...]:
    """Sets of values. Parameters of one kind rise in the given order, since they may be ends of a range."""
    sets: list[Params] = [{} for _ in SHARES]
    for position, (name, kind) in enumerate(kinds.items()):
        alike = [other for other in order if kinds[other] == kind]
        low, high = SPANS[kind]
        part = (high - low) / (len(alike) * 1.5 - 0.5)
        for index, params in enumerate(sets):
            value = low + part * (1.5 * alike.index(name) + SHARES[(index + position) % len(SHARES)])
            params[name] = round(value) if "count" in kind else round(value, 3)
    return tuple(sets) if kinds else ({},)


def settings(parameters: Sequence[Parameter]) -> Iterator[Setting]:
    """The settings to try, beginning with the one that the names suggest."""
    first = {each.name: _first_kind(each) for each in parameters}
    names = [*first]
    changed = [first | {name: kind} for kind in OTHER_KINDS for name in names]
    all_counts = dict.fromkeys(names, "count")
    populations = [all_counts | {name: "large count"} for name in names]
    guesses = [(first, names), (first, names[::-1]), (first, [*names[:1], *names[:0:-1]])]
    guesses += [(kinds, names) for kinds in (*changed[: 3 * len(names)], *populations, all_counts)]
    guesses += [(kinds, names) for kinds in (dict.fromkeys(names, "probability"), *changed[3 * len(names) :])]
    for pair in itertools.permutations(names, 2):
        guesses.append((first | dict(zip(pair, ("count", "probability"), strict=True)), names))
    seen = []
    for kinds, order in guesses:
        if (sets := _sets(kinds, order)) not in seen:
            seen.append(sets)
            yield Setting(kinds, sets)


def setting_within(domains: Mapping[str, Scalar]) -> Setting:
    """Sets of values within ranges that are known already."""
    sets: list[Params] = [{} for _ in SHARES]
    for position, (name, domain) in enumerate(domains.items()):
        low = max(domain.low, domain.high / 8)  # Far from 0 and on one side of it, as the other settings are.
        for index, params in enumerate(sets):
            share = SHARES[(index + position) % len(SHARES)] * (0.9 - 0.03 * position)
            value = low * math.pow(domain.high / low, share) if low > 0 else domain.example
            params[name] = round(value) if isinstance(domain, Count) else round(value, 3)
    kinds = {name: "count" if isinstance(domain, Count) else "shape" for name, domain in domains.items()}
    return Setting(kinds, tuple(sets) if domains else ({},))
