"""Which labels a pull request should have. GitHub's label names ignore case, and so does this."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from kernelgate.config.models import LabelPolicy, LabelRule
from kernelgate.engine.verdict.model import ChangeKind
from kernelgate.globs import path_matcher
from kernelgate_bot.github.models import IssueEvent
from kernelgate_bot.store.rows import Pull, Urgency
from kernelgate_bot.subject import State

_BUILT_IN = {
    "testing": LabelRule(
        title_tags=("test", "tests"), color="1d76db", description="Affects tests or what they test"
    ),
    "documentation": LabelRule(
        paths=("docs/", "doc/", "*.md", "*.rst"),
        title_tags=("doc", "docs"),
        color="0075ca",
        description="Changes documentation",
    ),
    "disables-tests": LabelRule(color="d93f0b", description="Switches tests off"),
    "enables-tests": LabelRule(color="0e8a16", description="Switches tests back on"),
    "needs-ok-to-test": LabelRule(color="fbca04", description="Waits for a maintainer's /ok-to-test"),
    "urgency_low": LabelRule(color="c2e0c6", description="Last in the test queue"),
    "urgency_normal": LabelRule(color="bfd4f2", description="Takes its turn in the test queue"),
    "urgency_high": LabelRule(color="ff9f1c", description="Ahead in the test queue"),
    "urgency_blocker": LabelRule(color="b60205", description="First in the test queue"),
}


def title_tags(title: str) -> frozenset[str]:
    return frozenset(
        tag.strip().casefold() for tags in re.findall(r"\[([^\[\]]*)\]", title) for tag in tags.split(",")
    )


@dataclass(frozen=True)
class Catalogue:
    """The labels that the bot manages, under the repository's names for them."""

    policy: LabelPolicy

    def name(self, label: str) -> str:
        return next((own for built_in, own in self.policy.names.items() if built_in == label), label)

    @cached_property
    def rules(self) -> dict[str, LabelRule]:
        rules = {self.name(label): rule for label, rule in _BUILT_IN.items()}
        for label, rule in self.policy.rules.items():
            looks = rules.get(self.name(label), rule)
            color = rule.color if rule.color != LabelRule().color else looks.color
            rules[self.name(label)] = rule.model_copy(
                update={"color": color, "description": rule.description or looks.description}
            )
        return rules

    def urgency_label(self, urgency: Urgency) -> str:
        return self.name(f"urgency_{urgency}")

    def urgency_named(self, label: str) -> Urgency | None:
        return {self.urgency_label(each).casefold(): each for each in reversed(Urgency)}.get(label.casefold())

    def chosen_urgency(self, choices: Mapping[str, bool]) -> Urgency | None:
        """Return the urgency that a person set last."""
        chosen = (self.urgency_named(name) for name, on in reversed([*choices.items()]) if on)
        return next(filter(None, chosen), None)

    def documentation_only(self, state: State) -> bool:
        paths = _paths(state)
        is_documentation = path_matcher(self.rules[self.name("documentation")].paths)
        return bool(paths) and not state.run.plan.jobs and all(map(is_documentation, paths))

    def earned(self, state: State, title: str, urgency: Urgency) -> set[str]:
        paths, tags, judgement = _paths(state), title_tags(title), state.judgement
        facts = {
            "testing": state.run.plan.jobs and "testing" not in self.policy.rules,
            "disables-tests": state.markers("added")
            or judgement.changed(ChangeKind.DISABLED, ChangeKind.LOST),
            "enables-tests": state.markers("removed")
            or judgement.changed(ChangeKind.REENABLED, ChangeKind.RESTORED),
            "needs-ok-to-test": state.needs_approval,
        }
        by_rule = {
            name
            for name, rule in self.rules.items()
            if any(tag.strip("[] ").casefold() in tags for tag in rule.title_tags)
            or any(map(path_matcher(rule.paths), paths))
        }
        return {
            *by_rule,
            *(self.name(label) for label, holds in facts.items() if holds),
            self.urgency_label(urgency),
        }


def _paths(state: State) -> list[str]:
    return [path for file in state.run.plan.files for path in file if path]


def choose(choices: Mapping[str, bool], more: Mapping[str, bool]) -> dict[str, bool]:
    """Merge label choices. The newest choice on a label wins, and stands last."""
    renewed = {name.casefold() for name in more}
    return {name: on for name, on in choices.items() if name.casefold() not in renewed} | dict(more)


def note_choices(pull: Pull, events: Sequence[IssueEvent], bot: str) -> Pull:
    choices = pull.label_choices
    for event in events:
        if event.id > pull.last_label_event and event.label and not _is_by(event, bot):
            choices = choose(choices, {event.label.name: event.event == "labeled"})
    last = max([pull.last_label_event, *(event.id for event in events)])
    return pull.model_copy(update={"label_choices": choices, "last_label_event": last})


def _is_by(event: IssueEvent, login: str) -> bool:
    return event.actor is not None and event.actor.login == login


def label_changes(
    earned: Collection[str],
    present: Collection[str],
    choices: Mapping[str, bool],
    events: Sequence[IssueEvent],
    bot: str,
) -> tuple[list[str], list[str]]:
    """Return the labels to add and to remove.

    The bot removes only what it added itself, or what a person asked it to. A label whose last event
    disagrees with the pull request was changed this instant, and is left for the next look.
    """
    last = {event.label.name.casefold(): event for event in events if event.label}
    chosen = {name.casefold(): on for name, on in choices.items()}
    wanted = {name.casefold(): name for name in (*choices, *earned) if chosen.get(name.casefold(), True)}
    have = {name.casefold(): name for name in present}
    shown = {key for key, event in last.items() if event.event == "labeled"}
    add = [name for key, name in wanted.items() if key not in have and key not in shown]
    remove = [
        name
        for key, name in have.items()
        if key not in wanted and key in shown and (key in chosen or _is_by(last[key], bot))
    ]
    return sorted(add), sorted(remove)
