"""How much memory a tally may take."""

import ctypes
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def spare_memory() -> int:
    """Four fifths of the machine's bytes, or of its container's."""
    return min([_installed(), *_container_limits()]) * 4 // 5


def _installed() -> int:
    if sys.platform == "win32":
        kilobytes = ctypes.c_ulonglong()
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return kilobytes.value * 1024 or sys.maxsize  # some virtual machines do not say
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def _container_limits(root: Path = Path("/")) -> list[int]:
    """The limits on this process's control groups and on their parents, in both Linux layouts."""
    limits = []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            name = "memory.limit_in_bytes" if controller else "memory.max"
            for folder in (Path(group[1:]), *Path(group[1:]).parents):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    file = root / "sys/fs/cgroup" / controller / folder / name
                    limits.append(int(file.read_text()))
    return limits
