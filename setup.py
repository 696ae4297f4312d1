"""Builds the C kernel. Without a compiler, or on free-threaded Python, the NumPy kernel is used."""

import sys
import sysconfig
from glob import glob

from setuptools import Extension, setup

# Free-threaded Python has no stable ABI, and importing the kernel would turn its lock back on.
is_free_threaded = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))

kernel = Extension(
    "acierto._kernel._native",
    sources=sorted(glob("src/acierto/_kernel/c/*.c")),
    depends=sorted(glob("src/acierto/_kernel/c/*.h")),
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    extra_compile_args=["/std:c11"] if sys.platform == "win32" else ["-std=c11", "-O3"],
    py_limited_api=True,
    optional=True,
)

if is_free_threaded:
    setup()
else:
    setup(ext_modules=[kernel], options={"bdist_wheel": {"py_limited_api": "cp311"}})
