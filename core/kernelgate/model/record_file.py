"""A record as a file, which is how it travels and how the bot keeps it."""

import gzip
import zlib

from kernelgate import limits
from kernelgate.model.recording import Recording

_GZIP = 31
"""The window bits with which zlib reads a gzip file."""


def dump_record(recording: Recording) -> bytes:
    """Return the file's content. Raise ValueError if the record is past the limits."""
    text = recording.model_dump_json().encode()
    content = gzip.compress(text, compresslevel=6, mtime=0)
    if len(text) > limits.RECORD_TEXT_BYTES or len(content) > limits.RECORD_BYTES:
        most = f"{limits.RECORD_BYTES // limits.MIB} MiB, or {limits.RECORD_TEXT_BYTES // limits.MIB}"
        raise ValueError(f"it is larger than {most} MiB unpacked")
    return content


def load_record(content: bytes) -> Recording:
    """Read a record. Raise ValueError if it is damaged or past the limits."""
    reader = zlib.decompressobj(_GZIP)
    try:
        text = reader.decompress(content, limits.RECORD_TEXT_BYTES)
    except zlib.error as error:
        raise ValueError(f"the record is damaged: {error}") from None
    if not reader.eof:
        raise ValueError("the record is cut short, or too large")
    return Recording.model_validate_json(text)
