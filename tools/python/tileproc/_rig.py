"""Rigs: made in code, read from files, fitted to images and saved."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from ._call import Call, list_views
from ._camera import Camera, read_camera, read_defects, set_fields, write_attachments, write_camera
from ._errors import ArgumentError
from ._geometry import LensModel, View
from ._kinds import kind_of
from ._native import CData, FilePath, c_string, check, enum_value, ffi, lib, text
from ._pictures import Picture, Sensor, sensor_name

Reference: TypeAlias = int | Literal["centre"]


def read_reference(reference: int) -> Reference:
    return "centre" if reference == lib.TP_REFERENCE_CENTRE else reference


def read_view(rig: CData) -> View:
    native = ffi.new("tp_view *")
    check(lib.tp_rig_view, rig, native)
    view, count = View._adopt(native), rig.camera_count
    vars(view).update(positions=view.positions[:count], is_resampled=view.is_resampled[:count])
    return view


@dataclass(frozen=True, eq=False)
class Rig:
    """1 to 16 cameras. dataclasses.replace() edits it."""

    cameras: Sequence[Camera]
    size: Sequence[int] | None = None
    """(width, height). None leaves it to fitted()."""
    sensor: Sensor | None = None
    """A mosaic is named after its top-left 2x2 pixels. None is mono, until fitted()."""
    reference: Reference | None = None
    """Whose view the results are in. None is the origin of rectified cameras' positions; with
    lenses it is camera 0 of a pair, and the centre of more."""
    white_balance: Sequence[float] = (0, 0, 0)
    baseline_m: float = 0
    """The length that disparity is measured for; 0 for the shortest baseline."""
    range_px: tuple[float, float] | None = None
    """The disparities to search, where the calibration's files bound them."""
    notes: Sequence[str] = ()
    """What those files lack or leave open."""

    @classmethod
    def rectified(
        cls,
        positions: Sequence[Sequence[float]] = ((0, 0), (1, 0)),
        size: Sequence[int] | None = None,
        sensor: Sensor | None = None,
    ) -> Self:
        """Cameras at (u, v) baselines right of and below the reference view: by default a pair."""
        return cls([Camera(position=position) for position in positions], size, sensor)

    @classmethod
    def load(
        cls,
        *paths: FilePath,
        cameras: Sequence[int] = (),
        rectified: bool = False,
        unit_m: float = 0,
        baseline_m: float = 0,
        size: Sequence[int] | None = None,
        lens: LensModel = "none",
        sensor: Sensor | None = None,
        elphel_prefix: Literal["main", "aux"] | None = None,
    ) -> Self:
        """Reads rig.json or another tool's calibration, with the options of `rig import`."""
        if len(cameras) > lib.TP_MAX_CAMERAS:
            raise ArgumentError(f"{len(cameras)} cameras, expected at most {lib.TP_MAX_CAMERAS}")
        options = ffi.new("tp_import_options *", {"cameras": list(cameras)})
        options.camera_count, options.rectified = len(cameras), bool(rectified)
        options.unit_m, options.baseline_m = unit_m, baseline_m
        options.width, options.height = (0, 0) if size is None else size
        options.lens = enum_value("tp_lens_model", lens, "lens")
        options.has_sensor = sensor is not None
        options.sensor = enum_value("tp_sensor", sensor or "mono", "sensor")
        options.elphel_prefix = prefix = c_string(elphel_prefix) if elphel_prefix else ffi.NULL
        rig = cls._import(paths, options)
        del prefix
        return rig

    @classmethod
    def _import(cls, paths: Sequence[FilePath], options: CData) -> Self:
        names, report = [c_string(path) for path in paths], ffi.new("tp_import_report *")
        file = ffi.gc(ffi.new("tp_rig_file *"), lib.tp_rig_file_free)
        check(lib.tp_import_rig, names, len(names), options, file, report)
        rig = file.rig
        return cls(
            cameras=[read_camera(file, index) for index in range(rig.camera_count)],
            size=(rig.width, rig.height) if rig.width else None,
            sensor=None if file.lacks_sensor else sensor_name(rig.sensor),
            reference=read_reference(lib.tp_default_reference(rig.camera_count)),
            white_balance=tuple(rig.white_balance),
            baseline_m=rig.baseline_m,
            range_px=(report.range.min_px, report.range.max_px) if report.has_range else None,
            notes=tuple(text(note) for note in report.notes[0 : report.note_count]),
        )

    def save(self, path: FilePath) -> None:
        """Writes rig.json, with files beside it for the kernels, flats and masks in memory.

        It replaces only a file that tileproc wrote, and that has not been changed since.
        """
        call, target, folder = Call(), Path(path), ffi.new("tp_folder **")
        file = self._file(call, with_attachments=True)
        if self.size is not None:
            check(lib.tp_rig_check, ffi.addressof(file, "rig"))
        check(lib.tp_folder_open, c_string(target.parent), folder)
        try:
            lib.tp_folder_mark_files(folder[0])
            check(lib.tp_write_rig_with_files, folder[0], c_string(target.name), file)
            check(lib.tp_folder_commit, folder[0])
        finally:
            lib.tp_folder_close(folder[0])

    @property
    def view(self) -> View:
        """The reference view: its frame, and for cameras with lenses its lens and baseline."""
        call = Call()
        return read_view(self._place(self._file(call)))

    def fitted(self, views: Any, *, repair: bool = True) -> Self:
        """The rig that `tileproc run` uses for these images, which it checks too.

        They give what the rig lacks: the size, the sensor, the white level, a mosaic's white
        balance and, with `repair`, the hot and dead pixels. A Picture's own levels come first.
        """
        views = list_views(views)
        pictures = {i: view for i, view in enumerate(views) if isinstance(view, Picture)}
        sensor = self._told_sensor(pictures)
        is_mosaic = sensor not in (None, "mono", "rgb")
        arrays = [kind_of(view) for view in views]
        is_read = is_mosaic or any(kind.describe(a.dtype)[0] != "uint8" for kind, a in arrays)
        call = Call(None if is_read else next((kind.gpu for kind, _ in arrays), None))
        reachable = [a if kind.gpu == call.gpu else kind.to_host(a) for kind, a in arrays]
        file = replace(self, sensor=sensor)._file(call)
        images = call.views(reachable, len(self.cameras))
        if sensor is None and call.gpu is None and lib.tp_looks_like_mosaic(images):
            message = "the first view looks like a Bayer mosaic, but is taken as grey: give sensor"
            warnings.warn(message, stacklevel=2)
        rig = ffi.addressof(file, "rig")
        _check_images(rig, images)
        by_channels = lib.TP_SENSOR_RGB if images[0].channels == 3 else lib.TP_SENSOR_MONO
        check(lib.tp_rig_file_complete, file, images, by_channels, True)
        _take_levels(rig, pictures)
        estimates = ffi.gc(ffi.new("tp_estimates *"), lib.tp_estimates_free)
        check(lib.tp_estimate_conditioning, rig, images, bool(repair), estimates)
        return replace(
            self,
            cameras=[_fitted_camera(own, rig.cameras[i]) for i, own in enumerate(self.cameras)],
            size=(rig.width, rig.height),
            sensor=sensor_name(rig.sensor),
            white_balance=tuple(rig.white_balance),
        )

    def _told_sensor(self, pictures: dict[int, Picture]) -> Sensor | None:
        told = {picture.mosaic for picture in pictures.values()} - {"mono"}
        if self.sensor is not None:
            told.add(sensor_name(enum_value("tp_sensor", self.sensor, "sensor")))
        if len(told) > 1:
            raise ArgumentError(f"the rig and the pictures give the sensors {sorted(told)}")
        return told.pop() if told else None

    def _file(self, call: Call, *, with_attachments: bool = False) -> CData:
        """A tp_rig_file, which borrows from `call`."""
        count = len(self.cameras)
        if not 1 <= count <= lib.TP_MAX_CAMERAS:
            raise ArgumentError(f"the rig has {count} cameras, expected 1 to {lib.TP_MAX_CAMERAS}")
        file = ffi.new("tp_rig_file *", {"lacks_sensor": self.sensor is None})
        call.held.append(file)
        rig = file.rig
        rig.camera_count = count
        rig.width, rig.height = (0, 0) if self.size is None else self.size
        rig.sensor = enum_value("tp_sensor", self.sensor or "mono", "sensor")
        set_fields(rig, self, "white_balance", "baseline_m")
        for index, camera in enumerate(self.cameras):
            write_camera(camera, file, index, call)
            if with_attachments:
                write_attachments(camera, file, index, call)
        return file

    def _place(self, file: CData) -> CData:
        """The file's tp_rig, seen from the reference view."""
        if self.size is None:
            raise ArgumentError("the rig has no size: give it one, or use rig.fitted(views)")
        rig, reference = ffi.addressof(file, "rig"), self.reference
        if isinstance(reference, str):
            if reference not in ("centre", "center"):
                raise ArgumentError(f"reference is {reference!r}, expected a camera or 'centre'")
            reference = lib.TP_REFERENCE_CENTRE
        elif reference is None and lib.tp_rig_is_calibrated(rig):
            reference = lib.tp_default_reference(rig.camera_count)
        elif reference is not None and reference < 0:
            raise ArgumentError(f"reference is {reference}, expected a camera from 0, or 'centre'")
        if reference is not None:
            check(lib.tp_rig_set_reference, rig, reference)
        return rig

    @contextmanager
    def _loaded(self) -> Iterator[CData]:
        """The whole tp_rig, with the files that it names read in."""
        call = Call()
        file = self._file(call, with_attachments=True)
        rig = self._place(file)
        try:
            check(lib.tp_rig_file_complete, file, ffi.NULL, lib.TP_SENSOR_MONO, True)
            yield rig
        finally:
            _free_what_was_read(file)


