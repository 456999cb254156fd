"""Skipping a test whose tool or data is absent. CI allows no such skip."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.repos import ROOT

SHARED = ROOT / Path(os.environ.get("KERNELGATE_SHARED", "../shared"))


def need(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need_program(name):
    path = shutil.which(name)
    need(path, f"{name} is not installed")
    return path


def shared_folder():
    need(SHARED.is_dir(), f"no reference data in {SHARED}; set KERNELGATE_SHARED")
    return SHARED
