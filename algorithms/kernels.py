"""The one way in which kernels are compiled, and two machine operations that numba lacks."""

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
