"""Detect a repository's suites from its files."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from kernelgate.syntax import suffixes
from kernelgate_cli.starter.pytest_settings import PytestSettings, Read
from kernelgate_cli.starter.python_project import PythonProject
from kernelgate_cli.starter.python_setup import PythonSetup, python_setup

_NOT_OURS = re.compile(
    r"(^|/)(\.[^/]+|third[-_]?party|3rdparty|vendor|extern(al)?|_deps|node_modules|site-packages|Inputs)/",
    re.I,
)
_NOT_TESTED = ("doc", "docs", "example", "examples", "samples", "benchmarks")
_NATIVE = suffixes.CPP + suffixes.KERNELS
_LIT_CONFIG = re.compile(r"lit\.(site\.)?cfg(\.py)?")
_ADDS_TESTS = re.compile(r"^[ \t]*(add_test|\w+_discover_tests|gtest_add_tests)\s*\(", re.I | re.M)
_TESTS_OPTION = re.compile(
    r"^[ \t]*option\s*\(\s*((?:(?:\w+_)?(?:BUILD|ENABLE|WITH)_)?TEST(?:S|ING))\b", re.I | re.M
)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)', re.M)
_MOST_ROOTS = 4
_MOST_INCLUDE_DIRS = 20


@dataclass(frozen=True)
class DetectedSuite:
    type: str
    root: str
    is_python: bool = False
    sources: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    configure: str | None = None
    build: str | None = None
    build_dir: str | None = None
    args: tuple[str, ...] = ()
    setup: PythonSetup | None = None
    is_binding: bool = False
    """It tests a compiled Python package inside a CMake project, whose library it probably needs."""


def detect_suites(paths: Iterable[str], read: Read) -> list[DetectedSuite]:
    files = sorted(path for path in paths if not _NOT_OURS.search(path))
    lit = list(_lit_suites(files, read))
    suites = [*_pytest_suites(files, read, [s.root for s in lit]), *lit, *_ctest_suites(files, read)]
    return [
        replace(
            suite,
            sources=_sources(suite, files, [other.root for other in suites]),
            include_dirs=_include_dirs(suite.root, files, read),
        )
        for suite in suites
    ]


def _folder(path: str) -> str:
    return posixpath.dirname(path) or "."


def _within(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")


def _outermost(folders: Iterable[str]) -> list[str]:
    found = set(folders)
    return sorted(f for f in found if not found.intersection(map(str, PurePosixPath(f).parents)))


def _cmake_projects(files: Sequence[str]) -> list[str]:
    return _outermost(_folder(path) for path in files if posixpath.basename(path) == "CMakeLists.txt")


def _built_by_cmake(suite: DetectedSuite, project: str, tests: str, read: Read) -> DetectedSuite:
    build = posixpath.normpath(f"build/{project}")
    options = _TESTS_OPTION.findall(read(posixpath.normpath(f"{project}/CMakeLists.txt")))
    switches = [f"-D{name}=ON" for name in dict.fromkeys(options)]
    return replace(
        suite,
        configure=shlex.join(["cmake", "-S", project, "-B", build, *switches]),
        build=f'{shlex.join(["cmake", "--build", build])} --parallel "$(nproc)"',
        build_dir=posixpath.normpath(f"build/{tests}"),
    )


def _lit_suites(files: Sequence[str], read: Read) -> Iterator[DetectedSuite]:
    configs = {_folder(path) for path in files if _LIT_CONFIG.fullmatch(posixpath.basename(path))}
    generated = configs & {
        _folder(path) for path in files if re.search(r"(^|/)lit\.site\.cfg(\.py)?\.in$", path)
    }
    projects = _cmake_projects(files)
    # lit descends into inner suites by itself, but one with a generated config has a build of its own.
    for root in sorted({*_outermost(configs), *generated}):
        project = next((project for project in projects if _within(root, project)), None)
        suite = DetectedSuite("lit", root)
        yield _built_by_cmake(suite, project, root, read) if project and root in generated else suite


def _ctest_suites(files: Sequence[str], read: Read) -> Iterator[DetectedSuite]:
    scripts = {path: read(path) for path in files if path.endswith(("CMakeLists.txt", ".cmake"))}
    enabling = re.compile(r"^[ \t]*(enable_testing\s*\(|include\s*\(\s*CTest\b)", re.I | re.M)
    for project in _cmake_projects(files):
        own = {path: text for path, text in scripts.items() if _within(path, project)}
        adding = [path for path, text in own.items() if _ADDS_TESTS.search(text)]
        enabled = [path for path, text in own.items() if enabling.search(text)]
        if adding and enabled:
            # A module only defines a function, which any folder may call.
            folders = [_folder(path) if path.endswith(".txt") else project for path in adding]
            tests = _outermost(_folder(path) if path.endswith(".txt") else project for path in enabled)
            suite = DetectedSuite("ctest", posixpath.commonpath(folders) or ".")
            yield _built_by_cmake(suite, project, tests[0], read)


def _pytest_suites(files: Sequence[str], read: Read, lit_roots: Sequence[str]) -> Iterator[DetectedSuite]:
    settings = PytestSettings(read)
    tests = [
        path
        for path in files
        if re.fullmatch(r"test_.*\.py|.*_test\.py", posixpath.basename(path))
        and re.search(r"^[ \t]*(async )?def test", read(path), re.M)
        and not any(_within(path, root) and re.search(r"\bRUN:", read(path)) for root in lit_roots)
        and not settings.ignores(path)
    ]
    declared = [posixpath.normpath(path) for path in settings.words("testpaths")]
    roots = _outermost(root for root in declared if any(_within(test, root) for test in tests))
    roots = roots or _outermost(map(_test_folder, tests))
    if len(roots) > _MOST_ROOTS:
        roots = [posixpath.commonpath(roots) or "."]
    written = [posixpath.normpath(path) for path in settings.words("pythonpath")]
    for root in roots:
        project = PythonProject.around(root, files, read)
        setup = python_setup(project)
        # Otherwise the tests would import an installed copy, and not the code under test.
        homes = [] if setup and setup.build else _package_homes(project, roots)
        paths = shlex.join(dict.fromkeys([*written, *homes]))
        yield DetectedSuite(
            "pytest",
            root,
            is_python=True,
            args=("-o", f"pythonpath={paths}") if set(homes) - set(written) else (),
            setup=setup,
            is_binding=project.folder != "." and project.is_compiled and "CMakeLists.txt" in files,
        )


def _package_homes(project: PythonProject, roots: Sequence[str]) -> list[str]:
    """Return the folders from which the project's packages and modules are imported."""
    homes = set()
    for member in (".", *project.members):
        start, folder = "" if member == "." else f"{member}/", f"{project.folder}/{member}"
        own = {path.removeprefix(start) for path in project.files if path.startswith(start)}
        for path in own - {"setup.py", "conftest.py", "noxfile.py"}:
            found = re.fullmatch(r"(?:(src|lib|python)/)?(?:\w+/__init__|\w+)\.py|(src)/.*\.py", path)
            if found and posixpath.normpath(f"{folder}/{_folder(path)}") not in roots:
                home = found[1] or found[2] or "."
                homes.add(posixpath.normpath(f"{folder}/{'.' if f'{home}/__init__.py' in own else home}"))
    return sorted(homes)


