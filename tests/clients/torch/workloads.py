"""A call of each replaced operator, on data whose sums depend on the order of their terms."""

import torch
import torch.nn.functional as F

COUNT, SLOTS, WIDTH = 3000, 7, 5


def operands(dtype, device):
    """Gives values of many sizes that nearly cancel, a table, and an index with many repeats."""
    generator = torch.Generator().manual_seed(1)
    sizes = 2.0 ** torch.randint(-8, 8, (COUNT, WIDTH), generator=generator)
    values = torch.randn(COUNT, WIDTH, generator=generator, dtype=torch.float64) * sizes
    table = torch.randn(SLOTS, WIDTH, generator=generator, dtype=torch.float64)
    index = torch.randint(SLOTS, (COUNT,), generator=generator)
    return values.to(device, dtype), table.to(device, dtype), index.to(device)


def spread(index):
    return (index.unsqueeze(1) + torch.arange(WIDTH, device=index.device)) % SLOTS


def bags(x):
    return torch.arange(0, COUNT, 3, device=x.device)


def with_nans(x):
    return x.where(x > -1, torch.nan)


# These give the same bits on every device. Each takes the operands.
RESULTS = {
    "sum": lambda x, t, i: x.sum(),
    "sum of columns": lambda x, t, i: x.sum(0),
    "mean": lambda x, t, i: x.mean(0),
    "nansum": lambda x, t, i: with_nans(x).nansum(0),
    "nanmean": lambda x, t, i: with_nans(x).nanmean(0),
    "norm": lambda x, t, i: x.norm(dim=0),
    "norms": lambda x, t, i: torch.stack(torch._foreach_norm([x, t])),
    "dot": lambda x, t, i: x[:, 0].dot(x[:, 1]) + x[:, 2] @ x[:, 3],
    "vdot": lambda x, t, i: x[:, 0].vdot(x[:, 1]),
    "mv": lambda x, t, i: torch.cat([x.T.mv(x[:, 0]), x @ t[0]]),
    "vecdot": lambda x, t, i: torch.linalg.vecdot(x, x[:, :1], dim=0),
    "var": lambda x, t, i: x.var(0, unbiased=False) + x.var(),
    "std": lambda x, t, i: x.std(0, correction=2.0, keepdim=True),
    "var_mean": lambda x, t, i: torch.stack([*torch.var_mean(x, 0), *torch.std_mean(x, 0)]),
    "cumsum": lambda x, t, i: x.cumsum(0),
    "histc": lambda x, t, i: x.histc(50, -3, 4.1) + x.histc(50),
    "bincount": lambda x, t, i: i.bincount(x[:, 0]),
    "index_add": lambda x, t, i: t.index_add(0, i, x, alpha=0.3),
    "index_add_": lambda x, t, i: t.T.clone().index_add_(1, i, x.T),
    "index_copy": lambda x, t, i: t.index_copy(0, i, x),
    "index_reduce": lambda x, t, i: t.index_reduce(0, i, x, "mean", include_self=False),
    "scatter": lambda x, t, i: t.scatter(0, spread(i), x),
    "scatter_add": lambda x, t, i: t.scatter_add(0, spread(i), x),
    "scatter_reduce": lambda x, t, i: t.scatter_reduce(0, spread(i), x, "mean"),
    "scatter amax": lambda x, t, i: t.scatter_reduce(0, spread(i), x, "amax", include_self=False),
    "index_put": lambda x, t, i: t.index_put((i - SLOTS,), x),
    "index_put adding": lambda x, t, i: t.index_put((i, i % WIDTH - WIDTH), x[:, 0], True),
    "put": lambda x, t, i: t.put(spread(i) * 5 - 9, x, True),
    "segment_reduce": lambda x, t, i: torch.segment_reduce(x, "mean", offsets=bags(x)[::100]),
    "segments from": lambda x, t, i: torch.segment_reduce(x, "sum", offsets=bags(x), initial=0.1),
}
# So do the gradients of these for the table, where the values are the result's gradient.
LOOKUPS = {
    "embedding": lambda t, i: F.embedding(i, t, padding_idx=2, scale_grad_by_freq=True),
    "embedding_bag sum": lambda t, i: F.embedding_bag(i, t, bags(t), mode="sum"),
    "embedding_bag mean": lambda t, i: F.embedding_bag(i, t, bags(t), mode="mean"),
    "embedding_bag max": lambda t, i: F.embedding_bag(i, t, bags(t), mode="max"),
    "gather": lambda t, i: t.gather(0, spread(i)),
    "index_select": lambda t, i: t.index_select(0, i),
    "indexing": lambda t, i: t[i],
}


def image(t):
    return t.view(1, 1, SLOTS, WIDTH)


def grid(i, t):
    return (spread(i)[:, :2].to(t.dtype) * 0.31 - 1).view(1, 50, -1, 2)


# The gradients of these repeat on one device.
RESAMPLINGS = {
    "grid_sample": lambda t, i: F.grid_sample(image(t), grid(i, t), align_corners=False),
    "grid_sample aligned": lambda t, i: F.grid_sample(image(t), grid(i, t), align_corners=True),
    "interpolate": lambda t, i: F.interpolate(image(t), (90, 70), mode="bilinear"),
    "interpolate 1d": lambda t, i: F.interpolate(t[None], 999, mode="linear", align_corners=True),
    "antialias": lambda t, i: F.interpolate(image(t), (3, 70), mode="bilinear", antialias=True),
    "reflect": lambda t, i: F.pad(image(t), (4, 4, 6, 6), mode="reflect"),
    "replicate": lambda t, i: F.pad(image(t), (40, 40, 40, 40), mode="replicate"),
    "adaptive average": lambda t, i: F.adaptive_avg_pool2d(image(t), (90, 71)),
    "adaptive maximum": lambda t, i: F.adaptive_max_pool2d(image(t), (90, 71)),
}
FORWARDS = LOOKUPS | RESAMPLINGS


def gradient(forward, x, t, i):
    t = t.detach().requires_grad_()
    result = forward(t, i)
    return torch.autograd.grad(result, t, x.flatten()[: result.numel()].view(result.shape))[0]


def run(name, *arguments):
    return RESULTS[name](*arguments) if name in RESULTS else gradient(FORWARDS[name], *arguments)


def same_bits(one, other):
    one, other = (
        each.detach().cpu().flatten().clone(memory_format=torch.contiguous_format)
        for each in (one, other)
    )
    return one.dtype == other.dtype and torch.equal(one.view(torch.uint8), other.view(torch.uint8))
