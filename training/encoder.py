"""The frozen encoder, as it ships: BERT's layers, on the weights that the build cut down."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from layers import Linear, attend
from quantised import dequantised

WIDTH = 384
HEADS = 12
LAYERS = 12
POSITIONS = 128
START, END = 0, 2


def normalisation() -> nn.LayerNorm:
    return nn.LayerNorm(WIDTH, eps=1e-12)


class Output(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.dense = Linear(inputs, WIDTH)
        self.LayerNorm = normalisation()

    def forward(self, inner: Tensor, states: Tensor) -> Tensor:
        return self.LayerNorm(self.dense(inner) + states)


class Layer(nn.Module):
    """Its parts have the names of the published weights."""

    def __init__(self) -> None:
        super().__init__()
        projections = {name: Linear(WIDTH, WIDTH) for name in ("query", "key", "value")}
        self.attention = nn.ModuleDict({"self": nn.ModuleDict(projections), "output": Output(WIDTH)})
        self.intermediate = nn.ModuleDict({"dense": Linear(WIDTH, 4 * WIDTH)})
        self.output = Output(4 * WIDTH)

    def forward(self, states: Tensor) -> Tensor:
        query, key, value = (it(states) for it in self.attention["self"].children())
        states = self.attention["output"](attend(query, key, value, HEADS), states)
        return self.output(functional.gelu(self.intermediate["dense"](states)), states)


class Embeddings(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.position_embeddings = nn.Embedding(POSITIONS, WIDTH)
        self.token_type_embeddings = nn.Embedding(2, WIDTH)
        self.LayerNorm = normalisation()

    def forward(self, embedded: Tensor) -> Tensor:
        positions = self.position_embeddings.weight[: embedded.shape[1]]
        return self.LayerNorm(embedded + positions + self.token_type_embeddings.weight[0])


class Encoder(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.embeddings = Embeddings()
        self.layers = [Layer() for _ in range(LAYERS)]
        self.encoder = nn.ModuleDict({"layer": nn.ModuleList(self.layers)})
        self.load_state_dict(dequantised(load_file(folder / "encoder.safetensors")))

    def forward(self, embedded: Tensor) -> Tensor:
        """For each token between the start and the end: its embedding, and two layers' states."""
        views, states = [embedded], self.embeddings(embedded)
        for number, layer in enumerate(self.layers, 1):
            states = layer(states)
            if number in (LAYERS // 2, LAYERS):
                views.append(states)
        return torch.cat(views, -1)[:, 1:-1]


def token_embeddings(folder: Path) -> Tensor:
    stored = load_file(folder / "vocabulary.safetensors")
    halves = torch.stack([stored["embeddings"] & 15, stored["embeddings"] >> 4], -1)
    return (halves.flatten(1) - 7.5) * stored["embeddings.scale"][:, None]
