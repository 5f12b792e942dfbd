"""What all code that runs on JAX shares: that of JAX itself, of NumPyro and TFP, and of users."""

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

PATHWISE = """
def pathwise(sampler, value, size, rng):
    def one(at, key):
        draw = jnp.ravel(sampler(at, key))
        return draw @ jnp.arange(1.0, draw.size + 1)

    sums, slopes = jax.vmap(jax.value_and_grad(one), (None, 0))(value, jax.random.split(rng, size))
    return jnp.column_stack([sums, slopes.reshape(size, -1)])
"""

DOUBLE = """
import jax.experimental

doubled = lambda: (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64(True)
"""

RUNTIME = Runtime(
    SETUP,
    seed="np.uint32([{block}, {seed}])",  # This is a raw key. Block 0 gives jax.random.PRNGKey(seed).
    gradient=GRADIENT,
    compiler="jax.jit({function})",
    dry_run="jax.eval_shape({function}, *{args})",
    devices=True,
    probe="float(jax.device_put(np.zeros(())) + 1)",
    subnormals=False,
)
DTYPES = ("float32", "float64")
UNDER_JIT = "Calls run under jax.jit with traced parameters, and XLA reads subnormal numbers as zero."
REJECTION = 0.25
"""The effort for samplers that loop until they accept, which are slow on a CPU."""


def whole_numbers(largest: str, methods: tuple[str, ...] = ("sample",)) -> tuple[Exclusion, Exclusion]:
    """Limits for JAX's integer types. `largest` is source for the largest integer that a call must hold."""
    return (
        Exclusion(
            f"{largest} >= 2**31", "JAX documents its integers as int32 without x64", methods, "float32"
        ),
        Exclusion(f"{largest} >= 2**63", "JAX documents its integers as int64", methods, "float64"),
    )


POISSON_RANGE = whole_numbers("rate + 10 * np.sqrt(rate)")
GEOMETRIC_RANGE = whole_numbers("40 / p")
