import csv
import gzip
import io
import json
import random
import tarfile
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from tests.ddos.captures import CLIENT, START, VICTIM, ethernet, ip, pcap, spoofed, syn_flood, tcp
from tests.ddos.test_incidents import reflection, visits
from tests.ddos.test_packets import mutated
from vedette import ddos
from vedette.ddos.flows.columns import IDENTITY, MEASURES, spelling_key
from vedette.ddos.flows.export import FlowExport, write_tables
from vedette.ddos.reading import cells
from vedette.ddos.traffic import ACK, SYN

ANSWERS = [(START + n / 200, spoofed(n % 90), 1024 + n) for n in range(400)]


def exported(frames, *, parquet=False):
    sink = io.BytesIO()
    write_tables(FlowExport(io.BytesIO(pcap(sorted(frames)))), sink, parquet=parquet)
    return sink.getvalue()


@pytest.fixture(scope="module")
def rows():
    content = exported(visits() + reflection(389, 1400, count=400))
    return list(csv.reader(io.StringIO(content.decode())))


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue().encode()


def without(rows, *names):
    return [
        [cell for cell, name in zip(row, rows[0], strict=True) if name not in names] for row in rows
    ]


def in_german(rows):
    marks = str.maketrans(".,", ",.")
    body = [
        [*row[:7], *(f"{float(c):,}".removesuffix(".0").translate(marks) for c in row[7:])]
        for row in rows[1:]
    ]
    return as_csv([rows[0], *body], delimiter=";")


def summary(content, **options):
    report = ddos.scan(content, **options)
    return report.status, [(i.victim, i.vector, i.packets) for i in report.details.incidents]


def stamp(seconds):
    return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None).isoformat(" ", "milliseconds")


def zeek(back=0):
    fields = "ts uid id.orig_h id.orig_p id.resp_h id.resp_p proto duration"
    fields += " conn_state history orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes"
    lines = [
        [t, "C1", source, 111, VICTIM, port, "udp", "-", "S0", "D", 2, 1256, back, back * 68]
        for t, source, port in ANSWERS
    ]
    return fields.split(), lines


def zeek_text(back=0):
    fields, lines = zeek(back)
    head = [
        ["#separator \\x09"],
        ["#path", "conn"],
        ["#fields", *fields],
        ["#types", *["x"] * len(fields)],
    ]
    return as_csv([*head, *lines, ["#close", "2023-11-14-22-13-22"]], delimiter="\t")


def zeek_json():
    fields, lines = zeek()
    return "\n".join(json.dumps(dict(zip(fields, line, strict=True))) for line in lines).encode()


def nfdump_csv(packets=2):
    lines = [
        [
            stamp(t),
            stamp(t),
            0.0,
            source,
            VICTIM,
            111,
            port,
            "UDP",
            "........",
            packets,
            628 * packets,
        ]
        for t, source, port in ANSWERS
    ]
    totals = [
        ["Summary"],
        "flows bytes packets avg_bps avg_pps avg_bpp".split(),
        [400, 1, 2, 3, 4, 5],
    ]
    return as_csv(["ts te td sa da sp dp pr flg ipkt ibyt".split(), *lines, *totals])


def nfdump_json():
    same = {
        "in_packets": 2,
        "in_bytes": 1256,
        "proto": 17,
        "tcp_flags": "........",
        "src_port": 111,
        "dst4_addr": VICTIM,
    }
    records = [
        {"first": stamp(t), "last": stamp(t), "src4_addr": s, "dst_port": p, **same}
        for t, s, p in ANSWERS
    ]
    return json.dumps(records, indent="\t").encode()


@pytest.mark.parametrize("write", [zeek_text, zeek_json, nfdump_csv, nfdump_json])
def test_every_export_shows_the_same_attack(write):
    assert (
        summary(write())
        == summary(gzip.compress(write()))
        == ("ok", [(VICTIM, "portmap_amplification", 800)])
    )


def test_answered_flows_are_no_attack():
    assert ddos.scan(zeek_text(back=1)).level == "clear"


def test_sampling_rate_is_applied_once():
    scaled = ("ok", [(VICTIM, "portmap_amplification", 400_000)])
    assert summary(nfdump_csv(1), sampling_rate=1000) == scaled
    assert summary(nfdump_csv(1000), sampling_rate=1000) == summary(nfdump_csv(1000)) == scaled


def test_cut_off_json_is_incomplete():
    assert summary(nfdump_json()[:-40]) == ("incomplete", [(VICTIM, "portmap_amplification", 798)])


@pytest.mark.parametrize(
    "write",
    [
        pytest.param(as_csv, id="plain"),
        pytest.param(in_german, id="decimal-commas"),
        pytest.param(lambda rows: b"\xef\xbb\xbf" + as_csv(rows, quoting=csv.QUOTE_ALL), id="bom"),
        pytest.param(
            lambda rows: as_csv([["Flows of Monday"], [], *rows], delimiter=";"), id="title"
        ),
        pytest.param(
            lambda rows: as_csv([[f" {n.upper()}" for n in rows[0]], *rows[1:]]), id="capitals"
        ),
        pytest.param(
            lambda rows: as_csv([*rows[:9], [""] * len(rows[0]), rows[0], *rows[9:]]), id="joined"
        ),
        pytest.param(
            lambda rows: as_csv(without(rows, "Total Backward Packets", *MEASURES[50:])),
            id="missing",
        ),
        pytest.param(
            lambda _: exported(visits() + reflection(389, 1400, count=400), parquet=True),
            id="parquet",
        ),
    ],
)
def test_cicflowmeter_table_as_users_save_it(rows, write):
    assert summary(write(rows)) == ("ok", [(VICTIM, "ldap_amplification", 400)])
    scores = ddos.scan(write(rows), flows=True).details.flow_scores
    assert [score >= 0.5 for score in scores] == [row[1] != CLIENT for row in rows[1:]]


