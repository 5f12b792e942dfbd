"""How the objects of torch.distributions are read and called.

The adapter completes the record of a class with the source of its calls, and with what else it can do: take
batches of parameters, or give derivatives. `adapt` does so for a user's code, and `adapt_member` for one of
torch's own classes outside the catalog. Both look at a `Specimen`, an object built at example parameters. In
the source, `T` makes a tensor and `D` is torch.distributions.
"""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from distcheck.domains import Params
from distcheck.libraries import adapter_for
from distcheck.libraries.adapter import Dialect, Specimen
from distcheck.libraries.tensors import TensorAdapter
from distcheck.libraries.torch.catalog import METHODS, REFUSED, SUPPORT
from distcheck.libraries.torch.runtime import CHUNK, DTYPES, RUNTIME, UNBATCHED, samplers
from distcheck.model.implementation import Implementation

PROBE_ANGLE = 0.3
"""An arbitrary angle, from which we test whether a density repeats."""
PROBE_TURNS = (0, 0.4, 1, 2)
"""The density is taken at that angle, a part of a turn further, and whole turns further."""
LEAST_CONTRAST = 1000
"""A periodic log density changes this many times more over the part of a turn than over whole turns."""


def _torch() -> Any:
    """An adapter is used only on objects of its library, so the library has been imported."""
    return sys.modules["torch"]


def _tensors(value: Any) -> Iterator[Any]:
    """The tensors that an object holds."""
    for part in getattr(value, "__dict__", {}).values():
        if isinstance(part, _torch().Tensor):
            yield part
        elif adapter_for(type(part)):  # The object may hold other distributions, as a mixture does.
            yield from _tensors(part)


class TorchAdapter(TensorAdapter):
    library = "torch"
    argument = "T(@)"
    templates = METHODS
    validates = REFUSED

    def adapt(self, implementation: Implementation, specimen: Specimen) -> Implementation:
        implementation = self.with_methods(implementation, specimen, names={"T": _torch().as_tensor})
        if not self.is_subclass(specimen.subject):
            runtime = replace(RUNTIME, double="")  # It makes its own tensors, in a dtype that we cannot set.
            return replace(implementation, runtime=runtime, dtype=self.dtype_of(specimen.built) or "float32")
        # Derivatives are quickest by way of a batch, which has a copy of the parameter for each point.
        batched = self.takes_batches(specimen)
        differentiable = batched or self._keeps_gradients(specimen)
        pathwise = differentiable and specimen.built.has_rsample and not specimen.discrete
        return replace(
            implementation,
            runtime=RUNTIME if batched else replace(RUNTIME, gradient=UNBATCHED),
            dtype=implementation.dtype or "float32",
            batched=batched,
            expands=batched,
            differentiable=differentiable,
            reparameterized=tuple(specimen.params) if pathwise else (),
            variants=samplers() if batched else samplers(f"({CHUNK},)"),
        )

    def _keeps_gradients(self, specimen: Specimen) -> bool:
        """False for a class that turns a parameter into a plain number, and so is not meant for autograd."""
        torch = _torch()

        def keeps(name: str) -> bool:
            leaf = torch.tensor(specimen.params[name], dtype=torch.float64, requires_grad=True)
            built = self.build(specimen.subject, specimen.params | {name: leaf})
            return any(tensor.requires_grad for tensor in _tensors(built))

        with contextlib.suppress(Exception):
            return bool(specimen.params) and all(map(keeps, specimen.params))
        return False

    def adapt_member(self, implementation: Implementation, specimen: Specimen) -> Implementation:
        names = {"T": _torch().as_tensor, "D": _torch().distributions}
        member = self.with_member_methods(implementation, specimen, names)
        # The constraint of a mixture only wraps that of its components.
        if member.reference and not hasattr(specimen.built.support, "base_constraint"):
            member = replace(member, templates={**member.templates, **SUPPORT})
        pathwise = member.differentiable and specimen.built.has_rsample
        return replace(
            member,
            expands=True,  # Each class of torch has an `expand` of its own, so each is worth trying.
            reparameterized=tuple(specimen.params) if pathwise else (),
            variants=samplers() if member.differentiable else {},
        )

    def dialect(self, built: Any) -> Dialect:
        return Dialect(
            draws="(torch.manual_seed(seed), dist.sample((size,)))[1].cpu()",
            logpdf="dist.log_prob(torch.as_tensor(point)).detach().cpu().numpy()",
            given="torch.tensor(value)",
            setup="import torch",
            single=True,
        )

    def build(self, subject: Any, values: Params) -> Any:
        torch = _torch()
        return subject(**{name: torch.as_tensor(v, dtype=torch.float64) for name, v in values.items()})

    def log_density(self, built: Any, x: Any) -> Any:
        return built.log_prob(_torch().as_tensor(x, dtype=_torch().float64)).detach().cpu().numpy()

    def is_periodic(self, built: Any) -> bool:
        """torch has no constraint for angles, so we look for a density that repeats after whole turns."""
        with contextlib.suppress(Exception):  # The audit will report the failure.
            ones = _torch().ones(built.event_shape)
            start, part_turn, *whole_turns = (
                float(built.log_prob(ones * (PROBE_ANGLE + turns * math.tau))) for turns in PROBE_TURNS
            )
            return max(abs(value - start) for value in whole_turns) < abs(part_turn - start) / LEAST_CONTRAST
        return False

    def dtype_of(self, value: Any) -> str | None:
        found = {str(tensor.dtype).removeprefix("torch.") for tensor in _tensors(value)}
        return max(found & {*DTYPES}, default=None)  # "float64" sorts after "float32".
