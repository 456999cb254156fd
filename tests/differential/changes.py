"""The kinds of change. A name only labels the counts: the plain tool says what a change really does."""

from dataclasses import replace
from typing import NamedTuple

from tests.differential.project import Project, new_check


class Commits(NamedTuple):
    base: Project
    head: Project
    tip: Project | None = None
    """What the base branch has become meanwhile."""


def with_known_failure(project):
    return project.with_unit(project.units[0].name, wrong_cases=1)


def _adding(project, random, name="more", **fields):
    check = new_check(name, random.choice(project.units[1:]), **fields)
    return replace(project, checks=(*project.checks, check))


def wrong_code(base, random):
    return Commits(base, base.with_unit(random.choice(base.units[1:]).name, wrong_cases=random.randint(1, 3)))


def _spoiling(name):
    def spoil(base, random):
        if not base.reads(name):
            base = base.with_check(base.checks[1].label, inputs=(*base.checks[1].inputs, name))
        return Commits(base, replace(base, spoilt=name))

    return spoil


def worse_failure(base, random):
    base = with_known_failure(base)
    return Commits(base, base.with_unit(base.units[0].name, wrong_cases=random.randint(2, 3)))


def different_failure(base, random):
    base = with_known_failure(base)
    return Commits(
        base, base.with_unit(base.units[0].name, **random.choice([{"error": 7}, {"crashes": True}]))
    )


def library_leaks_state(base, random):
    return Commits(base, replace(base, cleans_up=False))


def one_test_leaks_state(base, random):
    return Commits(base, base.with_check(random.choice(base.checks[:-1]).label, leaks=True))


def cold_cache(base, random):
    return Commits(base, replace(base, wrong_when_cold=True))


def lost_test(base, random):
    return Commits(base, replace(base, feature="extras"))


def misspelt_requirement(base, random):
    return Commits(base, base.with_check(base.checks[-1].label, needs="extar"))


def shadowed_test(base, random):
    older = random.choice(base.checks[1:-1])
    return Commits(base, _adding(base, random, file=older.file).with_check("check_more", name=older.name))


def unregistered_test(base, random):
    return Commits(base, _adding(base, random, registered=False))


def clash_with_tip(base, random):
    """Change a unit along with its test, while the base branch gains a test of the old values."""
    tip = _adding(base, random)
    added = tip.checks[-1]
    head = base.with_unit(added.unit, factor=added.factor + 1)
    return Commits(base, head.with_check(f"check_{added.unit}", factor=added.factor + 1), tip)


def comment(base, random):
    heads = [
        base.with_unit(random.choice(base.units).name, comment="Multiplies."),
        base.with_check(random.choice(base.checks).label, comment="Tries 1, 2 and 3."),
        replace(base, readme="A small sample."),
    ]
    return Commits(base, random.choice(heads))


def refactor(base, random):
    return Commits(base, base.with_unit(random.choice(base.units).name, refactored=True))


def refactor_behind_tip(base, random):
    return refactor(base, random)._replace(tip=_adding(base, random))


def added_test(base, random):
    return Commits(base, _adding(base, random))


def deleted_test(base, random):
    gone = random.choice(base.checks)
    return Commits(base, replace(base, checks=tuple(check for check in base.checks if check != gone)))


def renamed_test(base, random):
    check = random.choice(base.checks[1:])
    return Commits(base, base.with_check(check.label, name=f"{check.name}_values"))


def disabled_test(base, random):
    return Commits(base, base.with_check(random.choice(base.checks).label, disabled=True))


KINDS = {
    "wrong code": wrong_code,
    "comment": comment,
    "wrong data": _spoiling("data"),
    "worse failure": worse_failure,
    "deleted test": deleted_test,
    "wrong header": _spoiling("header"),
    "wrong build input": _spoiling("table"),
    "refactor": refactor,
    "cold cache": cold_cache,
    "misspelt requirement": misspelt_requirement,
    "disabled test": disabled_test,
    "wrong lock file": _spoiling("lock"),
    "library leaks state": library_leaks_state,
    "renamed test": renamed_test,
    "lost test": lost_test,
    "clash with tip": clash_with_tip,
    "different failure": different_failure,
    "added test": added_test,
    "refactor behind tip": refactor_behind_tip,
    "unregistered test": unregistered_test,
    "shadowed test": shadowed_test,
    "one test leaks state": one_test_leaks_state,
}


def kinds_for(suite):
    """List the kinds that a suite type can express. A shell script has no marker that disables a test."""
    lacking = {"shadowed test": suite != "pytest", "disabled test": suite == "command"}
    return [kind for kind in KINDS if not lacking.get(kind)]
