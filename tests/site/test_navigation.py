"""Links, Back and Forward, search and the drawer: in each browser."""

import re

import pytest
from harness import serve

from rlheavy import labs

BOUNDS = "05-finite-time-bounds"


@pytest.fixture(scope="module")
def text(unzipped):
    """The book, served so that Python never starts."""
    with serve(unzipped, missing="worker.js") as url:
        yield f"{url}/book"


def arrived(tab, title=""):
    tab.until(f"$('article h1').textContent.includes({title!r})")
    tab.until("$('html').dataset.page === 'ready' && !$('.math:not(:has(mjx-container))')")


def turn(tab, chapter):
    tab.click(f".bd-sidebar-primary a[href='{chapter}.html']")
    tab.until(f"location.pathname.endsWith('/{chapter}.html')")


def centre(tab, selector):
    """Scroll to an element. Gives the condition that it stands where it does now."""
    tab.js("dispatchEvent(new Event('wheel'))")  # or the page may go back to where it arrived
    tab.js(f"$({selector!r}).scrollIntoView({{ block: 'center', behavior: 'instant' }})")
    assert tab.js("scrollY") > 500
    return f"Math.abs(top({selector!r}) - {tab.js(f'top({selector!r})')}) < 3"


def shows(tab, lab, **values):
    tab.until(f"$('#lab-{lab.name}').dataset.state === 'live'")
    tab.until(f"$('#lab-{lab.name} .lab-summary').textContent === {lab(**values).caption!r}")


def test_back_and_forward_keep_the_place(tab, text):
    tab.goto(f"{text}/{BOUNDS}.html")
    arrived(tab, "bounds")
    tab.js("window.stayed = $('section > details').open = true")
    place = centre(tab, link := "section section > p a[href^='proofs.html']")
    tab.click(link)
    arrived(tab, "Proofs")
    further = centre(tab, "section section:last-of-type div.math")
    tab.js("history.back()")
    arrived(tab, "bounds")
    tab.until(place)
    assert tab.js(
        f"stayed && $('section > details').open && document.activeElement === $({link!r})"
    )
    tab.js("history.forward()")
    arrived(tab, "Proofs")
    tab.until(further)
    tab.js("location.reload()")
    tab.until("!window.stayed")
    arrived(tab, "Proofs")
    tab.until(further)
    tab.js("history.back()")
    arrived(tab, "bounds")
    tab.until(place)

    tab.click(".bd-toc-nav a[href='#exercises']")
    tab.until("seen('#exercises > h2')")
    tab.js("history.back()")
    tab.until(place)


def test_back_works_when_storage_is_full(tab, text):
    tab.goto(f"{text}/{BOUNDS}.html")
    arrived(tab, "bounds")
    tab.run(
        """for (let size = 2 ** 22, key = 0; size >= 1; key++) {
            try { sessionStorage.setItem(key, "x".repeat(size)) } catch { size /= 2 }
        }"""
    )
    place = centre(tab, link := "section section > p a[href^='proofs.html']")
    tab.click(link)
    arrived(tab, "Proofs")
    tab.js("history.back()")
    arrived(tab, "bounds")
    tab.until(place)


def test_a_citation_and_the_gallery_are_reached_without_a_new_load(tab, text):
    tab.goto(f"{text}/01-when-td-fails.html")
    arrived(tab)
    tab.js("window.stayed = true")
    centre(tab, citation := "section section:nth-of-type(n + 2) a[href^='references.html#']")
    tab.click(citation)
    arrived(tab, "References")
    tab.until("seen(`[id='${location.hash.slice(1)}']`)")
    turn(tab, "gallery")
    arrived(tab, "Gallery")
    tab.click(".gallery a[href$='#lab-td_fails'] svg")
    tab.until("seen('#lab-td_fails .lab-title')")
    assert tab.js("window.stayed")


