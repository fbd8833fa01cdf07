"""Repeats a job on other arrays of the same layouts, for which only the addresses need work.

Call decides what is valid, and that takes longer than a small job does on a GPU. A Replay keeps the
struct that came of it, and the places in that where the arrays' addresses go.
"""

from array import array as words
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeAlias

from ._call import SEQUENCES, Call
from ._kinds import HOST, Array, kind_of
from ._native import CData, ffi

Bind: TypeAlias = Callable[..., tuple[CData, dict[str, Array]]]
"""From a Call and the arguments of prepare(), makes a job and its results by name."""

_MOST_REPLAYS = 64
_WORD = "L"  # as wide as a pointer
_WORD_BYTES = words(_WORD).itemsize


class Replay:
    def __init__(self, call: Call, job: CData, results: dict[str, Array], given: list[Any]) -> None:
        """Raises LookupError unless the call used each array once, as it lay."""
        self.call, self.kind = Call(call.gpu), call.kind or HOST
        self.call.gpu_kind = call.gpu_kind
        self.ctype = ffi.typeof(job)
        self.words = words(_WORD, bytes(ffi.buffer(job)))
        self.views_word, self.job_bytes = None, len(self.words) * _WORD_BYTES
        if call.cameras is not None:
            self.views_word = self._find(int(ffi.cast("uintptr_t", call.cameras)))
            self.words.frombytes(bytes(ffi.buffer(call.cameras)))
        known = [id(array) for array in given]
        made = {name: array for name, array in results.items() if id(array) not in known}
        self.constants = {name: made.pop(name) for name in call.constants}
        self.shapes = {name: array.shape for name, array in made.items()}
        arrays = [*given, *made.values()]
        index_of = {id(array): index for index, array in enumerate(arrays)}
        written = {id(array) for array in results.values() if id(array) in known}
        self.places, self.spans, self.written = [], [], []
        for start, end, alignment, array in call.spans:
            word, offset = self._find(start), start - kind_of(array)[0].address(array)
            self.places.append((word, index_of[id(array)], offset, alignment))
            self.spans.append((word, end - start))
            if id(array) in written:
                self.written.append((word, end - start))
        used = {id(span.array) for span in call.spans}
        if call.must_wait or len(used) < sum(array is not None for array in arrays):
            raise LookupError
        self.latest: tuple[list[int], words[int]] = [], self.words

    def _find(self, address: int) -> int:
        if self.words.count(address) != 1:
            raise LookupError
        return self.words.index(address)

    def job(self, addresses: list[int], results: dict[str, Array]) -> CData | None:
        """Adds new arrays to `results`. None if Call must refuse or copy an array after all."""
        for name, shape in self.shapes.items():
            results[name] = made = self.kind.empty(shape)
            addresses.append(self.kind.address(made))
        results.update(self.constants)
        latest, block = self.latest
        block = block[:]
        if addresses != latest:
            if not self._move(block, addresses):
                return None
            self.latest = addresses, block[:]
        if self.views_word is not None:
            block[self.views_word] = block.buffer_info()[0] + self.job_bytes
        return ffi.from_buffer(self.ctype, block)

    def _move(self, block: "words[int]", addresses: list[int]) -> bool:
        """Whether the arrays are aligned there, and those that are written overlap no others."""
        for word, array, offset, alignment in self.places:
            block[word] = start = addresses[array] + offset
            if start % alignment:
                return False
        for own, own_length in self.written:
            start = block[own]
            end = start + own_length
            for word, length in self.spans:
                if start - length < block[word] < end and word != own:
                    return False
        return True


class Replays:
    """Those of one context."""

    def __init__(self, gpu: int | None) -> None:
        self._gpu = gpu
        self._replays: dict[Hashable, Replay] = {}
        self._readers: dict[type, Callable[[Array], tuple[Hashable, int]]] = {}

    def prepare(
        self,
        bind: Bind,
        views: Any,
        inputs: Sequence[Array | None],
        out: Mapping[str, Array],
        *options: Hashable,
    ) -> tuple[Call, CData, dict[str, Array], object]:
        """What `bind` would give, and last what must live as long as the job is in use."""
        is_list = isinstance(views, SEQUENCES)
        given = [*views, *inputs, *out.values()] if is_list else [views, *inputs, *out.values()]
        key, addresses, readers = [bind, is_list, options, *out], [], self._readers
        try:
            for array in given:
                layout, address = (None, 0) if array is None else readers[type(array)](array)
                key.append(layout)
                addresses.append(address)
            replay, results = self._replays[tuple(key)], dict(out)
        except KeyError:
            pass
        else:
            if job := replay.job(addresses, results):
                return replay.call, job, results, given
        call = Call(self._gpu)
        job, results = bind(call, views, inputs, out, *options)
        self._record(call, job, results, given, [bind, is_list, options, *out])
        return call, job, results, given

    def _record(
        self, call: Call, job: CData, results: dict[str, Array], given: list[Any], key: list[Any]
    ) -> None:
        try:
            replay = Replay(call, job, results, given)
        except LookupError:
            return
        for array in given:
            if array is not None:
                self._readers[type(array)] = kind_of(array)[0].read
            key.append(None if array is None else self._readers[type(array)](array)[0])
        if len(self._replays) >= _MOST_REPLAYS:
            self._replays.clear()
        self._replays[tuple(key)] = replay
