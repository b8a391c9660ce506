"""The checks of `make check-builds`: check_builds.py FOLDER_BUILT_WITHOUT_NVCC STGS_CUDA."""

import importlib
import os
import re
import shutil
import subprocess
import sys


def check_without_nvcc(folder):
    # -S skips the editable install, which would be imported in the folder's place.
    program = "from stgs_lab import _core, cli; print(_core.__file__); cli.main()"
    path = os.pathsep.join([folder, *sys.path])
    report = subprocess.check_output(
        [sys.executable, "-S", "-c", program, "info"],
        env={**os.environ, "PYTHONPATH": path},
        text=True,
    )
    assert folder in report, report
    assert "not built" in report, report
    print("Without nvcc: the package builds and runs.")


def check_with_nvcc():
    banner = subprocess.check_output(["nvcc", "--version"], text=True)
    release = tuple(map(int, re.search(r"release (\d+)\.(\d+)", banner).groups()))
    if release < (12, 8):
        print("With nvcc: not checked, since sm_120 needs nvcc 12.8.")
        return
    architectures = importlib.import_module("stgs_lab._cuda").architectures()
    assert architectures == [750, 800, 900, 1000, 1200], architectures
    print("With nvcc: the CUDA module loads, and covers sm_75 to sm_120.")


if __name__ == "__main__":
    check_without_nvcc(sys.argv[1])
    if shutil.which("nvcc") and sys.argv[2].upper() != "OFF" and "CUDAARCHS" not in os.environ:
        check_with_nvcc()
