"""Check findings against mpmath, and run their reproducers.

    python benchmarks/verify.py REPORT.json... [--sample N] [--python PATH] [--only mpmath|reproducers]

It takes every error or, with --sample, N findings at random. A reproducer must fail for the reason that its
finding states: by its own comparison, or by the very exception, hang or crash that the finding names. With
--python, Python reproducers run under that interpreter, which need not have distcheck. Otherwise each runs
in a fork of this process, which spares it the import of SciPy or torch.

The exit status is 1 if mpmath disagrees with a finding, or if a reproducer does anything else.
"""

import argparse
import importlib
import json
import multiprocessing
import os
import random
import re
import runpy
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
from second_opinion_scipy import CONTINUOUS, DISCRETE, scipy_opinion

RUNNERS = {"r": ("Rscript", ".R"), "javascript": ("node", ".js"), "julia": ("julia", ".jl")}
DIGITS = (30, 60, 700)
SECONDS = 15
SLOW_IMPORTS = {"scipy": "scipy.stats", "torch": "torch.distributions"}
"""For a word in a script, the module to import before forking. Neither starts a thread when imported."""
RUNAWAY = re.compile(r"Timeout \(|timed out|MB of memory|MemoryError|alloc|too big|out of memory", re.I)
"""What a call prints if it is stopped for its time or its memory."""
AS_STATED = "fails as stated"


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
    "std": lambda law, x: law.variance and mp.sqrt(law.variance),
    "moment": lambda law, order: law.expect(lambda x: x**order),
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


def law_of(result, params):
    """The second opinion on the law of an implementation, or None if there is none."""
    name = result["implementation"].removeprefix("scipy.stats.")
    if name in CONTINUOUS or name in DISCRETE:
        return scipy_opinion(name, **params)
    try:
        return opinion(result["family"], **params) if result["family"] in OPINIONS else None
    except TypeError:  # The implementation has parameters of its own.
        return None


def agrees(result, finding):
    """Whether mpmath sides with the expected value against the observed one. None if it has no opinion."""
    family, method = result["family"], finding["method"].replace("pmf", "pdf")
    if method == "moment" and "does not exist" in finding["message"]:
        finding = finding | {"expected": "inf"}
    if finding["expected"] is None or finding["kind"] in ("inconsistent", "dependent"):
        return None
    params = {name: numbers(value) for name, value in finding["params"].items()}
    got, expected = numbers(finding["got"]), numbers(finding["expected"])
    x = None if finding["x"] is None else numbers(finding["x"])
    if method == "moment":
        x = int(re.search(r"moment\((\d+)\)", finding["message"])[1])
    law = law_of(result, params)
    if law is None:
        if family not in vectors.LOGPDF:  # It is outside the catalog.
            return None
        if method == "entropy":
            exact = vectors.ENTROPY[family](**params)
        elif method in ("logpdf", "pdf") and mp.isfinite(expected) and expected:
            exact = vectors.LOGPDF[family](x, **params)
            exact = mp.exp(exact) if method == "pdf" else exact
        else:
            return None
    elif method in ("ppf", "isf", "median"):
        q = 0.5 if x is None else x
        right, seen = (quantile_miss(law, value, q, method == "isf") for value in (expected, got))
        return (
            right < seen
            or (right < 1e-6 and not law.low <= got <= law.high)
            or (not mp.isint(got) and law.discrete)
        )
    elif method in VALUES and (x is None or isinstance(x, list) or mp.isfinite(x)):
        exact = VALUES[method](law, x)
    else:
        return None
    if exact is None:
        return None
    exact = mp.mpf(float(exact))
    if not (mp.isfinite(exact) or mp.isfinite(expected)) and mp.isfinite(got):
        return True
    return exact == expected or abs(exact - expected) < (
        abs(got - expected) / 10 if mp.isfinite(got) else 1e-5 * max(abs(exact), 1e-9)
    )


def second_opinion(result, finding):
    """Textbook formulas cancel, so a disagreement is tried again with many more digits."""

    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(SECONDS)
    try:
        for digits in DIGITS:
            with mp.workdps(digits):
                if (verdict := agrees(result, finding)) is not False:
                    return "no opinion" if verdict is None else "agrees"
    except (TimeoutError, ArithmeticError, ValueError, TypeError, mp.NoConvergence):
        return "no opinion"
    finally:
        signal.alarm(0)
    return "DISAGREES"


