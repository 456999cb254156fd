"""The tokens of C-family code, which are what a change to comments or formatting leaves alone."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""(?P<gap>[^\S\n]++|//(?:.*\\\n)*+.*|/\*[\s\S]*?\*/|\\\n)
    |(?:u8|[uUL])?(?:R"(?P<guard>[^\s(]{0,16})\((?P<raw>[\s\S]*?)\)(?P=guard)"
        |"(?P<quoted>(?:[^"\\\n]|\\[\s\S])*+)"|'(?:[^'\\\n]|\\.)++')\w*+
    |\.?\d(?:[eEpP][-+]|'?[\w.])*+|(?:[\w$]|\\\n(?=\w))++
    |\.\.\.|<=>|->\*?|\.\*|<<=?|>>=?|[-+*/%^&|<>=!]=|\+\+|--|&&|\|\||::|\#\#|[\s\S]""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\([\s\S])")
_ESCAPED = {"n": "\n", "t": "\t", "\n": "", '"': '"', "'": "'", "\\": "\\"}


def tokens(text: str) -> list[str]:
    """Return the tokens. A whole directive is one token, which alone begins with `#`."""
    return list(_joined(text))


def _joined(text: str) -> Iterator[str]:
    directive: list[str] = []
    starts_line, last_end = True, 0
    for match in _TOKEN.finditer(f"{text}\n"):
        if match["gap"]:
            continue
        token = match[0]
        if token == "\n":
            if directive:
                yield " ".join(directive)
            directive = []
        elif directive or (starts_line and token == "#"):
            # `#define F(x)` takes an argument, and `#define F (x)` does not.
            takes_arguments = directive[1:-1] == ["define"] and token == "(" and match.start() == last_end
            directive.append("((" if takes_arguments else token)
        else:
            yield f" {token}" if token[0] == "#" else token
        starts_line, last_end = token == "\n", match.end()


def string_content(text: str) -> str | None:
    """Return the joined content of a text that holds string literals and comments only, or else None."""
    pieces = []
    for match in _TOKEN.finditer(text):
        if match["raw"] is not None:
            pieces.append(match["raw"])
        elif match["quoted"] is not None:
            pieces.append(_ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[0]), match["quoted"]))
        elif not match["gap"] and match[0] != "\n":
            return None
    return "".join(pieces) if pieces else None
