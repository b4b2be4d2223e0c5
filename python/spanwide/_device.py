"""Devices, and their memory."""

from __future__ import annotations

import contextlib
import os
import warnings
from typing import NamedTuple

from . import _native
from ._arguments import in_range
from ._native import Call

Place = tuple[int, int]  # DLPack's type and number of a device
HOST: Place = (1, 0)
UNNAMED_TYPE = 12  # kDLExtDev
GPU_BACKENDS = {2: "cuda", 10: "hip"}

BUILT_FILES = os.path.dirname(_native.__file__)  # An editable install has its sources elsewhere.
_NO_LIMIT = 2**64 - 1
_warned_backends: set[str] = set()
_by_choice: dict[str, Device] = {}
_by_identity: dict[tuple[str, int, bytes], Device] = {}


def build_summary() -> str:
    """Which backends were built into this package, and why the others were left out."""
    with open(os.path.join(BUILT_FILES, "summary.txt"), encoding="utf-8") as file:
        return file.read()


def _why_left_out(backend: str) -> str | None:
    for line in build_summary().splitlines():
        part, found, reason = line.partition(" left out: ")
        if found and part.strip() == backend:
            return reason
    return None


def _warn_once(device: Device, warning: str) -> None:
    """Warns of a slow device that was chosen for want of a better one."""
    if device.backend in _warned_backends:
        return
    _warned_backends.add(device.backend)
    reason = _why_left_out("cpu") if device.backend == "cpu_ref" else None
    # pip has hidden the build's own summary.
    warnings.warn(f"spanwide: {warning}" + (f" In this build, {reason}" if reason else ""))


class MemoryStats(NamedTuple):
    """Bytes of one device's results and scratch."""

    in_use: int
    peak: int
    cached: int
    limit: int | None


class Device:
    """A backend's device. Each is opened once, and stays open.

    `choice` is "host", or any value of SPANWIDE_BACKEND: "cuda", "hip:1", "cpu_ref" or "auto".
    None follows that variable. "host" is `cpu`, or `cpu_ref` where that is missing.
    """

    backend: str
    ordinal: int
    name: str
    _place: Place
    _handle: _native.DeviceHandle
    _dead_accumulators: list[_native.State]

    def __new__(cls, choice: object = None) -> Device:
        if isinstance(choice, Device):
            return choice
        text = "" if choice is None else str(choice)
        key = text or "=" + os.environ.get("SPANWIDE_BACKEND", "")
        return _by_choice.get(key) or _by_choice.setdefault(key, cls._open(text))

    @classmethod
    def _open(cls, choice: str) -> Device:
        self = object.__new__(cls)
        try:
            self._handle = _native.open_device("cpu,cpu_ref" if choice == "host" else choice)
        except RuntimeError as error:
            reason = _why_left_out(choice.partition(":")[0])
            if reason:
                error.add_note(f"This package was built without that backend: {reason}")
            raise
        info = _native.device_info(self._handle)
        self.backend, self.ordinal, path, self.name, self._place, selection, warning = info
        self._dead_accumulators = []
        _native.attach(self._handle, self, self._reclaim, self._dead_accumulators)
        first = _by_identity.setdefault((self.backend, self.ordinal, path), self)
        if first is not self:
            _native.close_device(self._handle)
        if choice == "host" and first.backend == "cpu_ref":
            is_wanted = (_why_left_out("cpu") or "").endswith("is OFF")
            warning = None if is_wanted else f"host arrays run on the slow cpu_ref: {selection}."
        if warning:
            _warn_once(first, warning)
        return first

    def _reclaim(self) -> None:
        """Frees dead accumulators and results. The extension calls it when those hold much memory.

        In a capture they are left for later, and a failed device is the next call's to report.
        """
        with contextlib.suppress(RuntimeError, MemoryError), Call(device=self) as call:
            call.settle()

    def __str__(self) -> str:
        return f"{self.backend}:{self.ordinal}"

    def __repr__(self) -> str:
        return f"Device('{self}')"

    def __reduce__(self) -> tuple[type[Device], tuple[str]]:
        return Device, (str(self),)

    def memory_stats(self) -> MemoryStats:
        """Waits for the device if that lets it free results that nothing refers to."""
        with Call(device=self) as call:
            call.settle(True)
        return self._memory_stats()

    def _memory_stats(self) -> MemoryStats:
        in_use, peak, cached, limit, _ = _native.memory_stats(self._handle)
        return MemoryStats(in_use, peak, cached, None if limit == _NO_LIMIT else limit)

    def set_memory_limit(self, limit: int | None) -> None:
        """Caps the bytes in use, in place of SPANWIDE_MEMORY_LIMIT."""
        _native.set_memory_limit(
            self._handle, _NO_LIMIT if limit is None else in_range("limit", limit)
        )

    @property
    def cache_limit(self) -> int | None:
        """The most unused bytes that are kept between calls."""
        limit = _native.memory_stats(self._handle)[4]
        return None if limit == _NO_LIMIT else limit

    def set_cache_limit(self, limit: int | None) -> None:
        """Caps the unused bytes that are kept between calls, in place of SPANWIDE_MEMORY_CACHE."""
        _native.set_cache_limit(
            self._handle, _NO_LIMIT if limit is None else in_range("limit", limit)
        )

    def trim(self, keep: int = 0) -> None:
        """Hands unused memory back to the driver, but for `keep` bytes."""
        with Call(device=self) as call:
            call.settle(True)
            _native.trim(call, in_range("keep", keep))

    def _shares_memory(self, other: Device) -> bool:
        return self is other or (self._place == other._place and self._place[0] != UNNAMED_TYPE)


def host() -> Device:
    return Device("host")


def device_at(place: Place) -> Device:
    """Gives the device that works on a producer's memory."""
    kind, number = _native.dlpack_home(*place)
    if (kind, number) == HOST:
        return host()
    if kind not in GPU_BACKENDS:
        raise BufferError(f"the array is on DLPack's device type {kind}, which has no backend")
    return Device(f"{GPU_BACKENDS[kind]}:{number}")
