"""One message to an MQTT broker."""

import time
from collections.abc import Callable
from urllib.parse import SplitResult, unquote

from paho.mqtt.client import Client, error_string
from paho.mqtt.enums import CallbackAPIVersion

_PORTS = {"mqtt": 1883, "mqtts": 8883}


def publish(broker: SplitResult, topic: str, body: bytes, timeout_seconds: float) -> None:
    """Connect, publish and wait for the receipt, or raise OSError. Events are too rare to stay."""
    client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
    client.connect_timeout = timeout_seconds
    if broker.username:
        client.username_pw_set(unquote(broker.username), unquote(broker.password or ""))
    if broker.scheme == "mqtts":
        client.tls_set()
    deadline = time.monotonic() + timeout_seconds
    client.connect(broker.hostname or "", broker.port or _PORTS[broker.scheme])
    try:
        # A broker that hangs up on an early message may not get to say why.
        _await(client, client.is_connected, deadline)
        _await(client, client.publish(topic, body, qos=1).is_published, deadline)
    except RuntimeError as error:
        raise OSError("the connection was lost") from error
    finally:
        client.disconnect()


def _await(client: Client, done: Callable[[], bool], deadline: float) -> None:
    while not done():
        if failure := client.loop(0.2):
            raise OSError(error_string(failure).rstrip(".").lower())
        if time.monotonic() > deadline:
            raise OSError("timed out")
