#!/usr/bin/env python3
"""Scores and times OpenCV's StereoSGBM beside tileproc, on public scenes and a rendered pair.

Both are scored by `tileproc eval`. docs/eval.md describes the data folder and the settings.
"""

import argparse
import json
import math
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from comparing import Picture, create_parser, create_sgbm, read, sgbm_pixels
from running import run_program

MODES = {"SGBM HH": cv2.STEREO_SGBM_MODE_HH, "SGBM 3WAY": cv2.STEREO_SGBM_MODE_SGBM_3WAY}
# Each heading with its key in a row and its decimals.
COLUMNS = {
    "bad-0.5": ("bad_0.5_percent", 2),
    "bad-1.0": ("bad_1.0_percent", 2),
    "bad-2.0": ("bad_2.0_percent", 2),
    "mean px": ("mean_px", 3),
    "median": ("median_px", 3),
    "density": ("density_percent", 1),
    "ms": ("ms", 0),
}

Row = dict[str, Any]


@dataclass(frozen=True)
class Scene:
    name: str
    pair: tuple[Path, Path]
    search: range  # SGBM's: a multiple of 16 disparities
    truth: list[str | Path]  # for `tileproc eval`
    runs: dict[str, list[str | Path]]  # for `tileproc run`, by the name of its row
    pair_baselines: int = 1  # the pair's length, in the truth's unit


def search_up_to(disparities: int) -> range:
    return range(16 * math.ceil(disparities / 16))


def scaled_truth(file: Path, counts_per_px: int, folder: Path) -> list[str | Path]:
    return [file, "--truth-scale", str(counts_per_px), "--mask", folder / "scored.png"]


def stereo_scene(folder: Path) -> Scene:
    if (folder / "calib.txt").exists():
        ndisp = re.search(r"ndisp\s*=\s*(\d+)", (folder / "calib.txt").read_text())
        if not ndisp:
            sys.exit(f"{folder / 'calib.txt'}: found no line 'ndisp=...'")
        pair = (folder / "im0.png", folder / "im1.png")
        search = search_up_to(int(ndisp[1]))
        return Scene(folder.name, pair, search, [folder], {"tileproc": [folder]})
    if (folder / "disp2.pgm").exists():
        pair = (folder / "im2.ppm", folder / "im6.ppm")
        truth = scaled_truth(folder / "disp2.pgm", 8, folder)
        return Scene(folder.name, pair, range(32), truth, {"tileproc": [folder]})
    for file in folder.glob("disp_occ_0/*.png"):
        pair = (folder / "image_2" / file.name, folder / "image_3" / file.name)
        truth = scaled_truth(file, 256, folder)
        return Scene(folder.name, pair, range(128), truth, {"tileproc": [*pair]})
    sys.exit(f"{folder}: expected a Middlebury 2001 or 2014 scene, or a KITTI 2015 frame")


def placed(views: dict[Path, tuple[float, float]]) -> list[str | Path]:
    return [*views, "--positions", " ".join(f"{u},{v}" for u, v in views.values())]


def teddy(folder: Path) -> Scene:
    views = placed({folder / f"im{i}.ppm": ((i - 2) / 4, 0) for i in range(9)})
    pair = (folder / "im2.ppm", folder / "im6.ppm")
    truth = scaled_truth(folder / "disp2.pgm", 4, folder)
    return Scene("teddy", pair, range(64), truth, {"tileproc, 9 views": views})


def cotton(folder: Path) -> Scene:
    def view(u: int, v: int) -> Path:
        return folder / f"input_Cam{9 * (v + 4) + u + 4:03}.png"

    def grid(*steps: int) -> list[str | Path]:
        return placed({view(u, v): (u, v) for v in steps for u in steps})

    truth: list[str | Path] = [folder / "gt_disp_lowres.pfm", "--mask", folder / "scored.png"]
    runs = {"tileproc, 16 views": grid(-3, -1, 1, 3), "tileproc, wide quad": grid(-3, 3)}
    return Scene("cotton", (view(0, 0), view(4, 0)), range(-8, 8), truth, runs, pair_baselines=4)


def time_sgbm(
    pair: list[Picture], search: range, mode: int, repeats: int
) -> tuple[Picture, list[float]]:
    """Returns the disparity in sixteenths of a pixel, and each call's time in ms."""
    matcher = create_sgbm(pair[0], search, mode)
    times_ms = []
    for _ in range(repeats):
        start = time.perf_counter()
        disparity = matcher.compute(pair[0], pair[1])
        times_ms.append(1e3 * (time.perf_counter() - start))
    return disparity, times_ms


