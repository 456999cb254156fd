"""Skipping a test whose tool or data is absent. CI allows no such skip."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.repos import ROOT


def need(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need_program(name):
    path = shutil.which(name)
    need(path, f"{name} is not installed")
    return path


def shared_folder():
    folder = ROOT / Path(os.environ.get("KERNELGATE_SHARED", "../shared"))
    need(folder.is_dir(), f"no reference data in {folder}; set KERNELGATE_SHARED")
    return folder
