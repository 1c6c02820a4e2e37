"""numba's disk cache, made fault-tolerant: a damaged file is a cache miss, and a failed write is ignored.

numba unpickles and executes whatever its files hold, so each file gets a trailing digest, which unpickling ignores.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

_DIGEST_SIZE = hashlib.sha256().digest_size


def enable_caching(compiled: Any, function: Any) -> None:
    """Cache `compiled`, numba's dispatcher or CFunc for `function`, if there is a writable cache directory."""
    with suppress(RuntimeError):  # numba found none
        compiled._cache = _TolerantCache(function)


class _TolerantCache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        source_stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _VerifiedCacheFile(self.cache_path, self._impl.filename_base, source_stamp)

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)


class _VerifiedCacheFile(IndexDataCacheFile):
    def save(self, key: Any, data: Any) -> None:
        # The index is written first. If the data write then fails, the index names a file that holds other code.
        super().save(key, (self._get_identity(key), data))

    def load(self, key: Any) -> Any:
        identity, data = super().load(key) or (None, None)
        return data if identity == self._get_identity(key) else None

    def _get_identity(self, key: Any) -> tuple[Any, ...]:
        return self._version, self._source_stamp, key

    def _load_index(self) -> Any:
        return super()._load_index() if _is_intact(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_intact(self._data_path(name)) else None

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[BytesIO]:
        yield (buffer := BytesIO())
        with super()._open_for_write(path) as file:
            file.write(buffer.getvalue() + hashlib.sha256(buffer.getvalue()).digest())


def _is_intact(path: str) -> bool:
    try:
        contents = Path(path).read_bytes()
    except OSError:
        return False
    return hashlib.sha256(contents[:-_DIGEST_SIZE]).digest() == contents[-_DIGEST_SIZE:]
