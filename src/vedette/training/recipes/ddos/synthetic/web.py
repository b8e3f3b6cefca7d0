"""Whole TCP connections to a web server, for visitors and for floods alike."""

from dataclasses import dataclass

import numpy as np

from vedette.ddos.addresses import Addresses
from vedette.ddos.arrays import Array
from vedette.ddos.traffic import ACK, FIN, PSH, RST, SYN, TCP, Traffic
from vedette.training.recipes.ddos.synthetic.stage import Stage, answers, packets


@dataclass(frozen=True)
class Visits:
    """Connections, each with its time of opening, its client and its server."""

    time: Array
    clients: Addresses
    servers: Addresses
    requests: int = 1
    """On each connection."""
    request_sizes: int = 200
    pause: float = 20_000
    """Mean microseconds between the requests of a connection."""


def connections(stage: Stage, visits: Visits) -> tuple[Traffic, Traffic]:
    """What the clients send, and what the servers send."""
    count, random = len(visits.time), stage.random
    ports, numbers = stage.ports(count), stage.numbers(count)
    port, header = stage.one_of(80, 80, 443, 443, 8080), stage.one_of(20, 32)
    trip = (stage.between(200, 150_000) * random.uniform(0.3, 2, count)).astype(np.int64)
    servers = visits.servers[np.arange(count) % len(visits.servers)]

    def sent(
        who: Array, after: Array | int, flags: int, payload: Array | int = 0, **more: object
    ) -> Traffic:
        time = visits.time[who] + after
        sequence = numbers[who] + (time - visits.time[who]) // 10 + flags
        ends, columns = (
            (visits.clients[who], servers[who]),
            {"header": header, "window": 502} | more,
        )
        return packets(
            time, ends, TCP, (ports[who], port), payload, flags=flags, sequence=sequence, **columns
        )

    everyone = np.arange(count)
    asker = np.repeat(everyone, visits.requests)
    waits = random.exponential(visits.pause, (count, visits.requests)) + trip[:, None]
    waits[:, 0] = trip + 50
    after = waits.cumsum(axis=1).astype(np.int64)
    sizes = stage.sizes(
        len(asker), 18 if visits.request_sizes < 4 else 90, 900, visits.request_sizes
    )
    opening = sent(everyone, 0, SYN, header=stage.one_of(32, 40), window=64240)
    asked = sent(asker, after.ravel(), PSH | ACK, sizes, request=True)
    closing = sent(everyone, after[:, -1] + 2 * trip, stage.one_of(FIN | ACK, FIN | ACK, RST | ACK))
    acks = [sent(everyone, trip, ACK), sent(asker, after.ravel() + trip[asker], ACK)]
    page = stage.sizes(len(asked), 100, 1400, visits.request_sizes)
    back = [
        answers(opening, 40, flags=SYN | ACK, header=32, sequence=opening.sequence, window=65160),
        answers(asked, 90, page, flags=PSH | ACK, header=header, sequence=asked.sequence),
        answers(closing, 40, flags=FIN | ACK, header=header, sequence=closing.sequence),
    ]
    return Traffic.join([opening, asked, closing, *acks]), Traffic.join(back)
