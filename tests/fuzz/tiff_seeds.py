"""Small TIFFs and DNGs, and the small ones of the formats' test files if they are there."""

import itertools
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image  # type: ignore[import-not-found]

folder = Path(sys.argv[1])
noise = np.random.default_rng(1).integers(0, 100, (6, 8, 3), dtype="u1")

for path in Path(os.environ["TILEPROC_DATA"], "data/formats").rglob("*.tif*"):
    if path.stat().st_size < 5000:
        shutil.copyfile(path, folder / path.name)

for mode, compression in [
    *itertools.product(["L", "P", "RGBA", "YCbCr"], ["raw", "tiff_lzw", "packbits"]),
    *itertools.product(["L", "RGB", "YCbCr"], ["jpeg"]),
    *itertools.product(["1"], ["raw", "group3", "group4"]),
    *itertools.product(["RGB"], ["zstd", "lzma"]),
]:
    image = Image.fromarray(noise).convert(mode)
    image.save(folder / f"{mode}-{compression}.tif", compression=compression)

for kind, is_plain in itertools.product(["u2", "i1", "i4", "u8", "f2", "f4", "f8"], [True, False]):
    tifffile.imwrite(
        folder / f"{kind}-{is_plain}.tif",
        noise.astype(kind) if is_plain else noise.astype(kind).transpose(2, 0, 1),
        photometric="rgb",
        planarconfig="contig" if is_plain else "separate",
        byteorder="<" if is_plain else ">",
        bigtiff=not is_plain,
        tile=None if is_plain else (16, 16),
        compression=None if is_plain else "zlib",
        metadata=None,
    )

with tifffile.TiffWriter(folder / "stack.tif") as stack:
    for index, name in enumerate(["thumbnail", "disparity", "depth"]):
        tags = [(285, "s", 0, name, True)]
        stack.write(noise[..., index], subfiletype=index == 0, extratags=tags, metadata=None)

matrix = [part for entry in (65, -9, -9, -43, 122, 24, -8, 19, 59) for part in (entry, 100)]
colour: list[Any] = [
    (50706, "B", 4, (1, 4, 0, 0)),
    (50721, "2i", 9, matrix),
    (50722, "2i", 9, matrix),
]
colour += [(50778, "H", 1, (17,)), (50779, "H", 1, (21,)), (50727, "2I", 3, [1] * 6)]
neutral, white_xy = (50728, "2I", 3, (1, 2, 1, 1, 2, 3)), (50729, "2I", 2, (1, 3, 1, 3))
mosaic: list[Any] = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
mosaic += [(50710, "B", 3, (0, 1, 2))]
mosaic += [(50829, "I", 4, (1, 1, 5, 7)), (50713, "H", 2, (2, 2)), (50714, "H", 4, (1, 2, 3, 4))]
mosaic += [(50715, "2i", 6, (1, 2) * 5 + (3, 1)), (50716, "2i", 4, (1, 2, -3, 4) * 2)]
levels = [(50712, "H", 4, (0, 100, 300, 700)), (50717, "H", 1, (600,))]
levels += [(50975, "H", 1, (1,)), (51009, "B", 4, (0, 0, 0, 1))]
raws: list[tuple[Any, int, list[Any]]] = [
    (noise[..., 0], 32803, mosaic + levels),
    (noise[..., 0].astype("u2"), 32803, mosaic[:2]),
    (noise.astype("u2"), 34892, [(50714, "H", 3, (1, 2, 3))]),
    (noise.astype("f4") / 100, 34892, []),
]
for index, (pixels, photometric, raw_tags) in enumerate(raws):
    with tifffile.TiffWriter(folder / f"raw-{index}.dng") as dng:
        first: list[Any] = [*colour, white_xy if index % 2 else neutral]
        dng.write(noise[:1, :1], photometric="rgb", subfiletype=1, subifds=1, extratags=first)
        planar = "contig" if pixels.ndim == 3 else None
        dng.write(pixels, photometric=photometric, planarconfig=planar, extratags=raw_tags)
