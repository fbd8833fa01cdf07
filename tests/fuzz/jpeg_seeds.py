"""Small JPEGs, without and with Elphel's MakerNote."""

import itertools
import struct
import sys
from pathlib import Path

import numpy as np
from PIL import Image  # type: ignore[import-not-found]


def exif(settings: int, count: int) -> bytes:
    words = [0x2BA90, 0x20000, 0x1F627, 0x2E7DB, *[0x0A390400] * 4, 32 << 16, 16 << 16, settings]
    first = struct.pack(">HHHIII", 1, 0x8769, 4, 1, 26, 0)
    second = struct.pack(">HHHIII", 1, 0x927C, 4, count, 44, 0)
    note = struct.pack(">16I", *words, 0, 0, 0, 0, 0)[: 4 * count]
    return b"Exif\0\0MM\0*\0\0\0\x08" + first + second + note


folder = Path(sys.argv[1])
image = Image.fromarray(np.random.default_rng(1).integers(90, 130, (16, 32, 3), dtype="u1"))

for mode, progressive, subsampling in itertools.product(["L", "RGB", "CMYK"], [0, 1], [0, 2]):
    path = folder / f"{mode}-{progressive}-{subsampling}.jpg"
    image.convert(mode).save(path, progressive=progressive, subsampling=subsampling, optimize=True)
for settings, count in itertools.product([0x00, 0x10, 0x20, 0x50, 0x57, 0x2250, 0xF1], [8, 16]):
    path = folder / f"elphel-{settings}-{count}.jpg"
    image.convert("L").save(path, exif=exif(settings, count), optimize=True)
