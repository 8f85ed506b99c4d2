"""The API page: every docstring is complete, and every example runs alone, as it is copied."""

import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
from heavy_book.appendices import listed

import rlheavy

PAGE = Path(__file__).parents[1] / "book/api.md"


def with_methods(public):
    for path, value in public.items():
        yield path, value
        for name, member in inspect.getmembers(value) if inspect.isclass(value) else ():
            ours = getattr(member, "__module__", None) or ""
            if inspect.isfunction(member) and ours.startswith("rlheavy") and name[0] != "_":
                yield f"{path}.{name}", member


PUBLIC = dict(with_methods(listed(PAGE)))
FUNCTIONS = [path for path, value in PUBLIC.items() if inspect.isfunction(value)]
# What the copy button gives: the lines that follow a prompt. An inherited example is run once.
EXAMPLES = {
    "".join(example.source for example in examples): path
    for path, value in PUBLIC.items()
    if (examples := doctest.DocTestParser().get_examples(value.__doc__ or ""))
}


def test_the_page_lists_exactly_the_exported_names():
    words = " ".join(re.findall(r"api-reference::([^`]*)", PAGE.read_text("utf-8"))).split()
    assert sorted(word for word in words if "." not in word) == rlheavy.__all__


@pytest.mark.parametrize("code", EXAMPLES, ids=EXAMPLES.values())
def test_an_example_runs_in_a_fresh_interpreter(code, tmp_path):
    command = [sys.executable, "-W", "error::UserWarning", "-c", code]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_every_function_says_what_it_returns():
    def is_silent(function):
        returns = inspect.signature(function).return_annotation not in (None, "None")
        return returns and not re.search("Returns:|Yields:", inspect.getdoc(function) or "")

    assert [path for path in FUNCTIONS if is_silent(PUBLIC[path])] == []


CLASSES = [value for value in PUBLIC.values() if inspect.isclass(value)]


def test_every_argument_is_explained():
    missing = {}
    for path, value in PUBLIC.items():
        if inspect.isclass(value) and (issubclass(value, Warning) or is_protocol(value)):
            continue
        bases = [base for base in getattr(value, "__mro__", ())[1:] if base in CLASSES]
        text = "\n".join(inspect.getdoc(thing) or "" for thing in [value, *bases])
        explained = re.findall(r"(?m)^ +\**(\w+): ", text)
        names = set(inspect.signature(value).parameters) - {"self", *explained}
        if names := {name for name in names if name[0] != "_"}:
            missing[path] = sorted(names)
    assert missing == {}


def is_protocol(kind):
    return getattr(kind, "_is_protocol", False)


def test_signatures_are_short_and_the_notation_is_the_book_s():
    for path, value in PUBLIC.items():
        if not (inspect.isclass(value) and issubclass(value, Warning)):
            assert "numpy._typing" not in str(inspect.signature(value)), path
        assert not re.search(r"1 ?\+ ?ε", inspect.getdoc(value) or ""), path


def test_every_function_that_runs_steps_or_trials_takes_progress():
    functions = {p: PUBLIC[p] for p in FUNCTIONS if re.fullmatch(r"rlheavy\.(gym\.)?\w+", p)}
    arguments = {path: set(inspect.signature(f).parameters) for path, f in functions.items()}
    loops = [path for path, names in arguments.items() if names & {"step", "steps", "trials"}]
    assert {"rlheavy.robust_td", "rlheavy.sweep", "rlheavy.gym.collect"} <= set(loops)
    assert [path for path in loops if "progress" not in arguments[path]] == []
