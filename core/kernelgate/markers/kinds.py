"""Telling a disable from a capability guard, by what its author wrote."""

import re
from typing import NamedTuple

from kernelgate.markers.model import Kind
from kernelgate.markers.references import awaited_versions, blockers_in
from kernelgate.markers.source import Comment, Source, squeezed

_FAULT = re.compile(
    r"""\b(?:bug(?:s|gy|ged)?|broken?|breaks|crash\w*|hang(?:s|ing)?|flac?k\w+|sporadic\w*|intermittent\w*
    |(?<!n't\ )(?<!not\ )fail(?:s|ed|ing|ures?)?
        (?!\ test\b|\ to\ (?:import|load|find|create|get|init|open|alloc|query))
    |unstable|unreliabl\w+|seg\ ?fault\w*|segmentation|sig(?:segv|abrt)|aborts?|deadlock\w*|time[sd]?\ ?outs?
    |wrong\w*|incorrect\w*|mismatch\w*|inaccura\w+|regressed|(?:a|performance|perf)\ regression|miscompil\w+
    |leak(?:s|ing)?|race|corrupt\w*|freez\w+|stuck|spurious\w*|misbehav\w+|unexpected\w*|investigat\w+
    |fix\ ?me\w*|illegal\ (?:memory|instruction)|not\ (?:properly|correctly)|in\ progress
    |fix(?:es|ing)?|fixed(?![ -](?!(?:in|by|on|for|with|and|upstream|see)\b)[a-z])
    |temporarily|temporary\ (?:skip|disabl)\w*|(?<!supported\ )(?<!added\ )(?<!available\ )until
    |work\ ?around|re-?enabled?|enable\ (?:\w+\ ){0,4}(?:when|once|after|back)|issues?|known\ to
    |discrepanc\w+|non-?determinis\w+|instabilit\w+|known\ problems?|problems?\ (?:with|in)|problematic
    |(?:not|\w+n't|never)\ (?:\w+\ )?(?:work(?:ing)?|pass(?:ing)?|compile|converge|finish|accurate|precise)
    |(?:compil\w+|internal|runtime|numerical|precision|accuracy|assertion|link\w*|build|large)\ errors?
    |(?:caus\w+|gives|produces|hits?|triggers)\ (?:\S+\ ){0,3}(?:errors?|assert\w*|nans?)|errors?\ out)\b""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(
    r"\b(?:todo|yet|wip|for now|unimplemented|not implemented|disabl(?:e|ing)"
    r"|(?:^|tests? (?:is |are )?)disabled|(?<!is )(?<!are )disabled (?:on|for|due|because|since|as))\b"
)
_TODO = re.compile(r"\btodo\b")
_PROMISE = re.compile(r"\b(?:todo|fixme).{0,80}\b(?:(?:re-?)?enable|remove|(?:un)?skip|xfail|once)\b")
_CAPABILITY = re.compile(
    r"""\b(?:(?:un)?support\w*|requir\w+|needs?|needed|only|(?:un)?availab\w+|installed|missing|lack\w*
    |(?:in)?compatible|(?:in)?applicable|capab\w+|enough|insufficient|at\ least|must\ be|invalid|n/a
    |too\ (?:old|small|few|large|big|low)|no\ \w+|without|specific
    |(?:introduced|added|new|removed|deprecated)\ in
    |not\ (?:found|present|enabled|built|defined|allowed|valid|relevant|meant|exposed?|set)
    |(?:not|\w+n't)\ (?:have|exist|apply)|duplicated?\ tests?|redundant|irrelevant)\b""",
    re.VERBOSE,
)
_CAUGHT = re.compile(r"\b(?:except|catch)\b")
_NEGATED = re.compile(r"\bnot \(?[\w.]+")
_SIMULATOR = re.compile(r"simulat|cudasim|\bsim\b|interpreter")
_DELIBERATE = re.compile(r"\b(?:by design|on purpose|intentional(?:ly)?|deliberate(?:ly)?|won'?t ?fix)\b")
_CITATION = re.compile(
    r"""\b(?:reproduc(?:es|er|ing|tion)|repro|regression\ (?:test|check|for|from)|non-regression
    |copyright|spdx|(?:adapted|taken|ported|copied)\ from|used\ to\ (?:fail|crash|hang))\b
    |^\W*(?:reproduce|based\ on|originally|verif(?:y|ies)|make\ sure|ensures?
        |(?:this\ |a\ )?(?:tests?|checks?|test\ ?case)\ (?:for|from|that|the\ fix|checks|verifies))\b""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_ABOUT_THE_MARKER = re.compile(r"\b(?:skip|disabl|xfail|re-?enable|until\b|fails\b|failing\b)", re.IGNORECASE)
_SENTENCE = re.compile(r"\n|(?<=[.!?])\s+(?!(?:[Ss]ee:? )?\(?(?:http|#\d))")
_URL = re.compile(r"https?://\S+")
_READ_CHARACTERS = 4000


class Judgement(NamedTuple):
    kind: Kind
    blockers: tuple[str, ...]
    reason: str


def judge(
    source: Source,
    default: Kind,
    *,
    said: str = "",
    nearby: str = "",
    condition: str = "",
    certain: bool = False,
) -> Judgement:
    """Weigh a marker's own words (`said`) and the comment before it (`nearby`), which may be about the test.

    `default` holds when neither gives a sign. A `certain` form is a disable whatever they say.
    """
    said, nearby = _uncited(said), _uncited(nearby)
    reason = squeezed(f"{said} {nearby}")
    own, near = blockers_in(said, source), blockers_in(nearby, source)
    if certain:
        kind = Kind.DISABLED
    elif own:
        kind = Kind.INTENDED if _DELIBERATE.search(_words(said)) else Kind.DISABLED
    else:
        kind = _kind(_words(said), _words(nearby), _words(condition), bool(near), default)
    if kind is not Kind.DISABLED:
        return Judgement(kind, (), reason)
    return Judgement(kind, blockers_in(f"{said}\n{nearby}", source) or awaited_versions(condition), reason)


def own_comment(comment: Comment, source: Source) -> Comment:
    """The comment if it explains a marker, and so goes with it; nothing if it describes the test."""
    if not comment.text:
        return comment
    words = _words(comment.text)
    explains = any(sign.search(words) for sign in (_FAULT, _UNFINISHED, _CAPABILITY)) or "skip" in words
    if not (explains or blockers_in(comment.text, source)):
        return Comment()
    # Where it also describes the test, it is read but stays.
    return Comment(comment.text) if _CITATION.search(comment.text) else comment


def reports_fault(text: str, source: Source) -> bool:
    """Whether prose says that something is off until it is mended."""
    text = _uncited(text)
    words = _words(text)
    return bool(_FAULT.search(words) or _UNFINISHED.search(words) or blockers_in(text, source))


def _kind(said: str, nearby: str, condition: str, tracked: bool, default: Kind) -> Kind:
    if _CAUGHT.search(condition):
        # "Creating a queue failed" tells of what was caught: the machine has no such device.
        said = re.sub(r"\bfail\w*", "", said)
    both = f"{said}\n{nearby}"
    if _DELIBERATE.search(both):
        return Kind.INTENDED
    if _SIMULATOR.search(f"{said} {_NEGATED.sub('', condition)}") and not tracked:
        return Kind.GUARD
    if _FAULT.search(said):
        return Kind.DISABLED
    if _CAPABILITY.search(said):
        # The comment above a guard is often about the test, so it counts only if it speaks of the marker.
        pending = tracked and (_UNFINISHED.search(said) or _FAULT.search(nearby) or "skip" in nearby)
        return Kind.DISABLED if pending or _TODO.search(said) or _PROMISE.search(nearby) else Kind.GUARD
    if tracked or _FAULT.search(nearby) or _UNFINISHED.search(both):
        return Kind.DISABLED
    return Kind.GUARD if _CAPABILITY.search(nearby) else default


def _uncited(text: str) -> str:
    """Without the sentences that say what the test is about."""
    text = text[:_READ_CHARACTERS]
    if not text.strip():
        return ""
    kept = (
        part for part in _SENTENCE.split(text) if not _CITATION.search(part) or _ABOUT_THE_MARKER.search(part)
    )
    return "\n".join(kept)


def _words(text: str) -> str:
    return _URL.sub(" ", text[:_READ_CHARACTERS]).lower()
