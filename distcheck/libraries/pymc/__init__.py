"""PyMC's distributions, compiled by PyTensor with symbolic parameters, as they are in a model.

This module puts together what an audit of PyMC needs. `catalog.py` has the rows that are in the catalog's
parameters, and `others.py` has those that state their law in PyMC's own. `members` is source that lists
PyMC's distributions, so that an audit of the whole library can account for each.

The long strings are Python source. They are run before the calls, and copied into reproducers.
"""

from distcheck.libraries.conventions import ANGLES
from distcheck.libraries.library import Library
from distcheck.libraries.pymc.catalog import BINDINGS
from distcheck.libraries.pymc.others import LEFT_OUT, OTHERS
from distcheck.model.implementation import Runtime

SETUP = """\
import pymc as pm
import pytensor
import pytensor.tensor as pt

pytensor.config.floatX = "{dtype}"


def compiled(function, args):
    shapes = [[1 if length == 1 else None for length in arg.shape] for arg in args]
    inputs = [pt.tensor(dtype=arg.dtype.name, shape=shape) for arg, shape in zip(args, shapes)]
    f = pm.compile(inputs, function(*inputs), on_unused_input="ignore")
    rngs = [entry.variable for entry in f.maker.inputs if entry.update is not None]

    def sample(seed, *args):
        pm.pytensorf.reseed_rngs(rngs, seed.tolist())
        return f(seed, *args)

    return sample if rngs else f
"""
"""Defines `compiled`, which traces a function on tensors like `args`, and reseeds a sampler at each call."""

GRADIENT = """
def gradient(function, at, *more):
    return pt.grad(function(at, *more).sum(), at, disconnected_inputs="ignore")
"""

LIBRARY = Library(
    Runtime(
        SETUP, seed="np.uint32([{block}, {seed}])", gradient=GRADIENT, compiler="compiled({function}, {args})"
    ),
    BINDINGS,
    packages={"pymc": "pymc", "pytensor": "pytensor"},
    dtypes=("float64", "float32"),
    notes=(
        "Parameters are symbolic and of the full dtype, since PyTensor narrows constant Python floats.",
        "The logcdf of HyperGeometric and BetaBinomial takes only one point by design, and is not judged.",
        "The logp of LKJCorr takes only a constant eta by design, and is not judged.",
        ANGLES,
    ),
    prefix="pymc.",
    members="[f'pymc.{name}' for name in pm.distributions.__all__ if hasattr(getattr(pm, name), 'dist')]",
    ignored="Continuous Discrete Distribution CustomDist DensityDist Lognormal Simulator",
    left_out=LEFT_OUT,
    others=OTHERS,
)
