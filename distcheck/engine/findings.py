"""Searches for the faults of one implementation in one check, and makes a finding of each.

Faults with the same `Signature`, which is their method, kind and region, make one finding. It is told by its
simplest counterexample. A `Known` is a fault that the user's baseline file accepts, and an `Entry` is the
evidence from one case.
"""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from distcheck.engine.describing import describe
from distcheck.engine.footprints import Footprints
from distcheck.engine.ledger import Entry
from distcheck.engine.trials import Trials
from distcheck.engine.witnesses import Witnesses, fault_in, is_clean, is_same, signature_of
from distcheck.model import earlier_entries
from distcheck.model.known import FAR
from distcheck.model.ledger import Signature
from distcheck.model.profiles import PROFILES
from distcheck.results import REGIONS, Extent, Finding, Known, Result, Source
from distcheck.search import reach
from distcheck.search.driver import Outcome, Search
from distcheck.search.space import Point

CLEAR_BIAS = 0.1
"""A smaller fault of draws may be missed here and there, so bisection cannot find its edges."""
Replay = tuple[Known, Entry | None]
"""A fault that the baseline lists, with the evidence from running its counterexample again."""


def without_measurements(entry: Known) -> Known:
    """A baseline's entry without the sizes at its witnesses, which a report does not need."""
    return replace(entry, extents={}, witnesses=[], footprints={})


def _outcome(entry: Entry | None) -> Outcome | None:
    """What the search needs to know of a case's evidence. None if nothing was judged there."""
    if not entry or not entry.has_verdict:
        return None
    return Outcome({signature: min(fault.size, 1) for signature, fault in entry.faults.items()}, entry.score)


