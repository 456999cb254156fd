"""Warn of config values that are valid but probably mistaken."""

from kernelgate.config.models import Config
from kernelgate.git.trees import Tree
from kernelgate.globs import path_matcher
from kernelgate.selection.scope import Scope


def config_notes(config: Config, tree: Tree) -> list[str]:
    paths = [*tree.files, *tree.submodules]
    notes = []
    for name, suite in config.suites.items():
        folders = [("root", suite.root), *(("include_dirs", folder) for folder in suite.include_dirs)]
        patterns = [("sources", pattern) for pattern in suite.sources]
        patterns += [("config", pattern) for pattern in suite.config]
        patterns += [("rules", pattern) for rule in suite.rules for pattern in rule.changed]
        problems = [
            (key, f"`{folder}` holds no files")
            for key, folder in folders
            if not any(folder in (".", path) or path.startswith(f"{folder}/") for path in paths)
        ]
        problems += [
            (key, f"`{pattern}` matches no file")
            for key, pattern in patterns
            if not any(map(path_matcher([pattern.removeprefix("!")]), paths))
        ]
        problems = [(key, f"{problem}; paths start at the repository root") for key, problem in problems]
        scope = Scope(suite)
        own = list(filter(scope.in_root, paths))
        if scope.root and own and not any(map(scope.is_source, own)):
            fix = f"add `/{suite.root}/`, so that a file there which no test is known to use runs the suite"
            problems.append(("sources", f"this replaces the default, `root`; {fix}"))
        for key, problem in problems:
            text = f"`suites.{name}.{key}`: {problem}"
            notes.append(str(config._origin.error(("suites", name, key), text)))
    return notes
