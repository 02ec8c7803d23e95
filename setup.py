"""Compiles the kernels: every `.py` file that has a `.pxd` beside it. All else is in pyproject.toml."""

import os
import platform
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

KERNEL_ROOTS = ["protocol", "bots"]
HEADERS = [str(header) for root in KERNEL_ROOTS for header in Path(root).rglob("*.h")]
COMPILER_FLAGS = [
    "-O3",
    "-g0",
    "-fwrapv",
    "-fno-math-errno",
    "-ffp-contract=off",  # fused multiply-adds would let C and Python round one sum differently
    "-fno-strict-aliasing",  # each game lays its own struct over State
]
if sys.platform == "linux" and platform.machine() == "x86_64":
    COMPILER_FLAGS += ["-msse4.2", "-mpopcnt"]  # as NumPy's own wheels need
DIRECTIVES = {
    "language_level": 3,
    "infer_types": True,
    "boundscheck": False,
    "cdivision": True,
    "auto_pickle": False,
    "binding": False,  # a third less C to compile
}


class IncrementalBuild(build_ext):
    def run(self) -> None:
        if self.editable_mode:  # setuptools would start from an empty folder and compile everything again
            self.build_lib, self.build_temp = "build/editable", "build/objects"
        self.parallel = os.cpu_count()
        super().run()


def kernels() -> list[Extension]:
    return [
        Extension(
            ".".join(source.with_suffix("").parts[1:]),
            [str(source)],
            extra_compile_args=COMPILER_FLAGS,
            include_dirs=KERNEL_ROOTS,
            depends=HEADERS,
        )
        for root in KERNEL_ROOTS
        for source in sorted(Path(root).rglob("*.py"))
        if source.with_suffix(".pxd").exists()
    ]


if __name__ == "__main__":  # Cython's own workers may import this file
    options = {"build_dir": "build/c", "include_path": KERNEL_ROOTS, "nthreads": min(os.cpu_count() or 1, 8)}
    modules = cythonize(kernels(), compiler_directives=DIRECTIVES, **options)
    setup(ext_modules=modules, cmdclass={"build_ext": IncrementalBuild})
