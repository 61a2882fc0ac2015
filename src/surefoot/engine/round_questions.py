"""What a person is asked during a round. `rounds` holds what each answer does."""

from surefoot.authoring import jobs
from surefoot.base.errors import listing
from surefoot.base.text import count, digest, one_line, printable
from surefoot.engine.history import History
from surefoot.engine.rounds import Round
from surefoot.evidence.events import Asked, Choice, Option, Usage

_DROP = Option("drop", "give this up; nothing is written to the project")
_SHOWN = 12


def choice(stage: str, of: Choice) -> Asked:
    options = [
        Option(str(number), one_line(f"{each.answer}: {each.why}" if each.why else each.answer, 400))
        for number, each in enumerate(of.options, 1)
    ]
    options.append(Option("other", "decide in your own words", needs_note=True))
    if stage != "outline":
        options.append(Option("delegate", f"let the {'builder' if stage == jobs.ALIGN else 'planner'} decide"))
        options.append(Option("defer", "leave it out of this work"))
    recommended = "1" if of.options else None
    return Asked(
        "", "choice", one_line(of.topic or of.question), of.question, [*options, _DROP], recommended, bool(recommended)
    )


def ui_spec() -> Asked:
    text = "This phase has a user interface. Should its screens and states be specified before it is planned?"
    options = [Option("yes", "an agent writes UI-SPEC.md"), Option("no", "go on without one")]
    return Asked("", "ui-spec", "a specification of the interface", text, options, "yes", routine=True)


def commands(named: list[str]) -> Asked:
    """Routine, as is the approval of a plan, which shows its checks."""
    text = "These commands are to test what the amendments and entries only infer. They would run with your rights:"
    lines = [text, *(f"  $ {printable(each)}" for each in named)]
    options = [Option("run", "run them in a copy of the repository"), Option("skip", "have the agent read instead")]
    topic = f"running {count(len(named), 'command')} of the repository"
    return Asked("", "commands", topic, "\n".join(lines), [*options, _DROP], "run", routine=True, basis=digest(*named))


def approval(job: str, text: str, basis: str, doubted: list[str], *, routine: bool = True) -> Asked:
    """`doubted` are packages, which no default lets in."""
    options = [
        Option("approve", "go ahead" if job == jobs.STEER else "write it to the project"),
        Option("change", "send it back with your note", needs_note=True),
        _DROP,
    ]
    topic = one_line(text.partition("\n")[0])
    if doubted:
        text += f"\nYour registry does not vouch for {listing(doubted, 99)}. Approve only what you have looked up."
        return Asked("", "approval", topic, text, options, plan=job, basis=basis, packages=doubted)
    return Asked("", "approval", topic, text, options, "approve", routine=routine, plan=job, basis=basis)


def stuck(round_: Round, name: str, history: History, why: str) -> Asked:
    job = round_.jobs[name]
    failure, calls = job.failures[-1], history.job_calls[name]
    options = [Option("retry", "start a fresh agent, with your note if you give one")]
    lines = [f"The {round_.role_of(name)} is stuck, because {why}:"]
    if failure.kind in ("gate", "reraised"):
        blocking = [each for each in job.findings if each.blocks]
        lines += [f"- [{each.by}] {each.claim}" for each in blocking[:_SHOWN]]
        lines += [f"- and {len(blocking) - _SHOWN} more"] * (len(blocking) > _SHOWN)
        lines += [f"It says: {one_line(call.summary, 400)}" for call in calls[-1:] if call.summary]
        options.append(Option("recheck", "run the gates again, after your own edit of the draft or the project"))
        if not any(each.by in jobs.UNWAIVABLE for each in blocking):
            options.append(Option("accept", "go on in spite of these findings"))
    else:
        lines[0] += f" {failure.reason}"
    if jobs.is_dispensable(name) and not round_.opened.wishes.errands:
        options.append(Option("skip", "go on without its work"))
    lines.append(f"So far: {count(len(calls), 'agent call')}, {sum((call.usage for call in calls), Usage())}.")
    return Asked("", "stuck", one_line(failure.reason, 300), "\n".join(lines), [*options, _DROP], "retry", plan=name)
