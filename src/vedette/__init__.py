"""Private threat detection that runs on your own device."""

__version__ = "0.2.0"
