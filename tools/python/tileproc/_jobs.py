"""The parts that the jobs of a rig share: tiles, pairs, and the shapes that follow from them."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

from ._call import Call, whole_numbers
from ._camera import SPECTRUM
from ._errors import ArgumentError
from ._kinds import Array, Shape
from ._native import CData, enum_value, ffi, lib
from ._settings import Range

_NUMBERS = (float, int)
# The field of tp_match_job that receives each output.
MATCH_FIELDS = {
    "disparity": "pixel_disparity_px",
    "confidence": "pixel_confidence",
    "tile_disparity": "disparity_px",
    "tile_sigma": "sigma_px",
    "tile_strength": "strength",
    "tile_foreground": "foreground_px",
    "tile_background": "background_px",
}


class Sizes(NamedTuple):
    cameras: int
    colours: int
    frame: Shape
    grid: Shape

    @classmethod
    def of(cls, rig: CData) -> "Sizes":
        frame = (rig.height, rig.width)
        grid = tuple(lib.tp_tiles_along(side) for side in frame)
        return cls(rig.camera_count, lib.tp_sensor_colours(rig.sensor), frame, grid)


def lag_shape(radius: int) -> Shape:
    if not 1 <= radius <= lib.TP_MAX_RADIUS:
        raise ArgumentError(f"the radius is {radius}, expected 1 to {lib.TP_MAX_RADIUS}")
    return 2 * radius + 1, 2 * radius + 1


@lru_cache(maxsize=64)
def stage_shapes(sizes: Sizes, tiles: Shape, pairs: int, radius: int) -> dict[str, Shape]:
    cameras, colours, frame, _ = sizes
    pairs = pairs or math.comb(cameras, 2)
    window = (lib.TP_TILE_SIDE, lib.TP_TILE_SIDE)
    return {
        "spectra": (cameras, *tiles, colours, *SPECTRUM),
        "images": (cameras, colours, *frame),
        "correlation": (*tiles, pairs, *lag_shape(radius)),
        "cross_spectra": (*tiles, pairs, *SPECTRUM),
        "texture": (colours + 1, *frame),
        "weights": (cameras, *frame),
        "texture_tiles": (*tiles, colours + 1, *window),
        "weight_tiles": (*tiles, cameras, *window),
    }


@lru_cache(maxsize=64)
def match_shapes(sizes: Sizes, pairs: int, radius: int) -> dict[str, Shape]:
    stages = stage_shapes(sizes, sizes.grid, pairs, radius)
    return {
        **{name: sizes.grid if name.startswith("tile_") else sizes.frame for name in MATCH_FIELDS},
        "texture": stages["texture"],
        "correlation": stages["correlation"],
    }


@lru_cache
def output_index(name: str) -> int:
    return enum_value("tp_output", name, "an output")


def set_pairs(job: CData, call: Call, pairs: Array | None, radius: int) -> None:
    job.radius = radius
    if pairs is not None:
        table = whole_numbers(pairs, "pairs", 2)
        if not 1 <= len(table) <= lib.TP_MAX_PAIRS:
            raise ArgumentError(f"{len(table)} pairs are listed, expected 1 to {lib.TP_MAX_PAIRS}")
        job.pairs, job.pair_count = call.integers(table), len(table)


def set_disparity(job: CData, call: Call, disparity: Array | float, tiles: Shape) -> None:
    if isinstance(disparity, _NUMBERS) or getattr(disparity, "ndim", 1) == 0:
        job.disparity_px = float(disparity)
    else:
        job.tile_disparity_px = call.floats(disparity, "disparity", tiles, (math.prod(tiles),))


def range_pointer(call: Call, range_px: Any) -> CData:
    if range_px is None:
        return ffi.NULL
    low, high = (range_px.min_px, range_px.max_px) if isinstance(range_px, Range) else range_px
    native = ffi.new("tp_range *", {"min_px": low, "max_px": high})
    call.held.append(native)
    return native
