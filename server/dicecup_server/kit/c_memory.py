"""What the games' kernels need of C, made from ctypes, for the kit's uncompiled copies of them.

A struct has C's layout, so it truncates what is stored in it and can be laid over another, as in C.
"""

import ctypes
import functools
import threading
from collections.abc import Callable
from ctypes import addressof, sizeof
from typing import Any, Self

_in_a_kernel = threading.RLock()


class Struct(ctypes.Structure):
    """It is also the pointer to itself, so `board.cell`, `board[0]` and `board + 1` all work."""

    def __class_getitem__(cls, length: int) -> Any:
        return cls * length

    def __add__(self, index: int) -> Self:
        return type(self).from_address(addressof(self) + index * sizeof(self))

    __getitem__ = __add__

    def __setitem__(self, index: int, value: Self) -> None:
        size = sizeof(self)
        ctypes.memmove(addressof(self) + index * size, addressof(value), size)


def cast(kind: type[Struct], memory: Any) -> Struct:
    view = kind.from_address(addressof(memory))
    view._owner = memory  # or the memory would be freed under it
    return view


def address_in(array: Any, index: int) -> Any:
    """C's `&array[index]`."""
    if isinstance(array, Struct):
        return array + index
    return array._type_.from_buffer(array, index * sizeof(array._type_))


def one_at_a_time(method: Callable[..., Any]) -> Callable[..., Any]:
    """A compiled kernel holds the GIL throughout a call, and so keeps other threads out of its scratch space."""

    @functools.wraps(method)
    def locked(*arguments: Any) -> Any:
        with _in_a_kernel:
            return method(*arguments)

    return locked


def malloc(size: int) -> Any:
    return ctypes.create_string_buffer(size)


def free(memory: Any) -> None:
    """Python frees it, once nothing refers to it."""


def memcpy(target: Any, source: Any, size: int) -> None:
    ctypes.memmove(addressof(target), addressof(source), size)


def memset(target: Any, value: int, size: int) -> None:
    ctypes.memset(addressof(target), value, size)


def memcmp(left: Any, right: Any, size: int) -> int:
    first, second = ctypes.string_at(addressof(left), size), ctypes.string_at(addressof(right), size)
    return (first > second) - (first < second)


def leading_zeros(bits: int) -> int:
    return 32 - bits.bit_length()


def bit_count(bits: int) -> int:
    return bits.bit_count()
