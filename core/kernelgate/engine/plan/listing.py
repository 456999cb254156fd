"""Turn a change's plan into one that only lists tests, on stand-ins for its devices."""

import re
from collections.abc import Sequence
from itertools import combinations

from kernelgate.config.models import DeviceRule
from kernelgate.digest import digest
from kernelgate.engine.fleet import id_feature, matches
from kernelgate.engine.narrowing import with_spec
from kernelgate.engine.plan.model import PlannedJob
from kernelgate.model.jobs import Device, Selection

_FEATURE = re.compile(r"[-+=.:\w]+")
_MOST_FEATURES = 10


def stand_in(rule: DeviceRule) -> Device:
    """Return a device that is only a set of features: the fewest that satisfy the rule."""
    words = sorted(set(_FEATURE.findall(rule.match)))[:_MOST_FEATURES]
    bare = Device(id=digest(rule.match), name="no device", driver="none", driver_version="", features=())
    candidates = (
        bare.model_copy(update={"features": features})
        for size in range(len(words) + 1)
        for features in combinations(words, size)
    )
    return next((device for device in candidates if matches(device, rule.match)), bare)


def listing_jobs(jobs: Sequence[PlannedJob]) -> tuple[list[PlannedJob], list[Device]]:
    """Return a job that lists the whole of each job's cell, and the stand-ins that take them."""
    devices = {job.device.match: stand_in(job.device) for job in jobs}
    changes = {"list_only": True, "selection": Selection(everything=True), "narrowings": (), "compare": True}
    listing = [
        PlannedJob(
            spec=with_spec(job, **changes).spec,
            device=DeviceRule.model_construct(match=id_feature(devices[job.device.match])),
        )
        for job in jobs
    ]
    return listing, list(devices.values())
