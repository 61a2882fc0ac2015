"""GSD's main commands, and what each is in Surefoot. A flag is translated, noted or refused, and never dropped."""

import re
from collections.abc import Callable, Sequence
from types import MappingProxyType
from typing import NamedTuple

from surefoot.base.errors import BadInput
from surefoot.base.text import one_line
from surefoot.install.gsd_arguments import Flag, Flags, Form, Given, Refusal, read


class Alias(NamedTuple):
    name: str
    """Without `gsd-`."""
    summary: str
    hint: str
    form: Form
    flags: Flags = MappingProxyType({})
    adjust: Callable[[Given], Given] = lambda given: given
    """For what the table cannot say."""

    @property
    def calls_agents(self) -> bool:
        """The loop over `next` and `submit` follows, at least with some flag. `uat` needs it for its questions."""
        forms = [self.form, *(flag.form for flag in self.flags.values() if isinstance(flag, Flag) and flag.form)]
        return any(form.command.split()[0] in ("next", "uat") for form in forms)


class Translation(NamedTuple):
    words: list[str]
    """What follows `surefoot`."""
    notes: list[str]


def translate(name: str, arguments: Sequence[str]) -> Translation:
    alias = named(name)
    usage = f"the form is: surefoot gsd {alias.name} {alias.hint}".rstrip()
    given = alias.adjust(read(arguments, alias.form, alias.flags, usage))
    options = {flag.gives: value for flag, value in given.flags.values() if flag.gives}
    words = [*given.common, *given.form.command.split()]
    words += (word for option in options.items() for word in option if word)
    words += [*["--"] * any(operand.startswith("-") for operand in given.operands), *given.operands]
    notes = [f"{name}: {flag.note}" for name, (flag, _) in given.flags.items() if flag.note]
    return Translation(words, [*filter(None, [given.form.note]), *notes])


def named(name: str) -> Alias:
    bare = re.sub(r"^[/$]?gsd[-:]", "", name)
    if alias := next((each for each in ALIASES if each.name == bare), None):
        return alias
    remedy = "`surefoot gsd` lists those that have one; docs/coming-from.md covers the rest"
    raise BadInput("unknown-alias", f"{name!r} is not one of GSD's commands that have an alias", remedy)


def _option(given: Given, option: str, value: str) -> Given:
    return given._replace(flags=given.flags | {option: (Flag(option), value)})


def _from_document(given: Given) -> Given:
    if not (found := re.fullmatch(r"@(\S+)\s*(.*)", given.operands[0], re.DOTALL)):
        return given
    return _option(given._replace(operands=[found[2]] if found[2] else []), "--from", found[1])


def _milestone_from_idea(given: Given) -> Given:
    version, idea = given.operands
    if not re.match(r"[vV]?\d", version):
        raise BadInput("usage", f"{version!r} is not a version", "begin with one: v1.1 Notifications")
    return _option(given._replace(operands=[version, one_line(idea, 60)]), "--idea", idea)


def _task_or_subcommand(given: Given) -> Given:
    if re.fullmatch(r"list|status \S+", given.operands[0]):
        return Given(Form("status", note="this shows every task"), {}, [], given.common)
    if re.fullmatch(r"resume \S+", given.operands[0]):
        remedy = "`surefoot next` goes on with the work in hand, and a task's own words go on with that task"
        raise BadInput("no-equivalent", "Surefoot does not resume a task by its slug", remedy)
    return given


def _symptom_or_subcommand(given: Given) -> Given:
    said = "".join(given.operands)
    if re.fullmatch(r"list|status \S+", said):
        return Given(Form("debug --list", note="this shows every hunt" * (said != "list")), {}, [], given.common)
    if not (found := re.fullmatch(r"continue (\S+)", said)):
        return given
    if not found[1].startswith("hunt-"):
        remedy = "give its symptom to start a hunt; `surefoot gsd debug list` has the ids of those that can go on"
        raise BadInput("no-equivalent", "Surefoot does not resume GSD's debug sessions", remedy)
    return given._replace(operands=[found[1]])


