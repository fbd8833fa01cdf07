"""What the comparisons with OpenCV share: its matcher's settings, and running tileproc."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from running import SOURCE, add_program_option

BLOCK = 3
SUBPIXELS = 16

Picture = NDArray[Any]


def read(path: Path, flags: int) -> Picture:
    picture = cv2.imread(str(path), flags)
    if picture is None:
        sys.exit(f"{path}: OpenCV cannot read it")
    return picture


def create_sgbm(picture: Picture, search: range, mode: int) -> cv2.StereoSGBM:
    """For pictures with as many channels as this one; `search` has a multiple of 16 steps."""
    samples = BLOCK * BLOCK * (3 if picture.ndim == 3 else 1)
    return cv2.StereoSGBM.create(
        minDisparity=search.start,
        numDisparities=len(search),
        blockSize=BLOCK,
        P1=8 * samples,
        P2=32 * samples,
        disp12MaxDiff=1,
        preFilterCap=63,
        uniquenessRatio=5,
        speckleWindowSize=100,
        speckleRange=2,
        mode=mode,
    )


def sgbm_pixels(disparity: Picture, search: range) -> Picture:
    """From SGBM's sixteenths to pixels, with NaN for unknown."""
    pixels = disparity / SUBPIXELS
    return np.where(pixels < search.start, np.nan, pixels)


def create_parser(description: str | None, data_help: str) -> argparse.ArgumentParser:
    """With the options --data, --program and --backend."""
    data = Path(os.environ.get("TILEPROC_DATA", SOURCE.parent / "shared")) / "data"
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--data", type=Path, default=data, help=data_help)
    add_program_option(parser)
    add("--backend", choices=["auto", "cpu", "cuda"], default="cpu", help="for the public scenes")
    return parser
