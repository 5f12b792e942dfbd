"""What became of each method over all checks, and whether so much went unjudged that the run fails."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from distcheck.results import Account, Coverage, Omission, Result, Unreached

MOST_LIMITED = 3 / 4
"""The share of the ordinary cases that documented limits may cover."""
MOST_REFUSED = 1 / 10
"""The share of the rest at which a method may refuse to answer, such as a boundary value."""
MOST_UNJUDGED = 1 / 2
"""The share of the rest that may go unjudged for any reason."""
LEEWAY = 0.5
"""A baseline accepts what comes this near to a gap, since another seed or profile could make it one."""
SHRINKAGE = 4
"""An accepted gap is new if this many times fewer of the cases are judged."""
UNOPPOSED = Omission("unopposed", "no check that ran had anything to compare it with", 0, "")


def _counts(judged: int, omissions: Sequence[Omission]) -> tuple[Counter[str], int]:
    """Cases by reason, and all that count. A failed call is a finding, and time only thins the cases out."""
    cases = Counter[str]()
    for omission in omissions:
        if omission.reason not in ("failed", "time", "unopposed"):
            cases[omission.reason] += omission.cases
    return cases, judged + cases.total()


def unjudged_share(account: Account) -> float:
    cases, total = _counts(account.judged, account.omissions)
    return cases.total() / max(total, 1)


def is_gap(judged: int, omissions: Sequence[Omission], leeway: float = 1) -> bool:
    cases, total = _counts(judged, omissions)
    rest = total - cases["limit"]
    return (
        cases["limit"] > leeway * MOST_LIMITED * total
        or cases["absent"] + cases["refused"] > leeway * MOST_REFUSED * rest
        or rest - judged > leeway * MOST_UNJUDGED * rest
    )


def _breadth(entry: tuple[Result, Coverage]) -> tuple[int, int]:
    """More judged cases are better. Among checks that judged none, the one with most to say is."""
    coverage = entry[1]
    unjudged = _counts(0, coverage.omissions)[1]
    return coverage.judged, -unjudged if coverage.judged else unjudged


def _account(results: list[Result], method: str) -> Account:
    first = results[0]
    account = Account(
        target=first.target,
        origin=first.origin,
        implementation=first.implementation,
        dtype=first.dtype,
        method=method,
        status="unjudged",
    )
    covered = [(result, each) for result in results for each in result.coverage if each.method == method]
    decisive = [entry for entry in covered if entry[0].decisive]
    omissions = [omission for _, each in covered for omission in each.omissions]
    absent = [omission for omission in omissions if omission.reason == "absent"]
    if absent and not any(each.judged for _, each in covered):  # a stub, which is not offered at all
        account.omissions = [Omission("unopposed", absent[0].detail, 0, "")]
    elif best := max([entry for entry in decisive if any(_breadth(entry))], key=_breadth, default=None):
        account.check, account.judged, account.omissions = best[0].check, best[1].judged, best[1].omissions
        account.gap, account.drawn = is_gap(account.judged, account.omissions), best[1].drawn
    else:
        # Side conditions alone can still show that the method could not even be called.
        result, widest = max(covered, key=_breadth, default=(first, Coverage(method, 0)))
        uncalled = [
            omission for omission in widest.omissions if omission.reason in ("limit", "slow", "absent")
        ]
        if is_gap(widest.judged, uncalled):
            account.check, account.judged, account.omissions, account.gap = (
                result.check,
                widest.judged,
                uncalled,
                True,
            )
        else:
            told = [omission for _, each in decisive for omission in each.omissions]
            account.omissions = told[:1] or [UNOPPOSED]
    errors = (f for result in results for f in result.findings if f.severity == "error")
    if any(method in (error.method, error.rival) for error in errors):
        account.status = "faulty"
    elif account.judged and not account.gap:
        account.status = "judged"
    accepted = [entry for result in results for entry in result.accepted_gaps if entry.method == method]
    judged_share = 1 - unjudged_share(account)
    account.known = account.gap and any(
        SHRINKAGE * judged_share >= 1 - (entry.size or 1) for entry in accepted
    )
    return account


def _by_implementation(results: Sequence[Result]) -> Iterable[list[Result]]:
    groups: dict[tuple[str, str, str, str], list[Result]] = defaultdict(list)
    for result in results:
        groups[result.target, result.origin, result.implementation, result.dtype].append(result)
    return groups.values()


def accounts(results: Sequence[Result]) -> Iterator[Account]:
    for group in _by_implementation(results):
        for method in dict.fromkeys(method for result in group for method in result.methods):
            yield _account(group, method)


def unreached(results: Sequence[Result]) -> Iterator[Unreached]:
    for group in _by_implementation(results):
        records = [result.unreached for result in group if result.traced]
        kept = [record for record in records if record is not None]
        lines = [line for line in kept[0] if all(line in record for record in kept)] if kept else []
        if lines or (records and not kept):
            first, known = group[0], len(kept) == len(records)
            yield Unreached(
                target=first.target,
                origin=first.origin,
                implementation=first.implementation,
                lines=lines if known else None,
            )


def is_short(account: Account) -> bool:
    """Whether the method lacks a verdict at any ordinary case that could have had one."""
    return account.status == "unjudged" or any(each.reason != "unopposed" for each in account.omissions)


def explained(account: Account) -> str:
    """Why and where a method went unjudged, to follow its name."""
    total = account.judged + sum(omission.cases for omission in account.omissions)
    parts = []
    for omission in sorted(account.omissions, key=lambda omission: -omission.cases)[:3]:
        place = f"in {omission.cases} of {total} cases" + (f" ({omission.where})" if omission.where else "")
        parts.append(f"{place}, {omission.detail}" if omission.cases and account.check else omission.detail)
    return "; ".join(parts)
