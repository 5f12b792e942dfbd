"""The checks, in one module or package for each topic. None names a family or a library.

Importing a module enters its checks in `CHECKS`, through the decorator in registry.py.
"""

import importlib

from distcheck.checks.registry import CHECKS, check
from distcheck.results import TOPICS
from distcheck.verdicts.case import Case

# Checks run, and are reported, in the order in which they are imported.
_MODULES = """
    support normalization tails consistency.forms consistency.order consistency.mode consistency.objects
    accuracy moments.integrals moments.draws joint.metropolis joint.total sampling few_draws repeats
    independence relations.values relations.draws memorylessness conjugacy.densities conjugacy.updates
    conjugacy.ranks conjugacy.posteriors arrays.elements divergence.values gradients.exact gradients.slopes
    gradients.pathwise arrays.batches divergence.batches arrays.typed joint.moments joint.mode
    consistency.placement consistency.hazards consistency.interval consistency.ends moments.transforms
    joint.cdf consistency.copies validation.parameters validation.arguments gradients.own_draws arrays.narrow
    arrays.large conjugacy.chains conjugacy.kernels fits.consistency fits.likelihood
"""
for _module in _MODULES.split():
    importlib.import_module(f"{__name__}.{_module}")

__all__ = ["CHECKS", "TOPICS", "Case", "check"]
