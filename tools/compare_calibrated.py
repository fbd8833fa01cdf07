#!/usr/bin/env python3
"""Checks tileproc's metric depth on real, unrectified pairs against OpenCV.

docs/run.md describes the checks. The exit status is 1 if a figure is over its limit.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from comparing import Picture, create_parser, create_sgbm, read, sgbm_pixels
from running import run_program

SEARCH = range(96)
CORNERS = (9, 6)
SQUARE_M = 0.025

Matrix = Any  # OpenCV's stubs type the same array differently from one call to the next.


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    limit: float


@dataclass(frozen=True)
class Lens:
    matrix: Matrix
    distortion: Matrix


@dataclass(frozen=True)
class Pair:
    """A point p of the left camera is at `rotation` p + `translation_m` in the right one."""

    left: Lens
    right: Lens
    rotation: Matrix
    translation_m: Matrix


@dataclass(frozen=True)
class Result:
    depth_m: Picture
    residual_px: float


@dataclass(frozen=True)
class Tileproc:
    program: Path
    backend: str
    work: Path

    def run(self, images: list[Path], *options: str | Path) -> Result:
        out = self.work / "run"
        outputs = ["--outputs", "depth", "--backend", self.backend]
        run_program(self.program, "run", *images, *options, "-o", out, *outputs)
        residual_px = json.loads((out / "report.json").read_text())["residual_px"]["before"]
        depth_m = read(out / "depth.tif", cv2.IMREAD_UNCHANGED)
        return Result(depth_m, np.nan if residual_px is None else residual_px)


def median_percent(values: Picture, truth: Picture) -> float:
    """Over the places where `truth` is known. An unknown value there counts as wrong."""
    errors = np.abs(values / truth - 1)[np.isfinite(truth)]
    return 100 * float(np.median(np.nan_to_num(errors, nan=np.inf)))


def read_euroc_camera(folder: Path) -> tuple[Lens, Matrix]:
    """Returns the lens, and the body's frame from the camera's."""
    file = cv2.FileStorage(str(folder / "sensor.yaml"), cv2.FILE_STORAGE_READ)

    def numbers(node: cv2.FileNode) -> Matrix:
        return np.array([node.at(i).real() for i in range(node.size())])

    fx, fy, cx, cy = numbers(file.getNode("intrinsics"))
    matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    lens = Lens(matrix, numbers(file.getNode("distortion_coefficients")))
    return lens, numbers(file.getNode("T_BS").getNode("data")).reshape(4, 4)


def sgbm_depth_m(pair: Pair, images: list[Picture]) -> Picture:
    """Rectifies and matches, then returns to the left camera's own pixels and axis."""
    height, width = images[0].shape
    left, right = pair.left, pair.right
    lenses = (left.matrix, left.distortion, right.matrix, right.distortion)
    found = cv2.stereoRectify(*lenses, (width, height), pair.rotation, pair.translation_m)
    turns, projections = found[:2], found[2:4]
    rectified = []
    for lens, turn, projection, image in zip(
        (left, right), turns, projections, images, strict=True
    ):
        map_x, map_y = cv2.initUndistortRectifyMap(
            lens.matrix, lens.distortion, turn, projection, (width, height), cv2.CV_32FC1
        )
        rectified.append(cv2.remap(image, map_x, map_y, cv2.INTER_CUBIC))
    matcher = create_sgbm(rectified[0], SEARCH, cv2.STEREO_SGBM_MODE_HH)
    disparity = sgbm_pixels(matcher.compute(rectified[0], rectified[1]), SEARCH)

    rows, columns = np.indices((height, width))
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(projections[0][:, :3]).T
    rays = (rays @ turns[0]).reshape(-1, 3)
    depth_m = -projections[1][0, 3] / np.where(disparity > 0, disparity, np.nan).ravel()
    pixels = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), left.matrix, left.distortion)[0]
    x, y = np.rint(pixels.reshape(-1, 2)).astype(int).T
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    own = np.full((height, width), np.nan)
    own[y[inside], x[inside]] = (depth_m * rays[:, 2])[inside]
    return own


