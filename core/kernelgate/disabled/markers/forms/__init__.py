"""The registry of marker forms. Each module defines a `FINDER`, and is imported on first use."""

from functools import cache
from importlib import import_module

from kernelgate.disabled.markers.form import Finder, Form
from kernelgate.model.markers import Marker

_MODULES = (
    "lit",
    "lit_folder",
    "lit_excludes",
    "python",
    "python_commented",
    "python_list",
    "python_early_return",
    "gtest_disabled",
    "cpp_skip",
    "catch2_tags",
    "catch2_wrapper",
    "cpp_decorators",
    "cpp_dead_block",
    "cpp_conditional",
    "cpp_early_return",
    "cpp_commented",
    "cmake_properties",
    "cmake_skip_list",
    "cmake_commented",
    "cmake_calls",
    "skip_list",
    "data_list",
)


@cache
def all_finders() -> tuple[Finder, ...]:
    return tuple(import_module(f"{__name__}.{name}").FINDER for name in _MODULES)


@cache
def all_forms() -> dict[str, Form]:
    return {name: form for finder in all_finders() for name, form in finder.forms.items()}


def form_of(marker: Marker) -> Form:
    """Return a marker's form. One that only a later version knows gets the defaults."""
    return all_forms().get(marker.form) or Form()
