"""Runs the frozen encoder over the examples, once.

Usage: prepare.py ENCODER WORK

Reads WORK/examples/*.jsonl and writes WORK/shards/*.pt, but for those that are up to date.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from encoder import END, START, WIDTH, Encoder, token_embeddings
from model import STATE, Similarity
from shards import PRECISION, Names, Row, Shard, load_similarity

BATCH_TOKENS = 1024
Text = tuple[int, ...]


def encoded(texts: Iterable[Text], encoder: Encoder, embeddings: Tensor) -> dict[Text, Tensor]:
    by_length = defaultdict(list)
    for text in dict.fromkeys(texts):
        by_length[len(text)].append(text)
    states: dict[Text, Tensor] = {(): torch.zeros(0, STATE, dtype=PRECISION)}
    for length, alike in by_length.items():
        size = BATCH_TOKENS // (length + 2)
        for start in range(0, len(alike) if length else 0, size):
            batch = alike[start : start + size]
            tokens = torch.tensor([(START, *text, END) for text in batch])
            states.update(zip(batch, encoder(embeddings[tokens].to(PRECISION))))
    return states


def pairs(names: Names, kind: str, named: Iterable[tuple[Any, ...]]) -> np.ndarray:
    """Rows of places, each ending with the number of a name."""
    rows = [(*places, names.number(kind, name)) for *places, name in named]
    return np.array(rows, dtype=np.int16)


def shard_of(lines: list[dict[str, Any]], encoder: Encoder, embeddings: Tensor, work: Path) -> Shard:
    examples = [line["example"] for line in lines]
    items = [item for example in examples for item in example["items"]]
    questions, labels, samples = (
        {text: number for number, text in enumerate(dict.fromkeys(map(tuple, texts)))}
        for texts in (
            (example["question"] for example in examples),
            (item["label"] for item in items),
            (item["sample"] for item in items),
        )
    )
    states = encoded([*questions, *labels], encoder, embeddings)
    if not (work / "similarity.pt").exists():
        everything = torch.cat(list(states.values())).float()
        torch.save({"mean": everything.mean(0), "deviation": everything.std(0)}, work / "similarity.pt")
    similarity, names = load_similarity(work), Names()
    pooled = torch.cat([pooled_label(states[label], similarity) for label in labels])
    wholes = similarity.directions(pooled)
    directions = [similarity.directions(states[label].float()).transpose(0, 1) for label in labels]
    starts = np.cumsum([0, *map(len, questions)])
    rows = []
    for line, example in zip(lines, examples):
        question, own = tuple(example["question"]), example["items"]
        label_numbers = [labels[tuple(item["label"])] for item in own]
        tokens = pad_sequence([directions[number] for number in label_numbers], batch_first=True)
        mask = (torch.arange(tokens.shape[1]) < torch.tensor([[len(it["label"])] for it in own])).float()
        tokens = tokens.flatten(0, 1).transpose(0, 1)
        cosines = similarity.cosines(states[question].float(), tokens, wholes[:, label_numbers], mask)
        links = ((token, at, name) for at, item in enumerate(own) for token, name in item["links"])
        features = ((at, name) for at, item in enumerate(own) for name in item["features"])
        rows.append(
            Row(
                pair=line["pair"],
                split=line["split"],
                language=line["language"],
                start=int(starts[questions[question]]),
                labels=np.array(label_numbers),
                samples=np.array([samples[tuple(item["sample"])] for item in own]),
                kinds=np.array([item["features"][0] for item in own]).astype("S3"),
                columns=np.array([-1 if it["column"] is None else it["column"] for it in own], np.int16),
                cosines=(cosines * 127).round().to(torch.int8).numpy(),
                tags=pairs(names, "tags", example["tags"]).reshape(-1, 2),
                features=pairs(names, "features", features),
                links=pairs(names, "links", links).reshape(-1, 3),
                relations=pairs(names, "relations", example["relations"]),
                target=[next(iter(output.items())) for output in line["target"]],
            )
        )
    means = [embeddings[list(sample)].mean(0) if sample else torch.zeros(WIDTH) for sample in samples]
    question_states = torch.cat([states[question] for question in questions])
    return Shard(rows, names, question_states, pooled.to(PRECISION), torch.stack(means).to(PRECISION))


def pooled_label(states: Tensor, similarity: Similarity) -> Tensor:
    return similarity.pooled(states.float()[None], torch.ones(1, len(states)))


@torch.no_grad()
def main(folder: Path, work: Path) -> None:
    encoder, embeddings = Encoder(folder).to(PRECISION), token_embeddings(folder)
    (work / "shards").mkdir(exist_ok=True)
    for source in sorted((work / "examples").glob("*.jsonl")):
        target = work / "shards" / f"{source.stem}.pt"
        if target.exists() and target.stat().st_mtime > source.stat().st_mtime:
            continue
        lines = [json.loads(line) for line in source.open()]
        torch.save(shard_of(lines, encoder, embeddings, work), work / "partial")
        (work / "partial").rename(target)
        print(f"{source.stem}: {len(lines)} examples", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
