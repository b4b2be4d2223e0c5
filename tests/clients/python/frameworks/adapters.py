"""PyTorch, CuPy and JAX behind one interface, and every way in which we write an array."""

import contextlib
import functools
import os

import numpy as np
import pytest

import spanwide as sw

CYCLES = 400_000_000  # about a quarter of a second


class Absent(Exception):
    pass


class Torch:
    def __init__(self, on_gpu):
        import torch

        if on_gpu and not torch.cuda.is_available():
            raise Absent("PyTorch sees no GPU")
        self.torch, self.on_gpu, self.device = torch, on_gpu, "cuda" if on_gpu else "cpu"
        self.from_dlpack = torch.from_dlpack

    def put(self, array):
        return self.torch.from_numpy(array.copy()).to(self.device)

    def get(self, tensor):
        return tensor.cpu().numpy()

    def address(self, tensor):
        return tensor.data_ptr()

    @contextlib.contextmanager
    def side_stream(self):
        self.wait()
        with self.torch.cuda.stream(self.torch.cuda.Stream()):
            yield

    def late_copy(self, tensor):
        """Zeros, until the current stream has spun for a while and then copied the tensor."""
        copy = self.torch.zeros_like(tensor)
        self.torch.cuda.current_stream().synchronize()
        self.torch.cuda._sleep(CYCLES)
        return copy.copy_(tensor)

    def is_pending(self, tensor):
        return not self.torch.cuda.current_stream().query()

    def wait(self):
        self.torch.cuda.synchronize()

    @contextlib.contextmanager
    def capture(self):
        """Gives a function that replays the graph, once the capture has ended."""
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            yield graph.replay


class CuPy:
    SPIN = """extern "C" __global__ void spin(long long cycles) {
        for (const long long start = clock64(); clock64() - start < cycles;) {}
    }"""

    def __init__(self, on_gpu):
        import cupy

        if not cupy.is_available():
            raise Absent("CuPy sees no GPU")
        self.cupy, self.on_gpu, self.spin = cupy, on_gpu, cupy.RawKernel(self.SPIN, "spin")
        self.from_dlpack, self.put, self.get = cupy.from_dlpack, cupy.asarray, cupy.asnumpy

    def address(self, array):
        return array.data.ptr

    @contextlib.contextmanager
    def side_stream(self):
        self.wait()
        with self.cupy.cuda.Stream(non_blocking=True):
            yield

    def late_copy(self, array):
        copy = self.cupy.zeros_like(array)
        self.cupy.cuda.get_current_stream().synchronize()
        self.spin((1,), (1,), (np.int64(CYCLES),))
        copy[...] = array
        return copy

    def is_pending(self, array):
        return not self.cupy.cuda.get_current_stream().done

    def wait(self):
        self.cupy.cuda.runtime.deviceSynchronize()

    @contextlib.contextmanager
    def capture(self):
        self.wait()
        with self.cupy.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture(self.cupy.cuda.runtime.streamCaptureModeGlobal)
            try:
                yield lambda: graph.launch()
            finally:
                graph = stream.end_capture()


class Jax:
    """It always works on streams of its own."""

    side_stream = staticmethod(contextlib.nullcontext)

    def __init__(self, on_gpu):
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        import jax

        jax.config.update("jax_enable_x64", True)
        if on_gpu and jax.default_backend() != "gpu":
            raise Absent("JAX sees no GPU")
        self.jax, self.on_gpu, self.device = jax, on_gpu, jax.devices("gpu" if on_gpu else "cpu")[0]
        self.from_dlpack, self.get = jax.numpy.from_dlpack, np.asarray
        self.zeros = self.put(np.zeros((8192, 8192) if on_gpu else (1, 1), "float32"))
        self.add_slow_zero = jax.jit(self.add_power)

    @staticmethod
    def add_power(array, matrix):
        power = matrix
        for _ in range(40):
            power = power @ matrix
        return array + power.sum().astype(array.dtype)

    def put(self, array):
        return self.jax.device_put(array, self.device)

    def address(self, array):
        return array.unsafe_buffer_pointer()

    def late_copy(self, array):
        return self.add_slow_zero(array, self.zeros)

    def is_pending(self, array):
        return not array.is_ready()

    def wait(self):
        self.jax.block_until_ready(self.jax.live_arrays())


KINDS = {"torch": Torch, "cupy": CuPy, "jax": Jax}


@functools.cache
def load(name):
    kind, _, place = name.partition("-")
    try:
        framework = KINDS[kind](on_gpu=not place)
    except (ImportError, Absent) as error:
        lacking = pytest.fail if os.environ.get("SPANWIDE_REQUIRE_GPU") == "1" else pytest.skip
        lacking(f"{name}: {error}")
    framework.ours = sw.Device("host" if place else "cuda")
    return framework


WRITES = {
    "scatter": lambda a: sw.scatter(a, [0], [5.0]),
    "fill": lambda a: sw.copyto(a, 5.0),
    "copyto": lambda a: sw.copyto(a, [5.0, 6.0]),
    "sum": lambda a: sw.sum([[5.0, 6.0]], 0, out=a),
    "segments": lambda a: sw.reduce_segments("sum", [5.0, 6.0], [0, 1, 2], out=a),
    "take": lambda a: sw.take([5.0, 6.0], [0, 1], out=a),
    "random": lambda a: sw.Generator(1).random(out=a),
    "add_to": lambda a: sw.bin_counts(
        [0],
        sw.Bins(2, 0, 2),
        [4.0],
        add_to=sw.Counts(a, sw.zeros(3, int, device=sw.asarray(a).device)),
    ),
    "view": lambda a: sw.scatter(sw.asarray(a).reshape((1, 2)), [0], 5.0),
    "operator": lambda a: sw.asarray(a).__iadd__(4),
    "item": lambda a: sw.asarray(a).__setitem__(0, 5),
    "items": lambda a: sw.asarray(a).__setitem__([0], 5),
    "ellipsis": lambda a: sw.asarray(a)[..., None].__iadd__(4),
}
