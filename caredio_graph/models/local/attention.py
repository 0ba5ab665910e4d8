"""Attention over a pool of cached tokens, plugged into transformers' attention interface."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

NAME = "caredio_pool"


@dataclass
class View:
    """What one forward pass writes to the pool and reads from it.

    The pass's tokens are split evenly into groups, each with its own list of slots to read.
    """

    pool: dict[int, tuple[Tensor, Tensor]]
    size: int
    write: Tensor  # (tokens)
    read: Tensor  # (groups, slots)
    distance: Tensor  # (groups, tokens per group, slots): how far back a slot lies; -1 if not an ancestor
    buffers: dict[tuple[int, ...], Tensor] = field(default_factory=dict)


def _attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    _mask: Tensor | None,
    *,
    view: View,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    groups, tokens, slots = view.distance.shape
    heads = key.shape[1]
    if id(module) not in view.pool:
        view.pool[id(module)] = (
            key.new_empty(view.size, heads, key.shape[-1]),
            value.new_empty(view.size, heads, value.shape[-1]),
        )
    seen = []
    for part, (stored, new) in enumerate(zip(view.pool[id(module)], (key, value), strict=True)):
        stored[view.write] = new[0].transpose(0, 1)
        # The layers of a pass share one buffer, since fresh memory costs more than the copy.
        shape = (part, *stored.shape[1:])
        if shape not in view.buffers:
            view.buffers[shape] = stored.new_empty(groups * slots, *stored.shape[1:])
        gathered = torch.index_select(stored, 0, view.read.flatten(), out=view.buffers[shape])
        seen.append(gathered.view(groups, slots, heads, -1).transpose(1, 2))
    visible = view.distance >= 0
    if sliding_window:
        visible &= view.distance < sliding_window
    # Query heads that share a key head go in as extra tokens, which spares copying the keys.
    shared = query.shape[1] // heads
    queries = query[0].reshape(heads, shared, groups, tokens, -1).permute(2, 0, 1, 3, 4).flatten(2, 3)
    result = nn.functional.scaled_dot_product_attention(
        queries, seen[0], seen[1], attn_mask=visible.repeat(1, shared, 1)[:, None], scale=scaling
    )
    result = torch.unflatten(result, 2, (shared, tokens)).permute(0, 3, 1, 2, 4)
    return result.reshape(1, groups * tokens, heads * shared, -1), None


AttentionInterface.register(NAME, _attend)
