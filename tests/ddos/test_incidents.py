import io
import shutil
import subprocess
from dataclasses import replace

import pytest

from tests.ddos.captures import (
    CLIENT,
    START,
    VICTIM,
    ethernet,
    ip,
    pcap,
    spoofed,
    syn_flood,
    tcp,
    udp,
)
from vedette import ddos
from vedette.ddos.reading import blocks
from vedette.ddos.traffic import ACK, PSH, SYN
from vedette.training.recipes.ddos.material import read_material
from vedette.training.recipes.ddos.synthetic.floods import FLOODS
from vedette.training.recipes.ddos.synthetic.honest import HONEST
from vedette.training.recipes.ddos.synthetic.pcap import pcap_bytes
from vedette.training.recipes.ddos.synthetic.samples import sample


def reflection(port, size, count=1500, target=lambda n: VICTIM):
    return [
        (n / 500, ethernet(ip(udp(port, 1024 + n, size), spoofed(n % 300), target(n))))
        for n in range(count)
    ]


def visits(count=30):
    steps = [(CLIENT, SYN, b""), (VICTIM, SYN | ACK, b""), (CLIENT, ACK | PSH, b"GET / HTTP/1.1")]
    frames = []
    for n in range(count):
        for step, (sender, flags, payload) in enumerate(steps):
            way = 1 if sender == CLIENT else -1
            segment = tcp(*(5000 + n, 80)[::way], flags, payload + bytes(12))
            frames.append((n / 10 + step / 100, ethernet(ip(segment, *(CLIENT, VICTIM)[::way]))))
    return frames


def incidents(*parts, **options):
    frames = sorted(frame for part in parts for frame in part)
    return ddos.scan(pcap(frames), **options).details.incidents


def test_incident_has_the_floods_figures_and_none_of_the_visitors():
    (found,) = incidents(visits(), syn_flood(3000, rate=1500, start=1))
    assert (found.victim, found.vector, found.packets, found.bytes) == (
        VICTIM,
        "syn_flood",
        3000,
        120_000,
    )
    assert (found.start - START, found.end - START) == pytest.approx((1, 3), abs=0.01)
    assert found.peak_packets_per_second == pytest.approx(1500, rel=0.01)
    assert found.mean_bits_per_second == pytest.approx(1500 * 320, rel=0.01)
    assert found.detected_at - found.start <= 2
    assert found.sources == pytest.approx(3000, rel=0.1)
    assert sum(found.timeline.packets_per_second) * found.timeline.step_seconds == pytest.approx(
        3000
    )


def test_sampling_rate_scales_the_figures():
    (found,) = incidents(syn_flood(), sampling_rate=100)
    assert found.packets == 300_000


def test_portmap_rule_drops_only_the_reflectors_port():
    (found,) = incidents(visits(), reflection(111, 600))
    assert (found.vector, found.rule.action, found.sources) == (
        "portmap_amplification",
        "drop",
        300,
    )
    assert f"ip daddr {VICTIM} udp sport 111 ct state new,invalid" in found.rule.nftables
    assert "source-port [ =111 ]" in found.rule.flowspec


def test_rule_limits_the_rate_where_visitors_look_the_same():
    flood = [
        (t, ethernet(ip(tcp(1024 + n, payload=bytes(12)), spoofed(n))))
        for n, (t, _) in enumerate(syn_flood())
    ]
    (found,) = incidents(visits(), flood)
    assert found.rule.action == "limit"
    assert "limit rate over" in found.rule.nftables
    assert "rate-limit" in found.rule.flowspec


def test_answers_that_the_victim_asked_for_are_no_attack():
    asked = [
        (n / 500 - 0.01, ethernet(ip(udp(1024 + n, 111, 40), VICTIM, spoofed(n % 300))))
        for n in range(1500)
    ]
    assert not incidents(asked, reflection(111, 600))


def test_carpet_bombing_names_the_prefix():
    (found,) = incidents(reflection(123, 440, target=lambda n: f"192.0.2.{n % 250 + 1}"))
    assert (found.victim, found.vector) == ("192.0.2.0/24", "ntp_amplification")


