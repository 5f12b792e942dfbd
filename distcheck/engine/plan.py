"""Lists the units of work of an audit, each of which is one check on one implementation.

Every unit that tests draws has a fixed chance of a false alarm. The bound for the whole audit therefore
follows from the plan, before anything is drawn.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from distcheck.catalog import FAMILIES, PAIRS
from distcheck.catalog.family import own_name
from distcheck.catalog.references import parsed
from distcheck.checks import CHECKS
from distcheck.checks.registry import Check, Variant
from distcheck.declare.decorators import ROUNDINGS
from distcheck.declare.loading import load
from distcheck.discovery.vocabulary import short_names
from distcheck.engine.options import Options
from distcheck.errors import UsageError, unknown
from distcheck.libraries import LIBRARIES
from distcheck.model import files
from distcheck.model.implementation import Implementation
from distcheck.model.profiles import PROFILES
from distcheck.model.words import NotJudged, short
from distcheck.results import TargetInfo
from distcheck.stats.bounds import LEVEL
from distcheck.table.subject import Subject
from distcheck.table.trial import MOST_VERDICTS
from distcheck.targets.connect import connect, specs
from distcheck.targets.target import Target, TargetSpec

MOST_FALSE_ALARM = 1e-6
"""An audit is refused if its chance of any false alarm could be larger than this."""
CATALOG = "catalog"
"""As the name of a family, it selects the implementations that take the parameters of a catalog family."""


@dataclass(frozen=True)
class Unit:
    """One check on one implementation, with all that another process needs to run it."""

    spec: TargetSpec
    target: str
    origin: str
    """The library, module or file that the implementation comes from."""
    implementation: str
    family: str
    names: tuple[str, ...]
    """The names that select it. CATALOG is among them if it takes the parameters of a catalog family."""
    dtype: str
    methods: tuple[str, ...]
    check: str
    false_alarm: float
    """A bound on the chance that this unit reports a fault of draws in correct code."""
    applies: bool
    """False if the implementation lacks what the check needs."""


@dataclass(frozen=True)
class Plan:
    targets: list[TargetInfo]
    units: list[Unit]

    @property
    def false_alarm_bound(self) -> float:
        return sum(unit.false_alarm for unit in self.units)


def checks_of(subject: Subject, wanted: str = "") -> Iterator[tuple[str, Check, Variant | None]]:
    """The checks that apply to an implementation, each under the name of its unit.

    Given the name of a `wanted` unit, it skips the checks that cannot have it.
    """
    for check in CHECKS.values():
        if (wanted and not _selects(check.name, wanted)) or not check.when(subject):
            continue
        if check.variants is None:
            yield check.name, check, None
        elif not check.lacks(subject):  # Dozens of skipped variants would only repeat one another.
            for variant in check.variants(subject):
                yield f"{check.name}.{variant.name}".rstrip("."), check, variant


def _own_name(implementation: Implementation) -> str:
    """The name of its family as it was declared, or as its library has it."""
    return implementation.family or implementation.pair or implementation.title or implementation.name


def _family(implementation: Implementation) -> str:
    """The name of its family in reports. That is the catalog's, if its reference is just a call of one."""
    called = implementation.reference and parsed(implementation.reference, implementation.domains).family
    return called or _own_name(implementation)


def _names(implementation: Implementation) -> set[str]:
    """The names by which `--family` selects it."""
    by_catalog = [CATALOG] if implementation.family or implementation.pair else []
    own = _own_name(implementation)
    return {_family(implementation), own, *(short_names(own) if implementation.declared else ()), *by_catalog}


def _origin(target: Target, implementation: Implementation) -> str:
    """Where an implementation comes from. A file's path is relative, so that a report has no local path."""
    origin = implementation.origin or target.name
    return files.relative(origin, os.getcwd()) if os.path.isabs(origin) else origin


def _selects(selection: str, name: str) -> bool:
    """Whether a name is the selected one or lies under it, as "accuracy.points" does under "accuracy"."""
    return name == selection or name.startswith(selection + ".")


def _conventions(subject: Subject) -> Iterator[str]:
    """The limits and conventions that an implementation states or is assumed to have, to follow its name."""
    implementation = subject.implementation
    for limit in implementation.limits:
        treatment = "gets at most a warning" if limit.warns else "is not judged"
        named = ", ".join(map(subject.label, subject.offered(*limit.methods)))
        methods = f" for {named}" if named else ""
        yield f"{treatment}{methods} where {limit.when}: {limit.reason}"
    for method, error in implementation.accuracy.items():
        yield f"states a relative error of {short(error)} for {subject.label(method)}."
    if implementation.quantiles != "up":
        yield f"states that a quantile is {ROUNDINGS[implementation.quantiles]}."
    if subject.family is None and subject.example_support.open_ends:
        yield "states an open end of its support, and is not judged there."
    if subject.family is None and subject.example_support.atoms:
        yield "states atoms, at which its density is taken for a probability."
    if implementation.reference:
        yield f"is held to the reference {' '.join(implementation.reference.split())}."
    if generic := ", ".join(map(subject.label, implementation.generic)):
        yield f"inherits slow numerical methods, which are judged at fewer cases: {generic}."
    if left_out := ", ".join(map(subject.label, implementation.left_out)):
        yield f"has methods that are not judged, as it inherits them or does not select them: {left_out}."
    if implementation.inferred and implementation.domains:
        ranges = subject.space.told()
        yield f"gives no ranges, so it is judged with {ranges}. Declare it with params= for others."


