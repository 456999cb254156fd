"""Finding the source lines of addresses, with `addr2line`."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable

from kernelgate_runner.adapters.base import Workspace
from kernelgate_runner.adapters.ctest.batches import batch_folder, read_if_written
from kernelgate_runner.adapters.native.trace_log import Address

SOURCE_PREFIX = "/kernelgate-source"
"""What debug information calls the checkout, so that a compiler cache may serve objects from any."""

_LINE = re.compile(r"(/.*):([1-9]\d*)(?: \(discriminator \d+\))?")
_SCRIPT = 'cd "$1"; shift; n=0; for module; do addr2line -fe "$module" <$n.in >$n.out; n=$((n + 1)); done'
_INITIALISER = re.compile(
    r"_GLOBAL__sub_[ID]_|_Z\d+__static_initialization_and_destruction|__cxx_global_|__tls_init"
)
"""Functions that the compiler makes for a file's variables, and places on its last line."""
_MODULES_AT_ONCE = 200


async def source_lines(workspace: Workspace, addresses: Iterable[Address]) -> dict[Address, tuple[str, int]]:
    """Return the absolute path and the line of each address that has them. An initialiser's line is 0."""
    by_module = defaultdict(list)
    for address in addresses:
        by_module[address.module].append(address)
    lines, root = {}, workspace.checkout.root
    while by_module:
        modules = dict(by_module.popitem() for _ in range(min(len(by_module), _MODULES_AT_ONCE)))
        with batch_folder(workspace) as folder:
            for number, wanted in enumerate(modules.values()):
                (folder / f"{number}.in").write_text("".join(f"{address.offset}\n" for address in wanted))
            timeout = workspace.suite.build_timeout
            await workspace.run("sh", "-c", _SCRIPT, "sh", folder, *modules, timeout=timeout)
            for number, wanted in enumerate(modules.values()):
                answers = os.fsdecode(read_if_written(workspace, folder / f"{number}.out")).split("\n")
                for address, name, place in zip(wanted, answers[::2], answers[1::2], strict=False):
                    if found := _LINE.fullmatch(place):
                        path = found[1].replace(f"{SOURCE_PREFIX}/", f"{root}/", 1)
                        lines[address] = path, 0 if _INITIALISER.match(name) else int(found[2])
    return lines
