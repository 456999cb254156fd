"""Find the tests in a nested skip list, each with the words that explain it, and make their markers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from kernelgate.disabled.markers.data_nodes import Node, without_node
from kernelgate.disabled.markers.kinds import classify_disable
from kernelgate.disabled.markers.list_comments import commented_items
from kernelgate.disabled.markers.list_names import Trust, is_test_id, trust_in
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Edit, Kind, Marker, Scope

_REASON = re.compile(
    r"(?i)(?:\w+[_-])?(?:reason|description|comment|issue|bug|url|link|note|why|message|ticket|tracker)s?"
)
_CONDITION = re.compile(r"(?i)(?:condition|device|platform|backend|arch|os|target|driver|dtype)s?|when|if")
_NAME = re.compile(r"(?i)(?:test[_-]?)?(?:name|id|case)|test|nodeid|pattern")
_STATUS = re.compile(r"(?i)status|state|expect\w*|action|mark|mode|result|outcome")
SAYS_OFF = re.compile(
    r"(?i)(?:skip|xfail|disabled?|broken|flaky|(?:known|expected)[ _-]?fail(?:ure)?)(?:[_-]\w+)?"
)
_SAYS_ON = re.compile(r"(?i)(?:pass(?:ed|es)?|x?success|ok|enabled?|run|false|no|)")
_TESTS = re.compile(r"(?i)(?:tests?|cases|test[_-]?cases|ids|entries|names)?")
_PLAIN_NAME = re.compile(r"(?=.*[A-Za-z])[\w*][\w./*:+-]*(?:\[.*\])?")
_ROW_NAME = re.compile(r"(?=.*[A-Za-z])[^\s#]+")


@dataclass(frozen=True)
class Context:
    """What the keys, fields and comments around an entry say about it."""

    trust: Trust = Trust.NONE
    least: Trust = Trust.OFF
    """The trust in any name that says that its entries are off."""
    said: tuple[str, ...] = ()
    """The innermost first."""
    conditions: tuple[str, ...] = ()
    file: str = ""
    only_tests: bool = False
    """Whether the file's name leaves no doubt, so that rows count which do not look like tests."""


def list_markers(source: ScannedFile, form: str, holder: Node, context: Context) -> Iterator[Marker]:
    """Yield a marker for each test that is off in a list or a map."""
    if holder.kind == "map":
        context = _with_fields(holder, context)
    is_table = context.only_tests and not any(item.items for item in holder.items)
    for item, own, header in commented_items(source, holder):
        if _is_field(item):
            continue
        inner = replace(context, said=(own, header.text, *context.said))
        if test := _test_of(item, context) or (_row_name(item, holder) if is_table else ""):
            inner = _with_fields(item, inner) if item.kind == "map" else inner
            if item.key and item.kind != "map":
                inner = _with_value(item, inner)
            is_value = item.key is not None and test == item.text
            removal = () if is_value else without_node(source, item, holder, header)
            yield entry_marker(source, form, item, test, inner, removal)
        elif item.items:
            found = list(list_markers(source, form, item, _under(item.name, inner)))
            lists = [each for each in item.items if not _is_field(each) and each.items]
            if len(found) == 1 and holder.kind == "list" and [len(each.items) for each in lists] == [1]:
                # The last test of a group takes the group's reason with it.
                found = [
                    replace(found[0], removal=without_node(source, item, holder, header) or found[0].removal)
                ]
            yield from found


def _row_name(item: Node, holder: Node) -> str:
    """Return the folder in `- fft/`, or the name or pattern in `fft.*: ''` in a named group of such rows."""
    if item.kind != "text" or _is_field(item) or not _ROW_NAME.fullmatch((item.name or item.text)[:500]):
        return ""
    if not item.key:
        return item.text if item.text.endswith("/") else ""
    is_blank = not item.text and item.end - item.start == len("''")
    is_setting = trust_in(item.name) or _NAME.fullmatch(item.name) or _STATUS.fullmatch(item.name)
    if is_setting or item.name.endswith(".py") or not (is_blank or _says_why(item.text)):
        return ""
    return item.name if holder.key else ""


def _says_why(value: str) -> bool:
    return value[:1].isalpha() and value.lower() != "true" and not _SAYS_ON.fullmatch(value)


def _is_field(item: Node) -> bool:
    """Return whether an item of a map gives a reason or a condition, and holds no tests."""
    if not (_REASON.fullmatch(item.name) or _CONDITION.fullmatch(item.name)):
        return False
    holds_more = any(each.items or is_test_id(each.text) for each in item.items)
    return not (holds_more or (item.items and trust_in(item.name)))


