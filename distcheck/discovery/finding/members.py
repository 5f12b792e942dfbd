"""Tells by names and signatures which members of a class, an object or a module are a distribution's."""

from __future__ import annotations

import inspect
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from distcheck.declare.inspection import VALUES
from distcheck.discovery import vocabulary as words
from distcheck.discovery.finding.signatures import arguments_of, documented_arguments
from distcheck.discovery.records import Argument, Member
from distcheck.discovery.vocabulary import spelling, words_of
from distcheck.model.methods import METHODS, POINTWISE

SHORTEST_STEM = 3
"""A shorter rest of a function's name is taken for a family only if the catalog knows it."""


def bare_spelling(name: str) -> str:
    """The spelling of a member's name, without a verb such as "compute" in front."""
    parts = words_of(name)
    return "".join(parts[1:] if len(parts) > 1 and parts[0] in words.VERBS else parts)


def family_spelling(name: str) -> str:
    """The spelling of a distribution's name, without words such as "distribution"."""
    return "".join(word for word in words_of(name) if word not in words.FILLERS)


def _member(owner: Any, name: str, method: str, ambiguous: bool = False) -> Member | None:
    """The record of a member, or None if it cannot be that method. This runs none of the owner's code."""
    static = inspect.getattr_static(owner, name, None)
    is_wrapped = isinstance(static, classmethod | staticmethod)
    if not (callable(static) or is_wrapped):
        is_value = hasattr(static, "__get__") and not inspect.ismodule(owner)
        return Member(method, name, None, ambiguous) if is_value and method in VALUES else None
    if isinstance(static, type) or (method == "fit" and not is_wrapped):
        return None
    function = getattr(owner, name)
    arguments = arguments_of(function)
    if arguments is None:
        unnamed = (
            () if method in VALUES else (Argument("n" if method == "sample" else "x", by_keyword=False),)
        )
        arguments = () if method in VALUES else documented_arguments(function) or unnamed
    elif isinstance(owner, type) and not is_wrapped and hasattr(static, "__get__"):
        arguments = arguments[1:]
    if any(each.required and not may_be_a_number(each) for each in arguments):
        return None
    if method in POINTWISE and not arguments:
        return None
    return Member(method, name, arguments, ambiguous)


def may_be_a_number(argument: Argument) -> bool:
    return spelling(argument.name) not in words.NOT_NUMBERS and argument.annotation not in ("str", "Path")


def methods_of(owner: Any, names: Collection[str]) -> tuple[Member, ...]:
    """Those of the members that have the name of a method, such as `cdf` or `computeCDF`."""
    found = []
    for name in names:
        bare = bare_spelling(name)
        method = words.METHOD_NAMES.get(bare) or words.AMBIGUOUS_NAMES.get(bare)
        if name.lower() in names:
            method = words.CAPITALISED.get(name, method)
        if method and (member := _member(owner, name, method, ambiguous=bare not in words.METHOD_NAMES)):
            found.append(member)
    # Where two members stand for one method, the one that has our own name for it is tried first.
    return tuple(sorted(found, key=lambda each: (each.ambiguous, bare_spelling(each.name) != each.method)))


def are_a_distribution(members: Collection[Member], is_named_so: bool) -> bool:
    """Whether the members are enough to take their owner for a distribution, and so to call them.

    `is_named_so` says that the owner has the name of a family, or calls itself a distribution.
    """
    sure = [member for member in members if not member.ambiguous]
    roles = {METHODS[member.method].role for member in sure}
    stating = roles & {"density", "tail", "quantile", "sampler"}
    if is_named_so and (stating or {"mean", "variance"} <= {member.method for member in sure}):
        return True
    if len(stating) > 1 and stating != {"quantile", "sampler"}:
        return any(map(_takes_a_point, sure)) or len(roles) > 2
    unmistakable = [member for member in sure if words.UNMISTAKABLE.search(bare_spelling(member.name))]
    return any(len(roles) > 1 or _takes_a_point(each) or each.method == "sample" for each in unmistakable)


def _takes_a_point(member: Member) -> bool:
    names = (spelling(argument.name) for argument in member.arguments or ())
    return member.method in POINTWISE and any(name in words.POINTS for name in names)


