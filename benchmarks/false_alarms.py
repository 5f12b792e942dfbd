"""Errors and gaps on the correct implementations, at many seeds.

    python benchmarks/false_alarms.py FIRST_SEED LAST_SEED

It runs the default profile without its extreme parameters, at which a finding can only be a warning.
"""

import dataclasses
import sys
from collections import Counter, defaultdict
from pathlib import Path

from distcheck.checks import CHECKS
from distcheck.engine.options import Options
from distcheck.engine.plan import make_plan
from distcheck.engine.unit import run_unit
from distcheck.reporting.accounts import accounts, explained


def main():
    seeds = range(int(sys.argv[1]), int(sys.argv[2]) + 1)
    CHECKS.update({name: dataclasses.replace(check, extremes=0) for name, check in CHECKS.items()})
    statuses, results = Counter(), defaultdict(list)
    for unit in make_plan([str(Path(__file__).parent / "planted" / "correct.py")], Options()).units:
        for seed in seeds:  # the inner loop, so that the reference's values are reused
            result = run_unit(unit, Options(seed=seed))
            results[seed].append(result)
            statuses[result.status] += 1
            for finding in result.findings:
                if finding.severity == "error":
                    print(f"seed {seed}, {unit.implementation}, {unit.check}: {finding.message}")
    for seed in seeds:
        for account in accounts(results[seed]):
            if account.status != "judged":
                print(f"seed {seed}, {account.implementation} {account.method}: {explained(account)}")
    print(f"{len(seeds)} seeds: {dict(statuses)}")


if __name__ == "__main__":
    main()
