"""A framework with lazy streams, on the backends of fake_gpu.c.

Its kernels run only when something waits for them, and freed memory is overwritten. So a missing
wait gives wrong bits every time.
"""

import collections
import ctypes as c
import os

import numpy as np
from capsules import Producer

import spanwide  # noqa: F401 (loads the library that the backends are registered with)

queued = collections.defaultdict(list)  # by stream
steps = []  # of the backend: (name, stream, whether the GIL was held)
pool_calls = []  # "alloc" and "free"
blocks = {}  # bytes, by address


def drain(stream):
    while queued[stream]:
        queued[stream].pop(0)()


@c.CFUNCTYPE(None, c.c_char_p, c.c_void_p, c.c_uint64)
def on_step(name, subject, detail):
    if name in (b"alloc", b"free"):
        pool_calls.append(name.decode())
    if name == b"alloc":
        blocks[subject] = detail
    elif name == b"free":
        c.memset(subject, 0xA5, blocks.pop(subject))
    else:
        steps.append((name.decode(), subject, bool(detail)))
        for stream in list(queued) if name == b"device_wait" else [subject]:
            drain(stream)


def register():
    library = c.CDLL(os.environ["SPANWIDE_FAKE_GPU"])
    assert library.register_fake_gpus(on_step, c.pythonapi.PyGILState_Check) == 0


class Pending(Producer):
    """An array that a kernel on a side stream has yet to write, and that is reused once deleted."""

    def __init__(self, values, device=(2, 0), reused=True):
        super().__init__(np.full_like(values, 77), device)
        self.reused, self.side_stream = reused, object()
        queued[self.side_stream].append(lambda: np.copyto(self.array, values))

    def __dlpack__(self, *, stream=None, max_version=None):
        queued[stream].append(lambda: drain(self.side_stream))
        return super().__dlpack__(stream=stream, max_version=max_version)

    def delete(self, managed):
        super().delete(managed)
        if self.reused and self.deletions == len(self.capsules):
            self.array[...] = 99
