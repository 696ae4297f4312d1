"""The page in headless Chromium. Any console message or request fails the test that caused it."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import acierto
from acierto._messages import Language

pytestmark = pytest.mark.browser

PHONE = {"width": 360, "height": 740}
READ_EVERY_STOP = """() => {
  const slider = document.querySelector("#threshold");
  const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
  return Array.from({ length: Number(slider.max) + 1 }, (_, stop) => {
    slider.value = stop;
    slider.dispatchEvent(new Event("input"));
    return texts("#threshold-value, #live .count, #live .metric, #profit");
  });
}"""


def program(name):
    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, tmp_path):
    pages, events, file = [], [], tmp_path / "report.html"

    def opened(html, **options):
        file.write_text(html, encoding="utf-8")
        pages.append(page := browser.new_page(**options))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(str(what)))
        page.on("request", lambda sent: sent.url == file.as_uri() or events.append(sent.url))
        page.goto(file.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert events == []


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_every_page_loads_cleanly_and_fits_a_phone(visit, samples, shape):
    page = visit(samples.page(shape, "es"), viewport=PHONE)
    assert page.locator("h1").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_metrics_name_track_and_value_do_not_overlap(visit, samples):
    page = visit(samples.page("decision", "es"))
    for width in (1200, 800):
        page.set_viewport_size({"width": width, "height": 800})
        name, track, value = (
            page.locator(f".gauges {part}").first.bounding_box()
            for part in (".name", ".track", ".value")
        )
        assert name["x"] + name["width"] < value["x"]
        is_beneath = track["y"] >= name["y"] + name["height"]
        assert is_beneath or name["x"] + name["width"] < track["x"] < value["x"] - track["width"]


def test_every_stop_shows_what_the_rows_give(visit, samples):
    rows, page = samples.rows, visit(samples.page("decision"))
    page.fill("#miss_cost", "7")
    nobody, *stops = page.evaluate(READ_EVERY_STOP)
    positives = rows.truth.sum()
    assert nobody[1:6] == [f"{3000 - positives:,}", "0", str(positives), "0", "-"]
    assert len(stops) > 100
    for threshold, *shown in stops:
        flags = rows.score >= float(threshold)
        tn, fp, fn, tp = counts = np.bincount(2 * rows.truth + flags, minlength=4)
        metrics = tp / (tp + fp), tp / (tp + fn), 2 * tp / (2 * tp + fp + fn), (tp + tn) / 3000
        assert shown == [
            *(f"{count:,}" for count in counts),
            *(f"{value:.3f}" for value in metrics),
            f"{60 * tp - 5 * (tp + fp) - 7 * fn:,}",
        ]


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize("unit", [1, 1e-5])
def test_the_scripts_profit_is_written_as_pythons_is(visit, samples, lang, unit):
    rows = samples.rows
    prices = {"gain": 12.5 * unit, "cost": 3.335 * unit, "miss_cost": 0.25 * unit}
    decision = acierto.decide(rows.truth, score=rows.score, weight=rows.weight, **prices)
    table = decision.table()
    _, *stops = visit(decision.render("html", lang=lang)).evaluate(READ_EVERY_STOP)
    places = [
        np.count_nonzero(table["threshold"] >= float(stop[0].replace(",", "."))) - 1
        for stop in stops
    ]
    assert [stop[-1] for stop in stops] == list(
        map(Language(lang).money, table["profit"][places].tolist())
    )


def test_small_prices_do_not_earn_nothing_on_the_slider(visit):
    decision = acierto.decide([1, 0, 1, 0], score=[4, 3, 2, 1], gain=0.001, cost=0.0001)
    assert visit(decision.render("html")).inner_text("#profit") == "0.0017"


def test_every_stop_counts_in_the_scores_own_precision(visit):
    truth, score = np.array([0, 1, 0, 1]), np.array([0.1, 0.7, 0.3, 0.9], np.float32)
    page = visit(acierto.evaluate(truth, score=score, threshold=0.7).render("html"))
    _, *stops = page.evaluate(READ_EVERY_STOP)
    assert "0.7" in [stop[0] for stop in stops]
    for threshold, *shown in stops:
        counts = np.bincount(2 * truth + (score >= np.float32(threshold)), minlength=4)
        assert shown[:4] == [str(count) for count in counts]


def test_the_slider_starts_at_the_chosen_threshold_and_works_by_keyboard(visit, samples):
    page, chosen = (
        visit(samples.page("decision")),
        samples.result("decision").to_dict()["threshold"],
    )
    start = float(page.inner_text("#threshold-value"))
    assert np.array_equal(samples.rows.score >= start, samples.rows.score >= chosen)
    for _ in range(5):
        if not page.locator("#threshold:focus").count():
            page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    assert float(page.inner_text("#threshold-value")) > chosen
    assert page.is_hidden("#barred")
    page.keyboard.press("End")
    assert "flags 3,000 of 3,000 rows" in page.get_attribute("#threshold", "aria-valuetext")
    assert page.is_visible("#barred")
    page.press("#reset", "Enter")
    assert float(page.inner_text("#threshold-value")) == start


def test_the_rings_start_on_the_recommended_point_and_follow_the_slider(visit, samples):
    page = visit(samples.page("decision"))
    for kind in ("precision_recall", "roc", "gain"):
        ring, point = (page.locator(f"#chart-{kind} {part}").first for part in (".ring", "use"))
        assert centre(ring) == pytest.approx(centre(point), abs=1)
    ring = page.locator("#profit-chart .ring")
    across, _ = centre(ring)
    page.press("#threshold", "Home")
    assert centre(ring)[0] < across - 30
    assert page.get_attribute("#chart-precision_recall .ring", "visibility") == "hidden"


def test_the_profit_line_agrees_with_its_scale(visit):
    page = visit(acierto.decide([1, 0, 1, 0], score=[4, 3, 2, 1], gain=13, cost=2).render("html"))
    assert page.inner_text("#profit") == "20"
    ticks = page.locator("#profit-chart .tick").all_text_contents()
    rule = page.locator("#profit-chart :is(.rule, .zero)").nth(ticks.index("20"))
    flagged = page.locator("#profit-chart .across", has_text="3").first
    point = centre(page.locator("#profit-chart .ring"))
    assert point == pytest.approx((centre(flagged)[0], centre(rule)[1]), abs=1)


def test_the_best_stop_follows_the_prices_and_keeps_to_the_budget(visit):
    decision = acierto.decide([1, 0, 1, 0, 1], score=[5, 4, 3, 2, 1], gain=10, cost=1, budget=4)
    page = visit(decision.render("html"))
    for cost, threshold, profit in (
        ("6", "5", "4"),
        ("11", "none", "0"),
        ("0.5", "3", "18.50"),
    ):
        page.fill("#cost", cost)
        page.click("#best")
        assert (page.inner_text("#threshold-value"), page.inner_text("#profit")) == (
            threshold,
            profit,
        )


def printed(page):
    pdf = page.pdf(prefer_css_page_size=True)
    return " ".join(
        subprocess.check_output([program("pdftotext"), "-", "-"], input=pdf).decode().split()
    )


@pytest.mark.parametrize("budget", [None, 333])
def test_the_best_stop_is_the_best_of_all_thresholds_at_any_prices(visit, samples, budget):
    rows = samples.rows
    decision = acierto.decide(rows.truth, score=rows.score, gain=60, cost=5, budget=budget)
    page = visit(decision.render("html"))
    found = np.r_[0, rows.truth[np.argsort(-rows.score)].cumsum()][: budget and budget + 1]
    for gain, cost in np.random.default_rng(0).integers((10, 1), (90, 30), (12, 2)):
        page.fill("#gain", str(gain))
        page.fill("#cost", str(cost))
        page.click("#best")
        assert page.inner_text("#profit") == f"{max(gain * found - cost * np.arange(len(found))):,}"


def test_changed_prices_are_told_at_once_and_printed(visit):
    decision = acierto.decide([1, 0, 1, 0, 1], score=[5, 4, 3, 2, 1], gain=10, cost=1)
    page = visit(decision.render("html"))
    mark, ring = (page.locator(f"#profit-chart .{name}") for name in ("best", "ring"))
    assert page.is_hidden("header .scenario")
    assert centre(mark) == pytest.approx(centre(ring), abs=1)
    page.fill("#cost", "7")
    told = (
        "With your prices (gain 10, cost 7, cost of a miss 0), the most profitable threshold on "
        "these rows is 5, which flags 1 of 5 rows, for a profit of 3. Threshold 1, where the "
        "slider stands, gives -5. The marks on the curves, the warnings and the footer are those "
        "of the earlier plan."
    )
    assert page.locator(".scenario:visible").all_inner_texts() == [told, told]
    assert centre(mark)[0] < centre(ring)[0] - 100
    headline = "At your prices, flag from a score of 5: that flags 1 of 5 rows, finds 1"
    headline += " and gives a profit of 3."
    assert page.inner_text("h1") == headline
    assert page.locator("tr.chosen:visible td").all_inner_texts() == ["5", "1", "1", "3"]
    on_paper = printed(page)
    assert told in on_paper
    assert headline in on_paper
    assert "earns 25" not in on_paper
    page.click("#reset")
    assert "earns 25" in page.inner_text("h1")
    assert page.is_hidden("header .scenario")


def test_a_position_says_which_limit_it_breaks(visit):
    limits = {"budget": 4, "subject_to": "precision.value>=0.7"}
    page = visit(acierto.decide([1, 0, 1, 0, 1], score=[5, 4, 3, 2, 1], **limits).render("html"))
    page.press("#threshold", "End")
    assert page.inner_text("#barred") == "breaks the budget of 4 and the rule precision.value>=0.7"
    page.press("#threshold", "ArrowLeft")
    assert page.inner_text("#barred") == "breaks the rule precision.value>=0.7"


def test_with_a_value_for_each_row_the_slider_counts_calls(visit):
    score, value = [0.9, 0.8, 0.5, 0.4], [10, 20, 100, 30]
    page = visit(acierto.decide([1, 0, 1, 1], score=score, gain=value, cost=5).render("html"))
    stops = page.evaluate(READ_EVERY_STOP)
    # By expected profit the order is the third row, the second, the fourth and the first.
    assert [stop[0] for stop in stops] == ["0", "1", "2", "3", "4"]
    assert [stop[-1] for stop in stops] == ["0", "95", "90", "115", "120"]


def test_binned_scores_give_a_best_that_is_only_near(visit, samples):
    rows = samples.rows
    page = visit(acierto.evaluate(rows.truth, score=rows.score, max_bins=32).render("html"))
    page.fill("#gain", "9")
    assert "one near it may earn a little more" in page.inner_text("#live .scenario")


def test_with_rare_positives_the_profit_chart_shows_the_rows_that_pay(visit):
    random = np.random.default_rng(0)
    truth = np.arange(20_000) < 60
    score = random.normal(size=20_000) + 3 * truth
    page = visit(acierto.decide(truth, score=score, gain=60, cost=10).render("html"))
    origin, ring = (page.locator(f"#profit-chart .{name}").first for name in ("across", "ring"))
    assert centre(ring)[0] - centre(origin)[0] > 25


@pytest.mark.parametrize("extra", [0, 4, 10])
def test_wide_tables_and_the_baselines_are_printed_whole(visit, samples, extra):
    rows = samples.rows
    names = [
        "specificity",
        "balanced_accuracy",
        "average_precision",
        "mcc",
        "kappa",
        "f2",
        "npv",
        "fpr",
        "fnr",
        "jaccard",
    ]
    groups = np.char.add(rows.group, " region, and all of its outlying districts")
    result = acierto.evaluate(rows.truth, score=rows.score, by=groups, metric=names[:extra])
    page = visit(result.render("html", lang="es"), viewport={"width": 688, "height": 900})  # A4
    page.emulate_media(media="print")
    assert page.is_visible(".printed table")
    assert page.evaluate("document.documentElement.scrollWidth") == 688
    points = """(cells) => cells.map((cell) =>
      0.75 * cell.currentCSSZoom * parseFloat(getComputedStyle(cell).fontSize))"""
    assert min(page.locator("table :is(th, td, span):visible").evaluate_all(points)) >= 7
    page.emulate_media(media="screen")
    overflows = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth).length"
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.locator(".listing .scroll:visible").evaluate_all(overflows) == 0


def test_a_link_to_a_slice_lands_with_the_headings_in_view(visit, samples):
    page = visit(samples.page("slices"), viewport={"width": 1280, "height": 200})
    row = page.locator("tr[id]").last
    row.evaluate("(row) => (location.hash = row.id)")
    headings = page.locator("table:has(tr[id]) thead").bounding_box()
    assert 0 <= headings["y"] <= row.bounding_box()["y"] - headings["height"] < 200


def test_on_a_phone_a_matrixs_row_names_and_a_focused_price_stay_in_sight(visit, samples):
    phone, classes = {"width": 300, "height": 400}, [*"abcdefgh"] * 3
    many = visit(acierto.evaluate(classes, classes).render("html"), viewport=phone)
    table = many.locator(".confusion .scroll")
    page = visit(samples.page("slices", "es"), viewport=phone)
    name = table.locator("tbody th").first
    before = name.bounding_box()["x"]
    assert table.evaluate("(e) => { e.scrollLeft = 999; return e.scrollLeft }") > 0
    assert name.bounding_box()["x"] == pytest.approx(before, abs=4)  # the gap between cells
    on_top = """(field) => {
      field.focus();
      field.scrollIntoView();
      const { x, y } = field.getBoundingClientRect();
      return document.elementFromPoint(x + 9, y + 9) === field;
    }"""
    assert page.locator("#gain").evaluate(on_top)


def test_prices_are_asked_for_and_doubtful_ones_are_refused(visit, samples):
    page = visit(samples.page("slices", "es"))
    assert page.is_visible("#needs-prices")
    for typed in ("1.250", "-3", "abc"):
        page.fill("#gain", typed)
        assert page.is_visible("#bad-price")
        assert (page.inner_text("#profit"), page.is_disabled("#best")) == ("-", True)
    page.fill("#gain", "0,25")
    found = samples.rows.truth[samples.rows.score >= 0.5].sum()
    assert float(page.inner_text("#profit").replace(",", ".")) == found / 4
    assert page.is_hidden("#bad-price")


def test_markup_in_labels_stays_text(visit, samples, markup_shape):
    page = visit(samples.page(markup_shape, "es"))
    assert page.locator("img, #x").count() == 0
    assert all(text in page.inner_text("main") for text in samples.markup[:3])


def test_the_policy_lets_no_other_script_run(browser, samples):
    page = browser.new_page()
    page.set_content(samples.page("decision").replace("</main>", "<script>ran = 1</script></main>"))
    assert page.evaluate("[typeof ran, document.body.className]") == ["undefined", "scripted"]
    page.close()


def test_without_scripts_the_report_is_whole_and_has_no_dead_controls(visit, samples):
    page = visit(samples.page("decision"), java_script_enabled=False)
    assert page.locator("figure:visible").count() == 7
    assert page.locator(".matrix:visible").count() == 1
    assert page.locator("input:visible, button:visible").count() == 0


@pytest.mark.parametrize("shape", ["slices", "decision", "long_labels"])
def test_the_conclusion_and_the_matrix_print_on_the_first_a4_page(visit, samples, shape):
    page = visit(samples.page(shape))
    first = subprocess.check_output(
        [program("pdftotext"), "-l", "1", "-", "-"], input=page.pdf(prefer_css_page_size=True)
    )
    printed = " ".join(first.decode().split())
    assert page.inner_text("h1") in printed
    assert "shares of each true class" in printed
    assert "Try another threshold" not in printed


def test_a_notebook_lends_its_colours_and_is_left_as_it_was(visit, samples):
    fragment = samples.result("labels")._repr_html_()
    twin = fragment.partition("</style>")[2]  # the same markup, outside the fragment
    host = f'<meta charset="utf-8"><div id="twin">{twin}'
    look = """() => [...document.querySelectorAll("html, body, #twin *")].map((element) => {
      const style = getComputedStyle(element);
      return [...style].filter((name) => !/size$|height|origin/.test(name) || name == "font-size")
        .map((name) => style.getPropertyValue(name)).join();
    })"""
    page = visit(f"<!doctype html>{host}")
    before = page.evaluate(look)
    page.evaluate("(html) => document.body.insertAdjacentHTML('beforeend', html)", fragment)
    assert page.evaluate(look) == before
    inside = page.locator(".acierto :is(.lead, .notice, .count, .value b, .figures td)")
    for ink in ("rgb(20, 20, 20)", "rgb(238, 238, 238)"):
        page.evaluate("(ink) => (document.body.style.color = ink)", ink)
        assert set(inside.evaluate_all("(all) => all.map((e) => getComputedStyle(e).color)")) == {
            ink
        }
