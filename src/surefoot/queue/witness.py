"""A survey's witness: the finding stands while its corpus and its oracle's verdict are as they were."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from surefoot.base import trees
from surefoot.base.disk import LEDGER
from surefoot.base.errors import BadInput, Refused, listing
from surefoot.base.git import Git, as_text
from surefoot.base.markdown import inline, require_text
from surefoot.base.text import digest, excerpt, today
from surefoot.queue.project import Queue
from surefoot.queue.record import DASH, command_line
from surefoot.queue.state import UNNAMED
from surefoot.queue.surveys import NONE, Seen, Survey, corpus_of

if TYPE_CHECKING:
    from surefoot.queue.oracles import Answer

PATIENCE = 300
"""An oracle's seconds."""

State = Literal["fresh", "stale", "unknown"]


class Filing(NamedTuple):
    question: str
    finding: str
    corpus: Sequence[str] = ()
    oracle: str = NONE
    inferred: str = NONE
    exit_only: bool = False
    exemption: str = ""


class Half(NamedTuple):
    state: State
    why: str


class Verdict(NamedTuple):
    id: str
    heading: str
    state: State
    corpus: Half
    oracle: Half
    changed: list[str]
    output: str
    """The oracle's, where somebody must read it."""
    inferred: str


def absent(git: Git, names: Sequence[str]) -> list[str]:
    """Those that name no object of this clone."""
    told = git.out("cat-file", "--batch-check", stdin="".join(f"{name}\n" for name in names)) if names else ""
    return [name for name, line in zip(names, told.splitlines(), strict=True) if line.endswith(" missing")]


def _held(git: Git, commit: str, pathspecs: Sequence[str]) -> dict[str, str] | None:
    """Each file's blob, or None if git refuses a pathspec. Unlike ls-tree, diff-tree knows their magic."""
    nothing = trees.empty(git)
    if (done := git.run("diff-tree", "-r", "-z", "--no-renames", nothing, commit, "--", *pathspecs)).returncode:
        return None
    fields = as_text(done.stdout).split("\0")[:-1]
    return {path: about.split()[3] for about, path in zip(fields[::2], fields[1::2], strict=True)}


def unmatched(git: Git, commit: str, pathspecs: Sequence[str]) -> list[str]:
    """Git takes a word of prose for a pathspec that matches nothing, and finds that unchanged for ever."""
    return [each for each in pathspecs if not _held(git, commit, [each])]


class _Corpus:
    """As the checkout has it now. The workflow's own bookkeeping is no part of it, unless it is named outright."""

    def __init__(self, queue: Queue, git: Git, pathspecs: Sequence[str]) -> None:
        self._git, self._pathspecs, machine = git, pathspecs, queue.machine
        self._own = {*machine.reset_set, *machine.inboxes} - set(pathspecs)
        status = git.fields("status", "--porcelain", "-z", "--no-renames", "-uall", "--", *pathspecs)
        self._dirty = [entry[3:] for entry in status if self._counts(entry[3:])]

    def _counts(self, path: str) -> bool:
        return path not in self._own and not path.startswith(f"{LEDGER}/")

    def digest(self) -> str:
        """Of the content alone, so it outlasts a commit, a rebase and a squash."""
        blobs, root = _held(self._git, "HEAD", self._pathspecs) or {}, self._git.directory
        blobs = {path: blob for path, blob in blobs.items() if self._counts(path) and path not in self._dirty}
        blobs |= {path: "changed" for path in self._dirty if (root / path).is_symlink() or (root / path).is_dir()}
        files = [path for path in self._dirty if path not in blobs and (root / path).exists()]
        quoted = (path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for path in files)
        hashed = self._git.out("hash-object", "--stdin-paths", stdin="".join(f'"{path}"\n' for path in quoted))
        blobs |= zip(files, hashed.split(), strict=True)
        return digest(*(f"{path} {blob}" for path, blob in sorted(blobs.items()))).upper()

    def changed(self, rev: str | None) -> list[str]:
        names = ("diff-tree", "-r", "-z", "--name-only", "--no-renames")
        committed = self._git.fields(*names, rev, "HEAD", "--", *self._pathspecs) if rev else []
        return sorted({*filter(self._counts, committed), *self._dirty})


def _ask(git: Git, oracle: str, seconds: float) -> "Answer":
    from surefoot.queue import oracles

    return oracles.ask(git.directory, oracle, seconds)


def _output_digest(git: Git, output: str) -> str:
    return digest(output.replace(str(git.directory), ".")).upper()


