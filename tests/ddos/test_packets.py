import gzip
import random
import struct

import pytest

from tests.ddos.captures import (
    CLIENT,
    START,
    VICTIM,
    ethernet,
    ip,
    pcap,
    pcapng,
    read,
    syn_flood,
    tcp,
    udp,
)
from vedette import ddos
from vedette.ddos.addresses import spell

PACKET = ip(udp(111, 4444, 300))
SIX = ip(udp(111, 4444, 280), "2001:db8::7", "2001:db8::10")
OUTER = ("203.0.113.1", "203.0.113.2")
WRAPPED = {
    "ethernet": (1, ethernet(PACKET)),
    "vlan": (1, ethernet(b"\x00\x05\x08\x00" + PACKET, 0x8100)),
    "q-in-q": (1, ethernet(b"\x00\x05\x81\x00\x00\x06\x08\x00" + PACKET, 0x88A8)),
    "mpls": (1, ethernet(b"\x00\x01\x00\x40\x00\x02\x01\x40" + PACKET, 0x8847)),
    "pppoe": (1, ethernet(b"\x11\x00\x00\x01\x01\x4a\x00\x21" + PACKET, 0x8864)),
    "sll": (113, bytes(14) + b"\x08\x00" + PACKET),
    "sll2": (276, b"\x08\x00" + bytes(18) + PACKET),
    "raw": (101, PACKET),
    "loopback": (0, b"\x02\0\0\0" + PACKET),
    "gre": (101, ip((47, b"\0\0\x08\x00" + PACKET), *OUTER)),
    "vxlan": (101, ip((17, struct.pack(">HH12x", 5000, 4789) + ethernet(PACKET)), *OUTER)),
    "ipv6": (1, ethernet(SIX)),
    "6in4": (101, ip((41, SIX), *OUTER)),
}


@pytest.mark.parametrize("write", [pcap, pcapng])
@pytest.mark.parametrize("name", WRAPPED)
def test_packet_is_found_inside_every_wrapping(name, write):
    link, frame = WRAPPED[name]
    found, gaps = read(write([(0.25, frame)], link))
    assert not gaps
    assert spell(found.target.numbers()[0]) == ("2001:db8::10" if "6" in name else VICTIM)
    assert (found.source_port[0], found.target_port[0], found.size[0]) == (111, 4444, 328)
    assert found.time.tolist() == [START * 10**6 + 250_000]


@pytest.mark.parametrize(
    "write",
    [
        pytest.param(lambda frames: pcap(frames, order=">"), id="big-endian"),
        pytest.param(lambda frames: pcap(frames, ticks=10**9), id="nanoseconds"),
        pytest.param(lambda frames: pcap(frames, snap=48), id="snapped"),
        pytest.param(lambda frames: pcap(frames[:900]) + pcap(frames[900:]), id="joined"),
        pytest.param(lambda frames: pcapng(frames, order=">", digits=6), id="pcapng"),
        pytest.param(lambda frames: gzip.compress(pcapng(frames)), id="gzip"),
    ],
)
def test_every_container_gives_the_same_incident(write):
    frames = syn_flood(2000, rate=1000)
    assert (
        ddos.scan(write(frames)).details.incidents
        == ddos.scan(pcap(frames)).details.incidents
        != ()
    )


@pytest.mark.parametrize("write", [pcap, pcapng])
def test_block_boundaries_change_nothing(write):
    content = write(syn_flood(40))
    assert read(content, block=13)[0].time.tolist() == read(content)[0].time.tolist()
    assert len(read(content)[0]) == 40


def test_later_fragments_take_the_ports_of_their_first():
    pieces = [
        ip(udp(53, 999, 1472), fragment=0x2000, identity=7),
        ip((17, bytes(500)), fragment=185, identity=7),
    ]
    found, _ = read(pcap(enumerate(pieces), link=101))
    assert (found.source_port.tolist(), found.fragment.tolist()) == ([53, 53], [1, 2])


@pytest.mark.parametrize("write", [pcap, pcapng, lambda frames: gzip.compress(pcap(frames))])
def test_cut_off_capture_gives_its_results_so_far(write):
    report = ddos.scan(write(syn_flood())[:-30])
    assert (report.status, report.level) == ("incomplete", "alert")
    assert report.details.incidents[0].packets > 2900
    assert "ddos.cut_off" in [reason.code for reason in report.reasons]


def test_unknown_link_type_is_named_and_never_clear():
    report = ddos.scan(pcap([(0, bytes(60))], link=127))
    assert (report.status, report.level) == ("unreadable", "inconclusive")
    assert "127 (802.11 with radiotap)" in report.reasons[0].message


def test_snap_length_too_short_for_headers_is_never_clear():
    report = ddos.scan(pcap(syn_flood(), snap=36))
    assert report.level == "inconclusive"
    assert report.reasons[0].code == "ddos.short_snap_length"


@pytest.mark.parametrize(
    "content", [b"", b"hello", b"\xd4\xc3\xb2\xa1", b"\x1f\x8b\x08", b"PAR1junk", b"{}"]
)
def test_what_is_no_traffic_is_unreadable(content):
    assert ddos.scan(content).status == "unreadable"


def test_capture_without_packets_is_not_clear():
    assert ddos.scan(pcap([])).level == "inconclusive"


def test_gzip_bomb_stops_at_the_limit():
    bomb = gzip.compress(pcap([(0, ethernet(ip(tcp(), CLIENT)) + bytes(60_000))] * 200), 1)
    report = ddos.Scanner(max_expanded_bytes=1_000_000).scan(bomb)
    assert (report.status, report.reasons[0].code) == ("incomplete", "input.too_large")


def mutated(content, chance):
    data = bytearray(content)
    for _ in range(chance.choice([1, 3, 30])):
        at = chance.randrange(len(data))
        new = chance.choice([chance.randbytes(1), chance.randbytes(4), b"\xff" * 4, bytes(4)])
        data[at : at + (len(new) if chance.random() < 0.95 else 0)] = new
    return bytes(data[: chance.randrange(len(data))] if chance.random() < 0.1 else data)


def fuzz(rounds, seed):
    """Damage captures at random; each must still give a report."""
    chance, statuses = random.Random(seed), set()
    seeds = [
        w([(n / 100, f) for n in range(20)], link)
        for link, f in WRAPPED.values()
        for w in (pcap, pcapng)
    ]
    seeds += [pcap(syn_flood(80)), pcapng(syn_flood(80))] * 3
    for _ in range(rounds):
        report = ddos.scan(mutated(chance.choice(seeds), chance))
        statuses.add(report.to_dict()["status"])
    return statuses


@pytest.mark.filterwarnings("error")
def test_damaged_captures_always_give_a_report():
    assert fuzz(500, seed=0) == {"ok", "incomplete", "unreadable"}
