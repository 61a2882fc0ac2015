"""The real git-lfs, from Debian's package."""

from tests.support import debian

ATTRIBUTES = "*.bin filter=lfs diff=lfs merge=lfs -text\n"


def use_lfs(project):
    project.env["PATH"] = f"{debian.program('git-lfs').parent}:{project.env['PATH']}"
    project.git("lfs", "install")
    project.commit({".gitattributes": ATTRIBUTES, "data.bin": "real content\n"})


def is_pointer(project, name):
    return project.git("cat-file", "blob", f"main:{name}").startswith("version https://git-lfs")
