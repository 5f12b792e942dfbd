"""How to write servers and reproducers in JavaScript, for Node.js. `Language` explains each field."""

from distcheck.targets.protocol.languages.language import Language, shortest

# JavaScript has no generator that can be seeded, so our scripts bring their own.
UNIFORMS = """\
function uniforms(seed) {  // sfc32, two words to a uniform of 53 bits
  const s = Int32Array.of(0, seed, 0, 1);
  const word = () => {
    const t = (s[0] + s[1] + s[3]++) | 0;
    s[0] = s[1] ^ (s[1] >>> 9), s[1] = s[2] + (s[2] << 3), s[2] = ((s[2] << 21) | (s[2] >>> 11)) + t;
    return t;
  };
  for (let i = 0; i < 20; i++) word();
  return () => ((word() >>> 5) * 2 ** 26 + (word() >>> 6)) / 2 ** 53;
}"""

JAVASCRIPT = Language(
    name="javascript",
    command=("node",),
    install="install Node.js, for example with `apt install nodejs`",
    server="server.js",
    keywords="await break case catch class const continue debugger default delete do else enum export "
    "exports extends false finally for function if import in instanceof let module new null return super "
    "switch this throw true try typeof var void while with yield",
    comment="//",
    assign="const {0} = {1};",
    first_index=0,
    finite=shortest,
    infinity="Infinity",
    vector="[{0}]",
    matrix="{0}",
    function="({0}) => {1}",
    table="{{{0}}}",
    table_entry="{0}: {1}",
    argument="a[{0}]",
    each_point="{points}.map((point) => +{body})",
    flatten="{0}",
    stream="({seeding}, {body})",
    streams="{seeds}.flatMap((seed) => ({seeding}, range({repeats}, () => {body}).flat()))",
    entry="{0}[i]",
    gather="range({n}, (i) => {0})",
    operations={
        "Add": "{0} + {1}",
        "Sub": "{0} - {1}",
        "Mult": "{0} * {1}",
        "Div": "{0} / {1}",
        "Pow": "{0} ** {1}",
        "USub": "-{0}",
        "BitAnd": "{0} && {1}",
        "BitOr": "{0} || {1}",
        "Invert": "!{0}",
        "Lt": "{0} < {1}",
        "LtE": "{0} <= {1}",
        "Gt": "{0} > {1}",
        "GtE": "{0} >= {1}",
        "Eq": "{0} == {1}",
        "NotEq": "{0} != {1}",
        **{
            name: f"Math.{name}({{0}})"
            for name in ("abs", "exp", "expm1", "log", "log1p", "sqrt", "sign", "floor")
        },
        "isnan": "isNaN({0})",
        "isfinite": "isFinite({0})",
        "maximum": "Math.max({0}, {1})",
        "minimum": "Math.min({0}, {1})",
        "where": "{0} ? {1} : {2}",
        **{name: name + "({0})" for name in ("sum", "mean", "max", "min", "cumsum")},
        "all": "{0}.every(Boolean)",
        "any": "{0}.some(Boolean)",
        "size": "{0}.length",
        "rows": "range({n}, (i) => {0}.slice({k} * i, {k} * i + {k})).map((row) => {body})",
        "stride": "range({n}, (i) => {0}[{first} + {step} * i])",
        "tile": "Array({times}).fill({0}).flat()",
    },
    helpers={
        "uniforms": UNIFORMS,
        "range": "const range = (n, f) => Array(n).fill(0).map((_, i) => f(i));",
        "sum": "const sum = (v) => v.reduce((a, b) => a + b, 0);",
        "mean": "const mean = (v) => v.reduce((a, b) => a + b, 0) / v.length;",
        "max": "const max = (v) => v.reduce((a, b) => Math.max(a, b));",
        "min": "const min = (v) => v.reduce((a, b) => Math.min(a, b));",
        "cumsum": "const cumsum = (v, total = 0) => v.map((a) => (total += a));",
    },
    verdict="""\
console.log("observed:", +{observed}, "\\nallowed: ", {low}, "to", {high});
if (!({low} <= {observed} && {observed} <= {high})) process.exit(1);""",
    deadline="""\
function run() {{
{body}
}}
require("vm").runInNewContext("run()", {{ run }}, {{ timeout: 1000 * {seconds} }});""",
)