def _ranges(subject: Subject) -> str:
    given = ", ".join(
        f"{name} = {source}" for name, source in subject.implementation.conversion.inputs.items()
    )
    return subject.space.told() + (f"; it is given {given}" if given else "")


def _info(target: Target, implementations: list[Implementation], selected: Sequence[str]) -> TargetInfo:
    """What the report says of a target. `selected` names the families asked for, if not all were."""
    others = NotJudged(f"Not judged: any family but those selected, which are {', '.join(selected)}.")
    notes = [others, *target.notes] if selected else [*target.notes]
    notes += [
        f"{each.name} {convention}"
        for each in implementations
        for convention in _conventions(Subject(target, each))
    ]
    names = {each.name for each in implementations}
    drafts = [
        draft for draft in (target.discovered.drafts if target.discovered else ()) if draft.name in names
    ]
    notes += [f"{draft.name}: {doubt}" for draft in drafts for doubt in draft.doubts]
    dtypes = {implementation.dtype for implementation in implementations}
    return TargetInfo(
        name=target.name,
        dtype=dtypes.pop() if len(dtypes) == 1 else target.dtype,
        versions=target.versions,
        device=target.device,
        isolated=target.isolated,
        notes=[*map(str, notes)],
        not_judged=[str(note) for note in notes if isinstance(note, NotJudged)],
        ranges={each.name: _ranges(Subject(target, each)) for each in implementations},
        taken_for={draft.name: draft.taken_for for draft in drafts},
        left_out={} if selected else dict(target.left_out),
    )


def _units(spec: TargetSpec, target: Target, implementation: Implementation) -> Iterator[Unit]:
    subject, origin = Subject(target, implementation), _origin(target, implementation)
    family, names = _family(implementation), tuple(sorted(_names(implementation)))
    for name, check, _ in checks_of(subject):
        applies = not check.lacks(subject)
        yield Unit(
            spec=spec,
            target=target.name,
            origin=origin,
            implementation=implementation.name,
            family=family,
            names=names,
            dtype=implementation.dtype,
            methods=implementation.methods,
            check=name,
            false_alarm=LEVEL * MOST_VERDICTS if check.draws and applies else 0.0,
            applies=applies,
        )


def _is_library(spec: TargetSpec) -> bool:
    return spec.source in LIBRARIES and not spec.objects


def _unknown_family_error(
    name: str, known: set[str], left_out: Mapping[str, str], given: Sequence[TargetSpec]
) -> UsageError:
    for member, reason in left_out.items():
        if f".{member}".endswith(f".{name}"):
            return UsageError(f"{member} cannot be audited: {reason}")
    for spec in filter(_is_library, given):  # These have listed only the families that were named.
        known = known.union(*map(_names, connect(replace(spec, whole=True)).implementations.values()))
    return unknown("family", name, sorted(known))


def make_plan(targets: Sequence[object], options: Options) -> Plan:
    """Connect to each target, and list the selected checks of its selected implementations."""
    if options.profile not in PROFILES:
        raise unknown("profile", options.profile, PROFILES)
    for plugin in options.plugins:
        load(plugin)
    infos, units, left_out = [], [], dict[str, str]()
    # These grow with what the targets offer, and show at the end whether a selected name is unknown.
    families, check_names = {*FAMILIES, *PAIRS}, {*CHECKS}
    named = tuple(name for name in options.families if name != CATALOG)
    # A name that no implementation has may be another name of a family of the catalog.
    aliased = {name: own_name(name) or name for name in options.families}
    given = specs(targets, options.dtype, options.device, options.python)
    for spec in given:
        # A library's families outside the catalog are needed unless only the catalog was selected.
        if _is_library(spec) and (named or not options.families):
            spec = replace(spec, whole=True, only=(*named, *map(aliased.__getitem__, named)))
        elif not _is_library(spec) and not spec.source.startswith("exec:"):
            spec = replace(spec, families=named)
        target = connect(spec)
        spec = replace(spec, discovered=target.discovered)
        offered = set[str]().union(*map(_names, target.implementations.values()))
        selected = {name if name in offered else own for name, own in aliased.items()}
        families |= offered
        chosen = [i for i in target.implementations.values() if not selected or _names(i) & selected]
        infos.append(_info(target, chosen, options.families))
        left_out |= target.left_out
        for implementation in chosen:
            for unit in _units(spec, target, implementation):
                check_names.add(unit.check)
                if not options.checks or any(_selects(selection, unit.check) for selection in options.checks):
                    units.append(unit)
    if missing := sorted(name for name in named if not {name, aliased[name]} & families):
        raise _unknown_family_error(missing[0], {*families, CATALOG}, left_out, given)
    for selection in options.checks:
        if not any(_selects(selection, name) for name in check_names):
            raise unknown(
                "check", selection, sorted({name.split(".")[0] for name in check_names} | {*CHECKS})
            )
    plan = Plan(infos, units)
    if plan.false_alarm_bound > MOST_FALSE_ALARM:
        raise UsageError(
            f"{len(units):,} checks are too many for a false-alarm bound of {MOST_FALSE_ALARM}: "
            "audit fewer targets at once"
        )
    return plan
