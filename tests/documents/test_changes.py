"""What every change has in common: a dry run, undo, and surviving other writers, a kill and a full disk."""

import codecs
import itertools
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from surefoot.base.disk import LARGEST_DOCUMENT
from tests.support.changes import snapshot
from tests.support.garden import CLAIM, FILES, ROADMAP, STATE

COMMANDS = [
    "phase add Compost --goal Rot",
    "phase insert 1 Fence",
    "phase edit 2 --name Planting --depends-on ''",
    "phase remove 2",
    "phase complete 1",
    "milestone complete --force",
    "state decision Mulch",
    "state blocker Frost",
    "state set Status Paused",
    "requirements add BED Shade --phase 2",
    "requirements complete BED-02",
    "capture todo Weed",
    "capture note Rain",
    "capture seed Bees",
    "capture backlog Pond",
    "capture thread Soil Clay",
    "workstream create orchard",
    "config set workflow.research false",
    "doctor --repair",
    "gsd-tools frontmatter set .planning/STATE.md --field a --value b",
]

FAULT = """
import errno, os, sys
from surefoot.__main__ import main

fault, left = sys.argv.pop(1), int(sys.argv.pop(1))

def watch(event, args):
    global left
    takes_room = event == "os.mkdir" or (event == "open" and str(args[0]).endswith(".tmp"))
    if takes_room or (fault == "kill" and event in ("os.rename", "os.remove", "os.rmdir")):
        if "__pycache__" not in str(args[0]) and (left := left - 1) < 0:
            if fault == "kill":
                os.kill(os.getpid(), 9)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), args[0])

sys.addaudithook(watch)
main()
"""


@pytest.fixture
def trusting(garden):
    garden.commit(CLAIM | {".planning/config.json": '{"workflow": {"require_evidence": false}}'})
    return garden


@pytest.mark.parametrize("command", COMMANDS)
def test_dry_run_prints_the_diff_and_undo_restores_every_byte(trusting, command):
    words, before = shlex.split(command), snapshot(trusting.root)
    assert " b/.planning/" in trusting.surefoot(*words, "--dry-run").out
    assert snapshot(trusting.root) == before and not trusting.has(".git/surefoot")
    trusting.surefoot(*words)
    assert snapshot(trusting.root) != before
    trusting.surefoot("undo")
    assert snapshot(trusting.root) == before
    assert trusting.refusal("undo")["code"] == "nothing-to-undo"


def test_dry_run_is_a_patch_of_what_the_command_does(garden):
    (garden.side / "patch").write_text(garden.surefoot("phase", "edit", "2", "--name", "Planting", "-n").out)
    garden.surefoot("phase", "edit", "2", "--name", "Planting")
    garden.git("apply", "--reverse", str(garden.side / "patch"))
    assert garden.read(".planning/ROADMAP.md") == ROADMAP


def test_undo_refuses_a_file_that_changed_since_but_takes_an_older_change_by_number(garden):
    garden.surefoot("state", "decision", "Mulch")
    garden.surefoot("phase", "add", "Compost")
    garden.write({".planning/phases/04-compost/04-01-PLAN.md": "mine"})
    before = snapshot(garden.root)
    assert "04-01-PLAN.md changed after `surefoot phase add Compost`" in garden.refusal("undo")["message"]
    assert "STATE.md changed after" in garden.refusal("undo", "1")["message"]
    assert snapshot(garden.root) == before
    garden.surefoot("config", "set", "mode", "yolo")
    garden.surefoot("capture", "note", "Rain")
    garden.surefoot("undo", "3")
    assert garden.read(".planning/config.json") == FILES[".planning/config.json"]
    assert [each["id"] for each in garden.surefoot("undo", "--list", "--json").json["changes"]] == [4, 2, 1]


