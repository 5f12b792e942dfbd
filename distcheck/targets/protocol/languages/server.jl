# The protocol's loop. The library's `seed`, `members` and `functions` go in the middle of the greeting.
println("distcheck 2 julia float64")
println("version julia ", VERSION)
for name in {packages}
    Base.find_package(name) === nothing && continue
    @eval using $(Symbol(name))
    println("version $name ", @eval pkgversion($(Symbol(name))))
end
{definitions}
foreach(name -> println("has ", name), members())
println("ready")
flush(stdout)

# Rmath prints its warnings, so the answers get a stream of their own.
const answers = fdio(ccall(:dup, Cint, (Cint,), 1))
redirect_stdout(stderr)

decode(field) = ntoh.(reinterpret(Float64, hex2bytes(field)))
encode(values) = bytes2hex(reinterpret(UInt8, hton.(convert(Vector{Float64}, values))))

function answer(method, name, a)
    if method == "seed"
        seed(Int(a[1][1]))
        return ""
    end
    key = "$method $name"
    functions[key] isa Expr && (functions[key] = eval(functions[key]))
    return encode(Base.invokelatest(functions[key], a))
end

for line in eachline(stdin)
    id, method, name, fields... = split(line, ' ')
    try
        write(answers, "$id ok $(answer(method, name, decode.(fields)))\n")
    catch error
        write(answers, "$id error $(replace(first(sprint(showerror, error), 500), r"\s+" => " "))\n")
    end
    flush(answers)
end
