"""The languages whose programs need no `dicecup.toml`. A new one is its ways to build, and a line in `LANGUAGES`."""

import os
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dicecup_runner.processes.commands import C_COMPILER, CPP_COMPILER
from dicecup_runner.source.encodings import decoded
from dicecup_runner.source.project import NotThisWay, Project, run

C_SOURCES, HEADERS = (".c", ".cpp", ".cc", ".cxx"), (".h", ".hpp", ".hh")


@dataclass(frozen=True)
class Language:
    name: str
    main_file: str
    trial: str  # a program that only prints `ready`, by which a machine's tools are tried
    ways: Sequence[Callable[[Project], None]]  # to build it; the first that works is taken
    command: Callable[[Project], list[str]] = lambda project: [project.program]


def _cmake(project: Project) -> None:
    source = project.folder_with("CMakeLists.txt")
    with tempfile.TemporaryDirectory() as folder:
        run("cmake", "-S", source, "-B", folder, "-DCMAKE_BUILD_TYPE=Release", "--log-level=WARNING")
        run("cmake", "--build", folder, "--config", "Release")
        project.take_program(path for path in Path(folder).rglob("*") if "CMakeFiles" not in path.parts)


def _make(project: Project) -> None:
    """All of it anew, since what came along was built on another machine."""
    folder = project.folder_with("GNUmakefile", "makefile", "Makefile")
    before = {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}
    run("make", "--always-make", "--silent", "-C", folder)
    project.take_program(path for path in folder.rglob("*") if path.lstat().st_mtime_ns != before.get(path))


def _c_in_its_folder(project: Project) -> None:
    alike = project.files([project.main.suffix.lower()])
    _compile_c(project, [path for path in alike if path.is_relative_to(project.main.parent)])


def _c_in_its_tree(project: Project) -> None:
    if len(project.files(C_SOURCES)) == 1:
        raise NotThisWay
    _compile_c(project, [path for path in project.files(C_SOURCES) if not project.is_test(path)])


def _compile_c(project: Project, sources: list[Path]) -> None:
    """Without the files that have a `main` of their own, or that another includes."""
    texts = {path: path.read_text("latin-1") for path in sources}
    included = {name.rpartition("/")[2] for text in texts.values() for name in re.findall(r'#include "(.*)"', text)}
    helpers = [path for path, text in texts.items() if not re.search(r"\bmain\s*\(", text)]
    linked = dict.fromkeys([project.main, *(path for path in helpers if path.name not in included)])
    folders = project.as_arguments(sorted({path.parent for path in project.files(HEADERS)} | {project.tree}))
    options = "-O2", "-pthread", *(word for folder in folders for word in ("-idirafter", folder))
    with tempfile.TemporaryDirectory() as folder:
        objects = [f"{folder}/{number}.o" for number in range(len(linked))]
        for source, made in zip(project.as_arguments(linked), objects, strict=True):
            is_c = source.lower().endswith(".c")
            compiler = (C_COMPILER, "-x", "c") if is_c else (CPP_COMPILER, "-std=gnu++20", "-x", "c++")
            run(*compiler, *options, "-c", source, "-o", made)
        linker = C_COMPILER if all(path.suffix.lower() == ".c" for path in linked) else CPP_COMPILER
        run(linker, "-pthread", "-o", project.program, *objects, "-lm")


def _java_but_for_tests(project: Project) -> None:
    sources = project.files([".java"])
    _javac(project, [path for path in sources if not re.search(rb"org\.(junit|testng)", path.read_bytes())])


def _java_that_is_reached(project: Project) -> None:
    _javac(project, [])


def _javac(project: Project, sources: list[Path]) -> None:
    """From copies in UTF-8, each where its package says, so that javac finds whatever else is needed."""
    with tempfile.TemporaryDirectory() as folder:
        copies = {path: Path(folder, *_package_of(path), path.name) for path in project.files([".java"])}
        for path in sorted(copies, key=lambda path: path.is_relative_to(project.main.parent)):
            copies[path].parent.mkdir(parents=True, exist_ok=True)
            copies[path].write_text(decoded(path.read_bytes())[0], "utf-8")
        copies[project.main].write_text(decoded(project.main.read_bytes())[0], "utf-8")
        options = "-encoding", "UTF-8", "-proc:none", "-d", project.output, "-cp", _class_path(project)
        run("javac", *options, "-sourcepath", folder, *sorted({copies[path] for path in (project.main, *sources)}))


def _package_of(source: Path) -> list[str]:
    found = re.search(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*package\s+([\w.]+)\s*;", source.read_bytes())
    return found[1].decode().split(".") if found else []


def _class_path(project: Project) -> str:
    return os.pathsep.join([str(project.output), *project.as_arguments(project.files([".jar"]))])


def _java(project: Project) -> list[str]:
    return ["java", "-cp", _class_path(project), ".".join([*_package_of(project.main), project.main.stem])]


def _node(project: Project) -> list[str]:
    return ["node", project.main.name]


def _cargo(project: Project) -> None:
    manifest = project.folder_with("Cargo.toml") / "Cargo.toml"
    with tempfile.TemporaryDirectory() as folder:
        run("cargo", "build", "--release", "--offline", "--quiet", "--manifest-path", manifest, "--target-dir", folder)
        project.take_program(Path(folder, "release").iterdir())


def _rustc(project: Project) -> None:
    run("rustc", "-O", "--edition=2021", "--crate-name=bot", "-o", project.program, f"./{project.main.name}")


def _go_module(project: Project) -> None:
    project.folder_with("go.mod")
    run("go", "build", "-buildvcs=false", "-o", project.program, ".")


def _go_files(project: Project) -> None:
    beside = [path for path in project.files([".go"]) if path.parent == project.main.parent]
    run("go", "build", "-o", project.program, *project.as_arguments(p for p in beside if not p.stem.endswith("_test")))


_C_WAYS = _cmake, _make, _c_in_its_folder, _c_in_its_tree
_CPP_TRIAL = '#include <iostream>\nint main() { std::cout << "ready\\n"; }'
_JAVA_TRIAL = 'public class Bot { public static void main(String[] words) { System.out.println("ready"); } }'
LANGUAGES = {
    Path(language.main_file).suffix: language
    for language in (
        Language("C", "bot.c", '#include <stdio.h>\nint main(void) { puts("ready"); }', _C_WAYS),
        *(Language("C++", f"bot{suffix}", _CPP_TRIAL, _C_WAYS) for suffix in C_SOURCES[1:]),
        *(Language("JavaScript", name, 'console.log("ready")', (), _node) for name in ("bot.js", "bot.mjs")),
        Language("Java", "Bot.java", _JAVA_TRIAL, (_java_but_for_tests, _java_that_is_reached), _java),
        Language("Rust", "bot.rs", 'fn main() { println!("ready"); }', (_cargo, _rustc)),
        Language(
            "Go", "bot.go", 'package main\nimport "fmt"\nfunc main() { fmt.Println("ready") }', (_go_module, _go_files)
        ),
    )
}
MAIN_SOURCES = [language.main_file for language in LANGUAGES.values()]
SOURCE_SUFFIXES = {".py", ".ipynb", ".sh", *HEADERS, *LANGUAGES}
