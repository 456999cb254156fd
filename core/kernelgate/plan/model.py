"""Everything that is read from git for one commit. The verdict needs nothing else but the jobs' reports."""

from kernelgate.affected.model import Affected
from kernelgate.config.models import DeviceRule
from kernelgate.jobs import JobSpec
from kernelgate.markers.model import MarkerChange
from kernelgate.record import Record
from kernelgate.trees import FileChange


class PlannedJob(Record):
    spec: JobSpec
    device: DeviceRule
    fingerprint: str = ""
    """Another commit's results for this job hold here too when this is equal and not empty."""


class Plan(Record):
    jobs: tuple[PlannedJob, ...] = ()
    affected: Affected = Affected()
    files: tuple[FileChange, ...] = ()
    marker_changes: tuple[MarkerChange, ...] = ()
