"""The page and its explorer, in Chromium and in Firefox."""

import time
import zipfile
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

import analysis
from tests.browsing import BROWSERS, PHONE, Reader
from tests.made import HOSTILE, ROOT, shape_space, write_awkward_study

pytestmark = pytest.mark.browser
STUDIES = ("shapes", "films", "simulated", "awkward")


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    home = tmp_path_factory.mktemp("pages")
    quick = ["-p", "n_resamples", 8, "-p", "n_init", 8, "-p", "dimensions", "[2, 3, 4]"]
    studies = {name: [name] for name in STUDIES} | {"simulated": ["simulated", *quick]}
    studies["awkward"] = [write_awkward_study(home / "study")]
    for name, arguments in studies.items():
        done = shape_space("report", *arguments, "--out", home / name)
        assert done.returncode == 0, done.stderr
    return SimpleNamespace(**{name: home / name for name in studies})


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, tmp_path_factory):
    reader = Reader(request.param, tmp_path_factory.mktemp("downloads"))
    yield reader
    reader.driver.quit()


@pytest.fixture
def read(browser, reports):
    def opened(name, anchor="", **options):
        return browser.open((getattr(reports, name) / "index.html").as_uri() + anchor, **options)

    yield opened
    browser.leave()


def table(report, name):
    return analysis.read_table(report / f"{name}.csv")


def on_screen(page):
    return pd.DataFrame(page.points(), ["x", "y"]).T


def is_in_sight(page, selector):
    box = page.boxes(selector)[0]
    return box["height"] > 0 and 0 <= box["top"] < page.ask("innerHeight") and 0 <= box["left"] < page.ask("innerWidth")


def downloaded(page, name):
    for _ in range(100):
        if (path := page.downloads / name).exists() and path.stat().st_size:
            return path
        time.sleep(0.1)
    raise AssertionError(f"{name} was not downloaded")


def test_a_fault_in_a_script_would_be_noticed(browser):
    with pytest.raises(AssertionError, match="nowhere"):
        browser.open("data:text/html,<script>nowhere()</script>").leave()


def test_the_shapes_page_is_small_and_its_first_screen_says_what_was_studied_and_found(read, reports):
    assert (reports.shapes / "index.html").stat().st_size < 4_000_000
    page = read("shapes")
    assert page.boxes("header")[0]["bottom"] < page.ask("innerHeight")
    for words in ("line drawings", "Bechberger", "from straight to curved", "at a glance", "reproduces 8"):
        assert words in page.all("header")[0]


@pytest.mark.parametrize("size", [(1280, 800), PHONE])
def test_the_contents_stay_in_reach_and_a_verdict_leads_to_its_evidence(read, size):
    page = read("shapes", size=size)
    page.node(".claims a[href='#table-regions']").click()
    assert is_in_sight(page, "#table-regions")
    page.driver.back()
    page.until("!location.hash && document.getElementById('claims').getBoundingClientRect().bottom > 0")
    assert is_in_sight(page, "#contents summary")
    if size == PHONE:
        page.driver.find_element("css selector", "#contents summary").click()
    page.driver.find_element("link text", "06 robustness").click()
    assert page.ask("document.getElementById('06_robustness').open")
    assert is_in_sight(read("shapes", "#figure-ellipses", size=size), "#figure-ellipses img")


@pytest.mark.parametrize("name", STUDIES)
def test_axe_finds_no_serious_fault(read, name):
    page = read(name)
    page.find("a")
    page.all(".chapter", "node.open = true")
    page.driver.execute_script((ROOT / "build/axe/node_modules/axe-core/axe.min.js").read_text(encoding="utf-8"))
    page.driver.set_script_timeout(120)
    faults = page.driver.execute_async_script(
        "axe.run({resultTypes: ['violations']}).then((found) => arguments[0](found.violations))"
    )
    assert [
        (one["id"], one["nodes"][0]["html"][:200]) for one in faults if one["impact"] in ("serious", "critical")
    ] == []


def test_on_a_phone_figures_enlarge_and_row_names_stay(read):
    page = read("shapes", "#table-kappa", size=PHONE)
    page.all(".chapter", "node.open = true")
    assert page.ask("document.documentElement.scrollWidth") <= PHONE[0]
    left = page.boxes("#table-kappa tbody th")[0]["left"]
    assert page.all("#table-kappa .scrolls", "(node.scrollLeft = 200, node.scrollLeft)")[0] > 100
    assert page.boxes("#table-kappa tbody th")[0]["left"] == pytest.approx(left, abs=1)
    page.node("#figure-kappa .enlarge").click()
    assert page.boxes("#figure-kappa img")[0]["width"] >= 900
    assert page.ask("document.documentElement.scrollWidth") <= PHONE[0]


