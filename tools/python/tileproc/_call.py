"""The arrays of one call of the library."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._errors import ArgumentError
from ._kinds import HOST, Array, Kind, Shape, borrow, is_on_gpu, kind_of
from ._layouts import is_packed, plan_image, real_type, repack_image
from ._native import CData, ffi, lib

_POINTER = ffi.typeof("void *")
_IMAGES = ffi.typeof("tp_image[]")
_WORD_BYTES = 4
# An empty array may have no address, and to the library NULL means that it was not given.
_NOTHING = ffi.new("double *")


def to_host(value: Array) -> Array:
    kind, array = kind_of(value)
    return kind.to_host(array)


def whole_numbers(value: Array, what: str, *columns: int) -> Array:
    """A packed int32 table in host memory, of one of these widths."""
    array = to_host(value)
    if array.size == 0:
        return np.empty((0, columns[0]), np.int32)
    real_type(HOST, array, what)
    if array.ndim != 2 or array.shape[1] not in columns:
        expected = " or ".join(f"(count, {width})" for width in columns)
        raise ArgumentError(f"{what} has the shape {array.shape}, expected {expected}")
    if array.dtype == np.int32:
        return np.ascontiguousarray(array)
    with np.errstate(invalid="ignore"):
        whole = array.astype(np.int32, order="C")
    if array.dtype == bool or not (whole == array).all():
        raise ArgumentError(f"{what} holds other values than whole numbers of 32 bits")
    return whole


def list_views(views: Any) -> list[Array]:
    """From a sequence of images, or a stack of them in one array."""
    if isinstance(views, list | tuple):
        return list(views)
    stack = kind_of(views)[1]
    if stack.ndim < 3 or len(stack) > lib.TP_MAX_CAMERAS:
        raise ArgumentError(
            f"the views are one array of the shape {tuple(stack.shape)}, expected a list of "
            f"images, or up to {lib.TP_MAX_CAMERAS} of them along the first axis"
        )
    return list(stack)


class Call:
    """Turns arrays into pointers, and keeps them alive. Results are of the first array's kind."""

    __slots__ = ("gpu", "gpu_kind", "held", "kind", "must_wait", "spans")

    def __init__(self, gpu: int | None = None) -> None:
        self.gpu = gpu  # that the call can reach
        self.kind: Kind | None = None
        self.gpu_kind: Kind | None = None  # whose current stream the call runs on
        self.must_wait = False  # another stream's owner may free or change an array afterwards
        self.held: list[object] = []
        self.spans: list[tuple[int, int]] = []

    def take(self, value: Array) -> tuple[Kind, Array]:
        kind, array = kind_of(value)
        if kind.gpu is not None:
            if kind.gpu != self.gpu:
                place = "the CPU" if self.gpu is None else f"GPU {self.gpu}"
                raise ArgumentError(f"an array is on GPU {kind.gpu}, but the work is on {place}")
            if self.gpu_kind is None:
                self.gpu_kind = kind
            elif kind is not self.gpu_kind:
                kind, array = self.gpu_kind, borrow(value, self.gpu_kind)
            self.must_wait |= array is not value
        if self.kind is None:
            self.kind = kind
        self.held.append(array)
        return kind, array

    def set_image(self, images: CData, index: int, value: Array, what: str) -> None:
        kind, array = self.take(value)
        plan, address = plan_image(kind, *kind.layout(array)), kind.address(array)
        # PyTorch conjugates lazily, by a flag.
        is_lazy = plan and plan.image.channels == 2 and getattr(array, "is_conj", bool)()
        if plan is None or is_lazy or address % plan.sample_bytes:
            self.set_image(images, index, repack_image(kind, array, what), what)
            return
        images[index] = plan.image
        images[index].pixels = ffi.cast(_POINTER, address)
        self.spans.append((address, address + plan.extent_bytes))

    def image(self, value: Array, what: str) -> CData:
        images = ffi.new(_IMAGES, 1)
        self.set_image(images, 0, value, what)
        self.held.append(images)
        return images[0]

    def views(self, views: Any, count: int) -> CData:
        """One tp_image for each camera."""
        images = ffi.new(_IMAGES, count)
        self.held.append(images)
        if not isinstance(views, list | tuple):
            if self._set_stack(images, views):
                return images
            views = list_views(self.held[-1])
        if len(views) != count:
            raise ArgumentError(f"found {len(views)} views, expected {count}: one for each camera")
        for index, view in enumerate(views):
            self.set_image(images, index, view, "a view")
        return images

    def _set_stack(self, images: CData, value: Array) -> bool:
        kind, stack = self.take(value)
        dtype, shape, strides = kind.layout(stack)
        plan = plan_image(kind, dtype, shape[1:], strides[1:])
        if plan is None or shape[0] != len(images):
            return False
        first, step = kind.address(stack), kind.stride_bytes(dtype, strides[:1])[0]
        if (first | step) % plan.sample_bytes:
            return False
        for index, image in enumerate(images):
            images[index] = plan.image
            image.pixels = ffi.cast(_POINTER, first + index * step)
        last = first + (len(images) - 1) * step
        self.spans.append((min(first, last), max(first, last) + plan.extent_bytes))
        return True

    def _point_at(self, address: int, shape: Shape) -> CData:
        self.spans.append((address, address + _WORD_BYTES * math.prod(shape)))
        return ffi.cast(_POINTER, address) if address else ffi.cast(_POINTER, _NOTHING)

    def floats(self, value: Array, what: str, *shapes: Shape) -> CData:
        """An input of one of these shapes, as packed float32."""
        kind, array = self.take(value)
        if array.shape not in shapes:
            raise ArgumentError(f"{what} has the shape {tuple(array.shape)}, expected {shapes[0]}")
        address = kind.address(array)
        if address % _WORD_BYTES or not is_packed(kind, "float32", *kind.layout(array)):
            real_type(kind, array, what)
            return self.floats(kind.packed(array, "float32"), what, *shapes)
        return self._point_at(address, array.shape)

    def integers(self, table: Array) -> CData:
        """An input that is packed int32."""
        kind, array = self.take(table)
        return self._point_at(kind.address(array), array.shape)

    def output(self, given: Array | None, what: str, shape: Shape) -> tuple[Array, CData]:
        """The given array, which is never copied, or else a new one."""
        if given is None:
            kind = self.kind or HOST
            made = kind.empty(shape)
            return made, self._point_at(kind.address(made), shape)
        kind, array = self.take(given)
        if array is not given and not isinstance(given, np.ndarray) and not _is_shared(given):
            raise TypeError(f"out for {what} is a {type(given).__name__}, expected an array")
        address = kind.address(array)
        if array.shape != shape or not is_packed(kind, "float32", *kind.layout(array)):
            raise ArgumentError(
                f"out for {what} is {array.dtype} of the shape {tuple(array.shape)}, expected "
                f"contiguous float32 of the shape {shape}"
            )
        if address % _WORD_BYTES or not kind.is_writable(array):
            raise ArgumentError(f"out for {what} is read-only or unaligned, or requires grad")
        pointer = self._point_at(address, shape)
        end = self.spans[-1][1]
        for first, last in self.spans[:-1]:
            if first < end and address < last:
                raise ArgumentError(f"out for {what} shares memory with another array of the call")
        return given, pointer

    def outputs(
        self, names: Iterable[str], out: Mapping[str, Array] | None, shapes: Mapping[str, Shape]
    ) -> tuple[dict[str, Array], dict[str, CData]]:
        """The arrays and the pointers of those that are named, and those that `out` holds."""
        if out is not None and not isinstance(out, dict | Mapping):
            raise TypeError(f"out is a {type(out).__name__}, expected a dict of arrays by name")
        wanted = dict.fromkeys((names,) if isinstance(names, str) else names) | dict(out or ())
        arrays, pointers = {}, {}
        for name, given in wanted.items():
            if name not in shapes:
                raise ArgumentError(f"an output is {name!r}, expected one of {', '.join(shapes)}")
            arrays[name], pointers[name] = self.output(given, name, shapes[name])
        return arrays, pointers


def _is_shared(given: Array) -> bool:
    """Whether take() made no copy of it, and its library lets it be written."""
    return is_on_gpu(given) and type(given).__module__.split(".")[0] in ("torch", "cupy")