@dataclass(frozen=True)
class Comparison:
    program: Path
    backend: str
    threads: int
    repeats: int
    work: Path

    def tileproc(self, *arguments: str | Path) -> str:
        return run_program(self.program, *arguments, "--threads", self.threads)

    def score(self, scene: Scene, method: str, result: Path, ms: float) -> Row:
        scale = str(scene.pair_baselines)
        scores = json.loads(self.tileproc("eval", result, *scene.truth, "--scale", scale, "--json"))
        return {"scene": scene.name, "method": method, **scores, "ms": ms}

    def sgbm_row(self, scene: Scene, method: str) -> Row:
        # Without the padding, the columns that the search runs out of would get no value.
        left, right = scene.search.stop, max(0, -scene.search.start)
        pair = [
            cv2.copyMakeBorder(
                read(path, cv2.IMREAD_COLOR), 0, 0, left, right, cv2.BORDER_REPLICATE
            )
            for path in scene.pair
        ]
        padded, times_ms = time_sgbm(pair, scene.search, MODES[method], self.repeats)
        pixels = sgbm_pixels(padded[:, left : padded.shape[1] - right], scene.search)
        disparity = pixels / scene.pair_baselines
        result = self.work / "sgbm.pfm"
        cv2.imwrite(str(result), disparity.astype(np.float32))
        return self.score(scene, method, result, min(times_ms))

    def tileproc_row(self, scene: Scene, method: str) -> Row:
        result = self.work / "run"
        options = ["--outputs", "disparity", "--backend", self.backend]
        times_ms = []
        for _ in range(self.repeats):
            self.tileproc("run", *scene.runs[method], "-o", result, *options)
            stages = json.loads((result / "report.json").read_text())["times_ms"]
            times_ms.append(stages["settings"] + stages["match"])
        return self.score(scene, method, result, min(times_ms))

    def rows(self, scene: Scene) -> Iterator[Row]:
        yield from (self.sgbm_row(scene, method) for method in MODES)
        yield from (self.tileproc_row(scene, method) for method in scene.runs)

    def speed(self) -> dict[str, float]:
        """Median times on the CPU for the pair that `bench pair.depth` renders."""
        folder = self.work / "pair"
        self.tileproc("synth", "pair", "-o", folder)
        pair = [read(folder / f"view-{i}.tif", cv2.IMREAD_GRAYSCALE) for i in range(2)]
        # The first call warms up, as it does in `bench`.
        _, times_ms = time_sgbm(pair, range(256), MODES["SGBM 3WAY"], 1 + self.repeats)
        options = ["--backend", "cpu", "--repeat", str(self.repeats), "--json"]
        bench = json.loads(self.tileproc("bench", "pair.depth", *options))
        return {
            "SGBM 3WAY": statistics.median(times_ms[1:]),
            "tileproc": bench["median_ms"]["pair.depth"],
        }


def mean_rows(rows: list[Row]) -> Iterator[Row]:
    for method in dict.fromkeys(row["method"] for row in rows):
        own = [row for row in rows if row["method"] == method]
        means = {
            key: statistics.mean(figure(row, key) for row in own) for key, _ in COLUMNS.values()
        }
        yield {"scene": "mean, stereo", "method": method, **means}


def figure(row: Row, key: str) -> float:
    return math.nan if row[key] is None else float(row[key])


def accuracy_rows(comparison: Comparison, data: Path) -> Iterator[Row]:
    stereo: list[Row] = []
    for folder in sorted(path for path in (data / "stereo").iterdir() if path.is_dir()):
        rows = list(comparison.rows(stereo_scene(folder)))
        stereo += rows
        yield from rows
    yield from mean_rows(stereo)
    for name, describe in {"teddy": teddy, "cotton": cotton}.items():
        if (data / "multiview" / name).is_dir():
            yield from comparison.rows(describe(data / "multiview" / name))


def print_accuracy(comparison: Comparison, data: Path) -> None:
    print(f"\n{'scene':18}{'method':20}" + "".join(f"{heading:>9}" for heading in COLUMNS))
    for row in accuracy_rows(comparison, data):
        cells = "".join(f"{figure(row, key):9.{places}f}" for key, places in COLUMNS.values())
        print(f"{row['scene']:18}{row['method']:20}{cells}", flush=True)


def print_speed(comparison: Comparison) -> None:
    print("\npair, 2592x1936 with 256 disparities, on the CPU", flush=True)
    for method, ms in comparison.speed().items():
        print(f"{method:18}{ms:9.0f} ms")


def parse_arguments() -> argparse.Namespace:
    cores = len(os.sched_getaffinity(0))
    parser = create_parser(__doc__, "the folder that holds stereo/ and multiview/")
    add = parser.add_argument
    add("--threads", type=int, default=cores, help="of both programs")
    add("--repeat", type=int, default=5, help="timed calls of each")
    add("--only", choices=["accuracy", "speed"], help="leave out the other part")
    arguments = parser.parse_args()
    if min(arguments.threads, arguments.repeat) < 1:
        parser.error("--threads and --repeat must be 1 or more")
    if arguments.only != "speed" and not (arguments.data / "stereo").is_dir():
        parser.error(f"found no {arguments.data / 'stereo'}: give --data, or --only speed")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    cv2.setNumThreads(arguments.threads)
    print(f"OpenCV {cv2.getVersionString()}, {arguments.threads} threads")
    with tempfile.TemporaryDirectory() as work:
        comparison = Comparison(
            arguments.program,
            arguments.backend,
            arguments.threads,
            arguments.repeat,
            Path(work),
        )
        if arguments.only != "speed":
            print_accuracy(comparison, arguments.data)
        if arguments.only != "accuracy":
            print_speed(comparison)


if __name__ == "__main__":
    main()