def test_a_swipe_over_the_plot_scrolls_the_page(read):
    page = read("shapes", size=PHONE)
    plot = page.node("#plot")
    assert "pan-y" in plot.value_of_css_property("touch-action")
    if page.name == "chromium":  # Firefox's driver sends the events of a touch, but scrolls nothing
        top, view = page.ask("scrollY"), page.all("#cite", "node.hash")
        finger = ActionBuilder(page.driver, mouse=PointerInput("touch", "finger"))
        finger.pointer_action.move_to(plot).pointer_down().move_by(0, -50).move_by(0, -100).pointer_up()
        finger.perform()
        page.until(f"scrollY > {top + 50}")
        assert page.all("#cite", "node.hash") == view


def test_in_print_every_column_fits_the_paper(read):
    page = read("shapes", size=(700, 1000))  # A4 within its margins
    rules = "[...document.styleSheets[0].cssRules]"
    page.ask(f"{rules}.forEach((rule) => rule.conditionText === 'print' && (rule.media.mediaText = 'all'))")
    tables = page.boxes("#notebooks table")
    assert len(tables) > 25
    assert min(box["height"] for box in tables) > 0
    assert max(box["right"] for box in tables) <= 700
    assert page.ask("document.querySelector('#figure-ellipses img').checkVisibility()")


def test_names_stay_text_and_downloads_work(read, reports):
    page = read("awkward", "#figure-kappa")
    page.node("#figure-kappa a[download]").click()
    assert b"&lt;i&gt;$size$" in downloaded(page, "kappa.svg").read_bytes()
    page.node("#table-kappa a[download]").click()
    assert downloaded(page, "kappa.csv").read_bytes() == (reports.awkward / "shown/kappa.csv").read_bytes()
    page.node("a[download='tables.zip']").click()
    assert "spaces/2D.csv" in zipfile.ZipFile(downloaded(page, "tables.zip")).namelist()
    page.find(HOSTILE)
    page.choose("dimensions", "3-D")
    page.choose("axis-x", "f1")
    page.choose("colour", "<i>$size$")
    assert page.all("header h1") == ["<u>T"]
    assert {HOSTILE, "f1: <u>$b$"} <= set(page.all("#plot text"))
    assert page.all("u, i, img[src=x]") == []


def test_a_click_lists_and_marks_the_neighbours(read, reports, shapes):
    page = read("shapes")
    page.choose("dimensions", "3-D")
    page.node("#plot")
    ActionChains(page.driver).click(page.driver.find_element("css selector", ".point[data-item=banana]")).perform()
    space = table(reports.shapes, "spaces/3D").set_index("item")
    nearest = ((space - space.loc["banana"]) ** 2).sum(axis=1).drop("banana").nsmallest(8)
    assert page.all("#by-distance button") == list(nearest.index)
    assert page.all("#by-rating li")[0] == "saw 4.07 (15 ratings)"
    assert set(page.all("#plot .ring", "node.dataset.item")) == {"banana", *page.all("#by-rating button")}
    assert len(page.all("#plot .near")) == 8


def test_an_item_comes_with_its_picture_and_its_neighbours_pictures(read):
    page = read("simulated")
    page.find(analysis.load_study("simulated").items[3])
    page.until("[...document.querySelectorAll('#explorer img')].every((picture) => picture.naturalWidth)")
    assert (len(page.all("#portrait img")), len(page.all("#neighbours img"))) == (1, 16)
    page.node("#show-pictures").click()
    assert set(page.all("#plot .point", "node.tagName")) == {"image"}


def test_any_selected_term_is_found_as_a_direction(read, reports):
    page = read("films")
    terms = table(reports.films, "tables/terms").query("selected and term != group")["term"]
    for term in (terms.iloc[-1], "funny"):
        page.find(term)
        assert page.chosen("axis-x") == page.chosen("colour") == term
    assert page.all("#most-along button") == list(table(reports.films, "shown/most")["document"][:8])
    page.find("The Ring")
    assert page.all("#plot .selected", "node.dataset.item") == ["the ring"]


def test_a_hidden_category_comes_back_with_another_colouring(read):
    page = read("shapes")
    page.node("#category-1").click()
    assert len(page.points()) == 55
    page.choose("colour", "FORM")
    assert len(page.points()) == 60


def test_the_address_holds_the_view_and_back_returns_to_it(read, reports):
    page = read("shapes")
    page.choose("axis-y", "FORM")
    page.choose("dimensions", "6-D")
    page.until("location.hash.includes('space=6')")
    address = page.driver.current_url
    form = table(reports.shapes, "tables/named_coordinates").query("dimensions == 6 and feature == 'FORM'")
    page.driver.get((reports.awkward / "index.html").as_uri())
    for come_back in (page.driver.back, lambda: page.open(address)):
        come_back()
        assert (page.chosen("dimensions"), page.chosen("axis-y")) == ("6-D", "FORM")
        assert on_screen(page)["y"].corr(form.set_index("item")["position"]) > 0.999
    assert len(read("shapes", "#explorer?space=99&x=%3Cb%3E&zoom=no&hidden=z&item=%").points()) == 60


