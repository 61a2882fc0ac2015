"""Rust, with Cargo's workspaces."""

import re
import shutil
import tomllib

from surefoot.base.loose import table
from surefoot.config.detect import workspaces
from surefoot.config.detect.folder import Folder, Guess

MANIFESTS: tuple[str, ...] = ("Cargo.toml",)

_TEST = re.compile(rb"#\[(?:cfg\(test\)|[\w:]*test\b)|//[/!] *```")


def members(folder: Folder) -> list[str]:
    return workspaces.of_toml(folder.data("Cargo.toml", tomllib.loads))


def guess(folder: Folder, workspace: Folder | None) -> Guess | None:
    if "Cargo.toml" not in folder.files:
        return None
    manifest = folder.data("Cargo.toml", tomllib.loads)
    scope = " --workspace" * ("workspace" in manifest and not (folder.below and "package" in manifest))
    checks = {"test": f"cargo test{scope} --no-fail-fast"}
    is_one_of_several = not scope and (folder.path or folder.below)
    if is_one_of_several and not any(_TEST.search(folder.source(path)) for path in folder.matching("*.rs")):
        checks = {"build": "cargo check --all-targets"}
    if shutil.which("cargo-clippy"):
        checks["lint"] = f"cargo clippy{scope} --all-targets"
    holders = (manifest, *table(manifest, "target").values())
    tables = (table(holder, f"{kind}dependencies") for holder in holders for kind in ("", "dev-", "build-"))
    return Guess(
        checks,
        None if workspace else "cargo fetch",
        str(table(manifest, "package").get("name", "")),
        {str(table(about).get("package", name)) for each in tables for name, about in each.items()},
        shared=("Cargo.toml", "Cargo.lock", "rust-toolchain*"),
        delegated=list(checks) if scope else (),
    )
