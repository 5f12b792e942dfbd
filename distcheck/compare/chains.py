"""Whether successive draws are plainly alike, as those of a Markov chain are."""

import numpy as np

from distcheck.calling.instance import Instance
from distcheck.calling.sampler import Sampler
from distcheck.evidence.bounds import SUSPICIOUS, SignTest

DRAWS = 2**13
CHAIN = (
    "its draws are a dependent chain, which could explain the misfit: thin them until they are independent"
)


def is_a_chain(case: Instance) -> bool:
    """Only ever a reason to withhold a verdict, so it needs no bound."""
    sampler = Sampler(case)
    x = next(sampler.chunks(sampler.affordable(DRAWS)))
    for values in x.reshape(len(x), -1).T:
        # Among independent draws, the next one is nearer than a far one half of the time.
        this, following, far = values[0::2], values[1::2], np.roll(values[1::2], len(values) // 4)
        test = SignTest()
        test.add(np.sign(np.abs(this - far) - np.abs(this - following)))
        if test.strength > 2 * SUSPICIOUS:
            return True
    return False