def run_forked(script):
    """Run a Python script in a fork of this process, and return its exit status, output and errors."""
    for word, module in SLOW_IMPORTS.items():
        if re.search(rf"^(import|from) {word}\b", script.read_text(encoding="utf-8"), re.M):
            importlib.import_module(module)
    streams = [script.with_name(name) for name in ("stdout", "stderr")]

    def child():
        for number, path in enumerate(streams, 1):
            os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
        runpy.run_path(str(script), run_name="__main__")

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    return process.exitcode, *(path.read_text(errors="replace") for path in streams)


def run(finding, python):
    """The exit status, the output and the errors of a finding's reproducer."""
    program, suffix = RUNNERS.get(finding["language"], (python, ".py"))
    with tempfile.TemporaryDirectory(dir=".") as folder:  # node looks for jstat above the script
        script = Path(folder, "reproducer" + suffix)
        script.write_text(finding["reproducer"], encoding="utf-8")
        if program is None:
            return run_forked(script)
        done = subprocess.run([program, script], capture_output=True, text=True, check=False)
    return done.returncode, done.stdout, done.stderr


def outcome_of(finding, status, out, err):
    """Whether a reproducer that ended in this way failed for the reason that its finding states."""
    if not status:
        return "PASSES"
    has_raised = "Traceback (most recent call last)" in err
    if finding["kind"] in ("hang", "crash"):  # Which of the two ends a runaway call depends on the machine.
        was_ended = bool(RUNAWAY.search(err)) or not (has_raised or re.search("^Error|^ERROR", err, re.M))
        return AS_STATED if was_ended else "DIES OF ANOTHER CAUSE"
    if finding["kind"] == "exception":
        name, _, text = (finding.get("failure") or "").partition(": ")
        if text.endswith("which is not real numbers"):  # The audit raises this, and the script asserts it.
            name, text = "", "allowed: real numbers"
        # Only Python names the class of an exception as the finding does.
        expected = (name if finding["language"] == "python" else "", text[:100])
        is_same = all(part in " ".join(err.split()) for part in expected)
        return AS_STATED if is_same and "observed:" not in out else "DIES OF ANOTHER CAUSE"
    observed = re.search(r"^observed: (\S+)", out, re.M)
    if has_raised or not observed:
        return "DIES OF ANOTHER CAUSE"
    # NaN is outside any bounds, so a measure that breaks down would pass for the fault.
    if observed[1].lower() == "nan" and not re.search(r"\b(nan|inf)\b", finding["message"], re.I):
        return "OBSERVES NAN"
    return AS_STATED


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--sample", type=int)
    parser.add_argument("--python")
    parser.add_argument("--only", choices=("mpmath", "reproducers"))
    args = parser.parse_args()
    results = [result for path in args.reports for result in json.loads(path.read_bytes())["results"]]
    found = [(result, finding) for result in results for finding in result["findings"]]
    errors = [pair for pair in found if pair[1]["severity"] == "error"]
    counts = Counter()
    for result, finding in random.Random(0).sample(found, args.sample) if args.sample else errors:
        outcomes, last_words = [], []
        if args.only != "reproducers":
            outcomes.append(f"mpmath {second_opinion(result, finding)}")
        if args.only != "mpmath":
            status, out, err = run(finding, args.python)
            outcomes.append(f"reproducer {outcome_of(finding, status, out, err)}")
            if not outcomes[-1].endswith(AS_STATED):
                last_words = (out or err).strip().splitlines()[-2:]
        counts.update(outcomes)
        if not set(outcomes) <= {"mpmath agrees", f"reproducer {AS_STATED}"}:
            about = f"{result['implementation']}, {result['check']}, {finding['id']}: {finding['message']}"
            print(f"{', '.join(outcomes)}: {about}", *last_words, sep="\n    ", flush=True)
    print(dict(counts))
    return int(any(outcome.split()[1].isupper() for outcome in counts))


if __name__ == "__main__":
    sys.exit(main())