def test_python_stays_alive_and_the_labs_agree_with_the_address(tab, book):
    tab.goto(f"{book}/01-when-td-fails.html?cache=off&one_outlier.seed=2#lab-one_outlier")
    shows(tab, labs.one_outlier, seed=2)
    assert tab.js("seen('#lab-one_outlier .lab-title')")
    tab.key("N")
    shows(tab, labs.one_outlier, seed=3)
    tab.click(".bd-toc-nav a[href='#summary']")
    tab.click("#lab-one_outlier [data-action=sample]")
    turn(tab, "teaching")
    assert "Teaching" in tab.js("document.title")
    assert "teaching" in tab.js("$('.btn-download-source-button').href")
    for seed in (4, 3):
        tab.js("history.back()")
        shows(tab, labs.one_outlier, seed=seed)

    turn(tab, "teaching")
    tab.js("""$("article a[href$='?td_fails.panel=1#lab-td_fails']").focus()""")
    tab.key("Enter")
    shows(tab, labs.td_fails)
    assert tab.js("seen('#lab-td_fails .lab-title')")
    tab.key("h")
    tab.until("document.querySelectorAll('#lab-td_fails .ghost').length === 1")
    assert tab.js("performance.getEntriesByName('python-ready').length") == 1


def test_search_leads_to_the_words_in_the_section_that_teaches_them(tab, text):
    teachers = {
        "robust_td": "api",
        "mixing time": "06-mixing",
        "tail index": "0[12]-",
        "Algorithm 1": "04-robust-td",
        "Bellm": "03-value",
        "ellman": "03-value",
        "median of means": "02-heavy-tails",
    }
    for query, chapter in teachers.items():
        tab.goto(f"{text}/../search.html?q={query}")
        assert re.search(f"book/{chapter}", tab.js("$('ul.search a').href")), query
        tab.until(r"!$('ul.search').textContent.includes('\\(')")
        assert not re.findall(
            r".{20}(?:\\[a-z]|\$|\*\*[A-Za-z]|</|>>>)", tab.js("$('ul.search').innerText")
        )
    tab.click("ul.search a")
    arrived(tab, "Heavy tails")
    assert tab.js("$('article mark').textContent") == "median of means"
    assert tab.js("getComputedStyle($('html')).scrollBehavior") == "auto", "it would slide on"
    tab.until("Math.abs(top('article mark') - innerHeight / 2) < 100")


def test_a_snippet_keeps_the_formula_that_a_sentence_leads_to(tab, text):
    tab.goto(f"{text}/../search.html?q=Bellman equation")
    tab.until("$('ul.search p mjx-container')")
    snippet = tab.js("$('ul.search p').innerHTML")
    assert re.search(r"<mark>equation</mark>\W*<mjx-container", snippet)


def test_a_query_stays_text(tab, text):
    tab.goto(f"{text}/../search.html?q=<b id=stray>zzzz")
    assert tab.js("$('.search-summary').textContent") == "No section mentions “<b id=stray>zzzz”."


def drawer(tab, side, is_open):
    sidebar = f"$('.bd-sidebar-{side}')"
    visibility = "visible" if is_open else "hidden"
    tab.until(f"getComputedStyle({sidebar}).visibility === '{visibility}'")
    tab.until(f"!{sidebar}.getAnimations().length")


@pytest.mark.parametrize("side", ["primary", "secondary"])
def test_closing_a_drawer_keeps_the_place(tab, text, side):
    tab.resize(390)
    tab.goto(f"{text}/{BOUNDS}.html")
    arrived(tab, "bounds")
    tab.js("$('html').style.scrollBehavior = 'auto'")  # so that a jump is seen at once
    place = centre(tab, "#exercises > h2")
    for close in (lambda: tab.key("Escape"), lambda: tab.js(f"$('.overlay-{side}').click()")):
        tab.js(f"$('button.{side}-toggle').click()")
        drawer(tab, side, True)
        assert tab.js(f"$('.bd-sidebar-{side}').contains(document.activeElement)")
        close()
        drawer(tab, side, False)
        assert tab.js(f"{place} && document.activeElement === $('button.{side}-toggle')")


def test_the_drawers_work_after_a_page_is_turned(tab, text):
    tab.resize(390)
    tab.goto(f"{text}/notation.html")
    arrived(tab)
    for chapter in ("02-heavy-tails", BOUNDS):
        tab.click("button.primary-toggle")
        drawer(tab, "primary", True)
        turn(tab, chapter)
        drawer(tab, "primary", False)
    arrived(tab, "bounds")
    tab.click("button.secondary-toggle")
    drawer(tab, "secondary", True)
    tab.click(".bd-toc-nav a[href='#exercises']")
    drawer(tab, "secondary", False)
    tab.until("seen('#exercises > h2')")