def _free_what_was_read(file: CData) -> None:
    read = ffi.new("tp_rig_file *")
    for index, (camera, copy) in enumerate(zip(file.rig.cameras, read.rig.cameras, strict=True)):
        if file.kernel_paths[index]:
            copy.kernels = camera.kernels
        if file.flat_paths[index]:
            copy.conditioning.flat = camera.conditioning.flat
        if file.mask_paths[index]:
            copy.conditioning.mask = camera.conditioning.mask
    lib.tp_rig_file_free(read)


def _check_images(rig: CData, images: CData) -> None:
    for index, image in enumerate(images):
        camera = rig.cameras[index]
        try:
            check(lib.tp_check_pixels, images + index)
        except ArgumentError as reason:
            raise ArgumentError(f"camera {index}: {reason}") from None
        lacks_size = lib.tp_rig_is_calibrated(rig) and not rig.width and not camera.width
        lens = ffi.addressof(camera, "lens")
        if lacks_size and not lib.tp_lens_suits_frame(lens, image.width, image.height):
            x, y = lens.principal_px
            raise ArgumentError(
                f"camera {index}: the image is {image.width}x{image.height}, but the principal "
                f"point suggests about {2 * x:.0f}x{2 * y:.0f}; if it is right, give the rig's size"
            )


