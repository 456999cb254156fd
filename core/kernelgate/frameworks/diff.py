"""The files that a change moves and the words that it removes, indexed to find deleted tests."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath

from kernelgate.git.trees import FileChange

WORD = re.compile(r"\w+")


class Diff:
    """`gone` has the words that each file no longer holds, and `fewer` those that it holds less often."""

    def __init__(
        self, files: Iterable[FileChange], gone: Mapping[str, set[str]], fewer: Mapping[str, Collection[str]]
    ) -> None:
        self._moves = {old: new for old, new in files if old}
        self._gone = gone
        self._files_by_word: dict[str, set[str]] = defaultdict(set)
        for path, words in (*gone.items(), *fewer.items()):
            for word in words:
                self._files_by_word[word].add(path)
        self.gone_from_any_file = set[str]().union(*gone.values())
        self.deleted_stems = {PurePosixPath(old).stem for old, new in self._moves.items() if new is None}
        self.gone_from_paths = {
            word
            for old, new in self._moves.items()
            if new
            for word in {*WORD.findall(old)} - {*WORD.findall(new)}
        }

    def head_path(self, path: str | None) -> str | None:
        """Return where a file of the merge base is now, or None if it was deleted."""
        return self._moves.get(path or "", path)

    def gone_from(self, path: str) -> set[str]:
        return self._gone.get(path, set())

    def files_losing(self, words: set[str]) -> set[str]:
        """Return the files that hold each of these words less often than before."""
        return set.intersection(*(self._files_by_word.get(word, set()) for word in words)) if words else set()

    def removes_any(self, words: set[str]) -> bool:
        """Return whether some file loses one of these words, or a deleted file was named after one."""
        return any(word in self._files_by_word or word in self.deleted_stems for word in words)
