"""The trained part of the parser.

The reader attends over the question's tokens and the items together, biased by how each token
resembles each item. The writer then writes words, and points at tokens and items.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

import encoder
from layers import Linear, attend

STATE = 3 * encoder.WIDTH
WIDTH = 192
INNER = 576
HEADS = 6
READER_LAYERS = 4
WRITER_LAYERS = 2
COSINES = 12
LINK_WIDTH = 32
LONGEST_REQUEST = 64
FURTHEST = 6
DROPOUT = 0.1
NEVER = -1e4


@dataclass(frozen=True)
class Sizes:
    """How many names of each kind the weights know."""

    words: int
    tags: int
    features: int
    links: int
    relations: int


class Memory(NamedTuple):
    """What the writer needs of a question. Its tokens come first, and then the items."""

    start: Tensor
    inputs: Tensor
    attended: Tensor
    keys: Tensor
    affinity: Tensor


def dropped(states: Tensor, is_training: bool, share: float = DROPOUT) -> Tensor:
    """The same channels are dropped at every place, which is far cheaper on a CPU."""
    if not is_training:
        return states
    return states * functional.dropout(states.new_ones(len(states), 1, states.shape[-1]), share)


class Similarity(nn.Module):
    """Cosines between a question and the items' labels. It has nothing to train."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(STATE))
        self.register_buffer("deviation", torch.ones(STATE))

    def directions(self, states: Tensor) -> Tensor:
        views = ((states - self.mean) / self.deviation).reshape(-1, 3, encoder.WIDTH).transpose(0, 1)
        return views / ((views * views).sum(-1, keepdim=True) + 1e-6).sqrt()

    def pooled(self, labels: Tensor, mask: Tensor) -> Tensor:
        """An item with no label gets the mean, which is like nothing."""
        count = mask.sum(1, keepdim=True)
        total = (mask[:, None] @ labels)[:, 0]
        return (total + self.mean * 1e-4) / (count + 1e-4)

    def cosines(self, question: Tensor, tokens: Tensor, wholes: Tensor, mask: Tensor) -> Tensor:
        """`tokens` and `wholes` are the directions of the labels' tokens, and of their means."""
        asked, count = self.directions(question), mask.sum(1) + 1e-4
        each = (asked @ tokens.transpose(1, 2)).reshape(3, -1, mask.shape[0], mask.shape[1]) * mask
        nearest = each.amax(3)
        whole = asked @ wholes.transpose(1, 2)
        covered = each.amax(1, keepdim=True).sum(3) / count
        overall = self.directions(question.mean(0)) @ wholes.transpose(1, 2)
        channels = [nearest, whole, covered + nearest * 0, overall + nearest * 0]
        return torch.cat(channels).permute(1, 2, 0) * (mask.sum(1) / count)[:, None]

    def forward(self, question: Tensor, labels: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        pooled = self.pooled(labels, mask)
        return pooled, self.cosines(question, self.directions(labels), self.directions(pooled), mask)


class FeedForward(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.up = Linear(WIDTH, INNER)
        self.down = Linear(INNER, WIDTH, 0.3)

    def forward(self, states: Tensor) -> Tensor:
        return states + dropped(self.down(self.up(self.norm(states)).relu()), self.training)


class ReaderLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.project = Linear(WIDTH, 3 * WIDTH)
        self.mix = Linear(WIDTH, WIDTH, 0.3)
        self.feed = FeedForward()

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.project(self.norm(states)).split(WIDTH, -1)
        mixed = self.mix(attend(query, key, value, HEADS, bias))
        return self.feed(states + dropped(mixed, self.training))


class Biases(nn.Module):
    """For each pair of places: a bias for each head of each layer, and one for the pointer."""

    CHANNELS = READER_LAYERS * HEADS + 1
    # They start small, and must grow to outweigh the attention's own scores.
    GAIN = 3.0

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.distance = nn.Parameter(torch.randn(2 * FURTHEST + 1, self.CHANNELS) * 0.3)
        self.link = Linear(LINK_WIDTH, 2 * self.CHANNELS, 0.5)
        self.relation = Linear(2 * sizes.relations, self.CHANNELS, 2.0)

    def forward(self, links: Tensor, relations: Tensor) -> Tensor:
        places = torch.arange(links.shape[1])
        apart = (places[:, None] - places).clamp(-FURTHEST, FURTHEST) + FURTHEST
        tokens = self.distance[apart].permute(2, 0, 1).to(links.dtype).expand(links.shape[0], -1, -1, -1)
        onward, back = self.link(links).permute(0, 3, 1, 2).split(self.CHANNELS, 1)
        items = self.relation(torch.cat([relations, relations.transpose(1, 2)], -1)).permute(0, 3, 1, 2)
        rows = [torch.cat([tokens, onward], 3), torch.cat([back.transpose(2, 3), items], 3)]
        return torch.cat(rows, 2) * self.GAIN


class Reader(nn.Module):
    def __init__(self, sizes: Sizes, similarity: Similarity) -> None:
        super().__init__()
        self.similarity = similarity
        self.text = Linear(STATE, WIDTH, 0.7)
        self.sample = Linear(encoder.WIDTH, WIDTH, 0.3)
        self.tags = Linear(sizes.tags, WIDTH, 4.0)
        self.features = Linear(sizes.features, WIDTH, 4.0)
        self.link = Linear(COSINES + sizes.links, LINK_WIDTH, 4.0)
        self.token_links = Linear(LINK_WIDTH, WIDTH, 0.5)
        self.item_links = Linear(LINK_WIDTH, WIDTH, 0.5)
        self.biases = Biases(sizes)
        self.layers = nn.ModuleList(ReaderLayer() for _ in range(READER_LAYERS))
        self.norm = nn.LayerNorm(WIDTH)
        self.words = nn.Parameter(torch.randn(sizes.words, WIDTH) * 0.7)
        self.start = Linear(WIDTH, WRITER_LAYERS * 2 * WIDTH)
        self.pointed = Linear(WIDTH, WIDTH, 0.7)
        self.attended = Linear(WIDTH, WRITER_LAYERS * 2 * WIDTH)
        self.keys = Linear(WIDTH, 2 * WIDTH, 0.5)

    def standard(self, states: Tensor) -> Tensor:
        mean, deviation = (it.to(states.dtype) for it in (self.similarity.mean, self.similarity.deviation))
        return self.text(dropped((states - mean) / deviation, self.training, 2 * DROPOUT))

    def forward(
        self,
        question: Tensor,
        tags: Tensor,
        labels: Tensor,
        samples: Tensor,
        features: Tensor,
        cosines: Tensor,
        links: Tensor,
        relations: Tensor,
        present: Tensor | None = None,
    ) -> Memory:
        """`present` is 0 at the padding of a batch."""
        length = question.shape[1]
        pairs = self.link(torch.cat([cosines, links], -1)).relu()
        if present is not None:
            pairs = pairs * (present[:, :length, None] * present[:, None, length:])[..., None]
        tokens = self.standard(question) + self.tags(tags) + self.token_links(pairs.amax(2))
        samples = dropped(samples / self.similarity.deviation[: encoder.WIDTH].to(samples.dtype), self.training)
        items = self.standard(labels) + self.sample(samples) + self.features(features)
        states = torch.cat([tokens, items + self.item_links(pairs.amax(1))], 1)
        biases = self.biases(pairs, relations).split(HEADS, 1)
        for layer, bias in zip(self.layers, biases):
            states = layer(states, bias if present is None else bias + absent(present)[:, None])
        states = self.norm(states)
        inputs = torch.cat([self.words.to(states.dtype).expand(states.shape[0], -1, -1), self.pointed(states)], 1)
        start = self.start(states[:, :1])
        return Memory(start, inputs, self.attended(states), self.keys(states), biases[-1][:, 0])


def absent(present: Tensor) -> Tensor:
    return ((1 - present) * NEVER)[:, None]


# Takes a layer's number and its queries, keys and values, and attends to what was written before.
Recall = Callable[[int, Tensor, Tensor, Tensor], Tensor]


class WriterLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.own_norm = nn.LayerNorm(WIDTH)
        self.project = Linear(WIDTH, 3 * WIDTH)
        self.own_mix = Linear(WIDTH, WIDTH, 0.3)
        self.norm = nn.LayerNorm(WIDTH)
        self.query = Linear(WIDTH, WIDTH)
        self.mix = Linear(WIDTH, WIDTH, 0.3)
        self.feed = FeedForward()

    def forward(self, states: Tensor, number: int, recall: Recall, attended: Tensor, mask: Tensor | None) -> Tensor:
        own = recall(number, *self.project(self.own_norm(states)).split(WIDTH, -1))
        states = states + dropped(self.own_mix(own), self.training)
        key, value = attended.split(WIDTH, -1)
        read = attend(self.query(self.norm(states)), key, value, HEADS, mask)
        return self.feed(states + dropped(self.mix(read), self.training))


class Writer(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.randn(LONGEST_REQUEST, WIDTH) * 0.3)
        self.layers = nn.ModuleList(WriterLayer() for _ in range(WRITER_LAYERS))
        self.norm = nn.LayerNorm(WIDTH)
        self.words = Linear(WIDTH, sizes.words, 0.5)
        self.pointers = Linear(WIDTH, 2 * WIDTH, 0.1)

    def scores(self, states: Tensor, memory: Memory, recall: Recall, mask: Tensor | None = None) -> Tensor:
        """Over the words, the question's tokens and the items."""
        for number, (layer, attended) in enumerate(zip(self.layers, memory.attended.split(2 * WIDTH, -1))):
            states = layer(states, number, recall, attended, None if mask is None else mask[:, None])
        states = self.norm(states)
        pairs = zip(self.pointers(states * 0.25).split(WIDTH, -1), memory.keys.split(WIDTH, -1))
        direct, focus = (query @ keys.transpose(1, 2) for query, keys in pairs)
        if mask is not None:
            direct, focus = direct + mask, focus + mask
        # An item is also reached through the words that resemble it, which holds on any table.
        return torch.cat([self.words(states), direct + focus.softmax(-1) @ memory.affinity], -1)

    def teach(self, outputs: Tensor, memory: Memory, present: Tensor) -> Tensor:
        """The scores of every step at once, given the right outputs before it."""
        length = outputs.shape[1]
        later = torch.full((length, length + 1), NEVER, dtype=present.dtype).triu(2)
        starts = memory.start.split(WIDTH, -1)

        def recall(number: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
            key, value = (torch.cat([starts[2 * number + at], it], 1) for at, it in enumerate((key, value)))
            return attend(query, key, value, HEADS, later)

        states = memory.inputs.gather(1, outputs[..., None].expand(-1, -1, WIDTH))
        return self.scores(states + self.positions[:length].to(states.dtype), memory, recall, absent(present))

    def forward(self, outputs: Tensor, position: Tensor, past: Tensor, *rest: Tensor) -> tuple[Tensor, Tensor]:
        """One step of several beams of one question. `past` holds each beam's keys and values."""
        memory, earlier, added = Memory(past, *rest), past.split(WIDTH, -1), []

        def recall(number: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
            for at, new in enumerate((key, value)):
                added.append(torch.cat([earlier[2 * number + at], new.transpose(0, 1)], 1))
            return attend(query.transpose(0, 1), added[-2], added[-1], HEADS).transpose(0, 1)

        scores = self.scores(memory.inputs[0][outputs] + self.positions[position], memory, recall)
        return scores[0], torch.cat(added, -1)


class Parser(nn.Module):
    def __init__(self, sizes: Sizes, similarity: Similarity) -> None:
        super().__init__()
        self.reader = Reader(sizes, similarity)
        self.writer = Writer(sizes)
