"""Works out what a candidate is to be held to: a law that was recognised, or else its own other methods."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from distcheck.catalog.family import BUILT_IN
from distcheck.discovery.conventions import AT_POINTS, LawAt
from distcheck.discovery.identifying import agreement
from distcheck.discovery.identifying.matching import VOTING_DRAWS, Match
from distcheck.discovery.identifying.readings import Reading
from distcheck.discovery.trying import ranges as widening
from distcheck.discovery.trying.binding import FEW_DRAWS
from distcheck.discovery.trying.code import Code
from distcheck.discovery.trying.parameters import Setting, named_kind
from distcheck.discovery.trying.ranges import Range
from distcheck.discovery.trying.sketch import Sketch, sketch
from distcheck.discovery.trying.supports import HIGHEST, LOWEST, Ends, possible_ends
from distcheck.domains import Params, Scalar, Support
from distcheck.model.methods import DENSITIES, QUANTILES, TAILS
from distcheck.model.precision import Array

PLAUSIBLE_TOTALS = (0.02, 50)
"""A density whose total lies outside these is more likely misunderstood than wrongly normalised."""


@dataclass
class Understanding:
    """What a candidate is held to, and over which ranges."""

    code: Code
    sets: Sequence[Params]
    ranges: dict[str, Range]
    law_at: LawAt
    support: Support
    """The support at the first of the sets."""
    match: Match | None = None
    ends: Ends | None = None
    """The support that was found by trying, if there is no match."""
    doubts: list[str] = field(default_factory=list)


def is_refused(code: Code, params: Params, x: Sequence[float]) -> bool:
    """Whether the code calls these parameters invalid, by an exception or by NaN from every method."""
    if any(code.refuses(method, params, x) for method in AT_POINTS):
        return True
    outcomes = [code.attempt(m, params, [0.5] if m in QUANTILES else x) for m in code.stating()]
    if not outcomes and (call := code.call("sample") or code.call("mean")):
        outcomes = [code.probe.attempt(code.build, call.template, params, size=FEW_DRAWS)]
    if any(not each.built for each in outcomes):
        return True
    return all(
        each.deliberate if each.values is None else bool(np.isnan(each.values).all()) for each in outcomes
    )


def _is_ordinary(reading: Reading, name: str, params: Params) -> bool:
    """Whether the catalog takes the parameter's value for an ordinary one of the family."""
    domains = BUILT_IN[reading.form.family].parameters if reading.form.is_own else {}
    slot = next(slot for slot, (filler, _) in reading.filled.items() if filler == name)
    domain = domains.get(slot)
    return not isinstance(domain, Scalar) or domain.low <= reading.slot_values(params)[slot] <= domain.high


def recognised(code: Code, setting: Setting, match: Match) -> Understanding | None:
    """Ranges within which a match holds. They end where the code refuses, or clearly means another law."""
    reading, stating = match.reading, code.stating()
    kinds = {name: (reading.kind_of(slot), mapping) for slot, (name, mapping) in reading.filled.items()}

    def holds(params: Params, name: str, is_other_kind: bool) -> bool:
        law = reading.law(params)
        if law is None or not _is_ordinary(reading, name, params):
            return False
        if is_refused(code, params, law.central_points()):
            return False
        if is_other_kind and params[name] < 0:
            kind, mapping = kinds[name]
            if kind != "location" and not mapping.startswith("exp"):
                return False
            if named_kind(name) == "location":  # No law asks for a positive location.
                return True
        if not match.evidence:
            return not is_other_kind
        if not stating:
            return not is_other_kind or agreement.agrees(code, "sample", law, params, VOTING_DRAWS)
        if is_other_kind or len(stating) > 1:
            return any(agreement.agrees_in_the_bulk(code, method, law, params) for method in stating)
        return True

    first = reading.law(setting.sets[0])
    if first is None:
        return None
    scales = [name for name, (kind, mapping) in kinds.items() if kind == "scale" and "exp" not in mapping]
    ranges = widening.widened(setting, holds, widening.WIDE, scales)
    support, doubts = Support(first.low, first.high, first.discrete), [match.doubt] if match.doubt else []
    return Understanding(code, setting.sets, ranges, reading.law, support, match, doubts=doubts)


def recognised_throughout(
    code: Code, setting: Setting, match: Match, corners: Sequence[Params]
) -> Understanding | None:
    """For ranges that are given, the match if it is a law at all their corners, and the code takes those."""
    for params in (*corners, setting.sets[0]):
        law = match.reading.law(params)
        if law is None or is_refused(code, params, law.central_points()):
            return None
    assert law is not None
    support, doubts = Support(law.low, law.high, law.discrete), [match.doubt] if match.doubt else []
    return Understanding(code, setting.sets, {}, match.reading.law, support, match, doubts=doubts)


def _sketch(code: Code, method: str, params: Params, ends: Ends) -> Sketch | None:
    support = ends.at(params)
    are_whole = all(math.isinf(end) or end % 1 == 0 for end in (support.low, support.high))
    is_support = support.low < support.high and (are_whole or not support.discrete)
    return sketch(code, method, params, support) if is_support else None


