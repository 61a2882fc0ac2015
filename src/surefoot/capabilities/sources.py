"""Getting a capability's files from a folder or a git repository. None of them is run."""

import re
import shutil
import subprocess
from pathlib import Path

from surefoot.base.errors import BadInput, Refused
from surefoot.base.git import Git, complaint
from surefoot.base.tokens import URL_LOGIN
from surefoot.capabilities.content import Content

_SECONDS = 300
_GIT_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}


def shown(source: str) -> str:
    return re.sub(f"{URL_LOGIN}@", "", source)


def fetch(source: str, directory: Path, scratch: Path) -> Path:
    """The folder that the source names. A repository, at `URL` or `URL#REF`, is checked out into `scratch`."""
    if (local := directory / source).is_dir() and not _is_bare(local):
        return local.resolve()
    address, _, ref = source.removeprefix("git+").partition("#")
    if address and (directory / address).is_dir():
        address = str((directory / address).resolve())
    elif not re.match(r"\w+://|\w[\w.-]*@\w[\w.-]*:", address):
        message = f"{shown(source)} is not a folder, a git URL or the id of a capability that is here"
        raise BadInput("unknown-capability", message, "`surefoot capability list` shows the ids")
    scratch.mkdir()
    git = Git(scratch, ("-c", "core.autocrlf=false", "-c", f"core.hooksPath={scratch / '.git/none'}"))
    git.out("init", "--quiet", "--template=")
    try:
        wanted = ref.removeprefix("sha:") or "HEAD"
        done = git.run("fetch", "--quiet", "--depth=1", "--", address, wanted, env=_GIT_ENVIRONMENT, seconds=_SECONDS)
    except subprocess.TimeoutExpired:
        raise Refused("fetch-failed", f"{shown(source)} did not answer in time", "try again later") from None
    if done.returncode:
        message = shown(f"git cannot fetch {source}: {complaint(done)}")
        raise Refused("fetch-failed", message, "check the URL; after # comes a branch, a tag or a full commit id")
    git.out("checkout", "--quiet", "--detach", "FETCH_HEAD")
    return scratch


def _is_bare(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


def copy(source: Path, held: Content, target: Path) -> None:
    """Just what the hash covers."""
    for name in held.files:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source / name, target / name, follow_symlinks=False)
