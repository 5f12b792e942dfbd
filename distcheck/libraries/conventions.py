"""Ways in which several libraries differ from the catalog, for use in their tables.

A row of such a table, a *binding*, is an `Implementation` that holds a template of source for each method. In
a template, a name in braces stands for a value, such as `{x}` for the points.
"""

from dataclasses import replace

from distcheck.model.implementation import Conversion, Exclusion, Implementation
from distcheck.model.methods import METHODS, having

AT_POINTS = having("density", "tail", "grad")
"""The methods whose argument is a value of the variable."""

FINITE_LOGIT = Exclusion(
    "(p == 0) | (p == 1)",
    "the logit is infinite there, and the library does not say that it may be",
    warns=True,
)

# Each conversion gives the library's parameters from the catalog's, and then the catalog's from those.
SCALE = Conversion({"scale": "1 / rate"}, {"rate": "1 / scale"})
WIDTH = Conversion({"width": "high - low"}, {"high": "low + width"})
MEDIAN = Conversion({"median": "exp(mu)"}, {"mu": "log(median)"})
RATIO = Conversion({"ratio": "mu / lam"}, {"mu": "ratio * lam"})
COMPLEMENT = Conversion({"q": "1 - p"}, {"p": "1 - q"})
STANDARD_BOUNDS = Conversion(
    {"a": "(low - mu) / sigma", "b": "(high - mu) / sigma"},
    {"low": "mu + a * sigma", "high": "mu + b * sigma"},
)
LOGIT = Conversion({"logit": "log(p) - log1p(-p)"}, {"p": "1 / (1 + exp(-logit))"})
COMPLEMENT_LOGIT = Conversion({"logit": "log1p(-p) - log(p)"}, {"p": "1 / (1 + exp(logit))"})
LOGITS = Conversion({"logits": "log(probs)"}, {"probs": "exp(logits) / sum(exp(logits))"})
RAYLEIGH = Conversion({"sigma": "sqrt(scale**2 / 2)"}, {"shape": "2", "scale": "sqrt(2 * sigma**2)"})

AROUND = '''
def around(draws, mu, low=-np.pi, high=np.pi):
    """Angles within half a turn of mu. Those outside the documented [low, high] land a turn further out."""
    turns = np.round((mu - draws.astype(float)) / (2 * np.pi)) + ((draws < low) | (draws > high))
    return (draws + 2 * np.pi * turns).astype(draws.dtype)
'''
"""Source that is run beside a von Mises sampler, to move its draws into the catalog's support."""
ANGLES = "Von Mises draws are moved by whole turns to lie around mu, since angles are equal modulo a turn."
"""The note in which a report explains AROUND."""


def from_zero(methods: dict[str, str]) -> dict[str, str]:
    """The methods of a Geometric that counts failures, made to count trials as the catalog does."""
    shifted = {}
    for method, template in methods.items():
        if METHODS[method].located:  # Its answer is a value of the variable, as a mean or a draw is.
            shifted[method] = f"{template} + 1"
        else:
            shifted[method] = template.replace("{x}", "{x} - 1")
    return shifted


def zero_is_outside(library: str) -> Exclusion:
    return Exclusion("x == 0", f"{library} states the support as above 0, and checks it", AT_POINTS)


def both_forms(binding: Implementation, probs: str, logits: str) -> tuple[Implementation, Implementation]:
    """An implementation by probabilities, and one by their logits, where the library takes both.

    `probs` and `logits` spell that argument, such as "logits=@", and `binding` has `@` where it goes.
    """
    if binding.family in ("Categorical", "Multinomial"):
        probs_input, logits_input = "probs", "logits"
        conversion, limits = LOGITS, binding.limits
    elif binding.conversion is COMPLEMENT:
        probs_input, logits_input = "q", "logit"
        conversion, limits = COMPLEMENT_LOGIT, (*binding.limits, FINITE_LOGIT)
    else:
        probs_input, logits_input = "p", "logit"
        conversion, limits = LOGIT, (*binding.limits, FINITE_LOGIT)

    def with_argument(argument: str, name: str) -> Implementation:
        argument = argument.replace("@", "{" + name + "}")
        templates = {
            method: template.replace("@", argument) for method, template in binding.templates.items()
        }
        return replace(binding, build=binding.build.replace("@", argument), templates=templates)

    by_logits = replace(
        with_argument(logits, logits_input),
        name=f"{binding.name}(logits)",
        conversion=conversion,
        limits=limits,
    )
    return with_argument(probs, probs_input), by_logits


def with_law(binding: Implementation, logpdf: str) -> Implementation:
    """A sampler outside the catalog, to be judged by the log density that its library documents."""
    templates = {"logpdf": logpdf, **binding.templates}
    title = binding.title or binding.name.rpartition(".")[2]
    return replace(binding, family=None, title=title, templates=templates, given=("logpdf",), batched=False)
