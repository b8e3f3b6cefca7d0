"""Private threat detection that runs on your own device."""

__version__ = "0.1.0"
