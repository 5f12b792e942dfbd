"""The page in a browser."""

import html
import math
import re
import subprocess
import sys

import pytest
from sample_reports import HOSTILE, failing, finding, hostile, plot, report, result

from distcheck.reporting.html import render, render_index
from distcheck.reporting.text import visible

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

CAUSES = "#list > .finding:visible"
OPEN_ALL = "document.querySelectorAll('details').forEach(details => details.open = true)"


def copied(card, button="Copy bug report"):
    card.evaluate("() => addEventListener('copy', () => window.copied = document.activeElement.value)")
    card.get_by_role("button", name=button).first.click()
    expect(card.get_by_role("button", name="Copied")).to_be_visible()
    return card.evaluate("() => window.copied")


def open_everything(page):
    page.evaluate(OPEN_ALL)
    expect(page.locator("[data-plot], [data-digits], [data-markup]")).to_have_count(0)


def test_a_real_audit_leads_from_a_cell_to_a_bug_report_that_reproduces(visit, tmp_path):
    audit = ["audit", "scipy", "--family", "Poisson", "--check", "accuracy.statistics", "--check", "sampling"]
    options = ["--profile", "quick", "-j", "1", "--exit-zero", "--out", str(tmp_path / "out")]
    subprocess.run([sys.executable, "-m", "distcheck", *audit, *options], check=True, cwd=tmp_path)
    page = visit((tmp_path / "out" / "report.html").read_text(encoding="utf-8"))
    expect(page.locator(".verdict")).to_contain_text("in ordinary use")

    page.get_by_role("link", name="accuracy: errors").click()
    evidence = page.locator(".topic:focus")
    expect(evidence).to_be_in_viewport()
    expect(evidence.locator(".digits table").first).to_be_attached()
    evidence.locator("li", has_text="entropy is wrong error").get_by_role("link").first.click()
    card = page.locator("#" + page.locator(".finding:has(> summary:focus)").get_attribute("id"))
    expect(card.locator("figure > svg").first).to_be_visible()
    text = copied(card)
    assert re.search(r"scipy \d", text)
    script = re.search(r"```python\n(.*?)```", text, re.DOTALL)[1]
    rerun = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert rerun.returncode == 1
    assert "Traceback" not in rerun.stderr
    assert card.locator(".observed").first.text_content() in rerun.stdout

    page.get_by_label("Severity").select_option("error")
    expect(page.locator(CAUSES).locator("> summary .mark.warn")).to_have_count(0)
    open_everything(page)
    expect(page.locator("#evidence figure > svg .bars").first).to_be_visible()


def test_filters(visit):
    page = visit(render([failing()]))
    titles = page.locator(CAUSES).locator("> * > .title b")
    everything = ["entropy is wrong", "ppf is wrong", "isf is fixed"]
    for label, option, kept in [
        ("Severity", "error", [0]),
        ("Region", "extreme", [1]),
        ("Method", "logsf", [0]),  # A consequence keeps its cause in view.
        ("State", "new", [0]),
        ("State", "known", [1]),
        ("State", "fixed", [2]),
    ]:
        page.get_by_role("combobox", name=label).select_option(option)
        expect(titles).to_have_text([everything[index] for index in kept])
        page.get_by_role("button", name="Clear filters").click()
    expect(titles).to_have_text(everything)
    page.get_by_label("Search").fill("PPF poisson")
    expect(titles).to_have_text(["ppf is wrong"])
    expect(page.locator("#shown")).to_have_text("1 of 3 entries match.")

    page.locator(".where a").click()  # A link wins over a filter that hides its target.
    expect(page.locator("#finding-cause .case").first).to_be_in_viewport()


def test_a_long_list_of_warnings_is_cut_short_but_reachable(visit):
    warned = (result(family=f"F{i}", findings=[finding(f"w{i}", severity="warning")]) for i in range(50))
    page = visit(render([report(*warned)]))
    expect(page.locator(CAUSES)).to_have_count(40)
    page.get_by_role("button", name="Show 10 more").click()
    expect(page.locator(CAUSES)).to_have_count(50)


def test_the_first_error_is_open_with_its_plot(visit):
    findings = [finding(f"e{index}") for index in range(300)]  # So many that the script comes late.
    page = visit(render([report(result(status="fail", findings=findings))]))
    expect(page.locator("figure > svg")).to_have_count(1)


