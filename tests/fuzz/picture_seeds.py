"""Small PNG, PNM, PFM and headerless files, and PngSuite if it is there."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
from PIL import Image  # type: ignore[import-not-found]

folder = Path(sys.argv[1])
noise = np.random.default_rng(1).integers(0, 256, (5, 7, 3), dtype="u1")

for mode in ["1", "L", "LA", "P", "RGB", "RGBA", "I"]:
    Image.fromarray(noise).convert(mode).save(folder / f"{mode}.png")
for path in Path(os.environ["TILEPROC_DATA"], "data/formats/pngsuite").glob("[bs]*.png"):
    shutil.copyfile(path, folder / path.name)

headers = [b"P5 7 15 255\n", b"P6\r\n# a\r\n7 2\r\n65535\r\n", b"Pf 5 5 -1.0\n", b"PF 2 4 1e0\n"]
files = [header + noise.tobytes() for header in headers]
files += [b"P2 2 2 1023\n1 2 3 1023\n", b"P3 1 1 9 # a\n1 2 3\n"]
files += [b"R" + bytes([3, 3, 1, kind, 2, 2, 0, 1, 0]) + noise.tobytes() for kind in range(19)]
files += [b"R" + bytes([80, 63, 1, 1, 0, 0, 0, 0, 0]) + bytes(480) + b"\x10\x20" * 4800]
for index, content in enumerate(files):
    (folder / f"file-{index}").write_bytes(content)
