"""Bounds on the work that the server has taken on: how many requests, how large, how slow."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from vedette.bulk.crew import Crew
from vedette.server.work import Answer, Task

PATIENCE_SECONDS = 20.0
"""How far a body may fall behind the least rate, and how long it may stall."""
_LEAST_BYTES_PER_SECOND = 50_000
_DISCARD_SECONDS = 10


@dataclass
class Lane:
    """The requests of one verb, and their workers. Links never wait behind files."""

    crew: Crew[Task, Answer | None]
    places: int
    max_body_bytes: int
    too_large: str
    taken: int = 0

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place, from before the body is read until the answer, or refuse at once."""
        if self.taken >= self.places:
            raise HTTPException(503, "The server is busy; try again shortly.", {"Retry-After": "1"})
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1


class Body:
    """A request's body as it arrives."""

    def __init__(self, headers: Headers, receive: Receive) -> None:
        self._receive = receive
        self._declared = int(headers.get("content-length", 0))
        self._on_its_way = headers.get("expect", "").lower() != "100-continue"
        self._unfinished = self._declared > 0 or "transfer-encoding" in headers
        self._size = 0

    @property
    def unfinished(self) -> bool:
        """Whether a part of it has not been read."""
        return self._unfinished

    def bounded(self, lane: Lane) -> Receive:
        """An ASGI `receive` that raises a refusal for a body that is too large or too slow."""
        if self._declared > lane.max_body_bytes:
            raise HTTPException(413, lane.too_large)
        clock = asyncio.get_running_loop().time
        start = clock()

        async def receive() -> Message:
            due = min(start + self._size / _LEAST_BYTES_PER_SECOND, clock()) + PATIENCE_SECONDS
            try:
                async with asyncio.timeout_at(due if self._unfinished else None):
                    message = await self._next()
            except TimeoutError:
                self._on_its_way = False
                raise HTTPException(408, "The upload was too slow; send it again.") from None
            if self._size > lane.max_body_bytes:
                raise HTTPException(413, lane.too_large)
            return message

        return receive

    async def discard(self) -> None:
        """Drop the rest: most clients read no answer, not even a refusal, until all is sent."""
        try:
            async with asyncio.timeout(_DISCARD_SECONDS):
                while self._unfinished and self._on_its_way:
                    await self._next()
        except TimeoutError:
            return

    async def _next(self) -> Message:
        self._on_its_way = True
        message = await self._receive()
        self._size += len(message.get("body", b""))
        self._unfinished = message.get("more_body", False)
        return message
