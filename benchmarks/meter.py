"""`meter.py FILE COMMAND...` writes the command's seconds and peak KiB to FILE.

A child's peak memory starts at its parent's, so the parent has to be as small as this.
"""

import os
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
    figures = f"{time.perf_counter() - started} {usage.ru_maxrss}"
    os.write(os.open(sys.argv[1], os.O_WRONLY), figures.encode())
    sys.exit(os.waitstatus_to_exitcode(status))
