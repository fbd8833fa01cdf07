"""Compares tileproc's picture readers with tifffile, pypng, Pillow and rawpy, and times them."""

import argparse
import ctypes
import itertools
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import png  # type: ignore[import-not-found]
import rawpy  # type: ignore[import-not-found]
import tifffile
from PIL import Image  # type: ignore[import-not-found]

Array = np.ndarray[Any, Any]


class Picture(ctypes.Structure):
    """The start of a tp_picture, and room for the rest."""

    _fields_ = (
        ("pixels", ctypes.c_void_p),
        ("width", ctypes.c_int),
        ("height", ctypes.c_int),
        ("channels", ctypes.c_int),
        ("type", ctypes.c_int),
        ("rest", ctypes.c_char * 1024),
    )


def read_ours(library: ctypes.CDLL, path: Path) -> tuple[Array, float]:
    """The pixels as [height, width, channels], and the processor seconds that reading took."""
    picture, error = Picture(), ctypes.create_string_buffer(1024)
    start = time.thread_time()
    if library.tp_read_picture(bytes(path), ctypes.byref(picture), error):
        sys.exit(error.value.decode())
    seconds = time.thread_time() - start
    pixels = np.empty((picture.height, picture.width, picture.channels), "BHf"[picture.type])
    ctypes.memmove(pixels.ctypes.data, picture.pixels, pixels.nbytes)
    library.tp_picture_free(ctypes.byref(picture))
    return pixels, seconds


def look_up(palette: Array, indices: Array) -> Array:
    is_grey = np.all(palette == palette[:, :1])
    return palette[indices[..., 0].astype(int), : 1 if is_grey else 3]


