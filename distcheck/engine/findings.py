"""From a search to findings: one for each method, kind and region, with its simplest counterexample."""

import dataclasses
import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from distcheck.diagnose import plots
from distcheck.domains import Params
from distcheck.engine.ledger import Entry
from distcheck.engine.trials import Trials
from distcheck.engine.witnesses import Witnesses, fault_in, is_clean, is_same, signature_of
from distcheck.model import earlier_entries
from distcheck.model.calls import Claim
from distcheck.model.ledger import Signature
from distcheck.model.profiles import PROFILES
from distcheck.results import Extent, Finding, Known, Result, Source
from distcheck.search import reach
from distcheck.search.driver import Outcome, Search
from distcheck.search.space import Point
from distcheck.table.pace import LIMIT
from distcheck.table.trial import derived_seed

PLAIN_BIAS = 0.1
"""A smaller fault of draws may be missed here and there, so bisection cannot find its edges."""


def brief(entry: Known) -> Known:
    """Without the measurements, which only the baseline itself needs."""
    return replace(entry, extents={}, witnesses=[])


def _plain(value: Any) -> Any:
    return None if value is None else np.asarray(value).tolist()


def _outcome(entry: Entry | None) -> Outcome | None:
    if not entry or not entry.has_verdict:
        return None
    return Outcome({signature: min(fault.size, 1) for signature, fault in entry.faults.items()}, entry.score)


