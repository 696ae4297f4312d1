"""Builds the C kernel. Without a compiler the install goes on, with the NumPy kernel."""

import sys
from glob import glob

from setuptools import Extension, setup

kernel = Extension(
    "acierto._kernel._native",
    sources=sorted(glob("src/acierto/_kernel/c/*.c")),
    depends=sorted(glob("src/acierto/_kernel/c/*.h")),
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    extra_compile_args=["/std:c11"] if sys.platform == "win32" else ["-std=c11", "-O3"],
    py_limited_api=True,
    optional=True,
)

setup(ext_modules=[kernel], options={"bdist_wheel": {"py_limited_api": "cp311"}})
