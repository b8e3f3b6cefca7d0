"""The errors that Vedette raises on purpose. Each message says what to do next."""


class VedetteError(Exception):
    """Base of every error whose message is meant for the user."""


class InputError(VedetteError):
    """An input, or a part of one, cannot be read. `code` names the cause for scripts."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class BundleError(VedetteError):
    """A model bundle is missing, damaged or of an unknown format."""


class DataError(VedetteError):
    """A labelled table cannot be used for training or evaluation."""
