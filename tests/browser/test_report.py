"""The HTML report in headless Chromium. TCC names the binary."""

import os
import pathlib
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

SPECS = pathlib.Path(__file__).parents[2] / "specs"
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
        complaints, requests = [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report)
        yield page
        assert complaints == []
        assert requests == [report]


def shown(page):
    return page.locator("#tests tbody tr:visible th").all_text_contents()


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
