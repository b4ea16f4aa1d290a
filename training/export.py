"""Writes what crates/parser runs: a graph for each module, the trained weights, and their names.

Usage: export.py ENCODER WORK OUT
"""

import io
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from encoder import WIDTH, Encoder
from model import COSINES, STATE, Parser, Similarity, Sizes
from quantised import quantised

OPSET = 20
# Axes that vary, with a size to trace them at.
AXES = {"texts": 2, "tokens": 7, "items": 11, "longest": 5}
Shape = Sequence[int | str]


def example(shape: Shape) -> Tensor:
    return torch.rand([AXES[it] if isinstance(it, str) else it for it in shape])


def export(module: nn.Module, prefix: str, inputs: Sequence[tuple[Tensor, Shape]], path: Path) -> None:
    """Each weight is left out, and found under its name in the whole parser."""
    names, written = [f"input {at}" for at in range(len(inputs))], io.BytesIO()
    axes = {name: {at: it for at, it in enumerate(shape) if isinstance(it, str)} for name, (_, shape) in zip(names, inputs)}
    options: dict[str, Any] = {"input_names": names, "dynamic_axes": axes, "do_constant_folding": False}
    torch.onnx.export(module.eval(), tuple(it for it, _ in inputs), written, opset_version=OPSET, dynamo=False, **options)  # type: ignore[arg-type]
    model = onnx.load_from_string(written.getvalue())
    for weight in model.graph.initializer:
        onnx.external_data_helper.set_external_data(weight, f"{prefix}{weight.name}.data", 0, len(weight.raw_data))
        weight.ClearField("raw_data")
    for node in model.graph.node:
        node.ClearField("name")
    path.write_bytes(model.SerializeToString())


def traced(*shapes: Shape) -> list[tuple[Tensor, Shape]]:
    return [(example(shape), shape) for shape in shapes]


@torch.no_grad()
def main(encoder: Path, work: Path, out: Path) -> None:
    saved = torch.load(work / "checkpoint.pt")
    sizes = Sizes(**{kind: len(names) for kind, names in saved["names"].items()})
    parser = Parser(sizes, Similarity()).eval()
    parser.load_state_dict(saved["weights"])
    save_file(quantised(parser.state_dict()), out / "weights.safetensors")
    (out / "names.json").write_text(json.dumps(saved["names"], ensure_ascii=False) + "\n")

    export(Encoder(encoder), "", traced(("texts", "tokens", WIDTH)), out / "encoder.onnx")
    compared = traced(("tokens", STATE), ("items", "longest", STATE), ("items", "longest"))
    export(parser.reader.similarity, "reader.similarity.", compared, out / "similarity.onnx")
    read = traced(
        (1, "tokens", STATE),
        (1, "tokens", sizes.tags),
        (1, "items", STATE),
        (1, "items", WIDTH),
        (1, "items", sizes.features),
        (1, "tokens", "items", COSINES),
        (1, "tokens", "items", sizes.links),
        (1, "items", "items", sizes.relations),
    )
    export(parser.reader, "reader.", read, out / "reader.onnx")
    memory = parser.reader(*(it for it, _ in read))
    written: list[tuple[Tensor, Shape]] = [
        (torch.tensor([[0, 1, 2]]), (1, "beams")),
        (torch.tensor([1]), (1,)),
        (memory.start.repeat(3, 2, 1), ("beams", "steps")),
        (memory.inputs, (1, "outputs")),
        (memory.attended, (1, "places")),
        (memory.keys, (1, "places")),
        (memory.affinity, (1, "places", "places")),
    ]
    export(parser.writer, "writer.", written, out / "writer.onnx")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
