"""What the families of vectors and matrices have to do with each other, and with laws of numbers.

Each `Construction` says that `combine` of a draw from `parts` has the law `result`. `combine` is NumPy source
over the relation's parameters and the array `x`, in which `x[:, 0]` holds the draws.
"""

import numpy as np

from distcheck.catalog.relation import Construction
from distcheck.catalog.relations.common import COVARIANCE, LOCATION, LOCATIONS, SHAPE, side
from distcheck.domains import Count, Covariance, Matrix, Positive, Probability, Relative, Vector

MATRIX = {"mu": Matrix(LOCATION), "rows": COVARIANCE, "columns": Covariance(COVARIANCE.by, of_columns=True)}
DF = Positive(1, 50, example=5, single=None)
SCATTER = {
    "scale": COVARIANCE,
    # Spare degrees of freedom keep a drawn matrix far enough from singular to be inverted.
    "df": Relative(Positive(5, 50, example=6, single=None), origin=lambda earlier: earlier["dim"]),
}
CORRELATIONS = {"dimension": Count(2, 5, example=3, single=None, least=2), "eta": SHAPE}

Construction(
    name="multivariate_t_marginal",
    statement="A standardised component of a MultivariateT is Student's t.",
    parameters={"mu": LOCATIONS, "shape": COVARIANCE, "df": DF},
    parts=side("MultivariateT"),
    combine="(x[:, 0, -1] - mu[-1]) / np.sqrt(shape[-1][-1])",
    result=side("StudentT"),
)

Construction(
    name="matrix_normal_column",
    statement="A column of a MatrixNormal is MultivariateNormal.",
    parameters=MATRIX,
    parts=side("MatrixNormal"),
    combine="x[:, 0, :, -1]",
    result=side(
        "MultivariateNormal",
        mu=lambda mu: [row[-1] for row in mu],
        cov=lambda rows, columns: np.multiply(rows, columns[-1][-1]).tolist(),
    ),
)

Construction(
    name="matrix_t_column",
    statement="A column of a MatrixT is MultivariateT.",
    parameters=MATRIX | {"df": DF},
    parts=side("MatrixT"),
    combine="x[:, 0, :, -1]",
    result=side(
        "MultivariateT",
        mu=lambda mu: [row[-1] for row in mu],
        shape=lambda rows, columns, df: np.multiply(rows, columns[-1][-1] / df).tolist(),
    ),
)

Construction(
    name="inverse_wishart_marginal",
    statement="A diagonal entry of an InverseWishart is InverseGamma.",
    parameters=SCATTER,
    parts=side("InverseWishart"),
    combine="x[:, 0, -1, -1]",
    result=side(
        "InverseGamma",
        shape=lambda df, scale: (df - len(scale) + 1) / 2,
        scale=lambda scale: scale[-1][-1] / 2,
    ),
)

Construction(
    name="lkj_marginal",
    statement="A correlation of an LKJ matrix is Beta, stretched to run from -1 to 1.",
    parameters=CORRELATIONS,
    parts=side("LKJ"),
    combine="(1 + x[:, 0, -1, -2]) / 2",
    result=side(
        "Beta",
        alpha=lambda eta, dimension: eta + dimension / 2 - 1,
        beta=lambda eta, dimension: eta + dimension / 2 - 1,
    ),
)

Construction(
    name="lkj_from_its_factor",
    statement="An LKJCholesky factor times its transpose is LKJ.",
    parameters=CORRELATIONS,
    parts=side("LKJCholesky"),
    combine="x[:, 0] @ x[:, 0].swapaxes(1, 2)",
    result=side("LKJ"),
)

Construction(
    name="von_mises_fisher_on_the_circle",
    statement="In the plane, the angle of a VonMisesFisher is VonMises.",
    parameters={"kappa": SHAPE},
    parts=side("VonMisesFisher", mu=[0.6, 0.8]),
    combine="np.arctan2(x[:, 0] @ [-0.8, 0.6], x[:, 0] @ [0.6, 0.8])",
    result=side("VonMises", mu=0.0),
)

Construction(
    name="multivariate_hypergeometric_marginal",
    statement="A count of a MultivariateHypergeometric is Hypergeometric.",
    parameters={
        "colors": Vector(Count(5, 40, single=None)),
        "n": Relative(
            Probability(0.1, 0.9, boundary=(), single=None),
            unit=lambda earlier: sum(earlier["colors"]),
            whole=True,
        ),
    },
    parts=side("MultivariateHypergeometric"),
    combine="x[:, 0, -1]",
    result=side("Hypergeometric", N=lambda colors: sum(colors), K=lambda colors: colors[-1]),
)
