"""The source that surrounds a call into torch. In it, `T` makes a tensor of the audited dtype and device.

The long strings are Python source, which is run in the target's process before any call and copied into
reproducers. A name in braces is filled in first, as the fields of `Runtime` describe.
"""

from distcheck.model.implementation import Runtime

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

DOUBLE = """
from contextlib import nullcontext as doubled

T = lambda value, device=T(0.0).device: torch.as_tensor(value, dtype=torch.float64, device=device)
"""
"""Redefines `T` to make float64 tensors. That is all torch needs, so the context `doubled` does nothing."""

RUNTIME = Runtime(
    SETUP,
    seed="torch.manual_seed({seed})",
    result="({value}).detach().cpu().numpy()",
    gradient=GRADIENT,
    devices=True,
    probe="float(T(0.0) + 1)",
)
