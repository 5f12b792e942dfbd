"""The generic properties, one file per topic. None names a family or a library."""

import importlib

from distcheck.cases.case import Case
from distcheck.checks.registry import CHECKS, TOPICS, check

for _topic in TOPICS:
    importlib.import_module(f"{__name__}.{_topic}")

__all__ = ["CHECKS", "TOPICS", "Case", "check"]
