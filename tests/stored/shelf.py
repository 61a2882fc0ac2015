"""A repository as text: `history.txt` is every ref, in git's own export format, and `private/` is `.git/surefoot/`."""

import shutil
import subprocess
import sys
from pathlib import Path

SHELF = Path(__file__).parent
RELEASES = sorted(path.name for path in SHELF.glob("[0-9]*"))


def store(project, folder, steps=()):
    """Of the logs, which are safe to delete, only those of these steps are kept."""
    assert not project.git("status", "--porcelain"), "what is not committed would not be stored"
    places = {
        project.root.parent: "/former",
        sys.prefix: "/venv",
        sys.base_prefix: "/python",
        SHELF.parents[1]: "/source",
    }
    places = {place: name for place, name in places.items() if len(Path(place).parts) > 2}
    history = subprocess.check_output(["git", "fast-export", "--all"], cwd=project.root, env=project.env)
    assert not any(str(place).encode() in history for place in places), "a commit holds a path of this machine"
    folder.mkdir(parents=True)
    (folder / "history.txt").write_bytes(history)
    private = project.root / ".git/surefoot"
    for file in private.rglob("*"):
        path = file.relative_to(private)
        is_wanted = file.suffix not in (".lock", ".running") and (path.parts[0] != "steps" or path.parent.name in steps)
        if file.is_file() and is_wanted:
            data = file.read_bytes()
            for place, name in places.items():
                data = data.replace(str(place).encode(), name.encode())
            # Under its own name, ruff and pytest would take it for ours.
            copy = folder / "private" / (f"{path}.txt" if path.suffix == ".py" else path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(data)


def restore(project, folder):
    history = (folder / "history.txt").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], input=history, cwd=project.root, env=project.env, check=True)
    project.git("reset", "-q", "--hard")
    shutil.copytree(folder / "private", project.root / ".git/surefoot")
    for file in list(project.root.glob(".git/surefoot/**/*.py.txt")):
        file.rename(file.with_suffix(""))
    return project
