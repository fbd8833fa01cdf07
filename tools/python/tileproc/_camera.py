"""One camera of a rig, to and from its struct."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from ._call import Call, to_host, whole_numbers
from ._errors import ArgumentError
from ._geometry import Lens, Pose
from ._kinds import Array
from ._native import CData, FilePath, c_string, check, ffi, lib, text
from ._pictures import wrap, wrap_image
from ._record import Record, initialiser

SPECTRUM = (4, lib.TP_TILE_STEP, lib.TP_TILE_STEP)
_OFFSET = (len(ffi.typeof("tp_kernel_offset").fields),)
_LEVELS = ("black", "white", "gain", "offset", "curvature")
_TIMES = ("line_time_s", "delay_s", "lag_s")


def set_fields(struct: CData, source: object, *names: str) -> None:
    types = dict(ffi.typeof(struct).fields)
    for name in names:
        setattr(struct, name, initialiser(types[name].type, getattr(source, name), name))


@dataclass(frozen=True, eq=False)
class Kernels:
    """Aberration correction. Node (i, j) lies at ((i - 0.5) pitch, (j - 0.5) pitch)."""

    pitch_px: float
    spectra: Array | None = None
    """[rows][columns][colours][4][8][8]"""
    offsets: Array | None = None
    """[rows][columns][colours][x, y, dx/dx, dx/dy, dy/dx, dy/dy]"""

    @classmethod
    def from_taps(cls, pitch_px: float, taps: Array, offsets: Array | None = None) -> Self:
        """From convolution kernels [rows][columns][colours][side][side], with an odd side."""
        call, taps = Call(), to_host(taps)
        if taps.ndim != 5:
            raise ArgumentError(
                f"taps has the shape {taps.shape}, expected (rows, columns, colours, side, side)"
            )
        rows, columns, colours, side, _ = taps.shape
        given = ffi.new("tp_kernel_taps *", {"pitch_px": pitch_px, "side": side})
        given.rows, given.columns, given.colours = rows, columns, colours
        given.taps = call.floats(taps, "taps", (rows, columns, colours, side, side))
        if offsets is not None:
            given.offsets = call.floats(to_host(offsets), "offsets", taps.shape[:3] + _OFFSET)
        made = ffi.gc(ffi.new("tp_kernels *"), lib.tp_kernels_free)
        check(lib.tp_kernels_from_taps, given, made)
        return cls._read(made, colours)

    @classmethod
    def _read(cls, kernels: CData, colours: int) -> Self:
        def copy(pointer: CData, shape: tuple[int, ...]) -> Array | None:
            nodes = (kernels.rows, kernels.columns, colours)
            return wrap(pointer, np.float32, *nodes, *shape).copy() if pointer else None

        return cls(
            kernels.pitch_px, copy(kernels.spectra, SPECTRUM), copy(kernels.offsets, _OFFSET)
        )

    def _write(self, kernels: CData, colours: int, call: Call) -> None:
        kernels.pitch_px, grid = self.pitch_px, None
        for name, shape in (("spectra", SPECTRUM), ("offsets", _OFFSET)):
            if getattr(self, name) is not None:
                array = to_host(getattr(self, name))
                grid = grid or (*array.shape, 1, 1)[:2]
                expected = (*grid, colours, *shape)
                setattr(kernels, name, call.floats(array, f"a kernel's {name}", expected))
                kernels.rows, kernels.columns = grid


@dataclass(frozen=True, eq=False)
class Conditioning:
    """With a = (reading - black) / flat, counts are gain (a + curvature a^2) + offset."""

    black: Sequence[float] | float = 0
    white: float = 0
    """The reading at which a pixel is saturated; 0 if it is not known."""
    gain: float = 0
    """0 if it is not known."""
    offset: float = 0
    curvature: float = 0
    flat: Array | FilePath | None = None
    """Each pixel's response, near 1. One smaller than the frame is stretched over it."""
    mask: Array | FilePath | None = None
    """0 where the camera sees no scene."""
    defects: Array = ()
    """[count][x, y]"""


@dataclass(frozen=True)
class Deviations(Record, struct="tp_deviations"):
    """Standard deviations of a camera's numbers, from its calibration; 0 for one not solved."""

    focal_px: Sequence[float]
    principal_px: Sequence[float]
    distortion: Sequence[float]
    rotation_rad: Sequence[float]
    position_m: Sequence[float]
    colour_px: Sequence[float]
    blur_px: float