def _chained(given: Given) -> Given:
    if "--chain" not in given.flags:
        return given
    if "--assumptions" in given.flags:
        remedy = "leave out --chain, and then run `surefoot gsd execute-phase N`"
        raise BadInput("usage", "--assumptions and --chain do not go together", remedy)
    return given._replace(flags=given.flags | {"--auto": (Flag("--yes"), "")}) if "--auto" in given.flags else given


def _unattended(given: Given) -> Given:
    if "--only" in given.flags:
        given = given._replace(operands=[given.flags["--only"][1]])
    return given if "--interactive" in given.flags else _option(given, "--yes", "")


def _with_reviewers(given: Given) -> Given:
    hosts = ",".join(name.removeprefix("--") for name in given.flags if name in _REVIEWERS)
    return _option(given, "--reviewers", hosts) if hosts else given


def _plans_of_phase(given: Given) -> Given:
    if "--phase" in given.flags:
        given = given._replace(operands=[given.flags["--phase"][1], *given.operands])
    if len(given.operands) != 1:
        raise BadInput("usage", "one phase must be given", "name it: surefoot gsd review --phase N")
    return _with_reviewers(given)


def _commits_for_phase(given: Given) -> Given:
    if given.operands and re.fullmatch(r"\d{1,3}[A-Z]?(\.\d+)*", phase := given.operands[0]):
        note = (
            f"this reviews the commits of this branch, whichever phase they are of; for phase {phase} alone give A..B"
        )
        given = given._replace(form=given.form._replace(note=note), operands=[])
    return _with_reviewers(given)


def _workstream_verb(given: Given) -> Given:
    verb, *name = given.operands or ["list"]
    verb = {"status": "list", "progress": "list", "resume": "switch"}.get(verb, verb)
    note = "this shows every workstream" if verb == "list" and name else ""
    return given._replace(form=given.form._replace(note=note), operands=[verb] if verb == "list" else [verb, *name])


def _each(names: str, rule: Flag | Refusal) -> Flags:
    return dict.fromkeys(names.split(), rule)


_TEXT = {"--text": Flag(note="questions are always plain text")}
_AUTO = {"--auto": Flag("--yes", "this takes the defaults and stops after this stage; `surefoot next run N` goes on")}
_REVIEWERS = _each("--claude --codex --gemini --opencode --qwen", Flag())
_OTHER_REVIEWERS = _each(
    "--cursor --agy --antigravity --coderabbit --ollama --lm-studio --llama-cpp --kimi-code",
    Refusal("that is none of Surefoot's own hosts", "name another, such as --codex"),
)
_TDD = {
    "--tdd": Refusal(
        "Surefoot does not order a plan's work, but grades whether its tests fail on the old code", "leave it out"
    )
}
_CONVERGE = _each(
    "--converge --cross-ai",
    Refusal("other hosts review plans one phase at a time", "run `surefoot next plan N --reviewers codex` first"),
)

