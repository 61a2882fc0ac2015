"""Where a project without the queue workflow keeps its gaps. Nothing there is code, so filing outdates no receipt."""

from surefoot.base.disk import GAPS

PHASE_INBOX, PHASE_DISPOSED = f"{GAPS}/inbox.md", f"{GAPS}/discarded.txt"
