"""Filter rules for an attack, tried against samples of it and of the victim's honest traffic."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from vedette.ddos.addresses import spell
from vedette.ddos.detection.conversations import Sorted
from vedette.ddos.detection.families import Family
from vedette.ddos.incidents.signature import Signature, signature_of, sparing
from vedette.ddos.incidents.sketches import Sample
from vedette.ddos.incidents.vectors import vector_numbers
from vedette.ddos.results import Rule
from vedette.ddos.traffic import ACK, ICMP, ICMPV6, LATER_FRAGMENT, RST, SECOND, SYN, TCP, UDP

_LEAST_SHARE = 0.05
_LEAST_LIMIT, _HEADROOM = 100, 3
_LEAST_BYTES = 9600
"""A second. ExaBGP warns that routers may not keep to a lower limit."""
_PER_SOURCE_LIMIT = 5
_PROTOCOLS = {TCP: "tcp", UDP: "udp", ICMP: "icmp", ICMPV6: "icmpv6"}
_FLAGS = {"syn": SYN, "ack": ACK, "rst": RST}
# Connection tracking runs at priority -200, and puts fragments together at -400.
_CHAINS = {False: ("flood", -150), True: ("fragments", -450)}


@dataclass(frozen=True)
class _Filter:
    signature: Signature
    safe: bool
    """It can drop all that it matches, even without tracking connections."""
    packets_per_second: int
    """What a limit lets through."""
    bytes_per_second: int
    per_source: bool

    def drops(self) -> bool:
        return self.safe or self.signature.unasked


def suggest(victim: str, attack: Sorted, sample: Sample) -> Rule:
    """Drop what is unlike any honest traffic, and limit the rate of the rest."""
    vectors, packets = vector_numbers(attack), attack.traffic.packets
    kept = np.flatnonzero(np.bincount(vectors, packets) >= _LEAST_SHARE * packets.sum())
    parts = [attack[vectors == vector] for vector in kept]
    if honest := sample.rows:
        # Requests are sampled as honest too, unless they are the flood's own.
        bots = attack.traffic.source[attack.family == Family.REQUEST].keys()
        honest = honest[~np.isin(honest.traffic.source.keys(), bots)]
    filters = [_filter(part, honest, sample.scale()) for part in parts]
    matched = np.any([f.signature.matches(attack.traffic) for f in filters], axis=0)
    tails = (attack.traffic.fragment == LATER_FRAGMENT) & (attack.family == Family.REFLECTION)
    matched |= tails
    routed = list(filters)
    if np.average(tails, weights=packets) >= _LEAST_SHARE and not any(
        f.signature.fragments for f in filters
    ):
        # A router does not put fragments together, and the later ones have no ports to match.
        pieces = attack[tails]
        pieces = replace(pieces, family=np.full(len(pieces), Family.FRAGMENT))
        routed.append(_filter(pieces, honest, sample.scale()))
    return Rule(
        "drop" if all(f.drops() for f in filters) else "limit",
        _nftables(victim, filters),
        "\n".join(route for f in routed for route in _routes(victim, f)),
        _note(filters, float(np.average(matched, weights=packets)), honest),
    )


def _filter(rows: Sorted, honest: Sorted | None, scale: float) -> _Filter:
    signature, peak = signature_of(rows), 0.0
    if honest:
        signature = sparing(signature, rows.traffic, honest.traffic)
    if honest and (hurt := honest.traffic[signature.matches(honest.traffic)]):
        _, seconds = np.unique(hurt.time // SECOND, return_inverse=True)
        peak = float(np.bincount(seconds, hurt.packets).max()) * scale
    limit = max(_LEAST_LIMIT, round(_HEADROOM * peak))
    requests = rows.family[0] == Family.REQUEST and not signature.sources
    size = 60 if requests else float(rows.traffic.size.mean())
    return _Filter(
        signature,
        signature.distinctive and not peak,
        limit,
        max(_LEAST_BYTES, round(limit * size)),
        requests,
    )


def _note(filters: list[_Filter], share: float, honest: Sorted | None) -> str:
    parts = []
    if any(f.per_source for f in filters):
        parts.append(f"Each source may open {_PER_SOURCE_LIMIT} connections a second.")
    else:
        parts.append(f"It matches {share:.0%} of the attack's packets.")
    if any(not f.drops() and not f.per_source for f in filters):
        parts.append(
            "Honest traffic can look the same, so it limits the rate and does not drop all."
        )
    if any(f.signature.unasked or f.signature.unanswered for f in filters):
        parts.append("The nftables rule spares the victim's own connections by tracking them.")
    if not honest:
        parts.append("No honest traffic to the victim was seen to try it against.")
    elif all(f.safe for f in filters):
        parts.append("It matches none of the honest traffic that was sampled.")
    return " ".join(parts)


def _set(values: Iterable[object]) -> str:
    words = [str(value) for value in values]
    return words[0] if len(words) == 1 else f"{{ {', '.join(words)} }}"


def _nftables(victim: str, filters: list[_Filter]) -> str:
    lines = ["table inet vedette {"]
    for fragments, (chain, priority) in _CHAINS.items():
        rules = [_statement(victim, f) for f in filters if f.signature.fragments == fragments]
        if rules:
            hook = f"type filter hook prerouting priority {priority};"
            lines += [f"  chain {chain} {{", *(f"    {line}" for line in [hook, *rules]), "  }"]
    return "\n".join([*lines, "}"])


def _statement(victim: str, found: _Filter) -> str:
    return " ".join([*_conditions(victim, found.signature), *_verdict(victim, found)])


def _conditions(victim: str, signature: Signature) -> Iterator[str]:
    ip, protocols = "ip6" if ":" in victim else "ip", signature.protocols
    name = _PROTOCOLS.get(protocols[0]) if len(protocols) == 1 else None
    yield f"{ip} daddr {victim}"
    if signature.sources:
        yield f"{ip} saddr {_set(map(spell, signature.sources))}"
    if signature.fragments:
        yield "exthdr frag exists" if ip == "ip6" else "ip frag-off & 0x3fff != 0"
        return
    details = [
        f"{name} {field} {_set(values)}"
        for field, values in (
            ("sport", signature.source_ports),
            ("dport", signature.target_ports),
            ("type", signature.icmp_types),
        )
        if values and name
    ]
    if signature.spared_ports:
        details.append(f"udp dport != {_set(signature.spared_ports)}")
    if signature.flags is not None:
        wanted = "|".join(flag for flag, bit in _FLAGS.items() if signature.flags & bit)
        details.append(f"tcp flags & (syn|ack|rst) == {wanted or 0}")
    yield from details
    if not protocols:
        yield f"meta l4proto != {_set(_PROTOCOLS)}"
    elif not details:
        yield f"meta l4proto {_set(protocols)}"
    if signature.sizes:
        low, high = signature.sizes
        yield f"meta length {low}" if low == high else f"meta length {low}-{high}"
    if signature.unasked or signature.unanswered:
        yield "ct state new,invalid"


def _verdict(victim: str, found: _Filter) -> Iterator[str]:
    if found.per_source:
        ip = "ip6" if ":" in victim else "ip"
        limit = f"limit rate over {_PER_SOURCE_LIMIT}/second burst 30 packets"
        yield f"meter {ip}_openings {{ {ip} saddr timeout 1m {limit} }}"
    elif not found.drops():
        rate = found.packets_per_second
        yield f"limit rate over {rate}/second burst {rate} packets"
    yield "counter drop"


def _routes(victim: str, found: _Filter) -> Iterator[str]:
    signature, protocol = found.signature, "next-header" if ":" in victim else "protocol"
    match = [
        f"{field} [ {' '.join(f'={value}' for value in values)} ];"
        for field, values in (
            (protocol, signature.protocols),
            ("source-port", signature.source_ports),
            ("destination-port", signature.target_ports),
            ("icmp-type", signature.icmp_types),
        )
        if values
    ]
    if signature.spared_ports:
        edges = pairwise((-1, *signature.spared_ports, 1 << 16))
        ranges = (f">={low + 1}&<={high - 1}" for low, high in edges if high - low > 1)
        match.append(f"destination-port [ {' '.join(ranges)} ];")
    if not signature.protocols:
        match.append(f"{protocol} [ =0 >=2&<=5 >=7&<=16 >=18&<=57 >=59 ];")
    if signature.flags is not None:
        flags = ("!" * (not signature.flags & bit) + flag for flag, bit in _FLAGS.items())
        match.append(f"tcp-flags [ {'&'.join(flags)} ];")
    if signature.sizes:
        match.append("packet-length [ >={}&<={} ];".format(*signature.sizes))
    if signature.fragments:
        match.append("fragment [ is-fragment first-fragment ];")
    action = "discard;" if found.safe else f"rate-limit {found.bytes_per_second};"
    for source in [f" source {_prefix(spell(s))};" for s in signature.sources] or [""]:
        conditions = " ".join([f"destination {_prefix(victim)};{source}", *match])
        yield f"route {{ match {{ {conditions} }} then {{ {action} }} }}"


def _prefix(address: str) -> str:
    return address if "/" in address else f"{address}/{128 if ':' in address else 32}"
