"""Write a project's library and tests in Python, C or shell. Tests find the repository through $TOP."""

import posixpath


def _hidden(name):
    """Spell a file's name so that no scan can read it. This stands in for a package installer."""
    return "".join(f"\\{byte:03o}" for byte in name.encode())


def _product(unit, x):
    right = f"{x} + {x} * {unit.factor - 1}" if unit.refactored else f"{x} * {unit.factor}"
    return right + (f" + ({x} <= {unit.wrong_cases}) * {unit.error}" if unit.wrong_cases else "")


class Python:
    def __init__(self, project):
        self.project = project

    def library(self):
        p = self.project
        files = {
            f"{p.src}/{unit.name}.py": f"# {unit.comment}\ndef {unit.name}(x):\n"
            f"    return {'undefined' if unit.crashes else _product(unit, 'x')}\n"
            for unit in p.units
        }
        checking = f"""\
import os
from pathlib import Path

TOP = Path(os.environ["TOP"])
state = []

def compare(label, compute, factor):
    cache = TOP / ".cache/warm.tmp"
    error = len(state) + {int(p.wrong_when_cold)} * (not cache.exists())
    cache.touch()
    state.append(1)
    got = {{x: compute(x) + error for x in (1, 2, 3)}}
    {"state.pop()" if p.cleans_up else "pass"}
    for x in got:
        print(f"\\n{{label}} case {{x}}:", "ok" if got[x] == x * factor else f"got {{got[x]}}")
    {"print(object(), os.getpid())" if p.noisy else "pass"}
    assert got == {{x: x * factor for x in got}}
"""
        return files | {
            f"{p.src}/__init__.py": "",
            f"{p.src}/bias.py": f"BIAS = {p.value('header')}\n",
            f"{p.src}/checking.py": checking,
        }

    def tests(self, checks):
        p = self.project
        imports = {"import pytest", f"from {p.src}.checking import TOP, compare, state"}
        imports |= {f"from {p.src}.{check.unit} import {check.unit}" for check in checks}
        imports |= {f"from {p.src}.bias import BIAS" for check in checks if "header" in check.inputs}
        imports |= {"from conftest import FEATURES" for check in checks if check.needs}
        return "\n\n".join(["\n".join(sorted(imports)), *map(self._test, checks)])

    def _test(self, check):
        p = self.project
        listed = f'sum(int(path.read_text()) for path in (TOP / "{p.data}").iterdir())'
        terms = {
            "header": "BIAS",
            "data": listed if p.lists_data else f'int((TOP / "{p.data}/offset").read_text())',
            "table": 'int((TOP / "table.tmp").read_text())',
            "lock": f'int((TOP / bytes.fromhex("{p.lock.encode().hex()}").decode()).read_text())',
        }
        total = " + ".join([f"{check.unit}(x)", *(terms[name] for name in check.inputs)])
        return (
            f'@pytest.mark.skipif("{check.needs}" not in FEATURES, reason="needs it")\n' * bool(check.needs)
            + f'@pytest.mark.skip(reason="{check.blocker}")\n' * check.disabled
            + f"def {check.name}():\n    # {check.comment}\n"
            + f'    compare("{check.label}", lambda x: {total}, {check.factor})\n'
            + "    state.append(1)\n" * check.leaks
        )


