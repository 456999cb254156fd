"""This repository's own kernel suite, with its config."""

from kernelgate.config import CONFIG_PATH
from tests.support.repos import ROOT


def sample_files() -> dict[str, str]:
    paths = [
        ROOT / CONFIG_PATH,
        *(path for kind in ("py", "cl", "h") for path in ROOT.glob(f"kernels/**/*.{kind}")),
    ]
    return {str(path.relative_to(ROOT)): path.read_text() for path in paths}