def _is_law(code: Code, method: str, params: Params, ends: Ends) -> bool:
    found = _sketch(code, method, params, ends)
    return found is not None and found.is_law


def _has_atoms(code: Code, sets: Sequence[Params]) -> bool:
    """Whether a continuous law repeats a value in its draws or quantiles, or a law of counts has only one."""

    def sorted_values(params: Params) -> list[Array]:
        quantiles = [code.curve(method, params).x for method in code.stating() if method in QUANTILES]
        return [values for values in (code.draws(params, FEW_DRAWS * 4), *quantiles) if len(values)]

    if code.discrete:
        each_set = map(sorted_values, sets)
        return all(found and all(values[0] == values[-1] for values in found) for found in each_set)
    return any((np.diff(values) == 0).sum() > len(values) / 20 for values in sorted_values(sets[0]))


def self_judged(
    code: Code, setting: Setting, by_every_method: bool, widens: bool = True
) -> Understanding | None:
    """The support and the ranges within which its methods state a law: all of them, or at least one."""
    sets, stating = setting.sets, code.stating(sure=True)
    if not stating or _has_atoms(code, sets):
        return None
    checked = [*sets[:2], *widening.corners(widening.as_tried(setting))] if sets[0] else sets
    # A quantile function states a law on any support that is wide enough, so it cannot bear one out.
    telling = [method for method in stating if method not in QUANTILES] or stating
    for ends in possible_ends(code, sets[:3]):
        lawful = [m for m in telling if all(_is_law(code, m, params, ends) for params in checked)]
        if lawful and (len(lawful) == len(telling) or not by_every_method):
            return _within_its_ranges(code, setting, ends, lawful, widens)
    return None


def _within_its_ranges(
    code: Code, setting: Setting, ends: Ends, lawful: Sequence[str], widens: bool
) -> Understanding:
    # One method may go on giving a law where the others show that a parameter has left its domain.
    witnesses = [method for method in code.stating() if _is_law(code, method, setting.sets[0], ends)]

    def holds(params: Params, name: str, is_other_kind: bool) -> bool:
        # A formula in whole numbers often extends to a fraction, though the others in the class do not.
        if is_other_kind and isinstance(setting.sets[0][name], int):
            return False
        if is_other_kind and params[name] < 0 and not _is_law(code, lawful[0], params | {name: 0.0}, ends):
            return False
        return all(_is_law(code, method, params, ends) for method in (witnesses if is_other_kind else lawful))

    scales = [name for name, kind in setting.kinds.items() if kind == "scale"]
    ranges = widening.widened(setting, holds, widening.MODEST, scales) if widens else {}
    support = ends.at(setting.sets[0])
    return Understanding(
        code, setting.sets, ranges, lambda at: _sketch(code, lawful[0], at, ends), support, ends=ends
    )


def unnormalised(code: Code, setting: Setting) -> Understanding | None:
    """A density that has clear ends and a finite total, though that is 1 at no values that were tried."""
    density = next((method for method in code.stating(sure=True) if method in DENSITIES), None)
    call = code.call(density) if density else None
    if not (density and call) or _has_atoms(code, setting.sets):
        return None
    # A `log_prob` or a `density` is often meant only up to a constant, and a `pdf` is not.
    promises_a_total = (
        re.search("p[dm]f", call.member.lower()) or code.call("sample") or len(code.stating()) > 1
    )
    if not promises_a_total or re.search(r"(?i)un-?normali|not normali|up to a", code.probe.candidate.doc):
        return None
    ends = next(possible_ends(code, setting.sets[:3]))
    for params in setting.sets:
        found = _sketch(code, density, params, ends)
        if not (found and found.is_settled and PLAUSIBLE_TOTALS[0] < found.total < PLAUSIBLE_TOTALS[1]):
            return None
        # A tail that is neither a law nor this density's integral shows that the two were misunderstood.
        if not all(found.is_stated_by(code, tail, params) for tail in code.stating() if tail in TAILS):
            return None
    doubt = (
        "Its density totals 1 at none of the kinds of parameters that were tried, so the ranges are a guess."
    )
    ranges, support = widening.as_tried(setting), ends.at(setting.sets[0])
    return Understanding(code, setting.sets, ranges, lambda _: None, support, ends=ends, doubts=[doubt])


def by_its_draws(code: Code, setting: Setting) -> Understanding | None:
    """A sampler of an unknown law can still judge the formulas for its moments, at the values tried."""
    if code.stating(sure=True) or not (code.call("sample") and (code.call("mean") or code.call("variance"))):
        return None
    if _has_atoms(code, setting.sets):
        return None
    ends = Ends(LOWEST, HIGHEST, code.discrete)
    return Understanding(
        code, setting.sets, widening.as_tried(setting), lambda _: None, ends.at({}), ends=ends
    )
