"""A variant of `tileproc bench` as a call from Python, and as a command on files."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import numpy as np
import tifffile
from numpy.typing import NDArray

import tileproc

Backend = Literal["cpu", "cuda"]
Call = Callable[[], object]
Put = Callable[[NDArray[Any]], object]

RIG_KEYS = ["cameras", "width", "height", "sensor", "type", "kernels", "pitch"]
RIGS = {
    "quad": "4 2592 1936 GRBG f32 yes 16",
    "ring16": "16 640 512 mono f32 yes 8",
    "pair": "2 2592 1936 mono u8 no 16",
}
TILE_MAPS = ["disparity", "strength", "sigma", "foreground", "background"]
OUTPUTS: dict[str, Any] = {
    "all": ["images", "correlation", "texture"],
    "correlate": ["correlation"],
    "stage.convert": ["spectra"],
    "stage.inverse": ["images"],
    "stage.correlate": ["correlation"],
    "stage.texture": ["texture"],
    "depth": ["disparity", "confidence"],
    "tiles": [f"tile_{name}" for name in TILE_MAPS],
}
FILES = {"all": "cameras,correlation,texture", "depth": "disparity,confidence", "tiles": "tiles"}
TYPES = {"u8": "uint8", "u16": "uint16", "f32": "float32", "i8": "int8", "i16": "int16"}
DISPARITY_PX = 6


def wall(kind: str, size: tuple[int, int], shift: tuple[float, float]) -> NDArray[Any]:
    """Noise with coarse detail too, for a reduced search. Its period is longer than any search."""
    shape, random = (128, 2048), np.random.default_rng(1)
    noise = sum(
        np.kron(random.uniform(0, 15, (shape[0] // side, shape[1] // side)), np.ones((side, side)))
        for side in (1, 4, 16, 32)
    )
    for axis in 0, 1:
        noise += np.roll(noise, 1, axis)
    period = np.roll(noise, (-round(shift[1]), -round(shift[0])), (0, 1)).astype(kind)
    repeats = math.ceil(size[1] / len(period)), math.ceil(size[0] / period.shape[1])
    return np.tile(period, repeats)[: size[1], : size[0]].copy()


def write_noise(path: Path, kind: str, count: int) -> None:
    np.resize(np.random.default_rng(1).integers(-100, 100, 100003).astype(kind), count).tofile(path)


def waiting(context: tileproc.Context, queue: Call) -> Call:
    def call() -> None:
        queue()
        context.wait()

    context.wait()
    return call


class Job:
    def __init__(self, case: str, shape: dict[str, str]) -> None:
        self.case, self.shape = case, shape

    def number(self, key: str, standard: int = 0) -> int:
        return int(self.shape.get(key, standard))

    def call(self, put: Put, backend: Backend, items: int) -> Call | None:
        """A call that has been made once, and waits; None if the package has none."""
        return None

    def command(self, folder: Path) -> list[object] | None:
        """Writes the inputs; None if no command does the same."""
        raise NotImplementedError


class Scene(Job):
    def __init__(self, case: str, shape: dict[str, str]) -> None:
        super().__init__(case, shape)
        count, self.size = self.number("cameras"), (self.number("width"), self.number("height"))
        side, middle = math.ceil(math.sqrt(count)), 0.5 if count > 2 else 0
        self.positions = [
            (i % side / (side - 1) - middle, i // side / (side - 1) - middle) for i in range(count)
        ]
        self.views = [
            wall(TYPES[shape["type"]], self.size, (DISPARITY_PX * u, DISPARITY_PX * v))
            for u, v in self.positions
        ]
        if shape["sensor"] == "RGB":
            self.views = [np.dstack([view] * 3) for view in self.views]
        self.range_px = 0, 255 * self.size[0] / 2592

    def rig(self) -> tileproc.Rig:
        sensor: Any = self.shape["sensor"].lower()
        kernels, pitch = None, self.number("pitch")
        if self.shape["kernels"] == "yes":
            nodes = [(side - 1) // pitch + 3 for side in self.size[::-1]]
            taps = np.ones((*nodes, 1 if sensor == "mono" else 3, 1, 1), np.float32)
            kernels = tileproc.Kernels.from_taps(pitch, taps)
        cameras = [tileproc.Camera(position=each, kernels=kernels) for each in self.positions]
        return tileproc.Rig(cameras, self.size, sensor)

    def call(self, put: Put, backend: Backend, items: int) -> Call:
        context = tileproc.Context(self.rig(), backend=backend)
        given: dict[str, Any] = {"views": [put(view) for view in self.views]}
        if self.shape.get("settings") != "measured":
            given["settings"] = context.measure_settings(given["views"])
        method: Any = context.process
        if self.case in ("depth", "tiles"):
            method, given["range_px"] = context.match, self.range_px
        else:
            given |= {"disparity": DISPARITY_PX, "radius": self.number("radius", 4)}
        if "tiles" in self.shape:
            columns, rows = (math.ceil(side / 8) for side in self.size)
            chosen = np.sort(np.random.default_rng(1).permutation(columns * rows)[:items])
            given["tiles"] = np.column_stack([chosen % columns, chosen // columns]).astype(np.int32)
        if self.case.startswith("stage.") and self.case != "stage.convert":
            given["spectra"] = method(outputs="spectra", **given).spectra
            del given["views"]
        first = method(outputs=OUTPUTS[self.case], **given)
        out = {name: getattr(first, name) for name in OUTPUTS[self.case]}
        if self.case in ("depth", "tiles"):  # a search that finds nothing is quick
            found = float((abs(out[OUTPUTS[self.case][0]] - DISPARITY_PX) < 1).mean())
            if not found > 0.8:
                sys.exit(f"{self.shape}: found {found:.0%} of the wall, expected over 80%")
        return waiting(context, lambda: method(out=out, **given))

    def command(self, folder: Path) -> list[object] | None:
        if self.case not in FILES or "tiles" in self.shape or "settings" in self.shape:
            return None
        names = [f"{i}.tif" for i in range(len(self.views))]
        for name, view in zip(names, self.views, strict=True):
            tifffile.imwrite(folder / name, view)
        words: list[object] = ["run", *names, "--sensor", self.shape["sensor"]]
        words += ["--positions", " ".join(f"{u},{v}" for u, v in self.positions)]
        words += ["--outputs", FILES[self.case]]
        if self.case == "all":
            return [*words, "--disparity", DISPARITY_PX, "--radius", self.number("radius", 4)]
        return [*words, "--range", "{}:{}".format(*self.range_px)]


class Offsets(Job):
    def __init__(self, case: str, shape: dict[str, str]) -> None:
        super().__init__(case, shape)
        self.chip, self.search = self.number("chip", 64), self.number("search", 20)
        side = self.number("along", 100) * self.chip + 2 * self.search
        self.images = [wall("complex64", (side, side), shift) for shift in ((0, 0), (5, -2))]

    def call(self, put: Put, backend: Backend, items: int) -> Call:
        context = tileproc.Context(backend=backend)
        settings = tileproc.OffsetSettings(self.chip, self.search, zoom_factor=16)
        images = [put(image) for image in self.images]
        out = context.find_offsets(*images, settings=settings).values
        return waiting(context, lambda: context.find_offsets(*images, settings=settings, out=out))

    def command(self, folder: Path) -> list[object]:
        for name, image in zip("ab", self.images, strict=True):
            image.tofile(folder / name)
        words: list[object] = ["offsets", "a", "b", "--width", len(self.images[0])]
        return [*words, "--chip", self.chip, "--search", self.search, "--zoom-factor", 16]


class Spectra(Job):
    def command(self, folder: Path) -> list[object]:
        length = self.number("length", int(self.case))
        count = min({"1024": 1024, "8": 128}.get(self.case, 1), 2**20 // length)
        channels, bits = self.number("channels", 64), self.number("bits", 8)
        write_noise(folder / "in", "int8", channels * bits * 2**19)
        product = f"{length}:{count}:{self.shape.get('mode', 'total')}"
        flat: list[object] = ["--channels", channels, "--bits", bits, "--block", "file"]
        return ["spectra", "in", "-p", product, *flat]


class Taps(Job):
    def command(self, folder: Path) -> list[object]:
        epochs, channels = (200, 32) if self.case == "batch" else (1, 1)
        samples, kind = self.number("samples", 25000), self.shape.get("iq", "f32")
        write_noise(folder / "in", TYPES[kind], 2 * epochs * samples)
        np.savetxt(folder / "code.txt", np.random.default_rng(1).integers(0, 2, 1023), "%d")
        words: list[object] = ["taps", "in", "--samples", f"c{kind}", "--code", "code.txt"]
        words += ["--sample-rate", 1000 * samples, "--frequency", f"0:{310 * (channels - 1)}:310"]
        return [*words, "--taps", f"0:{(self.number('taps', 3) - 1) / 2}:0.5"]


def make_job(name: str, changes: dict[str, str]) -> Job:
    workload, case = name.split(".", 1)
    if workload in RIGS:
        return Scene(case, dict(zip(RIG_KEYS, RIGS[workload].split(), strict=True)) | changes)
    return {"offsets": Offsets, "spectra": Spectra, "taps": Taps}[workload](case, changes)
