"""Conventions that several libraries share."""

from distcheck.adapters.table import Conversion

SCALE = Conversion({"scale": "1 / rate"}, {"rate": "1 / scale"})
WIDTH = Conversion({"width": "high - low"}, {"high": "low + width"})
MEDIAN = Conversion({"median": "exp(mu)"}, {"mu": "log(median)"})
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
ANGLES = "Von Mises draws are moved by whole turns to lie around mu, since angles are equal modulo a turn."


def from_zero(methods: dict[str, str]) -> dict[str, str]:
    """The methods of a Geometric that counts failures, made to count trials as the catalog does."""
    located = ("sample", "mean", "median", "mode", "ppf", "isf")
    return {
        method: f"{template} + 1" if method in located else template.replace("{x}", "{x} - 1")
        for method, template in methods.items()
    }
