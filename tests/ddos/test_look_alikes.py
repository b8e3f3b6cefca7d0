"""Floods that resemble honest traffic, and the reverse."""

import pytest

from tests.ddos.captures import CLIENT, VICTIM, ethernet, ip, spoofed, tcp, udp
from tests.ddos.test_incidents import incidents, visits
from vedette.ddos.traffic import ACK, FIN


def sent(carried, sources, *, rate, seconds=3):
    return [
        (n / rate, ethernet(ip(carried(n), spoofed(n % sources)))) for n in range(rate * seconds)
    ]


def vectors(*parts):
    return [(found.victim, found.vector) for found in incidents(*parts)]


@pytest.mark.parametrize(("senders", "expected"), [(3, []), (50, [(VICTIM, "udp_flood")])])
def test_steady_unanswered_streams_are_a_flood_if_they_are_many(senders, expected):
    streams = sent(lambda n: udp(40000 + n % senders, 27015, 1400), senders, rate=4000)
    pages = [(n / 10, ethernet(ip(tcp(80, 5000 + n, ACK), VICTIM, CLIENT))) for n in range(30)]
    assert vectors(visits(), pages, streams) == expected


@pytest.mark.parametrize(("large", "expected"), [(3, []), (9, [(VICTIM, "dns_amplification")])])
def test_resolver_seen_in_one_direction_may_get_some_large_answers(large, expected):
    def answer(n):
        return udp(53, 32768 + n, (700 if n % 10 < large else 60) + n * 37 % 400)

    assert vectors(sent(answer, 499, rate=400)) == expected


def test_sampled_resolver_is_no_victim_in_a_second_with_more_large_answers():
    def answer(n):
        return udp(53, 32768 + n, (700 if n % 2 else 60) + n * 37 % 400)

    assert not incidents(sent(answer, 499, rate=10, seconds=8), sampling_rate=100)


@pytest.mark.parametrize(
    "probe", [lambda n: udp(54321, n + 1, 0), lambda n: tcp(54321, n + 1, FIN)], ids=["udp", "fin"]
)
def test_port_scan_is_no_flood_unless_it_is_as_fast_as_one(probe):
    assert not vectors(sent(probe, 1, rate=1000))
    assert vectors(sent(probe, 1, rate=5000, seconds=2))


def test_rule_for_a_flood_on_all_udp_ports_spares_the_victims_service():
    queries = [(n / 100, ethernet(ip(udp(40000 + n, 53, 40)))) for n in range(300)]
    answers = [
        (t + 0.001, ethernet(ip(udp(53, 40000 + n), VICTIM, CLIENT)))
        for n, (t, _) in enumerate(queries)
    ]
    flood = sent(lambda n: udp(50000 + n, 1024 + n * 17, 100 + n % 900), 3000, rate=1000)
    (found,) = incidents(queries, answers, flood)
    assert "udp dport != 53 ct state new,invalid limit rate" in found.rule.nftables
    assert "destination-port [ >=0&<=52 >=54&<=65535 ]" in found.rule.flowspec
