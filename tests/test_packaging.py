import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_package_and_its_labs_import_with_numpy_alone():
    code = """
import sys
before = set(sys.modules)
import rlheavy.labs, rlheavy.exercises
dir(rlheavy.labs)
print(*{m.split(".")[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, check=True, text=True
    )
    assert {m for m in loaded.stdout.split() if "cython" not in m} == {"numpy", "rlheavy"}


def test_serving_the_book_installs_no_test_tool():
    def names(file):
        return set(re.findall(r"(?m)^[a-z][\w-]*", (ROOT / file).read_text("utf-8")))

    assert {"numba", "pytest", "playwright"} <= names("requirements-dev.txt")
    assert not names("requirements.txt") & names("requirements-dev.txt")
    plan = subprocess.run(
        ["make", "-nB", "book", "MAKE=:"], cwd=ROOT, capture_output=True, text=True
    )
    assert re.findall(r"-r (requirements\S+)", plan.stdout) == ["requirements.txt"]