def test_thirty_two_writers_lose_nothing_in_any_file(garden):
    kinds = [
        "state decision Decided-{}",
        "phase add Phase-{}",
        "requirements add BED Needed-{}",
        "capture thread Soil Said-{}",
        "capture seed Seed-{}",
        "config set checks.check-{} true",
        "gsd-tools frontmatter set .planning/phases/01-beds/01-01-PLAN.md --field key-{} --value x",
        "gsd-tools state add-blocker --text Blocked-{}",
    ]
    commands = [kind.format(number).split() for number in range(4) for kind in kinds]
    with ThreadPoolExecutor(len(commands)) as threads:
        list(threads.map(lambda words: garden.surefoot(*words), commands))
    everything = b"".join(filter(None, snapshot(garden.root).values())).decode()
    marks = itertools.product(["Decided", "Phase", "Needed", "Said", "Seed", "check", "key", "Blocked"], range(4))
    assert [mark for mark in marks if "{}-{}".format(*mark) not in everything] == []
    assert list(garden.phases()) == list("1234567")
    assert len({path.name[:8] for path in garden.root.glob(".planning/seeds/*")}) == 4


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("command", ["phase remove 2", "milestone complete --force"])
def test_fault_at_any_write_leaves_all_or_nothing(trusting, command, fault):
    before = snapshot(trusting.root)
    trusting.surefoot(*command.split())
    after, outcomes = snapshot(trusting.root), set()
    trusting.surefoot("undo")
    for writes in itertools.count():
        argv = [sys.executable, "-c", FAULT, fault, str(writes), *command.split()]
        done = subprocess.run(argv, cwd=trusting.root, env=trusting.env, capture_output=True, text=True)
        if done.returncode == 0:
            break
        if fault == "kill":
            trusting.surefoot("status")
        else:
            assert "No space left" in done.stderr and "Traceback" not in done.stderr
        now = snapshot(trusting.root)
        assert now in (before, after)
        outcomes.add("all" if now == after else "nothing")
        if now == after:
            trusting.surefoot("undo")
    assert snapshot(trusting.root) == after
    assert outcomes == ({"all", "nothing"} if fault == "kill" else {"nothing"})


def test_disk_that_really_fills_leaves_nothing(garden):
    unshare, mount = shutil.which("unshare"), shutil.which("mount")
    if not (unshare and mount) or subprocess.run([unshare, "-rm", mount, "-t", "tmpfs", "x", garden.side]).returncode:
        pytest.skip("this system allows no private mount")
    script = f"""
        cp -r .planning "$TMPDIR/saved"; {mount} -t tmpfs -o size=256k x .planning; cp -r "$TMPDIR"/saved/* .planning
        cat /dev/zero > .planning/ballast; {shlex.join(garden.program)} phase remove 2
        rm .planning/ballast; cp -r .planning "$TMPDIR/left"
    """
    argv = [unshare, "-rm", "sh", "-c", script]
    done = subprocess.run(argv, cwd=garden.root, env=garden.env, capture_output=True, text=True)
    assert "No space left on device. Nothing was changed" in done.stderr
    assert snapshot(garden.side / "left") == snapshot(garden.side / "saved")


VARIANTS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "star-bullets": lambda text: text.replace("\n- ", "\n* ").encode(),
    "spaces": lambda text: text.replace("\n", "  \n").replace("# ", "#   ").replace("] ", "]  ").encode(),
    "case": lambda text: text.replace("Phase", "PHASE").replace("Decisions", "decisions").encode(),
}


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_other_forms_of_a_file_give_the_same_result_and_keep_their_form(trusting, variant):
    def outcome():
        for command in ("phase complete 1", "phase remove 2", "state decision Mulch", "config set mode yolo"):
            trusting.surefoot(*command.split())
        return [trusting.surefoot(name, "--json").out.lower() for name in ("status", "state", "requirements")]

    originals = {name: trusting.read(name) for name in FILES}
    clean = outcome()
    wanted = variant(trusting.read(".planning/REQUIREMENTS.md")).lower()
    shutil.rmtree(trusting.root / ".planning")
    trusting.write(CLAIM | {name: variant(text) for name, text in originals.items()})
    assert outcome() == clean
    assert (trusting.root / ".planning/REQUIREMENTS.md").read_bytes().lower() == wanted


