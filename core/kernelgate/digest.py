"""Short digests, which serve as keys in the store and so must never change."""

import hashlib


def digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:20]
