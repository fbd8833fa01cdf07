"""One exception for each of the library's statuses."""


class Error(Exception):
    """The base of the exceptions below."""


class ArgumentError(Error, ValueError):
    """A value is missing, out of range or at odds with another."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class DeviceError(Error, RuntimeError):
    """The back end is not available, or it failed."""


class FileError(Error, OSError):
    """A file cannot be opened, read or written."""


class FormatError(Error, ValueError):
    """A file's content is damaged or not supported."""


class FitError(Error, RuntimeError):
    """The data do not determine a result, or a fit did not converge."""
