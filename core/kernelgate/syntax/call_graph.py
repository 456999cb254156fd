"""Which functions of an OpenCL program each kernel may call, judged by the names in its text."""

from collections import defaultdict
from collections.abc import Iterable

from kernelgate.syntax.cpp_functions import WORD, Outline

_PASTE = "##"


class CallGraph:
    def __init__(self, files: Iterable[Outline], options: str) -> None:
        """Read the program's source and the files that it includes. `options` are the compiler's."""
        self.functions: set[str] = set()
        self._uses: dict[str, set[str]] = defaultdict(set)
        # Any kernel may use what the options name, or the text outside functions.
        self._common = _macro_words(options)
        macros = set()
        for file in files:
            start = 0
            for function in file.functions:
                self.functions.add(function.identifier)
                self._uses[function.identifier] |= file.words(function.start, function.end)
                self._common |= file.words(start, function.start)
                start = function.end
                if "::" in function.name or function.identifier == "operator":  # Called without its name.
                    self._common.add(function.identifier)
            self._common |= file.words(start, len(file.text))
            for name, text in file.macros:
                macros.add(name)
                self._uses[name] |= _macro_words(text)
        # A function that a macro names is called by some other name.
        self._common |= {name for name in self.functions if name in macros or f"D{name}" in self._common}

    def reached_from(self, kernel: str) -> set[str]:
        """Return the kernel with the functions that it may call."""
        reached = {kernel, *self._common}
        waiting = list(reached)
        while waiting:
            new = self._uses.get(waiting.pop(), set()) - reached
            reached |= new
            waiting += new
        return (
            self.functions if _PASTE in reached or kernel not in self.functions else reached & self.functions
        )


def _macro_words(text: str) -> set[str]:
    return {*WORD.findall(text), *([_PASTE] if _PASTE in text else [])}
