"""Which arrays the library can use as they lie, and what becomes of the others."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

from ._errors import ArgumentError
from ._kinds import Array, Kind, Shape
from ._native import lib

PIXEL_TYPES = {"uint8": lib.TP_PIXEL_U8, "uint16": lib.TP_PIXEL_U16, "float32": lib.TP_PIXEL_F32}
_CHANNELS = (1, 3, 4)
_LARGEST_INT = 2**31 - 1


class ImagePlan(NamedTuple):
    fields: dict[str, int]  # of a tp_image, but for its pixels
    is_complex: bool
    sample_bytes: int
    extent_bytes: int


def _is_packed(shape: Shape, strides: Shape, item_bytes: int) -> bool:
    if 0 in shape:
        return True
    for length, stride in zip(reversed(shape), reversed(strides), strict=True):
        if length > 1 and stride != item_bytes:
            return False
        item_bytes *= length
    return True


@lru_cache(maxsize=256)
def plan_image(kind: Kind, dtype: Any, shape: Shape, strides: Shape) -> ImagePlan | None:
    """None for an array that needs repack_image()."""
    name, is_native = kind.describe(dtype)
    is_complex = name == "complex64" and len(shape) == 2
    pixel_type = lib.TP_PIXEL_F32 if is_complex else PIXEL_TYPES.get(name)
    if pixel_type is None or not is_native or len(shape) < 2 or 0 in shape:
        return None
    strides = kind.stride_bytes(dtype, strides)
    if shape[2:] not in ((), (1,), (3,)) or not _is_packed(shape[1:], strides[1:], dtype.itemsize):
        return None
    height, row_bytes = shape[0], math.prod(shape[1:]) * dtype.itemsize
    stride = strides[0] if height > 1 else row_bytes
    is_too_wide = stride > row_bytes and stride * height > _LARGEST_INT
    if stride < row_bytes or stride % dtype.itemsize or is_too_wide:
        return None
    channels = 2 if is_complex else math.prod(shape[2:])
    fields = {"width": shape[1], "height": height, "channels": channels, "type": pixel_type}
    extent = (height - 1) * stride + row_bytes
    return ImagePlan({**fields, "stride_bytes": stride}, is_complex, dtype.itemsize, extent)


@lru_cache(maxsize=256)
def is_packed(kind: Kind, wanted: str, dtype: Any, shape: Shape, strides: Shape) -> bool:
    return kind.describe(dtype) == (wanted, True) and _is_packed(
        shape, kind.stride_bytes(dtype, strides), dtype.itemsize
    )


def real_type(kind: Kind, array: Array, what: str) -> str:
    name = kind.describe(array.dtype)[0]
    if not name.startswith(("bool", "int", "uint", "float", "bfloat")):
        raise TypeError(f"{what} is of type {name}, expected real numbers")
    return name


def repack_image(kind: Kind, array: Array, what: str) -> Array:
    """A packed copy in a type of the library's, without alpha, and with its channels last."""
    shape = tuple(array.shape)
    if len(shape) == 2 and kind.describe(array.dtype)[0].startswith("complex"):
        dtype = "complex64"
    else:
        name = real_type(kind, array, what)
        dtype = name if name in PIXEL_TYPES else "uint8" if name == "bool" else "float32"
    if len(shape) == 3 and shape[2] not in _CHANNELS and shape[0] in _CHANNELS:
        array = array.swapaxes(0, 1).swapaxes(1, 2)
    if 0 in shape or not (len(shape) == 2 or (len(shape) == 3 and array.shape[2] in _CHANNELS)):
        raise ArgumentError(
            f"{what} has the shape {shape}, expected (height, width), with or without an axis of "
            "1, 3 or 4 channels"
        )
    return kind.packed(array[..., :3] if len(shape) == 3 else array, dtype)
