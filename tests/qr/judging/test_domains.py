from pathlib import Path

from publicsuffixlist import PSLFILE, PublicSuffixList

from vedette.qr.judging.domains import Domains


def test_parsing_one_ending_at_a_time_agrees_with_the_whole_list():
    every, registries = PublicSuffixList(), PublicSuffixList(only_icann=True)
    lines = Path(PSLFILE).read_text(encoding="utf-8").splitlines()
    rules = [line.lstrip("!").replace("*", "any") for line in lines if line and line[0] != "/"]
    domains = Domains([])
    for host in (f"a.b.{rule}".encode("idna").decode() for rule in [*rules, "unknown", "xn--p1a"]):
        suffix = every.publicsuffix(host)
        assert domains.split(host)[2:] == (suffix, suffix != registries.publicsuffix(host)), host
