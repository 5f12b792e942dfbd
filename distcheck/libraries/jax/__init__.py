"""jax.random and jax.scipy.stats, under jit.

This module puts together what an audit of JAX needs. `catalog.py` has the calls of the families for which
distcheck has exact values, and `others.py` has the rest. `members` is source that lists JAX's public names,
so that an audit of the whole library can account for each. The notes are printed in the report.
"""

from dataclasses import replace

from distcheck.libraries.jax.backend import JaxBackend
from distcheck.libraries.jax.catalog import DENSITIES, SAMPLERS
from distcheck.libraries.jax.others import OTHERS
from distcheck.libraries.jax.runtime import DTYPES, RUNTIME, UNDER_JIT
from distcheck.libraries.library import Library

LIBRARY = Library(
    replace(RUNTIME, setup=f"from jax.scipy import stats\n{RUNTIME.setup}"),
    DENSITIES + SAMPLERS,
    packages={"jax": "jax", "jaxlib": "jaxlib"},
    dtypes=DTYPES,
    notes=(UNDER_JIT, "Samplers of a standard law are shifted and scaled, as their users do."),
    backend=JaxBackend(),
    prefix="jax.",
    members="[f'jax.random.{name}' for name in dir(jax.random) if name[0] != '_'] "
    "+ [f'jax.scipy.stats.{name}' for name in dir(stats) if name[0] != '_']",
    ignored="PRNGKey KeyArray clone fold_in key key_data key_dtype key_impl permutation random_gamma_p split "
    "wrap_key_data mode rankdata sem",
    left_out={"scipy.stats.gaussian_kde": "it is an estimate from data, and no family with parameters"},
    others=OTHERS,
    other_notes=("Of ball and orthogonal, one entry of each draw is judged.",),
)
