#!/usr/bin/env python3
"""Compares `tileproc calibrate target` with OpenCV on pairs that are left out of the calibration.

docs/calibrate-target.md describes the protocol. The exit status is 1 if tileproc is not the better.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from compare_calibrated import CORNERS, SQUARE_M, Lens, Matrix, Pair, calibrate, find_corners
from comparing import create_parser, read
from running import run_program

HALF_WINDOW = 7
BASELINE_MM, BASELINE_TOLERANCE_MM = 83.2, 0.5
FLAT_BOARD = SQUARE_M * np.array(
    [(x, y, 0) for y in range(CORNERS[1]) for x in range(CORNERS[0])], np.float32
)


@dataclass(frozen=True)
class Calibration:
    pair: Pair
    board: Matrix


# From the numbers of the shots that it may use.
Method = Callable[[list[int]], Calibration]


@dataclass(frozen=True)
class Tileproc:
    program: Path
    sides: list[list[Path]]
    work: Path

    def run(self, shots: list[int], *options: str) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.work))
        for camera, paths in enumerate(self.sides):
            (folder / str(camera)).mkdir()
            for shot in shots:
                (folder / str(camera) / paths[shot].name).symlink_to(paths[shot].resolve())
        board = ["--board", f"{CORNERS[0]}x{CORNERS[1]}", "--square", f"{SQUARE_M}m"]
        run_program(self.program, "calibrate", "target", folder, *board, "-o", folder, *options)
        return folder

    def calibrate(self, shots: list[int], *options: str) -> Calibration:
        folder = self.run(shots, *options)
        cameras = json.loads((folder / "rig.json").read_text())["cameras"]
        lenses = []
        for camera in cameras:
            (fx, fy), (cx, cy) = camera["lens"]["focal_px"], camera["lens"]["principal_px"]
            matrix = np.array([[fx, 0, cx - 0.5], [0, fy, cy - 0.5], [0, 0, 1]])
            lenses.append(Lens(matrix, np.array(camera["lens"]["distortion"])))
        rotation = np.array(cameras[1]["pose"]["rotation"]).T
        translation_m = -rotation @ np.array(cameras[1]["pose"]["position_m"])
        board = np.loadtxt(folder / "board.csv", delimiter=",", skiprows=1)[:, 2:]
        return Calibration(Pair(lenses[0], lenses[1], rotation, translation_m), board)

    def find_corners(self) -> list[list[Matrix]]:
        shots = list(range(len(self.sides[0])))
        table = np.loadtxt(self.run(shots) / "corners.csv", delimiter=",", skiprows=1)
        if len(table) != 2 * len(shots) * len(FLAT_BOARD):
            sys.exit(f"tileproc found {len(table)} corners, expected all of every board's")
        table = table[np.lexsort((table[:, 2], table[:, 3], table[:, 0], table[:, 1]))]
        at_px = (table[:, 4:] - 0.5).astype(np.float32).reshape(2, len(shots), -1, 1, 2)
        return [list(side) for side in at_px]


def calibrate_opencv(
    corners: list[list[Matrix]], shots: list[int], size: tuple[int, int], releases_board: bool
) -> Calibration:
    own = [[side[shot] for shot in shots] for side in corners]
    pair = calibrate(FLAT_BOARD, own, size)
    if not releases_board:
        return Calibration(pair, FLAT_BOARD)
    boards: list[Matrix] = [FLAT_BOARD] * len(shots)
    released = cv2.calibrateCameraRO(boards, own[0], size, CORNERS[0] - 1, np.eye(3), np.zeros(5))
    board = released[5].reshape(-1, 3)
    lenses = (pair.left.matrix, pair.left.distortion, pair.right.matrix, pair.right.distortion)
    found = cv2.stereoCalibrate(
        [board] * len(shots), own[0], own[1], *lenses, size, flags=cv2.CALIB_USE_INTRINSIC_GUESS
    )
    return Calibration(Pair(Lens(*found[1:3]), Lens(*found[3:5]), *found[5:7]), board)


def mean_square_px(pair: Pair, board: Matrix, left: Matrix, right: Matrix) -> float:
    """Of every corner of a shot, at the board's best pose for both cameras."""
    board = board.astype(np.float64)

    def misses(pose: Matrix) -> Matrix:
        points = board @ cv2.Rodrigues(pose[:3])[0].T + pose[3:]
        moved = points @ pair.rotation.T + pair.translation_m.ravel()
        zero = np.zeros(3)
        landed = [
            cv2.projectPoints(own, zero, zero, lens.matrix, lens.distortion)[0].ravel()
            for own, lens in ((points, pair.left), (moved, pair.right))
        ]
        return np.concatenate(landed) - np.concatenate([left.ravel(), right.ravel()])

    start = cv2.solvePnP(FLAT_BOARD, left, pair.left.matrix, pair.left.distortion)[1:3]
    seen = board.mean(axis=0) - FLAT_BOARD.mean(axis=0)
    pose = np.concatenate([start[0].ravel(), start[1].ravel() - cv2.Rodrigues(start[0])[0] @ seen])
    for _ in range(8):
        slopes = [(misses(pose + step) - misses(pose - step)) / 2e-6 for step in 1e-6 * np.eye(6)]
        pose = pose - np.linalg.lstsq(np.array(slopes).T, misses(pose), rcond=None)[0]
    return float(2 * np.mean(misses(pose) ** 2))