def _test_folder(path: str) -> str:
    found = re.match(r"(?:[^/]+/)*?(?:tests?|testing)(?=/)", path)
    return found[0] if found else _folder(path)


def _sources(suite: DetectedSuite, files: Sequence[str], roots: Sequence[str]) -> tuple[str, ...]:
    """Return patterns for the suite's folder and for the top-level code that it might test."""
    if suite.root == ".":
        return ()
    kinds = (*_NATIVE, ".py") if suite.is_python else _NATIVE
    code = [path for path in files if path.endswith(kinds)]
    tops = {
        f"/{path.partition('/')[0]}/" if "/" in path else f"/*{PurePosixPath(path).suffix}"
        for path in code
        if not any(_within(path, root) for root in roots if root != ".")
        and path.partition("/")[0].lower() not in _NOT_TESTED
    }
    escaped = {re.sub(r"[\[\]?\\]", r"\\\g<0>", pattern) for pattern in (*tops, f"/{suite.root}/")}
    return tuple(sorted(escaped)) if tops else ()


def _include_dirs(root: str, files: Sequence[str], read: Read) -> tuple[str, ...]:
    """Return the folders in which the tests' direct and indirect includes are found."""
    known, by_name = set(files), defaultdict(list)
    for path in files:
        by_name[posixpath.basename(path)].append(path)
    queue = [path for path in files if _within(path, root) and path.endswith((*_NATIVE, ".py"))]
    seen, uses = set(queue), defaultdict[str, int](int)
    for path in queue:
        for name in _INCLUDE.findall(read(path)):
            beside = posixpath.normpath(f"{_folder(path)}/{name}")
            matches = [m for m in by_name[posixpath.basename(name)] if f"/{m}".endswith(f"/{name}")]
            if beside in known:
                matches = [beside]
            elif len(matches) == 1:
                uses[matches[0].removesuffix(name).rstrip("/") or "."] += 1
            else:
                continue
            queue += [match for match in matches if match not in seen]
            seen.update(matches)
    return tuple(sorted(sorted(uses, key=lambda folder: -uses[folder])[:_MOST_INCLUDE_DIRS]))
