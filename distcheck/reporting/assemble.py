"""Puts the results of separate checks together into one report.

Each result comes from one check on one implementation, and knows nothing of the others. Every front end calls
`settle` once it has them all. `merge` first joins the parts of an audit that was split with --shard.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from distcheck.errors import UsageError
from distcheck.model.known import Key, entry_key, gap_key, key_of
from distcheck.reporting.accounts import accounts, is_near_gap, unreached
from distcheck.reporting.causes import link_causes
from distcheck.reporting.entries import ranking
from distcheck.reporting.report import Report
from distcheck.results import Account, Known, Result


def settle(report: Report) -> Report:
    """Complete a report, in place, with what can only be worked out from all of its results together.

    That is which methods went unjudged, which entries of the baseline no longer apply, which findings follow
    from others, and the order in which the findings are listed. A shard lacks some results, so its methods
    and its order are left to `merge`.
    """
    results = report.results
    report.methods = [] if report.shard else list(accounts(results))
    report.unreached = [] if report.shard else list(unreached(results))
    _withdraw_false_fixes(results)
    _mark_fixed_gaps(results, report.methods)
    for finding in report.findings:
        finding.cause = None
    link_causes(results)
    report.entries = [] if report.shard else ranking(results)
    return report


def _key_in(result: Result, known: Known) -> Key:
    """The key of a baseline's entry, for comparison with the findings of the result that it was applied to.

    The entry may name no target, or a file that has since moved, so the result's origin is used instead.
    """
    return entry_key(known)._replace(target=result.origin)


def _withdraw_false_fixes(results: Sequence[Result]) -> None:
    """A known fault that one check did not see again is not fixed or in doubt if another check found it."""
    found = {key_of(result, finding) for result in results for finding in result.findings}
    for result in results:
        result.fixed = [known for known in result.fixed if _key_in(result, known) not in found]
        result.unconfirmed = [known for known in result.unconfirmed if _key_in(result, known) not in found]


def _mark_fixed_gaps(results: Sequence[Result], methods: Sequence[Account]) -> None:
    """List a gap of the baseline as fixed if the same check now judges its method at most cases.

    A gap is a method that went unjudged at so many cases that the run fails.
    """
    well_judged = {(gap_key(each), each.check) for each in methods if each.judged and not is_near_gap(each)}
    for result in results:
        for gap in result.accepted_gaps:
            is_fixed = gap.check == result.check and (_key_in(result, gap), gap.check) in well_judged
            if is_fixed and gap not in result.fixed:
                result.fixed.append(gap)


def merge(reports: list[tuple[str, Report]]) -> Report:
    """The report of one whole run, from those of all its shards, each with its file's name."""
    shards = []
    for name, report in reports:
        if report.shard is None or len(report.shard.positions) != len(report.results):
            raise UsageError(f"{name} is not the report of a shard: make those with --shard I/N")
        shards.append(report.shard)
    first_name, first = reports[0]
    for name, report in reports[1:]:
        ours, theirs = _identity(first), _identity(report)
        for what in ours:
            if ours[what] != theirs[what]:
                raise UsageError(
                    f"{first_name} and {name} are not shards of one audit: "
                    f"they differ in {what} ({ours[what]} and {theirs[what]})"
                )
    count = shards[0].count
    seen = Counter(shard.index for shard in shards)
    repeated = [index for index, times in seen.items() if times > 1]
    if repeated:
        raise UsageError(f"shard {repeated[0]}/{count} is given more than once")
    missing = [f"{index}/{count}" for index in range(1, count + 1) if index not in seen]
    if missing:
        noun = "shards" if len(missing) > 1 else "shard"
        raise UsageError(f"missing {noun} {', '.join(missing)}")

    placed: dict[int, Result] = {}
    problems = []
    for shard, (_, report) in zip(shards, reports, strict=True):
        placed.update(zip(shard.positions, report.results, strict=True))
        problems += [f"Shard {shard.index}/{count}: {problem}" for problem in report.problems]
    merged = replace(
        first,
        command=first.command.removesuffix(f" --shard {shards[0].index}/{count}"),
        partial=any(report.partial for _, report in reports),
        problems=problems,
        shard=None,
        results=[placed[position] for position in sorted(placed)],
    )
    return settle(merged)


def _identity(report: Report) -> Mapping[str, object]:
    """What all shards of one audit have in common, each under the words that an error message uses."""
    assert report.shard
    return {
        "the number of shards": report.shard.count,
        "the seed": report.seed,
        "the profile": report.profile,
        "--strict": report.strict,
        "distcheck's version": report.version,
        "the targets": [(each.name, each.dtype, each.device, each.versions) for each in report.targets],
        "the checks or the baseline": report.shard.plan,
    }
