"""Reads a kernel's `.pxd` file, and gives what it declares as Python source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dicecup_protocol.errors import DicecupError, quoted

# Each of C's numbers, by its name in `cython`. In ctypes, the name has `c_` before it.
NUMBERS = {
    "unsigned long long": "ulonglong",
    "unsigned int": "uint",
    "unsigned char": "uchar",
    "signed char": "schar",
    "char": "uchar",  # only for ASCII text
    "short": "short",
    "int": "int",
    "bint": "int",
    "double": "double",
}
_OTHER_NAME_IN_CTYPES = {"uchar": "ubyte", "schar": "byte"}
_PYTHON_TYPES = ("object", "bytes", "str", "list", "tuple")

_VARIABLES = re.compile(rf"(?:cdef )?(?:readonly )?({'|'.join(NUMBERS)}|\w+\*?) ([\w, +\[\]]+)")
_FUNCTION = re.compile(r"cdef (?:inline )?(.+?) (\w+)\((.*)\)[\w *-]*:?")
_C_SUFFIX = re.compile(r"\b(0x[0-9A-Fa-f]+|[0-9]+)U?L{0,2}\b")
_NEEDS_NO_SOURCE = re.compile(r"cimport |from \S+ cimport |cdef extern |@cython\.|\)$")


@dataclass
class CompiledClass:
    attributes: dict[str, str] = field(default_factory=dict)  # each with the source of its first value
    c_methods: set[str] = field(default_factory=set)  # those that Python cannot call


@dataclass
class Declarations:
    source: list[str] = field(default_factory=list)  # constants, structs, arrays and inline functions
    classes: dict[str, CompiledClass] = field(default_factory=dict)


def ctype_of(number: str) -> str:
    """From a number's name in `cython`."""
    return f"ctypes.c_{_OTHER_NAME_IN_CTYPES.get(number, number)}"


def read_declarations(path: Path) -> Declarations:
    found = Declarations()
    for head, body in _blocks(path.read_text("utf-8")):
        name = head.split()[-1].partition("(")[0].rstrip(":")
        if head == "cdef enum:":
            found.source += [line.strip() for line in body]
        elif head.startswith("cdef struct "):
            fields = (f"({key!r}, {_type(kind, length)})" for line in body for key, kind, length in _variables(line))
            found.source += [f"class {name}(Struct):", f"    _fields_ = [{', '.join(fields)}]"]
        elif head.startswith("cdef class "):
            found.classes[name] = _compiled_class(body)
        elif head.startswith("cdef inline ") and (function := _FUNCTION.fullmatch(head)):
            found.source += _inline_function(function[1], function[2], function[3], body)
        elif not _NEEDS_NO_SOURCE.match(head) and not _FUNCTION.fullmatch(head):
            variables = (each for each in _variables(head) if each[1] not in _PYTHON_TYPES)
            found.source += [f"{key} = {_first_value(kind, length)}" for key, kind, length in variables]
    return found


def _blocks(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each line at the margin, with the indented lines under it."""
    for head, body in re.findall(r"^(\S.*)((?:\n(?: .*)?$)*)", re.sub(r" *#.*", "", text), re.MULTILINE):
        yield head, [line for line in body.splitlines() if line.strip()]


def _variables(line: str) -> Iterator[tuple[str, str, str]]:
    """The name and type of each, and its length if it is an array."""
    if not (found := _VARIABLES.fullmatch(line.strip())):
        raise DicecupError(f"The kit cannot turn the declaration {quoted(line.strip())} into plain Python.")
    for variable in found[2].split(","):
        name, _, length = variable.strip().removesuffix("]").partition("[")
        yield name, found[1], length


def _type(kind: str, length: str) -> str:
    element = ctype_of(NUMBERS[kind]) if kind in NUMBERS else kind
    return f"{element} * ({length})" if length else element


def _first_value(kind: str, length: str) -> str:
    if kind in _PYTHON_TYPES or kind.endswith("*"):
        return "None"
    return "0" if kind in NUMBERS and not length else f"({_type(kind, length)})()"


def _compiled_class(body: list[str]) -> CompiledClass:
    compiled = CompiledClass()
    for line in body:
        if method := _FUNCTION.fullmatch(line.strip()):
            compiled.c_methods.add(method[2])
        else:
            compiled.attributes |= {name: _first_value(kind, length) for name, kind, length in _variables(line)}
    return compiled


def _inline_function(result: str, name: str, parameters: str, body: list[str]) -> Iterator[str]:
    """As a kernel's `.py` file would have it."""

    def annotation(kind: str) -> str:
        return f"cython.{NUMBERS[kind]}" if kind in NUMBERS else "object"

    def annotated(line: str) -> list[str]:
        return [f"{key}: {annotation(kind)}" for key, kind, _ in _variables(line)]

    signature = ", ".join(each for parameter in parameters.split(",") for each in annotated(parameter))
    yield f"def {name}({signature}) -> {annotation(result)}:"
    for line in body:
        yield f"    {'; '.join(annotated(line))}" if line.startswith("    cdef ") else _C_SUFFIX.sub(r"\1", line)
