"""Searches the readings of a candidate for the one that its values bear out.

Values outrank the name of a class, since a name such as "Pareto" stands for several laws. The name of a
parameter outranks the values only where it has a single meaning, as a `scale` has in an exponential law.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from distcheck.catalog.family import BUILT_IN
from distcheck.discovery.identifying import agreement
from distcheck.discovery.identifying.readings import STANDARD, Reading, forms_of, readings
from distcheck.discovery.identifying.suggestions import named_family, suggested
from distcheck.discovery.identifying.usage import COMMON, MEANINGS, OWN_MEANINGS
from distcheck.discovery.trying.code import Code
from distcheck.discovery.vocabulary import spelling
from distcheck.domains import Params
from distcheck.model.methods import METHODS

NAMED_READINGS, COMMON_READINGS = 400, 16
"""How many readings are tried of a family that the name suggests, and of any other."""
SECOND_SEARCH_SHARE = 8
"""If one method matches no reading, it may be the faulty one. The others then get this many times fewer."""
VOTING_DRAWS = 2000
CLEARLY_NEARER = 0.3
"""A later reading wins if the draws are nearer to it by this share of what chance allows."""


class Match(NamedTuple):
    reading: Reading
    evidence: tuple[str, ...]
    """The methods that agree with it. There are none if it rests on names."""
    doubt: str = ""


def _agrees(
    code: Code, method: str, reading: Reading, sets: Sequence[Params], draws: int = VOTING_DRAWS
) -> bool:
    """Whether a method agrees at all sets, or at all but one of several, where it may have a fault."""
    allowed = 1 if len(sets) > 3 else 0
    for params in sets:
        allowed -= not agreement.agrees(code, method, reading.law(params), params, draws)
        if allowed < 0:
            return False
    return True


def _candidates(code: Code, families: Sequence[str], names: Sequence[str], most: int) -> Iterator[Reading]:
    for family in families:
        if BUILT_IN[family].discrete == code.discrete:
            yield from readings(
                family, names, max(most // (SECOND_SEARCH_SHARE if BUILT_IN[family].costly else 1), 1)
            )


def _by_values(
    code: Code, sets: Sequence[Params], families: Sequence[str], most: int, needs_a_majority: bool
) -> Match | None:
    stating = code.stating()
    found: list[Match] = []
    for index, method in enumerate(stating):
        if any(method in match.evidence for match in found):
            continue
        for reading in _candidates(code, families, [*sets[0]], most // (SECOND_SEARCH_SHARE if index else 1)):
            if _agrees(code, method, reading, sets):
                found.append(Match(reading, tuple(m for m in stating if _agrees(code, m, reading, sets))))
                break
    if not found:
        return None
    if len(found[0].evidence) == len(stating):
        return found[0]
    # The methods disagree, so some are wrong. The reading that most of them share decides which.
    voters = [method for method in ("sample", "mean", "variance") if code.call(method)]
    best = max(
        (
            Match(reading, (*evidence, *(m for m in voters if _agrees(code, m, reading, sets))))
            for reading, evidence, _ in found
        ),
        key=lambda match: len(match.evidence),
    )
    margin = 2 * len(best.evidence) - len(stating) - len(voters)
    return best if margin >= needs_a_majority else None


def _by_draws(code: Code, sets: Sequence[Params], families: Sequence[str]) -> Match | None:
    """Draws tell laws apart only roughly, so every reading is tried and the nearest is taken."""
    best, least = None, float("inf")
    for reading in _candidates(code, families, [*sets[0]], NAMED_READINGS // 2):
        if _agrees(code, "sample", reading, sets, agreement.DRAWS):
            laws = [(reading.law(params), code.draws(params, agreement.DRAWS)) for params in sets]
            mean = sum(min(agreement.distance(law, draws), 2) if law else 2 for law, draws in laws) / len(
                sets
            )
            if mean < least - CLEARLY_NEARER:
                best, least = Match(reading, ("sample",)), mean
    return best


def _is_redefined(name: str, doc: str) -> bool:
    """Whether the documentation gives a parameter another meaning, as in "scale: the rate of events"."""
    other = OWN_MEANINGS.get(spelling(name))
    said = rf"\b{re.escape(name)}\b\W*(\([^)]*\)|float[^\n]*\n|is|acts as|means)?\W*(the |an? )?({other})\b"
    return bool(other and re.search(said, re.sub(r"\([^()]*,[^()]*\)", "", doc), re.IGNORECASE))


def _by_names(family: str, names: Sequence[str], doc: str) -> Reading | None:
    """The reading that the names of the parameters dictate, if each has a single meaning in the family."""
    filled = {
        slot: (name, meanings[spelling(name)])
        for slot, meanings in MEANINGS.get(family, {}).items()
        for name in names
        if spelling(name) in meanings and not _is_redefined(name, doc)
    }
    form = forms_of(family)[0] if family in MEANINGS else None
    if form and len(filled) == len(names) and all(slot in filled or slot in STANDARD for slot in form.slots):
        return Reading(form, filled)
    return None


def _held_to_names(match: Match, family: str | None, doc: str) -> Match:
    """The match, corrected where it has a parameter act otherwise than its name says."""
    reading = match.reading
    if not (family == reading.form.family and reading.form.is_own and family in MEANINGS):
        return match
    filled = dict(reading.filled)
    for slot, (name, _) in reading.filled.items():
        meaning = MEANINGS[family].get(slot, {}).get(spelling(name))
        if meaning and not _is_redefined(name, doc):
            filled[slot] = name, meaning
    named = _by_names(family, [name for name, _ in filled.values()], doc) or Reading(reading.form, filled)
    if named.reference == reading.reference:
        return match
    return Match(
        named, (), f"Its values are those of {reading.reference}, but the names of its parameters decide."
    )


def named_match(code: Code, sets: Sequence[Params]) -> Match | None:
    """The reading that the candidate's values bear out, among the families that its name suggests."""
    candidate = code.probe.candidate
    families = suggested(candidate.name)
    if code.stating():
        match = _by_values(code, sets, families, NAMED_READINGS, needs_a_majority=False)
    else:
        match = _by_draws(code, sets, families) if code.call("sample") else None
    return match and _held_to_names(match, named_family(candidate.name), candidate.doc)


def common_match(code: Code, sets: Sequence[Params]) -> Match | None:
    """The same among the most common families. Draws and quantiles of counts are too rough to tell those."""
    roles = {METHODS[method].role for method in code.stating()}
    if not roles or (code.discrete and roles == {"quantile"}):
        return None
    families = [family for family in COMMON if family not in suggested(code.probe.candidate.name)]
    return _by_values(code, sets, families, COMMON_READINGS, needs_a_majority=True)


def match_by_names(code: Code, sets: Sequence[Params]) -> Match | None:
    """For code that has no method which fixes its law exactly, the law that all of its names agree on."""
    candidate = code.probe.candidate
    family = named_family(candidate.name)
    if family is None or code.stating() or code.shown_discrete not in (None, BUILT_IN[family].discrete):
        return None
    reading = _by_names(family, [*sets[0]], candidate.doc)
    # Optional arguments that we leave alone may give the law another location or scale.
    if reading is None or len(reading.filled) < len(reading.form.slots):
        return None
    return Match(reading, (), "No values bear this out: it rests on its name and those of its parameters.")
