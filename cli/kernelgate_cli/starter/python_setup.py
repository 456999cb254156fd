"""The `setup` and `build` of a Python project's suite.

`setup` sees only its inputs and installs only dependencies. It reads them from the project's own files each
time, so that a pull request which changes one is tested with it.
"""

import json
import posixpath
import re
import shlex
import shutil
from collections.abc import Iterable
from dataclasses import dataclass

from kernelgate_cli.starter.python_project import PythonProject

_ENV = '"$KERNELGATE_ENV"'
_PYTHON = f"{_ENV}/bin/python"
_PIP = f"{_PYTHON} -m pip install"
_OWN_VENV = "build/kernelgate-venv"
_LOCAL_LINE = r"^[[:space:]]*(- +)?((-e|--editable)[ =]*)?(\.|file:)"
"""For grep: a line of a requirements or conda file that installs from the checkout."""
_FOR_EDITABLE = {
    "hatchling": ["editables"],
    "pdm": ["editables"],
    "setuptools": ["wheel"],
    "scikit": ["cmake", "ninja"],
    "meson": ["ninja"],
}
"""What each build backend asks for only once it runs, when there is no network."""


@dataclass(frozen=True)
class PythonSetup:
    tool: str
    run: str
    inputs: tuple[str, ...]
    build: str | None
    """Installs the checkout as an editable package, into a small environment that sees `setup`'s."""
    python: str | None


def python_setup(project: PythonProject) -> PythonSetup | None:
    """Return None for a project that declares nothing, and so runs in kernelgate's own Python."""
    steps, inputs = (_locked if project.tool in ("uv", "poetry", "pdm") else _unlocked)(project)
    installs = project.needs_installing
    if installs:
        backend = str(project.table("build-system").get("build-backend", "setuptools"))
        more = [name for start, names in _FOR_EDITABLE.items() if backend.startswith(start) for name in names]
        if "requires" in project.table("build-system"):
            steps += _from_pyproject(project, [("build-system", "requires")], "build-requirements.txt")
            inputs.append("pyproject.toml")
            more[:0] = ["-r", "build-requirements.txt"]
        else:
            more.append("setuptools>=64")
        steps.append(f"{_PIP} {shlex.join(more)}")
    if not steps:
        return None
    create = [] if project.tool == "conda" else [f"python3 -m venv {_ENV}"]
    enter = [] if project.folder == "." else [shlex.join(["cd", f"./{project.folder}"])]
    paths = (posixpath.normpath(f"/{project.folder}/{path}") for path in inputs)
    return PythonSetup(
        tool=project.tool,
        run="\n".join(["set -e", *enter, *create, *steps, f"{_PIP} pytest"]),
        inputs=tuple(re.sub(r"[][*?\\]", r"\\\g<0>", path) for path in dict.fromkeys(paths)),
        build=_editable_install(project) if installs else None,
        python=f"{_OWN_VENV}/bin/python" if installs else None,
    )


def _options(option: str, values: Iterable[str]) -> str:
    return "".join(f" {option} {shlex.quote(value)}" for value in values)


def _locked(project: PythonProject) -> tuple[list[str], list[str]]:
    """Install with the project's own tool, which is kept out of the environment that it fills."""
    tool, extras, groups = project.tool, project.extras, project.groups
    command = {
        "uv": f"UV_PROJECT_ENVIRONMENT={_ENV} .tool/bin/uv sync --python {_PYTHON}"
        + " --inexact --compile-bytecode"
        + " --all-packages" * bool(project.members)
        + f" --no-install-workspace{_options('--extra', extras)}{_options('--group', groups)}",
        "poetry": f"VIRTUAL_ENV={_ENV} .tool/bin/poetry install --no-root --compile"
        + f"{_options('--extras', extras)}{_options('--with', groups)}",
        "pdm": f"PDM_PYTHON={_PYTHON} PDM_CHECK_UPDATE=false .tool/bin/pdm install --no-self"
        + (" --prod" * (not groups) + _options("--group", dict.fromkeys([*extras, *groups]))),
    }[tool]
    # A lock file is listed even if there is none yet, so that adding one takes effect.
    inputs = ["pyproject.toml", f"{tool}.lock", *(f"{folder}/pyproject.toml" for folder in project.members)]
    inputs += [f"{tool}.toml"] * (f"{tool}.toml" in project.files)
    package = "'pdm[locked]'" if tool == "pdm" else tool  # PDM breaks with its dependencies' newest releases.
    return ["python3 -m venv .tool", f".tool/bin/pip install --no-compile {package}", command], inputs


