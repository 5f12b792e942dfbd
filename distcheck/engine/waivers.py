"""Faults that lie within a limit that only warns. They are reported with its reason, and are never errors."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from distcheck.model.ledger import Details, Evidence, Fault


def _excused(fault: Fault, reason: str) -> Fault:
    def details() -> Details:
        told = fault.details()
        message = f"{told.message.removesuffix('.')}. It is only a warning, as {reason}."
        return replace(told, message=message, excuse=reason)

    signature = fault.signature._replace(region="tail") if fault.signature.is_error else fault.signature
    return replace(fault, signature=signature, details=details)


def _can_be_excused(evidence: Evidence) -> bool:
    """A hang is waited for only once, so a second run would not show it again."""
    return isinstance(evidence, Fault) and not evidence.signature.is_fatal


def with_excuses(
    evidence: list[Evidence], waived: Mapping[str, str], within_limits: Callable[[], list[Evidence]]
) -> list[Evidence]:
    """The evidence of a run that went past the limits whose reasons are `waived`, by method.

    One fault stands for many values, of which some may lie outside those limits. So the check is run again
    `within_limits`, and only what it no longer finds is excused.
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
