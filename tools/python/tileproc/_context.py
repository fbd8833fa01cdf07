"""A rig on a back end: the four stages, and depth."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from . import _jobs
from ._call import Call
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
        self._range = _jobs.range_pointer(rig.range_px)

    def _rig_sizes(self) -> _jobs.Sizes:
        if self._sizes is None:
            raise ArgumentError("the context was made without a rig")
        return self._sizes

    def recondition(self, rig: Rig) -> None:
        """Takes new levels, gains, white balance and defects from an edited copy of its rig."""
        call = Call()
        self._run(None, lib.tp_context_recondition, ffi.addressof(rig._file(call), "rig"))

    def measure_settings(self, views: Any) -> Settings:
        """The default settings for these images. They serve all scenes of like exposure."""
        inputs, sizes = (None,) * 5, self._rig_sizes()
        call, job, _, _held = self._prepare(_jobs.bind_stages, views, inputs, {}, sizes)
        settings = ffi.new("tp_settings *")
        self._run(call, lib.tp_measure_settings, job.views, settings)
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
        common, own = _jobs.split_disparity(disparity)
        inputs, sizes = (None, own, None, None, None), self._rig_sizes()
        call, job, _, _held = self._prepare(_jobs.bind_stages, views, inputs, {}, sizes)
        job.disparity_px = common
        _jobs.set_records(job, None, alignment, motion)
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
        common, own = _jobs.split_disparity(disparity)
        inputs = spectra, own, centres, _jobs.listed(tiles, "tiles"), _jobs.listed(pairs, "pairs")
        options = self._rig_sizes(), _jobs.names_of(outputs), radius
        call, job, arrays, _held = self._prepare(
            _jobs.bind_stages, views, inputs, _jobs.given_outputs(out), *options
        )
        job.disparity_px = common
        _jobs.set_records(job, settings, alignment, motion)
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
        call = Call(self._gpu)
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
        out = _jobs.given_outputs(out)
        names = outputs if outputs is not None else () if out else _jobs.MATCH_FIELDS
        inputs = (_jobs.listed(pairs, "pairs"),)
        call, scene, arrays, _held = self._prepare(
            _jobs.bind_scene, views, inputs, out, self._rig_sizes(), _jobs.names_of(names), radius
        )
        job = ffi.addressof(scene, "match")
        job.report = report = ffi.new("tp_match_report *")
        job.range = _range = self._range if range_px is None else _jobs.range_pointer(range_px)
        _jobs.set_records(job, settings, None, motion)
        job.keep_misalignment, job.is_quick = not align, bool(quick)
        result = Depth(self._view, MatchReport._adopt(report), **arrays)
        if "texture" in arrays or "correlation" in arrays:
            scene.report = used = ffi.new("tp_scene_report *")
            self._run(call, lib.tp_process_scene, scene)
            result.settings = Settings._adopt(ffi.new("tp_settings *", used.settings))
        else:
            self._run(call, lib.tp_match, job)
        return result
