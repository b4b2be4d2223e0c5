"""Usage: ranks.py STORE RANK RANKS DEVICE BACKEND. It is one process of test_distributed.py."""

import sys
from unittest import mock

import torch
import torch.distributed as dist
from workloads import operands, same_bits

import spanwide.torch as st
from spanwide.torch.distributed import all_reduce, ddp_hook

store, rank, ranks, device, backend = sys.argv[1], *map(int, sys.argv[2:4]), *sys.argv[4:]
dist.init_process_group(backend, f"file://{store}", rank=rank, world_size=ranks)

for dtype in (torch.float64, torch.float32, torch.bfloat16, torch.float16):
    for count in (0, 1, 2, 1000, 1001):
        shares = operands(dtype, device)[0][:count, :ranks].T
        for op, whole in (("sum", st.sum), ("mean", st.mean)):
            for owner in (rank, ranks - 1 - rank):
                mine = shares[owner].clone()
                all_reduce(mine, op)
                assert same_bits(mine, whole(shares, 0)), (dtype, count, op)

if ranks == 3:
    for mine in torch.tensor([[1e30, 1, -1e30], [1, 1e30, -1e30], [1e30, -1e30, 1]])[:, rank]:
        all_reduce(mine := mine.to(device))
        assert mine == 1
    pair = dist.new_group([0, 2])
    all_reduce(mine := torch.tensor(rank + 1.0, device=device), group=pair)
    assert mine == (2 if rank == 1 else 4)

memory = torch.ones(3, 4, dtype=torch.complex64, device=device) * (1 + 2j)
all_reduce(memory.T[::2])
assert memory[0].tolist() == [(1 + 2j) * n for n in (ranks, 1, ranks, 1)]
all_reduce(counts := torch.tensor([rank], device=device))
assert counts == sum(range(ranks))

# A ring sends 2 * (ranks - 1) shards from each rank.
with (
    mock.patch.object(dist, "all_to_all_single", wraps=dist.all_to_all_single) as exchange,
    mock.patch.object(dist, "all_gather_into_tensor", wraps=dist.all_gather_into_tensor) as gather,
):
    all_reduce(torch.ones(ranks * 10, device=device))
assert [call.args[1].nbytes for call in exchange.mock_calls + gather.mock_calls] == [ranks * 40, 40]


def new_model():
    torch.manual_seed(0)
    return torch.nn.Sequential(*(torch.nn.Linear(5, 5) for _ in range(4))).to(device)


def gradients(model, batch):
    model.zero_grad()
    model(batch).square().sum().backward()
    return torch.cat([each.grad.flatten() for each in model.parameters()])


batches = operands(torch.float32, device)[0].chunk(ranks)
expected = st.mean(torch.stack([gradients(new_model(), each) for each in batches]), 0)
shared = torch.nn.parallel.DistributedDataParallel(new_model(), bucket_cap_mb=1e-4)
shared.register_comm_hook(None, ddp_hook)
for _ in range(3):  # The buckets are laid out anew after the first step.
    assert same_bits(gradients(shared, batches[rank]), expected)
dist.barrier()
dist.destroy_process_group()
print("passed")
