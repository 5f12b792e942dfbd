"""Which finding is a known one."""

from distcheck.results import Finding, Known

Key = tuple[str, str, str, str, str]
"""Implementation, dtype, method, kind and region."""


def key_of(implementation: str, fault: Finding | Known) -> Key:
    return (implementation, fault.dtype, fault.method, fault.kind, fault.region)


def entry_key(entry: Known) -> Key:
    return key_of(entry.implementation, entry)
