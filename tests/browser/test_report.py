"""The HTML report in headless Chromium. TCC names the binary."""

import os
import pathlib
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

ROOT = pathlib.Path(__file__).parents[2]
SPECS = ROOT / "specs"
CORPUS = pathlib.Path(os.environ.get("TCC_SHARED", ROOT / "../shared")) / "corpus"
HOSTILE = "<script>window.hacked=1</script><img src=x onerror=window.hacked=1>"
SWEEP = """for n in steps(1, 1000, 1) {
  test "sweep_{n}": stress { use deepseek_r1, params { request_count = n, accuracy_threshold = 0.5 } }
}"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    shutil.copytree(SPECS, folder / "specs")
    (folder / "specs/sweep.tcc").write_text(SWEEP)
    for command in (["waive", "glm5_nvfp4_tp4_ep4_dp_stress", "--reason", HOSTILE], ["report", "-o", "report.html"]):
        subprocess.run([os.environ["TCC"], *command], cwd=folder, check=True)
    return (folder / "report.html").as_uri()


@pytest.fixture
def page(report):
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        page.set_viewport_size({"width": 1280, "height": 800})
        complaints, requests = [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report)
        yield page
        assert complaints == []
        assert requests == [report]


def shown(page):
    return [text.split()[-1] for text in page.locator("#tests tbody tr:visible th").all_text_contents()]


def test_search_narrows_a_thousand_tests(page):
    assert len(shown(page)) > 1000
    page.fill("#search", "TRITON eagle")
    assert shown(page) == ["gpt_oss_120b_eagle_triton_stress"]


def test_a_reason_stays_text(page):
    assert HOSTILE in page.inner_text("#bugs")
    assert page.evaluate("window.hacked") is None


def test_the_keyboard_gets_from_a_waived_cell_to_its_tests(page):
    page.focus("button.waived")
    page.keyboard.press("Enter")
    assert shown(page) == ["glm5_nvfp4_tp4_ep4_dp_stress"]
    page.keyboard.press("Escape")
    assert len(shown(page)) > 1000


def test_a_cell_shows_as_many_tests_as_it_counts(page):
    cell = page.locator("button[data-model=deepseek_r1_fp4][data-feature=EP]")
    cell.click()
    assert len(shown(page)) == int(cell.inner_text())


def test_colours_follow_the_scheme(page):
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


class TestCheckouts:
    @pytest.fixture(params=[ROOT / "tests/launches", CORPUS], ids=["stand_in", "corpus"])
    def report(self, request, tmp_path):
        folder = shutil.copytree(request.param, tmp_path / "checkout")
        subprocess.run([os.environ["TCC"], "report", ".", "-o", "report.html"], cwd=folder, check=True)
        return (folder / "report.html").as_uri()

    def test_the_page_fits_the_window(self, page):
        assert page.evaluate("document.documentElement.scrollWidth") == 1280
        grid = page.locator(".grid").bounding_box()
        assert grid["x"] + grid["width"] <= 1280

    def test_each_row_and_column_of_the_grid_has_a_number(self, page):
        rows = page.evaluate(
            "[...document.querySelectorAll('.grid tbody tr')]"
            ".map((row) => [...row.querySelectorAll('td')].map((cell) => !!cell.querySelector('button')))"
        )
        assert len(rows) > 10
        assert all(map(any, rows)) and all(map(any, zip(*rows, strict=True)))

    def test_decisions_are_on_the_first_screen(self, page):
        for section in ("#bugs", "#later"):
            assert page.locator(section).bounding_box()["y"] < 400