class Findings:
    """Connects the search, which chooses cases, with the trials, which run them. Call `record_in`."""

    def __init__(self, trials: Trials, known: Sequence[Known]) -> None:
        self._trials, self._known = trials, known
        self._witnesses, self._search = Witnesses(trials), Search(trials.space, self._judge, self._scan)
        self._footprints = Footprints(trials)

    def _judge(self, point: Point, focus: Hashable | None) -> Outcome | None:
        """Run one point for the search. With a `focus`, only the method of that fault need be called."""
        trials = self._trials
        method = focus.method if isinstance(focus, Signature) else None
        entry = trials.run(trials.at(point), trials.seed, trials.profile, focus=method)
        if entry and focus is None:
            trials.ledger.searched[entry] = None
        return _outcome(entry)

    def _scan(self, points: Sequence[Point], source: Source, brief: bool) -> list[Outcome | None]:
        """Run many points for the search."""
        trials = self._trials
        entries = trials.scan([trials.at(point) for point in points], source, brief)
        for entry in filter(None, entries):
            trials.ledger.searched[entry] = None
            if brief and source == "cover":
                trials.ledger.drawn.append(entry)
        return [_outcome(entry) for entry in entries]

    def _replay(self, known: Known) -> Entry | None:
        """Run a known fault's counterexample again, with the seed and the profile that found it."""
        trials, at = self._trials, self._trials.as_given(known.at)
        if at is None:
            return None
        profile = PROFILES.get(known.profile, trials.profile)
        return trials.run(at, known.seed, profile, focus=signature_of(known).method, source="baseline")

    def record_in(self, result: Result) -> None:
        """Run the search, and fill in the result's findings and what became of the baseline's faults."""
        trials = self._trials
        # The example goes first, so that each method's usual pace is known before any replay.
        trials.scan([trials.example], "sweep", brief=False)
        replays = [(known, self._replay(known)) for known in self._known if known.check == trials.name]
        self._search.explore(trials.selection(trials.seed, trials.profile))

        findings = self._all_findings(replays)
        result.findings = list(findings.values())
        if any(finding.extent for finding in result.findings):
            result.witnesses = self._witnesses.all
        result.unmeasured = sum(self._is_unmeasured(known, findings) for known, _ in replays)
        for known, entry in replays:
            if any(is_same(signature_of(known), signature) for signature in findings):
                continue
            if self._is_fixed(known, entry):
                result.fixed.append(without_measurements(known))
            else:
                result.unconfirmed.append(without_measurements(known))

    def _all_findings(self, replays: list[Replay]) -> dict[Signature, Finding]:
        trials, ledger = self._trials, self._trials.ledger
        searched = [key for _, each in self._search.seen for key in each.sizes if isinstance(key, Signature)]
        findings = {signature: self._finding(signature, replays) for signature in dict.fromkeys(searched)}

        def add(signatures: Sequence[Signature]) -> None:
            for signature in signatures:
                if not any(is_same(signature, other) for other, found in findings.items() if found):
                    findings[signature] = self._finding(signature, replays)

        # A fault that the baseline lists for this check is measured even if this search did not meet it.
        add([signature_of(known) for known in self._known if trials.name in (known.check, *known.extents)])
        # A fault that was proved at brief effort stands, even if full effort did not show it again.
        add([key for entry in ledger.searched for key in entry.faults])
        # A hang is waited for once, so it is reported even if it was met on the way to another fault.
        add([key for entry in ledger.entries for key in entry.faults if key.is_fatal and key.is_error])
        return {signature: finding for signature, finding in findings.items() if finding}

    def _known_for(self, signature: Signature) -> list[Known]:
        """The baseline's entries for a fault. Those that name their target come first."""
        matching = [known for known in self._known if is_same(signature_of(known), signature)]
        return sorted(matching, key=lambda known: not known.target)

    def _is_unmeasured(self, known: Known, findings: dict[Signature, Finding]) -> bool:
        """Whether an entry has no size, or its fault stands and was measured over other ranges."""
        footprint = known.footprints.get(known.check)
        is_stale = footprint is not None and footprint.ranges != self._footprints.ranges
        return known.size is None or (is_stale and signature_of(known) in findings)

    def _is_fixed(self, known: Known, entry: Entry | None) -> bool:
        """Whether the method passed at the known counterexample, and has no new fault there instead."""
        signature = signature_of(known)
        if not entry or not is_clean(entry, signature):
            return False
        if REGIONS.index(entry.region) > REGIONS.index(known.region):
            return False  # The ranges no longer hold the case, so the same fault would now go by another key.
        if any(each.method == signature.method and each.reason == "limit" for each in entry.unjudged):
            return False  # The point at fault may be among those that a documented limit leaves out.
        if any(earlier_entries.concerns(known, fault) for fault in entry.faults.values()):
            return False
        for other in entry.faults:
            if other.method != signature.method or self._known_for(other):
                continue
            # What is left of a mended error may be a loss of digits, or a wrong value far in a tail.
            is_milder = signature.is_error and not other.is_error and other.kind in ("wrong", "imprecise")
            if not is_milder:
                return False
        return True

    def _was_accepted_earlier(self, signature: Signature, extent: Extent) -> bool:
        """Whether a baseline of an earlier format accepts the fault, perhaps under another signature."""
        faults = (fault_in(entry, signature) for entry in self._trials.ledger.entries)
        fault = next(filter(None, faults), None)
        if fault is None:
            return False
        size = max(filter(None, extent.sizes), default=fault.size)
        in_catalog = self._trials.subject.in_catalog
        return any(earlier_entries.accepts(known, fault, size, in_catalog) for known in self._known)

    def _finding(self, signature: Signature, replays: list[Replay]) -> Finding | None:
        """Measure a fault, compare it with the baseline, and describe it. None if no case shows it."""
        trials = self._trials
        known = next(iter(self._known_for(signature)), None)
        replay = next(
            (entry for each, entry in replays if each is known and entry and signature in entry.faults), None
        )
        extent = self._witnesses.extent(signature)
        change = self._witnesses.change(known, fault_in(replay, signature)) if known else None
        before = known.footprints.get(trials.name) if known else None
        far = self._footprints.far_counterexample(before, signature) if before else None
        if far:
            change = change or FAR
        accepted = known is not None and not change
        if not accepted and not far and self._was_accepted_earlier(signature, extent):
            accepted, change = True, None

        how_far = None
        if far:  # The simplest counterexample may be one of the known fault, which is no news.
            entry: Entry | None = far
        elif replay and accepted:
            entry = replay
        elif any(signature in outcome.sizes for _, outcome in self._search.seen):
            entry = self._simplest_counterexample(signature, accepted)
            how_far = reach.told(self._search, signature)
        else:
            entry = self._first_counterexample(signature)
        if not entry:
            return None
        finding = describe(trials, entry, signature)
        finding.source = next(each.source for each in trials.ledger.entries if fault_in(each, signature))
        finding.reach, finding.known, finding.change = how_far, accepted, change
        finding.extent = extent if any(size is not None for size in extent.sizes) else None
        finding.footprint = self._footprints.of(signature)
        return finding

    def _simplest_counterexample(self, signature: Signature, accepted: bool) -> Entry:
        """Shrink a fault that the search met. For an error, also try the parameters around it."""
        trials = self._trials
        # Each try at a hang or a crash costs a wait and a process.
        shrink = not signature.is_fatal and not accepted
        # A library has over a thousand warnings in such families, and each try there takes new integrals.
        if trials.subject.implementation.title and not signature.is_error:
            shrink = False
        point = self._search.simplest(signature, shrink=shrink)
        entry = trials.run(trials.at(point), trials.seed, trials.profile, focus=signature.method)
        assert entry
        shows_reliably = entry.faults[signature].size > CLEAR_BIAS or not trials.check.draws
        if shrink and shows_reliably and signature.is_error and trials.check.extremes:
            reach.probe(self._search, signature, point)
        return entry

    def _first_counterexample(self, signature: Signature) -> Entry | None:
        """The first case in the ledger that shows the fault without a broadcast call."""
        for entry in list(self._trials.ledger.entries):  # Running a case again adds to the ledger.
            if fault_in(entry, signature):
                confirmed = self._trials.without_broadcast(entry)
                if fault_in(confirmed, signature):
                    return confirmed
        return None
