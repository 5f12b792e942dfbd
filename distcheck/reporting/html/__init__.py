"""The report as one offline page. Text and tables are plain HTML; plots are drawn when they are opened."""

import base64
import functools
import hashlib
from collections.abc import Mapping, Sequence
from importlib import resources
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from distcheck.model.record import Record
from distcheck.reporting import accounts
from distcheck.reporting.html import changes, compare, outline, text, verdict
from distcheck.reporting.html.error_plot import clearest_plot
from distcheck.reporting.html.payload import Payload
from distcheck.reporting.text import SYMPTOMS, count, some, visible
from distcheck.results import REGIONS, DigitMap, Plot, Table


def render(reports: Sequence[Record], sources: Sequence[str] = (), index: str = "") -> str:
    """The page for one run, or for several side by side. `sources` names the runs, and `index` is a link."""
    audits = outline.audits(reports, sources=sources)
    outline.tell_apart(audits)
    entries = sorted((entry for audit in audits for entry in audit.entries), key=lambda entry: entry.standing)
    return _page(
        "report.html",
        audits,
        entries=entries,
        changes=changes.mark(reports, audits),
        index=quote(index),
        regions=REGIONS,
        clearest_plot=clearest_plot,
        payload=Payload(),
    )


def render_index(entries: Mapping[str, Record]) -> str:
    """A page that compares reports and links to them. Each key is the relative path of a report's page."""
    audits = [audit for link, report in entries.items() for audit in outline.audits([report], quote(link))]
    outline.tell_apart(audits)
    return _page("index.html", audits)


def _page(template: str, audits: list[outline.Audit], **context: object) -> str:
    return visible(_environment().get_template(template).render(audits=audits, **context))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style = _static("page.css")
    script = _static("scales.js", "exhibits.js", "filters.js", "place.js", "page.js")
    # Only our own style and script may run, and nothing may be fetched.
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    environment.globals.update(style=style, script=script, policy=policy, verdict=verdict, compare=compare)
    environment.filters.update(
        bound=text.bound,
        symptom=SYMPTOMS.get,
        count=count,
        some=some,
        value=text.value,
        params=text.params,
        work=text.work,
        explained=accounts.explained,
        standing=accounts.standing,
    )
    environment.tests.update(
        short=accounts.is_short,
        plot=lambda shown: isinstance(shown, Plot),
        table=lambda shown: isinstance(shown, Table),
        digit_map=lambda shown: isinstance(shown, DigitMap),
    )
    return environment


def _static(*names: str) -> Markup:
    folder = resources.files(__name__) / "static"
    return Markup("\n".join((folder / name).read_text(encoding="utf-8") for name in names))


def _digest(source: str) -> str:
    """The hash by which a content security policy allows one inline style or script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