@dataclass(frozen=True, eq=False)
class Camera:
    """A rig's cameras either all have a lens and a pose, or all are rectified, at a position."""

    lens: Lens | None = None
    pose: Pose = field(default_factory=Pose)
    position: Sequence[float] | None = None
    """(u, v), in baselines: it sees the reference pixel (x, y) at (x - u d, y - v d)."""
    kernels: Kernels | FilePath | None = None
    conditioning: Conditioning = field(default_factory=Conditioning)
    size: Sequence[int] | None = None
    """(width, height), of a camera with a lens that differs from its rig."""
    line_time_s: float = 0
    delay_s: float = 0
    lag_s: float = 0
    name: str | None = None
    deviations: Deviations | None = None


def read_defects(conditioning: CData) -> Array:
    count = conditioning.defect_count
    return wrap(conditioning.defects, np.int32, count, 2).copy() if count else ()


def read_camera(file: CData, index: int) -> Camera:
    """Copies it out of a tp_rig_file. Files that it names are read when a context is made."""

    def path(paths: CData) -> Path | None:
        return Path(text(paths[index])).absolute() if paths[index] else None

    def picture(image: CData, paths: CData) -> Array | None:
        return wrap_image(image, image.pixels).copy() if image.pixels else path(paths)

    camera, name = file.rig.cameras[index], file.camera_names[index]
    levels, colours = camera.conditioning, lib.tp_sensor_colours(file.rig.sensor)
    has_lens = camera.lens.model != lib.TP_LENS_NONE
    has_kernels = camera.kernels.spectra or camera.kernels.offsets
    conditioning = Conditioning(
        black=tuple(levels.black),
        flat=picture(levels.flat, file.flat_paths),
        mask=picture(levels.mask, file.mask_paths),
        defects=read_defects(levels),
        **{level: getattr(levels, level) for level in _LEVELS[1:]},
    )
    return Camera(
        lens=Lens._read(camera.lens) if has_lens else None,
        pose=Pose._read(camera.pose) if has_lens else Pose(),
        position=None if has_lens else (camera.u, camera.v),
        kernels=Kernels._read(camera.kernels, colours) if has_kernels else path(file.kernel_paths),
        conditioning=conditioning,
        size=(camera.width, camera.height) if camera.width else None,
        name=text(name) if name else None,
        deviations=Deviations._read(file.deviations[index]),
        **{time: getattr(camera, time) for time in _TIMES},
    )


def write_camera(given: Camera, file: CData, index: int, call: Call) -> None:
    """The numbers alone, into a tp_rig_file."""
    camera = file.rig.cameras[index]
    if not isinstance(given, Camera):
        raise TypeError(f"camera {index} is of type {type(given).__name__}, expected Camera")
    if given.lens is not None and given.position is None:
        camera.lens = Lens._expect(given.lens, "lens")._pointer[0]
        camera.pose = Pose._expect(given.pose, "pose")._exact()._pointer[0]
    elif given.lens is None and given.position is not None:
        camera.u, camera.v = given.position
    else:
        raise ArgumentError(f"camera {index} needs either a lens and a pose, or a position")
    if given.size is not None:
        camera.width, camera.height = given.size
    set_fields(camera, given, *_TIMES)
    set_fields(camera.conditioning, given.conditioning, *_LEVELS)
    defects = whole_numbers(given.conditioning.defects, "defects", 2)
    if len(defects):
        camera.conditioning.defects = call.integers(defects)
        camera.conditioning.defect_count = len(defects)
    if given.deviations is not None:
        file.deviations[index] = Deviations._expect(given.deviations, "deviations")._pointer[0]


def write_attachments(given: Camera, file: CData, index: int, call: Call) -> None:
    """Then its name, kernels, flat and mask, or the paths of their files."""

    def set_text(strings: CData, value: FilePath) -> None:
        strings[index] = string = c_string(value)
        call.held.append(string)

    camera = file.rig.cameras[index]
    if given.name is not None:
        set_text(file.camera_names, given.name)
    if isinstance(given.kernels, Kernels):
        given.kernels._write(camera.kernels, lib.tp_sensor_colours(file.rig.sensor), call)
    elif given.kernels is not None:
        set_text(file.kernel_paths, given.kernels)
    for name, paths in (("flat", file.flat_paths), ("mask", file.mask_paths)):
        picture = getattr(given.conditioning, name)
        if isinstance(picture, str | os.PathLike):
            set_text(paths, picture)
        elif picture is not None:
            packed = np.ascontiguousarray(to_host(picture))
            setattr(camera.conditioning, name, call.image(packed, f"the {name}"))
