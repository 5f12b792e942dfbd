"""NumPyro 0.10.1, issue 1489: the weights of a mixture are not normalized."""

import math

import numpyro.distributions as D

import distcheck

PAIR = distcheck.vector(distcheck.real(-2, 2), 2)


@distcheck.distribution(
    params={"logits": PAIR, "loc": PAIR}, support=distcheck.interval(-math.inf, math.inf), methods=["logpdf"]
)
def mixture(logits, loc):
    return D.MixtureSameFamily(D.Categorical(logits=logits), D.Normal(loc, 1.0))
