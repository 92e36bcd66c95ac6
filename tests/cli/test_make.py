import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_make_lib_names_the_command_that_installs_a_missing_compiler(tmp_path):
    for name, program in (("make", "make"), ("apt-get", "false")):
        (tmp_path / name).symlink_to(shutil.which(program))
    command = ["make", "lib", f"OUT={tmp_path}/out"]
    result = subprocess.run(command, cwd=ROOT, env={"PATH": str(tmp_path)}, capture_output=True)
    assert result.returncode != 0
    assert b"run: sudo apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi" in result.stderr
