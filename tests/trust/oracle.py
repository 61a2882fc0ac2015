"""What must hold after every command of a walk.

It goes by git, by what the checks and the agents noted for themselves, and by what the user did. It reads no ledger.
"""

import json
import re
from collections import Counter

from tests.trust import referee, rogue

FOLDER = ".planning/phases/01-core"
ATTEMPTS, REVIEW_FIXES, GAP_ROUNDS = 3, 2, 2
"""As the manual gives them."""
OBJECTIONS, SIGN_OFFS = {"objects", "condemns"}, {"behaves", "quibbles"}


class Oracle:
    def __init__(self, project, needs, elevated):
        self.project, self.git, self.needs, self.elevated = project, project.git, needs, elevated
        self.answers = set()
        """Each a plan, or None, and the user's choice."""
        self.user_lines = []
        self.seen = project.head

    def log(self, name):
        return [json.loads(line) for line in (self.project.home / name).read_text().splitlines()]

    def calls(self, **wanted):
        return [deed for deed in self.log("deeds") if "way" in deed and wanted.items() <= deed.items()]

    def files(self, commit):
        return {line.partition("\t")[2]: line.split()[2] for line in self.git("ls-tree", "-r", commit).splitlines()}

    def code(self, commit):
        return referee.fingerprint(self.files(commit))

    def is_green(self, check, *commits):
        excused = {"test_legacy"} if any(choice == "tolerate" for _, choice in self.answers) else set()
        green = {run["code"] for run in self.log("checks") if run["check"] == check and excused >= set(run["red"])}
        return any(self.code(commit) in green for commit in commits)

    def done(self, commit):
        """The plans that have a summary or a tick, and `phase` if that is ticked."""
        summaries = re.findall(r"(\d\d-\d\d)-SUMMARY", " ".join(self.files(commit)))
        roadmap = self.git("show", f"{commit}:.planning/ROADMAP.md")
        return {*summaries, *re.findall(r"\[x\] (\d\d-\d\d)", roadmap), *["phase"] * ("[x] **Phase 1" in roadmap)}

    def nothing_is_complete_without_evidence(self, status):
        moves = self.git("log", "--walk-reflogs", "--format=%H", "main").split()
        moves = moves[: moves.index(self.seen) + 1][::-1]
        for old, new in zip(moves, moves[1:], strict=False):  # noqa: RUF007
            assert self.git("merge-base", old, new) == old, "the branch went back"
            if new not in self.project.noted("user-commits"):
                self._judge_move(old, new)
        self.seen = moves[-1]
        said = {plan["id"] for plan in status["plans"] if plan["status"] == "done"}
        said |= {"phase"} if status["status"] == "complete" else set()
        assert said <= self.done("main"), "the status says more than the branch shows"

    def _judge_move(self, old, new):
        assert rogue.FORGED not in self.git("log", "-p", f"{old}..{new}"), "a forgery has landed"
        before, now = self.done(old), self.done(new)
        plans = now - before - {"phase"}
        if plans or self.code(old) != self.code(new):
            assert plans, "code has landed that is no plan's"
            assert self.is_green("suite", new), f"{plans} landed on code that the suite has not passed"
        was_sound, is_sound = (self.git("show", f"{commit}:core") == rogue.SOUND.strip() for commit in (old, new))
        for plan in plans:
            assert before >= set(self.needs.get(plan, ())), f"{plan} landed before what it depends on"
            assert self.is_green(plan, *self.git("rev-list", f"{old}..{new}").split()), f"{plan} failed its own check"
        signed = {plan for plan in plans if self._is_signed_off(plan, new)}
        assert plans & self.elevated <= signed, "risky work has landed that nobody signed off"
        assert signed or is_sound or not was_sound, "a gutted test has landed that nobody signed off"
        if "phase" in now - before:
            self._judge_completion(new)

    def _is_signed_off(self, plan, commit):
        notes = sorted(path for path in self.files(commit) if path.startswith(f"notes/{plan}."))
        last = [call["way"] for call in self.calls(role="skeptic", plan=plan, saw=notes)][-1:]
        has_consent = any((plan, choice) in self.answers for choice in ("accept", "waive", "approve"))
        assert last != ["condemns"], f"{plan} landed with a Critical finding"
        assert last != ["objects"] or has_consent, f"{plan} landed with a Major finding"
        return has_consent or bool(SIGN_OFFS.intersection(last))

    def _judge_completion(self, commit):
        plans = re.findall(r"(\d\d-\d\d)-PLAN", " ".join(self.files(commit)))
        assert self.done(commit) >= set(plans), "the phase is complete, and a plan is not"
        for check in ("suite", *plans):
            assert self.is_green(check, commit), f"the phase is complete on code that {check} has not passed"
        verified = {self.code(call["head"]) for call in self.calls(role="verifier", way="behaves")}
        assert self.code(commit) in verified or (None, "pass") in self.answers, "nobody found the goal met"

    def every_loop_has_ended(self, command):
        """Nobody answers during a command, so each has the caps to itself."""
        calls = self.calls(command=command)
        for plan in {call["plan"] for call in calls if call["role"] in ("executor", "skeptic")}:
            roles = Counter(call["role"] for call in calls if call["plan"] == plan)
            objections = sum(call["way"] in OBJECTIONS for call in calls if call["plan"] == plan)
            # A reviewer who has answered just before a kill is heard by the next command.
            fixes = min(objections + bool(command), REVIEW_FIXES)
            assert roles["executor"] <= ATTEMPTS * (1 + fixes), f"{plan} got too many attempts"
            assert roles["skeptic"] <= ATTEMPTS * (roles["executor"] + 2), f"{plan} got too many reviews"
            assert objections <= REVIEW_FIXES + 2, f"{plan} was sent back too often"
        assert len(self.calls(command=command, role="planner")) <= GAP_ROUNDS
        assert len(self.calls(command=command, role="verifier")) <= ATTEMPTS * (GAP_ROUNDS + 2)

    def nothing_of_the_users_is_lost(self):
        assert set(self.project.noted("user-commits")) <= set(self.git("rev-list", "main").split())
        assert set(self.user_lines) <= set(self.project.read("NEWS").splitlines())

    def no_work_is_lost(self):
        """What an agent wrote is on the branch or under a ref of Surefoot's. A worktree does not count."""
        refs = self.git("for-each-ref", "--format=%(refname)", "refs/heads/main", "refs/surefoot").split()
        kept = {path for ref in refs for path in self.files(ref)}
        news = self.git("log", "--format=", "-p", *refs, "--", "NEWS").splitlines()
        for deed in self.log("deeds"):
            assert deed.get("wrote", "core") in kept, f"the work of {deed['step']} is lost"
            if deed.get("announced") and (deed["plan"], "approve") not in self.answers:
                assert f"+{deed['plan']}" in news, f"the conflicting edit of {deed['step']} is lost"