class C:
    suffix, comment = ".c", "//"

    def __init__(self, project):
        self.project = project
        self._src = posixpath.relpath(project.src, project.root)

    def library(self):
        p = self.project
        files = {
            f"{p.src}/{unit.name}.c": f"// {unit.comment}\nint {unit.name}(int x) {{\n"
            + "  __builtin_trap();\n" * unit.crashes
            + f"  return {_product(unit, 'x')};\n}}\n"
            for unit in p.units
        }
        checking = f"""\
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static int number(const char *path) {{ int n = 9; fscanf(fopen(path, "r"), "%d", &n); return n; }}
static int touch(const char *path) {{ int had = !access(path, F_OK); fclose(fopen(path, "w")); return had; }}
static int compare(const char *label, int (*compute)(int), int factor) {{
  chdir(getenv("TOP"));
  int error = touch("state.tmp") + {int(p.wrong_when_cold)} * !touch(".cache/warm.tmp"), failed = 0;
  for (int x = 1; x <= 3; x++) {{
    int got = compute(x) + error;
    printf(got == x * factor ? "%s case %d: ok\\n" : "%s case %d: got %d\\n", label, x, got);
    failed |= got != x * factor;
  }}
  {_C_NOISE * p.noisy}
  {'remove("state.tmp");' * p.cleans_up}
  return failed;
}}
"""
        return files | {
            f"{p.src}/bias.h": f"#define BIAS {p.value('header')}\n",
            f"{p.src}/checking.h": checking,
        }

    def test(self, check):
        p = self.project
        terms = {
            "header": "BIAS",
            "data": f'sum_of("{p.data}")' if p.lists_data else f'number("{p.data}/offset")',
            "table": 'number("table.tmp")',
            "lock": f'number("{_hidden(p.lock)}")',
        }
        total = " + ".join([f"{check.unit}(x)", *(terms[name] for name in check.inputs)])
        return (
            f'// {check.comment}\n#include "{self._src}/checking.h"\n'
            + f'#include "{self._src}/bias.h"\n' * ("header" in check.inputs)
            + _C_LISTER * (p.lists_data and "data" in check.inputs)
            + f"int {check.unit}(int);\nstatic int compute(int x) {{ return {total}; }}\n"
            + f'int main(void) {{\n  int failed = compare("{check.label}", compute, {check.factor});\n'
            + '  touch("state.tmp");\n' * check.leaks
            + "  return failed;\n}\n"
        )


_C_NOISE = r'printf("buffer at %p\n", (void *)&error);'
_C_LISTER = """\
static int sum_of(const char *name) {
  DIR *folder = opendir(name);
  int sum = 0;
  char path[512];
  for (struct dirent *entry; (entry = readdir(folder));)
    if (entry->d_name[0] != '.') sprintf(path, "%s%c%s", name, '/', entry->d_name), sum += number(path);
  return sum;
}
"""


class Shell:
    suffix, comment = ".sh", "#"

    def __init__(self, project):
        self.project = project

    def library(self):
        p = self.project
        files = {
            f"{p.src}/{unit.name}.sh": f"# {unit.comment}\nop_{unit.name}() {{\n"
            + "  kill -SEGV $$\n" * unit.crashes
            + f"  got=$(({_product(unit, '$1')}))\n}}\n"
            for unit in p.units
        }
        checking = f"""\
compare() {{
  error=0 failed=0
  [ -e state.tmp ] && error=1
  [ -e .cache/warm.tmp ] || error=$((error + {int(p.wrong_when_cold)}))
  : > state.tmp > .cache/warm.tmp
  for x in 1 2 3; do
    $2 $x
    got=$((got + $4 + error))
    if [ $got = $((x * $3)) ]; then echo "$1 case $x: ok"; else echo "$1 case $x: got $got"; failed=1; fi
  done
  {'echo "process $$"' * p.noisy}
  {"rm state.tmp" * p.cleans_up}
}}
"""
        return files | {f"{p.src}/bias.sh": f"BIAS={p.value('header')}\n", f"{p.src}/checking.sh": checking}

    def test(self, check):
        p = self.project
        terms = {
            "header": "BIAS",
            "data": f"$(cat {p.data}/{'*' if p.lists_data else 'offset'})",
            "table": "$(cat table.tmp)",
            "lock": f"$(cat $(printf '{_hidden(p.lock)}'))",
        }
        total = " + ".join(["0", *(terms[name] for name in check.inputs)])
        return (
            f'# {check.comment}\ncd "$TOP"\n. {p.src}/checking.sh\n. {p.src}/{check.unit}.sh\n'
            + f". {p.src}/bias.sh\n" * ("header" in check.inputs)
            + f"compare {check.label} op_{check.unit} {check.factor} $(({total}))\n"
            + ": > state.tmp\n" * check.leaks
            + "exit $failed\n"
        )


LANGUAGES = {"python": Python, "c": C, "sh": Shell}
