"""scipy.stats: the classic distributions, the multivariate ones and the random variable classes.

This module puts together what an audit of SciPy needs. `catalog.py` has the calls of the families for which
distcheck has exact values. The adapter reads all other families from SciPy's metadata, with corrections from
`recipes.py`. The notes are printed in the report.
"""

from distcheck.libraries.conventions import ANGLES
from distcheck.libraries.library import Library
from distcheck.libraries.scipy.adapter import ScipyAdapter
from distcheck.libraries.scipy.catalog import BINDINGS
from distcheck.libraries.scipy.recipes import HELPERS, RANDOM_TABLE, RECIPES
from distcheck.libraries.scipy.references import REFERENCES
from distcheck.model.implementation import Runtime
from distcheck.model.words import NotJudged

LIBRARY = Library(
    Runtime("from scipy import stats", forks=True),
    BINDINGS,
    packages={"scipy": "scipy"},
    notes=(
        "The multivariate distributions squeeze out axes of length 1 by design; they are put back.",
        "The cdf of multivariate_normal is not judged, because it is a randomised estimate.",
        NotJudged(
            "Not judged: fit with other options than floc=0 or for vectors, expect, interval and nnlf."
        ),
        NotJudged("Not judged in the most used families: loc where the family has no location."),
        ANGLES,
    ),
    adapter=ScipyAdapter(),
    prefix="scipy.stats.",
    alias="stats",
    left_out={"random_correlation": "it only draws, and documents no law for its draws"},
    others=(RANDOM_TABLE,),
    recipes=RECIPES,
    references=REFERENCES,
    recipe_helpers=HELPERS,
    other_notes=(
        "What a family inherits of SciPy's numerical integration and root finding is judged at fewer cases, "
        "and only if the family has a reference. A sampler that searches for each draw is not judged.",
        "Of random_table and the three groups, one entry of each draw is judged.",
    ),
)
