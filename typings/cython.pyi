"""The part of Cython's pure-Python mode that the kernels use, in a form that mypy can check."""

import builtins
from contextlib import AbstractContextManager
from typing import Any, Generic, TypeAlias, TypeVar

_T = TypeVar("_T")

int: TypeAlias = builtins.int
uchar: TypeAlias = builtins.int
short: TypeAlias = builtins.int
size_t: TypeAlias = builtins.int
uint: TypeAlias = builtins.int
longlong: TypeAlias = builtins.int
ulonglong: TypeAlias = builtins.int
bint: TypeAlias = builtins.bool
double: TypeAlias = builtins.float
float: TypeAlias = builtins.float
void: TypeAlias = None
p_char: Any
p_void: Any

compiled: builtins.bool
nogil: AbstractContextManager[None]

class pointer(Generic[_T]):
    def __getitem__(self, index: builtins.int) -> _T: ...
    def __setitem__(self, index: builtins.int, value: _T) -> None: ...
    def __add__(self, offset: builtins.int) -> pointer[_T]: ...
    # Fields reached through a pointer are checked by Cython itself.
    def __getattr__(self, field: str) -> Any: ...
    def __setattr__(self, field: str, value: Any) -> None: ...

def address(value: _T) -> pointer[_T]: ...
def cast(kind: type[_T], value: Any) -> _T: ...
def declare(kind: type[_T], value: _T = ...) -> _T: ...
def sizeof(kind: Any) -> builtins.int: ...
