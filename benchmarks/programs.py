"""Installing Surefoot and GSD Core as a user would have them, and measuring a process."""

import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def install(folder: Path) -> Path:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pip = [folder / "bin/python", "-m", "pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt", ROOT]
    subprocess.run(pip, check=True)
    return folder / "bin/surefoot"


def install_gsd() -> str:
    return subprocess.run([ROOT / "scripts/install-gsd"], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def measure(argv: list[str], project: Path) -> tuple[float, float]:
    """Milliseconds, and the peak resident size in MB."""
    started = time.perf_counter()
    process = subprocess.Popen(argv, cwd=project, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(argv)} exited with {process.returncode}")
    return 1000 * (time.perf_counter() - started), usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
