"""A conjugate update obeys Bayes' rule.

- The posterior is proportional to the prior times the likelihood.
- Updating one observation at a time equals updating on all at once, and no data leaves the prior.
- In simulation, the posterior rank of the true parameter is uniform.
"""

import distcheck

test_conjugacy = distcheck.suite(checks="conjugacy", baseline="baseline.json")
