"""Element types, which go by NumPy's names."""

import functools
from typing import Any, NamedTuple

from . import _native


class DType(NamedTuple):
    """The extension reads the first two fields by their places."""

    name: str
    code: int  # the library's sw_type
    kind: str  # NumPy's letter
    width: int
    letter: str  # the struct module's, for an element or for each half of a complex one


DTYPES = {
    each.name: each
    for each in (
        DType("bool", _native.SW_BOOL, "b", 1, "?"),
        DType("int8", _native.SW_I8, "i", 1, "b"),
        DType("int16", _native.SW_I16, "i", 2, "h"),
        DType("int32", _native.SW_I32, "i", 4, "i"),
        DType("int64", _native.SW_I64, "i", 8, "q"),
        DType("uint8", _native.SW_U8, "u", 1, "B"),
        DType("uint16", _native.SW_U16, "u", 2, "H"),
        DType("uint32", _native.SW_U32, "u", 4, "I"),
        DType("uint64", _native.SW_U64, "u", 8, "Q"),
        DType("float16", _native.SW_F16, "f", 2, "e"),
        DType("bfloat16", _native.SW_BF16, "f", 2, "H"),
        DType("float32", _native.SW_F32, "f", 4, "f"),
        DType("float64", _native.SW_F64, "f", 8, "d"),
        DType("complex64", _native.SW_C64, "c", 8, "f"),
        DType("complex128", _native.SW_C128, "c", 16, "d"),
    )
}
BOOL, INT64, UINT64 = DTYPES["bool"], DTYPES["int64"], DTYPES["uint64"]
BFLOAT16, FLOAT64, COMPLEX128 = DTYPES["bfloat16"], DTYPES["float64"], DTYPES["complex128"]
BY_CODE = {each.code: each for each in DTYPES.values()}

_ALIASES = {
    # The command's names count bits and NumPy's count bytes, so NumPy's "i8" and "u8" come last.
    **{f"{each.kind}{8 * each.width}": each for each in DTYPES.values() if each.kind in "iuc"},
    **{f"{f}{bits}": DTYPES[f"float{bits}"] for f in ("f", "fp") for bits in (16, 32, 64)},
    "bf16": BFLOAT16,
    **{f"{each.kind}{each.width}": each for each in DTYPES.values() if each is not BFLOAT16},
    "bool_": BOOL,
    **dict.fromkeys(("int", "longlong"), INT64),
    "ulonglong": UINT64,
    **dict.fromkeys(("float", "double"), FLOAT64),
    "half": DTYPES["float16"],
    "single": DTYPES["float32"],
    "complex": COMPLEX128,
}


@functools.lru_cache(typed=True)  # NumPy takes microseconds to spell a name.
def _spelled(given: object) -> DType | None:
    name = given.__name__ if isinstance(given, type) else str(given).removeprefix("torch.")
    return DTYPES.get(name) or _ALIASES.get(name)


def dtype_of(given: object) -> DType:
    """Takes a name, a Python type, or a type of NumPy, CuPy, JAX or PyTorch."""
    try:
        found = _spelled(given)
    except TypeError:  # It cannot be hashed.
        found = _spelled(str(given))
    if found is None:
        raise TypeError(f"dtype is {given!r}, and must be one of {', '.join(DTYPES)}")
    return found


def _is_numpys(dtype: object) -> bool:
    return hasattr(type(dtype), "isnative") and hasattr(dtype, "newbyteorder")


def in_native_order(given: Any) -> Any:
    """NumPy's type with the machine's byte order. Any other type stays as it is."""
    return given.newbyteorder("=") if _is_numpys(given) else given


@functools.cache  # NumPy takes microseconds to spell a name.
def _by_name(dtype: object) -> DType:
    if (found := DTYPES.get(str(dtype))) is None:
        raise TypeError(
            f"the elements are {dtype}, and must be one of {', '.join(DTYPES)}, "
            "in the machine's byte order"
        )
    return found


def numpy_dtype(given: object, any_order: bool = False) -> DType | None:
    """Only the name is sure: a date's buffer is plain bytes, and a duration is Integral."""
    dtype = getattr(given, "dtype", None)
    if not _is_numpys(dtype):
        return None
    return _by_name(in_native_order(dtype) if any_order else dtype)


def real(dtype: DType) -> DType:
    if dtype.kind == "c":
        raise TypeError(f"{dtype.name} can only be copied, taken, and replaced by a scatter")
    return dtype