def score(name: str, method: Method, corners: list[list[Matrix]]) -> tuple[float, float, float]:
    """The RMS in pixels with a flat board and with the method's own, and the baseline in mm."""
    shots = list(range(len(corners[0])))
    squares = []
    for out in shots:
        found = method([shot for shot in shots if shot != out])
        seen = corners[0][out], corners[1][out]
        squares.append([mean_square_px(found.pair, at, *seen) for at in (FLAT_BOARD, found.board)])
    flat_px, own_px = np.sqrt(np.mean(squares, axis=0))
    baseline_mm = 1000 * float(np.linalg.norm(method(shots).pair.translation_m))
    print(f"{name:44}{flat_px:11.4f}{own_px:11.4f}{baseline_mm:14.2f}", flush=True)
    return flat_px, own_px, baseline_mm


def main() -> None:
    parser = create_parser(__doc__, "the folder that holds calib/")
    arguments = parser.parse_args()
    folder = arguments.data / "calib" / "opencv_chessboard"
    if not folder.is_dir():
        parser.error(f"found no {folder}: give --data")
    sides = [sorted(folder.glob(f"{side}[0-9]*.jpg")) for side in ("left", "right")]
    height, width = read(sides[0][0], cv2.IMREAD_GRAYSCALE).shape
    theirs = [[find_corners(path, HALF_WINDOW) for path in paths] for paths in sides]

    def opencv(corners: list[list[Matrix]], releases_board: bool) -> Method:
        return lambda shots: calibrate_opencv(corners, shots, (width, height), releases_board)

    print(f"OpenCV {cv2.getVersionString()}; RMS in px over {len(sides[0])} pairs left out\n")
    print(f"{'':44}{'flat board':>11}{'own board':>11}{'baseline, mm':>14}")
    with tempfile.TemporaryDirectory() as work:
        tileproc = Tileproc(arguments.program, sides, Path(work))
        ours = tileproc.find_corners()
        plain = score("OpenCV", opencv(theirs, False), theirs)
        released = score("OpenCV, calibrateCameraRO", opencv(theirs, True), theirs)
        score("OpenCV, on tileproc's corners", opencv(ours, False), ours)
        score("OpenCV, calibrateCameraRO, on those", opencv(ours, True), ours)
        score("tileproc --exact-board", lambda at: tileproc.calibrate(at, "--exact-board"), ours)
        flat_px, own_px, baseline_mm = score("tileproc", tileproc.calibrate, ours)
    is_better = flat_px < plain[0] and own_px < released[1]
    if not (is_better and abs(baseline_mm - BASELINE_MM) <= BASELINE_TOLERANCE_MM):
        sys.exit("tileproc is not the better, or its baseline is off.")


if __name__ == "__main__":
    main()
