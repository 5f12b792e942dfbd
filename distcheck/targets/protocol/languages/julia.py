"""How to write servers and reproducers in Julia. `Language` explains each field."""

from distcheck.targets.protocol.languages.language import Language

JULIA = Language(
    name="julia",
    command=("julia", "--startup-file=no"),
    install="install Julia, for example with `conda install -c conda-forge julia`",
    server="server.jl",
    compile_seconds=5.0,
    load="using {0}",
    keywords="baremodule begin break catch const continue do else elseif end export false finally for "
    "function global if import in isa let local macro module quote return struct true try using where while",
    comment="#",
    assign="{0} = {1}",
    first_index=1,
    finite=repr,
    infinity="Inf",
    to_integer="Int({0})",
    vector="[{0}]",
    matrix="reshape({0}, isqrt(length({0})), :)",
    function="({0}) -> {1}",
    table="Dict{{String,Any}}([{0}])",
    table_entry="{0} => :({1})",  # A function is quoted until it is used, as defining all takes seconds.
    argument="a[{0}]",
    each_point="map(point -> {body}, {points})",
    each_event="map(point -> {body}, eachcol(reshape({points}, {k}, :)))",
    flatten="vec(Float64.(collect({0})))",
    stream="({seeding}; {body})",
    streams="reduce(vcat, [({seeding}; reduce(vcat, [{body} for _ in 1:{repeats}])) for seed in {seeds}])",
    operations={
        "Add": "{0} .+ {1}",
        "Sub": "{0} .- {1}",
        "Mult": "{0} .* {1}",
        "Div": "{0} ./ {1}",
        "Pow": "{0} .^ {1}",
        "USub": "-{0}",
        "BitAnd": "{0} .& {1}",
        "BitOr": "{0} .| {1}",
        "Invert": ".!{0}",
        "Lt": "{0} .< {1}",
        "LtE": "{0} .<= {1}",
        "Gt": "{0} .> {1}",
        "GtE": "{0} .>= {1}",
        "Eq": "{0} .== {1}",
        "NotEq": "{0} .!= {1}",
        **{name: name + ".({0})" for name in ("abs", "exp", "expm1", "sign", "floor", "isnan", "isfinite")},
        **{name: f"or_nan.({name}, {{0}})" for name in ("log", "log1p", "sqrt")},
        "maximum": "max.({0}, {1})",
        "minimum": "min.({0}, {1})",
        "where": "ifelse.({0}, {1}, {2})",
        **{name: name + "({0})" for name in ("sum", "all", "any", "cumsum")},
        "mean": "average({0})",
        "max": "maximum({0})",
        "min": "minimum({0})",
        "size": "length({0})",
        "rows": "map(row -> {body}, eachcol(reshape({0}, {k}, :)))",
        "stride": "{0}[{first}:{step}:{last}]",
        "tile": "repeat({0}, {times})",
    },
    helpers={
        "average": "average(v) = sum(v) / length(v)",
        "or_nan": "or_nan(f, v) = try f(v) catch; NaN end",
    },
    verdict="""\
println("observed: ", {observed}, "\\nallowed:  ", {low}, " to ", {high})
{low} <= {observed} <= {high} || exit(1)""",
    # A loop that never yields can be stopped only from outside.
    deadline='''\
code = raw"""
{body}
"""
child = run(pipeline(`$(Base.julia_cmd()) -e $code`; stdout, stderr); wait = false)
timedwait(() -> process_exited(child), {seconds}) == :ok || kill(child, Base.SIGKILL)
success(child) || error("the call failed, or took over {seconds} s")''',
)
