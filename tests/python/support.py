"""What the tests share: the command line, rendered scenes, and each library's arrays."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pytest

import tileproc

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TILEPROC_PROGRAM", ROOT / "build/bin/tileproc"))


def command(*arguments: object) -> None:
    done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()


def read(path: Path, page: int = 0) -> Any:
    return tileproc.read_picture(path, page).pixels


def write_pnm(path: Path, image: Any) -> Path:
    kind, most = 5 if image.ndim == 2 else 6, np.iinfo(image.dtype).max
    header = f"P{kind} {image.shape[1]} {image.shape[0]} {most}\n".encode()
    path.write_bytes(header + image.astype(image.dtype.newbyteorder(">")).tobytes())
    return path


def lack_gpu(reason: str) -> NoReturn:
    if os.environ.get("TILEPROC_REQUIRE_GPU") == "1":
        pytest.fail(f"TILEPROC_REQUIRE_GPU is set, but {reason}")
    pytest.skip(reason)


def host(array: Any) -> Any:
    if hasattr(array, "cpu"):
        return array.detach().cpu().numpy()
    return array.get() if hasattr(array, "get") else array


def assert_same(found: Any, expected: Any) -> None:
    """Bit for bit, and not by being unknown or blank."""
    expected = host(expected)
    assert np.count_nonzero(np.nan_to_num(expected)) > 0
    np.testing.assert_array_equal(host(found), expected, strict=True)


@dataclass
class Scene:
    folder: Path

    @property
    def paths(self) -> list[Path]:
        return sorted(self.folder.glob("view-*.tif"), key=lambda path: int(path.stem[5:]))

    @property
    def views(self) -> list[Any]:
        return [read(path) for path in self.paths]

    @property
    def rig(self) -> tileproc.Rig:
        return tileproc.Rig.load(self.folder / "rig.json")


@dataclass
class Place:
    """A library's arrays, and the back end that works on them."""

    module: Any
    backend: Any

    def put(self, array: Any) -> Any:
        if self.module.__name__ == "torch":
            return self.module.from_numpy(array.copy()).to(self.backend)
        return self.module.array(array)

    def context(self, rig: tileproc.Rig | None = None) -> tileproc.Context:
        return tileproc.Context(rig, backend=self.backend)

    def holds(self, array: Any) -> bool:
        own = self.put(np.zeros(1, np.float32))
        places = [str(getattr(each, "device", "")) for each in (array, own)]
        return type(array) is type(own) and places[0] == places[1]
