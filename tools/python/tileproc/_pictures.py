"""Image files."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._layouts import PIXEL_TYPES
from ._native import CData, FilePath, c_string, check, enum_names, ffi, lib, text

Sensor: TypeAlias = Literal["mono", "rgb", "rggb", "grbg", "gbrg", "bggr"]

_DTYPES = {value: np.dtype(name) for name, value in PIXEL_TYPES.items()}


@dataclass(frozen=True, eq=False)
class Picture:
    """An image, with what its file says of it. It serves wherever an array does."""

    pixels: NDArray[Any]
    """[height][width], or [height][width][red, green, blue], as the file stores them."""
    mosaic: Sensor
    """A raw file's pattern, else "mono". It and the levels are used by Rig.fitted()."""
    black: tuple[float, ...]
    white: float
    white_balance: tuple[float, ...]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype) if copy else np.asarray(self.pixels, dtype)


def sensor_name(sensor: int) -> Sensor:
    return cast(Sensor, enum_names("tp_sensor")[sensor])


def wrap(pointer: CData, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """Packed memory as an array, which keeps the pointer alive."""
    size = np.dtype(dtype).itemsize * int(np.prod(shape))
    return np.frombuffer(ffi.buffer(pointer, size), dtype).reshape(shape)


def wrap_image(image: CData, pixels: CData) -> NDArray[Any]:
    channels = (image.channels,) if image.channels > 1 else ()
    return wrap(pixels, _DTYPES[image.type], image.height, image.width, *channels)


def read_picture(path: FilePath, page: int = 0) -> Picture:
    """Reads a PNG, JPEG, JP4, PNM, PFM, DNG or a TIFF's page, as the command line does."""
    name, picture = c_string(path), ffi.new("tp_picture *")
    check(lib.tp_read_frame, ffi.new("tp_frame_source *", {"path": name, "page": page}), picture)
    owner = ffi.gc(picture.pixels, lambda _: lib.tp_picture_free(picture))
    raw = picture.raw
    if raw.warning:
        warnings.warn(f"{path}: {text(raw.warning)}", stacklevel=2)
    pixels = wrap_image(picture.image, owner)
    return Picture(
        pixels, sensor_name(raw.mosaic), tuple(raw.black), raw.white, tuple(raw.white_balance)
    )
