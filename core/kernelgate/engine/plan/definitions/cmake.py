"""Find the CTest tests that a change deletes or renames in CMake files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from kernelgate.frameworks.definitions import Definition, EditedDefinition, Language, plain_name
from kernelgate.git.trees import Change, Tree
from kernelgate.syntax.cmake_tests import TooComplexError, cmake_tests, flattened, read_statements
from kernelgate.syntax.cmake_variables import Statement

_SUFFIXES = ("CMakeLists.txt", ".cmake")


def cmake_edits(change: Change) -> Iterator[EditedDefinition]:
    """Yield the tests that the head no longer defines.

    One is gone only if a word or file that named it is gone too. A misspelt variable or glob deletes nothing.
    """
    if not any(old and (old != new or old.endswith(_SUFFIXES)) for old, new in change.files):
        return
    before, after = (_statements(tree, tree.files) for tree in (change.base, change.head))
    try:
        old_tests = cmake_tests(before, list(change.base.files))
        new_tests = cmake_tests(after, list(change.head.files))
    except TooComplexError:
        return
    moves = {f"/{old}": new and f"/{new}" for old, new in change.files if old}
    gone = {*(_words(before) - _words(after)), *(old for old, new in moves.items() if new is None)}
    old_names, new_names = ({plain_name(test.name) for test in tests} for tests in (old_tests, new_tests))
    renamed = {
        t.origins: name for t in new_tests if t.origins and (name := plain_name(t.name)) not in old_names
    }

    def is_gone(name: str, origins: frozenset[str]) -> bool:
        return plain_name(name) not in new_names and not gone.isdisjoint(origins)

    live_calls = {(test.path, test.lines) for test in old_tests if not is_gone(test.name, test.origins)}
    for test in dict.fromkeys(old_tests):
        name = plain_name(test.name)
        edit = EditedDefinition(language=Language.CMAKE, path=test.path, name=name)
        if is_gone(name, test.origins):
            yield (
                edit
                if (test.path, test.lines) in live_calls
                else edit.model_copy(update={"lines": test.lines})
            )
        elif name not in new_names:
            origins = frozenset(moves.get(origin) or origin for origin in test.origins)
            yield edit.model_copy(update={"successor": renamed.get(origins, name)})
        elif test.path not in change.head.files:
            yield edit.model_copy(update={"successor": name})


def cmake_additions(change: Change) -> Iterator[Definition]:
    """Yield the new `add_test` calls that spell out their test's name."""
    old = _words(_statements(change.base, change.paths))
    for path, block in _statements(change.head, change.paths).items():
        for each in block:
            name = "".join(each.words[1:2] if each.words[:1] == ("NAME",) else each.words[:1])
            if each.name == "add_test" and "$" not in name and name not in old:
                yield Definition(language=Language.CMAKE, path=path, name=name)


def _statements(tree: Tree, paths: Iterable[str]) -> dict[str, list[Statement]]:
    parsed = tree.parse((p for p in paths if p.endswith(_SUFFIXES) and p in tree.files), read_statements)
    return {path: statements or [] for path, statements in parsed.items()}


def _words(files: Mapping[str, list[Statement]]) -> Counter[str]:
    statements = (statement for block in files.values() for statement in flattened(block))
    return Counter(part for statement in statements for word in statement.words for part in word.split(";"))