def _unlocked(project: PythonProject) -> tuple[list[str], list[str]]:
    """Install with pip, after conda if the project has an environment file."""
    steps, files = [], project.requirement_files
    inputs = project.with_includes([*filter(None, [project.conda_file]), *files])
    local = re.compile(_LOCAL_LINE.replace("[[:space:]]", r"\s"), re.M)
    if naming_itself := [path for path in inputs if local.search(project.read(path))]:
        steps.append(f"sed -i -E {shlex.quote(f'/{_LOCAL_LINE}/d')} {shlex.join(naming_itself)}")
    if project.conda_file:
        conda = next(filter(shutil.which, ("micromamba", "mamba")), "conda")
        steps.append(f"{conda} env create --yes --prefix {_ENV} --file {project.conda_file}")
        steps.append(f"{_PYTHON} -m ensurepip")
    lists: list[tuple[str, ...]] = []
    if project.table("project"):
        extras = _with_inner(project, "project.optional-dependencies", project.extras)
        lists = [
            ("project", "dependencies"),
            *(("project", "optional-dependencies", each) for each in extras),
        ]
    lists += (
        ("dependency-groups", each) for each in _with_inner(project, "dependency-groups", project.groups)
    )
    if lists:
        steps += _from_pyproject(project, lists, "declared.txt")
        inputs.append("pyproject.toml")
        files = [*files, "declared.txt"]
    if copied := project.setuptools_requirements:
        steps.append("# Copied from setup.py or setup.cfg. `build` fails if those ask for more.")
    if files or copied:
        steps.append(f"{_PIP}{_options('-r', files)} {shlex.join(copied)}".rstrip())
    return steps, inputs


def _own_name(project: PythonProject) -> str:
    """Return a pattern for a requirement on the project's own extras, which it captures."""
    name = re.sub(r"[\W_]+", "[-_.]", str(project.table("project").get("name", "")))
    return rf"(?i){name} *\[(.*)\]"


def _with_inner(project: PythonProject, table: str, names: Iterable[str]) -> list[str]:
    """Return these extras or groups, and those that they include."""
    lists, found = project.table(table), list(names)
    for name in found:
        for item in lists.get(name, ()):
            own = re.match(_own_name(project), str(item))
            inner = (
                [item.get("include-group")] if isinstance(item, dict) else own[1].split(",") if own else []
            )
            found += [each for each in (str(each).strip() for each in inner) if each not in found]
    return [name for name in found if name in lists]


def _from_pyproject(project: PythonProject, lists: Iterable[tuple[str, ...]], into: str) -> list[str]:
    """Return a step that writes these lists as a requirements file. pip reads only whole projects."""
    lines = ["import tomllib", 'toml = tomllib.loads(open("pyproject.toml", encoding="utf-8-sig").read())']
    for *tables, key in lists:
        source = (
            "toml" + "".join(f"[{json.dumps(table)}]" for table in tables) + f".get({json.dumps(key)}, [])"
        )
        items = project.table(".".join(tables)).get(key, ())
        if any(isinstance(item, dict) or re.match(_own_name(project), str(item)) for item in items):
            lines[0] = "import re, tomllib"
            source = (
                f"(r for r in {source} if isinstance(r, str) and not re.match({_own_name(project)!r}, r))"
            )
        lines.append(f'print(*{source}, sep="\\n")')
    return [f"{_PYTHON} - > {into} <<'END'", *lines, "END"]


def _editable_install(project: PythonProject) -> str:
    python = f"{_OWN_VENV}/bin/python"
    packages = "import site; print(site.getsitepackages()[0])"
    folder = "." if project.folder == "." else f"./{project.folder}"
    # Without --no-deps, pip checks that the environment has what the project asks for.
    check = "--no-index" if project.setuptools_requirements else "--no-index --no-deps"
    return "\n".join(
        [
            "set -e",
            f"{_PYTHON} -m venv --clear --without-pip {_OWN_VENV}",
            f"""packages=$({_PYTHON} -c '{packages}')""",
            f"""own=$({python} -c '{packages}')""",
            """echo "import site; site.addsitedir('$packages')" > "$own"/setup.pth""",
            f"{python} -m pip install {check} --no-build-isolation --editable {shlex.quote(folder)}",
        ]
    )