class Findings:
    def __init__(self, trials: Trials, known: Sequence[Known]) -> None:
        self._trials, self._known = trials, known
        self._witnesses, self._search = Witnesses(trials), Search(trials.space, self._judge, self._scan)

    def _judge(self, point: Point, focus: Hashable | None) -> Outcome | None:
        trials, method = self._trials, focus.method if isinstance(focus, Signature) else None
        entry = trials.run(trials.at(point), trials.seed, trials.profile, method)
        if entry and focus is None:
            trials.ledger.searched[entry] = None
        return _outcome(entry)

    def _scan(self, points: Sequence[Point], source: Source, brief: bool) -> list[Outcome | None]:
        trials = self._trials
        entries = trials.scan([trials.at(point) for point in points], source, brief)
        for entry in filter(None, entries):
            trials.ledger.searched[entry] = None
            if brief and source == "cover":
                trials.ledger.drawn.append(entry)
        return [_outcome(entry) for entry in entries]

    def _replay(self, known: Known) -> Entry | None:
        trials, at = self._trials, self._trials.as_given(known.at)
        if at is None:
            return None
        profile = PROFILES.get(known.profile, trials.profile)
        return trials.run(at, known.seed, profile, signature_of(known).method, source="baseline")

    def record_in(self, result: Result) -> None:
        trials, search = self._trials, self._search
        # The example goes first, so that each method's usual pace is known before any replay.
        trials.scan([trials.example], "sweep", brief=False)
        replays = [(known, self._replay(known)) for known in self._known if known.check == trials.name]
        quota, subject = trials.quota(trials.profile), trials.subject
        numbers = subject.numbers if quota.screened else ()
        search.explore(quota, trials.seed, numbers, combine=subject.implementation.declared)
        searched = [key for _, outcome in search.seen for key in outcome.sizes if isinstance(key, Signature)]
        # A fault that was accepted in this check is measured even if this search did not meet it.
        listed = [signature_of(k) for k in self._known if trials.name in (k.check, *k.extents)]
        findings = {signature: self._finding(signature, replays) for signature in dict.fromkeys(searched)}

        def add(signatures: Sequence[Signature]) -> None:
            for signature in signatures:
                if not any(is_same(signature, other) for other, found in findings.items() if found):
                    findings[signature] = self._finding(signature, replays)

        add(listed)
        # What a brief look proved stands, even if the full look that followed did not show it again.
        add([key for entry in trials.ledger.searched for key in entry.faults])
        # A hang is waited for once, so it is reported even if it was met on the way to another fault.
        add([key for entry in trials.ledger.entries for key in entry.faults if key.is_fatal and key.is_error])
        result.findings = [finding for finding in findings.values() if finding]
        if any(finding.extent for finding in result.findings):
            result.witnesses = self._witnesses.all
        result.unmeasured = sum(known.size is None for known, _ in replays)
        for known, entry in replays:
            if not any(is_same(signature_of(known), key) for key, found in findings.items() if found):
                (result.fixed if self._is_fixed(known, entry) else result.unconfirmed).append(brief(known))

    def _entries_for(self, signature: Signature) -> list[Known]:
        """An entry that names its target goes before one that does not."""
        matching = [known for known in self._known if is_same(signature_of(known), signature)]
        return sorted(matching, key=lambda known: not known.target)

    def _is_fixed(self, known: Known, entry: Entry | None) -> bool:
        """Only if the method was judged again at the counterexample, and has no new fault there."""
        signature = signature_of(known)
        if not entry or not is_clean(entry, signature):
            return False
        if any(each.method == signature.method and each.reason == "limit" for each in entry.unjudged):
            return False  # the point at fault may be among those that it leaves out
        # What is left of an error may be a loss of digits, or a wrong value far in a tail.
        if any(earlier_entries.concerns(known, fault) for fault in entry.faults.values()):
            return False
        others = (other for other in entry.faults if other.method == signature.method)
        return all(
            self._entries_for(other)
            or (signature.is_error and not other.is_error and other.kind in ("wrong", "imprecise"))
            for other in others
        )

    def _was_accepted_earlier(self, signature: Signature, extent: Extent) -> bool:
        faults = [fault for entry in self._trials.ledger.entries if (fault := fault_in(entry, signature))]
        size = max(filter(None, extent.sizes), default=faults[0].size if faults else 0)
        return any(
            earlier_entries.accepts(known, fault, size, self._trials.subject.in_catalog)
            for fault in faults[:1]
            for known in self._known
        )

    def _finding(self, signature: Signature, replays: list[tuple[Known, Entry | None]]) -> Finding | None:
        trials, search = self._trials, self._search
        known = next(iter(self._entries_for(signature)), None)
        replay = next(
            (entry for each, entry in replays if each is known and entry and signature in entry.faults), None
        )
        extent = self._witnesses.extent(signature)
        change = self._witnesses.change(known, fault_in(replay, signature)) if known else None
        accepted, how_far = known is not None and not change, None
        if not accepted and self._was_accepted_earlier(signature, extent):
            accepted, change = True, None
        if replay and accepted:
            entry: Entry | None = replay
        elif any(signature in outcome.sizes for _, outcome in search.seen):
            # Each try at a hang or a crash costs a wait and a process.
            cheap = not signature.is_fatal and not accepted
            point = search.simplest(signature, shrink=cheap)
            entry = trials.run(trials.at(point), trials.seed, trials.profile, signature.method)
            assert entry
            plain = entry.faults[signature].size > PLAIN_BIAS or not trials.check.draws
            if cheap and plain and signature.is_error and trials.check.extremes:
                reach.probe(search, signature, point)
            how_far = reach.told(search, signature)
        else:
            seen = (trials.plainly(each) for each in [*trials.ledger.entries] if fault_in(each, signature))
            entry = next((each for each in seen if fault_in(each, signature)), None)
        if not entry:
            return None
        finding = self._described(entry, signature)
        finding.source = next(each.source for each in trials.ledger.entries if fault_in(each, signature))
        finding.reach, finding.known, finding.change = how_far, accepted, change
        finding.extent = extent if any(size is not None for size in extent.sizes) else None
        return finding

    def _warning(self, claim: Claim, method: str) -> str | None:
        """A fault that the target warns of is not silent, so the finding has to say so."""
        call = next((call for call in claim.calls.values() if call.method == method), None)
        if call is None:
            return None
        return self._trials.subject.target.warning(dataclasses.replace(call, seeds=call.seeds[:1]), LIMIT)

    def _is_degenerate(self, params: Params) -> bool:
        """An infinite bound is a boundary value too, but an everyday one."""
        space = self._trials.subject.space
        if params.keys() != space.axes.keys():  # those of another family, in a law that involves several
            return False
        at = space.coordinates(params)
        return any(
            math.isfinite(v) and v in axis.boundary for name, axis in space.axes.items() for v in at[name]
        )

    def _described(self, entry: Entry, signature: Signature) -> Finding:
        subject, fault = self._trials.subject, entry.faults.get(signature) or fault_in(entry, signature)
        assert fault
        (method, kind, region), details, target = fault.signature, fault.details(), subject.target
        language, reproducer = target.reproducer(details.claim, details.message)
        plot, label = details.plot, subject.label(method)
        if not plot and (pairs := self._trials.ledger.pairs(method)) and details.expected is not None:
            plot = plots.trend(label, fault.params, subject.space.position(fault.params), pairs)
        if fault.signature.is_error and not (plot and plot.has_a_span):
            plot = plots.failures(label, self._trials.ledger.sizes(fault.signature)) or plot
        call = details.call or next(iter(details.claim.calls.values()))
        other = call.other if "kl" in (call.method, call.of) and not call.batch else {}
        key = target.name, target.dtype, subject.implementation.name, self._trials.name, *fault.signature
        return Finding(
            method=label,
            kind=kind,
            region=region,
            severity="error" if fault.signature.is_error else "warning",
            dtype=subject.precision.dtype,
            params=fault.params,
            other={name: _plain(value) for name, value in other.items()},
            x=_plain(details.x),
            got=_plain(details.got),
            expected=_plain(details.expected),
            call=target.show(call),
            message=details.message,
            reproducer=reproducer,
            language=language,
            mix_up=details.mix_up,
            excuse=details.excuse,
            rival=details.rival and subject.label(details.rival),
            failure=details.failure,
            aborted=details.aborted,
            degenerate=self._is_degenerate(fault.params) or bool(other and self._is_degenerate(other)),
            warned=None if fault.signature.is_fatal else self._warning(details.claim, method),
            plot=plot,
            at=entry.at,
            seed=entry.seed,
            profile=entry.profile,
            id=f"{derived_seed(*key):016x}"[:10],
            size=float(f"{fault.size:.2g}"),
        )
