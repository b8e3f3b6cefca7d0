import pytest

from vedette.qr.reputation.feeds.store import import_feed


@pytest.fixture
def feed(tmp_path):
    """Imports its arguments as the lines of a feed."""

    def store(*lines, name="bad"):
        path = tmp_path / f"{name}.txt"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return import_feed(path, name)

    return store
