"""Ways in which several libraries differ from the catalog, for use in their tables.

A row of such a table, a *binding*, is an `Implementation` that holds a template of source for each method. In
a template, a name in braces stands for a value, such as `{x}` for the points.
"""

import re
from dataclasses import replace

from distcheck.domains import Domain, count, real
from distcheck.libraries.ranges import LOCATION, SHAPE, SHARE, SPREAD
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


USUAL_RANGES: dict[str, Domain] = {
    **{"loc": LOCATION, "mu": LOCATION, "scale": SPREAD, "sigma": SPREAD},
    **{"p": SHARE, "weight": SHARE, "n": count(1, 30), "low": real(-3, 0.5), "high": real(1, 5)},
}
"""The ordinary range of a parameter of this name. That of any other name is the range of a shape."""
NOT_PARAMETERS = ("x", "dist", "other", "rng", "size", "dims")
"""The names in braces that stand for the other parts of a call."""


def in_own_parameters(binding: Implementation, reference: str, **ranges: Domain) -> Implementation:
    """A row whose parameters are the library's own, which are the names in braces in its templates.

    `reference` states its law in those parameters, as a user would. It is empty if the law cannot be stated,
    and the row then needs a support. `ranges` has the ranges that are not the usual ones.
    """
    names = re.findall(r"\{(\w+)\}", " ".join([binding.build, *binding.templates.values()]))
    domains = {name: (USUAL_RANGES | ranges).get(name, SHAPE) for name in names if name not in NOT_PARAMETERS}
    title = binding.title or re.split(r"[.:]", binding.name.partition("(")[0])[-1]
    return replace(binding, family=None, reference=reference, title=title, domains=domains)
