"""The base of every value that is stored or sent."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Immutable, and blind to unknown fields so that a newer peer may add some."""

    model_config = ConfigDict(frozen=True, defer_build=True)
