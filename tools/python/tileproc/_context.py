"""A rig on a back end: the four stages, and depth."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from . import _jobs
from ._call import Call, whole_numbers
from ._camera import SPECTRUM
from ._errors import ArgumentError
from ._geometry import Motion
from ._handle import Options
from ._kinds import Array
from ._native import ffi, lib
from ._offsets import PlainContext
from ._results import Depth, DepthOutput, StageOutput, Stages
from ._rig import Rig, read_view
from ._settings import Alignment, MatchReport, Range, Settings


class Context(PlainContext):
    """Holds a copy of a rig, and working memory, for any number of calls.

    `views` is always one image for each camera: a list, or one array with cameras first. A call
    returns the `outputs` that are named, and fills the arrays of `out`, by the same names.
    """

    def __init__(self, rig: Rig | None = None, **options: Unpack[Options]) -> None:
        """Without a rig it serves find_offsets() and correlate_chips()."""
        self._sizes: _jobs.Sizes | None = None
        if rig is None:
            super().__init__(None, options)
            return
        if not isinstance(rig, Rig):
            raise TypeError(f"rig is of type {type(rig).__name__}, expected Rig")
        with rig._loaded() as native:
            super().__init__(native, options)
            self._sizes, self._view = _jobs.Sizes.of(native), read_view(native)
        self._range_px = rig.range_px

    def _begin(self) -> tuple[Call, _jobs.Sizes]:
        if self._sizes is None:
            raise ArgumentError("the context was made without a rig")
        return Call(self._gpu), self._sizes

    def recondition(self, rig: Rig) -> None:
        """Takes new levels, gains, white balance and defects from an edited copy of its rig."""
        call = Call()
        self._run(None, lib.tp_context_recondition, ffi.addressof(rig._file(call), "rig"))

    def measure_settings(self, views: Any) -> Settings:
        """The default settings for these images. They serve all scenes of like exposure."""
        call, sizes = self._begin()
        settings = ffi.new("tp_settings *")
        self._run(call, lib.tp_measure_settings, call.views(views, sizes.cameras), settings)
        return Settings._adopt(settings)

    def balance_cameras(
        self,
        views: Any,
        disparity: Array | float,
        *,
        settings: Settings,
        alignment: Alignment | None = None,
        motion: Motion | None = None,
    ) -> Settings:
        """The settings, with the gains that make the cameras agree at the tiles' disparity."""
        call, sizes = self._begin()
        job = ffi.new("tp_job *")
        job.views = call.views(views, sizes.cameras)
        _jobs.set_disparity(job, call, disparity, sizes.grid)
        job.alignment = Alignment._optional(alignment, "alignment")
        job.motion = Motion._optional(motion, "motion")
        balanced = ffi.new("tp_settings *", Settings._expect(settings, "settings")._pointer[0])
        self._run(call, lib.tp_balance_cameras, job, balanced)
        return Settings._adopt(balanced)

    def process(
        self,
        views: Any = None,
        outputs: StageOutput | Iterable[StageOutput] = (),
        *,
        spectra: Array | None = None,
        settings: Settings | None = None,
        disparity: Array | float = 0.0,
        centres: Array | None = None,
        tiles: Array | None = None,
        pairs: Array | None = None,
        radius: int = lib.TP_DEFAULT_RADIUS,
        alignment: Alignment | None = None,
        motion: Motion | None = None,
        out: Mapping[str, Array] | None = None,
    ) -> Stages:
        """Runs the stages that the outputs need, fused: convert, inverse, correlate and texture.

        spectra: those of an earlier call, in place of views; give its tiles and disparity again.
        settings: by default they are measured from the views at every call, which is slower.
        disparity: one for all tiles, or one for each.
        centres: [camera][tile][x, y] in pixels, in place of the disparity.
        tiles: [count][x, y]; by default all.
        pairs: [count][first, second]; by default (0, 1), (0, 2) ... (1, 2) ...
        """
        call, sizes = self._begin()
        job, grid = ffi.new("tp_job *"), sizes.grid
        if views is not None:
            job.views = call.views(views, sizes.cameras)
        elif spectra is not None:
            spectra = call.take(spectra)[1]  # first, since the results are of its kind
        if tiles is not None:
            table = whole_numbers(tiles, "tiles", 2)
            job.tiles, job.tile_count, grid = call.integers(table), len(table), (len(table),)
        _jobs.set_pairs(job, call, pairs, radius)
        shapes = _jobs.stage_shapes(sizes, grid, job.pair_count, job.radius)
        if spectra is not None:
            listed = (sizes.cameras, math.prod(grid), sizes.colours, *SPECTRUM)
            job.spectra = call.floats(spectra, "spectra", shapes["spectra"], listed)
        _jobs.set_disparity(job, call, disparity, grid)
        if centres is not None:
            flat = (sizes.cameras, math.prod(grid), 2)
            job.centres_px = call.floats(centres, "centres", (sizes.cameras, *grid, 2), flat)
        job.settings = Settings._optional(settings, "settings")
        job.alignment = Alignment._optional(alignment, "alignment")
        job.motion = Motion._optional(motion, "motion")
        arrays, pointers = call.outputs(outputs, out, shapes)
        for name, pointer in pointers.items():
            job.outputs[_jobs.output_index(name)] = pointer
        self._run(call, lib.tp_process, job)
        return Stages(**arrays)

    def correlate_cross_spectra(
        self,
        cross_spectra: Array,
        *,
        settings: Settings,
        radius: int = lib.TP_DEFAULT_RADIUS,
        out: Array | None = None,
    ) -> Array:
        """From [...][4][8][8], such as sums over pairs, tiles or scenes, to [...][dy][dx]."""
        call, _ = self._begin()
        array = call.take(cross_spectra)[1]
        leading = tuple(array.shape[: -len(SPECTRUM)])
        source = call.floats(array, "cross_spectra", (*leading, *SPECTRUM))
        result, target = call.output(out, "correlation", (*leading, *_jobs.lag_shape(radius)))
        native = Settings._expect(settings, "settings")._pointer
        self._run(
            call, lib.tp_correlate_cross_spectra, native, source, math.prod(leading), radius, target
        )
        return result

    def match(
        self,
        views: Any,
        outputs: DepthOutput | Iterable[DepthOutput] | None = None,
        *,
        settings: Settings | None = None,
        range_px: tuple[float, float] | Range | None = None,
        align: bool = True,
        quick: bool = False,
        motion: Motion | None = None,
        pairs: Array | None = None,
        radius: int = lib.TP_DEFAULT_RADIUS,
        out: Mapping[str, Array] | None = None,
    ) -> Depth:
        """Measures disparity with every camera, and with it may fuse a texture or correlate.

        outputs: by default those of `out`, or else all but the texture and the correlation.
        range_px: the disparities to search; by default the rig's, or else the scene tells.
        align: measure and remove the rig's small misalignment.
        quick: search at about half the size. Edges are blurred, and small objects lost.
        """
        call, sizes = self._begin()
        scene, report = ffi.new("tp_scene_job *"), ffi.new("tp_match_report *")
        job = ffi.addressof(scene, "match")
        job.views, job.report = call.views(views, sizes.cameras), report
        job.settings = Settings._optional(settings, "settings")
        job.range = _jobs.range_pointer(call, self._range_px if range_px is None else range_px)
        job.keep_misalignment, job.is_quick = not align, bool(quick)
        job.motion = Motion._optional(motion, "motion")
        _jobs.set_pairs(scene, call, pairs, radius)
        names = outputs if outputs is not None else () if out else _jobs.MATCH_FIELDS
        shapes = _jobs.match_shapes(sizes, scene.pair_count, scene.radius)
        arrays, pointers = call.outputs(names, out, shapes)
        for name, pointer in pointers.items():
            field = _jobs.MATCH_FIELDS.get(name)
            setattr(job if field else scene, field or name, pointer)
        result = Depth(self._view, MatchReport._adopt(report), **arrays)
        if scene.texture or scene.correlation:
            scene.report = used = ffi.new("tp_scene_report *")
            self._run(call, lib.tp_process_scene, scene)
            result.settings = Settings._adopt(ffi.new("tp_settings *", used.settings))
        else:
            self._run(call, lib.tp_match, job)
        return result
