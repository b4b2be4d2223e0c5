"""A DLPack producer and a consumer in ctypes, which can do what no framework will."""

import ctypes as c

import numpy as np

READ_ONLY, IS_COPIED = 1, 2
CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
Deleter = c.CFUNCTYPE(None, c.c_void_p)


class Tensor(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    ]


class Legacy(c.Structure):
    _fields_ = [("tensor", Tensor), ("context", c.c_void_p), ("deleter", Deleter)]


class Versioned(c.Structure):
    _fields_ = [
        ("major", c.c_uint32),
        ("minor", c.c_uint32),
        ("context", c.c_void_p),
        ("deleter", Deleter),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    ]


def python_api(name, result, *arguments):
    return c.PYFUNCTYPE(result, *arguments)((name, c.pythonapi))


new_capsule = python_api("PyCapsule_New", c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
name_of = python_api("PyCapsule_GetName", c.c_char_p, c.py_object)
pointer_of = python_api("PyCapsule_GetPointer", c.c_void_p, c.py_object, c.c_char_p)
rename = python_api("PyCapsule_SetName", c.c_int, c.py_object, c.c_char_p)
USED = {b"dltensor": b"used_dltensor", b"dltensor_versioned": b"used_dltensor_versioned"}
lenders = []  # a consumer may hold a tensor for longer than a test holds its producer


class Producer:
    """Lends a NumPy array's memory as any device's. `changes` replace fields of the tensor."""

    def __init__(self, array, device=(1, 0), flags=0, major=1, **changes):
        self.array, self.device, self.flags, self.major = array, device, flags, major
        self.changes, self.capsules, self.streams, self.deletions = changes, [], [], 0
        self.deleter, self.kept = Deleter(self.delete), []
        lenders.append(self)

    def delete(self, managed):
        self.deletions += 1

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None, max_version=None):
        self.streams.append(stream)
        array = self.array
        lengths = c.c_int64 * array.ndim
        fields = {
            "data": array.ctypes.data,
            "device": self.device,
            "ndim": array.ndim,
            "code": CODES[array.dtype.kind],
            "bits": 8 * array.itemsize,
            "lanes": 1,
            "shape": lengths(*array.shape),
            "strides": lengths(*(stride // array.itemsize for stride in array.strides)),
        }
        tensor = Tensor(**fields | self.changes)
        if max_version is None:
            managed, name = Legacy(tensor, None, self.deleter), b"dltensor"
        else:
            managed = Versioned(self.major, 0, None, self.deleter, self.flags, tensor)
            name = b"dltensor_versioned"
        self.kept.append((fields, managed))
        self.capsules.append(new_capsule(c.addressof(managed), name, None))
        return self.capsules[-1]


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream=stream)


Share = c.PYFUNCTYPE(c.c_int, c.py_object, c.POINTER(c.c_void_p))
Describe = c.PYFUNCTYPE(c.c_int, c.py_object, c.POINTER(Tensor))
CurrentStream = c.PYFUNCTYPE(c.c_int, c.c_int, c.c_int32, c.POINTER(c.c_void_p))


class Exchange(c.Structure):
    """DLPack's table of C functions, for producers."""

    _fields_ = [
        ("major", c.c_uint32),
        ("minor", c.c_uint32),
        ("older", c.c_void_p),
        ("allocate", c.c_void_p),
        ("share", Share),
        ("adopt", c.c_void_p),
        ("describe", Describe),
        ("current_stream", CurrentStream),
    ]

    @classmethod
    def capsule(cls, stream_of, major=1):
        """`stream_of` gives the current stream of a numbered GPU."""

        def share(producer, shared):
            capsule = Producer.__dlpack__(producer, stream="none", max_version=(1, 3))
            shared[0] = pointer_of(capsule, b"dltensor_versioned")
            return 0

        def describe(producer, tensor):
            tensor[0] = Tensor(device=producer.device)
            return 0

        def current_stream(kind, number, stream):
            stream[0] = stream_of(number)
            return 0

        functions = Share(share), None, Describe(describe), CurrentStream(current_stream)
        lenders.append(cls(major, 3, None, None, *functions))
        return new_capsule(c.addressof(lenders[-1]), b"dlpack_exchange_api", None)


class Consumed:
    """Takes a capsule over, as a framework does."""

    def __init__(self, capsule):
        self.name = name_of(capsule)
        self.address = pointer_of(capsule, self.name)
        self.managed = (Legacy if self.name == b"dltensor" else Versioned).from_address(
            self.address
        )
        self.tensor = self.managed.tensor
        rename(capsule, USED[self.name])

    def reader(self, dtype, count):
        """Reads the memory when it is called, as a kernel that is queued now would."""
        address, size = self.tensor.data, count * np.dtype(dtype).itemsize
        return lambda: np.frombuffer(c.string_at(address, size), dtype)

    def delete(self):
        self.managed.deleter(self.address)  # ctypes releases the GIL for this