def observe(queue: Queue, git: Git, filing: Filing, seconds: float = PATIENCE) -> Survey:
    """The block to file. It runs the oracle."""
    if not (rev := git.commit_of("HEAD")):
        raise Refused("no-commits", "a survey rests on a commit, and there is none", "make a first commit")
    if wrong := [each for each in filing.corpus if not each.isprintable() or unmatched(git, rev, [each])]:
        message = f"no committed file matches {listing([repr(each) for each in wrong])}"
        raise BadInput("bad-corpus", message, "give each pathspec on its own, from the project's root")
    survey = Survey(
        f"{today()} {queue.state.cursor or UNNAMED}{DASH}{inline(require_text(filing.question, 'question'))}",
        corpus_of(filing.corpus),
        command_line(filing.oracle),
        rev,
        inline(require_text(filing.finding, "finding")),
        inline(require_text(filing.inferred, "inferred claim")),
        exemption=inline(filing.exemption).replace("-->", "->"),
    )
    if unknown := absent(git, survey.object_names):
        remedy = "correct it; or, if it is not meant as one, say why with --exempt"
        raise BadInput("unknown-object", f"{unknown[0]} looks like a git object, and is none here", remedy)
    seen = Seen(_Corpus(queue, git, filing.corpus).digest() if filing.corpus else NONE)
    if survey.oracle != NONE:
        if (answer := _ask(git, survey.oracle, seconds)).failure:
            raise Refused("no-verdict", f"the oracle gave no verdict: {answer.failure}", "mend it, or raise --timeout")
        seen = Seen(seen.corpus, answer.exit, None if filing.exit_only else _output_digest(git, answer.output))
    return survey if seen == Seen(NONE) else survey._replace(seen=seen)


def _corpus_half(queue: Queue, git: Git, survey: Survey) -> tuple[Half, list[str]]:
    if survey.corpus == NONE:
        return Half("fresh", "it has no corpus"), []
    rev = git.commit_of(survey.rev) if survey.has_full_rev else None
    if not survey.pathspecs or _held(git, "HEAD", survey.pathspecs) is None:
        return Half("unknown", "its corpus is not a list of pathspecs"), []
    corpus = _Corpus(queue, git, survey.pathspecs)
    if survey.seen and survey.seen.corpus == corpus.digest():
        return Half("fresh", "the corpus is unchanged"), []
    changed = corpus.changed(rev)
    gone = f"{survey.rev[:10]} is not in this clone (a rebase, a squash or a shallow clone leaves it out)"
    if changed and (rev or not survey.seen):
        return Half("stale", f"the corpus has changed: {listing(changed, 8)}"), changed
    if survey.seen:
        why = "the uncommitted changes that it was taken on are gone" if rev else f"which files is unknown, as {gone}"
        return Half("stale", f"the corpus has changed; {why}"), changed
    if not rev:
        return Half("unknown", f"the corpus cannot be compared, as {gone}"), []
    if wrong := unmatched(git, rev, survey.pathspecs):
        return Half("unknown", f"its corpus names {listing(wrong)}, which matched no file"), []
    return Half("fresh", "the corpus is unchanged"), []


def _oracle_half(git: Git, survey: Survey, seconds: float) -> tuple[Half, str]:
    if survey.oracle in (NONE, ""):
        return Half("unknown", "it is a note: with no oracle, nothing shows that the finding still holds"), ""
    answer, seen = _ask(git, survey.oracle, seconds), survey.seen
    if answer.failure:
        return Half("unknown", f"the oracle gave no verdict: {answer.failure}"), ""
    if not seen or seen.exit is None:
        why = f"no verdict was kept at filing; the oracle now exits {answer.exit}, so compare it with the finding"
        return Half("unknown", why), answer.output
    if answer.exit != seen.exit:
        return Half("stale", f"the oracle exits {answer.exit}, and it was {seen.exit}"), answer.output
    if seen.output not in (None, _output_digest(git, answer.output)):
        return Half("stale", "the oracle's output has changed"), answer.output
    return Half("fresh", "the oracle's verdict is unchanged"), ""


def verify(queue: Queue, git: Git, surveys: Sequence[Survey], seconds: float = PATIENCE) -> Iterator[Verdict]:
    """Runs their oracles."""
    for survey in surveys:
        corpus, changed = _corpus_half(queue, git, survey)
        oracle, output = _oracle_half(git, survey, seconds)
        state = min(corpus.state, oracle.state, key=("stale", "unknown", "fresh").index)
        yield Verdict(survey.id, survey.heading, state, corpus, oracle, changed, excerpt(output, 2000), survey.inferred)
