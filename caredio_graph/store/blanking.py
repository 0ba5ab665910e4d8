"""Chroma 1.5 saves a new index's unused slots as it found them in memory, where they may have held a key.

See https://github.com/chroma-core/chroma/issues/7688. It saves a small collection's anew for each client.
"""

import struct
from functools import lru_cache
from pathlib import Path

# The layout's version, an offset, the slots, those in use, and the bytes of one.
_HEADER = struct.Struct("=iQQQQ")
_NEW_SLOTS = 100


def blank_unused_slots(folder: Path, stamp: bytes) -> None:
    """For the holder of the folder's lock. `stamp` changes with each write to the store."""
    for header in folder.glob("*/header.bin"):
        _blank(header, (stamp, header.stat().st_mtime_ns))


@lru_cache(maxsize=4_096)
def _blank(header: Path, _edition: object) -> None:
    version, _, _, used, size = _HEADER.unpack_from(header.read_bytes().ljust(_HEADER.size, b"\0"))
    if version != 1 or used >= _NEW_SLOTS:
        return
    for name, slot in (("data_level0.bin", size), ("length.bin", 4)):
        if (path := header.with_name(name)).exists():
            with path.open("r+b") as file:
                file.seek(used * slot)
                if (unused := file.read((_NEW_SLOTS - used) * slot)).strip(b"\0"):
                    file.seek(used * slot)
                    file.write(bytes(len(unused)))
