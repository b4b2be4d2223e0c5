"""The type of results, and its way out to other libraries."""

from __future__ import annotations

import gc
import importlib
import math
import operator
import sys
import types
from collections.abc import Iterator
from typing import Any

from . import _frameworks, _keys, _native
from ._arguments import Shape, ShapeLike, shape_of
from ._device import GPU_BACKENDS, HOST, Device, Place, device_at, host
from ._dtypes import BFLOAT16, DTYPES, DType
from ._native import Call
from ._operators import Operators, converted, has_numpy

_MOST_SHOWN = 20


class Array(_native.ArrayBase, Operators):
    """Elements on a device, with no work of ours pending on them. DLPack consumers take one."""

    __slots__ = ()

    # ---- Views and copies ----

    def _as(self, dtype: DType, device: Device | None = None) -> Array:
        """The same memory, as a type of the same width or for a device that shares it."""
        device = device or self.device
        if dtype is self._dtype and device is self.device:
            return self
        return _native.reinterpret(self, device, dtype.code)

    def reshape(self, shape: ShapeLike) -> Array:
        """A view. Strides that cannot express the shape are a ValueError."""
        return _native.reshape(self, shape)

    def transpose(self, axes: ShapeLike | None = None) -> Array:
        order = tuple(range(self.ndim))[::-1] if axes is None else shape_of(axes)
        if _native.mask_of_axes(order, self.ndim).bit_count() != self.ndim:
            raise ValueError(f"axes is {axes}, and the array has {self.ndim}")
        return _native.transpose(self, order)

    def _wait_for_frameworks(self) -> None:
        """A framework that shares this memory may have queued work on it since the exchange."""
        kind, ordinal = self.device._place
        if kind in GPU_BACKENDS and self._is_shared:
            _frameworks.wait_for_current_streams(ordinal)

    def _copy_to(self, device: Device) -> Array:
        if HOST not in (device._place, self.device._place) and device is not self.device:
            return self._copy_to(host())._copy_to(device)
        copy = _native.create(device, self.shape, self._dtype.code, False)
        copy._assign(self)
        return copy

    def _assign(self, source: Array) -> None:
        """The two arrays are on one device, or one is in host memory."""
        with Call(device=source.device if self.device._place == HOST else self.device) as call:
            self._wait_for_frameworks()
            source._wait_for_frameworks()
            _native.copy(call, self, source)

    def copy(self) -> Array:
        """A row-major copy on the same device."""
        return self._copy_to(self.device)

    def to_device(self, device: object) -> Array:
        """Copies only if that device cannot reach this memory."""
        target = Device(device)
        if target._shares_memory(self.device):
            return self._as(self._dtype, target)
        return self._copy_to(target)

    # ---- Writes ----

    def _check_writable(self, name: str) -> None:
        _frameworks.check_writable(name, self._lender)
        if self._is_read_only:
            raise ValueError(f"{name} is written, and is read-only")
        if self._has_readers:
            gc.collect()  # JAX puts off its deletions until then.
        if self._has_readers:
            raise ValueError(
                f"{name} is written, and PyTorch or JAX holds its memory and would not learn of "
                "the write: write to the tensor itself, give that library the array's copy(), or "
                "delete its array first"
            )

    def _note_write(self) -> None:
        _frameworks.note_write(self._lender)

    def _overwrite(self, source: Any) -> None:
        from ._creation import asarray, copyto  # That module needs this one.

        elements = asarray(source)
        if elements._dtype is not BFLOAT16 and self._dtype is BFLOAT16 and self.size > 0:
            elements = asarray(elements.tolist(), "bfloat16")  # NumPy worked in float32.
        # The library only writes through positive strides.
        forwards = (..., *(slice(None, None, -1 if each < 0 else 1) for each in self._strides))
        if self.size > 0:
            copyto(self[forwards], elements[forwards])

    # ---- As a sequence ----

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1:  # One copy from the device serves for all the elements.
            return iter(self._value() if has_numpy() else self.tolist())
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        """Integers and slices give a view or a scalar. NumPy copies what arrays select."""
        parts = _keys.parts_of(key)
        selected = _keys.select(self, parts)
        if selected is None:
            return self._value()[converted(key, None)]
        is_scalar = selected.ndim == 0 and not any(part is ... for part in parts)
        return selected._value() if is_scalar else selected

    def __setitem__(self, key: Any, value: Any) -> None:
        """NumPy assigns to a copy, so that an assignment that fails has changed nothing."""
        from ._creation import asarray  # These modules need this one.
        from ._values import is_value

        self._check_writable("the array")
        view = _keys.select(self, _keys.parts_of(key))
        target, key = (self, converted(key, None)) if view is None else (view, ...)
        elements = importlib.import_module("numpy").array(target._value())
        elements[key] = converted(value if is_value(value) else asarray(value), None)
        target._overwrite(elements)

    # ---- Python's values ----

    def tobytes(self) -> bytes:
        """The elements in row-major order."""
        return _native.to_bytes(self)

    def tolist(self) -> Any:
        items = _native.to_numbers(self)
        for axis in reversed(range(self.ndim)):
            length, rows = self.shape[axis], math.prod(self.shape[:axis])
            items = [items[row * length : (row + 1) * length] for row in range(rows)]
        return items[0]

    def item(self) -> Any:
        return _native.to_number(self)

    def _value(self) -> Any:
        if self.ndim == 0 and not has_numpy():
            return self.item()
        numpy = importlib.import_module("numpy")
        on_host = self if self.device._place == HOST else self._copy_to(host())
        if self._dtype is BFLOAT16:  # NumPy lacks it, and its bits are the top of a float32's.
            bits = numpy.asarray(on_host._as(DTYPES["uint16"])).astype("uint32")
            bits *= numpy.uint32(2**16)
            array = bits.view("float32")
        else:
            array = numpy.asarray(on_host)
        return array if self.ndim > 0 else array[()]

    def __index__(self) -> int:
        if self.ndim > 0:
            raise TypeError(f"an array of shape {self.shape} is not an index")
        return operator.index(self.item())

    def __format__(self, specification: str) -> str:
        return format(self.item() if self.ndim == 0 else repr(self), specification)

    def __str__(self) -> str:
        return str(self.item()) if self.ndim == 0 else repr(self)

    def __repr__(self) -> str:
        contents = self.tolist() if 0 < self.size <= _MOST_SHOWN else f"shape={self.shape}"
        return f"Array({contents}, dtype='{self.dtype}', device='{self.device}')"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.tobytes(), self._dtype.name, self.shape, self.device)

    # ---- Other libraries ----

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if self.device._place != HOST:
            raise TypeError(f"the array is on {self.device}: call its to_device('host') first")
        numpy = importlib.import_module("numpy")
        kind = "u" if self._dtype is BFLOAT16 else self._dtype.kind
        interface = {
            "version": 3,
            "typestr": f"={kind}{self._dtype.width}",
            "shape": self.shape,
            "strides": tuple(stride * self._dtype.width for stride in self._strides),
            "data": (self._address, self._is_read_only),
        }
        if self.size == 0:  # An empty array has no address.
            shared = numpy.empty(self.shape, interface["typestr"])
        else:
            owner = _native.lend(self)
            shared = numpy.asarray(types.SimpleNamespace(__array_interface__=interface, of=owner))
        shared = shared.view(self.dtype)  # NumPy knows bfloat16 once ml_dtypes is imported.
        if copy is False and dtype is not None and shared.dtype != dtype:
            raise ValueError(f"{self.dtype} cannot become {dtype} without a copy")
        return shared.astype(shared.dtype if dtype is None else dtype, copy=bool(copy))

    def __jax_array__(self) -> Any:
        """`jax.numpy`'s functions get a copy, because JAX's arrays must never change."""
        return importlib.import_module("jax.numpy").from_dlpack(self.copy())

    @property
    def _values(self) -> Any:
        """This is where pandas looks for the number that a group's function gave."""
        if self.ndim > 0:
            raise AttributeError("_values")
        return self._value().reshape(1)

    def __dlpack_device__(self) -> Place:
        return self.device._place

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: Place | None = None,
        copy: bool | None = None,
    ) -> Any:
        """The elements are ready, so the consumer's stream has nothing to wait for."""
        place = self.device._place if dl_device is None else (int(dl_device[0]), dl_device[1])
        if stream is not None and (operator.index(stream) < -1 or (place == HOST and stream != -1)):
            raise ValueError(f"stream is {stream}, which DLPack's device {place} cannot have")
        target = self.device if place == self.device._place else device_at(place)
        if target._place != place:
            raise BufferError(f"an array cannot be made in DLPack's device type {place[0]}")
        if target is not self.device and copy is False:
            raise BufferError(f"the array is on {self.device}, and {target} needs a copy")
        # The protocol does not name the consumer, but the caller's module does.
        consumer = _frameworks.library_of_module(sys._getframe(1).f_globals.get("__name__", ""))
        # PyTorch ends the process on a negative stride.
        if consumer == "torch" and any(stride < 0 for stride in self._strides):
            if copy is False:
                raise BufferError("PyTorch takes no negative strides, so this needs a copy")
            copy = True
        lent = self._copy_to(target) if copy or target is not self.device else self
        if stream != -1 and self._lender is not None:  # Another framework may be writing it.
            lent._wait_for_frameworks()
        is_versioned = max_version is not None and max_version[0] >= 1
        # JAX only asks for the old capsule, in which it lends its own arrays too.
        if lent._is_read_only and not is_versioned and not _frameworks.is_immutable(lent._lender):
            raise BufferError(
                "the array is read-only, which a consumer from before DLPack 1.0 cannot be told: "
                "pass a copy"
            )
        return _native.to_capsule(
            lent, is_versioned, lent is not self, consumer in ("torch", "jax")
        )


def from_bytes(data: Any, dtype: DType) -> Array:
    """Contiguous host memory, without a copy, in one axis."""
    memory = memoryview(data)
    if memory.nbytes == 0:
        return _native.create(host(), 0, dtype.code, False)
    return _native.from_buffer(host(), memory.cast("B"), dtype.code)


def _restore(data: bytes, dtype: str, shape: Shape, device: Device) -> Array:
    return from_bytes(bytearray(data), DTYPES[dtype]).reshape(shape).to_device(device)
