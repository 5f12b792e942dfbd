"""How the objects of torch.distributions are read and called."""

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


def _torch() -> Any:
    """An adapter is used only on objects of its library, so the library has been imported."""
    return sys.modules["torch"]


class TorchAdapter(TensorAdapter):
    library = "torch"
    argument = "T(@)"
    templates = METHODS

    def adapt(self, implementation: Implementation, specimen: Specimen) -> Implementation:
        implementation = self.with_methods(implementation, specimen, {"T": _torch().as_tensor})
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
            "(torch.manual_seed(seed), dist.sample((size,)))[1].cpu()",
            "dist.log_prob(torch.as_tensor(point)).detach().cpu().numpy()",
            "torch.tensor(value)",
            "import torch",
            single=True,
        )

    def build(self, subject: Any, values: Params) -> Any:
        torch = _torch()
        return subject(**{name: torch.as_tensor(v, dtype=torch.float64) for name, v in values.items()})

    def is_periodic(self, built: Any) -> bool:
        """torch has no constraint for angles, so we look for a density that repeats after whole turns."""
        with contextlib.suppress(Exception):  # The audit will report the failure.
            ones = _torch().ones(built.event_shape)
            first, between, *later = (
                float(built.log_prob(ones * (0.3 + turns * math.tau))) for turns in (0, 0.4, 1, 2)
            )
            return max(abs(value - first) for value in later) < abs(between - first) / 1000
        return False

    def dtype_of(self, value: Any) -> str | None:
        found = []
        for part in getattr(value, "__dict__", {}).values():
            if adapter_for(type(part)):
                found.append(self.dtype_of(part))
            elif str(getattr(part, "dtype", "")) in ("torch.float32", "torch.float64"):
                found.append(str(part.dtype).removeprefix("torch."))
        return max(filter(None, found), default=None)
