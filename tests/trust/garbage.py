def collect_garbage(project):
    """As git does by itself some weeks later, when the worktrees' reflogs have expired."""
    for reflog in project.root.glob(".git/worktrees/*/logs/HEAD"):
        reflog.unlink()
    project.git("prune")
