"""Frames and capture files built byte by byte, without the product's own writer."""

import ipaddress
import struct

from vedette.ddos.reading.blocks import peek
from vedette.ddos.reading.frames import capture_format
from vedette.ddos.reading.gaps import Gaps
from vedette.ddos.reading.packets import read_packets
from vedette.ddos.traffic import SYN, Traffic, no_traffic

VICTIM, CLIENT = "192.0.2.10", "198.51.100.7"
START = 1_700_000_000


def tcp(source_port=40000, target_port=80, flags=SYN, payload=b"", sequence=1, window=1000):
    header = struct.pack(">HHIIBBHI", source_port, target_port, sequence, 0, 0x50, flags, window, 0)
    return 6, header + payload


def udp(source_port=53, target_port=40000, size=100):
    return 17, struct.pack(">HHHH", source_port, target_port, size + 8, 0) + bytes(size)


def ip(carried, source=CLIENT, target=VICTIM, fragment=0, identity=0):
    protocol, body = carried
    ends = ipaddress.ip_address(source).packed + ipaddress.ip_address(target).packed
    if ":" in target:
        return struct.pack(">IHBB", 6 << 28, len(body), protocol, 64) + ends + body
    head = struct.pack(">BBHHHBBH", 0x45, 0, 20 + len(body), identity, fragment, 64, protocol, 0)
    return head + ends + body


def ethernet(packet, kind=None):
    kind = kind or (0x86DD if packet[0] >> 4 == 6 else 0x0800)
    return bytes(12) + struct.pack(">H", kind) + packet


def pcap(timed_frames, link=1, snap=65535, order="<", ticks=10**6):
    magic = 0xA1B2C3D4 if ticks == 10**6 else 0xA1B23C4D
    parts = [struct.pack(f"{order}IHHiIII", magic, 2, 4, 0, 0, snap, link)]
    for seconds, frame in timed_frames:
        time = divmod(START * ticks + round(seconds * ticks), ticks)
        parts += [struct.pack(f"{order}IIII", *time, len(frame[:snap]), len(frame)), frame[:snap]]
    return b"".join(parts)


def pcapng(timed_frames, link=1, order="<", digits=9):
    def block(kind, body):
        body += bytes(-len(body) % 4)
        size = struct.pack(f"{order}I", len(body) + 12)
        return struct.pack(f"{order}I", kind) + size + body + size

    parts = [
        block(0x0A0D0D0A, struct.pack(f"{order}IHHq", 0x1A2B3C4D, 1, 0, -1)),
        block(1, struct.pack(f"{order}HHIHHB3xI", link, 0, 0, 9, 1, digits, 0)),
        block(4, bytes(4)),
    ]
    for seconds, frame in timed_frames:
        stamp = divmod(START * 10**digits + round(seconds * 10**digits), 1 << 32)
        parts.append(block(6, struct.pack(f"{order}5I", 0, *stamp, len(frame), len(frame)) + frame))
    return b"".join(parts)


def spoofed(number):
    return str(ipaddress.ip_address(0x0B000000 + number * 7919 % 0xC0000000))


def syn_flood(count=3000, rate=1500, start=0.0, target=VICTIM):
    return [
        (
            start + n / rate,
            ethernet(ip(tcp(1024 + n % 60000, sequence=n * 99991 % 2**32), spoofed(n), target)),
        )
        for n in range(count)
    ]


def read(content, block=1 << 20):
    """The packets of a capture, and the reasons for any gaps."""
    head, blocks = peek((content[at : at + block] for at in range(0, len(content), block)), 4)
    gaps = Gaps()
    parts = gaps.guarded(read_packets(blocks, capture_format(head), gaps))
    return Traffic.join([no_traffic(), *filter(None, parts)]), gaps.reasons()
