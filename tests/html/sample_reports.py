"""Constructed reports, for what no real audit gives on demand: a baseline, hostile text, awkward plots."""

import math

from distcheck.reporting.report import Report
from distcheck.results import DigitMap, Finding, Known, Plot, Result, Series, Table, TargetInfo

HOSTILE = (
    "</script></textarea><script>window.hacked=1</script><img src=x onerror='window.hacked=1'>"
    '" autofocus onfocus="window.hacked=1 {{ 7*7 }} &amp; ``` `\x00\x1b[31m\u202e\ud800\n# heading\n```'
)


def plot(x, y, style="line", **options):
    return Plot("A plot", "x", "y", [Series("values", style, list(x), list(y))], **options)


def finding(id, method="entropy", **changes):
    fields = {
        "kind": "wrong",
        "region": "ordinary",
        "severity": "error",
        "dtype": "float64",
        "params": {"rate": 30000.0},
        "got": 3.29,
        "expected": 6.57,
        "call": f"lib.poisson(30000.0).{method}()",
        "message": f"{method} gives 3.29, but 6.57 is right.",
        "reproducer": f"import lib\nassert lib.poisson(30000.0).{method}() > 6\n",
        "reach": "rate from about 1e4 up",
        "plot": plot([1, 10, 100], [1, 2, math.nan], log_x=True),
    }
    return Finding(id=id, method=method, **fields | changes)


def result(check="accuracy.points", status="pass", family="Poisson", **changes):
    fields = {
        "target": "lib",
        "implementation": f"lib.{family.lower()}",
        "law": "Values are exact.",
        "cases": 9,
    }
    return Result(check=check, status=status, family=family, **fields | changes)


def report(*results, version="1.0", dtype="float64", **changes):
    fields = {
        "targets": [TargetInfo(name="lib", dtype=dtype, versions={"python": "3.11.7", "lib": version})],
        "version": "0.1.0",
        "seed": 7,
        "command": "distcheck audit lib --seed 7",
        "false_alarm_bound": 3.01e-9,
    }
    return Report(results=list(results), **fields | changes)


def digit_map(method, ordinary):
    return DigitMap(
        method, ["rate 1", "rate 1e4"], ["0.5", "1e-8"], [[15, 9], [ordinary, None]], ordinary, 15
    )


def failing(**changes):
    """An error with a consequence, a known warning, a fixed entry, and one result of every other status."""
    findings = [
        finding("cause"),
        finding("effect", "logsf", cause="cause", severity="warning", region="tail"),
        finding("old", "ppf", severity="warning", region="extreme", known=True),
    ]
    fixed = Known(
        implementation="lib.normal",
        dtype="float64",
        method="isf",
        kind="nan",
        region="tail",
        check="sampling.fit",
        at={},
        seed=0,
    )
    exhibits = [
        plot([0, 1, 2], [0.4, 0.6], "bars"),
        Table("Moments", ["moment", "exact"], [["mean", "0.25"]]),
    ]
    return report(
        result(status="fail", findings=findings, exhibits=[digit_map("cdf", 14), digit_map("entropy", 0)]),
        result(
            "sampling.fit",
            family="Normal",
            draws=1000,
            rules_out="any cdf error above 0.003",
            exhibits=exhibits,
            fixed=[fixed],
        ),
        result("moments.draws", "skipped", "Normal", reason="it has no variance"),
        result("normalization", "inconclusive", "Normal", reason="the integral did not converge"),
        **{"baseline": "baseline.toml"} | changes,
    )


def hostile():
    """HOSTILE in every field that holds free text."""
    text = HOSTILE
    drawn = Plot(text, text, text, [Series(text, "line", [0, 1], [0, math.inf])])
    words = dict.fromkeys(["call", "message", "reproducer", "language", "mix_up", "reach", "dtype"], text)
    found = finding(text, text, params={text: 1}, plot=drawn, **words)
    fixed = Known(
        kind="nan",
        region="tail",
        at={},
        seed=0,
        **dict.fromkeys(["implementation", "dtype", "method", "check", "message", "note"], text),
    )
    exhibits = [drawn, Table(text, [text], [[text]]), DigitMap(text, [text], [text], [[1]], 1, 15)]
    names = dict.fromkeys(["target", "implementation", "law", "reason", "rules_out", "dtype"], text)
    return report(
        result(text, "fail", text, findings=[found], fixed=[fixed], exhibits=exhibits, **names),
        targets=[TargetInfo(name=text, dtype=text, versions={text: text}, device=text, notes=[text])],
        **dict.fromkeys(["command", "baseline", "profile"], text),
    )
