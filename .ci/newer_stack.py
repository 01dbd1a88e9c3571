"""Builds .venv-1.21, the project and its test extra on TFX 1.21: `newer_stack.py PATH_OF_UV`.

TFX 1.21's wheels need glibc 2.39. On an older Linux this takes that glibc from conda-forge, with
micromamba, and points the environment's own copy of Python at it. The system is left as it is.
"""

import argparse
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv-1.21"
PYTHON = VENV / "bin" / "python"
GLIBC = (2, 39)
RUNTIME = VENV / "runtime"
SYSROOT = RUNTIME / "x86_64-conda-linux-gnu" / "sysroot" / "lib64"
# A library with a search path of its own ignores Python's, and would find the system's copies.
PRELOADED = {
    "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0", "libutil.so.1", "libresolv.so.2",
    "libgcc_s.so.1", "libstdc++.so.6",
}  # fmt: skip


def run(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout.strip()


def glibc_is_old() -> bool:
    name, version = platform.libc_ver()
    return name == "glibc" and tuple(map(int, version.split(".")[:2])) < GLIBC


def fetch_glibc() -> None:
    micromamba = shutil.which("micromamba")
    if not micromamba or platform.machine() != "x86_64":
        sys.exit("TFX 1.21 needs glibc 2.39. With an older one, use x86-64 and install micromamba.")
    shutil.rmtree(RUNTIME, ignore_errors=True)  # What an interrupted build left.
    packages = ("sysroot_linux-64=2.39", "libstdcxx", "patchelf")
    channel = ("--override-channels", "--channel", "conda-forge")
    run(micromamba, "create", "--yes", "--quiet", "--prefix", RUNTIME, *channel, *packages)


def patch_python() -> None:
    """Replaces the link to the base Python, last of all, so that a link means "still to do"."""
    patchelf, base, copy = RUNTIME / "bin" / "patchelf", PYTHON.resolve(), VENV / "python.new"
    shutil.copy(base, copy)
    system = ("/usr/lib/x86_64-linux-gnu", "/lib/x86_64-linux-gnu", "/usr/lib64")
    search = ":".join(map(str, (SYSROOT, RUNTIME / "lib", base.parents[1] / "lib", *system)))
    run(patchelf, "--set-interpreter", SYSROOT / "ld-linux-x86-64.so.2", copy)
    run(patchelf, "--force-rpath", "--set-rpath", search, copy)
    needed = run(patchelf, "--print-needed", copy).split()
    for library in needed:
        if "$ORIGIN" in library:  # Some of uv's Pythons name libpython by its place beside them.
            run(patchelf, "--replace-needed", library, Path(library).name, copy)
    for library in sorted(PRELOADED - set(needed)):
        run(patchelf, "--add-needed", library, copy)
    copy.replace(PYTHON)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("uv", help="the path of uv")
    given = parser.parse_args().uv
    uv = Path(shutil.which(given) or parser.error(f"{given} is not a program")).absolute()

    if not PYTHON.exists():
        run(uv, "venv", "--quiet", "--allow-existing", "--python", "3.11", VENV)
    options = ["--python", PYTHON, "--compile-bytecode", "--constraint", "constraints/tfx-1.21.txt"]
    if glibc_is_old():
        options += ["--python-platform", "x86_64-manylinux_2_39"]
        if PYTHON.is_symlink():
            fetch_glibc()
            patch_python()
    run(uv, "pip", "install", "--quiet", *options, "--editable", ".[test]")
    run(PYTHON, "-m", "textmill.pipeline.precompile")


if __name__ == "__main__":
    main()
