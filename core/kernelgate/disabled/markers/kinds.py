"""Telling a disable from a capability guard, by what its author wrote."""

import re
from typing import NamedTuple

from kernelgate.disabled.markers.references import awaited_versions, blockers_in
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Kind, Marker
from kernelgate.syntax.source import Comment, squeezed

_FAULT = re.compile(
    r"""\b(?:bug(?:s|gy|ged)?|broken?|breaks|crash\w*|hang(?:s|ing)?|flac?k\w+|sporadic\w*|intermittent\w*
    |(?<!n't\ )(?<!not\ )fail(?:s|ed|ing|ures?)?
        (?!\ test\b|\ to\ (?:import|load|find|create|get|init|open|alloc|query))
    |unstable|unreliabl\w+|seg\ ?fault\w*|segmentation|sig(?:segv|abrt)|deadlock\w*|stalls?|ice|defects?
    |wrong\w*|incorrect\w*|inaccura\w+|regressed|(?:a|performance|perf)\ regression|miscompil\w+
    |corrupt\w*|freez\w+|stuck|spurious\w*|misbehav\w+|investigat\w+|triage|revisit|to\ debug|infinite\ loop
    |fix\ ?me\w*|illegal\ (?:memory|instruction)|not\ (?:properly|correctly)|in\ progress
    |fix(?:es|ing)?|fixed(?![ -](?!(?:in|by|on|for|with|and|upstream|see)\b)[a-z])
    |temporarily|temporary\ (?:skip|disabl)\w*|(?<!supported\ )(?<!added\ )(?<!available\ )until
    |work\ ?around|re-?enabled?|enable\ (?:\w+\ ){0,4}(?:when|once|after|back)|issues?|known\ to
    |(?:returned|result|output)\w*\ (?:\w+\ ){0,4}(?:not|\w+n't)
        \ (?:have\ )?the\ (?:same|expected|right|correct)
    |should\ (?:pass|work)|discrepanc\w+|instabilit\w+|known\ problems?|problems?\ (?:with|in)|problematic
    |(?:not|\w+n't|never)\ (?:\w+\ )?(?:work(?:ing)?|pass(?:ing)?|compile|converge|finish|accurate|precise
        |stable|correct)(?!\ (?:without|unless)\b)
    |(?:compil\w+|internal|runtime|numerical|precision|accuracy|assertion|link\w*|build|large)\ errors?
    |(?:numerical|precision|accuracy)\ (?:differences?|loss|drop)
    |(?:caus\w+|gives|produces|generates|yields|results\ in|hits?|triggers)\ (?:\S+\ ){0,3}
        (?:errors?|assert\w*|nans?|infs?)|errors?\ out)\b""",
    re.VERBOSE,
)
# These also name what a test is about, so words of a capability outweigh them.
_SYMPTOM = re.compile(
    r"""\b(?:aborts?|time[sd]?\ ?outs?|mismatch\w*|leak(?:s|ing)?|race|unexpected\w*|non-?determinis\w+
    |inconsisten\w+|diverg\w+|tolerances?|numerics|throws|too\ slow|ooms
    |(?:not|\w+n't)\ match|device[\ _-](?:lost|loss|removal|removed)
    |blocked|pending|awaiting|waiting\ (?:for|on))\b|error:|\b(?!import|modulenotfound)[a-z]+error\b""",
    re.VERBOSE,
)
# In a comment these are too common to mean anything, and so they are beside words of what cannot be done.
_SYMPTOM_IN_REASON = re.compile(r"(?<!import )\berror\b|\bslow (?:on|with|under)\b")
_CANNOT = re.compile(r"\b(?:can ?not|can't|unable to|(?:not |im)possible to)\b")
_UNFINISHED = re.compile(
    r"\b(?:todo|yet|wip|for now|unimplemented|not implemented|disabl(?:e|ing)"
    r"|(?:^|tests? (?:is |are )?)disabled|(?<!is )(?<!are )disabled (?:on|for|due|because|since|as))\b"
)
_FOR_NOW = re.compile(r"\b(?:yet|currently|for now)\b")
_YET = re.compile(r"\byet\b")
_TODO = re.compile(r"\btodo\b")
_PROMISE = re.compile(r"\b(?:todo|fixme).{0,80}\b(?:(?:re-?)?enable|remove|(?:un)?skip|xfail|once)\b")
_CAPABILITY = re.compile(
    r"""\b(?:(?:un)?support\w*|requir\w+|needs?(?!\ to\b)|(?<!if\ )needed|(?:un)?availab\w+|installed|lack\w*
    |(?:in)?applicable|capab\w+|enough|insufficient|at\ least|n/a|too\ (?:old|small|few|large|big|low)
    |no\ \S+\ (?:found|detected|devices?)|(?:introduced|added|new|removed|deprecated)\ in
    |not\ (?:found|present|enabled|built|defined|allowed|valid|relevant|meant|exposed?|set)
    |(?:not|\w+n't)\ (?:have|exist|apply|work\ (?:without|unless))
    |duplicated?\ tests?|redundant|irrelevant)\b""",
    re.VERBOSE,
)
# These fit a fault's description as well, so they do not count where a failure is expected.
_LIMIT = re.compile(
    r"\b(?:only|missing|(?:in)?compatible|must be|invalid|no \w+|without|specific|needs? to)\b"
)
_ASKS_FOR_CAPABILITY = re.compile(
    r"(?:\bnot |!) ?\(?[\w.:>-]{0,80}(?:support|availab|installed|enabled|(?<![a-z])(?:has|have)_)"
    r"|unavailable|(?:device_?count|num_?(?:gpu|device)s|world_size)\W{0,4}<"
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
_ABOUT_THE_TEST = re.compile(r"\btest", re.IGNORECASE)
_ABOUT_THE_MARKER = re.compile(r"\b(?:skip|disabl|xfail|re-?enable|until\b|fails\b|failing\b)", re.IGNORECASE)
_SENTENCE = re.compile(r"\n|(?<=[.!?])\s+(?!(?:[Ss]ee:? )?\(?(?:http|#\d))")
_LABEL = re.compile(r"\b(?:todo|fix ?me|xxx|note|see|also|issues?|pr|gh)\b(?:\([^()]*\))?|\S*\d\S*")
_CHORE = re.compile(
    r"\W*(?:merge|move|rename|refactor|split|clean|simplify|consolidate|combine|deduplicate|unify|rewrite"
    r"|document|parametri[sz]e|extend|expand|more|add (?:more|a|some|tests?))\b"
)
_ASKS_FOR_SOMETHING = re.compile(r"not\b|!|except\b|.* is none$")
_SWITCH = re.compile(r"skip|disabl|xfail|enabl|remove|guard|\bonce\b")
_FOR_A_CHECKER = re.compile(r"pyre-(?:fixme|ignore).*")
_URL = re.compile(r"https?://\S+")
_READ_CHARACTERS = 4000


class Classification(NamedTuple):
    kind: Kind
    blockers: tuple[str, ...]
    reason: str


def classify(
    source: ScannedFile,
    default: Kind,
    *,
    said: str = "",
    nearby: str = "",
    condition: str = "",
    certain: bool = False,
    expects_failure: bool = False,
) -> Classification:
    """Classify a marker by its own words (`said`) and the comment before it (`nearby`).

    `default` holds when neither gives a sign. A `certain` form is a disable whatever they say.
    A marker that `expects_failure` needs plainer words than a skip to be a guard.
    """
    said, nearby = _uncited(said), _uncited(nearby)
    reason = squeezed(f"{said} {nearby}")
    own, near = blockers_in(said, source), blockers_in(nearby, source)
    if own and _ABOUT_THE_TEST.search(nearby) and not _ABOUT_THE_MARKER.search(nearby):
        nearby = ""
    if nearby and not certain and default is Kind.GUARD and _is_unrelated(nearby, said, condition):
        nearby, near, reason = "", (), squeezed(said)
    if certain:
        kind = Kind.DISABLED
    elif own:
        kind = Kind.INTENDED if _DELIBERATE.search(_words(said)) else Kind.DISABLED
    else:
        kind = _kind(_words(said), _words(nearby), _words(condition), bool(near), default, expects_failure)
    if kind is not Kind.DISABLED:
        return Classification(kind, (), reason)
    return Classification(
        kind, blockers_in(f"{said}\n{nearby}", source) or awaited_versions(condition), reason
    )


def classify_disable(source: ScannedFile, said: str) -> Classification:
    """Read the blockers and the reason of a marker that is a disable whatever its words say."""
    return classify(source, Kind.DISABLED, said=said, certain=True)


def classify_commented(source: ScannedFile, said: str) -> Classification:
    """Classify commented-out code, which is a disable unless it is said to be off on purpose."""
    found = classify_disable(source, said)
    return Classification(Kind.INTENDED, (), found.reason) if _DELIBERATE.search(_words(said)) else found


def is_unexplained(marker: Marker) -> bool:
    """Return whether a marker's words neither name a capability nor say that it is deliberate."""
    words = _words(marker.reason)
    return not any(sign.search(words) for sign in (_CAPABILITY, _LIMIT, _DELIBERATE, _SIMULATOR))


def own_comment(comment: Comment, source: ScannedFile) -> Comment:
    """Return a comment if it explains a marker, and an empty one if it only describes the test."""
    if not comment.text:
        return comment
    words = _words(comment.text)
    signs = (_FAULT, _SYMPTOM, _UNFINISHED, _CAPABILITY, _LIMIT)
    explains = "skip" in words or any(sign.search(words) for sign in signs)
    if not (explains or blockers_in(comment.text, source)):
        return Comment()
    # Where it also describes the test, it is read but stays.
    return Comment(comment.text) if _CITATION.search(comment.text) else comment


def reports_fault(text: str, source: ScannedFile) -> bool:
    """Return whether prose says that something is off until it is fixed."""
    text = _uncited(text)
    words = _words(text)
    signs = (_FAULT, _SYMPTOM, _UNFINISHED)
    return any(sign.search(words) for sign in signs) or bool(blockers_in(text, source))


def describes_fault(text: str) -> bool:
    """Return whether prose tells of a fault in its own words, apart from any link."""
    words = _words(_uncited(text))
    return bool(_FAULT.search(words) or _SYMPTOM.search(words) or _SWITCH.search(words) or "nvbug" in words)


def is_chore(comment: str) -> bool:
    """Return whether a comment only asks for tidying, as "TODO: merge these files" does."""
    prose = _LABEL.sub(" ", _words(comment))
    return bool(_CHORE.match(prose)) and _is_neutral(prose)


def _is_neutral(prose: str) -> bool:
    return not any(sign.search(prose) for sign in (_FAULT, _SYMPTOM, _SWITCH, _DELIBERATE))


def _is_unrelated(nearby: str, said: str, condition: str) -> bool:
    """Return whether the comment above a conditional skip is about something else."""
    prose, said, condition = _LABEL.sub(" ", _words(nearby)), _words(said), _words(condition)
    words = set(re.findall(r"[a-z]{3,}", prose))
    if len(words) < 2 or not _is_neutral(prose):
        return False
    if _CHORE.match(prose) or _CAPABILITY.search(said):
        return not _UNFINISHED.search(said) and not _FAULT.search(said)
    same_topic = words & set(re.findall(r"[a-z]{3,}", condition)) - {"not", "and"}
    return bool(_ASKS_FOR_SOMETHING.match(condition)) and not (
        same_topic or said.strip() or _CAPABILITY.search(prose)
    )


def _kind(said: str, nearby: str, condition: str, tracked: bool, default: Kind, fails: bool) -> Kind:
    if _CAUGHT.search(condition):
        # "Creating a queue failed" tells of what was caught: the machine has no such device.
        said = re.sub(r"\bfail\w*|\w*error\b", "", said)
    both = f"{said}\n{nearby}"
    if _DELIBERATE.search(both):
        return Kind.INTENDED
    if _SIMULATOR.search(f"{said} {_NEGATED.sub('', condition)}") and not tracked:
        return Kind.GUARD
    if _FAULT.search(said):
        return Kind.DISABLED
    limited = not fails and _LIMIT.search(said)
    if limited or _CAPABILITY.search(said) or _ASKS_FOR_CAPABILITY.search(condition):
        # The comment above a guard is often about the test, so it counts only if it speaks of the marker.
        pending = tracked and (_UNFINISHED.search(said) or _FAULT.search(nearby) or "skip" in nearby)
        expected = fails and (_FOR_NOW.search(said) or _SYMPTOM.search(said))
        unfinished = _YET.search(said) and not _ASKS_FOR_CAPABILITY.search(condition)
        promised = unfinished or _TODO.search(said) or _PROMISE.search(nearby)
        return Kind.DISABLED if pending or expected or promised else Kind.GUARD
    if tracked or _FAULT.search(nearby) or _SYMPTOM.search(said) or _UNFINISHED.search(both):
        return Kind.DISABLED
    if _CAPABILITY.search(nearby) or (not fails and _LIMIT.search(nearby)):
        return Kind.GUARD
    symptom = _SYMPTOM_IN_REASON.search(said) and not _CANNOT.search(said)
    return Kind.DISABLED if symptom or _SYMPTOM.search(nearby) else default


def _uncited(text: str) -> str:
    """Drop the sentences that only say what the test is about."""
    text = _FOR_A_CHECKER.sub("", text[:_READ_CHARACTERS])
    if not text.strip():
        return ""
    kept = (
        part for part in _SENTENCE.split(text) if not _CITATION.search(part) or _ABOUT_THE_MARKER.search(part)
    )
    return "\n".join(kept)


def _words(text: str) -> str:
    return _URL.sub(" ", text[:_READ_CHARACTERS]).lower()
