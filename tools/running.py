"""Running tileproc from the tools."""

import argparse
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent


def run_program(*words: str | int | Path, folder: Path | None = None) -> str:
    command = [str(word) for word in words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)}\n{done.stderr.strip()}")
    return done.stdout


def program_path(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"found no {text}: build it, or give --program")
    return Path(text).resolve()


def add_program_option(parser: argparse.ArgumentParser) -> None:
    program = str(SOURCE / "build/bin/tileproc")
    parser.add_argument("--program", type=program_path, default=program, help="tileproc itself")
