import io
import random

import pyarrow as pa
import pytest

from tests.ddos.captures import CLIENT, VICTIM, ethernet, ip, pcap, syn_flood, tcp
from vedette.ddos.flows import meter
from vedette.ddos.flows.export import FlowExport
from vedette.ddos.reading import blocks
from vedette.ddos.traffic import ACK, FIN, PSH, RST, SYN


def frames(steps, port=40000):
    """From (seconds, +1 for the client or -1 for the server, flags, payload bytes)."""
    return [
        (
            time,
            ethernet(
                ip(
                    tcp(*(port, 80)[::way], flags, bytes(size), window=500 + way),
                    *(CLIENT, VICTIM)[::way],
                )
            ),
        )
        for time, way, flags, size in steps
    ]


def flows(content):
    rows = pa.concat_tables(FlowExport(io.BytesIO(content))).to_pylist()
    return sorted(rows, key=lambda row: (row["Timestamp"], row["Flow ID"]))


def test_measures_of_a_connection_worked_out_by_hand():
    download = [(1 + n / 4, -1, ACK, 1000) for n in range(5)]
    opening = [(0, 1, SYN, 0), (0.25, -1, SYN | ACK, 0), (0.5, 1, PSH | ACK, 300)]
    closing = [(10, 1, FIN | ACK, 0), (10.5, -1, FIN | ACK, 0), (11, 1, ACK, 0)]
    (flow,) = flows(pcap(frames(opening + download + closing)))
    expected = {
        "Flow ID": f"{CLIENT}-{VICTIM}-40000-80-6",
        "Flow Duration": 11e6,
        "Total Fwd Packets": 4,
        "Total Backward Packets": 7,
        "Total Length of Bwd Packets": 5000,
        "Fwd Packet Length Mean": 75,
        "Fwd Packet Length Std": 150,
        "Flow Packets/s": 1,
        "Flow IAT Max": 8e6,
        "Fwd IAT Min": 5e5,
        "Bwd IAT Total": 10.25e6,
        "Bwd Header Length": 140,
        "SYN Flag Count": 2,
        "FIN Flag Count": 2,
        "ACK Flag Count": 10,
        "Fwd PSH Flags": 1,
        "Down/Up Ratio": 1.75,
        "Bwd Avg Bytes/Bulk": 5000,
        "Bwd Avg Packets/Bulk": 5,
        "Bwd Avg Bulk Rate": 5000,
        "Subflow Bwd Bytes": 2500,
        "Init_Win_bytes_forward": 501,
        "Init_Win_bytes_backward": 499,
        "act_data_pkt_fwd": 1,
        "Active Max": 2e6,
        "Active Min": 1e6,
        "Idle Mean": 8e6,
    }
    assert {name: flow[name] for name in expected} == expected


def test_flow_ends_at_the_timeout_or_at_a_new_handshake():
    long = [(n * 50, 1, ACK, 1) for n in range(7)]
    reused = [(0, 1, SYN, 0), (1, 1, SYN, 0), (2, -1, RST | ACK, 0), (3, 1, SYN, 0)]
    assert [flow["Total Fwd Packets"] for flow in flows(pcap(frames(long)))] == [3, 3, 1]
    assert [flow["Total Fwd Packets"] for flow in flows(pcap(frames(reused)))] == [2, 1]


@pytest.mark.parametrize("seed", range(5))
def test_streaming_in_small_batches_gives_the_same_flows(seed, monkeypatch):
    chance, timed = random.Random(seed), []
    for port in range(4):
        time, way, steps = 0, 1, []
        for _ in range(300):
            time += chance.choices([0.01, 0.5, 2, 7], [70, 20, 6, 4])[0]
            way *= chance.choice([1, 1, 1, -1])
            flags = chance.choices([ACK, ACK | PSH, SYN, FIN | ACK], [80, 18, 1, 1])[0]
            steps.append((time, way, flags, chance.choice([0, 10, 90])))
        timed += frames(steps, 1000 + port)
    content = pcap(sorted(timed))
    whole = flows(content)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 3000)
    monkeypatch.setattr(meter, "_BATCH_PACKETS", 20)
    monkeypatch.setattr(meter, "_SMALL_FLOW", 5)
    assert flows(content) == whole
    assert sum(f["Total Fwd Packets"] + f["Total Backward Packets"] for f in whole) == 1200


def test_too_many_open_flows_are_ended_early_and_none_is_lost(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 20_000)
    monkeypatch.setattr(meter, "_BATCH_PACKETS", 200)
    monkeypatch.setattr(meter, "MAX_HELD_PACKETS", 300)
    export = FlowExport(io.BytesIO(pcap(syn_flood(2000))))
    assert sum(map(len, export)) == 2000
    assert export.ended_early() >= 1400
