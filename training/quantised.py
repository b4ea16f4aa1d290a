"""The format of shipped weights, which crates/weights reads: 8-bit matrices with a scale a column."""

import torch
from torch import Tensor


def quantised(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    stored = {}
    for name, values in weights.items():
        if values.dim() == 2:
            scale = values.abs().amax(0).clamp(min=1e-9) / 127
            stored[f"{name}.scale"] = scale
            values = (values / scale).round().to(torch.int8)
        stored[name] = values.contiguous()
    return stored


def dequantised(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    names = (name for name in stored if not name.endswith(".scale"))
    return {name: stored[name] * stored.get(f"{name}.scale", 1) for name in names}
