"""Both tails of the gamma and beta laws."""

from flint import arb


class IncompleteGamma:
    def __init__(self, a: arb) -> None:
        self.a = a

    def tails(self, x: arb) -> tuple[arb, arb]:
        return x.gamma_lower(self.a, regularized=1), x.gamma_upper(self.a, regularized=1)


class IncompleteBeta:
    def __init__(self, a: arb, b: arb) -> None:
        self.a, self.b = a, b

    def tails(self, x: arb, y: arb) -> tuple[arb, arb]:
        return x.beta_lower(self.a, self.b, regularized=1), y.beta_lower(self.b, self.a, regularized=1)
