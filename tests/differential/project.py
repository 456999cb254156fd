"""A small project, described apart from its suite type, and how a seed chooses one.

Each test compares a library function, its unit, with the right values for three cases, and prints a line for
each: `check_fill case 2: ok`. A test may add inputs to the function's result. Each input is 0 until spoilt.
"""

from dataclasses import dataclass, replace

NAMES = ("axpy", "blur", "copy", "fill", "gemm", "pool", "scan", "sort")
INPUTS = ("header", "data", "table", "lock")
"""A shared constant, a file of test data, a file that the build converts, and a locked version."""
BLOCKER = "https://github.com/acme/kernels/issues/12"


@dataclass(frozen=True)
class Unit:
    name: str
    factor: int
    wrong_cases: int = 0
    """How many of the three cases come out wrong."""
    error: int = 1
    crashes: bool = False
    refactored: bool = False
    comment: str = "Scales its argument."


@dataclass(frozen=True)
class Check:
    """One test."""

    name: str
    label: str
    """Starts each line that it prints, and stays when the test is renamed."""
    unit: str
    factor: int
    file: str
    """Its file's stem, where the suite type allows several tests in a file."""
    inputs: tuple[str, ...] = ()
    needs: str = ""
    """A feature without which it does not run."""
    disabled: bool = False
    registered: bool = True
    leaks: bool = False
    comment: str = "Compares three cases."

    @property
    def blocker(self):
        return f"{self.label} is off until {BLOCKER}"


@dataclass(frozen=True)
class Project:
    suite: str
    language: str
    root: str
    src: str
    data: str
    lock: str
    lists_sources: bool
    lists_data: bool
    """Tests find their data by listing a folder, and not by its name."""
    noisy: bool
    """Tests print something that differs between runs."""
    units: tuple[Unit, ...]
    checks: tuple[Check, ...]
    spoilt: str = ""
    feature: str = "extra"
    cleans_up: bool = True
    wrong_when_cold: bool = False
    readme: str = "A sample."

    def value(self, name):
        return int(self.spoilt == name)

    def reads(self, name):
        return any(name in check.inputs for check in self.checks)

    def with_unit(self, name, /, **fields):
        units = (replace(unit, **fields) if unit.name == name else unit for unit in self.units)
        return replace(self, units=tuple(units))

    def with_check(self, label, /, **fields):
        checks = (replace(check, **fields) if check.label == label else check for check in self.checks)
        return replace(self, checks=tuple(checks))


def new_check(name, unit, **fields):
    return Check(f"test_{name}", f"check_{name}", unit.name, unit.factor, **{"file": name, **fields})


def generate(suite, random):
    """Return a project whose tests all pass. Its last test needs a feature, which it has."""
    names = sorted(random.sample(NAMES, random.randint(3, 4)))
    units = tuple(Unit(name, random.randint(2, 9)) for name in names)
    readers = {name: random.sample(names, random.randint(1, 2)) for name in INPUTS}
    if suite in ("pytest", "lit") and random.random() < 0.5:
        del readers["table"]  # These need no build.
    checks = [
        new_check(unit.name, unit, inputs=tuple(name for name in readers if unit.name in readers[name]))
        for unit in units
    ]
    checks[1] = replace(checks[1], file=random.choice(names[:2]))
    checks[-1] = replace(checks[-1], needs="extra")
    return Project(
        suite=suite,
        language="python" if suite == "pytest" else random.choice(["c", "sh"]),
        root=random.choice(["t", "test", "tests/unit"]),
        src=random.choice(["src", "ops"]),
        data=random.choice(["golden", "assets/cases"]),
        lock=random.choice(["uv.lock", "requirements.txt", "conan.lock"]),
        lists_sources=random.random() < 0.5,
        lists_data=random.random() < 0.5,
        noisy=random.random() < 0.5,
        units=units,
        checks=tuple(checks),
    )
