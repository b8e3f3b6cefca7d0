"""The kinds of suspect packet, and what is known of the services that attackers abuse."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from vedette.ddos.arrays import Array, port_table
from vedette.ddos.traffic import ACK, FIN, RST, SYN, TCP, UDP, WHOLE, Traffic


class Family(IntEnum):
    """What a packet would be part of, if there were many like it."""

    HONEST = 0
    REFLECTION = 1
    """An answer from an abusable UDP service that the target did not ask."""
    SYN = 2
    """An opening that its sender never follows up."""
    SYN_ACK = 3
    """An answer to an opening that the target did not send."""
    ACK = 4
    """Any other TCP packet that belongs to no connection."""
    UDP = 5
    ICMP = 6
    FRAGMENT = 7
    OTHER = 8
    """An IP protocol other than TCP, UDP and ICMP."""
    REQUEST = 9
    """A web request on a real connection."""


class Service(NamedTuple):
    """A UDP service that answers a forged request with more than it was sent."""

    name: str
    usual_bytes: int = 0
    """Where every network uses the service: the IP size that its honest answers seldom exceed."""
    vector: str = "udp_amplification"


SERVICES = {
    17: Service("QOTD"),
    19: Service("CHARGEN"),
    53: Service("DNS", 600, "dns_amplification"),
    69: Service("TFTP"),
    111: Service("portmap", 0, "portmap_amplification"),
    123: Service("NTP", 130, "ntp_amplification"),
    137: Service("NetBIOS"),
    161: Service("SNMP", 400, "snmp_amplification"),
    177: Service("XDMCP"),
    389: Service("CLDAP", 0, "ldap_amplification"),
    427: Service("SLP"),
    500: Service("IKE"),
    520: Service("RIP"),
    623: Service("IPMI"),
    1194: Service("OpenVPN", 1500),
    1434: Service("MSSQL"),
    1900: Service("SSDP", 0, "ssdp_amplification"),
    3283: Service("ARMS"),
    3389: Service("RDP", 1500),
    3478: Service("STUN", 1500),
    3702: Service("WS-Discovery"),
    5093: Service("Sentinel"),
    5351: Service("NAT-PMP"),
    5353: Service("mDNS"),
    5683: Service("CoAP"),
    10001: Service("Ubiquiti discovery"),
    10074: Service("TP-240"),
    11211: Service("memcached", 0, "memcached_amplification"),
    27015: Service("Steam", 1500),
    32414: Service("Plex"),
    33848: Service("Jenkins"),
    37810: Service("DHDiscover"),
    47808: Service("BACnet"),
}
REFLECTOR_PORTS = port_table(*SERVICES)

_USUAL_BYTES = np.zeros(1 << 16, np.int32)
_USUAL_BYTES[list(SERVICES)] = [service.usual_bytes for service in SERVICES.values()]
_ONE_WAY_PORTS = port_table(
    *(162, 514, 2055, 2056, 4739, 6343, 8125, 9995, 9996, 12201, 25826),  # logs, flows, metrics
    *(2152, 4500, 4789, 6081, 8472, 37008),  # tunnels
)
_QUERY_PORTS, _LONGEST_QUERY = port_table(53, 123), 160
_QUIC_PORT = 443
_NOT_FOR_UDP = port_table(0, 21, 22, 23, 25, 80, 8080)


def are_amplified(traffic: Traffic) -> Array:
    """Which rows are larger than an honest answer from their source port."""
    amplified: Array = traffic.size > _USUAL_BYTES[traffic.source_port]
    amplified |= traffic.fragment != WHOLE
    amplified &= REFLECTOR_PORTS[traffic.source_port]
    return amplified


def are_commonplace(traffic: Traffic) -> Array:
    """Which rows are UDP of a kind that is often honest although nothing is seen going back."""
    query = _QUERY_PORTS[traffic.target_port] & (traffic.size <= _LONGEST_QUERY)
    query &= traffic.payload > 12
    expected = query | _ONE_WAY_PORTS[traffic.target_port] | (traffic.target_port == _QUIC_PORT)
    expected |= traffic.source_port == _QUIC_PORT
    reflected = REFLECTOR_PORTS[traffic.source_port]
    common: Array = np.where(reflected, ~are_amplified(traffic), expected)
    common &= traffic.protocol == UDP
    return common


def are_bare(traffic: Traffic) -> Array:
    """Which TCP rows have room for neither options nor data."""
    bare: Array = traffic.size <= np.where(traffic.target.are_ipv4(), 40, 60)
    return bare


def are_crafted(traffic: Traffic) -> Array:
    """Which rows no ordinary program sends, such as a SYN without options or UDP to a web port."""
    flags = traffic.flags & (SYN | ACK | RST | FIN)
    tcp = (flags == SYN) & are_bare(traffic) | (flags & (SYN | ACK | RST) == 0)
    tcp |= (flags & SYN != 0) & (flags & (FIN | RST) != 0)
    udp = _NOT_FOR_UDP[traffic.target_port] | (traffic.payload == 0)
    crafted: Array = (traffic.protocol == TCP) & tcp | (traffic.protocol == UDP) & udp
    crafted &= traffic.fragment == WHOLE
    return crafted
