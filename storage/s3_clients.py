"""Lets Beam's S3 file system keep its client.

Beam makes a new one for every file operation, which loads the service's description, looks for credentials and opens
a connection: many times the cost of the operation itself.
"""

import functools
import os
import sys
from types import SimpleNamespace
from typing import Any

_BEAMS_MODULE = "apache_beam.io.aws.clients.s3.boto3_client"


@functools.lru_cache(maxsize=4)
def _new_client(surroundings: object, **settings: Any) -> Any:
    return sys.modules["boto3"].session.Session().client(**settings)


def _client(**settings: Any) -> Any:
    # Threads may share a client; processes may not. The environment can hold an endpoint and keys.
    environment = frozenset(item for item in os.environ.items() if item[0].startswith("AWS_"))
    return _new_client((os.getpid(), environment), **settings)


def share_clients() -> None:
    """Beam has imported its S3 module by now, if boto3 is installed."""
    if module := sys.modules.get(_BEAMS_MODULE):
        session = SimpleNamespace(client=_client)
        vars(module)["boto3"] = SimpleNamespace(session=SimpleNamespace(Session=lambda: session))
