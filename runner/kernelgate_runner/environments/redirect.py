"""A `sitecustomize` hook that makes each Python of a local merge-base run import the base's code.

An editable install leads to the work tree, so the base would run the change's code and a new failure would
look old. PYTHONPATH cannot undo that: such installs also use `.pth` files and import finders, and tests start
Pythons of their own. Only this hook runs in all of those, after the `.pth` files, and without a change to
the user's environment. It must work on Python 3.7.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any


class Redirect:
    def __init__(self, work_tree: Path, base: Path) -> None:
        self._work_tree, self._base = work_tree, base

    def moved(self, path: str) -> str:
        """Return the base's counterpart of a work tree path. A Python environment serves both sides."""
        real = Path(os.path.realpath(path)) if path.startswith("/") else Path()
        places = [real, *real.parents]
        if self._work_tree not in places or any(
            map(self._is_shared, places[: places.index(self._work_tree)])
        ):
            return path
        return str(self._base / real.relative_to(self._work_tree))

    def _is_shared(self, folder: Path) -> bool:
        # The base's own temporary folder may lie in the work tree too.
        return folder == self._base.parent.parent or any(
            os.access(folder / sign, os.F_OK) for sign in ("pyvenv.cfg", "conda-meta")
        )

    def find_spec(self, name: str, *where: Any) -> ModuleSpec | None:
        finders: list[Any] = sys.meta_path
        later = (finder for finder in finders[finders.index(self) + 1 :] if hasattr(finder, "find_spec"))
        spec: ModuleSpec | None = next(filter(None, (f.find_spec(name, *where) for f in later)), None)
        if not (spec and spec.origin) or (own := self.moved(spec.origin)) == spec.origin:
            return spec
        if not Path(own).exists():
            raise ModuleNotFoundError(f"No module named {name!r} at the merge base", name=name)
        return spec_from_file_location(name, own)


if __name__ == "sitecustomize":
    _here = Path(__file__).parent
    _redirect = Redirect((_here / "work-tree").resolve(), (_here / "base").resolve())
    sys.path[:] = map(_redirect.moved, sys.path)
    sys.meta_path.insert(0, _redirect)
    _hidden = PathFinder.find_spec(__name__, [path for path in sys.path if Path(path) != _here])
    if _hidden and _hidden.loader:  # The environment's own, which the head's run gets too.
        _hidden.loader.exec_module(module_from_spec(_hidden))
