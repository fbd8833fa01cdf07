"""Whole jobs in one call, each with a context of its own."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Unpack

from ._call import list_views
from ._context import Context
from ._geometry import Motion
from ._handle import Options
from ._kinds import Array, kind_of
from ._native import FilePath
from ._pictures import Sensor, read_picture
from ._results import Depth, DepthOutput, Offsets
from ._rig import Rig, rig_for
from ._settings import ChipGrid, OffsetSettings, Range


def _read(image: Array | FilePath) -> Array:
    return read_picture(image) if isinstance(image, str | os.PathLike) else image


def read_views(views: Any) -> list[Array]:
    return [_read(view) for view in list_views(views)]


def _beside(arrays: Sequence[Array], options: Options) -> Options:
    """Unless they say otherwise, on the GPU that holds the arrays."""
    for array in arrays:
        if (gpu := kind_of(array)[0].gpu) is not None:
            return {"backend": "cuda", "device": gpu, **options}
    return options


def depth(
    *views: Array | FilePath,
    rig: Rig | FilePath | None = None,
    sensor: Sensor | None = None,
    outputs: DepthOutput | Iterable[DepthOutput] | None = None,
    range_px: tuple[float, float] | Range | None = None,
    align: bool = True,
    repair: bool = True,
    motion: Motion | None = None,
    **options: Unpack[Options],
) -> Depth:
    """Disparity from one scene's arrays, pictures or files, as `tileproc run` gives it.

    The views are one argument each, a list, or a stack in one array. Without a rig, or a
    calibration's path, they are a rectified left and right pair. See Rig.fitted() and
    Context.match(), which is quicker for a second scene.
    """
    images = read_views(views[0] if len(views) == 1 else views)
    fitted = rig_for(images, rig, sensor).fitted(images, repair=repair)
    with Context(fitted, **_beside(images, options)) as context:
        return context.match(images, outputs, range_px=range_px, align=align, motion=motion)


def find_offsets(
    reference: Array | FilePath,
    secondary: Array | FilePath,
    chips: ChipGrid | Array | None = None,
    *,
    settings: OffsetSettings | None = None,
    **options: Unpack[Options],
) -> Offsets:
    """Context.find_offsets(), for one pair of images."""
    images = _read(reference), _read(secondary)
    with Context(**_beside(images, options)) as context:
        chosen = ChipGrid() if chips is None else chips
        offsets = context.find_offsets(*images, chosen, settings=settings or OffsetSettings())
        context.wait()
        return offsets
