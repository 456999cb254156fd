"""`python -m tests.differential SEED ...` replays seeds, and keeps each repository for a closer look."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from tests.differential.trial import run_trial

parser = argparse.ArgumentParser(prog="python -m tests.differential")
parser.add_argument("seeds", nargs="+", type=int, metavar="SEED")
all_right = True
for seed in parser.parse_args().seeds:
    folder = Path(tempfile.mkdtemp(prefix=f"kernelgate-seed-{seed}-"))
    trial = run_trial(seed, folder)
    print(trial.plain_output, json.dumps(trial.report, indent=2), sep="\n")
    print(f"{'Right' if trial.is_right else 'Wrong'}: {trial}. The repository is {folder / 'repo'}.")
    all_right &= trial.is_right
sys.exit(not all_right)
