"""Field alignment: corrects each camera's direction and zoom from ordinary scenes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from ._call import Call, to_host
from ._camera import Deviations
from ._errors import ArgumentError
from ._geometry import Lens, Motion, Pose
from ._handle import Options, native_options
from ._jobs import range_pointer, set_records
from ._native import CData, FilePath, check, enum_names, ffi, lib
from ._pictures import Sensor
from ._record import Record
from ._rig import Rig, read_reference, rig_for
from ._settings import Range
from ._shortcuts import read_views


@dataclass(frozen=True)
class Region(Record, struct="tp_region"):
    """A rectangle of the reference view, most of which is at a known range: by default infinity."""

    left: int
    top: int
    width: int
    height: int
    value: float = math.inf
    kind: Literal["depth", "distance", "disparity"] = "depth"
    scene: int = lib.TP_EVERY_SCENE


@dataclass(frozen=True, eq=False)
class Aligned:
    """Each camera's terms are tilt, azimuth, roll and zoom, as about the image's RMS motion."""

    rig: Rig
    """With new rotations and focal lengths. Rectified cameras become pinholes of any scale."""
    changes_px: NDArray[np.float64]
    deviations_px: NDArray[np.float64]
    verdicts: Sequence[Sequence[str]]
    """For each camera and term: "solved", "roughly_solved" or "left_alone"."""
    convergence: str
    """The same, of the turns that add one amount to every disparity."""
    tile_counts: Sequence[int]
    """That each scene gave."""
    rms_before_px: float
    rms_after_px: float


def _solved_rig(given: Rig, fitted: Rig, aligned: CData, outcome: CData) -> Rig:
    """Without what was only estimated for the first scene."""
    cameras = [
        replace(
            own,
            position=None,
            lens=Lens._read(camera.lens),
            pose=Pose._read(camera.pose),
            size=(camera.width, camera.height) if camera.width else None,
            deviations=Deviations._read(deviations),
        )
        for own, camera, deviations in zip(
            given.cameras, aligned.cameras, outcome.deviations, strict=False
        )
    ]
    return replace(
        given,
        cameras=cameras,
        size=(aligned.width, aligned.height),
        sensor=fitted.sensor,
        reference=read_reference(aligned.reference),
        baseline_m=aligned.baseline_m,
    )


def align_rig(
    scenes: Iterable[Any],
    *,
    rig: Rig | FilePath | None = None,
    sensor: Sensor | None = None,
    regions: Iterable[Region] = (),
    range_px: tuple[float, float] | Range | None = None,
    motions: Sequence[Motion | None] | None = None,
    **options: Unpack[Options],
) -> Aligned:
    """Solves 2 to 16 cameras that are each out by up to 30 px, as `tileproc calibrate align` does.

    Each scene is its views, as for depth(). Raises FitError if they do not determine a result.
    """
    listed = [read_views(scene) for scene in scenes]
    if not listed:
        raise ArgumentError("found no scenes, expected one or more")
    given = rig_for(listed[0], rig, sensor)
    fitted, count = given.fitted(listed[0]), len(given.cameras)
    call, job = Call(), ffi.new("tp_align_job *")
    job.options = native_options(options, call)
    searched = range_pointer(given.range_px if range_px is None else range_px)
    job.scenes = natives = ffi.new("tp_align_scene[]", len(listed))
    for scene, views, motion in zip(natives, listed, motions or [None] * len(listed), strict=True):
        fitted.fitted(views, repair=False)  # checks them
        scene.views = call.views([to_host(view) for view in views], count)
        scene.range = searched
        set_records(scene, None, None, motion)
    known = [Region._expect(region, "a region") for region in regions]
    job.regions = areas = ffi.new("tp_region[]", [region._pointer[0] for region in known])
    job.scene_count, job.region_count = len(natives), len(areas)

    aligned, report = ffi.new("tp_rig *"), ffi.new("tp_align_report *")
    outcome = ffi.gc(ffi.new("tp_outcome *"), lib.tp_outcome_free)
    with fitted._loaded() as job.rig:
        check(lib.tp_align_rig, job, aligned, outcome, report)
    verdicts = enum_names("tp_align_verdict")
    return Aligned(
        rig=_solved_rig(given, fitted, aligned, outcome),
        changes_px=np.array([list(terms) for terms in report.changes_px[0:count]]),
        deviations_px=np.array([list(terms) for terms in report.deviations_px[0:count]]),
        verdicts=[[verdicts[term] for term in terms] for terms in report.verdicts[0:count]],
        convergence=verdicts[report.convergence],
        tile_counts=list(report.tile_counts[0 : len(listed)]),
        rms_before_px=outcome.rms_before_px,
        rms_after_px=outcome.rms_after_px,
    )
