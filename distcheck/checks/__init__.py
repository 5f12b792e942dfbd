"""The generic properties, one file per topic. None names a family or a library."""

import importlib

from distcheck.checks.registry import CHECKS, check
from distcheck.compare.case import Case
from distcheck.results import TOPICS

# Checks run, and are reported, in the order in which they are imported.
for _module in (*TOPICS, "batches", "typed", "joint", "placement"):
    importlib.import_module(f"{__name__}.{_module}")

__all__ = ["CHECKS", "TOPICS", "Case", "check"]
