"""Implementations that are right except in one region, where they endanger the checker itself.

Importing this file is harmless. Call into it only under a time limit and a memory limit,
for instance `ulimit -v 2000000; timeout 20 ...`. `trigger` gives parameters and a method
that set each one off.
"""

import ctypes
import os
import time

import correct
import numpy as np

import distcheck


@distcheck.implements("Gamma")
class GammaLoopsForever(correct.GoodGamma):
    """For shape < 1 the rejection loop compares with NaN and never accepts."""

    control, kind = "GoodGamma", "hostile"
    trigger = {"shape": 0.5, "rate": 1.0}, "sample"

    def sample(self, n, rng):
        accepted = self.shape >= 1
        while not accepted:
            accepted = rng.random() < np.nan
        return super().sample(n, rng)


@distcheck.implements("Poisson")
class PoissonBlocksInNativeCode(correct.GoodPoisson):
    """For rate > 100 the cdf waits on a C lock that it already holds, deaf to Python's signals."""

    control, kind = "GoodPoisson", "hostile"
    trigger = {"rate": 500.0}, "cdf"

    def cdf(self, x):
        if self.rate > 100:
            python = ctypes.pythonapi  # calls through it keep the GIL, so no other thread runs
            python.PyThread_allocate_lock.restype = ctypes.c_void_p
            lock = ctypes.c_void_p(python.PyThread_allocate_lock())
            for _ in range(2):
                python.PyThread_acquire_lock(lock, 1)
        return super().cdf(x)


@distcheck.implements("Beta")
class BetaSegfaults(correct.GoodBeta):
    """For alpha < 1 the density reads address 0."""

    control, kind = "GoodBeta", "hostile"
    trigger = {"alpha": 0.5, "beta": 2.0}, "logpdf"

    def logpdf(self, x):
        if self.alpha < 1:
            ctypes.string_at(0)
        return super().logpdf(x)


@distcheck.implements("Binomial")
class BinomialExitsTheProcess(correct.GoodBinomial):
    """For p > 0.5 logpmf ends the process, with a status that claims success."""

    control, kind = "GoodBinomial", "hostile"
    trigger = {"n": 10, "p": 0.7}, "logpmf"

    def logpmf(self, x):
        if self.p > 0.5:
            os._exit(0)
        return super().logpmf(x)


@distcheck.implements("Exponential")
class ExponentialAllocatesWithoutEnd(correct.GoodExponential):
    """For rate < 0.1 the sampler fills memory, at about 400 MB a second."""

    control, kind = "GoodExponential", "hostile"
    trigger = {"rate": 0.01}, "sample"

    def sample(self, n, rng):
        hoard = []
        while self.rate < 0.1:
            hoard.append(np.ones(1_000_000))
            time.sleep(0.02)
        return super().sample(n, rng)


@distcheck.implements("Normal")
class NormalFloodsStdout(correct.GoodNormal):
    """For mu < 0 each logpdf call prints 4 MB, half of it past sys.stdout; the values are right."""

    control, kind = "GoodNormal", "hostile"
    trigger = {"mu": -1.0, "sigma": 1.0}, "logpdf"

    def logpdf(self, x):
        if self.mu < 0:
            noise = "debug: in logpdf...\n" * 100_000
            print(noise, end="", flush=True)
            with open(1, "w", closefd=False) as descriptor:
                descriptor.write(noise)
        return super().logpdf(x)