def test_up_stays_vertical_as_the_3d_view_turns(read, shapes):
    page = read("shapes", "#explorer?space=3&y=along-FORM&solid=true")
    before = on_screen(page)
    ActionChains(page.driver).drag_and_drop_by_offset(page.node("#plot"), 120, 0).perform()
    assert not np.allclose(on_screen(page).loc[before.index, "x"], before["x"], atol=5)
    axis, arrow = page.boxes("[data-axis=FORM], [data-direction=FORM]")
    assert max(axis["width"], arrow["width"]) < 5 < 150 < min(axis["height"], arrow["height"])
    assert on_screen(page)["y"].corr(shapes.mean_features["FORM"]) > 0.7


def test_a_loosely_typed_name_is_found_and_brought_into_view(read):
    page = read("shapes", "#explorer?zoom=20&across=1&hidden=appliances")
    assert "washing machine" not in page.points()
    page.find("Machine  wash")
    assert "washing machine" in page.points()
    page = read("awkward")
    for typed, name in (("7", "007"), ("apfel", "_Äpfel"), ("东", "东京")):
        page.find(typed)
        assert page.all("#plot .selected", "node.dataset.item") == [name]


@pytest.mark.parametrize(("name", "view"), [("shapes", "item=banana"), ("shapes", "solid=true"), ("films", "")])
def test_names_and_direction_labels_keep_apart(read, name, view):
    page = read(name, f"#explorer?{view}")
    boxes = page.boxes("#plot .name, #plot .direction")
    assert len(boxes) > 25
    assert len(page.all("#plot .direction")) == len(page.all("#plot [data-direction]")) > 2
    for a, b in combinations(boxes, 2):
        apart_across = min(a["right"], b["right"]) - max(a["left"], b["left"]) < 4  # a box includes its halo
        assert apart_across or abs(a["top"] - b["top"]) >= 12


def test_an_arrow_shows_its_strength_in_the_view(read, reports):
    page = read("awkward", "#explorer?space=3&x=along-f1&y=along-f2")
    tip = page.all(
        "[data-direction=f1]", "['x', 'y'].map((at) => node[at + 2].baseVal.value - node[at + 1].baseVal.value)"
    )
    named = table(reports.awkward, "tables/named_coordinates").query("dimensions == 3")
    view = named.pivot(index="item", columns="feature", values="position")[["f1", "f2"]]
    feature = analysis.load_study(reports.awkward.parent / "study").mean_features["f1"]
    ring = page.all("#ring", "node.r.baseVal.value")[0]
    assert np.linalg.norm(tip) / ring == pytest.approx((view @ np.multiply(tip[0], (1, -1))).corr(feature), abs=0.002)
    assert "(not shown to be a direction in this space): random." in page.all("#arrow-key")[0]


def test_the_keyboard_keeps_its_place(read):
    page = read("shapes", "#explorer?item=banana")
    for button in ("by-rating-0", "category-2"):
        page.node(f"#{button}").send_keys(Keys.ENTER)
        assert page.ask("document.activeElement.id") == button
    assert page.all("#find", "node.value") == ["saw"]


def test_groups_and_uncertainty(read, reports):
    page = read("simulated", "#explorer?space=2")
    page.choose("group", "squeezed (3-D)")
    own = table(reports.simulated, "tables/group_spaces").query("group == 'squeezed'").set_index("item")
    assert page.chosen("dimensions") == "3-D"
    assert on_screen(page)["x"].corr(own["d1"]) > 0.9995
    assert len(page.all("#plot .move")) == 72
    page.node("#show-errors").click()
    assert (page.chosen("group"), len(page.all("#plot ellipse"))) == ("everyone", 72)


def test_an_ellipse_is_the_95_percent_region_of_its_items_covariance(read, reports):
    page = read("awkward", "#explorer?errors=true&x=2&y=1")
    run = analysis.Run(analysis.load_study(reports.awkward.parent / "study"), reports.awkward.parent / "run")
    space = run.table("spaces")[int(page.chosen("dimensions").removesuffix("-D"))]
    scale = np.ptp(on_screen(page)["x"]) / np.ptp(space["d2"])
    covariance = run.table("item_errors")[space.index.get_loc("a")][:2, :2][::-1, ::-1]
    rx, ry, turn = page.all(
        "ellipse[data-item=a]", "[node.rx.baseVal.value, node.ry.baseVal.value, node.transform.baseVal[1].angle]"
    )[0]
    cos, sin = np.cos(np.radians(turn)), -np.sin(np.radians(turn))
    half_axes = np.array([[rx * cos, -ry * sin], [rx * sin, ry * cos]]) / scale
    np.testing.assert_allclose(half_axes @ half_axes.T, 5.991 * covariance, rtol=0.03, atol=1e-5)
