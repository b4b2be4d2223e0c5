"""The C extension. A function that takes no call makes its own. Each waits for its work."""

from collections.abc import Callable, Iterator
from types import TracebackType
from typing import Any, Literal, NewType, overload

from ._arguments import Axis, ShapeLike
from ._array import Array
from ._device import Device
from ._dtypes import DType

DeviceHandle = NewType("DeviceHandle", object)
State = NewType("State", object)

Shape = tuple[int, ...]
Bound = float | int | None
# The count, the two bounds, the flags and the edges.
Bins = tuple[int, Bound, Bound, int, Array | None]

version: str

SW_ANY_LENGTH: int
SW_CLOSED: int
SW_MAX_DIMS: int
SW_MAX_VARIABLES: int
SW_OUTSIDE_COUNT: int
SW_SKIP_NAN: int
SW_PRODUCTS: int

SW_I8: int
SW_I16: int
SW_I32: int
SW_I64: int
SW_U8: int
SW_U16: int
SW_U32: int
SW_U64: int
SW_F16: int
SW_BF16: int
SW_F32: int
SW_F64: int
SW_C64: int
SW_C128: int
SW_BOOL: int

SW_SUM: int
SW_MIN: int
SW_MAX: int
SW_ARGMIN: int
SW_ARGMAX: int
SW_MINMAX: int
SW_MEAN: int
SW_SUMSQ: int
SW_NORM2: int
SW_VAR: int
SW_STD: int
SW_COUNT: int

SW_RANDOM_BITS: int
SW_RANDOM_UNIFORM: int
SW_RANDOM_NORMAL: int
SW_RANDOM_INTEGERS: int

class ArrayBase:
    @property
    def shape(self) -> Shape: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def dtype(self) -> str: ...
    @property
    def device(self) -> Device: ...
    _dtype: DType
    _strides: Shape
    _address: int
    _lender: object  # The framework's array that has this memory has a say in writes to it.
    _is_read_only: bool
    _is_shared: bool
    _has_readers: bool

class Call:
    """A device and a stream that no other thread uses until the call ends.

    It runs where its operands lie. Numbers, lists and None lie nowhere.
    """

    device: Device
    stream: int  # This is what `__dlpack__` takes.
    def __init__(self, *operands: object, device: Device = ...) -> None: ...
    def __enter__(self) -> Call: ...
    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
        /,
    ) -> None: ...
    def read(
        self, given: object, values_as: int = 0, rounds: bool = False, refuses_copy: bool = False, /
    ) -> Array: ...
    def read_integers(self, name: str, given: object, least_width: int, /) -> Array: ...
    def write(self, name: str, given: object, /) -> Array: ...
    def allocate(self, shape: ShapeLike, type: int, /) -> Array: ...
    def settle(self, frees_what_was_lent: bool = False, /) -> None: ...
    def wait(self) -> None: ...