def test_an_address_opens_its_finding(visit):
    page = visit(render([failing()]), "#finding-effect")
    expect(page.locator("#finding-effect .case")).to_be_in_viewport()
    expect(page.locator("#finding-effect pre")).to_contain_text("logsf() > 6")
    assert copied(page.locator("#finding-effect"), "Copy link") == page.url


def test_the_matrix_works_by_keyboard(visit):
    page = visit(render([failing()]))
    page.locator(".matrix a").first.focus()
    for key in ["ArrowDown", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("[id='evidence-lib.poisson-accuracy']")).to_be_focused()


def test_links_and_copying_work_in_a_sandboxed_iframe(visit):
    source = html.escape(render([failing()]))
    page = visit(f'<iframe sandbox="allow-scripts" width="900" height="600" srcdoc="{source}"></iframe>')
    frame = page.frame_locator("iframe")
    frame.locator(".where a").click()
    text = copied(frame.locator("#finding-cause"))
    facts = ["lib 1.0", "`lib.poisson(30000.0).entropy()`", "`3.29`", "`6.57`", "from about 1e4 up", "logsf"]
    for fact in [*facts, "```python\nimport lib\n"]:
        assert fact in text


def test_hostile_text_is_inert(visit):
    page = visit(render([hostile(), hostile()]))
    open_everything(page)
    assert page.evaluate("window.hacked") is None
    expect(page.locator("img, [onfocus], [autofocus]")).to_have_count(0)
    expect(page.locator("script")).to_have_count(2)
    for selector in [
        ".message",
        "pre",
        "figcaption",
        "svg text.middle:last-of-type",
        ".numbers td",
        ".digits th",
    ]:
        assert page.locator(selector).first.text_content() == visible(HOSTILE)
    assert visible(HOSTILE) in copied(page.locator(CAUSES).first)


def test_the_index_is_inert_and_opens_a_family(visit):
    page = visit(render_index({HOSTILE.replace("\ud800", ""): hostile(), "lib.html": failing()}))
    expect(page.locator("img, [onfocus]")).to_have_count(0)
    method = page.get_by_role("rowheader", name="cdf")
    expect(method).to_be_hidden()
    page.get_by_role("button", name="Poisson").click()
    expect(method).to_be_visible()


def test_any_values_can_be_plotted(visit):
    most = sys.float_info.max
    spans = [[1e-300, 1, 1e300], [-most, 0, most], [1e9, 1e9 + 1e-6, 1e9 + 2e-6], [5e-324, 1e-323, 2e-323]]
    awkward = [
        *spans,
        [most] * 3,
        [0, 0, 0],
        [-1, 0, 1],
        [math.nan, math.inf, -math.inf],
        [1, math.nan, 2],
        [],
    ]
    plots = [
        plot(values, values, style, log_x=log, log_y=log)
        for values in awkward
        for style in ("line", "points", "bars", "bound")
        for log in (False, True)
    ]
    page = visit(render([report(result(exhibits=plots))]))
    open_everything(page)
    drawn = page.locator("figure > svg").evaluate_all("plots => plots.map(plot => plot.outerHTML)")
    assert len(drawn) == len(plots)
    for picture in drawn:
        assert not re.search("NaN|Infinity|undefined", picture)
        ticks = re.findall(r'class="end">([^<]*)', picture)
        assert len(ticks) == len(set(ticks))
    for wide_or_narrow in drawn[:24:8]:
        spots = re.search(r'd="M([^"]*)" class="line', wide_or_narrow)[1].split("L")
        assert spots[0] != spots[-1]
        assert wide_or_narrow.count('class="end"') >= 3


def test_values_off_the_axes_are_marked(visit):
    page = visit(render([report(result(exhibits=[plot(range(4), [1, 0, math.nan, math.inf], log_y=True)]))]))
    keys = ["values", "values: infinite", "values: 0", "values: NaN"]
    expect(page.locator("figure .legend li")).to_have_text(keys)


def test_a_phone_needs_no_sideways_scrolling(visit):
    page = visit(render([failing(), hostile()]))
    page.set_viewport_size({"width": 340, "height": 700})
    open_everything(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
