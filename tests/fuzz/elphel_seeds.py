"""Small Elphel calibrations of two sensors, as the files that elphel_fuzz.c names."""

import io
import sys
from pathlib import Path
from typing import Literal

import numpy as np
import tifffile

Order = Literal["<", ">"]
SIDE, NODES = 16, 3


def stack(slices: list[float], shape: tuple[int, int], info: str, order: Order) -> bytes:
    pixels = (np.array(slices)[:, None, None] * np.ones(shape)).astype("f4")
    pixels[:, 0, 0] = 0
    metadata = {"axes": "ZYX", "Info": f"<properties>{info}</properties>"}
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, imagej=True, byteorder=order, metadata=metadata)
    return file.getvalue()


def sensor(channel: int, pixel_um: int, order: Order) -> bytes:
    keys = f"""channel={channel} pixelCorrectionWidth={SIDE} pixelCorrectionHeight={SIDE}
        pixelCorrectionDecimation=8 focalLength=0.2 pixelSize={pixel_um} distortionRadius=0.1
        distortionC=0.01 distortionB=0 distortionA=0 distortionA5=0 px0=8 py0=8 height=0
        elevation=0 roll=1 """ + (
        "cartesian=true right=90 forward=9 aheading=1 defects=3:4:1.5 subchannel=1 r_xy_0_x=1"
        if channel
        else f"azimuth=9 radius=1 heading=-9 lwir={pixel_um > 5}"
    )
    pairs = (word.split("=") for word in keys.split())
    info = "".join(f"<{key}>{value}</{key}>" for key, value in pairs)
    return stack([0.1, 0.2, 1, 0.9, 1, 1.1], (2, 2), info, order)


def settings(prefix: str) -> bytes:
    parts = ["tilt0", "azimuth0", "zoom0", "roll0", "roll1", "omega_tilt", "velocity_x"]
    keys = {f"extrinsic_corr_{part}": "0.01" for part in parts}
    keys |= dict.fromkeys(["lwir_offsets", "lwir_scales", "lwir_scales2"], "1.5,0.5")
    keys |= {"_line_time": "3E-5", "fine_corr_0": "1", "xyz": "1,2,3"}
    entries = "".join(f'<entry key="{prefix}.{k}">{v}</entry>' for k, v in keys.items())
    return f'<?xml version="1.0" encoding="UTF8"?><properties>{entries}</properties>'.encode()


def dumps(slots: int, pixel_um: int, colours: int, order: Order) -> list[bytes]:
    geometry = np.zeros(21 + 9 * slots)
    geometry[:7] = SIDE, SIDE, 3e-5, 0.2, pixel_um, 0.1, 0.01
    geometry[15 + 4 * slots :][:4] = 8
    geometry[19 + 6 * slots :][:4] = -0.7, 0, 0.7, 0
    geometry[20 + 8 * slots] = 100
    kernels = NODES * NODES * colours
    arrays = geometry, np.zeros(4 * slots + 3), np.ones(kernels * 256), np.zeros(kernels * 8)
    return [array.astype(order + "f4").tobytes() for array in arrays]


variants: list[tuple[int, int, int, Order, str]] = [
    (2, 3, 16, ">", "EYESIS_DCT"),
    (12, 1, 4, "<", "EYESIS_DCT_AUX"),
]
for pixel_um, colours, slots, order, prefix in variants:
    files = [
        sensor(0, pixel_um, order),
        sensor(1, pixel_um, order),
        settings(prefix),
        stack([1.0] * colours, (17 * NODES, 16 * NODES), "", order),
        *dumps(slots, pixel_um, colours, order),
    ]
    for chosen in "0", "01", "012", "03", "014", "24", "45", "4567":
        pieces = [file if str(i) in chosen else b"" for i, file in enumerate(files)]
        Path(sys.argv[1], f"{colours}-{chosen}").write_bytes(b"\n--next file--\n".join(pieces))
