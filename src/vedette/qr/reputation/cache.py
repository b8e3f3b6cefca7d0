"""The verdict cache: sealed entries that only someone who has the input can find or open."""

import hmac
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vedette.qr.reputation.home import Home, StoreError, changing, home, replace_file
from vedette.qr.reputation.sealing import seal, unseal

FORMAT_VERSION = 1
MAX_ENTRIES = 10_000
MAX_ENTRY_BYTES = 65_536
BLOCK_SECONDS, OTHER_SECONDS = 30 * 86_400, 7 * 86_400

_WAIT_SECONDS = 2
_KEY_BYTES = 32
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
# SQLite's complaint about a damaged schema quotes its bytes, which need not be text.
_REFUSALS = (sqlite3.Error, UnicodeDecodeError)
# `used` counts up, so the order of use does not hang on the clock.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS verdicts (
    id BLOB PRIMARY KEY, used INTEGER NOT NULL, expires REAL NOT NULL, sealed BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS by_use ON verdicts (used);
CREATE INDEX IF NOT EXISTS by_expiry ON verdicts (expires);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_NEXT_USE = "(SELECT coalesce(max(used), 0) + 1 FROM verdicts)"


@dataclass(frozen=True)
class Stats:
    """How full the cache is."""

    path: str
    entries: int
    max_entries: int
    bytes: int


class _Opened(NamedTuple):
    identity: tuple[Home, int, int]
    database: sqlite3.Connection
    secret: bytes

    def keys(self, subject: bytes) -> tuple[bytes, bytes]:
        """An entry's name, and the key that seals it. Neither gives away the other."""
        both = hmac.digest(self.secret, subject, "sha512")
        return both[:_KEY_BYTES], both[_KEY_BYTES:]


class Cache:
    """Threads and processes may share it. When it fails, it only misses."""

    def __init__(
        self, max_entries: int = MAX_ENTRIES, clock: Callable[[], float] = time.time
    ) -> None:
        self._max_entries, self._clock = max_entries, clock
        self._thread = threading.local()

    def exists(self) -> bool:
        """Whether anything was ever stored."""
        return os.access(home().cache, os.F_OK)

    def get(self, subject: bytes) -> bytes | None:
        """What was stored about `subject`, which names all that the value depends on."""
        value = None
        with self._forgiving():
            opened = self._open()
            name, key = opened.keys(subject)
            query = "SELECT sealed FROM verdicts WHERE id = ? AND expires > ?"
            for (sealed,) in opened.database.execute(query, (name, self._clock())).fetchall():
                value = unseal(sealed, key)
                with opened.database as change:
                    change.execute(f"UPDATE verdicts SET used = {_NEXT_USE} WHERE id = ?", (name,))
        return value

    def put(self, subject: bytes, value: bytes, seconds: float) -> None:
        """Keep `value` for so long, unless it is crowded out first."""
        with self._forgiving():
            path = home().cache
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)
            opened, now = self._open(), self._clock()
            name, key = opened.keys(subject)
            if len(sealed := seal(value, key)) > MAX_ENTRY_BYTES:
                return
            with opened.database as change:
                change.execute("DELETE FROM verdicts WHERE expires <= ?", (now,))
                change.execute(
                    f"INSERT OR REPLACE INTO verdicts VALUES (?, {_NEXT_USE}, ?, ?)",
                    (name, now + seconds, sealed),
                )
                change.execute(
                    "DELETE FROM verdicts WHERE used <= "
                    "(SELECT used FROM verdicts ORDER BY used DESC LIMIT 1 OFFSET ?)",
                    (self._max_entries,),
                )

    def stats(self) -> Stats:
        """The entries that have not expired. A damaged cache has none."""
        path, entries, size = home().cache, 0, 0
        with self._forgiving():
            query = "SELECT count(*) FROM verdicts WHERE expires > ?"
            [(entries,)] = self._open().database.execute(query, (self._clock(),))
            size = path.stat().st_size
        return Stats(str(path), entries, self._max_entries, size)

    def clear(self) -> None:
        """Forget everything."""
        path = home().cache
        if not path.exists():
            return
        try:
            with closing(_connect(path)) as database:
                database.executescript("DELETE FROM verdicts; VACUUM;")
        except _REFUSALS as error:
            if not _is_damage(error):
                raise StoreError(f"Cannot clear {path}: {error}.") from error
            path.unlink(missing_ok=True)

    def _open(self) -> _Opened:
        places = home()
        # A connection must not cross a fork, or outlive its file.
        identity = (places, os.getpid(), places.cache.stat().st_ino)
        opened: _Opened | None = getattr(self._thread, "opened", None)
        if opened is None or opened.identity != identity:
            self._close()
            secret = _secret(places.cache_key)
            opened = self._thread.opened = _Opened(identity, _connect(places.cache), secret)
        return opened

    def _close(self) -> None:
        if opened := vars(self._thread).pop("opened", None):
            opened.database.close()

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, StoreError):
            self._close()
        except _REFUSALS as error:
            self._close()
            if _is_damage(error):
                with suppress(OSError):
                    home().cache.unlink()


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGED


def _connect(path: Path) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?mode=rw"
    database = sqlite3.connect(
        address, _WAIT_SECONDS, isolation_level="IMMEDIATE", check_same_thread=False, uri=True
    )
    # The journal covers a killed process. After a power cut, the seals show any damage.
    database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;")
    [(version,)] = database.execute("PRAGMA user_version")
    if version == 0:
        database.executescript(_SCHEMA)
    elif version != FORMAT_VERSION:
        raise sqlite3.DatabaseError("another release wrote it")
    return database


def _secret(path: Path) -> bytes:
    def stored() -> bytes | None:
        secret = path.read_bytes() if path.exists() else b""
        return secret if len(secret) == _KEY_BYTES else None

    if secret := stored():
        return secret
    with changing(path.parent):
        if not (secret := stored()):
            secret = os.urandom(_KEY_BYTES)
            replace_file(path, [secret], mode=0o600)
    return secret
