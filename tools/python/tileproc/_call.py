"""The arrays of one call of the library."""

import math
from array import array as words
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from ._errors import ArgumentError
from ._kinds import HOST, Array, Kind, Shape, borrow, kind_of
from ._layouts import ImagePlan, is_packed, plan_image, real_type, repack_image
from ._native import CData, ffi, lib

_POINTER = ffi.typeof("void *")
_IMAGES = ffi.typeof("tp_image[]")
_PIXELS = slice(  # of an array of images, seen as one of addresses
    ffi.offsetof("tp_image", "pixels") // ffi.sizeof(_POINTER),
    None,
    ffi.sizeof("tp_image") // ffi.sizeof(_POINTER),
)
_SEQUENCES = (list, tuple)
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
    if isinstance(views, _SEQUENCES):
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

    def image(self, value: Array, what: str) -> CData:
        """A tp_image."""
        kind, array = self.take(value)
        plan = plan_image(kind, *kind.layout(array))
        # PyTorch conjugates lazily, by a flag.
        if plan and not (plan.is_complex and getattr(array, "is_conj", bool)()):
            images = self._images(plan, [kind.address(array)])
            if images is not None:
                return images[0]
        return self.image(repack_image(kind, array, what), what)

    def views(self, views: Any, count: int) -> CData:
        """A tp_image for each camera. Those of one layout are done together, which is quicker."""
        if not isinstance(views, _SEQUENCES):
            kind, stack = self.take(views)
            dtype, shape, strides = kind.layout(stack)
            plan = plan_image(kind, dtype, shape[1:], strides[1:])
            if plan and shape[0] == count:
                first, step = kind.address(stack), kind.stride_bytes(dtype, strides[:1])[0]
                if images := self._images(plan, [first + i * step for i in range(count)]):
                    return images
            views = list_views(stack)
        if len(views) != count:
            raise ArgumentError(f"found {len(views)} views, expected {count}: one for each camera")
        views = tuple(views)  # which no other thread can change
        self.held.append(views)
        kind, array = self.take(views[0])
        if array is views[0] and kind.are_alike(views):
            plan = plan_image(kind, *kind.layout(array))
            if plan and (images := self._images(plan, list(map(kind.address, views)))):
                return images
        images = ffi.new(_IMAGES, [self.image(view, "a view") for view in views])
        self.held.append(images)
        return images

    def _images(self, plan: ImagePlan, addresses: Sequence[int]) -> CData | None:
        """None if one is not aligned."""
        if reduce(or_, addresses) % plan.sample_bytes:
            return None
        structs, extent = words("L", plan.image * len(addresses)), plan.extent_bytes
        structs[_PIXELS] = words("L", addresses)
        self.spans += [(address, address + extent) for address in addresses]
        images = ffi.from_buffer(_IMAGES, structs)
        self.held.append(images)
        return images

    def _point_at(self, address: int, shape: Shape) -> CData:
        self.spans.append((address, address + _FLOAT_BYTES * math.prod(shape)))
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
                return self._point_at(address, layout[1])
        real_type(kind, array, what)
        return self.floats(kind.packed(array, "float32"), what, *shapes)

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
        end = address + _FLOAT_BYTES * math.prod(shape)
        for first, last in self.spans:
            if first < end and address < last:
                raise ArgumentError(f"out for {what} shares memory with another array of the call")
        self.spans.append((address, end))
        return given, ffi.cast(_POINTER, address or _NOTHING)

    def outputs(
        self, names: Iterable[str], out: Mapping[str, Array] | None, shapes: Mapping[str, Shape]
    ) -> tuple[dict[str, Array], dict[str, CData]]:
        """The arrays and the pointers of those that are named, and those that `out` holds."""
        if out is not None and not hasattr(out, "keys"):
            raise TypeError(f"out is a {type(out).__name__}, expected a dict of arrays by name")
        wanted = dict.fromkeys((names,) if isinstance(names, str) else names) | dict(out or ())
        arrays, pointers = {}, {}
        for name, given in wanted.items():
            if name not in shapes:
                raise ArgumentError(f"an output is {name!r}, expected one of {', '.join(shapes)}")
            arrays[name], pointers[name] = self.output(given, name, shapes[name])
        return arrays, pointers


def _is_borrowed(given: Array) -> bool:
    """Whether it is PyTorch's in a call on CuPy's arrays, or the reverse, and may be written."""
    library = type(given).__module__.partition(".")[0]
    return library in ("torch", "cupy") and not getattr(given, "requires_grad", False)
