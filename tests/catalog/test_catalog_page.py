"""The catalog's page in the docs is what its generator gives."""

import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def test_the_page_is_current(tmp_path):
    # In a process of its own, since other tests add their extensions to the catalog.
    page = tmp_path / "catalog.md"
    subprocess.run([sys.executable, DOCS / "generate_catalog.py", page], check=True)
    expected, current = (path.read_text(encoding="utf-8") for path in (page, DOCS / "catalog.md"))
    assert current == expected, "run `python docs/generate_catalog.py`"
