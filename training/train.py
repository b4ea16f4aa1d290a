"""Trains the parser. It is seeded, and goes on from its last checkpoint.

Usage: train.py WORK EPOCHS
"""

import copy
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from batches import PADDING, Batch, Draw, collated, grouped, varied, whole
from model import NEVER, WIDTH, Parser
from shards import PRECISION, Corpus, load_similarity

SEED = 7
BATCH = 32
BATCHES_A_STEP = 5
RATE = 3e-3
DECAY = 0.1
WARM_UP = 0.02
COOL_DOWN = 0.7


def losses(parser: Parser, batch: Batch) -> tuple[Tensor, Tensor]:
    """Each example's loss, and whether every one of its outputs came first."""
    memory = parser.reader(*batch.inputs, batch.present)
    before = functional.pad(batch.outputs[:, :-1].clamp(min=0), (1, 0))
    scores = parser.writer.teach(before, memory, batch.present).float()
    is_shut = functional.pad(~batch.is_open, (scores.shape[-1] - batch.is_open.shape[-1], 0))
    scores = scores.masked_fill(is_shut, NEVER)
    loss = functional.cross_entropy(scores.flatten(0, 1), batch.outputs.flatten(), reduction="none")
    is_right = (scores.argmax(-1) == batch.outputs) | (batch.outputs == PADDING)
    return loss.reshape(batch.outputs.shape).sum(1), is_right.all(1)


@torch.no_grad()
def measured(parser: Parser, corpus: Corpus) -> tuple[float, str]:
    """On the tables that are set aside for stopping: the loss, and exact matches by language."""
    draws = [whole(*variants[0]) for variants in corpus.pairs["stop"].values()]
    total, right = 0.0, defaultdict(list)
    for group in grouped(draws, BATCH):
        loss, is_right = losses(parser.eval(), collated(group, corpus))
        total += loss.sum().item()
        for draw, verdict in zip(group, is_right.tolist()):
            right["all"].append(verdict)
            right[draw.row.language].append(verdict)
    return total / len(draws), ", ".join(f"{name} {np.mean(right[name]):.1%}" for name in sorted(right))


def optimisers(parser: Parser) -> list[torch.optim.Optimizer]:
    """Muon for the large matrices, which it trains in about half the steps."""
    named = dict(parser.named_parameters())
    large = [name for name, it in named.items() if name.endswith("weight") and it.dim() == 2 and min(it.shape) >= WIDTH]
    large = [name for name in large if not any(part in name for part in ("features", "tags", "words"))]
    rest = [it for name, it in named.items() if name not in large]
    return [
        torch.optim.Muon([named[name] for name in large], RATE, DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, RATE, betas=(0.9, 0.98), weight_decay=0.0, fused=True),
    ]


def epoch_of(corpus: Corpus, random: np.random.Generator) -> list[list[Draw]]:
    pairs = list(corpus.pairs["train"].values())
    chosen = (pairs[at][random.integers(len(pairs[at]))] for at in random.permutation(len(pairs)))
    groups = list(grouped([varied(row, shard, random) for row, shard in chosen], BATCH))
    return [groups[at] for at in random.permutation(len(groups))]


def step(parser: Parser, working: Parser, steppers: list[torch.optim.Optimizer], batches: list[Batch], rate: float) -> float:
    """`working` is the copy that computes, in the lower precision."""
    total = 0.0
    for batch in batches:
        loss = losses(working.train(), batch)[0].sum() / (BATCH * BATCHES_A_STEP)
        loss.backward()
        total += loss.item()
    for exact, rough in zip(parser.parameters(), working.parameters()):
        exact.grad, rough.grad = None if rough.grad is None else rough.grad.float(), None
    torch.nn.utils.clip_grad_norm_(parser.parameters(), 5.0)
    for stepper in steppers:
        stepper.param_groups[0]["lr"] = rate
        stepper.step()
    working.load_state_dict(parser.state_dict())
    return total


def main(work: Path, epochs: int) -> None:
    path = work / "checkpoint.pt"
    saved: dict[str, Any] = torch.load(path) if path.exists() else {}
    corpus = Corpus(work, saved.get("names"))
    torch.manual_seed(SEED)
    parser = Parser(corpus.sizes, load_similarity(work))
    steppers = optimisers(parser)
    if saved:
        parser.load_state_dict(saved["weights"])
        for stepper, state in zip(steppers, saved["optimisers"]):
            stepper.load_state_dict(state)
    working = copy.deepcopy(parser).to(PRECISION)
    print(f"{len(corpus.pairs['train'])} pairs, {sum(it.numel() for it in parser.parameters())} parameters")
    for epoch in range(saved.get("epochs", 0), epochs):
        torch.manual_seed(SEED + epoch)
        groups, started, history = epoch_of(corpus, np.random.default_rng([SEED, epoch])), time.time(), []
        for at in range(0, len(groups), BATCHES_A_STEP):
            progress = (epoch + (at + 1) / len(groups)) / epochs
            rate = RATE * min(progress / WARM_UP, 1.0, (1.005 - progress) / COOL_DOWN)
            batches = [collated(group, corpus) for group in groups[at : at + BATCHES_A_STEP]]
            history.append(step(parser, working, steppers, batches, rate))
        loss, matches = measured(working, corpus)
        spent = time.time() - started
        print(f"epoch {epoch + 1}: {np.mean(history):.3f}; set aside {loss:.3f}, {matches}; {spent:.0f} s", flush=True)
        states = [stepper.state_dict() for stepper in steppers]
        saved = {"names": corpus.names, "epochs": epoch + 1, "weights": parser.state_dict(), "optimisers": states}
        torch.save(saved, work / "partial")
        (work / "partial").rename(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
