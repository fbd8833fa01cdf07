"""The arrays of one call of the library."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ._errors import ArgumentError
from ._kinds import HOST, Array, Kind, Shape, borrow, kind_of
from ._layouts import ImagePlan, is_packed, plan_image, real_type, repack_image
from ._native import CData, ffi, lib

_POINTER = ffi.typeof("void *")
_IMAGES = ffi.typeof("tp_image[]")
SEQUENCES = (list, tuple)
_FLOAT_BYTES = 4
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
    if isinstance(views, SEQUENCES):
        return list(views)
    stack = kind_of(views)[1]
    if stack.ndim < 3 or len(stack) > lib.TP_MAX_CAMERAS:
        raise ArgumentError(
            f"the views are one array of the shape {tuple(stack.shape)}, expected a list of "
            f"images, or up to {lib.TP_MAX_CAMERAS} of them along the first axis"
        )
    return list(stack)


class Span(NamedTuple):
    """Memory that a job points to."""

    start: int
    end: int
    alignment: int
    array: Array


class Call:
    """Turns arrays into pointers, and keeps them alive. Results are of the first array's kind."""

    def __init__(self, gpu: int | None = None) -> None:
        self.gpu = gpu  # that the call can reach
        self.kind: Kind | None = None
        self.gpu_kind: Kind | None = None  # whose current stream the call runs on
        self.must_wait = False  # another stream's owner may free or change an array afterwards
        self.held: list[object] = []
        self.spans: list[Span] = []
        self.cameras: CData | None = None  # what views() gave
        self.constants: list[str] = []  # results that depend on no array's content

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

    def image(self, value: Array, what: str) -> CData:
        """The fields of a tp_image."""
        kind, array = self.take(value)
        plan = plan_image(kind, *kind.layout(array))
        # PyTorch conjugates lazily, by a flag.
        if plan and not (plan.is_complex and getattr(array, "is_conj", bool)()):
            address = kind.address(array)
            if address % plan.sample_bytes == 0:
                return self._image_at(address, plan, array)
        return self.image(repack_image(kind, array, what), what)

    def _image_at(self, address: int, plan: ImagePlan, array: Array) -> CData:
        self.spans.append(Span(address, address + plan.extent_bytes, plan.sample_bytes, array))
        return {**plan.fields, "pixels": ffi.cast(_POINTER, address)}

    def views(self, views: Any, count: int) -> CData:
        """A tp_image for each camera."""
        self.cameras = ffi.new(_IMAGES, self._images(views, count))
        self.held.append(self.cameras)
        return self.cameras

    def _images(self, views: Any, count: int) -> list[CData]:
        if not isinstance(views, SEQUENCES):
            kind, stack = self.take(views)
            dtype, shape, strides = kind.layout(stack)
            plan = plan_image(kind, dtype, shape[1:], strides[1:])
            if plan and not plan.is_complex and shape[0] == count:
                first, step = kind.address(stack), kind.stride_bytes(dtype, strides[:1])[0]
                if (first | step) % plan.sample_bytes == 0:
                    return [self._image_at(first + i * step, plan, stack) for i in range(count)]
            views = list_views(stack)
        images = [self.image(view, "a view") for view in views]
        if len(images) != count:
            raise ArgumentError(f"found {len(images)} views, expected {count}: one for each camera")
        return images

    def _point_at(self, address: int, array: Array) -> CData:
        end = address + _FLOAT_BYTES * math.prod(array.shape)
        self.spans.append(Span(address, end, _FLOAT_BYTES, array))
        return ffi.cast(_POINTER, address or _NOTHING)

    def floats(self, value: Array, what: str, *shapes: Shape) -> CData:
        """An input of one of these shapes, as packed float32."""
        kind, array = self.take(value)
        if array.shape not in shapes:
            raise ArgumentError(f"{what} has the shape {tuple(array.shape)}, expected {shapes[0]}")
        layout = kind.layout(array)
        if is_packed(kind, "float32", *layout):
            address = kind.address(array)
            if address % _FLOAT_BYTES == 0:
                return self._point_at(address, array)
        real_type(kind, array, what)
        return self.floats(kind.packed(array, "float32"), what, *shapes)

    def integers(self, table: Array) -> CData:
        """An input that is packed int32."""
        kind, array = self.take(table)
        return self._point_at(kind.address(array), array)

    def output(self, given: Array | None, what: str, shape: Shape) -> tuple[Array, CData]:
        """The given array, which is never copied, or else a new one."""
        if given is None:
            kind = self.kind or HOST
            made = kind.empty(shape)
            return made, self._point_at(kind.address(made), made)
        kind, array = self.take(given)
        if array is not given and not isinstance(given, np.ndarray) and not _is_borrowed(given):
            raise TypeError(f"out for {what} is a {type(given).__name__}, expected an array")
        layout = kind.layout(array)
        if layout[1] != shape or not is_packed(kind, "float32", *layout):
            raise ArgumentError(
                f"out for {what} is {array.dtype} of the shape {tuple(array.shape)}, expected "
                f"contiguous float32 of the shape {shape}"
            )
        address = kind.address(array)
        if address % _FLOAT_BYTES or not kind.is_writable(array):
            raise ArgumentError(f"out for {what} is read-only or unaligned, or requires grad")
        pointer = self._point_at(address, array)
        *others, own = self.spans
        if any(other.start < own.end and own.start < other.end for other in others):
            raise ArgumentError(f"out for {what} shares memory with another array of the call")
        return given, pointer

    def outputs(
        self, names: Iterable[str], out: Mapping[str, Array], shapes: Mapping[str, Shape]
    ) -> tuple[dict[str, Array], dict[str, CData]]:
        """The arrays and the pointers of those that are named, and those that `out` holds."""
        arrays, pointers = {}, {}
        for name, given in {**dict.fromkeys(names), **out}.items():
            if name not in shapes:
                raise ArgumentError(f"an output is {name!r}, expected one of {', '.join(shapes)}")
            arrays[name], pointers[name] = self.output(given, name, shapes[name])
        return arrays, pointers


def _is_borrowed(given: Array) -> bool:
    """Whether it is PyTorch's in a call on CuPy's arrays, or the reverse, and may be written."""
    library = type(given).__module__.partition(".")[0]
    return library in ("torch", "cupy") and not getattr(given, "requires_grad", False)
