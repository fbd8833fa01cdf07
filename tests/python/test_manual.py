"""Runs the examples of docs/python.md, in their order."""

import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import ROOT, Place, Scene, assert_same, read, write_pnm

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)


@pytest.fixture
def names(pair: Scene, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> dict[str, Any]:
    """What the examples without a GPU leave behind."""
    monkeypatch.chdir(tmp_path)
    left, right = pair.views
    write_pnm(tmp_path / "left.pgm", left)
    write_pnm(tmp_path / "right.pgm", right)
    shutil.copy(pair.folder / "rig.json", tmp_path)
    defined = {"left": left, "right": right}
    for example in EXAMPLES:
        if "import torch" not in example:
            exec(example, defined)
    return defined


def test_examples(names: dict[str, Any], pair: Scene) -> None:
    assert len(EXAMPLES[0].strip().splitlines()) <= 3
    truth = read(pair.folder / "truth-disparity.tif")
    assert np.mean(np.abs(names["disparity"] - truth) < 1) > 0.8
    assert names["offsets"].is_good.any()


def test_gpu_example(gpus: list[Place], names: dict[str, Any]) -> None:
    (example,) = (example for example in EXAMPLES if "import torch" in example)
    exec(example, names)
    assert gpus[0].holds(names["on_gpu"])
    assert_same(names["on_gpu"], names["context"].match([names["left"], names["right"]]).disparity)
