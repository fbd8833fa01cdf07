#!/usr/bin/env python3
"""Exports rigs, and has OpenCV project points with what it reads from the files."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from comparing import Picture, create_parser
from running import run_program

WIDTH, HEIGHT = 2592, 1936
LENSES: dict[str, dict[str, Any]] = {
    "pinhole": {"distortion": [-0.2, 0.05, 1e-3, -2e-3, 0.01, 0.02, 0.01, 3e-3, 1e-3, 0, 2e-3]},
    "fisheye": {"model": "fisheye", "distortion": [0.03, -0.01, 0.002, -0.001]},
    "elphel": {"model": "elphel", "radius_px": 1296, "distortion": [0.004, -0.028, 0.002]},
    "skewed": {"distortion": [-0.1], "skew_px": 0.2},
}


def project(lens: dict[str, Any], points: Picture) -> Picture:
    """As docs/conventions.md defines it, less the sensor's tilt."""
    k = np.pad(lens["distortion"], (0, 12))
    x, y = points[:, 0] / points[:, 2], points[:, 1] / points[:, 2]
    r = np.hypot(x, y)
    if lens["model"] == "fisheye":
        angle = np.arctan(r)
        gain = angle / r * (1 + sum(k[j] * angle ** (2 * j + 2) for j in range(4)))
        x, y = gain * x, gain * y
    elif lens["model"] == "elphel":
        rho = r * lens["focal_px"] / lens["radius_px"]
        gain = 1 + (rho[:, None] ** np.arange(1, 8) - 1) @ k[:7]
        x, y = gain * x, gain * y
    else:
        s = r * r
        gain = np.polyval([k[4], k[1], k[0], 1], s) / np.polyval([k[7], k[6], k[5], 1], s)
        x, y = (
            gain * x + 2 * k[2] * x * y + k[3] * (s + 2 * x * x) + s * (k[8] + s * k[9]),
            gain * y + 2 * k[3] * x * y + k[2] * (s + 2 * y * y) + s * (k[10] + s * k[11]),
        )
    scaled = np.c_[lens["focal_px"] * x + lens.get("skew_px", 0) * y, lens["focal_px"] * y]
    return np.asarray(scaled + lens["principal_px"])


def describe_rig(lens: dict[str, Any], random: np.random.Generator) -> dict[str, Any]:
    cameras = [
        {
            "lens": {"model": "pinhole", "focal_px": 2550 + i, "principal_px": [1290 + i, 970]}
            | lens,
            "pose": {
                "position_m": random.uniform(-0.2, 0.2, 3).tolist(),
                "rotation_vector_rad": random.uniform(-0.05, 0.05, 3).tolist(),
            },
        }
        for i in range(4)
    ]
    frame = {"width": WIDTH, "height": HEIGHT, "sensor": "mono"}
    return {"format": "tileproc-rig", "version": 1, "cameras": cameras} | frame


def in_camera(camera: dict[str, Any], points: Picture) -> Picture:
    rotation = cv2.Rodrigues(np.array(camera["pose"]["rotation_vector_rad"]))[0]
    return np.asarray((points - camera["pose"]["position_m"]) @ rotation)


def opencv_pixels(storage: cv2.FileStorage, number: int, points: Picture) -> Picture:
    """The points are in the first camera's frame."""
    turn, shift = np.zeros((3, 1)), np.zeros((3, 1))
    if number > 1:
        suffix = "" if number == 2 else f"1_{number}"
        turn = np.asarray(cv2.Rodrigues(storage.getNode(f"R{suffix}").mat())[0])
        shift = np.asarray(storage.getNode(f"T{suffix}").mat())
    lens = storage.getNode(f"M{number}").mat(), storage.getNode(f"D{number}").mat()
    if storage.getNode(f"distortion_model{number}").string() == "fisheye":
        return cv2.fisheye.projectPoints(points[None], turn, shift, *lens)[0].reshape(-1, 2)
    return cv2.projectPoints(points, turn, shift, *lens)[0].reshape(-1, 2)


def compare(program: Path, rig: dict[str, Any], points: Picture) -> tuple[float, float]:
    """The error that tileproc states, and the largest that is found."""
    with tempfile.TemporaryDirectory() as folder:
        source, exported = Path(folder, "rig.json"), Path(folder, "rig.yml")
        source.write_text(json.dumps(rig))
        command = [str(program), "rig", "export", str(source), "-o", str(exported)]
        messages = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        storage = cv2.FileStorage(str(exported), cv2.FILE_STORAGE_READ)
    errors = []
    for number, camera in enumerate(rig["cameras"], 1):
        own = project(camera["lens"], in_camera(camera, points))
        theirs = opencv_pixels(storage, number, in_camera(rig["cameras"][0], points)) + 0.5
        is_seen = ((own >= 0) & (own <= [WIDTH, HEIGHT])).all(axis=1)
        errors.append(np.hypot(*(own - theirs)[is_seen].T).max())
    stated = re.search(r"off by up to (\S+) px", messages)
    return float(stated[1]) if stated else 0, float(np.max(errors))


def main() -> None:
    program = create_parser(__doc__, "not used").parse_args().program
    random = np.random.default_rng(1)
    points = random.uniform([-3.2, -2.4, 4.5], [3.2, 2.4, 6], (20000, 3))
    print(f"{run_program(program, '--version').strip()}, OpenCV {cv2.__version__}")
    print("lens      stated, px  found, px")
    for name, lens in LENSES.items():
        stated, found = compare(program, describe_rig(lens, random), points)
        print(f"{name:8}  {stated:10.3g}  {found:9.3g}")
        if not found <= stated + 1e-9:
            sys.exit("The error is larger than was stated.")


if __name__ == "__main__":
    main()
