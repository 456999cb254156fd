"""CTest suites. Their tests are known only once CMake has run."""

from collections.abc import Iterator

from kernelgate.frameworks.base import Framework
from kernelgate.frameworks.cpp_names import cpp_references
from kernelgate.frameworks.definitions import Language, Reference, plain_name
from kernelgate.frameworks.layout import Layout, SuiteFiles, is_cmake, use_of
from kernelgate.model.results import ListedTest


class CTest(Framework):
    languages = (Language.CMAKE, Language.CPP)

    def layout(self, files: SuiteFiles) -> Layout:
        # CMake's variables and targets are global, so a file in any folder can switch these tests off.
        config = [use_of(path) for path in files.paths if is_cmake(path)]
        return Layout(config=config, is_traced=files.suite.configure is not None)

    def group(self, test: ListedTest) -> str | None:
        return test.id.partition("::")[0]  # The cases of a binary share its process.

    def binary_case(self, test: ListedTest) -> str:
        return test.id.partition("::")[2]

    def references(self, test: ListedTest) -> Iterator[Reference]:
        yield Reference(Language.CMAKE, plain_name(test.id))
        # The case of a whole binary follows CTest's name. One that CMake discovered is that name.
        yield from cpp_references(test.id.partition("::")[2] or test.id, test.path)
