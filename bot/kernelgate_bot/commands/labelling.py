"""/label, /unlabel and /urgency"""

from functools import partial

from kernelgate_bot.commands.base import Command, Effect, Invocation, Refusal, one_of, pick
from kernelgate_bot.github.repository import Access
from kernelgate_bot.publish.labels import Catalogue
from kernelgate_bot.store.rows import Urgency


def _only(catalogue: Catalogue, urgency: Urgency) -> dict[str, bool]:
    return {catalogue.urgency_label(each): each is urgency for each in Urgency}


def _set(call: Invocation, *, on: bool) -> Effect:
    policy = call.state.run.config.labels
    catalogue = Catalogue(policy)
    if call.access >= Access.WRITE:
        valid = [*call.repository_labels, *policy.author_may_set, *catalogue.rules]
    else:
        valid = [name for name in policy.author_may_set if not catalogue.urgency_named(name)]
    by_key = {name.casefold(): name for name in valid}
    typed = [
        " ".join(part.split()).strip("\"'") for part in call.command.arguments.split(",") if part.strip()
    ]
    if not typed:
        raise Refusal(f"Name a label. Valid: {one_of(by_key.values()) or 'none'}.")
    choices: dict[str, bool] = {}
    for part in typed:
        several = part.casefold() not in by_key and all(word.casefold() in by_key for word in part.split())
        for word in part.split() if several else [part]:
            name = pick("label for you to set", word, list(by_key.values()))
            urgency = catalogue.urgency_named(name)
            choices |= _only(catalogue, urgency) if on and urgency else {name: on}
    return Effect(labels=choices)


def _urgency(call: Invocation) -> Effect:
    catalogue = Catalogue(call.state.run.config.labels)
    typed = call.command.arguments
    return Effect(
        labels=_only(
            catalogue, catalogue.urgency_named(typed) or Urgency(pick("level", typed, list(Urgency)))
        )
    )


LABEL = Command(
    "label",
    "testing",
    "Add labels, separated by commas. Authors may set those in `labels.author_may_set`.",
    partial(_set, on=True),
    author_may=True,
    reads_labels=True,
)
UNLABEL = Command(
    "unlabel",
    "testing",
    "Remove labels, for good.",
    partial(_set, on=False),
    author_may=True,
    reads_labels=True,
)
URGENCY = Command("urgency", "high", f"Set the place in the queue: {one_of(Urgency)}.", _urgency)
