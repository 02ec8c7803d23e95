"""Compiles the kernels: every `.py` file that has a `.pxd` beside it. All else is in pyproject.toml."""

import os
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
DIRECTIVES = {
    "language_level": 3,
    "infer_types": True,
    "boundscheck": False,
    "cdivision": True,
    "auto_pickle": False,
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


setup(
    ext_modules=cythonize(kernels(), build_dir="build/c", include_path=KERNEL_ROOTS, compiler_directives=DIRECTIVES),
    cmdclass={"build_ext": IncrementalBuild},
)
