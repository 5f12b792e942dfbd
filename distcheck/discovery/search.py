"""Finds the candidates of a whole target, and drafts a declaration for each that is wanted."""

from collections import Counter, deque
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from distcheck.declare.loading import is_path
from distcheck.discovery.drafting import draft
from distcheck.discovery.identifying.suggestions import families_by_spelling
from distcheck.discovery.records import Candidate, Discovered, Survey
from distcheck.discovery.trying.probe import Explore, LeftOut, Probe
from distcheck.discovery.vocabulary import short_names
from distcheck.errors import UsageError
from distcheck.model.calls import CallFailed


def discover(explore: Explore, source: str, only: Collection[str], families: Collection[str]) -> Discovered:
    """Draft declarations for a module, a package or a file or, if `source` is empty, for the objects given.

    `only` names the candidates to try, if not all. So does `families`, if each of its names is a candidate's.
    """
    left_out: dict[str, str] = {}
    surveys = [*_surveys(explore, source, left_out, walks=not only)]
    found = _with_distinct_names(surveys)
    own_names = {name for each, _ in found for name in short_names(each.name)} | {*left_out}
    wanted = {*only} or ({*families} if own_names.issuperset(families) else set())
    if wanted:
        found = [(each, survey) for each, survey in found if short_names(each.name) & wanted]
        left_out = {name: why for name, why in left_out.items() if name in wanted}
    drafts, is_package = [], surveys[0].is_package
    for candidate, survey in found:
        try:
            with np.errstate(all="ignore"):
                drafts.append(draft(Probe(explore, candidate, survey, is_package)))
        except LeftOut as why:
            left_out[candidate.name] = str(why).rstrip(".")
    return Discovered(tuple(drafts), dict(sorted(left_out.items())), is_package)


def _surveys(explore: Explore, source: str, left_out: dict[str, str], walks: bool) -> Iterator[Survey]:
    """The target's own survey and, if it `walks`, those of its modules. One that fails costs only itself."""
    waiting, spellings = deque([source]), frozenset(families_by_spelling())
    while waiting:
        module = waiting.popleft()
        try:
            survey: Survey = explore("survey", module, spellings)
        except (UsageError, CallFailed) as error:
            if module == source:
                raise
            why = " ".join(str(error).split()).removeprefix(f"cannot import {module}: ")
            left_out[module] = f"it cannot be imported: {why}"
            continue
        left_out |= survey.left_out
        waiting += survey.submodules if walks else ()
        yield survey


def _with_distinct_names(surveys: list[Survey]) -> list[tuple[Candidate, Survey]]:
    """Each candidate once, from the outermost module that has it. Namesakes get their module's name too."""
    first: dict[tuple[str, ...], tuple[Candidate, Survey]] = {}
    for survey in surveys:
        for candidate in survey.candidates:
            first.setdefault(
                candidate.identity or (candidate.name, repr(candidate.place)), (candidate, survey)
            )
    times, taken, found = Counter(each.name for each, _ in first.values()), set(), []
    for candidate, survey in first.values():
        name, module = candidate.name, candidate.place.module
        if times[name] > 1 and survey is not surveys[0] and not is_path(module):
            name = f"{module.rpartition('.')[2]}.{name}"
            name = f"{module}.{candidate.name}" if name in taken else name
        if name in taken:  # A class and a group of functions in one module have the same name.
            name = f"{name}(functions)"
        taken.add(name)
        found.append((replace(candidate, name=name), survey))
    return found