def _readings(name: str, families: Collection[str]) -> Iterator[tuple[str, str, bool]]:
    """Each way to read a function's name as a family and a method, and whether that method is in doubt."""
    parts = words_of(name)
    if len(parts) > 1 and parts[0] in words.VERBS:
        parts = parts[1:]
    for length in range(len(parts) - 1, 0, -1):  # "weibull_log_pdf" is no pdf of a "weibull_log".
        for affix, stem in ((parts[-length:], parts[:-length]), (parts[:length], parts[length:])):
            if method := words.METHOD_NAMES.get("".join(affix)):
                if stem[0] == "log" and "".join(stem[1:]) in families and f"log{method}" in METHODS:
                    # "log_normal_pdf" may be the log of the one or the density of the other.
                    yield "_".join(stem), method, True
                elif "".join(stem) not in ("log", "inverse", "inv", "standard"):
                    yield "_".join(stem), method, False
    whole = "".join(parts)
    for word, method in (*words.METHOD_NAMES.items(), ("inv", "ppf")):
        for rest in (whole.removesuffix(word), whole.removeprefix(word) if word == "rand" else whole):
            if rest != whole and rest in families:
                yield rest, method, False
    if name[0] in words.LETTERS and len(name) > 1:
        yield name[1:].lstrip("_"), words.LETTERS[name[0]], False


def groups_of(
    owner: Any, names: Iterable[str], families: Collection[str], are_samplers: bool
) -> dict[str, tuple[Member, ...]]:
    """The groups of functions that share the name of a family, such as `pweibull` and `qweibull`.

    A function that has only the name of a family is its sampler if it takes a size or a generator, or if
    `are_samplers` says that the owner is a collection of samplers.
    """
    groups: dict[str, list[Member]] = {}
    for name in names:
        if bare_spelling(name) in words.METHOD_NAMES:
            continue
        is_family = family_spelling(name) in families
        stem, method, ambiguous = next(_readings(name, families), ("", "", False))
        if is_family and not (family_spelling(stem) in families and name[1:] != stem):
            sampler = _member(owner, name, "sample")
            if sampler and (are_samplers or _takes_a_size_or_a_generator(sampler)):
                groups.setdefault(name, []).append(sampler)
                continue
        member = _member(owner, name, method, ambiguous) if stem else None
        if member and member.arguments is not None:
            group = groups.setdefault(stem, [])
            # A second sampler is other code, such as another algorithm, and gets an audit of its own.
            if any(other.method == method == "sample" for other in group):
                group = groups.setdefault(name, [])
            group.append(member)
    return {
        stem: tuple(_settled(members))
        for stem, members in groups.items()
        if _is_a_group(stem, members, family_spelling(stem) in families)
    }


def _settled(members: list[Member]) -> Iterator[Member]:
    """Several functions of a "log_normal" are those of a log-normal law, and no logs of a normal one's."""
    return (replace(member, ambiguous=member.ambiguous and len(members) == 1) for member in members)


def _takes_a_size_or_a_generator(member: Member) -> bool:
    names = [spelling(argument.name) for argument in member.arguments or ()]
    return any(name in words.SIZES | words.GENERATORS | words.SEEDS for name in names)


def _takes_a_count_of_draws(member: Member) -> bool:
    return _takes_a_size_or_a_generator(member) or any(each.name == "n" for each in member.arguments or ())


def _is_a_group(stem: str, members: list[Member], is_family: bool) -> bool:
    if not is_family and len(stem) < SHORTEST_STEM:
        return False
    lettered = [member for member in members if member.name[1:].lstrip("_") == stem]
    if len(lettered) == len(members):
        # Many words begin with one of R's letters, as "print" does, and a few pair up, as "rate" and "date".
        pointwise = [member for member in members if member.method != "sample"]
        begin_with_points = all(
            spelling(m.arguments[0].name) in ("x", "q", "p", "k", "u") for m in pointwise if m.arguments
        )
        draw = all(_takes_a_count_of_draws(member) for member in members if member.method == "sample")
        return begin_with_points and (is_family or (len(members) > 1 and draw))
    if is_family:
        return are_a_distribution(members, is_named_so=True)
    names = [
        "".join(word for word in words_of(member.name) if word not in stem.split("_")) for member in members
    ]
    return are_a_distribution([replace(m, name=name) for m, name in zip(members, names, strict=True)], False)


def may_name_a_method(name: str, families: Collection[str]) -> bool:
    """Whether a definition of this name is reason enough to import its module."""
    if family_spelling(name) in families or words.METHOD_NAMES.get(bare_spelling(name)) in POINTWISE:
        return True
    return any(
        family_spelling(stem) in families or (method in POINTWISE and (name[1:] != stem or name[0] == "q"))
        for stem, method, _ in _readings(name, families)
    )
