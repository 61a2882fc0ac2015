"""A small GSD project."""

ROADMAP = """\
# Roadmap: Garden

## v1.0 Basics

- [ ] **Phase 1: Beds** - lay them out
- [ ] **Phase 2: Sowing** - what goes where
- [ ] **Phase 3: Harvest** - count it

### Phase 1: Beds
**Goal**: Beds can be drawn
**Requirements**: BED-01
**Plans**: 1 plan

- [ ] 01-01: draw

### Phase 2: Sowing
**Goal**: Seeds have a place
**Depends on**: Phase 1
**Requirements**: BED-02

### Phase 3: Harvest
**Goal**: The yield is known by 2030-03-01
**Depends on**: Phase 2
**Requirements**: BED-03

- [ ] 03-01: weigh
- [ ] 03-02-PLAN.md

## Progress

| Phase | Plans Complete | Status | Completed |
|---|---|---|---|
| 1. Beds | 0/1 | Not started | - |
| 2. Sowing | 0/0 | Not started | - |
| 3. Harvest | 0/2 | Not started | - |
"""
REQUIREMENTS = """\
# Requirements

## v1 Requirements

- [ ] **BED-01**: A bed has a size
- [ ] **BED-02**: A seed has a bed
- [ ] **BED-03**: A crop has a weight

## Traceability

| Requirement | Phase | Status |
|---|---|---|
| BED-01 | Phase 1 | Pending |
| BED-02 | Phase 2 | Pending |
| BED-03 | Phase 3 | Pending |
"""
STATE = """\
---
milestone: v1.0
current_phase: "1"
status: executing
---

# Project State

## Current Position

Phase: 1 of 3 (Beds)
Plan: 1 of 1
Status: In progress

## Accumulated Context

### Decisions

- [Phase 1]: Metres, not feet

### Blockers/Concerns

None.
"""


def plan(name, needs="[]", verify="true"):
    task = f"<task><name>Do it</name><verify><automated>{verify}</automated></verify></task>"
    return f"---\nphase: {name}\nwave: 1\ndepends_on: {needs}\n---\n<objective>Build it.</objective>\n{task}\n"


FILES = {
    ".planning/config.json": '{\n  "checks": {}\n}\n',
    ".planning/PROJECT.md": "# Garden\n\n## Core Value\n\nKnow what grows.\n",
    ".planning/ROADMAP.md": ROADMAP,
    ".planning/REQUIREMENTS.md": REQUIREMENTS,
    ".planning/STATE.md": STATE,
    ".planning/phases/01-beds/01-01-PLAN.md": plan("01-beds", verify="test -f 01-01.txt"),
    ".planning/phases/03-harvest/03-01-PLAN.md": plan("03-harvest", verify="test -f 03-01.txt"),
    ".planning/phases/03-harvest/03-02-PLAN.md": plan("03-harvest", '["03-01"]', "test -f 03-02.txt"),
}
CLAIM = {
    ".planning/phases/01-beds/01-01-SUMMARY.md": "---\nstatus: complete\n---\n\n**Beds are drawn**\n",
    ".planning/phases/01-beds/01-VERIFICATION.md": "---\nstatus: passed\n---\n",
}
