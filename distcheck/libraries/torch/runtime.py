"""The source that surrounds a call into torch. In it, `T` makes a tensor of the audited dtype and device.

The long strings are Python source, which is run in the target's process before any call and copied into
reproducers. A name in braces is filled in first, as the fields of `Runtime` describe.
"""

from distcheck.model.implementation import AT_COPIED_DRAWS, AT_OWN_DRAWS, Runtime

DTYPES = ("float32", "float64")

SETUP = """\
import torch
import torch.distributions as D


def T(value):
    return torch.as_tensor(value, dtype=torch.{dtype}, device={device})


T(0.0)  # fails if there is no such device
"""

GRADIENT = """
def gradient(function, at, *more):
    at = T(at).requires_grad_()
    return torch.autograd.grad(function(at, *more).sum() + 0 * at.sum(), at)[0]
"""
"""Defines the derivative of a function by its first argument, at each row.

The term `0 * at.sum()` gives a derivative of 0, and no error, where the function does not depend on `at`.
"""

PATHWISE = """
def pathwise(sampler, value, size, rng):
    at = T(value).expand(size, *np.shape(value)).clone().requires_grad_()
    draws = sampler(at, rng).reshape(size, -1)
    sums = (draws * T(np.arange(1, draws.shape[1] + 1))).sum(1)
    slopes = torch.autograd.grad(sums.sum() + 0 * at.sum(), at)[0]
    return torch.column_stack([sums, slopes.reshape(size, -1)])
"""
"""Defines, for each draw, a weighted sum of its entries and that sum's derivatives by a parameter."""

CHUNK = 128
UNBATCHED = f"""
def gradient(function, at, *more):
    def one(at, *row):
        at = T(at).requires_grad_()
        return torch.autograd.grad(function(at, *row).sum() + 0 * at.sum(), at)[0]

    return torch.stack([one(*row) for row in zip(at, *more)])


def pathwise(sampler, value, size, rng):
    def chunk():
        at = T(value).requires_grad_()
        draws = sampler(at, rng).reshape({CHUNK}, -1)
        sums = (draws * T(np.arange(1, draws.shape[1] + 1))).sum(1) + 0 * at.sum()
        slopes = torch.autograd.grad(sums, at, T(np.eye({CHUNK})), is_grads_batched=True)[0]
        return torch.column_stack([sums, slopes.reshape({CHUNK}, -1)])

    return torch.cat([chunk() for _ in range(0, size, {CHUNK})])[:size]
"""
"""Defines the same two functions for a class that refuses a batch of parameters.

Its sampler gives CHUNK draws at a time, since the work on their derivatives grows with the square of that.
"""


def samplers(shape: str = "") -> dict[str, str]:
    """The samplers that `pathwise` differentiates. With no `shape`, each member of a batch draws once."""
    scored = f"(lambda law: law.log_prob(law.sample({shape})@))({{dist}})"
    return {
        "rsample": f"{{dist}}.rsample({shape})",
        AT_OWN_DRAWS: scored.replace("@", ""),
        AT_COPIED_DRAWS: scored.replace("@", ".clone()"),
    }


DOUBLE = """
from contextlib import nullcontext as doubled

T = lambda value, device=T(0.0).device: torch.as_tensor(value, dtype=torch.float64, device=device)
"""
"""Redefines `T` to make float64 tensors. That is all torch needs, so the context `doubled` does nothing."""

RUNTIME = Runtime(
    SETUP,
    seed="torch.manual_seed({seed})",
    result="({value}).detach().cpu().numpy()",
    gradient=GRADIENT + PATHWISE,
    double=DOUBLE,
    devices=True,
    probe="float(T(0.0) + 1)",
)
