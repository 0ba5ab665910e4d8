"""8-bit linear layers for x86 CPUs, where 16-bit arithmetic is slow and 32-bit weights are too big."""

import ctypes
import math
import mmap
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import cache

import torch
from torch import Tensor, nn

_BLOCK = 64
# Activations get 7 bits: AVX2 adds pairs of byte products in 16 bits, which 8 would overflow.
_LEVELS = 63


@cache
def _hadamard(size: int) -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / math.sqrt(size)


def _rotate(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Rotate each row and scale it into [-1, 1]; return the rows and their scales.

    A language model's activations have a few huge channels, and rounding to their scale erases the
    rest. Rotating weights and activations alike spreads those out and leaves the product unchanged.
    """
    block = math.gcd(rows.shape[-1], _BLOCK)
    rotated = (rows.reshape(-1, block) @ _hadamard(block)).view(rows.shape)
    scale = rotated.abs().amax(-1, keepdim=True).clamp_min_(1e-12)
    return rotated.div_(scale), scale


class Int8Linear(nn.Module):
    """A linear layer with one scale per token, so that no request affects another in its batch."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        values = torch.empty(layer.weight.shape, dtype=torch.int8)
        scales = torch.empty(len(values), 1, dtype=torch.float64)
        for start in range(0, len(values), _BLOCK):  # a few rows at a time stay in the CPU's cache
            part = slice(start, start + _BLOCK)
            rows, scales[part] = _rotate(layer.weight.data[part].float())
            values[part] = rows.mul_(127).round_()
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            weight = torch._make_per_channel_quantized_tensor(
                values, scales.flatten() / 127, torch.zeros(len(values), dtype=torch.long), 0
            )
        self.packed = torch.ops.quantized.linear_prepack(weight, None)
        self.bias = None if layer.bias is None else layer.bias.detach().float()

    def forward(self, hidden: Tensor) -> Tensor:
        rows, scale = _rotate(hidden)
        result: Tensor = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(
            rows, 1 / _LEVELS, _LEVELS + 1, self.packed
        ).mul_(scale)
        return result if self.bias is None else result.add_(self.bias)


def supported() -> bool:
    return "fbgemm" in torch.backends.quantized.supported_engines


def _release(weight: Tensor) -> None:
    """Give back a spent weight's pages. Its file stays mapped until the last layer is done, which
    would triple the peak memory."""
    if sys.platform == "linux":
        skip = -weight.data_ptr() % mmap.PAGESIZE
        length = max(0, weight.nbytes - skip) // mmap.PAGESIZE * mmap.PAGESIZE
        address = ctypes.c_void_p(weight.data_ptr() + skip)
        ctypes.CDLL(None).madvise(address, ctypes.c_size_t(length), mmap.MADV_DONTNEED)


def _linear_layers(parent: nn.Module) -> Iterator[tuple[nn.Module, str]]:
    """Where each linear layer is. One that an adapter has wrapped counts with its wrapper."""
    for name, child in parent.named_children():
        if isinstance(getattr(child, "base_layer", child), nn.Linear):
            yield parent, name
        else:
            yield from _linear_layers(child)


def quantise(model: nn.Module) -> None:
    """Turn the linear layers to 8 bits, with any adapter merged in, and the rest to 32, in place."""
    owners = Counter(weight.data_ptr() for _, weight in model.named_parameters(remove_duplicate=False))
    for parent, name in list(_linear_layers(model)):
        child = getattr(parent, name)
        layer = getattr(child, "base_layer", child)
        spent = layer.weight
        if layer is not child:  # in 32 bits, since much of an adapter's change is below a 16-bit step
            layer.weight = nn.Parameter(spent.data.to(torch.float32, copy=True), requires_grad=False)
            child.float().merge()
        setattr(parent, name, Int8Linear(layer))
        if owners[spent.data_ptr()] == 1:
            _release(spent)
    model.float()
