"""Turns faults into warnings where a documented limit of the target excuses them.

An implementation may state that it is unreliable for some inputs, and ask that faults there only warn. Calls
are made there all the same, and the limit is then said to be waived.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from distcheck.model.ledger import Details, Evidence, Fault


def _excused(fault: Fault, reason: str) -> Fault:
    """The fault with the reason in its message. An error moves to the tail region, where it only warns."""

    def details() -> Details:
        told = fault.details()
        message = f"{told.message.removesuffix('.')}. It is only a warning, as {reason}."
        return replace(told, message=message, excuse=reason)

    signature = fault.signature._replace(region="tail") if fault.signature.is_error else fault.signature
    return replace(fault, signature=signature, details=details)


def _can_be_excused(evidence: Evidence) -> bool:
    """Hangs and crashes cannot be: a hang is waited for only once, so a second run would not show it."""
    return isinstance(evidence, Fault) and not evidence.signature.is_fatal


def with_excuses(
    evidence: list[Evidence], waived: Mapping[str, str], within_limits: Callable[[], list[Evidence]]
) -> list[Evidence]:
    """The evidence of one case, with the faults that lie only beyond a limit turned into warnings.

    `waived` has the reason of the limit that each method's calls went past. One fault stands for many values,
    and the limit may cover only some of them. So `within_limits` runs the check again without those calls,
    and only a fault that it no longer finds is excused.
    """
    faults = [each for each in evidence if isinstance(each, Fault) and _can_be_excused(each)]
    if not faults or not waived:
        return evidence
    standing = [each for each in within_limits() if isinstance(each, Fault)]
    signatures, any_reason = {fault.signature for fault in standing}, next(iter(waived.values()))
    excused = [
        _excused(fault, waived.get(fault.signature.method, any_reason))
        for fault in faults
        if fault.signature not in signatures
    ]
    return [*(each for each in evidence if not _can_be_excused(each)), *standing, *excused]
