"""Frozen dataclasses that stand for the library's plain structs, field for field."""

import dataclasses
import operator
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ._errors import ArgumentError
from ._native import CData, enum_names, enum_value, ffi

_RECORDS: dict[CData, type["Record"]] = {}
_LONGEST_VECTOR = 3  # Longer arrays are lists, which the struct pads with zeros.
# The fields in which one number may stand for every colour, or for both axes.
_UNIFORM = {"black", "gain", "offset", "image_variance", "correlation_weights", "texture_weights"}
_UNIFORM |= {"focal_px", "chip_px", "search_px", "start", "step", "count"}


def _array(ctype: CData, value: Any, name: str) -> tuple[Any, ...]:
    is_vector = ctype.length <= _LONGEST_VECTOR
    if isinstance(value, np.ndarray) and ctype.item.kind == "primitive" and value.ndim == 2:
        value = value.squeeze()  # OpenCV's vectors are rows or columns.
    try:
        items = list(value)
    except TypeError:
        if name not in _UNIFORM:
            raise TypeError(f"{name} is {value!r}, expected a sequence") from None
        items = [value] * ctype.length
    if len(items) > ctype.length or (is_vector and len(items) < ctype.length):
        bound = "" if is_vector else "at most "
        raise ArgumentError(f"{name} has {len(items)} entries, expected {bound}{ctype.length}")
    return tuple(plain(ctype.item, item, name) for item in items)


def plain(ctype: CData, value: Any, name: str) -> Any:
    """A user's or a struct's value as numbers, names, tuples and records."""
    if ctype.kind == "array":
        return _array(ctype, value, name)
    if ctype.kind == "enum":
        names = enum_names(ctype.cname)
        return names[value if value in names else enum_value(ctype.cname, value, name)]
    if ctype.kind == "struct":
        record = _RECORDS[ctype]
        return record._read(value) if isinstance(value, ffi.CData) else record._expect(value, name)
    convert: Any = {"float": float, "double": float, "_Bool": bool}.get(ctype.cname, operator.index)
    try:
        return convert(value)
    except (TypeError, ValueError) as reason:
        raise TypeError(f"{name} is {value!r}: {reason}") from None


def _initialiser(ctype: CData, value: Any) -> Any:
    if ctype.kind == "array":
        return [_initialiser(ctype.item, item) for item in value]
    if ctype.kind == "enum":
        return enum_value(ctype.cname, value, ctype.cname)
    if ctype.kind == "struct":
        return {name: _initialiser(own.type, getattr(value, name)) for name, own in ctype.fields}
    return value


def initialiser(ctype: CData, value: Any, name: str) -> Any:
    """What cffi takes for a user's value."""
    return _initialiser(ctype, plain(ctype, value, name))


@dataclasses.dataclass(frozen=True)
class Record:
    """The struct's own list of fields drives every conversion, so a missing field fails at once."""

    _ctype: ClassVar[CData]

    def __init_subclass__(cls, struct: str) -> None:
        cls._ctype = ffi.typeof(struct)
        _RECORDS[cls._ctype] = cls

    def __post_init__(self) -> None:
        for name, field in self._ctype.fields:
            vars(self)[name] = plain(field.type, getattr(self, name), name)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name, _ in self._ctype.fields}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            field = dict(self._ctype.fields).get(name)
            if field is None or "_pointer" not in vars(self):
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
            return plain(field.type, getattr(self._pointer, name), name)

    @cached_property
    def _pointer(self) -> CData:
        made = ffi.new(f"{self._ctype.cname} *", _initialiser(self._ctype, self))
        return vars(self).setdefault("_pointer", made)  # Another thread may be using its own.

    @classmethod
    def _read(cls, struct: CData) -> Self:
        return cls(**{name: getattr(struct, name) for name, _ in cls._ctype.fields})

    @classmethod
    def _adopt(cls, pointer: CData) -> Self:
        """Keeps a struct, and reads a field only when asked. For records without defaults."""
        record = object.__new__(cls)
        vars(record)["_pointer"] = pointer
        return record

    @classmethod
    def _expect(cls, value: object, name: str) -> Self:
        if not isinstance(value, cls):
            raise TypeError(f"{name} is of type {type(value).__name__}, expected {cls.__name__}")
        return value
