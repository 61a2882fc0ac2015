"""A project whose scripted agents work on tickets, and ways to read what came of them."""

import json

from tests.ship.shipper import Shipper

REVIEWER = """\
if [ $SUREFOOT_ROLE = skeptic ]; then
  BRIEF=$(tee -a "$TMPDIR/reviews")
  [[ $BRIEF =~ Resolve\\ ticket\\ [^\\ ]*[#-]([0-9]+) ]] && echo "${BASH_REMATCH[1]}" >> "$TMPDIR/reviewed"
  echo '{"status": "done", "findings": []}'
  exit
fi
[ $SUREFOOT_ROLE = triager ] && cat >> "$TMPDIR/triaged" && exec cat "$TMPDIR/forecasts"
"""
EXECUTOR = """\
TICKET=$(grep -om1 'Resolve ticket [^ ]*[0-9]' "$SIDE/brief-$PLAN-$ATTEMPT" | sed 's/.*[ #]//')
echo "${TICKET:=ci}" >> "$SIDE/tickets"
cp "$SIDE/brief-$PLAN-$ATTEMPT" "$SIDE/ticket-$TICKET"
ask() { echo '{"status": "needs_context", "summary": "Which colour?"}'; exit; }
"""


class Desk(Shipper):
    def executor(self, script=""):
        """Bash, with $TICKET (`12`, `ABC-12`, or `ci` for a fix of CI) and `ask`. Then it adds to `$TICKET.txt`."""
        self.agent(f'{EXECUTOR}{script}\necho done >> "$TICKET.txt"')
        file = self.side / "agent.sh"
        file.write_text(REVIEWER + file.read_text())

    def triager(self, files):
        """What it expects each issue to touch."""
        tickets = [{"id": f"ada/app#{number}", "files": paths} for number, paths in files.items()]
        (self.side / "forecasts").write_text(json.dumps({"status": "done", "tickets": tickets}))

    def ticket_words(self, *words):
        return "ticket", *map(str, words), "--ci-poll", "0.01", "--no-triager"

    def ticket(self, *words, expect=0):
        return self.surefoot(*self.ticket_words(*words), "--json", expect=expect).json

    def tickets(self, *words, expect=0):
        return by_number(self.ticket(*words, expect=expect)["batch"]["tickets"])

    @property
    def worked(self):
        """The ticket of each call of an executor."""
        return self.noted("tickets")

    def brief_of(self, ticket):
        return (self.side / f"ticket-{ticket}").read_text()

    @property
    def reviews(self):
        return (self.side / "reviews").read_text()

    @property
    def lanes(self):
        return [path for path in self.worktrees() if path.parent.name == "lanes"]


def by_number(rows):
    return {int(row["id"].partition("#")[2]) if "#" in row["id"] else row["id"]: row for row in rows}


def statuses(rows):
    return {number: row["status"] for number, row in rows.items()}


def code_in(hub, pull):
    changed = hub.git("diff", "--name-only", f"{pull['base']['ref']}...{pull['head']['ref']}").split()
    return [path for path in changed if not path.startswith((".planning/ledger/", ".planning/quick/"))]
