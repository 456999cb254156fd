"""Write a project as a pytest, lit, CTest or command suite, with the command that runs its plain tool."""

import json
import posixpath
from typing import NamedTuple

from tests.differential.languages import LANGUAGES

_CONVERT = "cp tables/sizes.txt table.tmp"


class Written(NamedTuple):
    files: dict[str, str]
    settings: dict
    """The suite's keys in kernelgate's config."""
    command: str
    """Runs all tests and shows their output, once the suite's `configure` and `build` have run."""


def write(project):
    """Return all of a project's files, and the shell command that builds and tests it without kernelgate."""
    language = LANGUAGES[project.language](project)
    files, settings, command = SUITES[project.suite](project, language)
    settings = {"type": project.suite, "root": project.root, **settings}
    if project.lists_sources:
        settings["sources"] = [f"/{project.src}/", f"/{project.root}/"]
    files |= language.library() | {
        ".github/kernelgate.yml": json.dumps({"suites": {"s": settings}}),
        ".gitignore": "*.tmp\n__pycache__\nOutput\n.lit_test_times.txt\n",
        ".cache/.keep": "",
        "README.md": f"{project.readme}\n",
        f"{project.data}/offset": f"{project.value('data')}\n",
        "tables/sizes.txt": f"{project.value('table')}\n",
        project.lock: f"{project.value('lock')}\n",
    }
    steps = [settings[step] for step in ("configure", "build") if step in settings]
    return Written(files, settings, " && ".join([*steps, command]))


def _build_script(project):
    """Return the files and settings of a build, if any test needs one."""
    if project.reads("table"):
        return {"build.sh": f"{_CONVERT}\n"}, {"build": "sh build.sh"}
    return {}, {}


def _pytest(project, language):
    files, settings = _build_script(project)
    up = project.root.count("/") + 1
    files["pytest.ini"] = "[pytest]\npythonpath = .\n"
    files[f"{project.root}/conftest.py"] = (
        f'import os, pathlib\nos.environ["TOP"] = str(pathlib.Path(__file__).parents[{up}])\n'
        f'FEATURES = ["{project.feature}"]\n'
    )
    for check in project.checks:
        path = f"{project.root}/{'test' if check.registered else 'tests'}_{check.file}.py"
        files[path] = language.tests([other for other in project.checks if other.file == check.file])
    return Written(files, settings, f"python -m pytest -s -q --tb=no {project.root}")


def _lit(project, language):
    files, settings = _build_script(project)
    files[f"{project.root}/lit.cfg.py"] = f"""\
import os
import lit.formats
config.name = "sample"
config.test_format = lit.formats.ShTest()
config.suffixes = ["{language.suffix}"]
config.environment["TOP"] = os.path.abspath(__file__).rsplit(os.sep, {project.root.count("/") + 2})[0]
config.available_features.add("{project.feature}")
"""
    src = posixpath.relpath(project.src, project.root)
    for check in project.checks:
        run = f"cc -w %s %S/{src}/{check.unit}.c -o %t && %t" if project.language == "c" else "sh %s"
        lines = [f"REQUIRES: {check.needs}"] * bool(check.needs)
        lines += [check.blocker, "UNSUPPORTED: true"] * check.disabled
        start = "".join(f"{language.comment} {line}\n" for line in [*lines, f"RUN: {run}"])
        suffix = language.suffix if check.registered else {".c": ".cc", ".sh": ".bash"}[language.suffix]
        files[f"{project.root}/{check.name}{suffix}"] = start + language.test(check)
    return Written(files, settings, f"lit -a -j1 --order=lexical {project.root}")


def _sources(project, language):
    return {f"{project.root}/{check.name}{language.suffix}": language.test(check) for check in project.checks}


def _ctest(project, language):
    is_c = project.language == "c"
    lines = [
        "cmake_minimum_required(VERSION 3.21)",
        # Trying the compiler out, and make's checks of the build files, would take longer than the build.
        *("set(CMAKE_C_COMPILER_FORCED On)", "set(CMAKE_SUPPRESS_REGENERATION On)"),
        "set(CMAKE_RULE_MESSAGES Off)",
        f"project(sample {'C' if is_c else 'NONE'})",
        "enable_testing()",
        f"set(WITH_{project.feature.upper()} On)",
        f"add_custom_target(table ALL COMMAND {_CONVERT} WORKING_DIRECTORY ${{CMAKE_SOURCE_DIR}})",
    ]
    for check in (check for check in project.checks if check.registered):
        name, source = check.name, f"{project.root}/{check.name}{language.suffix}"
        added = [f"add_executable({name} {source} {project.src}/{check.unit}.c)"] * is_c
        added.append(f"add_test(NAME {name} COMMAND {name if is_c else 'sh ${CMAKE_SOURCE_DIR}/' + source})")
        added.append(f"set_tests_properties({name} PROPERTIES ENVIRONMENT TOP=${{CMAKE_SOURCE_DIR}})")
        if check.disabled:
            added += [f"# {check.blocker}", f"set_tests_properties({name} PROPERTIES DISABLED On)"]
        lines += [f"if(WITH_{check.needs.upper()})", *added, "endif()"] if check.needs else added
    files = _sources(project, language) | {"CMakeLists.txt": "\n".join(lines) + "\n"}
    settings = {"configure": "cmake -S . -B b.tmp", "build": "cmake --build b.tmp", "build_dir": "b.tmp"}
    return Written(files, settings, "ctest --test-dir b.tmp -V")


_RUN_ONE = """\
export TOP=$PWD
status=0
run() {
  name=$1; shift
  output=$("$@" 2>&1) && result= || { result="<failure>exit $?: $output</failure>"; status=1; }
  echo "$output"
  echo "<testcase classname='sample' name='$name'>$result</testcase>" >> report.tmp
}
echo "<testsuite>" > report.tmp
"""


def _command(project, language):
    is_c = project.language == "c"
    rules, runs = [f"table.tmp: tables/sizes.txt\n\t{_CONVERT}"], [f"WITH_{project.feature.upper()}=1"]
    for check in (check for check in project.checks if check.registered):
        name, source = check.name, f"{project.root}/{check.name}{language.suffix}"
        rules += [f"{name}.tmp: {source} {project.src}/{check.unit}.c\n\t$(CC) -w $^ -o $@"] * is_c
        guard = f'[ -z "$WITH_{check.needs.upper()}" ] || ' * bool(check.needs)
        runs.append(f"{guard}run {name} {f'./{name}.tmp' if is_c else f'sh {source}'}")
    files = _sources(project, language) | {
        "Makefile": "".join(f"all: {rule.partition(':')[0]}\n{rule}\n" for rule in rules),
        "run.sh": _RUN_ONE + "\n".join(runs) + '\necho "</testsuite>" >> report.tmp\nexit $status\n',
    }
    return Written(files, {"build": "make", "run": "sh run.sh", "report": "report.tmp"}, "sh run.sh")


SUITES = {"pytest": _pytest, "lit": _lit, "ctest": _ctest, "command": _command}
