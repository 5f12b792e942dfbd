"""torch.distributions, with its default validation on.

This module puts together what an audit of torch needs. `catalog.py` has the calls of the families for which
distcheck has exact values. The adapter reads all other classes from their constraints, with corrections from
`recipes.py`, and `references.py` states their laws. The notes are printed in the report.
"""

from distcheck.libraries.conventions import ANGLES
from distcheck.libraries.library import Library
from distcheck.libraries.torch.adapter import TorchAdapter
from distcheck.libraries.torch.catalog import BINDINGS
from distcheck.libraries.torch.recipes import HELPERS, OTHERS, RECIPES
from distcheck.libraries.torch.references import REFERENCES
from distcheck.libraries.torch.runtime import DTYPES, RUNTIME
from distcheck.model.words import NotJudged

LIBRARY = Library(
    RUNTIME,
    BINDINGS,
    packages={"torch": "torch"},
    dtypes=DTYPES,
    notes=(
        "Geometric counts failures, as documented, so its values are moved up by 1.",
        "NegativeBinomial counts successes, as documented, so it is given 1 - p.",
        NotJudged(
            "Not judged: the moments of Categorical, NaN by design, and the circular variance of VonMises."
        ),
        NotJudged("Not judged in the catalog's families: stddev, perplexity and enumerate_support."),
        ANGLES,
    ),
    adapter=TorchAdapter(),
    prefix="torch.distributions.",
    alias="D",
    others=OTHERS,
    recipes=RECIPES,
    references=REFERENCES,
    recipe_helpers=HELPERS,
)
