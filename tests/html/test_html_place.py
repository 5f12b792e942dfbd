"""The page keeps the reader's place, at any width and on paper."""

import re

import pytest
from sample_reports import failing, finding, plot, report, result

from distcheck.reporting.html import render, render_index
from distcheck.results import Table

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

FAMILIES = [f"Family{index:02}" for index in range(40)]


def library(version="1.0"):
    """Enough families for its evidence to be packed, each with an error."""
    results = (result(status="fail", family=name, findings=[finding(name)]) for name in FAMILIES)
    return report(*results, version=version)


def index(count):
    return render_index({f"{number}.html": library(str(number)) for number in range(count)})


def test_the_address_follows_the_open_card_and_the_filters(visit):
    page = visit(render([failing()]))
    page.get_by_role("combobox", name="Region").select_option("extreme")
    page.locator("#finding-old > summary").click()
    expect(page).to_have_url(re.compile(r"#finding-old\?region=extreme$"))
    address = page.url
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator("#finding-old .case")).to_be_in_viewport()
    expect(page.locator("#finding-cause")).to_be_hidden()


def test_back_gives_the_filters_and_the_place_again(visit):
    page = visit(render([library()]))
    page.get_by_label("Search").fill("family3")
    card = page.locator("#finding-Family38")
    card.locator("> summary").click()
    link = card.get_by_role("link", name="accuracy.points")
    link.scroll_into_view_if_needed()
    before = page.evaluate("scrollY")
    link.click()
    expect(page.locator(".topic:focus")).to_contain_text("Values are exact.")
    page.get_by_label("Search").fill("family1")
    page.evaluate("history.back()")
    expect(page.get_by_label("Search")).to_have_value("family3")
    expect(page.locator("#list > .finding:visible")).to_have_count(10)
    expect(link).to_be_in_viewport()
    assert page.evaluate("scrollY") == pytest.approx(before, abs=2)


def test_back_to_the_index_finds_its_families_open(visit, tmp_path):
    (tmp_path / "0.html").write_text(render([library()], index="report.html"), encoding="utf-8")
    page = visit(index(1))
    page.get_by_role("button", name="Family35").click()
    cell = page.locator(".expanded .method a")
    cell.click()
    expect(page.locator("#finding-Family35 .case")).to_be_in_viewport()
    expect(page.get_by_role("link", name="All audits")).to_have_attribute("href", "report.html")
    page.evaluate("history.back()")
    expect(cell).to_be_in_viewport()


def test_a_card_that_matches_only_by_a_consequence_says_so(visit):
    page = visit(render([failing()]))
    page.get_by_role("combobox", name="Method").select_option("logsf")
    expect(page.locator("#finding-cause > summary")).to_contain_text("Shown for 1 under it")
    page.get_by_role("button", name="Clear filters").click()
    expect(page.locator(".indirect")).to_have_count(0)


def test_the_head_stays_in_view_and_never_covers_the_focus(visit):
    page = visit(index(11))
    page.set_viewport_size({"width": 900, "height": 600})
    page.get_by_role("button", name="Family39").focus()
    head = page.locator("thead th").nth(1)
    for _ in range(20):
        page.keyboard.press("ArrowUp")
    expect(head).to_be_in_viewport()
    uncovered = """() => {
        const box = document.activeElement.getBoundingClientRect();
        return document.elementFromPoint(box.x + 9, box.y + box.height / 2) === document.activeElement;
    }"""
    assert page.evaluate(uncovered)


def test_a_phone_shows_every_column_of_the_moments(visit):
    row = ["variance", "-1.23457e-100", "-1.23457e-100", "-1.23457e-100", "± 1.2e-102"]
    moments = Table("Moments", ["Moment", "1,048,576 draws", "Formula", "Exact", "Tolerance"], [row])
    page = visit(render([report(result(exhibits=[moments]))]))
    page.set_viewport_size({"width": 390, "height": 700})
    box = page.locator(".numbers td").last.bounding_box()
    assert box["x"] + box["width"] <= 390


def test_paper_in_portrait_holds_every_library(visit, context):
    if context.browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be told to lay a page out for print")
    page = visit(index(11))
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    box = page.locator("thead th").last.bounding_box()
    assert box["x"] + box["width"] <= 700


def test_a_log_axis_keeps_the_values_at_zero(visit):
    page = visit(render([report(result(exhibits=[plot([0, 1e-9, 1], [516, 2, 3], "points", log_x=True)]))]))
    expect(page.locator("figure > svg .zero")).to_have_text("0")
    assert page.locator("figure > svg .points").get_attribute("d").count("M") == 3