def euroc_figures(tileproc: Tileproc, folder: Path) -> Iterator[Figure]:
    cameras = [folder / "mav0" / name for name in ("cam0", "cam1")]
    images = [min((camera / "data").glob("*.png")) for camera in cameras]
    (left, body_from_left), (right, body_from_right) = map(read_euroc_camera, cameras)
    pose = np.linalg.inv(body_from_right) @ body_from_left
    pair = Pair(left, right, pose[:3, :3].copy(), pose[:3, 3:].copy())
    opencv_m = sgbm_depth_m(pair, [read(image, cv2.IMREAD_GRAYSCALE) for image in images])

    sensors = tileproc.run(images, *(f"--rig={camera}/sensor.yaml" for camera in cameras))
    chain = tileproc.run(images, "--rig", folder / "kalibr_imucam_chain.yaml")
    for name, result in {"sensor.yaml": sensors, "Kalibr chain": chain}.items():
        yield Figure(f"EuRoC, {name}: residual, px", result.residual_px, 0.2)
        yield Figure(f"EuRoC, {name}: against SGBM, %", median_percent(result.depth_m, opencv_m), 2)
    between = median_percent(chain.depth_m, sensors.depth_m)
    yield Figure("EuRoC: one file against the other, %", between, 0.01)


def find_corners(path: Path, half_window: int = 5) -> Matrix:
    image = read(path, cv2.IMREAD_GRAYSCALE)
    is_found, corners = cv2.findChessboardCorners(image, CORNERS)
    if not is_found:
        sys.exit(f"{path}: found no chessboard of {CORNERS[0]}x{CORNERS[1]} corners")
    stop = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.01)
    return cv2.cornerSubPix(image, corners, (half_window, half_window), (-1, -1), stop)


def calibrate(board: Matrix, corners: list[list[Matrix]], size: tuple[int, int]) -> Pair:
    boards = [board] * len(corners[0])
    left, right = (
        cv2.calibrateCamera(boards, own, size, np.eye(3), np.zeros(5))[1:3] for own in corners
    )
    found = cv2.stereoCalibrate(
        boards, corners[0], corners[1], *left, *right, size, flags=cv2.CALIB_USE_INTRINSIC_GUESS
    )
    return Pair(Lens(*found[1:3]), Lens(*found[3:5]), *found[5:7])


def save(pair: Pair, path: Path) -> Path:
    """Under the names that OpenCV's stereo sample uses."""
    file = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for number, lens in enumerate((pair.left, pair.right), start=1):
        file.write(f"M{number}", lens.matrix)
        file.write(f"D{number}", lens.distortion)
    file.write("R", pair.rotation)
    file.write("T", pair.translation_m)
    file.release()
    return path


def corner_depths_m(board: Matrix, corners: Matrix, lens: Lens) -> Picture:
    _, turn, shift_m = cv2.solvePnP(board, corners, lens.matrix, lens.distortion)
    return np.asarray(board @ cv2.Rodrigues(turn)[0][2] + shift_m[2])


def chessboard_figures(tileproc: Tileproc, folder: Path) -> Iterator[Figure]:
    sides = [sorted(folder.glob(f"{side}[0-9]*.jpg")) for side in ("left", "right")]
    corners = [[find_corners(path) for path in paths] for paths in sides]
    points = [(x, y, 0) for y in range(CORNERS[1]) for x in range(CORNERS[0])]
    board = SQUARE_M * np.array(points, np.float32)
    height, width = read(sides[0][0], cv2.IMREAD_GRAYSCALE).shape
    pair = calibrate(board, corners, (width, height))
    truth_m = np.concatenate([corner_depths_m(board, own, pair.left) for own in corners[0]])
    for extension in ("yml", "xml"):
        file = save(pair, tileproc.work / f"stereo.{extension}")
        found_m = []
        for left, right, own in zip(*sides, corners[0], strict=True):
            x, y = np.rint(own.reshape(-1, 2)).astype(int).T
            found_m.append(tileproc.run([left, right], "--rig", file, "--unit", "m").depth_m[y, x])
        error = median_percent(np.concatenate(found_m), truth_m)
        yield Figure(f"chessboards, {file.name}: against the board's pose, %", error, 2)


def main() -> None:
    parser = create_parser(__doc__, "the folder that holds calib/")
    arguments = parser.parse_args()
    checks = {"euroc": euroc_figures, "opencv_chessboard": chessboard_figures}
    folders = {arguments.data / "calib" / name: check for name, check in checks.items()}
    for folder in folders:
        if not folder.is_dir():
            parser.error(f"found no {folder}: give --data")
    print(f"OpenCV {cv2.getVersionString()}\n\n{'':56}{'median':>9}{'limit':>9}")
    has_failed = False
    with tempfile.TemporaryDirectory() as work:
        tileproc = Tileproc(arguments.program, arguments.backend, Path(work))
        for folder, check in folders.items():
            for figure in check(tileproc, folder):
                print(f"{figure.name:56}{figure.value:9.3f}{figure.limit:9g}", flush=True)
                has_failed |= not figure.value <= figure.limit
    if has_failed:
        sys.exit("A figure is over its limit.")


if __name__ == "__main__":
    main()
