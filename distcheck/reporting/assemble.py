"""Putting results from separate units, workers or shards together."""

from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from distcheck.errors import UsageError
from distcheck.model.known import entry_key, gap_key, key_of
from distcheck.reporting.accounts import LEEWAY, accounts, is_gap, unreached
from distcheck.reporting.causes import link_causes
from distcheck.reporting.entries import ranking
from distcheck.reporting.report import Report
from distcheck.results import Result


def settle(report: Report) -> Report:
    """Decide, in place, what no unit can know alone: causes, their order, gaps, and what is really fixed."""
    results = report.results
    report.methods = [] if report.shard else list(accounts(results))
    report.unreached = [] if report.shard else list(unreached(results))
    standing = {key_of(result, finding) for result in results for finding in result.findings}
    for result in results:
        # An entry applies to this result's origin, whatever it names itself.
        result.fixed, result.unconfirmed = (
            [entry for entry in entries if entry_key(entry)._replace(target=result.origin) not in standing]
            for entries in (result.fixed, result.unconfirmed)
        )
        for finding in result.findings:
            finding.cause = None
    closed = {
        (gap_key(account), account.check)
        for account in report.methods
        if account.judged and not is_gap(account.judged, account.omissions, LEEWAY)
    }
    for result in results:
        for entry in result.accepted_gaps:
            key = entry_key(entry)._replace(target=result.origin)
            if entry.check == result.check and (key, entry.check) in closed and entry not in result.fixed:
                result.fixed.append(entry)
    link_causes(results)
    report.entries = [] if report.shard else ranking(results)
    return report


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
    if repeated := [index for index, times in seen.items() if times > 1]:
        raise UsageError(f"shard {repeated[0]}/{count} is given more than once")
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in seen]:
        raise UsageError(f"missing shard{'s' * (len(missing) > 1)} {', '.join(missing)}")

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
