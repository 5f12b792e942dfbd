"""Families that are tied in theory are tied in the implementation.

- Special cases agree: an Exponential is a Gamma of shape 1.
- Constructions give what they should: a sum of Bernoulli draws is Binomial.
- Limits are approached at their proven rate: a Binomial is within min(p, n p^2) of its Poisson.

`distcheck list relations` states them all.
"""

import distcheck

test_relations = distcheck.suite(checks="relations", baseline="baseline.json")
