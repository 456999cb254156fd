"""What a runner adds to the protocol's token route to fetch a submodule."""

from pydantic import Field

from kernelgate.model.protocol import CloneToken
from kernelgate.model.record import Record


class TokenRequest(Record):
    submodule: str | None = Field(default=None, max_length=300)
    """The `owner/name` of the repository to read. Default: the job's own."""


class SubmoduleToken(CloneToken):
    granted: bool = False
    """The token reads the private repository that was asked for. Otherwise it is the job's own."""
