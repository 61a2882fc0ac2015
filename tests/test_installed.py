"""The package as users get it, away from this checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_demo_catches_a_false_done_and_says_that_it_is_a_replay(project):
    ran = project.surefoot("demo")
    assert "replay" in ran.err.splitlines()[0]
    story = [ran.err.index(part) for part in ("All tests pass", "not merged", "landed, proven")]
    assert story == sorted(story) and not (project.home / ".local").exists()


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_demo_runs_when_installed(project, form):
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, project.root)
    shutil.copytree(ROOT / "src", project.root / "src")
    project.commit()
    source = f"git+{project.root.as_uri()}"
    if form == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", project.side, project.root], check=True)
        source = next(project.side.glob("*.whl"))
    venv = project.side / "venv"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "--quiet", "-c", ROOT / "constraints.txt", source], check=True)
    shutil.rmtree(project.root / "src")
    project.program = [venv / "bin/surefoot"]
    project.env["PATH"] = project.env["PATH"].partition(":")[2]
    assert json.loads(project.surefoot("demo", "--json", cwd=project.home).out)["plans"][0]["evidence"] == "proven"