def widened(samples: Array, bits: int) -> Array:
    return samples * (255 // (2**bits - 1)) if bits in (1, 2, 4) else samples


def read_png(path: Path) -> Array:
    width, height, rows, info = png.Reader(bytes=path.read_bytes()).read()
    samples = np.array(list(rows)).reshape(height, width, -1)
    if info["planes"] == 1 and not info["greyscale"]:
        return look_up(np.array(info["palette"])[:, :3], samples)
    return widened(samples[..., : 1 if info["greyscale"] else 3], info["bitdepth"])


def read_tiff(path: Path) -> Array:
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        samples: Array = np.atleast_3d(page.asarray())
        if page.axes[0] == "S":
            samples = samples.transpose(1, 2, 0)
        if page.photometric == tifffile.PHOTOMETRIC.PALETTE and page.colormap is not None:
            is_eight_bit = np.all(page.colormap % 257 == 0) or np.all(page.colormap % 256 == 0)
            return look_up(page.colormap.T >> (8 if is_eight_bit else 0), samples)
        samples = samples[..., : 1 if page.samplesperpixel < 3 else 3]
        if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
            samples = 2**page.bitspersample - 1 - samples.astype(np.uint16)
        return widened(samples, page.bitspersample)


def read_pnm(path: Path) -> Array:
    """Binary, with a header of four words."""
    content = path.read_bytes()
    kind, width, height, largest = re.sub(rb"#.*", b"", content[:200]).split()[:4]
    shape = (int(height), int(width), 3 if kind == b"P6" else 1)
    samples = np.dtype("u1" if int(largest) < 256 else ">u2")
    return np.frombuffer(content[-int(np.prod(shape)) * samples.itemsize :], samples).reshape(shape)


def read_jpeg(path: Path) -> Array:
    return np.atleast_3d(np.asarray(Image.open(path)))


def read_dng(path: Path) -> Array:
    with rawpy.imread(str(path)) as raw:
        return np.atleast_3d(raw.raw_image_visible.copy())


def read_jp4(path: Path) -> Array:
    """Colour mode 5, without flips."""
    image = Image.open(path)
    image.draft("L", image.size)
    note = np.array(image.getexif().get_ifd(0x8769)[0x927C])
    width, height = image.size
    blocks = np.asarray(image).reshape(height // 8, 8, width // 8, 8).transpose(0, 2, 1, 3)
    macroblocks = blocks.reshape(height // 16, width // 16, 2, 2, 8, 8)
    codes = macroblocks.transpose(0, 4, 2, 1, 5, 3).reshape(height, width)
    blacks, readings = note[4:8] >> 24, np.arange(257)
    least = np.min(note[:4] * (1 - blacks / 256))
    linear = np.empty(codes.shape)
    for entry, (y, x) in enumerate([(0, 1), (0, 0), (1, 1), (1, 0)]):
        black, gamma, scale = blacks[entry], note[4 + entry] >> 16 & 255, note[4 + entry] & 65535
        light = (readings[black:] - black) / (256 - black)
        table = np.round(65535 * light ** (gamma / 100)) * scale // 1024
        above_black = np.interp(256.0 * codes[y::2, x::2] + 128, table, readings[black:] - black)
        linear[y::2, x::2] = above_black * least / note[entry]
    return linear[..., None]


READERS: dict[str, Callable[[Path], Array]] = {
    ".png": read_png,
    ".tif": read_tiff,
    ".tiff": read_tiff,
    ".pgm": read_pnm,
    ".ppm": read_pnm,
    ".jpg": read_jpeg,
    ".dng": read_dng,
    ".jp4": read_jp4,
}


def write_variety(folder: Path) -> Iterator[Path]:
    """Kinds of TIFF and JPEG that the data lacks."""
    noise = np.random.default_rng(1).uniform(0, 120, (45, 70, 3))
    types = ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]
    compressions = [None, "lzw", "zlib", "packbits", "zstd", "lzma"]
    for kind, is_big, tile, compression in itertools.product(
        types, [False, True], [None, (32, 16)], compressions
    ):
        path = folder / f"{kind}-{is_big}-{bool(tile)}-{compression}.tif"
        values = (noise - 60 * (kind[0] != "u")) * (200 if kind[1] != "1" else 1)
        tifffile.imwrite(
            path,
            values.astype(kind).transpose((2, 0, 1) if tile else (0, 1, 2)),
            photometric="rgb",
            planarconfig="separate" if tile else "contig",
            byteorder=">" if is_big else "<",
            bigtiff=bool(tile),
            tile=tile,
            compression=compression,
            predictor=compression in ("zlib", "zstd") and kind not in ("u8", "i8"),
        )
        yield path
    for mode, progressive, subsampling in itertools.product(["L", "RGB"], [0, 1], [0, 1, 2]):
        path = folder / f"{mode}-{progressive}-{subsampling}.jpg"
        image = Image.fromarray(noise.astype("u1")).convert(mode)
        image.save(path, progressive=progressive, subsampling=subsampling)
        yield path


def compare(library: ctypes.CDLL, title: str, paths: list[Path]) -> bool:
    different = []
    for path in paths:
        is_png = path.read_bytes().startswith(png.signature)  # whatever it is called
        theirs = (read_png if is_png else READERS[path.suffix])(path).astype(np.float32)
        ours = read_ours(library, path)[0]
        tolerance = 1e-6 if path.suffix == ".jp4" else 0
        if ours.shape != theirs.shape or not np.allclose(ours, theirs, rtol=tolerance, atol=0):
            different.append(path)
    print(f"{title}: {len(paths) - len(different)} of {len(paths)} files agree")
    for path in different:
        print(f"  DIFFERENT: {path}")
    return bool(paths) and not different


def write_large(mosaic: Array, folder: Path) -> Iterator[Path]:
    """One photograph in the formats that cameras use."""
    deep = (mosaic * 16).astype("u2")
    planes = [mosaic[::2, 1::2], mosaic[::2, ::2], mosaic[1::2, ::2]]
    small = Image.fromarray((16 * np.sqrt(np.dstack(planes))).astype("u1"))
    colour = small.resize(mosaic.shape[::-1])
    colour.save(folder / "rgb8.jpg", quality=95)
    colour.save(folder / "rgb8-progressive.jpg", quality=95, progressive=True)
    colour.save(folder / "rgb8.png")
    Image.fromarray(deep).save(folder / "mono16.png")
    Image.fromarray(deep).save(folder / "mono16.pgm")
    tifffile.imwrite(folder / "mono16.tif", deep)
    tifffile.imwrite(folder / "mono16-lzw.tif", deep, compression="lzw", predictor=True)
    tifffile.imwrite(folder / "mono16-deflate.tif", deep, compression="zlib", predictor=True)
    tifffile.imwrite(folder / "mono12-packed.tif", deep, bitspersample=12)
    tifffile.imwrite(folder / "float.tif", mosaic)
    cfa = [(33422, "B", 4, (1, 0, 2, 1), True), (50706, "B", 4, (1, 4, 0, 0), True)]
    tifffile.imwrite(folder / "mosaic16.dng", deep, photometric="cfa", extratags=cfa)
    return iter(sorted(folder.iterdir()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--time", action="store_true", help="time files of 5 megapixels instead")
    arguments = parser.parse_args()
    library = ctypes.CDLL(str(arguments.library.resolve()))
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.time:
            jp4 = arguments.data / "bayer/elphel_jp4/test.jp4"
            for path in [jp4, *write_large(read_ours(library, jp4)[0][..., 0], Path(scratch))]:
                seconds = min(read_ours(library, path)[1] for _ in range(15))
                print(f"{path.name:24}{1000 * seconds:7.1f} ms")
            return
        sets = {"generated": list(write_variety(Path(scratch)))}
        for name in ["formats", "bayer", "thermal"]:
            files = (arguments.data / name).rglob("*")
            sets[name] = sorted(path for path in files if path.suffix in READERS)
        results = [compare(library, title, paths) for title, paths in sets.items()]
    if not all(results):
        sys.exit("A file differs, or a folder is missing from TILEPROC_DATA.")


if __name__ == "__main__":
    main()
