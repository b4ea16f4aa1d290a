"""Examples with the encoder's states, as `prepare.py` stores them and training loads them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from model import LONGEST_REQUEST, Similarity, Sizes

# Half the bits are thrice as fast where the processor has them, and far slower where it has not.
PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
KINDS = ("tags", "features", "links", "relations")
# A name that is rarer than this is not learnt.
LEAST_USES = {"words": 6, "tags": 30, "features": 60, "links": 30, "relations": 1}
END = "<end>"


@dataclass
class Names:
    numbers: dict[str, dict[str, int]] = field(default_factory=lambda: {kind: {} for kind in KINDS})

    def number(self, kind: str, name: str) -> int:
        return self.numbers[kind].setdefault(name, len(self.numbers[kind]))


@dataclass
class Row:
    """One example. The last column of its tags, features, links and relations is a name's number."""

    pair: str
    split: str
    language: str
    start: int
    labels: np.ndarray
    samples: np.ndarray
    kinds: np.ndarray
    columns: np.ndarray
    cosines: np.ndarray
    tags: np.ndarray
    features: np.ndarray
    links: np.ndarray
    relations: np.ndarray
    target: list[tuple[str, Any]]


@dataclass
class Shard:
    rows: list[Row]
    names: Names
    questions: Tensor
    labels: Tensor
    samples: Tensor


def load_similarity(work: Path) -> Similarity:
    similarity = Similarity()
    similarity.load_state_dict(torch.load(work / "similarity.pt"))
    return similarity


class Corpus:
    """All shards, with one numbering of their names."""

    def __init__(self, work: Path, known: dict[str, Any] | None = None) -> None:
        paths = sorted((work / "shards").glob("*.pt"))
        shards: list[Shard] = [torch.load(path, weights_only=False, mmap=True) for path in paths]
        self.names = known or common_names(shards)
        self.words = {word: number for number, word in enumerate(self.names["words"])}
        self.sizes = Sizes(**{kind: len(names) for kind, names in self.names.items()})
        self.pairs: dict[str, dict[str, list[tuple[Row, Shard]]]] = defaultdict(lambda: defaultdict(list))
        for shard in shards:
            self.renumber(shard)
            for row in filter(self.can_write, shard.rows):
                self.pairs[row.split][row.pair].append((row, shard))

    def can_write(self, row: Row) -> bool:
        words = (value for kind, value in row.target if kind == "word")
        return len(row.target) < LONGEST_REQUEST and all(word in self.words for word in words)

    def renumber(self, shard: Shard) -> None:
        for kind in KINDS:
            numbers = np.array([self.names[kind].get(name, -1) for name in shard.names.numbers[kind]])
            for row in shard.rows:
                named = getattr(row, kind)
                named[:, -1] = numbers[named[:, -1]]
                setattr(row, kind, named[named[:, -1] >= 0])


def common_names(shards: list[Shard]) -> dict[str, Any]:
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for shard in shards:
        uses["words"].update(value for row in shard.rows for kind, value in row.target if kind == "word")
        for kind in KINDS:
            numbers = np.concatenate([getattr(row, kind)[:, -1] for row in shard.rows])
            uses[kind].update(dict(zip(shard.names.numbers[kind], np.bincount(numbers).tolist())))
    common = {kind: sorted(it for it, count in uses[kind].items() if count >= LEAST_USES[kind]) for kind in uses}
    numbered = {kind: {name: number for number, name in enumerate(common[kind])} for kind in KINDS}
    return {"words": [END, *common["words"]], **numbered}
