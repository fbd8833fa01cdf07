"""A tp_context's life, its lock and its stream."""

import threading
from collections.abc import Callable
from typing import Literal, NoReturn, Self, TypedDict

from ._call import Call
from ._errors import ArgumentError
from ._native import CData, c_string, check, enum_names, enum_value, ffi, lib, text
from ._replay import Replays

_PER_THREAD_STREAM = 2


class Options(TypedDict, total=False):
    """Where the work is done."""

    backend: Literal["auto", "cpu", "cuda"]
    device: int
    """The CUDA device's number."""
    threads: int
    """Of the CPU back end; 0 for every core. Results do not depend on it."""
    isa: Literal["scalar", "baseline", "avx2", "avx512"]


def native_options(options: Options, call: Call) -> CData:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    native = ffi.new("tp_options *")
    native.backend = enum_value("tp_backend", options.get("backend", "auto"), "backend")
    native.device, native.threads = options.get("device", 0), options.get("threads", 0)
    if "isa" in options:
        native.isa = isa = c_string(options["isa"])
        call.held.append(isa)
    call.held.append(native)
    return native


def device_count() -> int:
    """The CUDA devices that this process may use; 0 without a driver or a CUDA back end."""
    return int(lib.tp_device_count())


class Handle:
    """Calls from several threads take turns."""

    def __init__(self, rig: CData | None, options: Options) -> None:
        call, made = Call(), ffi.new("tp_context **")
        if rig is None:
            check(lib.tp_context_create_plain, native_options(options, call), made)
        else:
            check(lib.tp_context_create, rig, native_options(options, call), made)
        self._context: CData | None = ffi.gc(made[0], lib.tp_context_destroy)
        self._lock = threading.Lock()
        self._stream: tuple[int, object] = (0, None)
        self.backend: str = enum_names("tp_backend")[lib.tp_context_backend(made[0])]
        """Either "cpu" or "cuda"."""
        self.device_name: str = text(lib.tp_context_device(made[0]))
        self._gpu = options.get("device", 0) if self.backend == "cuda" else None
        self._prepare = Replays(self._gpu).prepare

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a context cannot be copied or pickled: make another from its rig")

    def close(self) -> None:
        """Frees its memory now, and not when it is collected. Its results stay valid."""
        with self._lock:
            if self._context is not None:
                ffi.release(self._context)
                self._context = None

    def wait(self) -> None:
        """Waits for the work that it has queued on the GPU, and raises any failure of that."""
        self._run(None, lib.tp_wait)

    def _run(self, call: Call | None, function: Callable[..., int], *arguments: object) -> None:
        """On the current stream of the call's arrays, where their library orders and frees them."""
        with self._lock:
            context = self._context
            if context is None:
                raise ArgumentError("the context is closed")
            if call is None or call.gpu_kind is None:
                check(function, context, *arguments)
                return
            stream = call.gpu_kind.stream()
            if stream[0] != self._stream[0]:
                check(lib.tp_context_set_stream, context, ffi.cast("void *", stream[0]))
                self._stream = stream
            check(function, context, *arguments)
            # In the next thread that number names another stream, which is not ordered after this.
            if call.must_wait or stream[0] == _PER_THREAD_STREAM:
                check(lib.tp_wait, context)
