"""Every page as a document: formulas, accessibility, phone width, links and search."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from harness import HTML, ROOT

import rlheavy
from rlheavy import labs

TOC = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
PAGES = [TOC["root"], *(c["file"] for part in TOC["parts"] for c in part["chapters"]), "search"]
AXE = """async (options) => (await axe.run(document, { resultTypes: ["violations"], ...options }))
    .violations.filter((v) => ["serious", "critical"].includes(v.impact))
    .map((v) => `${v.id}: ${v.nodes.slice(0, 4).map((n) => n.html.slice(0, 160))}`)"""

# axe is slow on a large page. It has nothing to check inside a curve or a formula, and the API's
# entries are all made alike, so the first of each section stands for the rest. So does the first
# token of each class, in each kind of code block: the two fix its colours.
THIN_OUT = """() => {
    const all = (selector) => document.querySelectorAll(selector);
    all("dl.py ~ dl.py").forEach((entry) => entry.remove());
    all("mjx-container svg, .marks").forEach((drawing) => drawing.replaceChildren());
    all("mjx-assistive-mml").forEach((formula) => formula.replaceChildren(formula.textContent));
    const seen = new Set();
    for (const token of all(".highlight pre > span, .cm-line > span")) {
        const block = token.closest("[class*=highlight-], .cm-editor");
        const kind = [token, block, block?.parentElement].map((part) => part?.className).join();
        if (seen.has(kind)) token.replaceWith(token.textContent);
        seen.add(kind);
    }
    document.body.normalize();
}"""

PLAIN_PROSE = """[...document.querySelectorAll("article :is(p, li, td):not(:has(.math, code))")]
    .map((block) => block.textContent)"""

CUT_WITHOUT_A_SIGN = """[...document.querySelectorAll("article *:not(svg *, mjx-container *)")]
    .filter((box) => box.clientWidth && box.scrollWidth > box.clientWidth + 4)
    .filter((box) => getComputedStyle(box).overflowX !== "visible")
    .filter((box) => !getComputedStyle(box).backgroundAttachment.includes("local"))
    .map((box) => box.outerHTML.slice(0, 160))"""

PROSE_THAT_SCROLLS = """[...document.querySelectorAll("article table.prose")]
    .filter((table) => table.parentElement.scrollWidth > table.parentElement.clientWidth + 1)
    .map((table) => table.textContent.slice(0, 160))"""


@cache
def soup(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@cache
def anchors(path):
    return {tag["id"] for tag in soup(path).find_all(id=True)}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_reads_well(page, book, name):
    page.add_init_script("window.Worker = class {}")  # test_live.py starts Python
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{book}/../{name}.html")
    page.add_style_tag(content="* { transition: none !important }")
    if name != "search":
        page.locator("html[data-page=ready]").wait_for()
    page.evaluate("document.querySelectorAll('article details').forEach((d) => (d.open = true))")
    assert page.locator(".math:not(:has(mjx-container svg)), [data-mjx-error]").count() == 0
    prose = page.evaluate(PLAIN_PROSE)
    assert [text for text in prose if re.search(r"\$|\\[a-z]{3}", text)] == []
    page.evaluate(THIN_OUT)
    page.add_script_tag(path=ROOT / ".cache/npm/node_modules/axe-core/axe.min.js")
    assert not (found := page.evaluate(AXE, {})), "\n".join(found)
    page.emulate_media(color_scheme="dark")
    page.wait_for_selector("html[data-theme=dark]")
    found = page.evaluate(AXE, {"runOnly": ["color-contrast", "link-in-text-block"]})
    assert not found, "\n".join(found)
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("!document.querySelector(':is(.lab-plot, .plot-picture):not(.narrow)')")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.evaluate("dispatchEvent(new Event('resize'))")
    assert page.evaluate(PROSE_THAT_SCROLLS) == []
    assert page.evaluate(CUT_WITHOUT_A_SIGN) == []
    assert page.problems == []


def test_an_algorithm_keeps_its_indentation_when_a_line_wraps(page, book):
    page.add_init_script("window.Worker = class {}")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{book}/07-natural-actor-critic.html")
    lines = page.locator("blockquote ol:has(.indent-2) > li > p")
    lefts = lines.evaluate_all("(lines) => lines.map((line) => line.getBoundingClientRect().left)")
    assert [sorted(set(lefts)).index(left) for left in lefts] == [0, 1, 1, 2, 2, 1, 1, 0]


@pytest.mark.parametrize("name", PAGES)
def test_no_internal_link_is_broken(name):
    source, broken = HTML / f"{name}.html", []
    for tag in soup(source).select("a[href], link[href], script[src], img[src]"):
        url = urlsplit(tag.get("href", tag.get("src")))
        if url.scheme:
            continue
        target = (source.parent / unquote(url.path)).resolve() if url.path else source
        if not target.is_file() or (url.fragment and unquote(url.fragment) not in anchors(target)):
            broken.append(url.geturl())
    assert broken == []


def test_the_appendices_cover_the_package():
    assert {f"rlheavy.{name}" for name in rlheavy.__all__} <= anchors(HTML / "book/api.html")
    cards = soup(HTML / "book/gallery.html").select(".gallery a:has(svg)")
    assert sorted(card["href"].partition("#lab-")[2] for card in cards) == dir(labs)


@pytest.mark.parametrize("notebook", sorted(ROOT.glob("book/*.ipynb")), ids=lambda path: path.stem)
def test_a_chapter_downloads_as_tested_with_its_solutions_folded(notebook):
    link = soup(HTML / f"book/{notebook.stem}.html").select_one("a[href$='.ipynb']")
    text = (HTML / "book" / link["href"]).read_text("utf-8")
    given, tested = nbformat.reads(text, 4).cells, nbformat.read(notebook, 4).cells
    solutions = [cell for cell in tested if "solution" in cell.metadata.get("tags", ())]
    others = [cell for cell in tested if cell not in solutions]
    for cell, original in zip(given, others, strict=True):
        assert cell == original or cell.source.startswith(original.source.rsplit("\n\n", 1)[0])
    folded = "".join(re.findall(r"(?s)<details>.*?</details>", "".join(c.source for c in given)))
    for cell in solutions:
        assert cell.source in folded
        assert all(output.get("text", "").rstrip() in folded for output in cell.outputs)
    assert not re.search(r"```\{|:::|\{(cite|ref|doc|eq|prf)[:\w]*\}`", text), "MyST-only markup"
    assert not re.search(r'"(image/|text/html|application/vnd)', text), "run `make refresh`"
