"""Link each chapter's first use of a term to the glossary."""

import re
from functools import cache
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

GLOSSARY = Path(__file__).parents[2] / "glossary.md"
READ_LIKE_CHAPTERS = ("guide", "recipes", "more-linear-mdps")


@cache
def terms() -> list[str]:
    """The glossary's terms, longest first, so that "linear MDP" is found before "MDP"."""
    entries = GLOSSARY.read_text("utf-8").split(":sorted:")[1]
    return sorted(re.findall(r"(?m)^\w.*", entries), key=len, reverse=True)


def link_first_uses(app: Sphinx, tree: nodes.document) -> None:
    """Only running prose is linked: no heading, formula, code or other link."""
    name = Path(app.env.docname).name
    if not name[0].isdigit() and name not in READ_LIKE_CHAPTERS:
        return
    for term in terms():
        first, rest = term[0], re.escape(term[1:]).replace("'", "['’]")
        pattern = re.compile(rf"(?<![\w-])[{first}{first.upper()}]{rest}s?(?![\w-])")
        for text in tree.findall(nodes.Text):
            if _is_prose(text) and (match := pattern.search(text)):
                address = f"glossary.html#{anchor(term)}"
                link = nodes.reference("", match[0], refuri=address, classes=["term"])
                before, after = text[: match.start()], text[match.end() :]
                text.parent.replace(text, [nodes.Text(before), link, nodes.Text(after)])
                break


def anchor(term: str) -> str:
    """The id that Sphinx gives to a term."""
    return "term-" + re.sub(r"[^\w-]+", "-", term)


def _is_prose(text: nodes.Text) -> bool:
    holder = text.parent.parent if isinstance(text.parent, nodes.emphasis) else text.parent
    return isinstance(holder, nodes.paragraph)
