import platform
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

COMPILER, EMULATOR = "aarch64-linux-gnu-g++", "qemu-aarch64"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the other tests run NEON natively")
@pytest.mark.skipif(
    not (shutil.which(COMPILER) and shutil.which(EMULATOR)),
    reason="needs Debian's g++-aarch64-linux-gnu and qemu-user",
)
def test_neon_kernels_match_plain_loops(tmp_path):
    cmake = shutil.which("cmake", path=sysconfig.get_path("scripts")) or "cmake"
    options = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "CMAKE_CXX_COMPILER": COMPILER,
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_EXE_LINKER_FLAGS": "-static",
        "STGS_WERROR": "ON",
    }
    defines = [f"-D{name}={value}" for name, value in options.items()]
    subprocess.run(
        [cmake, "-S", Path(__file__).parent / "native", "-B", tmp_path, *defines], check=True
    )
    subprocess.run([cmake, "--build", tmp_path, "--parallel", "2"], check=True)
    assert subprocess.check_output([EMULATOR, tmp_path / "check_distances"], text=True) == "neon\n"
