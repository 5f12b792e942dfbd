"""Works out an `Account` for each method: whether it was judged, found faulty or left unjudged.

A gap fails the run. A method is one if too many of its ordinary cases got no verdict, or if it is in doubt at
any of them. Only a decisive check, which is one that pins the method's values down, can make it count as
judged.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from distcheck.reporting.text import count
from distcheck.results import Account, Coverage, Omission, Result, Unreached

MOST_LIMITED = 3 / 4
"""A method is a gap if documented limits exclude more than this share of its ordinary cases."""
MOST_REFUSED = 1 / 10
"""It is also one if it refuses to answer at more than this share of the other cases."""
MOST_UNJUDGED = 1 / 2
"""It is also one if more than this share of those other cases got no verdict, for any reason."""
NEAR_GAP = 0.5
"""A method is near to a gap if it would be one with the three shares above scaled by this."""
MOST_SHRINKAGE = 4
"""A gap that the baseline accepts counts as new once the judged share has shrunk by this factor."""
UNOPPOSED = Omission("unopposed", "no check that ran had anything to compare it with", 0, "")


def _counts(coverage: Coverage | Account) -> tuple[Counter[str], int]:
    """The unjudged cases by reason, and their total with the judged ones.

    Two reasons are not counted. A failed call is a finding, and an unopposed method had nothing to be
    compared with. Nor are the corners and the cases that Hypothesis chose. They crowd around special values,
    and would overstate how much of the range is left out there.
    """
    cases = Counter[str]()
    for omission in coverage.omissions:
        if omission.reason not in ("failed", "unopposed"):
            cases[omission.reason] += omission.cases - omission.chosen
    return cases, coverage.judged - coverage.chosen + cases.total()


def unjudged_share(account: Account) -> float:
    cases, total = _counts(account)
    return cases.total() / max(total, 1)


def doubts(coverage: Coverage | Account) -> list[Omission]:
    return [omission for omission in coverage.omissions if omission.reason == "doubt"]


def is_gap(coverage: Coverage | Account, scale: float = 1) -> bool:
    """Whether it is in doubt, or too many cases went unjudged. `scale` multiplies the shares allowed."""
    cases, total = _counts(coverage)
    rest = total - cases["limit"]
    return (
        bool(doubts(coverage))
        or cases["limit"] > scale * MOST_LIMITED * total
        or cases["absent"] + cases["refused"] > scale * MOST_REFUSED * rest
        or cases.total() - cases["limit"] > scale * MOST_UNJUDGED * rest
    )


def is_near_gap(account: Account) -> bool:
    """Whether it is a gap, or so near to one that another seed or profile could make it one."""
    return is_gap(account, NEAR_GAP)


def _breadth(entry: tuple[Result, Coverage]) -> tuple[int, int]:
    """A key by which a check that judged more cases ranks higher, and then one that left out fewer.

    Among checks that judged none, the one that explains more cases ranks higher.
    """
    coverage = entry[1]
    unjudged = _counts(coverage)[0].total()
    if coverage.judged:
        return coverage.judged, -unjudged
    return 0, unjudged


def _without_doubts(coverage: Coverage) -> Coverage:
    return replace(coverage, omissions=[each for each in coverage.omissions if each.reason != "doubt"])


def _account(results: list[Result], method: str) -> Account:
    """The account of one method, from all results of its implementation."""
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
    errors = (f for result in results for f in result.findings if f.severity == "error")
    is_faulty = any(method in (error.method, error.rival) for error in errors)
    if is_faulty:  # A doubt adds nothing to a proof.
        covered = [(result, _without_doubts(each)) for result, each in covered]
    _fill_in_coverage(account, covered)
    if is_faulty:
        account.status = "faulty"
    elif account.judged and not account.gap:
        account.status = "judged"
    accepted = [
        entry
        for result in results
        for entry in result.accepted_gaps
        if entry.method == method and (entry.doubted or not doubts(account))
    ]
    judged_share = 1 - unjudged_share(account)
    # The size of an accepted gap is the share of its cases that went unjudged.
    account.known = account.gap and any(
        MOST_SHRINKAGE * judged_share >= 1 - (entry.size or 1) for entry in accepted
    )
    return account


def _fill_in_coverage(account: Account, covered: list[tuple[Result, Coverage]]) -> None:
    """Take the numbers of judged and unjudged cases from the one check that says most about the method."""
    absent = [omission for _, each in covered for omission in each.omissions if omission.reason == "absent"]
    if absent and not any(each.judged for _, each in covered):
        # The method is a stub that raises NotImplementedError. It is not offered, and so is no gap.
        account.omissions = [Omission("unopposed", absent[0].detail, 0, "")]
        return

    decisive = [(result, each) for result, each in covered if result.decisive]
    doubting = [(result, each) for result, each in covered if doubts(each)]
    with_cases = doubting or [pair for pair in decisive if _breadth(pair) != (0, 0)]
    if with_cases:
        result, best = max(with_cases, key=_breadth)
        account.check, account.judged, account.drawn = result.check, best.judged, best.drawn
        account.chosen, account.omissions, account.gap = best.chosen, best.omissions, is_gap(best)
        return

    # A check that is not decisive can still show that the method could not even be called.
    if covered:
        result, best = max(covered, key=_breadth)
        uncalled = [each for each in best.omissions if each.reason in ("limit", "slow", "time", "absent")]
        if is_gap(replace(best, omissions=uncalled)):
            account.check, account.judged, account.chosen = result.check, best.judged, best.chosen
            account.omissions, account.gap = uncalled, True
            return
    reasons = [omission for _, each in decisive for omission in each.omissions]
    account.omissions = reasons[:1] or [UNOPPOSED]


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
    """For each implementation whose lines were traced, those that none of its checks ran."""
    for group in _by_implementation(results):
        records = [result.unreached for result in group if result.traced]
        kept = [record for record in records if record is not None]
        lines = [line for line in kept[0] if all(line in record for record in kept)] if kept else []
        if lines or (records and not kept):
            first, is_complete = group[0], len(kept) == len(records)
            yield Unreached(
                target=first.target,
                origin=first.origin,
                implementation=first.implementation,
                lines=lines if is_complete else None,
            )


def is_short(account: Account) -> bool:
    """Whether the method lacks a verdict at any ordinary case that could have had one."""
    return account.status == "unjudged" or any(each.reason != "unopposed" for each in account.omissions)


def explained(account: Account) -> str:
    """Why and where a method went unjudged, to follow its name."""
    total = account.judged + sum(omission.cases for omission in account.omissions)
    parts = []
    for omission in sorted(doubts(account) or account.omissions, key=lambda omission: -omission.cases)[:3]:
        place = f"in {omission.cases} of {total} cases" + (f" ({omission.where})" if omission.where else "")
        part = f"{place}, {omission.detail}" if omission.cases and account.check else omission.detail
        parts.append(f"{part}. {omission.example}" if omission.example else part)
    return "; ".join(parts)


def standing(gap: Account) -> str:
    """What kind of gap it is, in words that follow the method's name."""
    return "is in doubt" if doubts(gap) else "was not judged"


def gaps_in_words(gaps: Sequence[Account]) -> str:
    """How many methods are in doubt, and how many others went unjudged."""
    doubted = sum(bool(doubts(gap)) for gap in gaps)
    parts = []
    if doubted:
        parts.append(f"{count(doubted, 'method')} {'is' if doubted == 1 else 'are'} in doubt")
    if len(gaps) > doubted:
        parts.append(f"{count(len(gaps) - doubted, 'method')} went largely unjudged")
    return " and ".join(parts)
