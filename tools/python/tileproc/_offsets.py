"""The calls that need no rig."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ._call import Call, whole_numbers
from ._errors import ArgumentError
from ._handle import Handle
from ._kinds import Array, kind_of
from ._layouts import is_packed
from ._native import CData, check, enum_value, ffi, lib
from ._results import OFFSET_WORDS, Offsets
from ._settings import ChipGrid, OffsetSettings, SumMethod

_CHIP_WORDS = len(ffi.typeof("tp_chip").fields)
_DEFAULT_SETTINGS, _DEFAULT_GRID = OffsetSettings(), ChipGrid()


def _lay_chips(job: CData, settings: OffsetSettings, given: ChipGrid) -> Array:
    grid = ffi.new("tp_chip_grid *", given._pointer[0])
    sizes = [(image.width, image.height) for image in (job.reference, job.secondary)]
    check(lib.tp_fit_chip_grid, settings._pointer, *sizes, grid)
    chips = np.empty((grid.count[1], grid.count[0], _CHIP_WORDS), np.int32)
    lib.tp_list_chips(grid, ffi.from_buffer("tp_chip[]", chips))
    chips.flags.writeable = False  # later calls share it
    return chips


def _list_chips(given: Array) -> Array:
    kind, chips = kind_of(given)
    if chips.shape[1:] == (_CHIP_WORDS,) and is_packed(kind, "int32", *kind.layout(chips)):
        return given if kind.gpu is not None else chips
    chips = whole_numbers(chips, "chips", _CHIP_WORDS, 2)
    whole = np.zeros((len(chips), _CHIP_WORDS), np.int32)
    whole[:, : chips.shape[1]] = chips
    return whole


def _bind(
    call: Call,
    _: None,
    inputs: Sequence[Array],
    out: Mapping[str, Array],
    settings: OffsetSettings,
    grid: ChipGrid | None,
) -> tuple[CData, dict[str, Array]]:
    """The arrays of a tp_offsets_job."""
    reference, secondary, chips = inputs
    job, results = ffi.new("tp_offsets_job *"), {}
    job.reference = call.image(reference, "the reference")
    job.secondary = call.image(secondary, "the secondary")
    if grid is None:
        job.chips = call.integers(chips)
    else:
        results["chips"] = chips = _lay_chips(job, settings, grid)
        job.chips = ffi.from_buffer("tp_chip[]", chips)
        call.constants.append("chips")
    shape = tuple(chips.shape[:-1])
    job.chip_count = math.prod(shape)
    words = len(OFFSET_WORDS)
    results["values"], job.offsets = call.output(out.get("values"), "offsets", (*shape, words))
    return job, results


class PlainContext(Handle):
    """The part of Context that works without a rig."""

    def find_offsets(
        self,
        reference: Array,
        secondary: Array,
        chips: ChipGrid | Array = _DEFAULT_GRID,
        *,
        settings: OffsetSettings = _DEFAULT_SETTINGS,
        out: Array | None = None,
    ) -> Offsets:
        """Measures offsets between two real or two complex images, by correlating chips.

        `chips` is a grid, or a list [count][x, y] or [count][x, y, gross x, gross y].
        `out` receives Offsets.values.
        """
        native = OffsetSettings._expect(settings, "settings")._pointer
        grid, listed = (chips, None) if isinstance(chips, ChipGrid) else (None, _list_chips(chips))
        given = {} if out is None else {"values": out}
        call, job, results, _held = self._prepare(
            _bind, None, (reference, secondary, listed), given, settings, grid
        )
        job.settings = native
        self._run(call, lib.tp_find_offsets, job)
        return Offsets(results.get("chips", listed), results["values"])

    def correlate_chips(
        self,
        chips: Array,
        windows: Array,
        *,
        method: SumMethod = "fastest",
        out: Array | None = None,
    ) -> Array:
        """The plain sums of chip(x, y) window(x + u, y + v), at every lag of full overlap.

        Both are [count][y][x], and the result is [count][v][u].
        """
        call, job = Call(self._gpu), ffi.new("tp_sums_job *")
        (_, chips), (_, windows) = call.take(chips), call.take(windows)
        chip, window = tuple(chips.shape), tuple(windows.shape)
        if len(chip) != 3 or len(window) != 3 or chip[1] > window[1] or chip[2] > window[2]:
            raise ArgumentError(
                f"chips and windows have the shapes {chip} and {window}, expected (count, height, "
                "width), with windows no smaller than chips"
            )
        job.count, job.chip_px, job.window_px = chip[0], chip[:0:-1], window[:0:-1]
        job.method = enum_value("tp_sum_method", method, "method")
        job.chips = call.floats(chips, "chips", chip)
        job.windows = call.floats(windows, "windows", (chip[0], *window[1:]))
        lags = (chip[0], window[1] - chip[1] + 1, window[2] - chip[2] + 1)
        sums, job.sums = call.output(out, "sums", lags)
        self._run(call, lib.tp_correlate_chips, job)
        return sums
