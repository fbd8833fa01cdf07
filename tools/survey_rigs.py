"""Times the commands that calibrate and reconstruct, on rendered rigs. Prints a Markdown table."""

import argparse
import json
import math
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from running import add_program_option, run_program

SHAPES = [
    "4x2592x1936,GRBG,u16",
    "2x160x120,mono,u8",
    "3x1001x777,RGB,u8",
    "5x1600x1200,mono,float",
    "9x640x480,GRBG,u8",
    "16x640x512,mono,u16",
    "2x6000x4000,GRBG,u16",
]
BOARDS, SCENES = 12, 10
BOARD = ["--board", "7x6", "--square", "0.12"]
WHITES = {"u8": 240, "u16": 50000, "float": 1}


class Command(NamedTuple):
    scenes: int
    words: list[str]


COMMANDS = {
    "calibrate target": Command(BOARDS, ["boards", *BOARD, "--rig", "boards/rig.json"]),
    "calibrate kernels": Command(BOARDS, ["boards", *BOARD, "--rig", "boards/rig.json"]),
    "calibrate align": Command(1, ["knocked", "--rig", "flight/rig.json"]),
    "reconstruct": Command(SCENES, ["flight", "--rig", "flight/rig.json", "--rate", "20"]),
}


class Shape(NamedTuple):
    cameras: int
    width: int
    height: int
    sensor: str
    pixels: str


def parse_shape(text: str) -> Shape:
    found = re.fullmatch(r"(\d+)x(\d+)x(\d+),(\w+),(u8|u16|float)", text)
    if not found or int(found[1]) < 2:
        raise argparse.ArgumentTypeError(f"found '{text}', expected the like of {SHAPES[0]}")
    return Shape(int(found[1]), int(found[2]), int(found[3]), found[4], found[5])


def render(program: Path, shape: Shape, folder: Path) -> None:
    side, white = math.ceil(math.sqrt(shape.cameras)), WHITES[shape.pixels]
    common = {
        "format": "tileproc-synth",
        "version": 1,
        "base": "flight",
        "sensor": shape.sensor,
        "pixels": shape.pixels,
        "white": white,
        "read_noise": white / 300,
        "shot_noise": 0,
        "positions": [
            [i % side / (side - 1), i // side / (side - 1)] for i in range(shape.cameras)
        ],
        "cameras": [{}] * shape.cameras,
        "every_camera": {"focal": 820, "distortion": [-0.06, 0.02]},
    }
    board = {"corners": [7, 6], "square": 0.12, "poses": BOARDS, "partial": 0}
    lens = {"centre_blur": 0.6, "corner_blur": 1.0}
    turns = [{"turn": [0.1 * math.sin(i), 0.1 * math.cos(i), 0]} for i in range(shape.cameras)]
    scenes: list[tuple[str, dict[str, object], list[str]]] = [
        ("boards", {"board": board, "lens": lens}, ["--boards"]),
        ("knocked", {"cameras": turns}, ["--scenes", "1"]),
        ("flight", {}, ["--scenes", str(SCENES)]),
    ]
    for name, changes, options in scenes:
        (folder / "scene.json").write_text(json.dumps(common | changes))
        size = ["--size", f"{shape.width}x{shape.height}"]
        run_program(program, "synth", "scene.json", "-o", name, *size, *options, folder=folder)


def measure_cell(name: str, shape: Shape, request: argparse.Namespace, folder: Path) -> str:
    command = COMMANDS[name]
    backend = [] if name == "calibrate target" else ["--backend", request.backend]
    words = [request.program, *name.split(), *command.words, *backend, "-o", name]
    run_program("time", "--format", "%e %M", "--output", "used", *words, folder=folder)
    seconds, kibibytes = map(float, (folder / "used").read_text().split())
    pixels = command.scenes * shape.cameras * shape.width * shape.height
    return f"{seconds:.2f} s, {1e9 * seconds / pixels:.0f} ns, {kibibytes * 1024 / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("shapes", nargs="*", type=parse_shape, help=f"such as {SHAPES[0]} (default: seven)")
    add("--backend", choices=["cpu", "cuda"], default="cpu")
    add_program_option(parser)
    request = parser.parse_args()

    print(f"| Rig | `{'` | `'.join(COMMANDS)}` |\n{'|---' * (len(COMMANDS) + 1)}|")
    for shape in request.shapes or map(parse_shape, SHAPES):
        with tempfile.TemporaryDirectory() as folder:
            render(request.program, shape, Path(folder))
            cells = [measure_cell(name, shape, request, Path(folder)) for name in COMMANDS]
        print("| {} x {}x{}, {}, {} | ".format(*shape) + f"{' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
