"""The one way in which kernels are compiled, and a few machine operations that numba lacks."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from keymatch.algorithms.kernel_cache import guard_cache

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts for use in kernels. An unsigned index spares numba its test for a negative one, which halves a tight loop.
unsigned: Any = np.uint64
signed: Any = np.int64
single: Any = np.float32


def kernel(function: Function, allocates: bool = False) -> Function:
    """Compiles on first use, keeps the machine code on disk, and releases the GIL.

    Unless it `allocates`, it counts no references to its arrays, which would cost two atomic operations per call.
    """
    options = {"nogil": True, "error_model": "numpy", "_nrt": allocates}
    try:
        compiled = numba.njit(function, cache=True, **options)
        guard_cache(compiled)
    except (RuntimeError, OSError):  # No writable cache folder, as in some containers: compile in each process.
        compiled = numba.njit(function, **options)
    return cast(Function, compiled)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def load_eight_bytes(typing_context: Any, data: Any, position: Any) -> Any:
    """`data[position : position + 8]` as one integer, in one instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(data, types.int64), generate


@intrinsic
def store_eight_bytes(typing_context: Any, data: Any, position: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)
        return context.get_dummy_value()

    return types.void(data, types.int64, types.uint64), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, position: Any) -> Any:
    """Starts loading `array[position]`, so that look-ups in a large table overlap."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        int32 = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, int32(0), int32(3), int32(1)])
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@intrinsic
def bytes_between(typing_context: Any, data: Any, position: Any, lowest: Any, highest: Any) -> Any:
    """A bit for each of the 32 bytes from `data[position]` on, set if it lies in the range; in a few instructions."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 32)
        values = builder.load(
            builder.bitcast(_address(context, builder, signature, arguments), vector.as_pointer()), align=1
        )
        low, high = (vector([bound.literal_value] * 32) for bound in (lowest, highest))
        flags = builder.icmp_unsigned("<=", builder.sub(values, low), builder.sub(high, low))
        return builder.zext(builder.bitcast(flags, ir.IntType(32)), ir.IntType(64))

    is_constant = isinstance(lowest, types.IntegerLiteral) and isinstance(highest, types.IntegerLiteral)
    return (types.int64(data, types.int64, lowest, highest), generate) if is_constant else None


@intrinsic
def trailing_zeros(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate
