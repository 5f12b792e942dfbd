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
from dataclasses import replace
from typing import Any

from distcheck.domains import Params
from distcheck.libraries import adapter_for
from distcheck.libraries.adapter import Dialect, Specimen
from distcheck.libraries.tensors import TensorAdapter
from distcheck.libraries.torch.catalog import METHODS
from distcheck.libraries.torch.runtime import DOUBLE, GRADIENT, PATHWISE, RUNTIME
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


class TorchAdapter(TensorAdapter):
    library = "torch"
    argument = "T(@)"
    templates = METHODS

    def adapt(self, implementation: Implementation, specimen: Specimen) -> Implementation:
        implementation = self.with_methods(implementation, specimen, names={"T": _torch().as_tensor})
        runtime = replace(RUNTIME, gradient=GRADIENT + PATHWISE)
        if not self.is_subclass(specimen.subject):
            return replace(implementation, runtime=runtime, dtype=self.dtype_of(specimen.built) or "float32")
        # We take derivatives by way of a batch, which has a copy of the parameter for each point.
        batched = self.takes_batches(specimen)
        pathwise = batched and specimen.built.has_rsample and not specimen.discrete
        return replace(
            implementation,
            runtime=replace(runtime, double=DOUBLE),
            dtype=implementation.dtype or "float32",
            batched=batched,
            expands=batched,
            differentiable=batched,
            reparameterized=tuple(specimen.params) if pathwise else (),
            variants={"rsample": "{dist}.rsample()"},
        )

    def adapt_member(self, implementation: Implementation, specimen: Specimen) -> Implementation:
        names = {"T": _torch().as_tensor, "D": _torch().distributions}
        # Each class of torch has an `expand` of its own, so each is worth trying.
        return replace(self.with_member_methods(implementation, specimen, names), expands=True)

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
        found = []
        for part in getattr(value, "__dict__", {}).values():
            if adapter_for(type(part)):  # The object may hold other distributions, as a mixture does.
                found.append(self.dtype_of(part))
            elif str(getattr(part, "dtype", "")) in ("torch.float32", "torch.float64"):
                found.append(str(part.dtype).removeprefix("torch."))
        return max(filter(None, found), default=None)  # "float64" sorts after "float32".
