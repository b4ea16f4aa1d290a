"""Turns examples into padded batches, and varies them for training."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from encoder import WIDTH
from model import COSINES, STATE
from shards import PRECISION, Corpus, Row, Shard

MOST_COLUMNS = 36
MOST_CELLS = 30
# How often a column that the request needs is taken away, so that the answer becomes "none".
LACKING = 0.035
# How often the word lists are silenced, so that the network also learns to do without them.
UNLINKED = 0.1
UNTAGGED = 0.15
PADDING = -100


@dataclass
class Draw:
    """An example, with the items that it keeps this time."""

    row: Row
    shard: Shard
    items: np.ndarray
    target: list[tuple[str, Any]]
    is_linked: bool = True
    is_tagged: bool = True


@dataclass
class Batch:
    inputs: list[Tensor]
    present: Tensor
    outputs: Tensor
    # For each step, which of the items may be pointed at.
    is_open: Tensor
    draws: list[Draw]


def whole(row: Row, shard: Shard) -> Draw:
    return Draw(row, shard, np.arange(len(row.kinds)), row.target)


def varied(row: Row, shard: Shard, random: np.random.Generator) -> Draw:
    count, target = len(row.kinds), row.target
    is_column, is_cell, is_earlier = (row.kinds == kind for kind in (b"col", b"cel", b"ear"))
    is_needed, is_linked = np.zeros(count, bool), np.zeros(count, bool)
    is_needed[[value for kind, value in target if kind == "item"]] = True
    is_needed[row.relations[is_earlier[row.relations[:, 0]], 1]] = True
    is_linked[row.links[:, 1]] = True
    # Whatever the question may mean is the last to go, since it is the hardest to tell apart.
    order = random.random(count) - 0.7 * is_linked - 2 * is_needed
    is_kept = ~is_column | (order < random.uniform(0.55, 1.2))
    needed_columns = np.flatnonzero(is_needed & is_column)
    if len(needed_columns) and not is_earlier.any() and random.random() < LACKING:
        is_kept[random.choice(needed_columns)], target = False, [("word", "none")]
    keep_first(is_kept, is_column, order, MOST_COLUMNS)
    shows_cells = is_needed | (random.random(count) < random.uniform(0.0, 0.8))
    is_kept &= ~is_cell | (is_kept[row.columns] & (shows_cells[row.columns] | is_linked | is_needed))
    keep_first(is_kept, is_cell, order, MOST_CELLS)
    is_linked_now, is_tagged = random.random() > UNLINKED, random.random() > UNTAGGED
    return Draw(row, shard, np.flatnonzero(is_kept), target, is_linked_now, is_tagged)


def keep_first(is_kept: np.ndarray, is_kind: np.ndarray, order: np.ndarray, most: int) -> None:
    places = np.flatnonzero(is_kept & is_kind)
    is_kept[places[np.argsort(order[places])[most:]]] = False


def cut(draws: list[Draw], size: int, key: Callable[[Draw], int]) -> list[list[Draw]]:
    ordered = sorted(draws, key=key)
    return [ordered[at : at + size] for at in range(0, len(ordered), size)]


def grouped(draws: list[Draw], size: int) -> Iterator[list[Draw]]:
    """Batches of examples that are alike in all three lengths, to keep padding small."""
    for wide in cut(draws, 36 * size, lambda it: len(it.items)):
        for long in cut(wide, 9 * size, lambda it: len(it.target)):
            yield from cut(long, size, lambda it: len(it.row.cosines))


def collated(draws: list[Draw], corpus: Corpus) -> Batch:
    count, sizes = len(draws), corpus.sizes
    length, width = max(len(it.row.cosines) for it in draws), max(len(it.items) for it in draws)
    # Few different shapes keep the matrix library's plans cached.
    length, width = length + length % 2, width + width % 2
    steps = max(len(it.target) for it in draws) + 1
    steps += steps % 2
    question, labels, samples = (
        torch.zeros(count, *shape, dtype=PRECISION) for shape in ((length, STATE), (width, STATE), (width, WIDTH))
    )
    tags, features, cosines, links, relations, present = (
        np.zeros((count, *shape), np.int8)
        for shape in (
            (length, sizes.tags),
            (width, sizes.features),
            (length, width, COSINES),
            (length, width, sizes.links),
            (width, width, sizes.relations),
            (length + width,),
        )
    )
    outputs, is_open = np.full((count, steps), PADDING), np.ones((count, steps, width), bool)
    for at, draw in enumerate(draws):
        row, items = draw.row, draw.items
        tokens, kept = len(row.cosines), len(items)
        place = np.full(len(row.kinds), -1)
        place[items] = np.arange(kept)
        question[at, :tokens] = draw.shard.questions[row.start : row.start + tokens]
        labels[at, :kept] = draw.shard.labels[row.labels[items]]
        samples[at, :kept] = draw.shard.samples[row.samples[items]]
        cosines[at, :tokens, :kept] = row.cosines[:, items]
        present[at, :tokens] = present[at, length : length + kept] = 1
        tags[at, row.tags[:, 0], row.tags[:, 1]] = draw.is_tagged
        own = row.features[place[row.features[:, 0]] >= 0]
        features[at, place[own[:, 0]], own[:, 1]] = 1
        own = row.links[place[row.links[:, 1]] >= 0]
        links[at, own[:, 0], place[own[:, 1]], own[:, 2]] = draw.is_linked | (row.kinds[own[:, 1]] != b"col")
        own = row.relations[place[row.relations[:, :2]].min(1) >= 0]
        relations[at, place[own[:, 0]], place[own[:, 1]], own[:, 2]] = 1
        owners, is_pointable, column = row.columns[items], row.kinds[items] != b"ear", -1
        for step, (kind, value) in enumerate([*draw.target, ("word", "<end>")]):
            is_open[at, step, :kept] = is_pointable & ((owners < 0) | (owners == column))
            if kind == "word":
                outputs[at, step] = corpus.words[value]
            else:
                outputs[at, step] = sizes.words + (value if kind == "piece" else length + place[value])
                column = value if kind == "item" and row.kinds[value] == b"col" else column

    def real(values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(PRECISION)

    inputs = [question, real(tags), labels, samples, real(features), real(cosines) / 127, real(links), real(relations)]
    return Batch(inputs, real(present), torch.from_numpy(outputs), torch.from_numpy(is_open), draws)