ALIASES = (
    Alias(
        "new-project",
        "Turn an idea into requirements and a roadmap",
        "[--auto] IDEA | @FILE",
        Form("next new", "IDEA..."),
        {"--auto": Flag("--yes"), **_TEXT},
        _from_document,
    ),
    Alias(
        "map-codebase",
        "Describe the code for planners",
        "",
        Form("next map"),
        {
            **_each("--fast --focus", Refusal("a map is always all seven documents", "leave it out")),
            "--query": Refusal("the map has no index", "search the files in .planning/codebase/"),
        },
    ),
    Alias(
        "discuss-phase",
        "Settle a phase's open choices",
        "N [--auto] [--assumptions] [--chain]",
        Form("next discuss", "N"),
        {
            "--assumptions": Flag("--assumptions"),
            "--chain": Flag(form=Form("next run", "N")),
            "--all": Flag(note="every open choice is always put to you"),
            "--batch": Flag(note="the questions always come together"),
            "--analyze": Flag(note="each option always comes with its effect"),
            "--power": Refusal("questions are not written to a file", "leave it out; they stay open until answered"),
            **_AUTO,
            **_TEXT,
        },
        _chained,
    ),
    Alias("ui-phase", "Specify a phase's interface", "N", Form("next discuss --ui", "N"), _TEXT),
    Alias(
        "plan-phase",
        "Research, write and check a phase's plans",
        "N [--auto] [--research | --skip-research] [--gaps] [--skip-verify]",
        Form("next plan", "N"),
        {
            "--research": Flag("--research"),
            "--skip-research": Flag("--no-research"),
            "--gaps": Flag("--gaps"),
            "--skip-verify": Flag("--no-check", "no model checks the plans, but the gates in code still do"),
            "--skip-ui": Flag(note="planning never waits for a UI-SPEC.md"),
            "--skip-bounce": Flag(note="plans are never passed through a script"),
            "--reviews": Refusal("REVIEWS.md is not read", "`surefoot gsd review --phase N` reviews and revises"),
            "--bounce": Refusal("plans are not passed through a script", "edit the drafts before you approve them"),
            "--chunked": Refusal("one planner writes all of a phase's plans", "leave it out"),
            **_each("--research-phase --view", Refusal("research is no command of its own", "give N --research")),
            **_each(
                "--prd --ingest --ingest-format",
                Refusal("a phase's context is not made from a document", "name the file in the phase's CONTEXT.md"),
            ),
            **_each(
                "--mvp --granularity --no-tracer --no-reversibility-gates",
                Refusal("the planner has no such mode", "say what you want in the phase's CONTEXT.md"),
            ),
            **_AUTO,
            **_TDD,
            **_TEXT,
        },
    ),
    Alias(
        "review",
        "Have other hosts review a phase's plans",
        "--phase N [--codex] [--claude]",
        Form("next plan --check", "[N]"),
        {
            "--phase": Flag(has_value=True),
            "--all": Refusal("Surefoot starts only the hosts that you name", "name them, such as --codex --claude"),
            **_REVIEWERS,
            **_OTHER_REVIEWERS,
        },
        _plans_of_phase,
    ),
    Alias(
        "execute-phase",
        "Build, check and merge a phase's plans",
        "N [--gaps-only]",
        Form("next run", "N"),
        {
            "--auto": Flag("--yes"),
            "--gaps-only": Flag(note="every plan that is not yet built is built, and no other"),
            "--wave": Refusal(
                "a plan starts as soon as those that it needs have landed", "`surefoot pause` stops a run"
            ),
            "--interactive": Refusal(
                "each plan goes to a fresh agent", "`surefoot next run N --jobs 1` goes one by one"
            ),
            **_TDD,
        },
    ),
    Alias("verify-work", "Try what only a person can judge", "N", Form("uat", "N"), _TEXT),
    Alias(
        "code-review",
        "Have fresh reviewers read this branch's commits",
        "[N | A..B] [--fix]",
        Form("next review", "[N]"),
        {
            "--fix": Flag("--fix"),
            "--auto": Flag(note="fixes are always reviewed again"),
            "--depth": Flag(note="there is one depth, and risk chooses the reviewers", has_value=True),
            "--all": Refusal("only critical and major findings are fixed", "give a minor one to `surefoot gsd quick`"),
            "--files": Refusal("Surefoot reviews commits", "give a range, such as main..HEAD"),
            **_REVIEWERS,
            **_OTHER_REVIEWERS,
        },
        _commits_for_phase,
    ),
    Alias(
        "ship",
        "Open a pull request and see it through CI",
        "[N] [--draft]",
        Form("next ship", "[N]"),
        {"--draft": Flag("--draft"), **_TEXT},
    ),
    Alias(
        "quick",
        "Do one task, check it and merge it",
        "[--validate | --full] TASK",
        Form("next do", "TASK..."),
        {
            "--validate": Flag("--plan"),
            "--full": Flag("--plan", "the task is planned and verified, without discussion or research"),
            **_each(
                "--discuss --research",
                Refusal("only phases are discussed and researched", "use --validate, or `surefoot phase add NAME`"),
            ),
        },
        _task_or_subcommand,
    ),
    Alias("fast", "Do a small task, check it and merge it", "TASK", Form("next do", "TASK...")),
    Alias(
        "debug",
        "Hunt a bug, reproduce it and prove the fix",
        "[--diagnose] [SYMPTOM] | list | continue ID",
        Form("next debug", "[SYMPTOM...]"),
        {"--diagnose": Flag("--diagnose")},
        _symptom_or_subcommand,
    ),
    Alias(
        "autonomous",
        "Take the remaining phases to the branch",
        "[--from N] [--to N] [--only N] [--interactive]",
        Form("next run"),
        {
            "--from": Flag("--from", has_value=True),
            "--to": Flag("--to", has_value=True),
            "--only": Flag(has_value=True),
            "--interactive": Flag(),
            **_CONVERGE,
            **_TEXT,
        },
        _unattended,
    ),
    Alias(
        "progress",
        "Show where things stand and what is next",
        "[--next | --forensic]",
        Form("status"),
        {
            "--next": Flag(form=Form("next")),
            "--forensic": Flag(form=Form("doctor")),
            "--auto": Refusal("defaults are taken only for a command that is named", "use `surefoot gsd autonomous`"),
            "--force": Refusal("no gate can be passed by", "`surefoot skip` leaves out a plan or a phase"),
            "--do": Refusal("Surefoot does not guess a command", "give a task to `surefoot gsd quick`"),
            **_CONVERGE,
        },
    ),
    Alias("next", "Go on with the work in hand, or the roadmap", "", Form("next")),
    Alias(
        "phase",
        "Add, insert or remove a phase",
        "NAME | --insert N NAME | --remove N",
        Form("phase add", "NAME..."),
        {
            "--insert": Flag(form=Form("phase insert", "N NAME...")),
            "--remove": Flag(form=Form("phase remove", "N")),
            "--force": Flag("--force"),
            "--edit": Refusal(
                "the change must be named", 'run `surefoot phase edit N --goal "..."`, or see its --help'
            ),
        },
    ),
    Alias(
        "new-milestone",
        "Work out the next milestone's roadmap",
        "VERSION IDEA",
        Form("next milestone new", "VERSION IDEA..."),
        {"--reset-phase-numbers": Refusal("phase numbers always run on", "leave it out")},
        _milestone_from_idea,
    ),
    Alias("audit-milestone", "Say what keeps a milestone open", "[VERSION]", Form("milestone audit", "[VERSION]")),
    Alias("complete-milestone", "Archive a finished milestone", "[VERSION]", Form("milestone complete", "[VERSION]")),
    Alias(
        "pause-work",
        "Start no more agents, and leave a handoff",
        "[NOTE]",
        Form("pause", "[NOTE...]"),
        {"--report": Refusal("there is no session report", "`surefoot stats` has the counts and the cost")},
    ),
    Alias("resume-work", "Read the handoff and lift the pause", "", Form("resume")),
    Alias(
        "capture",
        "Write down a todo, note, seed or backlog idea",
        "[--note | --backlog | --seed] TEXT | --list",
        Form("capture todo", "TEXT..."),
        {
            **{f"--{kind}": Flag(form=Form(f"capture {kind}", "TEXT...")) for kind in ("note", "backlog", "seed")},
            **_each("--list --list-seeds", Flag(form=Form("capture list"))),
        },
    ),
    Alias(
        "workstreams",
        "Keep several roadmaps side by side",
        "[list | create NAME | switch NAME | complete NAME]",
        Form("workstream", "[VERB] [NAME]"),
        adjust=_workstream_verb,
    ),
    Alias(
        "health",
        "Find contradictions in the planning files",
        "[--repair]",
        Form("doctor"),
        {
            "--repair": Flag("--repair"),
            "--context": Refusal("`doctor` does not see the session", "your host shows how full its context is"),
        },
    ),
    Alias("stats", "Count phases, plans, evidence and cost", "", Form("stats")),
    Alias(
        "undo",
        "Revert a plan or a phase, or list what can be undone",
        "--last [N] | --phase N | --plan N-M",
        Form(
            "undo --list", "[COUNT]", "this lists all, and takes back none: `surefoot undo CHANGE` or `--task ID` does"
        ),
        {
            "--last": Flag(),
            "--phase": Flag("--phase", has_value=True, form=Form("undo")),
            "--plan": Flag("--plan", has_value=True, form=Form("undo")),
        },
        lambda given: given._replace(operands=[]),
    ),
    Alias(
        "help",
        "List GSD's names and what each runs",
        "[NAME]",
        Form("gsd --list", "[NAME]"),
        _each("--brief --full", Flag(note="there is one list")),
    ),
)