@pytest.mark.parametrize(
    ("content", "told"),
    [(STATE.encode("utf-16-le"), "UTF-16"), ("é".encode("latin-1"), "UTF-8"), (b"x" * (LARGEST_DOCUMENT + 1), "4 MiB")],
    ids=["no-mark", "latin-1", "too-large"],
)
def test_unreadable_document_is_named_and_never_replaced(garden, content, told):
    garden.write({".planning/STATE.md": content})
    message = garden.refusal("state", "decision", "Mulch", expect=2)["message"]
    assert message.startswith(".planning/STATE.md") and told in message
    assert (garden.root / ".planning/STATE.md").read_bytes() == content


@pytest.mark.parametrize(
    "command",
    [
        "state decision Mulch",
        "capture todo Weed",
        "phase add x --id ../../../side/x",
        "workstream create ../../../side/x",
        "milestone complete ../../../side/x --force",
        "phase add x --ws ../../../side",
        "gsd-tools frontmatter set ../side/STATE.md --field a --value b",
        "gsd-tools frontmatter set .git/description --field a --value b",
    ],
)
def test_no_id_or_link_leads_a_write_outside_the_project(trusting, command):
    (trusting.root / ".planning/STATE.md").rename(trusting.side / "STATE.md")
    (trusting.root / ".planning/STATE.md").symlink_to(trusting.side / "STATE.md")
    (trusting.root / ".planning/todos").symlink_to(trusting.side)
    before = snapshot(trusting.root.parent)
    assert trusting.surefoot(*command.split(), expect=None).code in (1, 2)
    assert snapshot(trusting.root.parent) == before


def test_link_within_the_project_is_written_through(garden):
    (garden.root / ".planning/STATE.md").rename(garden.root / "STATE.md")
    (garden.root / ".planning/STATE.md").symlink_to("../STATE.md")
    garden.surefoot("state", "decision", "Mulch")
    assert "Mulch" in garden.read("STATE.md") and (garden.root / ".planning/STATE.md").is_symlink()


def test_user_may_edit_during_a_run_and_its_agent_may_not(garden):
    surefoot = shlex.join(garden.program)
    garden.agent(f"""
        env -u SUREFOOT_ROLE {surefoot} -C "$REPO" state decision Mulch
        env -u SUREFOOT_ROLE {surefoot} -C "$REPO" phase remove 2 2> "$SIDE/moved"
        {surefoot} -C "$REPO" config set workflow.require_evidence false 2> "$SIDE/refused"
        touch 01-01.txt
    """)
    garden.run()
    assert "Mulch" in (state := garden.read(".planning/STATE.md")) and "Phase: 2 of 3" in state
    assert "is running" in (garden.side / "moved").read_text()
    assert "agent's step" in (garden.side / "refused").read_text()


def test_killed_change_is_taken_back_if_a_file_that_it_had_yet_to_reach_was_edited(garden):
    before = snapshot(garden.root)
    for writes in itertools.count():
        argv = [sys.executable, "-c", FAULT, "kill", str(writes), "phase", "remove", "2"]
        subprocess.run(argv, cwd=garden.root, env=garden.env)
        if garden.read(".planning/ROADMAP.md") != ROADMAP:
            break
        garden.surefoot("status")
        garden.surefoot("undo", expect=None)
    garden.write({".planning/STATE.md": STATE + "mine\n"})
    garden.surefoot("status")
    assert snapshot(garden.root) == before | {".planning/STATE.md": (STATE + "mine\n").encode()}


def test_link_that_moves_goes_on_naming_its_file(garden):
    garden.write({"design.md": "See phases/03-harvest/03-01-PLAN.md\n"})
    (garden.root / ".planning/phases/03-harvest/03-CONTEXT.md").symlink_to("../../../design.md")
    garden.surefoot("phase", "remove", "2")
    garden.surefoot("workstream", "create", "orchard")
    link = ".planning/workstreams/default/phases/02-harvest/02-CONTEXT.md"
    assert garden.read(link) == garden.read("design.md") == "See phases/02-harvest/02-01-PLAN.md\n"
