"""Reading blockers out of prose, in the ways people spell them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from kernelgate.disabled.markers.settings import ScannedFile

_FIELD_CHARACTERS = 2000
_NAME = r"[A-Za-z0-9][\w.-]{0,99}"
_VERSION = r"(?P<driver>[A-Za-z][\w-]{0,40})[ ]?(?P<compare>>=|>)[ ]?(?P<version>\d+(?:\.\d+)*)"
_DATE = r"(?P<date>\d{4}-\d\d-\d\d)"
_REFERENCE = re.compile(
    rf"""(?P<url>(?:https?://|(?<![\w./-])(?=(?:[\w-]{{1,63}}\.){{1,5}}[a-z]{{2,10}}/[^\s#]{{1,200}}/\d))
            (?:(?!https?://)[^\s<>"'`()\[\]{{}},;|])+)
    | (?<![\w./-])(?P<owner>{_NAME})/(?P<repo>{_NAME})
        (?:/?\#|\ (?i:issue|PR)\ ?\#?|/(?:issues|pull)/|/gh-)(?P<number>\d{{1,7}})\b
    | \b(?P<bugzilla>PR\d{{5}})\b
    | (?:\#|\b(?i:gh-|(?:issue|PR|pull\ request)s?[ :_/-]{{0,2}}\#?))(?P<bare>\d{{1,7}})
        (?!\w|\.\d|-D\b)
    | (?<=[_-])(?i:issue)[_-](?P<named>\d{{1,7}})(?![^\W_])
    | WORKAROUND_(?!ISSUE)(?P<project>[A-Z]{{2,12}})_(?P<ticket>\d{{3,9}})
    | (?<![\w-])(?P<key>[A-Z][A-Z0-9]{{1,14}}-\d{{1,9}})(?![\w-]|\.\d)
    | \b(?P<vendor>(?i:nv\ ?bugs?)[ :_\#/-]{{0,3}}\d+|rdar://\d+|b/\d{{6,}})
    | \b(?i:until|till|after|fixed\ in|blocked\ by):?\ (?:{_DATE}|{_VERSION})""",
    re.VERBOSE,
)
MAY_NAME_A_BLOCKER = re.compile(
    r"/issues/|/pull/|#\d|ug[ :_#/]{0,3}\d|ssue \d|-\d\d(?<=[A-Z]{2}-..)|show_bug|/browse/"
)
"""A quick test, for text that is not worth reading otherwise."""
_DIGIT = re.compile(r"\d")
_STATED = re.compile(rf"{_DATE}|{_VERSION}")
_ISSUE_URL = re.compile(r"(?:https?://)?(?:www\.)?([^/]+)/([\w.-]+)/([\w.-]+)/(?:issues?|pulls?)/(\d+)")
_TRACKER_URL = re.compile(
    r"/(?:issues?|work_items|merge_requests|pull(?:-requests)?|bugs?|tickets?|\+bug)/\d|/browse/[A-Z]"
    r"|show_bug|//(?:nv)?bugs?\.\S*\d|llvm\.org/(?:PR|D)\d"
)
_WORD_BEFORE = re.compile(r"(?:\b(on|with|in|for|under) )?([A-Za-z][\w-]*)('s | |/|)$")
_ORDINAL = re.compile(
    r"(?:buffer|test|case|step|kernel|task|device|arg(?:ument)?|param(?:eter)?|item|thread|queue|event|run"
    r"|iteration|example|option|line|row|column|element|operand|node|stage|pass|attempt|gpu|config|note|part"
    r"|approach|check|variant|loop|block|rank|dim(?:ension)?|input|output|stream|method|rule|frame)s?",
    re.IGNORECASE,
)
_OF_THE_STANDARD = re.compile(r"\b(?:CWG|LWG|DR)(?i: defect| issue)? ?$")
# Standards, number formats and hardware, which are written like tracker keys.
_NOT_A_PROJECT = re.compile(
    r"SYCL|UTF|UCS|ISO|IEC|IEEE|SHA|MD|CRC|AES|RFC|PEP|NEP|FP|BF|INT|UINT|AVX|SSE|SIMD|X86|ARM|RISCV|CUDA|ROCM"
    r"|HIP|SM|GFX|MI|RTX|GTX|GEN|DG|XE|GCC|LLVM|CLANG|MSVC|VS|CL|OPENCL|OCL|SPIRV|GPU|CPU|RHEL|GPL|LGPL|BSD"
    r"|CHECK|RUN|TEST|CASE|STEP|GH|ISSUE|PR|DX|D3D|WIN|NAN|RESNET|VGG|GPT|COUNT|TOP|RANK|LATIN|BASE"
)
_HOMES = {
    **{name: f"{name}/{name}" for name in ("numpy", "scipy", "cupy", "numba", "pocl", "pytorch", "dask")},
    "sklearn": "scikit-learn/scikit-learn",
    "scikit-learn": "scikit-learn/scikit-learn",
    "pandas": "pandas-dev/pandas",
    "cpython": "python/cpython",
    "pytest": "pytest-dev/pytest",
    "triton": "triton-lang/triton",
    "pyopencl": "inducer/pyopencl",
    "llvm": "llvm/llvm-project",
    "llvm-project": "llvm/llvm-project",
    "jax": "jax-ml/jax",
    "polars": "pola-rs/polars",
    "tensorflow": "tensorflow/tensorflow",
}
_OLDER_THAN = re.compile(
    r"(?i:(pocl|driver))\w{0,40}(?:\([\w., ]{0,60}\))? ?(<=?) ?[(\['\"]?(\d+(?:(?:\.|, ?)\d+)+)"
)


def blockers_in(text: str, source: ScannedFile) -> tuple[str, ...]:
    if not _DIGIT.search(text):
        return ()
    found = list(_references(text, source))
    spelt_out = {number for blocker, bare in found if not bare for number in re.findall(r"\d+", blocker)[-1:]}
    # Moved code keeps numbers from an earlier tracker, so a full reference to the same number wins.
    return tuple(dict.fromkeys(blocker for blocker, bare in found if bare not in spelt_out))


def stated_blockers(value: str, source: ScannedFile) -> tuple[str, ...]:
    """Read the blockers in a field meant for them, where a date or a version needs no `until`."""
    value = value[:_FIELD_CHARACTERS]
    found = list(blockers_in(value, source))
    found += [_date_or_version(match) for match in _STATED.finditer(re.sub(r"\S+/\S+|\s(?=\s)", "", value))]
    found += [url.rstrip(".,") for url in re.findall(r"https?://\S+", value) if not blockers_in(url, source)]
    found += re.findall(r"(?<![^\s,])(?!GH-|PR-)[A-Z][A-Z0-9]+-\d+(?![^\s,])", value)
    return tuple(dict.fromkeys(found))


def awaited_versions(condition: str) -> tuple[str, ...]:
    """Return the versions that a condition waits for: `driver < (2, 1)` gives `driver >= 2.1`."""
    return tuple(
        f"{name.lower()} {'>=' if compare == '<' else '>'} {re.sub(', ?', '.', version)}"
        for name, compare, version in _OLDER_THAN.findall(condition)
    )


def _references(text: str, source: ScannedFile) -> Iterator[tuple[str, str]]:
    """Yield each blocker, with its number when no repository was named."""
    for match in _REFERENCE.finditer(text):
        if number := match["bare"] or match["named"]:
            before = text[max(0, match.start() - 80) : match.start()]
            home = _home(before, match[0], source) if match["bare"] else source.settings.repository or ""
            if home is not None and int(number):
                yield f"{home}#{int(number)}", number
        elif blocker := _spelt_out(match, source):
            yield blocker, ""


def _spelt_out(match: re.Match[str], source: ScannedFile) -> str | None:
    if match["url"]:
        url = match["url"].rstrip(".:!?*_")
        issue = _ISSUE_URL.match(url)
        if issue and issue[1].lower() == source.settings.host.lower():
            return f"{issue[2]}/{issue[3]}#{int(issue[4])}"
        return url if _TRACKER_URL.search(url) else None
    if match["owner"]:
        return f"{match['owner']}/{match['repo']}#{int(match['number'])}"
    if match["project"]:
        return f"{match['project']}-{match['ticket']}"
    if key := match["key"]:
        project, number = key.split("-")
        return None if _NOT_A_PROJECT.fullmatch(project) or len(number) < 2 else key
    return match["vendor"] or match["bugzilla"] or _date_or_version(match)


def _date_or_version(match: re.Match[str]) -> str:
    return match["date"] or f"{match['driver']} {match['compare']} {match['version']}"


@lru_cache(maxsize=1)
def _cited(source: ScannedFile) -> dict[str, str]:
    """Return the repositories whose issues a file links to, by name."""
    links = re.findall(r"github\.com/([\w.-]+/([\w.-]+))/(?:issues|pull)/", source.text)
    return {name.lower(): repository for repository, name in links}


def _home(before: str, reference: str, source: ScannedFile) -> str | None:
    """Guess a number's repository from the word before it; None for an ordinal such as `buffer #1`."""
    own = source.settings.repository or ""
    match = _WORD_BEFORE.search(before)
    if not match:
        return None if before.endswith("&") else own
    preposition, word, gap = match.groups()
    if _OF_THE_STANDARD.search(before):
        return None
    if reference.startswith("#") and _ORDINAL.fullmatch(word) and gap == " " and len(reference) < 4:
        return None
    if word.lower() in (own.lower().partition("/")[2], "github", "gh", "bug", "fixme", "todo", "see"):
        return own
    attached = gap in ("", "/")
    if preposition and not attached and reference.startswith("#"):
        return own
    if home := _cited(source).get(word.lower()) or _HOMES.get(word.lower()):
        return home
    if attached:
        return f"{own.partition('/')[0]}/{word}" if own else word
    # `cuFoo #12` may well name a function, but `cuFoo issue #12` names a project.
    start = "[A-Z][a-z]+" if reference.startswith("#") else "[A-Z]?[a-z]+"
    foreign = re.fullmatch(rf"{start}(?:[A-Z][a-z]+)+(?<!Error)", word)
    return word if foreign and not word.lower().endswith(own.lower().partition("/")[2] or "/") else own
