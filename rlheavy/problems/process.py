"""What a reward process and a decision process share: how they are stored."""

from __future__ import annotations

from typing import Any, ClassVar, Self

from .._base import read_only
from .._base.storage import Storable
from ..stats.noise import Laws, NoiseTable


class Process(Storable):
    """A discounted process made of read-only arrays, one of which holds the mean `rewards`."""

    _ARRAYS: ClassVar[tuple[str, ...]]
    _LABELS: ClassVar[str]  # the key for the names that a user's table gave, if any

    discount: float
    noise: Laws

    def _save(self) -> dict[str, Any]:
        saved = {name: getattr(self, name) for name in (*self._ARRAYS, "discount", "noise")}
        return saved | {self._LABELS: getattr(self, f"_{self._LABELS}")}

    @classmethod
    def _load(cls, saved: dict[str, Any]) -> Self:
        process = cls.__new__(cls)  # the constructor would round the probabilities again
        attributes = vars(process)
        attributes |= {name: read_only(saved[name].view()) for name in cls._ARRAYS}
        attributes |= {name: saved[name] for name in ("discount", "noise")}
        attributes["_noise"] = NoiseTable(saved["noise"], saved["rewards"].shape)
        attributes[f"_{cls._LABELS}"] = saved.get(cls._LABELS)
        return process
