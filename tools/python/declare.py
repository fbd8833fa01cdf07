"""Writes the module that declares the C API to cffi, from the headers as the compiler reads them.

Usage: declare.py OUTPUT COMPILER ARGUMENT...
"""

import re
import subprocess
import sys

import cffi

HEADERS = ("tileproc.h", "calib.h", "io.h")
OPENMP = "int omp_pause_resource_all(int kind);"


def own_lines(preprocessed: str) -> str:
    """Leaves out the system's headers."""
    lines, is_own = [], False
    for line in preprocessed.splitlines():
        if marker := re.fullmatch(r'# \d+ "(.*)".*', line):
            is_own = "/include/tileproc/" in marker[1]
        elif is_own:
            lines.append(line)
    return "\n".join(lines)


def main(output: str, *compiler: str) -> None:
    source = "".join(f"#include <tileproc/{header}>\n" for header in HEADERS)
    command = [*compiler, "-E", "-std=c11", "-D__attribute__(x)=", "-x", "c", "-"]
    ffi = cffi.FFI()
    ffi.cdef(own_lines(subprocess.check_output(command, input=source, text=True)) + OPENMP)
    ffi.set_source("tileproc._api", None)
    ffi.emit_python_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
