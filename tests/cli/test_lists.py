import json

from tests.cli.running import GOOD, reports, save_code, vedette


def test_a_feed_from_import_to_removal(tmp_path):
    source = tmp_path / "Team List.txt"
    source.write_text(f"Our list\n{GOOD}\nevil.test\n")
    done = vedette("qr", "feeds", "import", source)
    assert (done.returncode, done.stdout) == (0, "team-list: 2 entries.\n")
    assert "Our list" in done.stderr
    done = vedette("qr", "check", GOOD)
    assert (done.returncode, "team-list" in done.stdout) == (3, True)

    vedette("qr", "feeds", "import", "-", "--name", "piped", stdin=b"a.test")
    source.write_text("")
    done = vedette("qr", "feeds", "update")
    assert (done.returncode, "team-list was not updated" in done.stderr) == (1, True)
    listed = reports(vedette("qr", "feeds", "list", "--json"))
    assert [(feed["name"], feed["entries"]) for feed in listed] == [("piped", 1), ("team-list", 2)]

    assert vedette("qr", "feeds", "remove", "team-list").returncode == 0
    assert vedette("qr", "feeds", "remove", "team-list").returncode == 2


def test_allowed_domains_and_brands_are_listed():
    vedette("qr", "allow", "add", "HR.Corp.example")
    vedette("qr", "brands", "add", "Acme Bank", "acme.example", "--word", "AcmePay")
    assert vedette("qr", "allow", "list").stdout == "hr.corp.example\n"
    assert "Acme Bank  acmebank acme acmepay" in vedette("qr", "brands", "list").stdout


def test_the_cache_is_filled_by_default_and_can_be_cleared(tmp_path):
    def entries():
        return json.loads(vedette("qr", "cache", "stats", "--json").stdout)["entries"]

    code = save_code(tmp_path / "a.png", GOOD)
    fresh = vedette("qr", "scan", code, "--json", "--no-cache").stdout
    assert entries() == 0
    assert [vedette("qr", "scan", code, "--json").stdout for _ in range(2)] == [fresh, fresh]
    assert entries() == 1
    vedette("qr", "cache", "clear")
    assert entries() == 0
