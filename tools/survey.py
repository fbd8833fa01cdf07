"""Times variants through the C API, Python and the command line, and prints a Markdown table.

`tileproc bench` times and checks the C API. Python and the commands get inputs of the same shape.
"""

import argparse
import importlib
import json
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from running import add_program_option, run_program
from survey_jobs import Job, make_job

HEADING = ["Variant", "C, ns", "Ratio", "MB", "Python, ns", "Command, s"]


def time_s(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def time_python_ns(job: Job, items: int, request: argparse.Namespace) -> float | None:
    put = importlib.import_module("cupy" if request.backend == "cuda" else "numpy").asarray
    call = job.call(put, request.backend, items)
    if call is None:
        return None
    return 1e9 * statistics.median(time_s(call) for _ in range(request.repeat)) / items


def time_command_s(job: Job, request: argparse.Namespace) -> float | None:
    with tempfile.TemporaryDirectory() as name:
        words = job.command(Path(name))
        if words is None:
            return None
        whole = [request.program, *map(str, words), "-o", "out", "--backend", request.backend]
        return time_s(lambda: run_program(*whole, folder=Path(name)))


def figure(value: float | None, digits: int = 3) -> str:
    return "" if value is None else f"{float(f'{value:.{digits}g}'):.12g}"


def ratio(report: dict[str, Any], name: str) -> str:
    """In bold if it is over the bound."""
    case = report["cases"][name]
    text = f"{report['median_ms'][name] / case['neighbour_ms']:.1f}"
    return text if case["within_bound"] else f"**{text}**"


def measure_row(report: dict[str, Any], name: str, request: argparse.Namespace) -> list[str]:
    case = report["cases"][name]
    workload, changes = name.split(":")
    job = make_job(workload, dict(each.split("=") for each in changes.split(",") if each))
    label = re.sub(r"width=(\d+),height=(\d+)", r"\1x\2", changes).replace(",", ", ")
    if workload.partition(".")[2] == "correlate" and label:
        label = f"`.correlate`, {label}"
    sharing = dict.fromkeys([name, name.replace(".all:", ".correlate:")])
    return [
        label or f"**`{workload}`**, a {case['item']}",
        figure(case["ns_per_item"]),
        ", ".join(ratio(report, each) for each in sharing if changes and each in report["cases"]),
        f"{case['memory_bytes'] / 1e6:.0f}",
        figure(time_python_ns(job, case["items"], request)),
        figure(time_command_s(job, request), 2),
    ]


def choose_rows(names: list[str]) -> list[str]:
    """Case by case. A variant of `.correlate` shares the row of its `.all`."""
    cases = [name.split(":")[0] for name in names]
    own = [name for name in names if name.replace(".correlate:", ".all:") not in {*names} - {name}]
    return sorted(own, key=lambda name: cases.index(name.split(":")[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("variants", nargs="*", default=["survey"], help="as for tileproc bench (default: survey)")
    add("--backend", choices=["cpu", "cuda"], default="cpu")
    add("--repeat", type=int, default=11, help="timed calls from C and from Python (default 11)")
    add_program_option(parser)
    request = parser.parse_args()

    options = ["--json", "--backend", request.backend, "--repeat", str(request.repeat)]
    report = json.loads(run_program(request.program, "bench", *request.variants, *options))
    print(f"{report['device']}\n\n| {' | '.join(HEADING)} |\n{'|---' * len(HEADING)}|")
    for name in choose_rows(list(report["cases"])):
        print(f"| {' | '.join(measure_row(report, name, request))} |", flush=True)


if __name__ == "__main__":
    main()
