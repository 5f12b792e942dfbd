"""Source that simulates a user's Bayesian model. It runs in the worker, and is copied into reproducers.

`posterior.py` fills in the names in braces. The checks of posteriors use two of the functions. `bayes_terms`
gives the log densities with which Bayes' rule is tested. `mean_signs` serves simulation-based calibration: if
the posterior is right, the true parameter is as likely to lie above one of its draws as below.
"""

ROLE = """
def {role}_draws(dist, size, seed):
    random.seed(seed)
    np.random.seed(seed)
    return np.asarray({draws})


def {role}_logpdf(dist, point):
    point = point[()]
    return float(np.sum({logpdf}))


def {role}_given(value):
    value = np.asarray(value)
    return {given}
"""
"""Gives the prior, the likelihood or the posterior the same three functions, whatever its library.

The log density is summed, since a batch of independent laws may stand for one law of vectors.
"""

DRAWS, ENTRIES = 32, 6
"""How many draws a simulation takes from each posterior, and how many entries of them it looks at."""

MODEL = '''
def fresh(rng):
    return int(rng.integers(2**31))


def likelihood_at(theta):
    return methods["likelihood"](prior_given(theta))


def simulated(seed):
    """A parameter from the prior, and an observation from the likelihood there."""
    rng = np.random.default_rng(seed)
    theta = prior_draws(methods["prior"], 1, fresh(rng))[0]
    return theta, likelihood_draws(likelihood_at(theta), 1, fresh(rng))[0]

'''
"""What all simulations need. In it, `methods` holds the user's prior and likelihood."""

SIMULATIONS = f'''
def posterior_given_data(y):
    return {{function}}(likelihood_given(y))


def draws_given_data(y, rng, length):
    """Independent draws or, from a chain of this length, evenly spaced states of its second half."""
    draws = posterior_draws(posterior_given_data(y), length or {DRAWS}, fresh(rng))
    return draws[length // 2 :: length // {2 * DRAWS}] if length else draws


def bayes_terms(seed):
    """The three log densities at the true parameter and at others."""
    (theta, y), rng = simulated(seed), np.random.default_rng([seed, 1])
    dist, far = posterior_given_data(y), prior_draws(methods["prior"], 3, fresh(rng))
    own = {{own}}
    thetas, rows = np.array([theta, *far, *{{near}}, *own]), []
    for index, point in enumerate(thetas):
        prior = prior_logpdf(methods["prior"], point)
        likelihood = likelihood_logpdf(likelihood_at(point), y) if prior > -np.inf else 0.0
        possible = prior + likelihood > -np.inf or index >= len(thetas) - len(own)
        rows.append([prior, likelihood, posterior_logpdf(dist, point) if possible else -np.inf])
    return dict(data=y, thetas=thetas, logs=rows)


def mean_signs(size, seed, length=0):
    """For each data set and statistic: is it higher at the true parameter than at the posterior's draws?"""
    rng, rows = np.random.default_rng(seed), []
    usual = np.median(prior_draws(methods["prior"], {DRAWS}, fresh(rng)), axis=0).ravel()[:{ENTRIES}]
    i, j = np.triu_indices(len(usual), 1)
    for theta in prior_draws(methods["prior"], size, fresh(rng)):
        likelihood = likelihood_at(theta)
        y = likelihood_draws(likelihood, 1, fresh(rng))[0]
        # The centre comes from a second object, so that it favours neither the parameter nor the draws.
        first = draws_given_data(y, rng, length and max(length // 8, {2 * DRAWS}))
        draws = draws_given_data(y, rng, length)
        centre = np.median(first, axis=0).ravel()[:{ENTRIES}]
        d = np.vstack([np.ravel(theta), draws.reshape({DRAWS}, -1)])[:, :{ENTRIES}] - centre
        values = np.hstack([d, np.abs(d), d * np.sign(centre - usual), d[:, i] * d[:, j]])
        rows.append([*np.sign(values[0] - values[1:]).mean(axis=0), np.sign({{fit}})])
    return np.nan_to_num(rows)
'''
"""The simulations of a posterior. In them, these are filled in:

- `function` is the user's function from data to the posterior.
- `own` gives draws of the posterior, and `near` gives points close to the true parameter. Either may be [].
- `fit` is FIT, or 0 if the likelihood has no density.
"""
FIT = "likelihood_logpdf(likelihood, y) - likelihood_logpdf(likelihood_at(draws[-1]), y)"
"""The statistic that shows a posterior which ignores its data."""

MIXING = f'''

def mixing(size, seed, length):
    """For each data set, the share of the variance of ranks that lies between the quarters of two runs."""
    rng, shares = np.random.default_rng(seed), []
    for _ in range(size):
        y = simulated(fresh(rng))[1]
        runs = [posterior_draws(posterior_given_data(y), length, fresh(rng)) for _ in range(2)]
        worst = 0.0
        for values in np.reshape(runs, (2 * length, -1)).T[:{ENTRIES}]:
            ranks = sum(np.searchsorted(np.sort(values), values, side) for side in ("left", "right"))
            if ranks.var():
                worst = max(worst, ranks.reshape(8, -1).mean(axis=1).var() / ranks.var())
        shares.append(worst)
    return np.array(shares)
'''
"""Tells whether a chain has mixed, as the split R-hat does. The share is near 1 if it has not."""


def statistics(size: int) -> list[str]:
    """What the columns of `mean_signs` are, for a parameter with so many entries."""
    names = ["its value"] if size == 1 else [f"entry {i}" for i in range(min(size, ENTRIES))]
    return [
        *names,
        *(f"the distance of {name} from the posterior's centre" for name in names),
        *(f"{name}, measured away from the prior's centre," for name in names),
        *(f"the centred product of {a} and {b}" for i, a in enumerate(names) for b in names[i + 1 :]),
        "the likelihood",
    ]