def _test_of(item: Node, context: Context) -> str:
    """Return the test that an item switches off, if it is one entry."""
    if item.kind == "text" and not item.key:
        return item.text if _counts(item.text, context.trust) else ""
    fields = item.items if item.kind == "map" else []
    name = item.name or next((f.text for f in fields if _NAME.fullmatch(f.name) and f.kind == "text"), "")
    names_a_list = trust_in(name) or (context.trust and name.endswith(".py"))
    if item.kind == "text" and names_a_list and is_test_id(item.text):
        return item.text
    if not name or trust_in(name) or any(_holds_tests(each) for each in item.items if item.key or each.items):
        return ""
    if (is_off := _stated_off(item)) is not None:
        return name if is_off and _counts(name, max(context.trust, Trust.OFF)) else ""
    # `"test_a.py": None` and `"test_a.py": ()` leave nothing out.
    is_empty = not item.items and (item.kind in ("list", "map") or not item.text)
    holds_lists = any(each.items and not _is_field(each) for each in fields)
    if is_empty or holds_lists or (item.kind == "list" and name.endswith(".py")):
        return ""
    # A key that does not look like a test may be a setting or a device, unless it has a reason.
    is_sentence = item.kind == "text" and " " in item.text and "\n" not in item.text.strip()
    has_reason = is_sentence or any(_REASON.fullmatch(each.name) for each in fields)
    return name if _counts(name, context.trust if has_reason else min(context.trust, Trust.OFF)) else ""


def _stated_off(item: Node) -> bool | None:
    """Return whether an entry's status or flag says that it is off; None if it has neither."""
    fields = [each for each in item.items if each.kind == "text"]
    statuses = [item.text] if item.kind == "text" else [f.text for f in fields if _STATUS.fullmatch(f.name)]
    flags = [each.text for each in fields if SAYS_OFF.fullmatch(each.name)]
    if any(map(SAYS_OFF.fullmatch, statuses)) or not all(map(_SAYS_ON.fullmatch, flags)):
        return True
    return False if flags or any(map(_SAYS_ON.fullmatch, statuses)) else None


def _holds_tests(item: Node) -> bool:
    if _is_field(item) or (_NAME.fullmatch(item.name) and not item.items):
        return False
    return is_test_id(item.name or item.text) or any(map(_holds_tests, item.items))


def _counts(text: str, trust: Trust) -> bool:
    if trust is Trust.TESTS and (_PLAIN_NAME.fullmatch(text[:500]) or "::" in text):
        return True
    return bool(trust) and is_test_id(text)


def _under(key: str, context: Context) -> Context:
    if trust := trust_in(key):
        return replace(context, trust=max(trust, context.trust, context.least))
    if key.endswith(".py"):
        return replace(context, file=key, trust=Trust.TESTS if context.trust else Trust.NONE)
    if key and _TESTS.fullmatch(key) and context.trust:
        return replace(context, trust=Trust.TESTS)
    if " " in key or "://" in key or "#" in key:
        return replace(context, said=(key, *context.said))
    is_place = key and not _TESTS.fullmatch(key) and not is_test_id(key)
    return replace(context, conditions=(*context.conditions, key)) if is_place else context


def _with_fields(holder: Node, context: Context) -> Context:
    fields = [(item, " ".join(_texts(item))) for item in holder.items]
    said = " ".join(
        text
        for item, text in fields
        if (_REASON.fullmatch(item.name) and _is_field(item))
        or (SAYS_OFF.fullmatch(item.name) and not item.items and text.lower() != "true")
    )
    where = [text for item, text in fields if _CONDITION.fullmatch(item.name) and _is_field(item) and text]
    return replace(context, said=(said, *context.said), conditions=(*context.conditions, *where))


def _with_value(item: Node, context: Context) -> Context:
    """Read what a test's key maps to: a reason, or a list of the cases or devices concerned."""
    text = " ".join(_texts(item))
    if item.kind == "list":
        return (
            replace(context, said=(text, *context.said))
            if "/" in text
            else replace(context, conditions=(*context.conditions, text))
        )
    if is_test_id(text):
        return _under(item.name, context)
    return (
        context
        if SAYS_OFF.fullmatch(text) or text.lower() == "true"
        else replace(context, said=(text, *context.said))
    )


def _texts(node: Node) -> Iterator[str]:
    if node.kind in ("text", "code"):
        is_number = node.text.isdigit() and re.search("(?i)issue|bug", node.name)
        yield f"#{node.text}" if is_number else node.text
    for item in node.items:
        yield from _texts(item)


def entry_marker(
    source: ScannedFile, form: str, item: Node, test: str, context: Context, removal: tuple[Edit, ...]
) -> Marker:
    """Make an entry's marker. Its reason and its blockers each come from the nearest words that have any."""
    readings = [classify_disable(source, said) for said in context.said if said.strip()]
    test = test.removesuffix("::")
    test = f"{context.file}::{test}" if context.file and ".py" not in test else test
    return Marker(
        path=source.path,
        line=source.line_at(item.first),
        end_line=source.line_at(max(item.first, item.end - 1)),
        test=test,
        kind=Kind.DISABLED,
        form=form,
        scope=Scope.TEST,
        condition=" ".join(filter(None, context.conditions)),
        blockers=next((each.blockers for each in readings if each.blockers), ()),
        reason=readings[0].reason if readings else "",
        removal=removal,
        reaches=(test,),
    )
