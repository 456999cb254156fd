"""What the tokens of C or C++ code show of state that outlives a call."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kernelgate.syntax.cpp_functions import WORD, Outline
from kernelgate.syntax.cpp_tokens import tokens

LASTING = frozenset({"static", "thread_local", "_Thread_local", "__thread", "extern", "errno", "environ"})
"""Words that declare or name a variable which outlives the call."""

_TYPE = r"auto|bool|char|short|int|long|unsigned|signed|float|double|void|size_t|u?int\d+_t"
_HARMLESS = re.compile(
    rf"""{_TYPE}|if|else|for|while|do|switch|case|default|break|continue|return|try|catch|throw|new|delete
    |const|constexpr|volatile|true|false|nullptr|NULL|this|sizeof|alignof|decltype|noexcept|operator|\w+_cast
    |std|(?:static_)?assert|abort|exit|malloc|calloc|realloc|free|(?:f|sn?)?printf|puts|l?abs
    |mem(?:cpy|move|set|cmp)|str(?:n?cmp|n?cpy|len|r?chr|str)
    |(?:fabs|sqrt|pow|exp2?|log(?:2|10)?|a?(?:sin|cos|tan)h?|floor|ceil|round|fma|fmod|fmin|fmax|isnan)f?
    |(?:EXPECT|ASSERT|REQUIRE|CHECK|BOOST_(?:TEST|CHECK|REQUIRE))(?:_[A-Z_]+)?|GTEST_SKIP|GetParam|SECTION
    |InitGoogleTest|RUN_ALL_TESTS|cl[A-Z]\w+""",
    re.VERBOSE,
)
"""Keywords, and the usual calls that change only what they are handed."""
_STD_STATE = re.compile(r"set\w*|fe[a-z]+|s?rand|getenv|signal|\w*exit|locale|current_path|freopen|strtok")
_BEFORE_VALUE = frozenset({"return", "else", "do", "case", "throw", "new", "co_return", "and", "or", "not"})
_NO_VARIABLE = frozenset({"typedef", "using", "friend", "static_assert", "namespace"})
_CLASS = frozenset({"class", "struct", "union", "enum"})
_PAIRS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_ANGLES = {"<": 1, ">": -1, ">>": -2}


def names(code: Sequence[str]) -> set[str]:
    return set(filter(WORD.fullmatch, code))


def uncalled(code: Sequence[str]) -> set[str]:
    """Return the names that stand somewhere without arguments, as those of variables and types do."""
    return names([token for token, after in pairwise(code) if after not in ("(", "<")])


def calls(code: Sequence[str]) -> Iterator[str]:
    """Yield the free functions that the code calls, apart from those that are known to keep nothing."""
    own = uncalled(code)
    for at, name in enumerate(code):
        if not WORD.fullmatch(name) or name in own or _HARMLESS.fullmatch(name) or not _is_called(code, at):
            continue
        first = at
        while first > 1 and code[first - 1] == "::" and _is_name(code[first - 2]):
            first -= 2
        before = code[first - 1] if first else ""
        if before in (".", "->") or _is_name(before):  # A method, or a variable with its arguments.
            continue
        if code[first] != "std" or _STD_STATE.fullmatch(name):
            yield f"::{name}" if before == "::" or code[first] == "std" else name


def _is_name(token: str) -> bool:
    return bool(WORD.fullmatch(token)) and token not in _BEFORE_VALUE


def _is_called(code: Sequence[str], at: int) -> bool:
    return bool(re.match(r"(?:< [^;(){}]*> )?\(", " ".join(code[at + 1 : at + 30])))


def reaches_further(old: Sequence[str], new: Sequence[str]) -> bool:
    """Return whether new code names something that may have state, and that the old code did not name."""
    known = names(old)
    scopes: list[set[str]] = [set()]
    for at, token in enumerate(new):
        if token == "{":
            scopes.append(set())
        elif token == "}" and scopes[1:]:
            scopes.pop()
        elif not WORD.fullmatch(token) or token in known or _HARMLESS.fullmatch(token):
            continue
        elif at and re.fullmatch(_TYPE, new[at - 1]) and token not in LASTING:
            scopes[-1].add(token)
        elif list(new[at - 2 : at]) != ["std", "::"] and not any(token in scope for scope in scopes):
            return True
    return not set(calls(new)) <= set(calls(old))


def outer_tokens(outline: Outline) -> list[str]:
    """Return the tokens that are in no function and no directive."""
    ends = [0, *(function.end for function in outline.functions)]
    starts = [*(function.start for function in outline.functions), len(outline.text)]
    text = ";".join(outline.text[end:start] for end, start in zip(ends, starts, strict=True))
    return [token for token in tokens(text) if token[0] != "#"]


def declarations(outer: Sequence[str]) -> Iterator[list[str]]:
    """Yield the statements that may declare a global variable or a static member."""
    in_class, depth = [False], 0
    statement: list[str] = []
    for token in outer:
        if depth or token not in (";", "{", "}"):
            depth += _PAIRS.get(token, 0)
            statement.append(token)
        elif token == "{" and not _opens_scope(statement):
            depth = 1
            statement.append(token)
        else:
            if token == "{":
                in_class.append(not _CLASS.isdisjoint(statement))
            elif _NO_VARIABLE.isdisjoint(statement) and ("static" in statement or not in_class[-1]):
                yield statement
            if token == "}" and in_class[1:]:
                in_class.pop()
            statement = []


def _opens_scope(head: Sequence[str]) -> bool:
    is_class = not _CLASS.isdisjoint(head) and ("=" not in head or "template" in head)
    return is_class or "namespace" in head or head[-2:-1] == ["extern"]


def variables(statement: Sequence[str]) -> Iterator[str]:
    """Yield the names that a declaration may give to what can change. A prototype's is among them."""
    head = statement[: statement.index("=")] if "=" in statement else statement
    is_constant = not {"const", "constexpr"}.isdisjoint(head[: head.index("(")] if "(" in head else head)
    if (is_constant and {"*", "&", "auto", "<"}.isdisjoint(head)) or (len(head) == 2 and head[0] in _CLASS):
        return
    depth = 0
    for before, token, after in zip(["", *statement], statement, [*statement[1:], ";"], strict=False):
        depth += _PAIRS.get(token, 0)
        is_declared = after in ("=", ";", ",", "[", "{", "(") if not depth else (before, after) == ("*", ")")
        if is_declared and before != "=" and WORD.fullmatch(token) and not _HARMLESS.fullmatch(token):
            yield token


def initialised_on_use(statement: Sequence[str]) -> str | None:
    """Return the name of a variable that may be a template's, and whose initialiser may run code.

    It runs when the program starts, but only if some function names the variable, executed or not.
    """
    if {"template", "inline"}.isdisjoint(statement) or "constexpr" in statement:
        return None
    depth = 0
    for at, (name, after) in enumerate(pairwise(statement)):
        depth += _PAIRS.get(name, 0) + _ANGLES.get(name, 0)
        if not depth and after in ("=", "{") and WORD.fullmatch(name):
            return name if "(" in statement[at:] or after == "{" else None
    return None