def test_slow_steady_reflection_is_for_review():
    frames = [(n, ethernet(ip(tcp(443, 1024 + n, SYN | ACK), spoofed(n)))) for n in range(200)]
    report = ddos.scan(pcap(frames))
    assert (report.level, report.details.incidents[0].vector) == ("review", "synack_reflection")


@pytest.mark.parametrize("jump", [3e8, -3e8])
def test_clock_that_jumps_by_years_separates_two_incidents(jump):
    found = ddos.scan(pcap(syn_flood() + syn_flood(start=jump))).details.incidents
    assert [(i.packets, round(i.end - i.start)) for i in found] == [(3000, 2)] * 2


def test_result_does_not_depend_on_the_size_of_reads(monkeypatch):
    content = pcap(sorted(visits(60) + syn_flood(6000, start=0.7)))
    (whole,) = ddos.scan(content).details.incidents
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 20_000)
    begun = []
    (pieces,) = ddos.Scanner().scan(io.BytesIO(content), on_incident=begun.append).details.incidents
    assert replace(pieces, top_sources=(), score=0, evidence=()) == replace(
        whole, top_sources=(), score=0, evidence=()
    )
    assert [incident.packets < 6000 for incident in begun] == [True]


@pytest.fixture(scope="module")
def of_each_vector():
    made = {(kind, v): sample(kind, version=v) for kind in FLOODS for v in (4, 6)}
    return [(s, ddos.scan(pcap_bytes(s.traffic)).details.incidents) for s in made.values()]


def test_every_vector_is_named_in_both_ip_versions(of_each_vector):
    right = {
        (s.vector, s.victim)
        for s, found in of_each_vector
        if [(i.vector, i.victim) for i in found] == [(s.vector, s.victim)]
    }
    assert {vector for vector, _ in right} == set(FLOODS)
    assert len(right) >= 0.9 * len(of_each_vector)


def test_flowspec_also_covers_the_later_fragments_of_large_answers(of_each_vector):
    found = next(found for made, found in of_each_vector if made.vector == "ldap_amplification")
    assert "source-port [ =389 ]" in found[0].rule.flowspec
    assert "is-fragment" in found[0].rule.flowspec


def test_nft_accepts_every_rule(of_each_vector):
    def check(rules):
        # In a network namespace of its own, and -c applies nothing.
        command = ["unshare", "--map-root-user", "--net", "nft", "-c", "-f", "-"]
        return subprocess.run(command, input=rules, capture_output=True, text=True, check=False)

    if (
        not shutil.which("nft")
        or not shutil.which("unshare")
        or check("table inet t {}\n").returncode
    ):
        pytest.skip("nft is not installed, or may not talk to the kernel")
    for rules in {i.rule.nftables for _, found in of_each_vector for i in found}:
        assert not check(rules + "\n").stderr


@pytest.mark.parametrize("kind", HONEST)
def test_honest_look_alike_raises_no_incident(kind):
    assert ddos.scan(pcap_bytes(sample(kind).traffic)).level == "clear"


def test_real_training_captures_are_judged_as_labelled(shared_data):
    captures = read_material([shared_data / "flows" / "captures.csv"], len).captures
    chosen = [c for c in captures if c.split == "train" and not c.low_rate]
    found = {
        c.name: [(i.victim, i.vector) for i in ddos.scan(c.content).details.incidents]
        for c in chosen
    }
    assert found == {c.name: [(c.victim, c.vector)] * c.attack for c in chosen}


def test_frames_that_are_not_opened_are_named_and_never_clear():
    hidden = [(t, ethernet(bytes(4) + frame, 0x88E7)) for t, frame in syn_flood(100)]
    report = ddos.scan(pcap(sorted(visits() + hidden)))
    assert (report.status, report.level) == ("incomplete", "inconclusive")
    assert "MAC-in-MAC. Packets skipped: 100." in report.reasons[0].message


def test_flood_in_a_pseudowire_without_a_control_word_is_found():
    carried = [(t, ethernet(b"\0\1\1\x40\xac" + frame[1:], 0x8847)) for t, frame in syn_flood()]
    assert [found.victim for found in incidents(carried)] == [VICTIM]
