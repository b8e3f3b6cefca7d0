"""The programs whose tables are read, and what each calls its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from vedette.ddos.flows.columns import IDENTITY, NUMBERS, spelling_key


@dataclass(frozen=True)
class Dialect:
    """`columns` gives the spellings of each column that is used, separated by `|`."""

    name: str
    columns: Mapping[str, str]
    required: Sequence[str]
    least: int
    """How many of the required columns make a table one of these."""

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {spelling_key(s): name for name, all in self.columns.items() for s in all.split("|")}

    def meaning(self, heading: str) -> str | None:
        """Our name for the column with this heading."""
        return self._by_key.get(spelling_key(heading))


_CORE = (
    *("Flow Duration", "Total Fwd Packets", "Total Backward Packets"),
    *(f"Total Length of {side} Packets" for side in ("Fwd", "Bwd")),
    *(f"{side} Packet Length {s}" for side in ("Fwd", "Bwd") for s in ("Max", "Min", "Mean")),
    *("Flow IAT Mean", "Flow IAT Max", "Init_Win_bytes_forward", "Bwd Packets/s"),
)
CICFLOWMETER = Dialect(
    "CICFlowMeter", {name: name for name in (*IDENTITY[1:], *NUMBERS, "Label", "split")}, _CORE, 3
)
ZEEK = Dialect(
    "Zeek",
    {
        "start": "ts",
        "duration": "duration",
        "protocol": "proto",
        "source": "id.orig_h",
        "source_port": "id.orig_p",
        "target": "id.resp_h",
        "target_port": "id.resp_p",
        "packets": "orig_pkts",
        "bytes": "orig_ip_bytes",
        "back_packets": "resp_pkts",
        "back_bytes": "resp_ip_bytes",
        "history": "history",
        "state": "conn_state",
    },
    ("start", "source", "target", "protocol", "packets", "bytes"),
    6,
)
NFDUMP = Dialect(
    "nfdump",
    {
        "start": "ts|first|t_first|firstSeen",
        "end": "te|last|t_last|lastSeen",
        "duration": "td|duration",
        "protocol": "pr|proto",
        "flags": "flg|flags|tcp_flags",
        "source": "sa|srcAddr|src4_addr|src6_addr",
        "source_port": "sp|srcPort|src_port",
        "target": "da|dstAddr|dst4_addr|dst6_addr",
        "target_port": "dp|dstPort|dst_port",
        "packets": "ipkt|pkt|in_packets|inPackets",
        "bytes": "ibyt|byt|bytes|in_bytes|inBytes",
        "back_packets": "opkt|out_packets|outPackets",
        "back_bytes": "obyt|out_bytes|outBytes",
        "icmp_type": "icmp_type",
    },
    ZEEK.required,
    6,
)


def dialect_of(headings: Sequence[str]) -> Dialect | None:
    """Whose header this is."""
    for dialect in (CICFLOWMETER, ZEEK, NFDUMP):
        if len(set(map(dialect.meaning, headings)) & set(dialect.required)) >= dialect.least:
            return dialect
    return None
