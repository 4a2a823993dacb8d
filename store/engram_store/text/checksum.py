"""A short digest of text, for recognising it again."""

from hashlib import blake2b


def checksum(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=12).hexdigest()
