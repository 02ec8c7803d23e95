"""Turns the games' kernels into Python that runs uncompiled, so that the kit has no rules of its own.

A kernel is written for Cython, and its structs, pointers and unsigned numbers mean nothing to Python. This covers as
much of C as the games use. Signed numbers are taken never to overflow, and never to be divided when negative.
The tests hold the outcome to the compiled kernels.
"""

import ast
from collections.abc import Iterable
from pathlib import Path

from dicecup_server.kit.packing.declarations import CompiledClass, ctype_of, read_declarations

NAMES_MODULE = "dicecup_protocol.games.kernel.c_names"  # a stub in Dicecup, and a real module in the kit
UNSIGNED_BITS = {"uchar": 8, "uint": 32, "ulonglong": 64}

_NAMES_HEAD = """
import ctypes
from ctypes import sizeof
from dicecup_server.kit.c_memory import *
"""


def plain_kernel(path: Path) -> str:
    tree = ast.parse(path.read_bytes())
    return _translated(tree, read_declarations(path.with_suffix(".pxd")).classes)


def plain_names(declaration_files: Iterable[Path]) -> str:
    """The source of `NAMES_MODULE`."""
    lines = [line for path in declaration_files for line in read_declarations(path).source]
    return _translated(ast.parse("\n".join([_NAMES_HEAD, *lines])), {})


def _translated(tree: ast.Module, classes: dict[str, CompiledClass]) -> str:
    return f"# Made by `dicecup kit` from Dicecup's compiled rules.\n{ast.unparse(_Module(classes).visit(tree))}\n"


def _statements(source: str) -> list[ast.stmt]:
    return ast.parse(source).body


def _expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def _number(annotation: ast.expr | None) -> str | None:
    """`uint` for `cython.uint`."""
    match annotation:
        case ast.Attribute(ast.Name("cython"), name):
            return name
    return None


class _Module(ast.NodeTransformer):
    def __init__(self, classes: dict[str, CompiledClass]) -> None:
        self._classes = classes

    def visit_Import(self, node: ast.Import) -> ast.stmt | list[ast.stmt]:
        return _statements(f"from {NAMES_MODULE} import *") if node.names[0].name == "cython" else node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt | None:
        return None if node.module == "cython" else node

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        return node.body if ast.unparse(node.test) == "not cython.compiled" else self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.generic_visit(node)
        if compiled := self._classes.get(node.name):
            for method in node.body:
                if isinstance(method, ast.FunctionDef) and method.name not in {"__init__", *compiled.c_methods}:
                    method.decorator_list.append(ast.Name("one_at_a_time"))
            lines = [
                "def __new__(cls, *arguments):",
                "self = super().__new__(cls)",
                *(f"self.{name} = {value}" for name, value in compiled.attributes.items()),
                "return self",
            ]
            node.body += _statements("\n    ".join(lines))
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return ast.fix_missing_locations(_Function(node).generic_visit(node))


class _Function(ast.NodeTransformer):
    def __init__(self, function: ast.FunctionDef) -> None:
        self._result = _number(function.returns)
        self._numbers = {each.arg: _number(each.annotation) for each in function.args.args}
        self._structs: set[str] = set()
        addressed: set[str] = set()
        for node in ast.walk(function):
            match node:
                case ast.AnnAssign(ast.Name(name), annotation):
                    self._numbers[name] = _number(annotation)
                case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(ast.Name("cython"), "declare"))):
                    self._structs.add(name)
                case ast.Call(ast.Name("address"), [ast.Name(name)]):
                    addressed.add(name)
        # A Python number has no address, so one that needs it is kept in a ctypes number.
        self._boxed = {name: number for name in addressed if (number := self._numbers.get(name))}
        function.returns = None

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Attribute(node, "value") if node.id in self._boxed else node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        if node.value is None:
            return None
        if isinstance(node.target, ast.Name) and (number := self._boxed.get(node.target.id)):
            return ast.Assign([node.target], ast.Call(_expression(ctype_of(number)), [self.visit(node.value)], []))
        return self.visit_Assign(ast.Assign([node.target], node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if isinstance(node.target, ast.Name) and self._numbers.get(node.target.id) in UNSIGNED_BITS:
            return self.visit_Assign(ast.Assign([node.target], ast.BinOp(node.target, node.op, node.value)))
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        match node:
            case ast.Assign(_, ast.Call(ast.Attribute(ast.Name("cython"), "declare"), [kind])):
                return ast.Assign(node.targets, ast.Call(kind, [], []))
            case ast.Assign([ast.Name(name)]) if name in self._structs:  # C copies a struct, and Python would share it
                node.targets = [_expression(f"{name}[0]")]
            case ast.Assign([ast.Name(name)]):
                node.value = _wrapped(node.value, self._numbers.get(name))
        return self.generic_visit(node)

    def visit_Return(self, node: ast.Return) -> ast.AST:
        return self.generic_visit(ast.Return(node.value and _wrapped(node.value, self._result)))

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        return node.slice if ast.unparse(node.value) == "pointer" else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("address"), [ast.Subscript(array, index)]):
                node = ast.Call(ast.Name("address_in"), [array, index], [])
            case ast.Call(ast.Name("address"), [variable]):
                return variable
            case ast.Call(ast.Attribute(ast.Subscript() as letters, "decode") as method):  # ctypes slices into a list
                method.value = ast.Call(ast.Name("bytes"), [letters], [])
        return self.generic_visit(node)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        """Python 3.12 would write an f-string with quotes inside it in a way that 3.11 cannot read."""
        parts: list[ast.expr] = []
        for part in node.values:
            match part:
                case ast.FormattedValue(value, -1, None):
                    parts.append(ast.Call(ast.Name("format"), [self.visit(value)], []))
                case _:
                    parts.append(part if isinstance(part, ast.Constant) else ast.JoinedStr([part]))
        return ast.Call(_expression("''.join"), [ast.List(parts)], [])


def _wrapped(value: ast.expr, number: str | None) -> ast.expr:
    if number not in UNSIGNED_BITS:
        return value
    return ast.BinOp(value, ast.BitAnd(), ast.Constant(2 ** UNSIGNED_BITS[number] - 1))
