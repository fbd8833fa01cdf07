"""Writes seeds for guppi_fuzz.c into the folder that the argument names."""

import sys
from pathlib import Path


def blocks(pktidxs: list[int], **extra: object) -> bytes:
    content = b""
    for pktidx in pktidxs:
        cards = {"BLOCSIZE": 64, "OBSNCHAN": 2, "NPOL": 4, "PKTIDX": pktidx, **extra}
        lines = [*(f"{key:8}= {value}" for key, value in cards.items()), "END"]
        for part in ("".join(f"{line:80}" for line in lines).encode(), bytes(range(64))):
            content += part + bytes(-len(part) % 512 if "DIRECTIO" in extra else 0)
    return content


folder = Path(sys.argv[1])
(folder / "gaps").write_bytes(blocks([0, 8, 12, 16], PKTSIZE=16, OVERLAP=0, PKTFMT="'1SFA'"))
(folder / "direct").write_bytes(blocks([4, 6], DIRECTIO="'1'", PIPERBLK=1, NBITS=4, NANTS=2))
(folder / "axes").write_bytes(
    blocks([9], OBSBW=-1.5, OBSFREQ="1D3 / MHz", TBIN=0.1, STT_IMJD=5, STT_SMJD=7, PKTSTART=1)
)
(folder / "files").write_bytes(blocks([0, 1]) + b"\n--next file--\n" + blocks([3], NBITS=8)[:-9])
