"""The parts that the encoder and the parser are both made of."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Linear(nn.Module):
    """Its weight is inputs by outputs, so that the exported graph transposes nothing."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) * gain / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, states: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            return states @ self.weight + self.bias
        return functional.linear(states, self.weight.T, self.bias)


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, bias: Tensor | None = None) -> Tensor:
    width = int(query.shape[-1])

    def split(states: Tensor) -> Tensor:
        return states.reshape(states.shape[0], -1, heads, width // heads).transpose(1, 2)

    scores = split(query * (width // heads) ** -0.5) @ split(key).transpose(2, 3)
    mixed = (scores if bias is None else scores + bias).softmax(-1) @ split(value)
    return mixed.transpose(1, 2).reshape(query.shape[0], -1, width)
