"""Start the command by forking a process that has done its imports, which saves most of a start's time."""

import multiprocessing
import os
import runpy
import sys
import tempfile

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["tests.support.preloaded"])


def _run_command(args, folder, environment, outputs):
    for stream, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    multiprocessing.set_start_method(None, force=True)
    sys.argv = ["kernelgate", *args]
    runpy.run_module("kernelgate_cli", run_name="__main__")


def start_command(args, folder, variables, stdout, stderr):
    """Start `kernelgate` in a process of its own, which appends its output to two existing files."""
    environment = {**os.environ, "KERNELGATE_GITHUB_API": "http://127.0.0.1:9", **variables}
    process = _SERVER.Process(target=_run_command, args=(args, folder, environment, (stdout, stderr)))
    process.start()
    return process
