"""NumPyro 0.10.1, issue 1511: the log density is NaN at a negative correlation."""

import math

import numpyro.distributions as D

import distcheck


@distcheck.distribution(
    params={"concentration": distcheck.positive(1, 10), "correlation": distcheck.real(-1, 1)},
    support=distcheck.vector(distcheck.interval(-math.pi, math.pi), 2),
    methods=["logpdf"],
)
def sine(concentration, correlation):
    return D.SineBivariateVonMises(0.0, 0.0, concentration, concentration, correlation)
