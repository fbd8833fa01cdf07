"""The constants of the stages and of the offsets, and what a match measures besides disparity.

Each has the fields of its C struct, whose header explains them. dataclasses.replace() edits one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ._native import enum_names, lib
from ._record import Record


@dataclass(frozen=True)
class Balance(Record, struct="tp_balance"):
    """Turns one camera's counts into gain times counts plus offset, for each colour."""

    gain: Sequence[float] | float
    offset: Sequence[float] | float


@dataclass(frozen=True)
class Settings(Record, struct="tp_settings"):
    """From Context.measure_settings(). Triples are red, green, blue; mono uses the first."""

    noise: float
    contrast: float
    demosaic: bool
    image_variance: Sequence[float] | float
    correlate_luma: bool
    correlation_weights: Sequence[float] | float
    red_blue_variance: float
    remove_mean: bool
    fat_zero: float
    correlation_variance: float
    texture_weights: Sequence[float] | float
    diff_sigma: float
    shot_floor: float
    unit_baseline: float
    remove_dust: bool
    is_balanced: bool
    balance: Sequence[Balance]


@dataclass(frozen=True)
class CameraAlignment(Record, struct="tp_camera_alignment"):
    """In pixels: coefficients of 1, X, Y, X^2, X Y and Y^2, where X and Y run from -1 to 1."""

    x: Sequence[float]
    y: Sequence[float]


@dataclass(frozen=True)
class Alignment(Record, struct="tp_alignment"):
    """How far from its expected place each camera sees a point."""

    cameras: Sequence[CameraAlignment]


@dataclass(frozen=True)
class Range(Record, struct="tp_range"):
    min_px: float
    max_px: float


@dataclass(frozen=True)
class MatchReport(Record, struct="tp_match_report"):
    searched: Range
    outside_share: float
    """Of the frame: what clearly matches outside a given range, and so is unknown."""
    alignment: Alignment
    """As measured and removed; pass it on to Context.process()."""
    residual_before_px: float
    residual_after_px: float


SumMethod = Literal["fastest", "direct", "fft"]
_DEFAULT = lib.tp_default_offset_settings()


@dataclass(frozen=True)
class OffsetSettings(Record, struct="tp_offset_settings"):
    """Pairs are x, then y, and one number stands for both."""

    chip_px: Sequence[int] | int = tuple(_DEFAULT.chip_px)
    search_px: Sequence[int] | int = tuple(_DEFAULT.search_px)
    method: SumMethod = _DEFAULT.method
    oversampling: int = _DEFAULT.oversampling
    is_one_stage: bool = _DEFAULT.is_one_stage
    deramp: Literal["shared", "each", "given", "amplitude"] = _DEFAULT.deramp
    ramp_rad_px: Sequence[float] = tuple(_DEFAULT.ramp_rad_px)
    zoom_side: int = _DEFAULT.zoom_side
    zoom_factor: int = _DEFAULT.zoom_factor
    zoom: Literal["polynomial", "fourier", "sinc"] = _DEFAULT.zoom
    snr_radius: int = _DEFAULT.snr_radius
    min_snr: float = _DEFAULT.min_snr
    min_peak: float = _DEFAULT.min_peak
    max_variance_px2: float = _DEFAULT.max_variance_px2


@dataclass(frozen=True)
class ChipGrid(Record, struct="tp_chip_grid"):
    """Pairs are x, then y. By default it has every chip that fits, side by side."""

    step: Sequence[int] | int = 0
    count: Sequence[int] | int = 0
    gross: Sequence[int] = (0, 0)
    start: Sequence[int] | int = 0
    has_start: bool = False
    """Set by any other start than (0, 0)."""

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self)["has_start"] |= self.start != (0, 0)


OFFSET_STATUSES = tuple(enum_names("tp_offset_status").values())
"""What the numbers of Offsets.status stand for."""
