"""A ticket is 16 random bits modulo the count, which favours the low numbers by up to a tenth."""

import numpy as np

import distcheck as dc


@dc.distribution(params={"tickets": dc.count(500, 7000)}, support=lambda tickets: dc.integers(0, tickets - 1))
class Raffle:
    def __init__(self, tickets):
        self.tickets = int(tickets)

    def pmf(self, k):
        k = np.asarray(k, float)
        return ((k >= 0) & (k < self.tickets) & (k == np.floor(k))) / self.tickets

    def sample(self, n, rng):
        return rng.integers(0, 2**16, n) % self.tickets
