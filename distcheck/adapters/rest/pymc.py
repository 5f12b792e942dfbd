"""The rest of PyMC, which is named and not audited."""

from distcheck.adapters.rest import Whole

WHOLE = Whole(
    "pymc",
    members="[name for name in pm.distributions.__all__ if hasattr(getattr(pm, name), 'dist')]",
    ignored="Continuous Discrete Distribution CustomDist DensityDist Lognormal Simulator",
)