def connect() -> None: ...
def mask_of_axes(axis: Axis, ndim: int, /) -> int: ...
def open_device(choice: str, /) -> DeviceHandle: ...
def close_device(device: DeviceHandle, /) -> None: ...
def device_info(
    device: DeviceHandle, /
) -> tuple[str, int, bytes, str, tuple[int, int], str, str | None]: ...
def attach(
    handle: DeviceHandle, device: Device, reclaim: Callable[[], None], dead: list[State], /
) -> None: ...
def dlpack_home(device_type: int, device_id: int, /) -> tuple[int, int]: ...
def trim(call: Call, keep: int, /) -> None: ...
def memory_stats(device: DeviceHandle, /) -> tuple[int, int, int, int, int]: ...
def set_memory_limit(device: DeviceHandle, limit: int, /) -> None: ...
def set_cache_limit(device: DeviceHandle, limit: int, /) -> None: ...
def create(device: Device, shape: ShapeLike, type: int, zeroed: bool, /) -> Array: ...
def reshape(array: Array, shape: ShapeLike, /) -> Array: ...
def broadcast(array: Array, shape: Shape, /) -> Array: ...
def transpose(array: Array, axes: Shape, /) -> Array: ...
def narrow(array: Array, axis: int, start: int, stop: int, step: int, /) -> Array: ...
def reinterpret(array: Array, device: Device, type: int, /) -> Array: ...
def from_capsule(
    device: Device, capsule: object, lender: object, is_immutable: bool, /
) -> Array: ...
def from_buffer(device: Device, memory: memoryview, type: int, /) -> Array: ...
def to_capsule(
    array: Array, is_versioned: bool, is_copy: bool, forbids_writes: bool, /
) -> object: ...
def lend(array: Array, /) -> object: ...
def to_bytes(array: Array, /) -> bytes: ...
def to_number(array: Array, /) -> Any: ...
def to_numbers(array: Array, /) -> list[Any]: ...
def copy(call: Call, to: Array, source: Array, /) -> None: ...
def fill(call: Call, to: Array, element: Array, /) -> None: ...
@overload
def reduce(
    op: int,
    is_pair: Literal[False],
    skip_nan: bool,
    dtype: object,
    a: object,
    out: object,
    axis: Axis,
    keepdims: bool,
    ddof: int = ...,
    /,
) -> Array: ...
@overload
def reduce(
    op: int,
    is_pair: Literal[True],
    skip_nan: bool,
    dtype: object,
    a: object,
    out: object,
    axis: Axis,
    keepdims: bool,
    /,
) -> tuple[Array, Array]: ...
def reduce_segments(
    op: int,
    is_pair: bool,
    skip_nan: bool,
    dtype: object,
    a: object,
    out: object,
    offsets: object,
    base: int,
    ddof: int = ...,
    /,
) -> Array | tuple[Array, Array]: ...
def reduce_by_key(
    op: int,
    skip_nan: bool,
    dtype: object,
    values: object,
    out: object,
    keys: object,
    groups: int,
    base: int,
    ddof: int,
    /,
) -> Array | tuple[Array, Array]: ...
def dot(
    dtype: object, x1: object, x2: object, out: object, axis: Axis, keepdims: bool, /
) -> Array: ...
def dot_segments(
    dtype: object, x1: object, x2: object, out: object, offsets: object, base: int, /
) -> Array: ...
def scan(
    op: int,
    skip_nan: bool,
    exclusive: bool,
    dtype: object,
    a: object,
    out: object,
    offsets: object,
    base: int,
    axis: int | None,
    /,
) -> Array: ...
def sparse_product(
    offsets: object,
    indices: object,
    weights: object,
    table: object,
    out: object,
    dtype: object,
    adds: bool,
    base: int,
    /,
) -> Array: ...
def multiply_add(a: object, x: object, y: object, out: object, /) -> Array: ...
def gather(
    table: object,
    indices: object,
    out: object,
    axis: object,
    is_along_axis: bool,
    mode: str,
    base: int,
    from_end: bool,
    locality: str,
    /,
) -> Array: ...
def scatter(
    table: object,
    indices: object,
    values: object,
    axis: object,
    is_along_axis: bool,
    mode: str,
    base: int,
    from_end: bool,
    locality: str,
    combine: str,
    unique: bool,
    /,
) -> None: ...
def random(
    distribution: int,
    device: Device,
    seed: int,
    sequences: Iterator[int],
    size: ShapeLike | None,
    dtype: object,
    out: object,
    offset: int,
    lo: Bound,
    hi: Bound,
    /,
) -> Array: ...

# Each variable has its samples, its bins and its range. The counts come back, and then its edges.
def histogram(
    weights: object, axis: Axis, sums_in_float64: bool, skip_nan: bool, /, *variables: object
) -> tuple[Array, ...]: ...
def bincount(x: object, weights: object, minlength: int, skip_nan: bool, /) -> Array: ...
def count(
    call: Call,
    variables: tuple[tuple[Array, Bins], ...],
    weights: object,
    axis: Axis,
    dtype: object,
    counts: object,
    outside: object,
    skip_nan: bool,
    /,
) -> tuple[Array, Array]: ...
def channel_histograms(
    call: Call, channels: tuple[tuple[Array, Bins, Array] | None, ...], samples: Array, /
) -> None: ...
def bin_edges(bins: Bins, edges: Array, /) -> None: ...
def accumulator_create(
    call: Call,
    op: int,
    type: int,
    flags: int,
    axes: int,
    shape: Shape,
    variables: tuple[tuple[int, Bins], ...],
    offsets: Array | None,
    /,
) -> State: ...
def accumulator_import(call: Call, data: bytes, /) -> State: ...
def accumulator_reset(call: Call, state: State, /) -> None: ...
def accumulator_update(
    call: Call, state: State, chunks: tuple[Array, ...], origin: Shape, weights: Array | None, /
) -> None: ...
def accumulator_merge(call: Call, into: State, source: State, /) -> None: ...
def accumulator_round(
    call: Call, state: State, dtype: object, ddof: int, /
) -> tuple[Array, Array | None, Array | None]: ...
def accumulator_info(
    state: State, /
) -> tuple[str, int, int, int, int, Shape, tuple[int, ...], bool, int]: ...
def accumulator_export(call: Call, state: State, size: int, /) -> bytes: ...
