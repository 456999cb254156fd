"""A script that stands between the runner and one program, and ends all that the program started.

It does so when the program exits, and when standard input closes, which it does even if the runner is
killed. It then exits as the program did. Every program pays for its start-up, so it imports little.

    supervisor.py CWD MAX_TASKS WRAPPED PROGRAM [ARGUMENT...]
"""

import ctypes
import os
import resource
import select
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # Without the enums, which would be over a third of the start-up.

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_LINUX = sys.platform == "linux"
_COUNT_SECONDS = 0.5
_FATAL = (*range(1, 16), signal.SIGXCPU, signal.SIGXFSZ, signal.SIGSYS)


def _volunteer_for_oom_killer() -> None:
    """Have the kernel end a job's program, not the runner, if memory runs out between two looks at it."""
    try:
        with open("/proc/self/oom_score_adj", "wb", buffering=0) as file:  # noqa: PTH123
            file.write(b"1000")
    except OSError:
        pass


def _become(cwd: str, argv: list[str]) -> None:
    try:
        if _LINUX:
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
            _volunteer_for_oom_killer()
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.chdir(cwd)
        os.execvp(argv[0], argv)
    except OSError as error:
        os.write(2, os.fsencode(f"cannot run {argv[0]} in {cwd}: {error.strerror}\n"))
    finally:
        os._exit(127)


def process_tree() -> dict[int, list[tuple[int, int]]]:
    """Return each process's children, with the number of threads of each."""
    children: dict[int, list[tuple[int, int]]] = {}
    for name in filter(str.isdigit, os.listdir("/proc") if _LINUX else ()):  # noqa: PTH208
        try:
            with open(f"/proc/{name}/stat", "rb", buffering=0) as file:  # noqa: PTH123
                fields = file.read().rpartition(b")")[2].split()
            children.setdefault(int(fields[1]), []).append((int(name), int(fields[17])))
        except (OSError, IndexError):
            continue  # It has just ended.
    return children


def descendants(ancestor: int, children: dict[int, list[tuple[int, int]]]) -> dict[int, int]:
    """Take a process's descendants out of a tree, and return the number of threads of each, eldest first."""
    found = children.pop(ancestor, [])
    for pid, _ in found:
        found.extend(children.pop(pid, ()))
    return dict(found)


def _send(pid: int, number: int) -> None:
    try:  # noqa: SIM105
        os.kill(pid, number)
    except OSError:
        pass


def _watch(child: int, max_tasks: int) -> int:
    """Wait for the child and return its exit code. Kill it if it has to be stopped."""
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    for passed_on in (signal.SIGTERM, signal.SIGINT):
        signal.signal(passed_on, lambda number, _: _send(child, number))
    while True:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == child:
                return os.waitstatus_to_exitcode(ended[1])
        ready = select.select([0, woken], [], [], _COUNT_SECONDS if max_tasks else None)[0]
        if 0 in ready:
            break
        if ready:
            os.read(woken, 4096)
        elif sum(descendants(os.getpid(), process_tree()).values()) > max_tasks:
            os.write(2, f"\nkernelgate: stopped at more than {max_tasks} processes and threads\n".encode())
            break
    _send(child, signal.SIGKILL)
    return -signal.SIGKILL


def _end_descendants() -> None:
    """Kill every descendant. Orphans become our children, so none is left once we have no child."""
    try:
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for pid in descendants(os.getpid(), process_tree()):
                    _send(pid, signal.SIGKILL)
                os.wait()
    except ChildProcessError:
        pass


def main(cwd: str, max_tasks: str, wrapped: str, *argv: str) -> None:
    if _LINUX:
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    child = os.fork()
    if not child:
        _become(cwd, list(argv))
    for descriptor in os.listdir("/dev/fd"):  # noqa: PTH208
        os.closerange(max(3, int(descriptor)), int(descriptor) + 1)
    try:
        code = _watch(child, int(max_tasks))
    finally:
        _end_descendants()
    if int(wrapped) and code - 128 in _FATAL:
        code = 128 - code  # bubblewrap reports a signal as a shell does.
    if code < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)


if __name__ == "__main__":
    main(*sys.argv[1:])