def test_table_without_addresses_or_times_has_no_victim(rows):
    (found,) = ddos.scan(as_csv(without(rows, *IDENTITY))).details.incidents
    assert (found.victim, found.vector, found.start, found.rule) == (None, "udp_flood", None, None)


def test_build_that_counts_the_first_packet_backward_does_not_hide_a_flood():
    header = (
        "Dst IP,Protocol,Tot Fwd Pkts,Tot Bwd Pkts,Fwd Pkt Len Max,Bwd Pkt Len Max,Flow Duration"
    )
    row = f"{VICTIM},17,1,1,1400,1400,40,-1,0\n"
    content = f"{header},Init Fwd Win Byts,Fwd Seg Size Min\n{row * 50}"
    assert summary(content.encode()) == ("ok", [(VICTIM, "udp_flood", 100)])


def test_odd_cells_are_scored_and_broken_rows_are_reported(rows):
    odd = [row.copy() for row in rows]
    for row, cell in zip(odd[1:], ["Infinity", "NaN", "", "-1", "1e999", "#DIV/0!"], strict=False):
        row[7] = row[20] = cell
    odd[9] = odd[9][:5]
    report = ddos.scan(as_csv(odd), flows=True)
    assert (report.status, report.level) == ("incomplete", "alert")
    assert [n for n, score in enumerate(report.details.flow_scores, 1) if score is None] == [9]


@pytest.mark.parametrize(
    "spellings",
    [
        ("Total Length of Fwd Packets", "TotLen Fwd Pkts", "Total Length of Fwd Packet"),
        ("Init_Win_bytes_forward", "Init Fwd Win Byts", "FWD Init Win Bytes"),
        ("Total Backward Packets", "Tot Bwd Pkts", "Total Bwd packets"),
        ("min_seg_size_forward", "Fwd Seg Size Min"),
    ],
)
def test_spellings_of_a_column_agree(spellings):
    assert len(set(map(spelling_key, spellings))) == 1
    assert len(set(map(spelling_key, MEASURES))) == len(MEASURES)


@pytest.mark.parametrize(
    "cell",
    [
        "2018-11-03 13:30:00",
        "03/11/2018 01:30:00 PM",
        "3/11/2018 13:30",
        "2018-11-03T14:30:00+01:00",
        "1541251800.0",
        "3 Nov 2018 13:30",
        "43407.5625",
        "1541251800000",
    ],
)
def test_spellings_of_a_time_agree(cell):
    assert cells.times(pa.chunked_array([[cell]])).tolist() == [1541251800e6]


@pytest.mark.filterwarnings("error")
def test_damaged_tables_always_give_a_report(rows):
    chance = random.Random(0)
    seeds = [
        as_csv(rows[:40]),
        *(write()[:6000] for write in (zeek_text, zeek_json, nfdump_csv, nfdump_json)),
    ]
    reports = [
        ddos.scan(mutated(chance.choice(seeds), chance), flows=True).to_dict() for _ in range(150)
    ]
    assert {report["status"] for report in reports} == {"ok", "incomplete", "unreadable"}


def test_published_samples_are_read(shared_data):
    with tarfile.open(shared_data / "flows" / "format_samples.tar.xz") as archive:
        found = {m.name: summary(archive.extractfile(m).read()) for m in archive}
    assert {status for status, _ in found.values()} == {"ok"}
    assert found["cicddos2019_Syn_head.csv"][1][0][:2] == ("192.168.50.1", "syn_flood")
    assert not found["cicids2017_Friday_DDos_head.csv"][1]


def test_syn_flood_that_the_victim_answers_shows_in_its_flows():
    answers = [
        (t + 0.001, ethernet(ip(tcp(80, 1024 + n, SYN | ACK), VICTIM, spoofed(n))))
        for n, (t, _) in enumerate(syn_flood())
    ]
    flood = [(t, ethernet(ip(tcp(1024 + n), spoofed(n)))) for n, (t, _) in enumerate(syn_flood())]
    assert summary(exported(flood + answers)) == ("ok", [(VICTIM, "syn_flood", 3000)])


@pytest.mark.parametrize("dates", [("3/4/2023", "3/5/2023"), ("4/3/2023", "5/3/2023")])
def test_two_dates_tell_which_number_is_the_day(dates):
    times = cells.times(pa.chunked_array([[f"{dates[0]} 23:59:59", f"{dates[1]} 0:00:01"]]))
    assert [stamp(time / 1e6)[:19] for time in times] == [
        "2023-03-04 23:59:59",
        "2023-03-05 00:00:01",
    ]


@pytest.mark.parametrize(
    ("date", "named"),
    [("3/4/2023", True), ("3/14/2023", False), ("3/3/2023", False), ("3.4.2023", False)],
)
def test_date_that_can_be_read_two_ways_is_named(date, named):
    report = ddos.scan(nfdump_csv().replace(b"2023-11-14", date.encode()))
    assert [date in r.message for r in report.reasons if "date" in r.code] == [True] * named
