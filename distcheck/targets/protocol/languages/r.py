"""How to write servers and reproducers in R. `Language` explains each field."""

import math
from decimal import Decimal
from fractions import Fraction

from distcheck.targets.protocol.languages.language import Language, shortest


def _finite(value: float) -> str:
    """Source for a float. R does not round decimals correctly, so one that it might misread is in hex."""
    text = shortest(value)
    _, digits, exponent = Decimal(text).as_tuple()
    # A float holds 15 digits exactly, and powers of ten up to 1e22. With those, R needs only one product or
    # quotient. It may round that twice, so we avoid decimals that lie almost halfway between two floats.
    exact_operands = len(digits) <= 15 and abs(int(exponent)) <= 22
    almost_half_an_ulp = Fraction(math.ulp(value)) * 49 / 100
    if exact_operands and abs(Fraction(text) - Fraction(value)) <= almost_half_an_ulp:
        return text
    return value.hex()


R = Language(
    name="r",
    command=("Rscript", "--vanilla"),
    install="install R, for example with `apt install r-base-core`",
    server="server.R",
    keywords="if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA",
    comment="#",
    assign="{0} <- {1}",
    first_index=1,
    finite=_finite,
    infinity="Inf",
    vector="c({0})",
    matrix="matrix({0}, sqrt(length({0})))",
    function="function({0}) {1}",
    table="list({0})",
    table_entry="{0} = {1}",
    argument="a[[{0}]]",
    vectorised=True,
    each_point="sapply({points}, function(point) {body})",
    each_event="apply(matrix({points}, {k}), 2, function(point) {body})",
    flatten="as.double({0})",
    stream="{{ {seeding}; {body} }}",
    streams="unlist(lapply({seeds}, function(seed) {{ {seeding}; replicate({repeats}, {body}) }}))",
    operations={
        "Add": "{0} + {1}",
        "Sub": "{0} - {1}",
        "Mult": "{0} * {1}",
        "Div": "{0} / {1}",
        "Pow": "{0}^{1}",
        "USub": "-{0}",
        "BitAnd": "{0} & {1}",
        "BitOr": "{0} | {1}",
        "Invert": "!{0}",
        "Lt": "holds({0} < {1})",
        "LtE": "holds({0} <= {1})",
        "Gt": "holds({0} > {1})",
        "GtE": "holds({0} >= {1})",
        "Eq": "holds({0} == {1})",
        "NotEq": "!holds({0} == {1})",
        **{name: name + "({0})" for name in ("abs", "exp", "expm1", "log", "log1p", "sqrt", "sign", "floor")},
        "isnan": "is.na({0})",
        "isfinite": "is.finite({0})",
        "maximum": "pmax({0}, {1})",
        "minimum": "pmin({0}, {1})",
        "where": "ifelse({0}, {1}, {2})",
        **{name: name + "({0})" for name in ("sum", "mean", "max", "min", "all", "any", "cumsum")},
        "size": "length({0})",
        "rows": "apply(matrix({0}, {k}), 2, function(row) {body})",
        "stride": "{0}[seq({first}, {last}, by = {step})]",
        "tile": "rep({0}, {times})",
    },
    helpers={"holds": "holds <- function(test) test & !is.na(test)  # a comparison with NaN is false"},
    verdict="""\
cat(sprintf("observed: %.17g\\nallowed:  %.17g to %.17g\\n", {observed}, {low}, {high}))
if (!isTRUE({low} <= {observed} && {observed} <= {high})) quit(status = 1)""",
    # R's own time limit does not interrupt compiled code.
    deadline="""\
code <- r"---(
{body}
)---"
status <- system2(file.path(R.home("bin"), "Rscript"), "-", input = code, timeout = {seconds})
if (status != 0) stop("the call failed, or took over {seconds} s")""",
)
