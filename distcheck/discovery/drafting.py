"""Works out the declaration of one candidate.

Choices of parameters and settings for them are tried in turn. The first at which the values match a family
wins, or else the first at which the methods state a law. Only if there is none is the code taken to be wrong.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from distcheck.catalog.family import BUILT_IN
from distcheck.catalog.references import referenced
from distcheck.discovery import conventions, laws
from distcheck.discovery.identifying import matching
from distcheck.discovery.identifying.suggestions import suggested
from distcheck.discovery.laws import Understanding
from distcheck.discovery.records import Draft, LibraryFacts
from distcheck.discovery.trying import parameters as choosing
from distcheck.discovery.trying import ranges as widening
from distcheck.discovery.trying.binding import FEW_DRAWS, LEVELS, POINTS
from distcheck.discovery.trying.code import Code
from distcheck.discovery.trying.parameters import Parameter, Setting
from distcheck.discovery.trying.probe import LeftOut, Probe
from distcheck.discovery.trying.templates import Speller
from distcheck.discovery.writing import Keywords, decorator_source, support_source
from distcheck.domains import Count, Domain, Params, Scalar
from distcheck.errors import UsageError
from distcheck.libraries.adapter import by_keyword
from distcheck.model.implementation import Exclusion
from distcheck.model.methods import METHODS, QUANTILES
from distcheck.search.space import Space

MOST_CHOICES, MOST_SETTINGS = 24, 40
MOST_ANSWERING = 8
"""At most so many of the settings at which the code answers are examined."""
ITSELF = "a law of its own, whose methods judge each other"


def draft(probe: Probe) -> Draft:
    """Raises LeftOut if no declaration can be worked out."""
    if probe.candidate.domains is not None:
        return _of_library(probe, probe.candidate.domains)
    understood = _understood(probe)
    domains = {name: each.domain for name, each in understood.ranges.items()}
    keywords = Keywords(probe.candidate.name, domains, limits=[*_limits_of_ranges(understood)])
    doubts = [*understood.doubts]
    if probe.candidate.library:
        _add_library_methods(keywords, probe.library_facts(understood.sets[0], understood.code.discrete))
    else:
        doubts += _add_calls(keywords, understood)
    return _finished(probe, keywords, understood, doubts)


def _finished(probe: Probe, keywords: Keywords, understood: Understanding | None, doubts: list[str]) -> Draft:
    taken_for = ITSELF
    if understood and understood.match:
        taken_for = keywords.reference = understood.match.reading.reference
        try:
            referenced(keywords.reference, keywords.params, Space(keywords.params, "float64").example())
        except UsageError as error:
            raise LeftOut(f"it looks like {taken_for}, but {error}") from None
    elif understood and (ends := understood.ends):
        keywords.support = support_source(ends, [*keywords.params])
        low, high = (end.replace("math.", "") for end in (ends.low, ends.high))
        doubts.append(
            f"No family matches. Its ranges and its support, {low} to {high}, were found by trying."
        )
        if not ends.measured:
            keywords.limits.append(Exclusion("outside", "it applies its formula outside the support too"))
    candidate = probe.candidate
    return Draft(candidate.name, candidate.place, decorator_source(keywords), taken_for, tuple(doubts))


def _has_effect(code: Code, name: str, sets: Sequence[Params]) -> bool:
    """Whether a parameter changes the values. Code often ignores one of two alternatives."""
    if not code.stating():
        return True  # Draws may differ anyway.
    changed = sets[0] | {name: sets[1][name]}
    for method in code.stating():
        x = LEVELS if method in QUANTILES else POINTS
        if not np.array_equal(
            code.values(method, sets[0], x), code.values(method, changed, x), equal_nan=True
        ):
            return True
    return False


def _answering(probe: Probe) -> Iterator[tuple[Code, Setting]]:
    """The code at each setting at which it answers, for the first choice of parameters that has any."""
    families = [BUILT_IN[name] for name in suggested(probe.candidate.name)]
    takes_a_count = any(
        isinstance(d, Count) or f.discrete for f in families[:1] for d in f.parameters.values()
    )
    expects_counts = bool(families) and families[0].discrete
    for choice in itertools.islice(choosing.choices(probe.candidate, takes_a_count), MOST_CHOICES):
        found = False
        for code, setting in _answering_with(probe, choice, expects_counts):
            optional = [each.name for each in choice if not each.argument.required]
            if not found and not all(_has_effect(code, name, setting.sets) for name in optional):
                break
            found = True
            yield code, setting
        if found:
            return


def _answering_with(
    probe: Probe, choice: Sequence[Parameter], expects_counts: bool
) -> Iterator[tuple[Code, Setting]]:
    speller = Speller(probe, choice)
    if speller.build is None:
        return
    ways = [way for member in probe.candidate.members for way in speller.spell(member)]
    for setting in itertools.islice(choosing.settings(choice), MOST_SETTINGS):
        params = setting.sets[0]
        if probe.candidate.library:
            code = Code.of_library(probe)
        elif speller.build and not probe.attempt(speller.build, "0", params).built:
            continue
        else:
            code = Code(probe, speller.build, ways, params)
        shown = code.shown_discrete
        for discrete in (expects_counts, not expects_counts) if shown is None else (shown,):
            if (each := code.read_as(discrete)).answers(setting.sets):
                yield each, setting


def _understood(probe: Probe) -> Understanding:
    tried = []
    for code, setting in itertools.islice(_answering(probe), MOST_ANSWERING):
        tried.append((code, setting))
        match = matching.named_match(code, setting.sets)
        if match and (understood := laws.recognised(code, setting, match)):
            return understood
        if understood := laws.self_judged(code, setting, by_every_method=True):
            match = matching.common_match(code, setting.sets)
            return (match and laws.recognised(code, setting, match)) or understood
    if not tried:
        failure = f": {probe.first_failure}" if probe.first_failure else ""
        if probe.candidate.is_base:
            raise LeftOut("it is a base class, and gives no values itself")
        raise LeftOut(f"it gives no law of numbers at any of the usual parameters{failure}")
    for code, setting in tried:
        if understood := laws.self_judged(code, setting, by_every_method=False):
            match = matching.common_match(code, setting.sets)
            return (match and laws.recognised(code, setting, match)) or understood
    for code, setting in tried[:2]:
        if code.stating() and setting is not tried[0][1]:
            continue
        match = matching.match_by_names(code, setting.sets)
        understood = match and laws.recognised(code, setting, match)
        if understood := understood or laws.unnormalised(code, setting) or laws.by_its_draws(code, setting):
            return understood
    if tried[0][0].stating():
        raise LeftOut("no family matches it, and no support was found on which it is a law without atoms")
    raise LeftOut("no family matches it, and it has no method that could judge another")


def _limits_of_ranges(understood: Understanding) -> Iterator[Exclusion]:
    """The search also goes beyond the ranges, where a parameter that was cut short is not valid."""
    beyond = []
    for name, each in understood.ranges.items():
        beyond += [f"{name} < {each.low:g}"] if each.cut_below else []
        beyond += [f"{name} > {each.high:g}"] if each.cut_above else []
    if beyond:
        yield Exclusion(" or ".join(beyond), "it is not known to be meant for such parameters")


def _add_calls(keywords: Keywords, understood: Understanding) -> list[str]:
    """Add the templates of a plain candidate and its conventions, and return the doubts about them."""
    code, sets = understood.code, understood.sets
    settled = conventions.settled_methods(
        code, understood.law_at, [*sets, *widening.corners(understood.ranges)]
    )
    if not settled.templates:
        raise LeftOut("none of its methods is sure to mean what its name says")
    keywords.methods = {
        METHODS[method].label(code.discrete): call for method, call in settled.templates.items()
    }
    uses_an_object = any("{dist}" in call for call in settled.templates.values())
    if uses_an_object and code.build != f"{{subject}}({by_keyword(keywords.params)})":
        keywords.build = code.build
    elif uses_an_object and understood.match and _fits_data(code, sets[0]):
        keywords.methods["fit"] = "{dist}.fit({x})"
    if any(call.single for method in settled.templates if (call := code.call(method))):
        keywords.dtype = "float32"
    keywords.limits += conventions.refusals(code, [*settled.templates], sets[0], understood.support)
    return settled.doubts


def _fits_data(code: Code, params: Params) -> bool:
    """Whether the class has a `fit` that makes an object of its own from data."""
    if not any(member.name == "fit" for member in code.probe.candidate.members):
        return False
    data = code.draws(params, FEW_DRAWS) if code.call("sample") else code.curve(code.stating()[0], params).x
    return bool(code.probe.attempt("", "isinstance({subject}.fit({x}), {subject})", params, data).values)


def _add_library_methods(keywords: Keywords, facts: LibraryFacts) -> None:
    keywords.methods = [*facts.methods]
    if facts.inherited:
        reason = f"what {', '.join(facts.inherited)} gives there is inherited"
        keywords.limits.append(Exclusion("outside | edge", reason, facts.inherited))


def _of_library(probe: Probe, domains: Mapping[str, Domain]) -> Draft:
    """The draft for a class or an object whose library knows its methods and its parameters' ranges."""
    candidate = probe.candidate
    example = Space(domains, "float64").example()
    facts = probe.library_facts(example, discrete=False)
    if facts.only_renames and probe.in_a_package:
        raise LeftOut(f"it inherits all from {candidate.library}, whose audit covers it")
    scalars = {name: domain for name, domain in domains.items() if isinstance(domain, Scalar)}
    understood = None
    if len(scalars) == len(domains) and not (facts.periodic or (facts.support and facts.support.event)):
        understood = _library_law(probe, scalars, facts)
    if understood and facts.support is None:
        facts = probe.library_facts(example, understood.code.discrete)
    keywords = Keywords(candidate.name, dict(domains))
    _add_library_methods(keywords, facts)
    return _finished(probe, keywords, understood, [*understood.doubts] if understood else [])


def _library_law(probe: Probe, domains: Mapping[str, Scalar], facts: LibraryFacts) -> Understanding | None:
    """The family that it matches throughout its ranges or, if it states no support, the one that it has."""
    setting, stated = choosing.setting_within(domains), facts.support
    states_none = stated is None or (np.isinf(stated.low) and np.isinf(stated.high))
    corners = [
        dict(zip(domains, values, strict=True))
        for values in itertools.product(*((each.low, each.high) for each in domains.values()))
    ]
    for discrete in (stated.discrete,) if stated else (False, True):
        code = Code.of_library(probe).read_as(discrete)
        if not code.answers(setting.sets):
            continue
        match = matching.named_match(code, setting.sets) or matching.common_match(code, setting.sets)
        if match and (understood := laws.recognised_throughout(code, setting, match, corners)):
            return understood
        understood = (
            laws.self_judged(code, setting, by_every_method=True, widens=False) if states_none else None
        )
        understood = understood or (laws.unnormalised(code, setting) if stated is None else None)
        if understood and (stated is None or understood.support != stated):
            return understood
    return None
