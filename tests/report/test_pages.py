"""Both pages in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from support import make_text, run, write_jsonl

MARKUP = "<script>document.title = 'ran'</script><img src=picture.png>"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def check_page(browser, path, shown):
    # The page's own policy is set aside, so that the escaping alone is tested.
    page = browser.new_page(viewport={"width": 360, "height": 700}, bypass_csp=True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert shown in page.inner_text("body")
    assert page.locator("script, img").count() == 0
    assert requests == [path.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    return page


def test_the_explanation_page(browser, checkpoint, tmp_path):
    files = [tmp_path / "<img src=name.png>.txt", tmp_path / "second.txt"]
    files[0].write_text(f"{MARKUP} {'x' * 200} {make_text(False, words=150)}")
    files[1].write_text(make_text(True, words=150))
    run("explain", *files, "--model", checkpoint, "--html", tmp_path / "page.html")
    page = check_page(browser, tmp_path / "page.html", MARKUP)
    assert page.locator(".text").all_text_contents() == [file.read_text() for file in files]


def test_the_evaluation_page(browser, tmp_path):
    name = MARKUP.replace("/", "")
    truth = [{"id": f"{MARKUP}{i}", "is_human": [i < 3, i >= 3], "source_id": name} for i in range(6)]
    answers = write_jsonl(tmp_path / "a.jsonl", [{"id": row["id"], "is_human": i / 5} for i, row in enumerate(truth)])
    flags = ["--against", answers, "--html", tmp_path / "page.html"]
    run("evaluate", answers, write_jsonl(tmp_path / "truth.jsonl", truth), *flags)
    assert check_page(browser, tmp_path / "page.html", name).locator("svg").count() == 3
