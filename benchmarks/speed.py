"""Speed, as ratios measured side by side. Run it on an idle machine.

python benchmarks/speed.py [yardstick] [quick] [one_class] [judging] [streaming] [workers]
"""

import dataclasses
import json
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import psutil
from time_scipy_suites import run_in_child

from distcheck.catalog import FAMILIES, Law
from distcheck.laws.exact import Exact
from distcheck.stats.histogram import Histogram, Null
from distcheck.table.sampler import CHUNK
from distcheck.table.statistic import DRAWS

HERE = Path(__file__).parent
RUNS = 3
RARE_FAULT = """
import distcheck
import numpy as np

@distcheck.implements("Normal")
class OneInTenMillion:
    def __init__(self, mu, sigma):
        self.mu, self.sigma = mu, sigma

    def sample(self, n, rng):
        z = rng.standard_normal(n)
        z[: rng.binomial(n, 1e-7)] = 9
        return self.mu + self.sigma * z
"""
STREAM = """
import dataclasses, sys, distcheck
from distcheck.model.profiles import PROFILES
one_case = {"sweep": 0.001, "cover": 0, "close": 0, "thorough": int(sys.argv[2])}
PROFILES["one case"] = dataclasses.replace(PROFILES["deep"], **one_case)
report = distcheck.audit(sys.argv[1], checks="sampling", profile="one case", jobs=1)
report.write(sys.argv[3])
"""


@dataclasses.dataclass
class Run:
    wall: float
    cpu: float
    megabytes: float
    report: dict

    @property
    def draws(self):
        return sum(result["draws"] for result in self.report["results"])

    @property
    def findings(self):
        return [finding["message"] for result in self.report["results"] for finding in result["findings"]]


def measure(*command):
    """Wall time, and the CPU time and peak memory of the whole process tree. The output folder comes last."""
    with tempfile.TemporaryDirectory() as out:
        started, cpu, peak = time.perf_counter(), {}, 0
        process = psutil.Popen([sys.executable, *map(str, command), out], stdout=subprocess.DEVNULL)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
                peak = max(peak, sum(member.memory_info().rss for member in family))
            except psutil.Error:
                continue
            time.sleep(0.05)
        wall, report = time.perf_counter() - started, Path(out, "report.json")
        return Run(
            wall, sum(cpu.values()), peak / 1e6, json.loads(report.read_bytes()) if report.exists() else {}
        )


def audit(*arguments):
    return measure("-m", "distcheck", "audit", *arguments, "--out")


def families(*names):
    return [word for name in names for word in ("--family", name)]


def yardstick():
    """In turns, since the speed of a shared machine drifts."""
    ratios = []
    for _ in range(RUNS):
        theirs = run_in_child("hypothesis")["cpu_seconds"] / 3
        run = audit("scipy", *families("Normal", "Uniform", "Binomial"), "-j", 1)
        count = len({result["implementation"] for result in run.report["results"]})
        cases = sum(result["cases"] for result in run.report["results"])
        ratios.append(run.cpu / count / theirs)
        print(
            f"CPU per implementation: {run.cpu / count:.1f} s, against {theirs:.1f} s for SciPy's own suite"
        )
    print(f"median ratio: {statistics.median(ratios):.2f}")
    print(
        f"per implementation: {cases // count:,} cases and {run.draws // count:,} draws, against 1,024 draws"
    )


def quick():
    chosen = ["scipy", *families("Normal", "Gamma", "Poisson", "Dirichlet"), "-j", 1]
    short, full = audit(*chosen, "--profile", "quick"), audit(*chosen)
    print(f"quick takes {short.wall:.1f} s and default {full.wall:.1f} s: {short.wall / full.wall:.0%}")
    print(f"--help: {measure('-m', 'distcheck', '--help').wall:.2f} s")


def one_class():
    for name in ("every_method.py", "../examples/ci/arrivals.py"):
        for profile in ("default", "quick"):
            walls = [audit(HERE / name, "--profile", profile).wall for _ in range(RUNS)]
            print(f"{Path(name).name} at the {profile} profile: {statistics.median(walls):.1f} s")


def judging():
    rng, count = np.random.default_rng(0), 8 * CHUNK
    chunks = [rng.normal(3, 2, CHUNK) for _ in range(8)]
    exact = Exact.of(Law(FAMILIES["Normal"], {"mu": 3.0, "sigma": 2.0}), "float64")

    def judge():
        histogram = Histogram(Null("", DRAWS, exact), count, 0, exact.precision)
        for chunk in chunks:
            histogram.add(chunk)
        histogram.suspect()

    making, testing = (
        min(timeit.repeat(work, number=1, repeat=9)) for work in (lambda: rng.normal(3, 2, count), judge)
    )
    print(f"{count:,} normal draws: {1e3 * testing:.0f} ms to judge, {1e3 * making:.0f} ms to make")


def streaming():
    with tempfile.TemporaryDirectory() as folder:
        for source, counts in ((RARE_FAULT.replace("1e-7", "0"), (1e6, 1e7, 1e8)), (RARE_FAULT, (1e8,))):
            path = Path(folder, "sampler.py")
            path.write_text(source)
            for count in counts:
                run = measure("-c", STREAM, path, int(count))
                print(f"{run.draws:,} draws: {run.wall:.1f} s, {run.megabytes:.0f} MB", *run.findings)


def workers():
    names = "Normal", "Exponential", "Gamma", "Beta", "Laplace", "Cauchy", "Weibull", "Pareto", "Gumbel"
    one, two = (audit("scipy", *families(*names), "-j", jobs) for jobs in (1, 2))
    same = "identical" if one.findings == two.findings else "DIFFERENT"
    print(f"-j 1: {one.wall:.1f} s, -j 2: {two.wall:.1f} s, {one.wall / two.wall:.2f} times as fast")
    print(f"{same} findings")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("yardstick", "quick", "one_class", "judging", "streaming", "workers"):
        globals()[name]()
