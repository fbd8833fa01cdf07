import importlib
import importlib.util
from collections.abc import Callable
from functools import cache
from typing import Any

import pytest
from support import Place, Scene, command, lack_gpu

import tileproc

GPU_PLACES = ["torch-cuda", "cupy-cuda"]


def find_place(name: str) -> Place:
    library, backend = name.split("-")
    if backend == "cuda" and tileproc.device_count() == 0:
        lack_gpu("there is no usable GPU")
    if not importlib.util.find_spec(library):
        (lack_gpu if backend == "cuda" else pytest.skip)(f"{library} is not installed")
    return Place(importlib.import_module(library), backend)


@pytest.fixture(params=["cpu", "cuda"])
def backend(request: pytest.FixtureRequest) -> Any:
    return find_place(f"numpy-{request.param}").backend


@pytest.fixture(params=["numpy-cpu", "numpy-cuda", "torch-cpu", *GPU_PLACES])
def place(request: pytest.FixtureRequest) -> Place:
    return find_place(request.param)


@pytest.fixture(params=GPU_PLACES)
def gpu(request: pytest.FixtureRequest) -> Place:
    return find_place(request.param)


@pytest.fixture
def gpus() -> list[Place]:
    return [find_place(name) for name in GPU_PLACES]


@pytest.fixture(scope="session")
def render(tmp_path_factory: pytest.TempPathFactory) -> Callable[[str], Scene]:
    @cache
    def scene(name: str) -> Scene:
        folder = tmp_path_factory.mktemp(name)
        command("synth", name, "--size", "322x243" if name == "pair" else "160x120", "-o", folder)
        return Scene(folder)

    return scene


@pytest.fixture
def pair(render: Callable[[str], Scene]) -> Scene:
    return render("pair")


@pytest.fixture
def quad(render: Callable[[str], Scene]) -> Scene:
    return render("quad")


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """In the words that tools/test counts."""
    for report in terminalreporter.stats.get("skipped", []):
        if terminalreporter.verbosity >= 0:
            terminalreporter.write_line(report.longrepr[2])
