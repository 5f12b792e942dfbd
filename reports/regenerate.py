"""Audit the published libraries again, and rebuild the index page that compares them.

    python reports/regenerate.py [NAME...]

Without names, all are audited. The others keep their saved results, and their pages are rendered afresh.
Each library must be installed for this interpreter, or be found by its own from the working directory.
"""

import argparse
import gzip
import json
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import distcheck
from distcheck.reporting.html import render, render_index
from distcheck.reporting.report import Report

LIBRARIES = ("scipy", "numpy", "random", "torch", "jax", "numpyro", "tfp", "pymc", "r", "jstat", "julia")
QUICK = ("tfp", "pymc")
"""These compile every call, and would take over an hour at the default profile."""
MOST_BYTES = 25_000_000
SAVED = "report.json.gz"


def without_local_paths(encoded: str, scratch: Path) -> str:
    """A library's error messages can name its files, and so this machine's directories."""
    places: dict[str | Path, str] = {
        Path(distcheck.__file__).parents[1]: ".",  # first, since it may be site-packages itself
        sysconfig.get_path("purelib"): "site-packages",
        sysconfig.get_path("stdlib"): "stdlib",
        sys.prefix: "environment",
        Path.cwd(): ".",
        Path.home(): "~",
        scratch: "out",
    }
    names = {json.dumps(str(place))[1:-1]: name for place, name in places.items() if Path(place).name}
    for place in sorted(names, key=len, reverse=True):
        encoded = re.sub(rf"{re.escape(place)}(?![\w-])", names[place], encoded)
    return encoded


def audit(name: str, folder: Path) -> bool:
    """Save a fresh audit of `name` in `folder`. One that cannot be finished leaves the old one there."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "distcheck", "audit", name, "--exit-zero", "--out", scratch]
        command += ["--profile", "quick"] if name in QUICK else []
        if subprocess.run(command, check=False).returncode != 0:
            return False
        encoded = without_local_paths(Path(scratch, "report.json").read_text(encoding="utf-8"), Path(scratch))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SAVED).write_bytes(gzip.compress(encoded.encode(), mtime=0))
    return True


def publish(root: Path) -> int:
    """Render each saved audit and the index, and return the size of everything published."""
    saved = [root / name / SAVED for name in LIBRARIES if (root / name / SAVED).exists()]
    reports = {f"{path.parent.name}/report.html": Report.load(path) for path in saved}
    pages = {link: render([report], index="../index.html") for link, report in reports.items()}
    pages["index.html"] = render_index(reports)
    for link, page in pages.items():
        (root / link).write_text(page, encoding="utf-8", newline="\n")
    return sum(path.stat().st_size for path in [*saved, *(root / link for link in pages)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(LIBRARIES))
    parser.add_argument("--pages-only", action="store_true", help="audit nothing, and only render the pages")
    parser.add_argument(
        "--into", type=Path, default=Path(__file__).parent, help="default: this script's folder"
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in LIBRARIES]:
        parser.error(f"unknown library {unknown[0]!r}: choose from {', '.join(LIBRARIES)}")
    names = [] if arguments.pages_only else arguments.names or LIBRARIES
    arguments.into.mkdir(parents=True, exist_ok=True)
    failed = [name for name in names if not audit(name, arguments.into / name)]
    size = publish(arguments.into)
    print(f"Wrote {arguments.into / 'index.html'}: {size / 1e6:.1f} MB in all")
    if failed:
        sys.exit(f"Could not audit {', '.join(failed)}; any earlier results were kept")
    if size > MOST_BYTES:
        sys.exit(f"The published audits must stay under {MOST_BYTES / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
