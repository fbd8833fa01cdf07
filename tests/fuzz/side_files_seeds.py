"""Kernel files, flats and masks for a frame of 32x16."""

import sys
from pathlib import Path

import numpy as np
import tifffile

folder = Path(sys.argv[1])
random = np.random.default_rng(1)

for colours, photometric in ((), "minisblack"), ((3,), "rgb"):
    for columns, rows, side, compression in (1, 1, 1, None), (3, 2, 3, None), (3, 2, 5, "zlib"):
        grid = {"format": "tileproc-kernels", "version": 1, "pitch_px": 16}
        grid |= {"columns": columns, "rows": rows, "side": side}
        with tifffile.TiffWriter(folder / f"kernels-{photometric}-{side}") as file:
            for shape in (rows * side, columns * side), (rows, 6 * columns):
                page = np.ones((*shape, *colours), np.float32)
                file.write(page, metadata=grid, photometric=photometric, compression=compression)
    for shape in (16, 32), (2, 4):
        for kind, level in ("u1", 200), ("u2", 4000), ("f4", 2), ("f4", 900):
            flat = (level * random.random((*shape, *colours))).astype(kind)
            name = f"flat-{photometric}-{shape[0]}-{level}"
            tifffile.imwrite(folder / name, flat, photometric=photometric)
