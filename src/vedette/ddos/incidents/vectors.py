"""The names of attack vectors."""

import numpy as np

from vedette.ddos.arrays import Array
from vedette.ddos.detection.conversations import Sorted
from vedette.ddos.detection.families import SERVICES, Family
from vedette.ddos.traffic import RST

_OF_FAMILY = {
    Family.REFLECTION: "udp_amplification",
    Family.SYN: "syn_flood",
    Family.SYN_ACK: "synack_reflection",
    Family.ACK: "ack_flood",
    Family.UDP: "udp_flood",
    Family.ICMP: "icmp_flood",
    Family.FRAGMENT: "fragment_flood",
    Family.OTHER: "ip_flood",
    Family.REQUEST: "http_flood",
}
VECTORS = (
    *dict.fromkeys([*_OF_FAMILY.values(), *(service.vector for service in SERVICES.values())]),
    "rst_flood",
)
_BY_FAMILY = np.array([0, *(VECTORS.index(name) for name in _OF_FAMILY.values())], np.uint8)
_BY_PORT = np.zeros(1 << 16, np.uint8)
_BY_PORT[list(SERVICES)] = [VECTORS.index(service.vector) for service in SERVICES.values()]

_WORDS = {
    **{
        word: word.upper() for word in "udp syn ack rst icmp ip http dns ntp snmp ldap ssdp".split()
    },
    "synack": "SYN-ACK",
}
_LEAST_OF_REFLECTION = 0.1


def vector_numbers(rows: Sorted) -> Array:
    """Each suspect row's place in `VECTORS`."""
    numbers = np.where(
        rows.family == Family.REFLECTION,
        _BY_PORT[rows.traffic.source_port],
        _BY_FAMILY[rows.family],
    )
    numbers[(rows.family == Family.ACK) & (rows.traffic.flags & RST != 0)] = len(VECTORS) - 1
    return numbers


def shares(packets: Array) -> dict[str, float]:
    """Each vector's share of these counts, largest first.

    Large reflected answers arrive in pieces, of which only the first has ports. So beside a
    reflection, stray fragments count as part of it.
    """
    counts = dict(zip(VECTORS, packets.tolist(), strict=True))
    reflection = max((name for name in VECTORS if is_amplification(name)), key=counts.__getitem__)
    if counts[reflection] >= _LEAST_OF_REFLECTION * counts["fragment_flood"]:
        counts[reflection] += counts.pop("fragment_flood")
    ranked = sorted(counts.items(), key=lambda item: -item[1])
    return {name: count / float(packets.sum()) for name, count in ranked if count}


def is_amplification(vector: str) -> bool:
    """Whether it is one of the UDP reflections."""
    return vector.endswith("_amplification")


def spoken(vector: str) -> str:
    """`DNS amplification` for `dns_amplification`."""
    return " ".join(_WORDS.get(word, word) for word in vector.split("_"))
