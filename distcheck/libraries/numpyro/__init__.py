"""numpyro.distributions, under jit and with its default validation on.

This module puts together what an audit of NumPyro needs. `catalog.py` has the calls of the families for which
distcheck has exact values. The adapter reads all other classes from their constraints, with corrections from
`recipes.py`, and `references.py` states their laws. The notes are printed in the report.
"""

from dataclasses import replace

from distcheck.libraries.conventions import ANGLES
from distcheck.libraries.jax.runtime import DTYPES, RUNTIME, UNDER_JIT
from distcheck.libraries.library import Library
from distcheck.libraries.numpyro.adapter import SETUP, NumpyroAdapter
from distcheck.libraries.numpyro.catalog import BINDINGS, CDF_OF_SAMPLES
from distcheck.libraries.numpyro.recipes import HELPERS, RECIPES
from distcheck.libraries.numpyro.references import REFERENCES
from distcheck.model.words import NotJudged

LIBRARY = Library(
    replace(RUNTIME, setup=SETUP),
    BINDINGS,
    packages={"numpyro": "numpyro", "jax": "jax"},
    dtypes=DTYPES,
    notes=(
        UNDER_JIT,
        "Geometric counts failures, as documented, so its values are moved up by 1.",
        "NegativeBinomial counts successes, as documented, so it is given 1 - p.",
        "Dirichlet and Beta clip their draws to lie between the smallest normal number and 1 - eps, on "
        "purpose. That is within what rounding excuses.",
        "Quantiles that NumPyro takes from TensorFlow Probability are not judged.",
        "The moments of Categorical are NaN by design, and VonMises's are circular: neither is judged.",
        ANGLES,
    ),
    adapter=NumpyroAdapter(),
    prefix="numpyro.distributions.",
    alias="D",
    ignored="BernoulliLogits BernoulliProbs BinomialLogits BinomialProbs CategoricalLogits CategoricalProbs "
    "GeometricLogits GeometricProbs MultinomialLogits MultinomialProbs NegativeBinomialLogits "
    "NegativeBinomialProbs",
    left_out={
        "GaussianCopulaBeta": "its sampler needs TensorFlow Probability",
        "Delta": "it has all its mass at one point",
        "ImproperUniform Unit MaskedDistribution": "its log_prob is a factor of a model, and no density",
        "ExpandedDistribution": "it is audited as what `expand` gives",
    },
    recipes=RECIPES,
    references=REFERENCES,
    recipe_limits=(CDF_OF_SAMPLES,),
    recipe_helpers=HELPERS,
    other_notes=(
        NotJudged(
            "Not judged, as they mean something else: the moments of OrderedLogistic, the mean of "
            "ProjectedNormal and the covariance_matrix of MultivariateStudentT."
        ),
    ),
)
