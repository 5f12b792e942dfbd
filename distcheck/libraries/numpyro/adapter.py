"""How the objects of numpyro.distributions are read and called.

The adapter completes the record of a class with the source of its calls, and with what else it can do: take
batches of parameters, or give derivatives. `adapt` does so for a user's code, and `adapt_member` for one of
NumPyro's own classes outside the catalog. Both look at a `Specimen`, an object built at example parameters.
"""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import Any

from distcheck.domains import Count
from distcheck.libraries.adapter import Dialect, Specimen
from distcheck.libraries.jax import runtime as jax
from distcheck.libraries.jax.backend import JaxBackend
from distcheck.libraries.numpyro.catalog import METHODS, SAMPLERS
from distcheck.libraries.tensors import TensorAdapter
from distcheck.model.implementation import Implementation

SETUP = f"import numpyro.distributions as D\n{jax.SETUP}"


def _reparameterized(specimen: Specimen) -> tuple[str, ...]:
    """The parameters by which the class says that its draws have derivatives."""
    stated = () if specimen.discrete else specimen.built.reparametrized_params
    return tuple(name for name in specimen.params if name in stated)


class NumpyroAdapter(TensorAdapter):
    library = "numpyro"
    templates = METHODS

    def adapt(self, implementation: Implementation, specimen: Specimen) -> Implementation:
        implementation = JaxBackend().adapt(implementation, specimen.discrete)
        implementation = self.with_methods(implementation, specimen, names={})
        implementation = replace(implementation, runtime=replace(implementation.runtime, setup=SETUP))
        if not self.is_subclass(specimen.subject):
            return replace(implementation, differentiable=False)
        batched = self.takes_batches(specimen)
        return replace(
            implementation,
            batched=batched,
            expands=batched,
            reparameterized=_reparameterized(specimen),
            variants=SAMPLERS,
        )

    def adapt_member(self, implementation: Implementation, specimen: Specimen) -> Implementation:
        counts = [name for name, domain in implementation.domains.items() if isinstance(domain, Count)]
        integers = (*counts, "x") if specimen.discrete else tuple(counts)
        implementation = replace(implementation, integers=integers)
        names = {"jax": sys.modules["jax"], "D": sys.modules["numpyro.distributions"]}
        # Tracing a method tells whether it is implemented, and compiles nothing.
        member = self.with_member_methods(implementation, specimen, names, trial="jax.eval_shape(lambda: @)")
        if not (member.differentiable and "sample" in member.templates):
            return member
        return replace(member, reparameterized=_reparameterized(specimen), variants=SAMPLERS)

    def dialect(self, built: Any) -> Dialect:
        draws = f"dist.sample({JaxBackend.key_from_seed}, (size,))"
        return Dialect(draws, "np.array(dist.log_prob(point))", setup=JaxBackend.setup, single=True)
