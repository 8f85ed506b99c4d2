"""Experiments too large for a notebook, whose tables the book stores.

Each module has two functions. `run()` makes the table. `probe()` gives a number from one short run
of each method in it, and is stored with the table. A test runs the probes again, and so notices
when a method has changed and its table has not.
"""

import json
import pkgutil
import warnings
from importlib import import_module
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rlheavy import AssumptionWarning
from rlheavy._base import Seed
from rlheavy.labs.tables import path


def names() -> list[str]:
    """The name of every experiment."""
    modules = (module.name for module in pkgutil.iter_modules(__path__))
    return [name for name in modules if hasattr(import_module(f"{__name__}.{name}"), "run")]


def probe(name: str) -> dict[str, float]:
    """An experiment's probe, as the code gives it now."""
    with warnings.catch_warnings(action="ignore", category=AssumptionWarning):
        found = import_module(f"{__name__}.{name}").probe()
    return {method: float(f"{value:.9g}") for method, value in found.items()}


def short_trial(problem: Any, agent: Any, seed: Seed = 0, length: int | None = None) -> float:
    """For a probe: an agent's regret, plus the size of any estimates and radius that it holds.

    Regret alone would change only when a choice does, and so could miss a small change of method.
    """
    regret = sum(islice(problem.play(agent, seed), length))
    learnt = [getattr(agent, name, 0) for name in ("theta", "upper", "radius")]
    return float(regret + sum(np.abs(part).sum() for part in learnt))


def stored_probe(name: str) -> dict[str, float]:
    """An experiment's probe, as it was when its table was made."""
    return json.loads(path(name).read_text("utf-8"))["probe"]


def save(name: str, table: dict[str, Any]) -> None:
    """Write `table` and its probe, a top-level key to a line."""
    entries = table | {"probe": probe(name)}
    rows = (f"{json.dumps(k)}: {json.dumps(v, allow_nan=False)}" for k, v in entries.items())
    path(name).write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8")


def rounded(values: ArrayLike) -> Any:
    """`values` to six digits, as a number or nested lists."""
    return np.vectorize(lambda value: float(f"{value:.6g}"))(values).tolist()
