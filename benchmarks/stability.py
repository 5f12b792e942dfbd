"""How many findings recur across audits at different seeds.

python benchmarks/stability.py SEED0/report.json SEED1/report.json ...
"""

import json
import sys
from pathlib import Path


def keys(path):
    return {
        (finding["severity"], result["implementation"], finding["method"], finding["kind"], finding["region"])
        for result in json.loads(Path(path).read_bytes())["results"]
        for finding in result["findings"]
    }


def main():
    runs = [keys(path) for path in sys.argv[1:]]
    ever, always = set.union(*runs), set.intersection(*runs)
    errors = {key for key in ever if key[0] == "error"}
    for key in sorted(errors - always):
        print(f"in {sum(key in run for run in runs)} of {len(runs)} runs:", *key)
    print(f"{len(always)} of {len(ever)} findings recur in every run ({len(always) / len(ever):.1%})")
    print(f"{len(errors & always)} of {len(errors)} errors do")


if __name__ == "__main__":
    main()
