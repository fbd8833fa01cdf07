"""Lenses, poses and the reference view. docs/conventions.md settles the axes and the units."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._call import Call
from ._errors import ArgumentError
from ._kinds import HOST, Array, kind_of
from ._native import check, lib
from ._record import Record

Vector: TypeAlias = Sequence[float] | NDArray[np.floating]
Matrix: TypeAlias = Sequence[Sequence[float]] | NDArray[np.floating]
LensModel: TypeAlias = Literal["none", "pinhole", "fisheye", "elphel"]


@dataclass(frozen=True)
class Lens(Record, struct="tp_lens"):
    """The first pixel's centre is (0.5, 0.5), so add 0.5 to OpenCV's principal point."""

    focal_px: Vector | float
    principal_px: Vector
    distortion: Vector = ()
    """In the model's order, which for a pinhole or a fisheye is OpenCV's."""
    model: LensModel = "pinhole"
    skew_px: float = 0
    radius_px: float = 0


@dataclass(frozen=True)
class Pose(Record, struct="tp_pose"):
    """Rig from camera: a camera's point p is `rotation @ p + position_m` in the rig's frame."""

    position_m: Vector = (0, 0, 0)
    rotation: Matrix = ((1, 0, 0), (0, 1, 0), (0, 0, 1))

    def _exact(self) -> "Pose":
        """With a rotation that was written with few digits made exact."""
        copy = Pose(self.position_m, self.rotation)._pointer
        check(lib.tp_pose_normalise, copy)
        exact = Pose._read(copy)
        return self if np.allclose(exact.rotation, self.rotation, rtol=0, atol=1e-12) else exact


@dataclass(frozen=True)
class Motion(Record, struct="tp_motion"):
    """How the rig moves while its rows are exposed, along and about its own axes."""

    velocity_m_s: Vector = (0, 0, 0)
    turn_rad_s: Vector = (0, 0, 0)


@dataclass(frozen=True)
class View(Record, struct="tp_view"):
    """The view that a rig's results lie in."""

    width: int
    height: int
    lens: Lens
    pose: Pose
    baseline_m: float
    disparity_offset_px: float
    positions: Sequence[tuple[float, float]]
    is_rectified: bool
    is_resampled: Sequence[bool]

    @property
    def is_metric(self) -> bool:
        return self.lens.model != "none"

    def depth_m(self, disparity: Array) -> Array:
        """Z along the view's axis, for disparities of any shape; NaN at or beyond infinity."""
        values = self._host_disparity(disparity)
        call, depth = Call(), HOST.empty(values.shape)
        source = call.floats(values, "disparity", values.shape)
        lib.tp_find_depths(self._pointer, source, values.size, call.floats(depth, "", depth.shape))
        return kind_of(disparity)[0].from_host(depth)

    def points_m(self, disparity: Array) -> Array:
        """[height][width][x, y, z] in the rig's frame; NaN where a pixel has no depth."""
        call, frame = Call(), (self.height, self.width)
        source = call.floats(self._host_disparity(disparity), "disparity", frame)
        points = HOST.empty((*frame, 3))
        lib.tp_find_points(self._pointer, source, call.floats(points, "", points.shape))
        return kind_of(disparity)[0].from_host(points)

    def _host_disparity(self, disparity: Array) -> Array:
        if not self.is_metric:
            raise ArgumentError("the rig is rectified, but metres need lenses and poses")
        kind, array = kind_of(disparity)
        return kind.to_host(array)
