"""`python -m tests.differential SEED ...` replays seeds, and keeps each repository for a closer look."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from tests.differential.trial import run_trial

parser = argparse.ArgumentParser(prog="python -m tests.differential")
parser.add_argument("seeds", nargs="+", type=int, metavar="SEED")
parser.add_argument("--record", action="store_true", help="record the base first")
all_right, options = True, parser.parse_args()
for seed in options.seeds:
    folder = Path(tempfile.mkdtemp(prefix=f"kernelgate-seed-{seed}-"))
    trial = run_trial(seed, folder, recorded=options.record)
    print(trial.plain_output, json.dumps(trial.report, indent=2), sep="\n")
    print(f"{'Right' if trial.is_right else 'Wrong'}: {trial}. The repository is {folder / 'repo'}.")
    all_right &= trial.is_right
sys.exit(not all_right)
