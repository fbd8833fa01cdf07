"""Times calls from Python beside the same calls from C, and fails if Python adds too much.

A C function times the job that the package made, on the same buffers. The two take turns, and each
waits for work that it queued. Times are medians; what Python adds is the median of the differences.
"""

import argparse
import importlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cffi
import numpy as np
from tileproc._call import Call
from tileproc._native import ffi, lib

import tileproc

ALLOWED_US, ALLOWED_SHARE = 50, 0.05
SMALL, LARGE, THERMAL = (160, 120), (2592, 1936), (640, 512)
TIMER = "double time_us(void *call, void *wait, void *ctx, void *job)"
TIMER_BODY = """{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    int failed = ((int (*)(void *, void *, void *))call)(ctx, job, 0);
    failed |= wait && ((int (*)(void *, void *))wait)(ctx, 0);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return failed ? -1 : 1e6 * (end.tv_sec - start.tv_sec) + 1e-3 * (end.tv_nsec - start.tv_nsec);
}"""


class Recorder(tileproc.Context):
    """Can keep a job. It must be the first on its layout, whose Call holds what it points to."""

    def record(self, run: Callable[[], object]) -> None:
        def keep(call: Call | None, function: Callable[..., int], *arguments: object) -> None:
            job: Any = arguments[0]
            self.call, self.function, self.job = call, function, ffi.new(ffi.typeof(job), job[0])
            self.is_queued = function == lib.tp_process and bool(call and call.gpu_kind)
            tileproc.Context._run(self, call, function, *arguments)

        vars(self)["_run"] = keep
        self.result = run()
        del vars(self)["_run"]


@dataclass
class Case:
    name: str
    context: Recorder
    into_given: Callable[[], object]
    into_new: Callable[[], object]


def build_timer() -> Callable[[Recorder], float]:
    with tempfile.TemporaryDirectory() as folder:
        path, source = Path(folder, "timer.so"), f"#include <time.h>\n{TIMER} {TIMER_BODY}"
        command = ["cc", "-O2", "-shared", "-fPIC", "-x", "c", "-", "-o", str(path)]
        subprocess.run(command, input=source, text=True, check=True)
        own = cffi.FFI()
        own.cdef(TIMER + ";")
        timer: Any = own.dlopen(str(path))

    def time_us(context: Recorder) -> float:
        wait = lib.tp_wait if context.is_queued else ffi.NULL
        pointers = context.function, wait, context._context, context.job
        elapsed: float = timer.time_us(*(ffi.cast("void *", pointer) for pointer in pointers))
        if elapsed < 0:
            sys.exit("the call failed from C")
        return elapsed

    return time_us


def wall(size: tuple[int, int], positions: list[tuple[int, int]]) -> list[Any]:
    """Random texture at a disparity of 3 px."""
    noise = np.random.default_rng(1).uniform(0, 60, size[::-1])
    image = (noise + np.roll(noise, 1, 0) + np.roll(noise, 1, 1)).astype(np.uint8)
    return [np.roll(image, (-3 * v, -3 * u), (0, 1)) for u, v in positions]


def rig_case(
    size: tuple[int, int], cameras: int, outputs: list[Any], put: Any, **options: Any
) -> Case:
    """Depth for two cameras; else the four stages."""
    side = 4 if cameras == 16 else 2
    positions = [(index % side, index // side) for index in range(cameras)]
    rig = tileproc.Rig.rectified(positions, size, "rggb" if cameras == 4 else "mono")
    context, views = Recorder(rig, **options), [put(view) for view in wall(size, positions)]
    given: dict[str, Any] = {"settings": context.measure_settings(views)}
    method: Any = context.match if "disparity" in outputs else context.process
    if method == context.process:
        given["disparity"] = put(np.full((size[1] // 8, size[0] // 8), 3, np.float32))
    first = method(views, outputs, **given)
    out = {name: getattr(first, name) for name in outputs}
    what = {"disparity": "depth", "images": "all stages"}.get(outputs[0], outputs[0])
    return Case(
        f"{cameras} x {size[0]}x{size[1]}, {what}",
        context,
        lambda: method(views, out=out, **given),
        lambda: method(views, outputs, **given),
    )


def offsets_case(size: tuple[int, int], put: Any, **options: Any) -> Case:
    context, images = Recorder(**options), [put(view) for view in wall(size, [(0, 0), (1, 1)])]
    out = context.find_offsets(*images).values
    return Case(
        f"2 x {size[0]}x{size[1]}, offsets",
        context,
        lambda: context.find_offsets(*images, out=out),
        lambda: context.find_offsets(*images),
    )


def cases(put: Any, **options: Any) -> Iterator[Case]:
    stages = ["images", "correlation", "texture"]
    yield rig_case(SMALL, 2, ["correlation"], put, **options)
    for size, ring_size in ((SMALL, SMALL), (LARGE, THERMAL)):
        yield rig_case(size, 4, stages, put, **options)
        yield rig_case(ring_size, 16, stages, put, **options)
        yield rig_case(size, 2, ["disparity", "confidence"], put, **options)
        yield offsets_case(size, put, **options)


def measure(case: Case, time_c_us: Callable[[Recorder], float], seconds: float) -> list[float]:
    """From C, then what Python adds with given arrays and with new ones."""

    def time_us(run: Callable[[], object]) -> float:
        start = time.perf_counter()
        run()
        if case.context.is_queued:
            case.context.wait()
        return 1e6 * (time.perf_counter() - start)

    def take_turns(run: Callable[[], object], least: int, seconds: float) -> tuple[float, float]:
        turns: list[tuple[float, float]] = []
        deadline = time.perf_counter() + seconds
        while len(turns) < least or time.perf_counter() < deadline:
            turns.append((time_c_us(case.context), time_us(run)))
        return statistics.median(c for c, _ in turns), statistics.median(p - c for c, p in turns)

    case.context.record(case.into_given)
    return [*take_turns(case.into_given, 9, seconds), take_turns(case.into_new, 3, seconds / 3)[1]]


def converter(arrays: str, backend: str) -> Any:
    module = importlib.import_module(arrays)
    if arrays == "torch":
        return lambda array: module.from_numpy(array).to(backend)
    return module.asarray


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument(
        "--arrays", nargs="+", choices=["numpy", "torch", "cupy"], default=["numpy"]
    )
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=1, help="for each case (default 1)")
    request = parser.parse_args()

    options: Any = {"backend": request.backend, "threads": request.threads}
    time_c_us, is_within = build_timer(), True
    print(f"{tileproc.Context(**options).device_name}; microseconds")
    print(f"{'':38}{'from C':>10}{'added':>9}{'allowed':>9}{'with new arrays':>17}")
    for arrays in request.arrays:
        for case in cases(converter(arrays, request.backend), **options):
            from_c, added, with_new = measure(case, time_c_us, request.seconds)
            allowed = max(ALLOWED_US, ALLOWED_SHARE * from_c)
            is_within &= added <= allowed
            figures = f"{from_c:10.0f}{added:9.0f}{allowed:9.0f}{with_new:17.0f}"
            print(f"{arrays:7}{case.name:31}{figures}{'' if added <= allowed else '  over'}")
    return 0 if is_within else 1


if __name__ == "__main__":
    sys.exit(main())
