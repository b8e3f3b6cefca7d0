import pytest

from tests.video.footage import film, usual_camera


@pytest.fixture(scope="session")
def yard(tmp_path_factory):
    """The bundle of the synthetic camera."""
    return usual_camera().save(tmp_path_factory.mktemp("yard")).folder


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    """Eight seconds, in which somebody runs from the third to the fifth."""
    from tests.video.recordings import record

    path = tmp_path_factory.mktemp("clips") / "running.mp4"
    return record(path, film(8, seed=1, runner=(3, 5)), movflags="faststart")
