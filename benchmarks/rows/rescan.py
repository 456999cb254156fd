"""The files that the bot reads after a one-file push to the default branch."""

from pathlib import Path
from unittest import mock

from benchmarks.deployment import local_github
from benchmarks.figures import Figure
from benchmarks.inputs.mixed_tree import write_tree
from benchmarks.rows.disabled import FILES
from kernelgate.git.trees import Tree
from kernelgate_bot.store import tracking
from tests.support.bench import open_bench
from tests.support.hub import create_project

_PUSHED = "python/tests/test_pushed.py"
_TEXT = 'import pytest\n\n@pytest.mark.skip(reason="hangs")\ndef test_pushed(): pass\n'


async def measure(scratch: Path) -> list[Figure]:
    write_tree(scratch / "source", FILES)
    read, seen = Tree.read, []

    def noting(tree, paths):
        for path, content in read(tree, paths):
            seen.append(path)
            yield path, content

    async with local_github(scratch) as hub:
        project = await create_project(hub, source=scratch / "source")
        with mock.patch.object(Tree, "read", noting):
            async with open_bench(hub, scratch, project=project) as bench:
                at_first = len(seen)
                await project.maintainer.push("main", {_PUSHED: _TEXT})
                await bench.settle()
                async with bench.database.read() as tx:
                    tracked = await tracking.markers_of(tx, project.repo.id)
    assert at_first
    assert _PUSHED in {each.marker.path for each in tracked}
    return [
        Figure(
            f"Files that the bot rescans after a one-file push to {FILES:,} files",
            f"{len(seen) - at_first:,}",
            f"{at_first:,}: its first scan",
            "only that file",
            seen[at_first:] == [_PUSHED],
        )
    ]
