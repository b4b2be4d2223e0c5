"""Exact sums over the processes of torch.distributed.

Each rank gets one shard from every rank, sums those exactly, and gives its result to the others.
A rank sends two shards to each other rank, which is as much as it sends in a ring.
"""

import torch
import torch.distributed as dist
from torch import Tensor

from ._kernels import as_real, require
from ._reductions import reduce

_streams: dict[torch.device, torch.cuda.Stream] = {}


def _start(tensor: Tensor, name: str, group: dist.ProcessGroup | None) -> tuple[dist.Work, Tensor]:
    """Gives the last exchange, and the flat tensor that it is filling with the result."""
    require(tensor.layout == torch.strided, f"the tensor is {tensor.layout}, and must be dense")
    ranks = dist.get_world_size(group)
    flat = as_real(tensor).reshape(-1)
    if spare := -len(flat) % ranks:
        flat = torch.constant_pad_nd(flat, [0, spare])
    flat = flat.contiguous()
    shards = torch.empty_like(flat)
    dist.all_to_all_single(shards, flat, group=group)
    mine = reduce(name, shards.view(ranks, -1), [0], False, None)
    work = dist.all_gather_into_tensor(shards, mine, group=group, async_op=True)
    return work, shards[: len(shards) - spare]


def all_reduce(tensor: Tensor, op: str = "sum", group: dist.ProcessGroup | None = None) -> None:
    """Replaces each rank's tensor with the exact "sum" or "mean" of them all, rounded once."""
    require(op in ("sum", "mean"), f'op is {op!r}, and must be "sum" or "mean"')
    if not tensor.is_floating_point() and not tensor.is_complex():
        require(op == "sum", f"{tensor.dtype} cannot hold a mean")
        dist.all_reduce(tensor, group=group)  # Integers add up to the same in any order.
    elif tensor.numel() > 0 and dist.get_rank(group) >= 0:
        with torch.no_grad():
            work, result = _start(tensor, op, group)
            work.wait()
            as_real(tensor).copy_(result.view(as_real(tensor).shape))


# DistributedDataParallel reads these annotations, so they must not be strings.
def ddp_hook(
    group: dist.ProcessGroup | None, bucket: dist.GradBucket
) -> torch.futures.Future[Tensor]:
    """Gives DistributedDataParallel the exact mean of the ranks' gradients, rounded once."""
    gradients, side = bucket.buffer(), None
    if gradients.is_cuda:
        # On a stream of its own, the exchange overlaps the rest of the backward pass.
        device = gradients.device
        side = _streams.get(device) or _streams.setdefault(device, torch.cuda.Stream(device))
        side.wait_stream(torch.cuda.current_stream(device))
    with torch.cuda.stream(side):
        work, result = _start(gradients, "mean", group)

        def finish(future: torch.futures.Future[Tensor]) -> Tensor:
            future.value()  # It raises what the exchange met.
            return gradients.copy_(result)

        return work.get_future().then(finish)
