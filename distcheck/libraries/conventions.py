"""Conventions that several libraries share."""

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
ANGLES = "Von Mises draws are moved by whole turns to lie around mu, since angles are equal modulo a turn."


def from_zero(methods: dict[str, str]) -> dict[str, str]:
    """The methods of a Geometric that counts failures, made to count trials as the catalog does."""
    return {
        method: f"{template} + 1" if METHODS[method].located else template.replace("{x}", "{x} - 1")
        for method, template in methods.items()
    }


def zero_is_outside(library: str) -> Exclusion:
    return Exclusion("x == 0", f"{library} states the support as above 0, and checks it", AT_POINTS)


def both_forms(binding: Implementation, probs: str, logits: str) -> tuple[Implementation, Implementation]:
    """An implementation by probabilities, and one by their logits, where the library takes both.

    `probs` and `logits` spell that argument, such as "logits=@", and `binding` has `@` where it goes.
    """
    if binding.family in ("Categorical", "Multinomial"):
        plain, log, conversion, limits = "probs", "logits", LOGITS, binding.limits
    else:
        plain, conversion = ("q", COMPLEMENT_LOGIT) if binding.conversion is COMPLEMENT else ("p", LOGIT)
        log, limits = "logit", (*binding.limits, FINITE_LOGIT)

    def given(argument: str, name: str) -> Implementation:
        argument = argument.replace("@", f"{{{name}}}")
        templates = {
            method: template.replace("@", argument) for method, template in binding.templates.items()
        }
        return replace(binding, build=binding.build.replace("@", argument), templates=templates)

    by_logits = replace(
        given(logits, log), name=f"{binding.name}(logits)", conversion=conversion, limits=limits
    )
    return given(probs, plain), by_logits


def with_law(binding: Implementation, law: str) -> Implementation:
    """A sampler outside the catalog, with the log density that its library documents to judge it by."""
    templates, title = {"logpdf": law, **binding.templates}, binding.title or binding.name.rpartition(".")[2]
    return replace(binding, family=None, title=title, templates=templates, given=("logpdf",), batched=False)
