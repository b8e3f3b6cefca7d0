"""Which addresses a look-up may connect to."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python's own list lacks these in some releases. The first is Azure's platform address.
_ALSO_REFUSED = tuple(
    map(ip_network, "168.63.129.16/32 192.0.0.0/24 192.88.99.0/24 2001::/23 2002::/16".split())
)


def is_public(text: str) -> bool:
    """Whether a numeric address is an ordinary one on the internet."""
    try:
        address = ip_address(text)
    except ValueError:
        return False
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            address = IPv4Address(address.packed[-4:])
        elif address not in _GLOBAL_UNICAST:
            return False
    refused = address.is_multicast or any(address in network for network in _ALSO_REFUSED)
    return address.is_global and not refused
