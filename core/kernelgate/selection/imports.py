"""Which files a Python import may load, whatever `sys.path` turns out to be."""

import sys
from collections.abc import Iterator

from kernelgate.frameworks.layout import Role, Use
from kernelgate.selection.index import FileIndex, folder_of, folders_above

_ENDINGS = (".py", "/__init__.py", ".pyx", ".pxd", "/__init__.pxd")


def import_uses(index: FileIndex, importer: str, module: str) -> Iterator[Use]:
    name = module.lstrip(".")
    parts = name.split(".")
    if module.startswith("."):
        folders = folders_above(importer)[len(module) - len(name) - 1 :][:1]
    else:
        folders = folders_above(importer)
    if "*" in name:
        package = folders[0] if folders and module.startswith(".") else ""
        pattern = "/".join(filter(None, [package, *parts]))
        yield from (Use(f"{pattern}{ending}", Role.GUESS) for ending in _ENDINGS)
    yield from (Use(path, Role.PYTHON) for folder in folders for path in _files(index, folder, parts))
    if not module.startswith(".") and parts[0] not in sys.stdlib_module_names:
        yield Use(name, Role.MODULE)


def module_files(index: FileIndex, module: str) -> Iterator[str]:
    """List the files of `module` under every folder that could be on `sys.path`."""
    parts = module.split(".")
    folders = {
        path.removesuffix(file).rstrip("/") for file in _candidates(parts) for path in index.ending_in(file)
    }
    folders.update(folder_of(link) for link in index.by_name.get(parts[0], ()) if link in index.links)
    return (path for folder in sorted(folders) for path in _files(index, folder, parts))


def package_uses(index: FileIndex, path: str) -> Iterator[Use]:
    """Yield the `__init__.py` files that run before a module is imported."""
    for folder in folders_above(path):
        yield from (Use(found, Role.PYTHON) for found in index.locate(folder, "__init__.py"))


def _candidates(parts: list[str]) -> Iterator[str]:
    for length in range(1, len(parts) + 1):
        stem = "/".join(parts[:length])
        yield from (stem + ending for ending in _ENDINGS)


def _files(index: FileIndex, folder: str, parts: list[str]) -> Iterator[str]:
    if any(parts[0] + ending in index.names for ending in ("", *_ENDINGS)):
        for file in _candidates(parts):
            yield from index.locate(folder, file)
