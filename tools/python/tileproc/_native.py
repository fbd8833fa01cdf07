"""The loaded library. cffi releases the interpreter lock around every call of it."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from . import _errors
from ._api import ffi as ffi

CData: TypeAlias = Any
FilePath: TypeAlias = str | os.PathLike[str]

lib = ffi.dlopen(str(Path(__file__).with_name("libtileproc.so")))

_EXCEPTIONS = {
    lib.TP_ERR_ARGUMENT: _errors.ArgumentError,
    lib.TP_ERR_MEMORY: _errors.OutOfMemoryError,
    lib.TP_ERR_DEVICE: _errors.DeviceError,
    lib.TP_ERR_FILE: _errors.FileError,
    lib.TP_ERR_FORMAT: _errors.FormatError,
    lib.TP_ERR_FIT: _errors.FitError,
}
_ERROR = ffi.typeof("tp_error *")
_OMP_PAUSE_SOFT = 1

# A forked child would wait for ever for its parent's OpenMP threads.
os.register_at_fork(before=lambda: lib.omp_pause_resource_all(_OMP_PAUSE_SOFT))


def text(string: CData) -> str:
    return os.fsdecode(ffi.string(string))


def c_string(value: FilePath) -> CData:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise _errors.ArgumentError(f"{value!r} holds a null character")
    return ffi.new("char[]", encoded)


def check(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function whose last argument is a tp_error, and raises what it reports."""
    error = ffi.new(_ERROR)
    if status := function(*arguments, error):
        raise _EXCEPTIONS[status](ffi.string(error.message).decode(errors="backslashreplace"))


@cache
def enum_names(enum: str) -> dict[int, str]:
    """Of a C enum: its constants in lower case, less the words that they share."""
    words = {value: name.lower().split("_") for value, name in ffi.typeof(enum).elements.items()}
    while len({own[0] for own in words.values()}) == 1:
        words = {value: own[1:] for value, own in words.items()}
    return {value: "_".join(words[value]) for value in sorted(words)}


def enum_value(enum: str, name: str, what: str) -> int:
    names = enum_names(enum)
    for value, own in names.items():
        if own == str(name).lower():
            return value
    raise _errors.ArgumentError(f"{what} is {name!r}, expected one of {', '.join(names.values())}")