def _take_levels(rig: CData, pictures: dict[int, Picture]) -> None:
    for index, picture in reversed(pictures.items()):
        raw = ffi.new("tp_raw_info *")
        set_fields(raw[0], picture, "mosaic", "black", "white")
        lib.tp_take_raw_levels(raw, ffi.addressof(rig.cameras[index], "conditioning"))
        if picture.white_balance[0] > 0 and rig.sensor != lib.TP_SENSOR_MONO:
            rig.white_balance = picture.white_balance


def _fitted_camera(given: Camera, camera: CData) -> Camera:
    levels = camera.conditioning
    conditioning = replace(
        given.conditioning,
        black=tuple(levels.black),
        white=levels.white,
        defects=read_defects(levels),
    )
    size = (camera.width, camera.height) if camera.width else None
    return replace(given, conditioning=conditioning, size=size)


def rig_for(views: Sequence[Any], rig: Rig | FilePath | None, sensor: Sensor | None) -> Rig:
    """A rig as it is, a calibration read for these images, or by default a rectified pair."""
    if not views:
        raise ArgumentError("found no views, expected one for each camera")
    if isinstance(rig, str | os.PathLike):
        kind, first = kind_of(views[0])
        call = Call(kind.gpu)
        image = call.image(first, "a view")
        frame = {"has_images": True, "width": image["width"], "height": image["height"]}
        rig = Rig._import([rig], ffi.new("tp_import_options *", frame))
    elif rig is None:
        if len(views) != 2:
            raise ArgumentError(f"found {len(views)} views, expected a pair, or else a rig")
        rig = Rig.rectified()
    elif not isinstance(rig, Rig):
        raise TypeError(f"rig is of type {type(rig).__name__}, expected a Rig or a path")
    return rig if sensor is None else replace(rig, sensor=sensor)
