"""A GPU as its vendor's kernel driver describes it."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

_BRANDS = {"nvidia", "geforce", "tesla", "quadro", "amd", "radeon", "instinct", "intel", "r", "tm"}
_BRANDS |= {"data", "center", "gpu"}


@dataclass(frozen=True)
class Card:
    """One GPU, or one partition of a GPU."""

    vendor: str
    serial: str
    """What tells it from the vendor's other cards, through reboots and driver updates."""
    name: str
    """Empty if only a runtime knows it."""
    driver: str
    driver_version: str
    """Empty if only a runtime knows it."""
    pci_address: str
    env: Mapping[str, str]
    nodes: tuple[Path, ...]
    api: str
    """The vendor's own API."""
    runtime: str | None
    """That API's library, if it is installed."""
    uuid: str = ""
    """As the vendor's tools spell it."""
    features: tuple[str, ...] = ()
    versions: tuple[tuple[str, str], ...] = ()
    sandbox_env: Mapping[str, str] = field(default_factory=dict)
    driver_paths: tuple[Path, ...] = ()
    reset_domain: str | None = None
    """Resetting a card interrupts the others with the same value."""
    refusal: str | None = None

    @property
    def id(self) -> str:
        return f"{self.vendor}-{self.serial}"


def runtime_command(api: str, library: str, task: str) -> tuple[str, ...]:
    return (sys.executable, "-IS", str(Path(__file__).with_name("ask_runtime.py")), api, library, task)


def model_feature(name: str) -> tuple[str, ...]:
    """Return the model as people write it: `h100` for "NVIDIA H100 80GB HBM3", `rtx_4090`, `mi300x`."""
    words = [word for word in re.findall("[a-z0-9]+", name.lower()) if word not in _BRANDS]
    last = next((index for index, word in enumerate(words) if not word.isalpha()), None)
    return () if last is None else ("_".join(words[: last + 1]),)


def allotted(cards: Sequence[Card], variable: str | None) -> list[Card]:
    """Return the cards that a visibility variable, such as a scheduler sets, lists by index or UUID."""
    if variable is None:
        return list(cards)
    chosen: list[Card] = []
    for entry in map(str.strip, variable.lower().split(",")):
        if entry.isdecimal():
            named = cards[int(entry) : int(entry) + 1]
        else:
            named = [card for card in cards if entry and card.uuid.lower().startswith(entry)]
        if len(named) != 1:  # The runtimes stop at the first entry that names no device, too.
            break
        chosen += [card for card in named if card not in chosen]
    return chosen


def read_text(path: Path) -> str:
    """Return a sysfs or procfs file's text, or nothing if it is absent or forbidden."""
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


def find_library(root: Path, name: str, *folders: str) -> Path | None:
    """Return the file of a library in these folders or the system's."""
    patterns = (*folders, "usr/lib/*-linux-gnu", "usr/lib64", "usr/lib", "usr/local/lib")
    found = (path for folder in patterns for path in sorted(root.glob(f"{folder}/{name}.so*")))
    return next((path.resolve() for path in found if path.exists()), None)
