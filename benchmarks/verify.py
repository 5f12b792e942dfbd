"""Check findings against mpmath, and run their reproducers.

    python benchmarks/verify.py REPORT.json... [--sample N] [--python PATH]

It takes every error or, with --sample, N findings at random. A reproducer must exit non-zero. With --python,
Python reproducers run under that interpreter, which need not have distcheck.
"""

import argparse
import json
import random
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from mpmath import mp

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import second_opinion_vectors as vectors
from second_opinion import OPINIONS, opinion

RUNNERS = {"r": ("Rscript", ".R"), "javascript": ("node", ".js"), "julia": ("julia", ".jl")}
DIGITS = (60, 700)
SECONDS = 15


def numbers(value):
    return [numbers(entry) for entry in value] if isinstance(value, list) else mp.mpf(value)


def standardised(law, power):
    return law.expect(lambda x: (x - law.mean) ** power) / law.variance ** (mp.mpf(power) / 2)


VALUES = {
    "logpdf": lambda law, x: law.logpdf(x),
    "pdf": lambda law, x: mp.exp(law.logpdf(x)),
    "cdf": lambda law, x: law.cdf(x),
    "sf": lambda law, x: law.sf(x),
    "logcdf": lambda law, x: mp.log1p(-law.sf(x)) if law.sf(x) < 0.5 else mp.log(law.cdf(x)),
    "logsf": lambda law, x: mp.log1p(-law.cdf(x)) if law.cdf(x) < 0.5 else mp.log(law.sf(x)),
    "mean": lambda law, x: law.mean,
    "variance": lambda law, x: law.variance,
    "entropy": lambda law, x: -law.expect(law.logpdf) if law.entropy is None else law.entropy,
    "skewness": lambda law, x: standardised(law, 3),
    "kurtosis": lambda law, x: standardised(law, 4) - 3,
    "sample": lambda law, x: x and law.cdf(x[1]) - law.cdf(x[0]),
}


def quantile_miss(law, x, q, upper):
    """How far q lies outside the tail's range between the floats next to x, relative to the smaller tail."""
    if mp.isnan(x):
        return mp.inf
    x = max(min(x, sys.float_info.max), -sys.float_info.max)
    step = abs(x) * 2.0**-52 + 5e-324
    ends = (x - 1, x) if law.discrete and step < 1 else (x - step, x + step)
    ends = [end if abs(end) <= sys.float_info.max else end * mp.inf for end in ends]
    tail = law.sf if upper == (q <= 0.5) else law.cdf
    low, high = sorted(
        (mp.mpf(end > 0) if tail == law.cdf else mp.mpf(end < 0)) if mp.isinf(end) else tail(end)
        for end in ends
    )
    small = min(q, 1 - q)
    return max(low - small, small - high, 0) / (small or mp.mpf(1e-300))


def agrees(family, finding):
    """Whether mpmath sides with the expected value against the observed one. None if it has no opinion."""
    method = finding["method"].replace("pmf", "pdf")
    if finding["expected"] is None or finding["kind"] in ("inconsistent", "dependent"):
        return None
    params = {name: numbers(value) for name, value in finding["params"].items()}
    got, expected = numbers(finding["got"]), numbers(finding["expected"])
    x = None if finding["x"] is None else numbers(finding["x"])
    if family not in OPINIONS:
        if method == "entropy":
            exact = vectors.ENTROPY[family](**params)
        elif method in ("logpdf", "pdf") and mp.isfinite(expected) and expected:
            exact = vectors.LOGPDF[family](x, **params)
            exact = mp.exp(exact) if method == "pdf" else exact
        else:
            return None
    elif method in ("ppf", "isf", "median"):
        law, q = opinion(family, **params), 0.5 if x is None else x
        right, seen = (quantile_miss(law, value, q, method == "isf") for value in (expected, got))
        return (
            right < seen
            or (right < 1e-6 and not law.low <= got <= law.high)
            or (not mp.isint(got) and law.discrete)
        )
    elif method in VALUES and (x is None or isinstance(x, list) or mp.isfinite(x)):
        exact = VALUES[method](opinion(family, **params), x)
    else:
        return None
    if exact is None:
        return None
    exact = mp.mpf(float(exact))
    return exact == expected or abs(exact - expected) < (
        abs(got - expected) / 10 if mp.isfinite(got) else 1e-5 * max(abs(exact), 1e-9)
    )


def second_opinion(family, finding):
    """Textbook formulas cancel, so a disagreement is tried again with many more digits."""

    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(SECONDS)
    try:
        for digits in DIGITS:
            with mp.workdps(digits):
                if (verdict := agrees(family, finding)) is not False:
                    return "no opinion" if verdict is None else "agrees"
    except (TimeoutError, ArithmeticError, ValueError, TypeError, mp.NoConvergence):
        return "no opinion"
    finally:
        signal.alarm(0)
    return "DISAGREES"


def reproduces(finding, python):
    program, suffix = RUNNERS.get(finding["language"], (python, ".py"))
    with tempfile.TemporaryDirectory(dir=".") as folder:  # node looks for jstat above the script
        script = Path(folder, "reproducer" + suffix)
        script.write_text(finding["reproducer"], encoding="utf-8")
        done = subprocess.run([program, script], capture_output=True, text=True, check=False)
    if any(name in done.stderr for name in ("NameError", "SyntaxError", "ModuleNotFoundError")):
        return "is BROKEN"
    return "fails" if done.returncode else "PASSES"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--sample", type=int)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--no-reproducers", action="store_true")
    args = parser.parse_args()
    results = [result for path in args.reports for result in json.loads(path.read_bytes())["results"]]
    found = [(result, finding) for result in results for finding in result["findings"]]
    errors = [pair for pair in found if pair[1]["severity"] == "error"]
    counts = Counter()
    for result, finding in random.Random(0).sample(found, args.sample) if args.sample else errors:
        outcomes = [f"mpmath {second_opinion(result['family'], finding)}"]
        if not args.no_reproducers:
            outcomes.append(f"reproducer {reproduces(finding, args.python)}")
        counts.update(outcomes)
        if not set(outcomes) <= {"mpmath agrees", "reproducer fails"}:
            print(f"{', '.join(outcomes)}: {result['implementation']}: {finding['message']}")
    print(dict(counts))


if __name__ == "__main__":
    main()
