"""The hashes that say whether a record fits a suite, a device and a listing."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable

from kernelgate.config.models import Suite
from kernelgate.model.jobs import Device

_NO_BEARING = {"devices", "rules", "selection", "sources", "timeout", "build_timeout"}


def suite_key(suite: Suite) -> str:
    """Hash the keys of a suite that bear on what its tests execute."""
    return _hash(suite.model_dump(mode="json", exclude=_NO_BEARING, exclude_defaults=True))


def device_key(device: Device) -> str:
    """Hash a device's model, driver and features. Equal cards on two runners share it."""
    return _hash(
        [device.name, device.driver, device.driver_version, device.versions, sorted(device.features)]
    )


def file_keys(tests: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Hash the ids of each file's tests, given each test's id and path."""
    ids = defaultdict(set)
    for test, path in tests:
        ids[path].add(test)
    return {path: _hash(sorted(found)) for path, found in ids.items()}


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
