"""IP addresses as two 64-bit halves. IPv4 lives in ::ffff:0:0/96, and `::` means unknown."""

import ipaddress
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from vedette.ddos.arrays import Array, Columns, mix

IPV4 = 0xFFFF << 32
_IPV4_BYTES = (IPV4 >> 32).to_bytes(12)
_IPV4_PREFIX = 96


class Scope(IntEnum):
    """How many addresses are watched as one target."""

    HOST = 0
    SUBNET = 1
    """An IPv4 /24 or an IPv6 /64."""
    SITE = 2
    """An IPv4 /16 or an IPv6 /48."""


@dataclass(frozen=True)
class Addresses(Columns):
    """A column of addresses."""

    high: Array
    low: Array

    def keys(self) -> Array:
        """A hash of each."""
        return mix(self.high, self.low)

    def are_ipv4(self) -> Array:
        """Which are IPv4."""
        ipv4: Array = (self.high == 0) & (self.low >> 32 == IPV4 >> 32)
        return ipv4

    def are_known(self) -> Array:
        """Which were given, and readable."""
        known: Array = (self.high | self.low) != 0
        return known

    def are_hosts(self) -> Array:
        """Which can be a victim: not multicast, broadcast, reserved or unknown."""
        ipv4_host = (self.low > IPV4) & (self.low < IPV4 + (224 << 24))
        return np.where(self.are_ipv4(), ipv4_host, (self.high >> 56 != 0xFF) & self.are_known())

    def within(self, scope: Scope) -> "Addresses":
        """The first address of the target that each belongs to."""
        if scope is Scope.HOST:
            return self
        ipv4_bits, high_bits = (8, 0) if scope is Scope.SUBNET else (16, 16)
        low = (self.low >> ipv4_bits << ipv4_bits) * self.are_ipv4()
        return Addresses(self.high >> high_bits << high_bits, low)

    def are_near(self, others: "Addresses") -> Array:
        """Which are in the same site as their counterpart."""
        ours, theirs = self.within(Scope.SITE), others.within(Scope.SITE)
        near: Array = (ours.high == theirs.high) & (ours.low == theirs.low)
        return near

    def numbers(self) -> list[int]:
        """Each as one 128-bit number."""
        return [h << 64 | low for h, low in zip(self.high.tolist(), self.low.tolist(), strict=True)]


def parse(texts: Iterable[str | None]) -> Addresses:
    """Addresses from their usual spelling; anything else becomes unknown."""
    halves = np.frombuffer(b"".join(map(_packed, texts)), ">u8").astype(np.uint64)
    return Addresses(halves[0::2].copy(), halves[1::2].copy())


def _packed(text: str | None) -> bytes:
    try:
        if text and ":" in text:
            return socket.inet_pton(socket.AF_INET6, text)
        return _IPV4_BYTES + socket.inet_pton(socket.AF_INET, text or "")
    except (OSError, ValueError):
        return bytes(16)


def spell(number: int) -> str:
    """The usual spelling of one address."""
    address = ipaddress.IPv6Address(number)
    return str(address.ipv4_mapped or address)


def covering_prefix(lowest: int, highest: int) -> str:
    """The longest prefix that holds both addresses, and no longer than a subnet's."""
    ipv4 = lowest >> 32 == IPV4 >> 32
    free = max((lowest ^ highest).bit_length(), 8 if ipv4 else 64)
    return f"{spell(lowest >> free << free)}/{128 - free - _IPV4_PREFIX * ipv4}"
