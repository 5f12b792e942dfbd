"""A small real project to audit, and ways to run the product on it as a user would."""

import json
import subprocess
import sys
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
FIXTURES = Path(__file__).parent / "fixtures"

WAITS = """
import numpy as np
import distcheck

@distcheck.implements("Exponential")
class Right:
    def __init__(self, rate):
        self.rate = float(rate)
    def mean(self):
        return 1 / self.rate
    def sample(self, n, rng):
        return rng.standard_exponential(n) / self.rate

@distcheck.implements("Exponential")
class Wrong:
    def __init__(self, rate):
        self.rate = float(rate)
    def mean(self):
        return self.rate  # the fault
    def logpdf(self, x):
        return np.where(x < 0, -np.inf, np.log(self.rate) - self.rate * x)
"""
MENDED = WAITS.replace("self.rate  # the fault", "1 / self.rate")


def python(*words, cwd):
    return subprocess.run([sys.executable, *words], cwd=cwd, capture_output=True, text=True, timeout=300)


def saved(folder):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return json.loads(Path(folder, "report.json").read_text(encoding="utf-8"), parse_constant=refuse)


def essence(report):
    """What must not depend on how the work was divided."""
    return [(r["implementation"], r["check"], r["status"], r["findings"]) for r in report["results"]]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
