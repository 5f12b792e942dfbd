"""TensorFlow Probability on its JAX substrate, under jit. It validates nothing by default.

This module puts together what an audit of TFP needs. `catalog.py` has the rows that are in the catalog's
parameters, and `others.py` has those that state their law in TFP's own. `members` is source that lists TFP's
distributions, so that an audit of the whole library can account for each.
"""

from dataclasses import replace

from distcheck.libraries.conventions import ANGLES
from distcheck.libraries.jax.runtime import DTYPES, RUNTIME, UNDER_JIT
from distcheck.libraries.library import Library
from distcheck.libraries.tfp.catalog import BINDINGS, OTHER_FORMS
from distcheck.libraries.tfp.others import LEFT_OUT, OTHERS
from distcheck.model.words import NotJudged

LIBRARY = Library(
    replace(
        RUNTIME,
        setup=f"{RUNTIME.setup}from tensorflow_probability.substrates.jax import distributions as tfd",
    ),
    BINDINGS,
    packages={"tfp": "tensorflow_probability", "jax": "jax"},
    dtypes=DTYPES,
    notes=(
        UNDER_JIT,
        "Geometric counts failures, as documented, so its values are moved up by 1.",
        "NegativeBinomial counts successes, as documented, so it is given 1 - p.",
        NotJudged(
            "Not judged: the mode of Exponential, documented as NaN, and Categorical's cdf, which "
            "jit refuses."
        ),
        "VonMises has a circular variance, and a cdf that always starts at -pi: neither is judged.",
        ANGLES,
    ),
    prefix="tfp.distributions.",
    members="[f'tfp.distributions.{name}' for name, each in vars(tfd).items() "
    "if tfd.Distribution in getattr(each, '__mro__', ())]",
    ignored="AutoCompositeTensorDistribution Distribution JointDistribution",
    left_out=LEFT_OUT,
    others=(*OTHER_FORMS, *OTHERS),
    other_notes=(
        NotJudged(
            "Not judged: the density, the cdf and the sampler of Bates, and the cdf of FiniteDiscrete, "
            "OrderedLogistic and StoppingRatioLogistic, which jit refuses."
        ),
        "Of PowerSpherical and the two relaxed categorical laws, the first entry of each draw is judged.",
    ),
)
