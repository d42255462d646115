"""Makes the BLAS and LAPACK calls on its stdin through ctypes, and prints a digest of the results.

algebra.py BITS LIBRARY...; each line is a JSON array of a symbol and its arguments.
"""

import ctypes
import hashlib
import json
import sys

import numpy

ORDER = 16
integer = {"32": ctypes.c_int32, "64": ctypes.c_int64}[sys.argv[1]]
library = [ctypes.CDLL(path) for path in sys.argv[2:]][-1]


def convert(argument, is_cblas, dtype):
    """An int, a float, a [re, im], an option, "A" for a matrix or "P" for pivots."""
    if argument == "A":
        return (numpy.eye(ORDER) * 4 + 0.125).astype(dtype)
    if argument == "P":
        return numpy.arange(1, ORDER + 1, dtype=integer)
    if isinstance(argument, str):
        return numpy.frombuffer(argument.encode(), "u1")
    if isinstance(argument, list):
        return numpy.array([complex(*argument)], dtype)
    real = numpy.ctypeslib.as_ctypes_type(numpy.finfo(dtype).dtype)
    kind = integer if isinstance(argument, int) else real
    return kind(argument) if is_cblas else numpy.array([argument], kind)


digest = hashlib.sha256()
for line in sys.stdin:
    symbol, *arguments = json.loads(line)
    dtype = {"s": "f4", "d": "f8", "c": "c8", "z": "c16"}[symbol.removeprefix("cblas_")[0]]
    values = [convert(argument, symbol.startswith("cblas_"), dtype) for argument in arguments]
    arrays = [value for value in values if isinstance(value, numpy.ndarray)]
    lengths = [ctypes.c_size_t(1) for array in arrays if array.dtype == "u1"]
    library[symbol](*(getattr(value, "ctypes", value) for value in values), *lengths)
    for array in arrays:
        digest.update(array.tobytes())
print(digest.hexdigest())
