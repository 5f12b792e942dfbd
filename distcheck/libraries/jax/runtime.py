"""What all code that runs on JAX shares: that of JAX itself, of NumPyro and TFP, and of users.

The long strings are Python source, which is run in the target's process before any call and copied into
reproducers. A name in braces is filled in first, as the fields of `Runtime` describe.
"""

from distcheck.model.implementation import Exclusion, Runtime

SETUP = """\
import jax
import jax.numpy as jnp

jax.config.update("jax_enable_x64", {double})
jax.config.update("jax_default_device", jax.devices({platform})[{index}])
"""

GRADIENT = """
def gradient(function, at, *more):
    return jax.vmap(jax.grad(function))(at, *more)
"""
"""Defines the derivative of a function by its first argument, at each row."""

PATHWISE = """
def pathwise(sampler, value, size, rng):
    def one(at, key):
        draw = jnp.ravel(sampler(at, key))
        return draw @ jnp.arange(1.0, draw.size + 1)

    sums, slopes = jax.vmap(jax.value_and_grad(one), (None, 0))(value, jax.random.split(rng, size))
    return jnp.column_stack([sums, slopes.reshape(size, -1)])
"""
"""Defines, for each draw, a weighted sum of its entries and that sum's derivatives by a parameter."""

DOUBLE = """
import jax.experimental

doubled = lambda: (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64(True)
"""
"""Defines a context in which JAX computes in float64. Releases differ on where they keep it."""

RUNTIME = Runtime(
    SETUP,
    seed="np.uint32([{block}, {seed}])",  # This is a raw key. Block 0 gives jax.random.PRNGKey(seed).
    gradient=GRADIENT + PATHWISE,
    double=DOUBLE,
    compiler="jax.jit({function})",
    dry_run="jax.eval_shape({function}, *{args})",
    devices=True,
    probe="float(jax.device_put(np.zeros(())) + 1)",
    subnormals=False,
)
DTYPES = ("float32", "float64")
UNDER_JIT = "Calls run under jax.jit with traced parameters, and XLA reads subnormal numbers as zero."
"""A note for the report."""
REJECTION = 0.25
"""The share of the usual draws that we take from a rejection sampler, since those are slow on a CPU."""


def integer_limits(largest: str, methods: tuple[str, ...] = ("sample",)) -> tuple[Exclusion, Exclusion]:
    """Exclude the calls that would overflow JAX's integers, in either dtype.

    `largest` is source for the largest integer that a call must hold. With no `methods`, all are limited.
    """
    return (
        Exclusion(
            f"{largest} >= 2**31", "JAX documents its integers as int32 without x64", methods, "float32"
        ),
        Exclusion(f"{largest} >= 2**63", "JAX documents its integers as int64", methods, "float64"),
    )


POISSON_RANGE = integer_limits("rate + 10 * np.sqrt(rate)")
"""A Poisson draw is taken to lie within ten standard deviations of its mean."""
GEOMETRIC_RANGE = integer_limits("40 / p")
"""A geometric draw exceeds 40 / p with a probability below exp(-40)."""
