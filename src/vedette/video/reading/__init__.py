"""From a file, a folder of pictures or a stream to frames."""

from vedette.core.extras import needs_extra

with needs_extra("video"):
    import av  # noqa: F401 - so that every way in names the extra
