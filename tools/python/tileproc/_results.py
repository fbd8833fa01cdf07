"""What the calls return. The arrays are float32, and own their memory; None was not asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from ._errors import ArgumentError
from ._geometry import View
from ._kinds import Array, kind_of
from ._native import ffi, lib
from ._settings import MatchReport, Settings

StageOutput: TypeAlias = Literal[
    "spectra",
    "images",
    "correlation",
    "cross_spectra",
    "texture",
    "weights",
    "texture_tiles",
    "weight_tiles",
]
DepthOutput: TypeAlias = Literal[
    "disparity",
    "confidence",
    "tile_disparity",
    "tile_sigma",
    "tile_strength",
    "tile_foreground",
    "tile_background",
    "texture",
    "correlation",
]


@dataclass(eq=False)
class Stages:
    """A tile is two axes, rows and columns, or one if tiles were listed."""

    spectra: Array = None
    """[camera][tile][colour][4][8][8]"""
    images: Array = None
    """[camera][colour][height][width]"""
    correlation: Array = None
    """[tile][pair][dy][dx]"""
    cross_spectra: Array = None
    """[tile][pair][4][8][8], not yet whitened, so they can be summed."""
    texture: Array = None
    """[colours, then alpha][height][width]"""
    weights: Array = None
    """[camera][height][width]"""
    texture_tiles: Array = None
    """[tile][colours, then alpha][16][16]"""
    weight_tiles: Array = None
    """[tile][camera][16][16]"""


@dataclass(eq=False)
class Depth:
    """Pixels [height][width] and tiles [rows][columns] of the reference view. NaN is unknown."""

    view: View
    report: MatchReport
    settings: Settings | None = None
    """With a texture or a correlation: as used, with the cameras' balance."""
    disparity: Array = None
    confidence: Array = None
    tile_disparity: Array = None
    tile_sigma: Array = None
    tile_strength: Array = None
    tile_foreground: Array = None
    """The nearer of a tile's two surfaces; NaN where it holds only one."""
    tile_background: Array = None
    texture: Array = None
    correlation: Array = None

    @cached_property
    def depth_m(self) -> Array:
        """Each pixel's Z along the reference axis. It needs a rig with lenses."""
        return self.view.depth_m(self._pixel_disparity())

    @cached_property
    def points_m(self) -> Array:
        """[height][width][x, y, z] in the rig's frame. It needs a rig with lenses."""
        return self.view.points_m(self._pixel_disparity())

    def _pixel_disparity(self) -> Array:
        if self.disparity is None:
            raise ArgumentError("metres need the output 'disparity', which was not asked for")
        return self.disparity


OFFSET_WORDS = {name: field.offset // 4 for name, field in ffi.typeof("tp_offset").fields}


class _Column:
    def __set_name__(self, owner: type, name: str) -> None:
        self.word = OFFSET_WORDS[name]

    def __get__(self, offsets: "Offsets | None", owner: type) -> Array:
        return self if offsets is None else offsets.values[..., self.word]


@dataclass(eq=False)
class Offsets:
    """What is at p in the reference is at p + (dx, dy) in the secondary, gross offset included.

    A chip is two axes, the grid's rows and columns, or one if chips were listed.
    """

    chips: Array
    """[chip][x, y, gross x, gross y], int32: each one's first pixel in the reference."""
    values: Array
    """[chip][8], of which the attributes below are views."""

    dx_px = _Column()
    dy_px = _Column()
    peak = _Column()
    snr = _Column()
    variance_x_px2 = _Column()
    variance_y_px2 = _Column()
    covariance_px2 = _Column()

    @property
    def status(self) -> Array:
        """int32 indices into OFFSET_STATUSES."""
        kind, values = kind_of(self.values)
        return values.view(kind.module.int32)[..., OFFSET_WORDS["status"]]

    @property
    def is_good(self) -> Array:
        return self.status == lib.TP_OFFSET_GOOD
