#!/usr/bin/env python3
"""Times the streaming correlators on the CPU beside the same jobs in NumPy.

Each job is that of the `tileproc bench` case of the same name. NumPy gets as many threads as
tileproc, and works in single precision on pieces that suit the cache.
"""

import argparse
import json
import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache, partial

import numpy as np
from comparing import create_parser
from numpy.typing import NDArray
from running import run_program

TARGET = 3
CHANNELS, SAMPLES = 64, 1 << 20
PIECE_SAMPLES = 1 << 15
EPOCH_SAMPLES, CHIPS = 25000, 1023
TIMES = np.arange(EPOCH_SAMPLES, dtype=np.float64)
SHIFTS = np.array([[-0.5], [0], [0.5]])

Job = Callable[[], object]


@cache
def voltages() -> NDArray[np.int8]:
    """[channel][time][polarisation][re, im]"""
    return np.random.default_rng(1).integers(-128, 128, (CHANNELS, SAMPLES, 2, 2), np.int8)


def total_power(channel: NDArray[np.int8], length: int, integration: int) -> NDArray[np.float32]:
    """One channel's [spectrum][shifted bin], for sizes that are powers of two."""
    power = np.zeros((len(channel) // (length * integration), length), np.float32)
    piece = max(PIECE_SAMPLES, length)
    summed = min(integration, piece // length)
    # Moving each sample as one 16-bit word is the quickest way to part the polarisations.
    words = channel.view(np.int16)[..., 0]
    for start in range(0, len(channel), piece):
        parts = np.ascontiguousarray(words[start : start + piece].T).view(np.int8)
        samples = parts.astype(np.float32).view(np.complex64).reshape(-1, length)
        # Without a norm, NumPy goes through double precision and takes twice as long.
        bins = np.fft.fft(samples, norm="ortho")
        flat = bins.view(bins.real.dtype).reshape(2, -1, summed, 2 * length)
        squares = np.einsum("psak,psak->sk", flat, flat)
        first = start // (length * integration)
        power[first : first + len(squares)] += squares[:, ::2] + squares[:, 1::2]
    shifted: NDArray[np.float32] = np.fft.fftshift(power, axes=1) * np.float32(length / 127**2)
    return shifted


def spectra(length: int, integration: int, pool: Executor) -> Job:
    work, channels = partial(total_power, length=length, integration=integration), voltages()
    return lambda: list(pool.map(work, channels))


def epoch_taps(
    samples: NDArray[np.complex64], code: NDArray[np.float32], channel: int, first: int
) -> NDArray[np.float32]:
    """[tap][re, im] of one epoch. Phases need double precision, and the rest has single."""
    doppler = 310.0 * channel - 4700
    turn_step, code_step = (6e6 + doppler) / 25e6, (1.023e6 + doppler / 1540) / 25e6
    turns = TIMES * turn_step + first * turn_step % 1
    angles = (turns - np.rint(turns)).astype(np.float32) * np.float32(-2 * np.pi)
    wiped = np.empty(EPOCH_SAMPLES, np.complex64)
    wiped.real, wiped.imag = np.cos(angles), np.sin(angles)
    wiped *= samples[first : first + EPOCH_SAMPLES]
    # The code holds four periods and this starts in the second, which saves a floor and a modulus.
    start = CHIPS + (first - 24000.3 + 701 * channel) * code_step % CHIPS
    chips = code.take((TIMES * code_step + (start + SHIFTS)).astype(np.intp))
    sums: NDArray[np.float32] = chips @ wiped.view(np.float32).reshape(-1, 2)
    return sums


def taps(channels: int, epochs: int, pool: Executor) -> Job:
    # Once it has freed a block this large, glibc keeps temporaries mapped: twice the speed or more.
    np.empty(30 << 20, np.uint8)
    random = np.random.default_rng(1)
    samples = random.standard_normal(2 * epochs * EPOCH_SAMPLES, np.float32).view(np.complex64)
    codes = np.tile(random.choice(np.array([-1, 1], np.float32), (channels, CHIPS)), 4)

    def work(channel: int) -> list[NDArray[np.float32]]:
        starts = range(0, len(samples), EPOCH_SAMPLES)
        return [epoch_taps(samples, codes[channel], channel, first) for first in starts]

    return partial(work, 0) if channels == 1 else lambda: list(pool.map(work, range(channels)))


# Each makes its inputs, and returns what is timed.
JOBS: dict[str, Callable[[Executor], Job]] = {
    "spectra.1024": partial(spectra, 1024, 1024),
    "spectra.8": partial(spectra, 8, 128),
    "spectra.1048576": partial(spectra, 1 << 20, 1),
    "taps.call": partial(taps, 1, 1),
    "taps.batch": partial(taps, 32, 200),
}


def median_ms(job: Job, repeats: int) -> float:
    times_ms = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        job()
        times_ms.append(1e3 * (time.perf_counter() - start))
    # The first call warms up, as it does in `bench`.
    return statistics.median(times_ms[1:])


def parse_arguments() -> argparse.Namespace:
    parser = create_parser(__doc__, "not used")
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="such as spectra or spectra.8; none means all")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="of both programs")
    add("--repeat", type=int, default=3, help="timed calls of each")
    arguments = parser.parse_args()
    if min(arguments.threads, arguments.repeat) < 1:
        parser.error("--threads and --repeat must be 1 or more")
    chosen = []
    for case in arguments.cases or JOBS:
        names = [name for name in JOBS if case in (name, name.split(".")[0])]
        if not names:
            parser.error(f"found the case '{case}', expected any of {', '.join(JOBS)}")
        chosen += names
    arguments.cases = chosen
    return arguments


def main() -> None:
    arguments = parse_arguments()
    options = ["--backend", arguments.backend, "--threads", arguments.threads]
    options += ["--repeat", arguments.repeat, "--json"]
    print(f"NumPy {np.__version__}, {arguments.threads} threads; the target is {TARGET} times")
    print(f"{'case':18}{'NumPy ms':>12}{'tileproc ms':>13}{'ratio':>8}")
    with ThreadPoolExecutor(arguments.threads) as pool:
        for name in arguments.cases:
            bench = json.loads(run_program(arguments.program, "bench", name, *options))
            ours = bench["median_ms"][name]
            theirs = median_ms(JOBS[name](pool), arguments.repeat)
            print(f"{name:18}{theirs:12.3f}{ours:13.3f}{theirs / ours:8.1f}", flush=True)


if __name__ == "__main__":
    main()
