"""Measures a fault at fixed cases, so that a later audit can tell whether it has grown.

Those cases are the witnesses. They are the first of the search's fixed lists of parameters, the sweeps, and
no seed or profile changes them. The baseline file stores the size of a known fault at each.
"""

from collections.abc import Sequence
from functools import cached_property

from distcheck.domains import Params
from distcheck.engine.ledger import Entry
from distcheck.engine.trials import Trials
from distcheck.model.known import as_before, change
from distcheck.model.ledger import Fault, Signature
from distcheck.model.methods import BY_LABEL
from distcheck.model.profiles import PROFILES
from distcheck.results import Extent, Known
from distcheck.search.sweep import extreme_sweep, ordinary_sweep
from distcheck.table.trial import Effort

ORDINARY_WITNESSES, EXTREME_WITNESSES = 24, 8
"""How many cases from the start of each sweep are witnesses."""
SAMPLER_WITNESSES = 12
"""A check of draws uses fewer, since it takes a large sample at each."""


def signature_of(entry: Known) -> Signature:
    assert entry.kind != "unjudged"
    return Signature(BY_LABEL[entry.method].name, entry.kind, entry.region)


def is_same(first: Signature, second: Signature) -> bool:
    """Whether two signatures are those of one fault. A hang and a crash count as the same kind."""
    if first.is_fatal and second.is_fatal:
        return (first.method, first.region) == (second.method, second.region)
    return first == second


def fault_in(entry: Entry | None, signature: Signature) -> Fault | None:
    faults = entry.faults if entry else {}
    return next((fault for other, fault in faults.items() if is_same(other, signature)), None)


class Witnesses:
    """The witnesses of one check on one implementation."""

    def __init__(self, trials: Trials) -> None:
        self._trials = trials

    @cached_property
    def _sweeps(self) -> tuple[list[Params], list[Params]]:
        """The ordinary witnesses and the extreme ones."""
        trials = self._trials
        extreme = extreme_sweep(trials.space)[:EXTREME_WITNESSES] if trials.subject.in_catalog else []
        return [*map(trials.at, ordinary_sweep(trials.space)[:ORDINARY_WITNESSES])], [
            *map(trials.at, extreme)
        ]

    @property
    def all(self) -> list[Params]:
        """Every witness. All checks of an implementation have the same, except that variants have none."""
        if self._trials.variant:
            return []
        ordinary, extreme = self._sweeps
        return [*ordinary, *extreme]

    def _run(self, stored: Params | None) -> Entry | None:
        trials = self._trials
        at = None if stored is None else trials.as_given(stored)
        effort: Effort | None = "thorough" if trials.check.draws else None
        return None if at is None else trials.run(at, seed=0, profile=PROFILES["quick"], effort=effort)

    def _usable(self, signature: Signature) -> list[Params | None]:
        """All witnesses, with None in place of those at which this fault is not measured.

        A fault at extreme parameters is measured at the extreme witnesses, and any other at the ordinary
        ones. Only those that the default search tries anyway are used.
        """
        trials, (ordinary, extreme) = self._trials, self._sweeps
        quota = trials.quota(PROFILES["default"])
        if trials.check.draws and not signature.is_error:
            wanted = range(0)
        elif signature.region == "extreme":
            wanted = range(len(ordinary), len(ordinary) + min(quota.extreme_sweep_cases, len(extreme)))
        else:
            most = min(quota.sweep_cases, SAMPLER_WITNESSES) if trials.check.draws else quota.sweep_cases
            wanted = range(min(most, len(ordinary)))
        return [at if index in wanted else None for index, at in enumerate(self.all)]

    def extent(self, signature: Signature, witnesses: Sequence[Params | None] | None = None) -> Extent:
        """The size of a fault at each witness. A baseline's `witnesses` can be given in place of our own."""
        trials = self._trials
        if witnesses is None:
            witnesses = self._usable(signature)
        entries = [self._run(at) for at in witnesses]
        faults = [fault_in(entry, signature) for entry in entries]
        found = [fault for fault in faults if fault]
        always_tried = 0
        if not trials.check.draws:
            ordinary, _ = self._sweeps
            always_tried = min(trials.quota(PROFILES["quick"]).sweep_cases, len(ordinary))
        return Extent(
            sizes=[_size(entry, fault, signature) for entry, fault in zip(entries, faults, strict=True)],
            values=sum(fault.values for fault in found),
            floor=_rounded(max((fault.floor for fault in found), default=0)),
            always=always_tried,
        )

    def change(self, known: Known, replayed: Fault | None) -> str | None:
        """How a fault has grown or spread since the baseline accepted it, in words. None if it has not.

        `replayed` is the fault as it now shows at the baseline's counterexample.
        """
        signature, stored = signature_of(known), known.extents.get(self._trials.name)
        if stored:
            cases = known.witnesses
            pairs = zip(cases, stored.sizes, strict=False)
            now = self.extent(signature, [None if size is None else at for at, size in pairs])
        else:
            cases, now = self.all, self.extent(signature)
        count = len(now.sizes)
        is_comparable = stored or cases == known.witnesses
        before = as_before(known, self._trials.name, now) if is_comparable else None
        if before is None:
            before = Extent([None] * count)
        if replayed and known.size:  # The counterexample serves as one more witness.
            before = Extent([*before.sizes[:count], known.size], before.values, before.floor)
            now = Extent([*now.sizes, replayed.size], now.values, now.floor)
            cases = [*cases[:count], known.at]
        return change(before, now, cases)


def _rounded(size: float) -> float:
    return float(f"{size:.2g}")


def _size(entry: Entry | None, fault: Fault | None, signature: Signature) -> float | None:
    """The size of the fault at a witness: 0 if it is absent, and None if the check could not tell."""
    if fault:
        return _rounded(fault.size)
    return 0.0 if entry and is_clean(entry, signature) else None


def is_clean(entry: Entry, signature: Signature) -> bool:
    """Whether the fault is absent at this case, though the method was judged so that it would have shown."""
    method = signature.method
    cut_short = any(
        each.method == method and each.region in ("ordinary", signature.region) and each.reason != "limit"
        for each in entry.unjudged
    )
    return bool(entry.values(method)) and not cut_short and not fault_in(entry, signature)
