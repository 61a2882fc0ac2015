"""The names that GSD's branch templates give."""

import re

from surefoot.base.text import slug
from surefoot.planning import ids
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project, name_of_folder


def by_strategy(project: Project, phase: Phase | None) -> str | None:
    strategy, milestone = project.config["git.branching_strategy"], project.milestone
    if strategy == "phase" and phase:
        return of_phase(project, phase)
    if strategy == "milestone" and milestone:
        return _filled(project, "milestone", milestone=milestone.version, slug=slug(milestone.name))
    return None


def of_phase(project: Project, phase: Phase) -> str:
    name = name_of_folder(phase.folder)[1] if phase.folder else phase.name
    return _filled(project, "phase", phase=ids.padded(phase.id), slug=slug(name))


def of_task(project: Project, number: str, task: str) -> str | None:
    is_set = project.config["git.quick_branch_template"]
    return _filled(project, "quick", num=number, quick=number, slug=slug(task, 40)) if is_set else None


def _filled(project: Project, kind: str, /, **words: str) -> str:
    words["project"] = str(project.config["project_code"] or "")
    template = str(project.config[f"git.{kind}_branch_template"])
    return re.sub(r"\{(\w+)\}", lambda word: words.get(word[1], word[0]) or kind, template)
