"""Multi-camera stereo on NumPy, PyTorch and CuPy arrays. docs/python.md is the manual."""

from . import _native
from ._alignment import Aligned, Region, align_rig
from ._camera import Camera, Conditioning, Deviations, Kernels
from ._context import Context
from ._errors import (
    ArgumentError,
    DeviceError,
    Error,
    FileError,
    FitError,
    FormatError,
    OutOfMemoryError,
)
from ._geometry import Lens, Motion, Pose, View
from ._handle import Options, device_count
from ._kinds import Array
from ._pictures import Picture, Sensor, read_picture
from ._results import Depth, DepthOutput, Offsets, StageOutput, Stages
from ._rig import Rig
from ._settings import (
    OFFSET_STATUSES,
    Alignment,
    Balance,
    CameraAlignment,
    ChipGrid,
    MatchReport,
    OffsetSettings,
    Range,
    Settings,
)
from ._shortcuts import depth, find_offsets

__version__: str = _native.text(_native.lib.tp_version())
__all__ = [
    "OFFSET_STATUSES",
    "Aligned",
    "Alignment",
    "ArgumentError",
    "Array",
    "Balance",
    "Camera",
    "CameraAlignment",
    "ChipGrid",
    "Conditioning",
    "Context",
    "Depth",
    "DepthOutput",
    "Deviations",
    "DeviceError",
    "Error",
    "FileError",
    "FitError",
    "FormatError",
    "Kernels",
    "Lens",
    "MatchReport",
    "Motion",
    "OffsetSettings",
    "Offsets",
    "Options",
    "OutOfMemoryError",
    "Picture",
    "Pose",
    "Range",
    "Region",
    "Rig",
    "Sensor",
    "Settings",
    "StageOutput",
    "Stages",
    "View",
    "align_rig",
    "depth",
    "device_count",
    "find_offsets",
    "read_picture",
]
