"""Times as people read them."""


def clock(seconds: float) -> str:
    """A time into the footage, such as 0:07.5 or 1:02:03.0."""
    minutes, tenths = divmod(round(max(0.0, seconds) * 10), 600)
    hours, minutes = divmod(minutes, 60)
    lead = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{lead}:{tenths / 10:04.1f}"
