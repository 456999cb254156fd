"""Recording a suite through its adapter, and asking the native differ about an edit."""

from dataclasses import replace

from kernelgate.model.jobs import Cell
from kernelgate.model.recording import members
from kernelgate.selection.recorded.differ import CannotVouch, Edit
from kernelgate.selection.recorded.differs import differ_for
from kernelgate_runner.adapters.registry import adapter_for
from kernelgate_runner.jobs.recording import make_recording
from tests.support.repos import Repo
from tests.support.suites import make_adapter, run

STATIC = "static"


async def record(folder, files, **suite):
    Repo(folder / "repo").commit(files)
    adapter = adapter_for(replace(make_adapter(folder, **suite).workspace, records=True))
    try:
        results = await run(adapter)
        tests = await adapter.list_tests()
        footprints = await adapter.footprints(tests)
    finally:
        await adapter.close()
    return footprints and make_recording(Cell("s", "d", "v"), adapter.workspace, tests, results, footprints)


def ids(recording, tests):
    return {recording.tests[index].id for index in members(tests)}


def picked(recording, files, path, old, new):
    """The tests that replacing `old` picks, with their reasons, or STATIC."""
    assert files[path].count(old) == 1, old
    edit = Edit(path, files[path].encode(), files[path].replace(old, new).encode(), None)
    try:
        hits = list(differ_for(path)(edit, recording))
    except CannotVouch:
        return STATIC
    return {id: hit.reason for hit in reversed(hits) for id in ids(recording, hit.tests)}
