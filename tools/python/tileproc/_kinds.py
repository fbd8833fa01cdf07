"""What differs between NumPy, PyTorch and CuPy. The last two are imported only by their users."""

import importlib
import importlib.util
import sys
from collections.abc import Hashable
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from ._native import ffi

Array: TypeAlias = Any
"""A NumPy, PyTorch or CuPy array. As an input, also whatever one of them can be made from."""
Shape: TypeAlias = tuple[int, ...]
Layout: TypeAlias = tuple[Any, Shape, Shape]

_ADDRESS = ffi.typeof("uintptr_t")
_DLPACK_ON_GPU = (2, 13)  # kDLCUDA and kDLCUDAManaged


class Kind:
    """NumPy's arrays, and the base of the others'."""

    module: Any = np
    gpu: int | None = None

    def read(self, array: Array) -> tuple[Hashable, int]:
        """All that decides how an array of this class can be used, and its address."""
        return (array.dtype, array.shape, array.strides, array.flags.writeable), self.address(array)

    def layout(self, array: Array) -> Layout:
        """The type, shape and strides, in the library's own terms."""
        return array.dtype, array.shape, array.strides

    def describe(self, dtype: Any) -> tuple[str, bool]:
        """A type's name, and whether it is in the machine's byte order."""
        return dtype.name, dtype.isnative

    def stride_bytes(self, dtype: Any, strides: Shape) -> Shape:
        return strides

    def address(self, array: Array) -> int:
        try:
            return int(ffi.cast(_ADDRESS, ffi.from_buffer(array)))
        except ValueError:  # It is not contiguous. This way takes three times as long.
            return int(array.ctypes.data)

    def is_writable(self, array: Array) -> bool:
        return array.flags.writeable  # type: ignore[no-any-return]

    def empty(self, shape: Shape) -> Array:
        return self.module.empty(shape, self.module.float32)

    def packed(self, array: Array, dtype: str) -> Array:
        """A contiguous copy."""
        return array.astype(dtype, order="C")

    def to_host(self, array: Array) -> Array:
        return array

    def from_host(self, array: Array) -> Array:
        return self.module.asarray(array)

    def stream(self) -> tuple[int, object]:
        """The calling thread's current stream, and what keeps it alive."""
        return 0, None


class CupyKind(Kind):
    def __init__(self, gpu: int) -> None:
        self.module = importlib.import_module("cupy")
        self.gpu = gpu

    def read(self, array: Array) -> tuple[Hashable, int]:
        data = array.data
        return (array.dtype, array.shape, array.strides, "cupy", data.device_id), data.ptr

    def address(self, array: Array) -> int:
        return array.data.ptr  # type: ignore[no-any-return]

    def is_writable(self, array: Array) -> bool:
        return True

    def empty(self, shape: Shape) -> Array:
        with self.module.cuda.Device(self.gpu):
            return super().empty(shape)

    def packed(self, array: Array, dtype: str) -> Array:
        with array.device:
            return super().packed(array, dtype)

    def to_host(self, array: Array) -> Array:
        return array.get()

    def from_host(self, array: Array) -> Array:
        with self.module.cuda.Device(self.gpu):
            return super().from_host(array)

    def stream(self) -> tuple[int, object]:
        stream = self.module.cuda.get_current_stream(self.gpu)
        return stream.ptr, stream


class TorchKind(Kind):
    def __init__(self, device: Any) -> None:
        if device.type not in ("cpu", "cuda"):
            raise TypeError(f"a tensor is on the device {device}, expected cpu or cuda")
        self.module = sys.modules["torch"]
        self.device = device
        self.gpu = device.index if device.type == "cuda" else None

    def read(self, array: Array) -> tuple[Hashable, int]:
        layout = array.dtype, array.shape, array.stride(), array.device
        return (layout, array.requires_grad, array.is_conj()), array.data_ptr()

    def layout(self, array: Array) -> Layout:
        return array.dtype, array.shape, array.stride()

    def describe(self, dtype: Any) -> tuple[str, bool]:
        return str(dtype).removeprefix("torch."), True

    def stride_bytes(self, dtype: Any, strides: Shape) -> Shape:
        return tuple(stride * dtype.itemsize for stride in strides)

    def address(self, array: Array) -> int:
        return array.data_ptr()  # type: ignore[no-any-return]

    def is_writable(self, array: Array) -> bool:
        return not array.requires_grad

    def empty(self, shape: Shape) -> Array:
        return self.module.empty(shape, dtype=self.module.float32, device=self.device)

    def packed(self, array: Array, dtype: str) -> Array:
        copy = self.module.empty(array.shape, dtype=getattr(self.module, dtype), device=self.device)
        return copy.copy_(array.detach())

    def to_host(self, array: Array) -> Array:
        is_foreign_to_numpy = array.is_floating_point() and array.element_size() < 4
        return (array.float() if is_foreign_to_numpy else array).numpy(force=True)

    def from_host(self, array: Array) -> Array:
        return self.module.from_numpy(array).to(self.device)

    def stream(self) -> tuple[int, object]:
        # As Triton does: current_stream() takes 20 times as long. PyTorch never frees a stream.
        return self.module._C._cuda_getCurrentRawStream(self.gpu), None


HOST = Kind()
_cupy_kind = cache(CupyKind)
_torch_kind = cache(TorchKind)


def is_on_gpu(value: Any) -> bool:
    if hasattr(value, "__dlpack_device__"):
        return value.__dlpack_device__()[0] in _DLPACK_ON_GPU
    return hasattr(value, "__cuda_array_interface__")


def borrow(value: Any, kind: Kind | None) -> Array:
    """Another library's GPU array as one of `kind`, ready on its stream, without a copy."""
    if not hasattr(value, "__dlpack__"):
        value = importlib.import_module("cupy").asarray(value)
        if isinstance(kind, TorchKind):
            return kind.module.from_dlpack(value)
        return value
    if getattr(value, "requires_grad", False):
        value = value.detach()
    name = "cupy" if importlib.util.find_spec("cupy") else "torch"
    return (kind.module if kind else importlib.import_module(name)).from_dlpack(value)


def kind_of(value: Any) -> tuple[Kind, Array]:
    """Returns the value itself too, if it is an array of one of the three libraries."""
    if type(value) is np.ndarray:
        return HOST, value
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return _torch_kind(value.device), value
    if (cupy := sys.modules.get("cupy")) and isinstance(value, cupy.ndarray):
        return _cupy_kind(value.data.device_id), value
    if is_on_gpu(value):
        return kind_of(borrow(value, None))
    if np.ma.is_masked(value):
        raise TypeError("an array has masked values, which would be read: use its filled()")
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        return HOST, np.from_dlpack(value)
    return HOST, np.asarray(value)
