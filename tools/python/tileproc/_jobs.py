"""The parts that the jobs of a rig share: tiles, pairs, and the shapes that follow from them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ._call import Call, whole_numbers
from ._camera import SPECTRUM
from ._errors import ArgumentError
from ._geometry import Motion
from ._kinds import Array, Shape
from ._native import CData, enum_value, ffi, lib
from ._settings import Alignment, Range, Settings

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


def match_shapes(sizes: Sizes, pairs: int, radius: int) -> dict[str, Shape]:
    stages = stage_shapes(sizes, sizes.grid, pairs, radius)
    return {
        **{name: sizes.grid if name.startswith("tile_") else sizes.frame for name in MATCH_FIELDS},
        "texture": stages["texture"],
        "correlation": stages["correlation"],
    }


def listed(table: Array | None, what: str) -> Array | None:
    return None if table is None else whole_numbers(table, what, 2)


def names_of(outputs: str | Iterable[str]) -> tuple[str, ...]:
    return (outputs,) if isinstance(outputs, str) else tuple(outputs)


def given_outputs(out: Mapping[str, Array] | None) -> Mapping[str, Array]:
    if out is not None and not hasattr(out, "keys"):
        raise TypeError(f"out is a {type(out).__name__}, expected a dict of arrays by name")
    return out or {}


def split_disparity(disparity: Array | float) -> tuple[float, Array | None]:
    """Into what all tiles share, and each one's own."""
    if isinstance(disparity, _NUMBERS) or getattr(disparity, "ndim", 1) == 0:
        return float(disparity), None
    return 0.0, disparity


def _set_pairs(job: CData, call: Call, pairs: Array | None, radius: int) -> None:
    job.radius = radius
    if pairs is not None:
        if not 1 <= len(pairs) <= lib.TP_MAX_PAIRS:
            raise ArgumentError(f"{len(pairs)} pairs are listed, expected 1 to {lib.TP_MAX_PAIRS}")
        job.pairs, job.pair_count = call.integers(pairs), len(pairs)


def bind_stages(
    call: Call,
    views: Any,
    inputs: Sequence[Array | None],
    out: Mapping[str, Array],
    sizes: Sizes,
    names: Iterable[str] = (),
    radius: int = lib.TP_DEFAULT_RADIUS,
) -> tuple[CData, dict[str, Array]]:
    """The arrays of a tp_job."""
    spectra, disparity, centres, tiles, pairs = inputs
    job, grid = ffi.new("tp_job *"), sizes.grid
    if views is not None:
        job.views = call.views(views, sizes.cameras)
    elif spectra is not None:
        spectra = call.take(spectra)[1]  # first, since the results are of its kind
    if tiles is not None:
        job.tiles, job.tile_count, grid = call.integers(tiles), len(tiles), (len(tiles),)
    _set_pairs(job, call, pairs, radius)
    shapes, count = stage_shapes(sizes, grid, job.pair_count, job.radius), math.prod(grid)
    if spectra is not None:
        flat = (sizes.cameras, count, sizes.colours, *SPECTRUM)
        job.spectra = call.floats(spectra, "spectra", shapes["spectra"], flat)
    if disparity is not None:
        job.tile_disparity_px = call.floats(disparity, "disparity", grid, (count,))
    if centres is not None:
        either = (sizes.cameras, *grid, 2), (sizes.cameras, count, 2)
        job.centres_px = call.floats(centres, "centres", *either)
    arrays, pointers = call.outputs(names, out, shapes)
    for name, pointer in pointers.items():
        job.outputs[enum_value("tp_output", name, "an output")] = pointer
    return job, arrays


def bind_scene(
    call: Call,
    views: Any,
    inputs: Sequence[Array | None],
    out: Mapping[str, Array],
    sizes: Sizes,
    names: Iterable[str],
    radius: int,
) -> tuple[CData, dict[str, Array]]:
    """The arrays of a tp_scene_job. Its one other input is the pairs."""
    scene = ffi.new("tp_scene_job *")
    scene.match.views = call.views(views, sizes.cameras)
    _set_pairs(scene, call, inputs[0], radius)
    arrays, pointers = call.outputs(names, out, match_shapes(sizes, scene.pair_count, radius))
    for name, pointer in pointers.items():
        field = MATCH_FIELDS.get(name)
        setattr(scene.match if field else scene, field or name, pointer)
    return scene, arrays


def set_records(
    job: CData, settings: Settings | None, alignment: Alignment | None, motion: Motion | None
) -> None:
    if settings is not None:
        job.settings = Settings._expect(settings, "settings")._pointer
    if alignment is not None:
        job.alignment = Alignment._expect(alignment, "alignment")._pointer
    if motion is not None:
        job.motion = Motion._expect(motion, "motion")._pointer


def range_pointer(range_px: Any) -> CData:
    if range_px is None:
        return ffi.NULL
    low, high = (range_px.min_px, range_px.max_px) if isinstance(range_px, Range) else range_px
    return ffi.new("tp_range *", {"min_px": low, "max_px": high})
