"""What a worker of lit and its resident process say to each other: a command with its streams, then its status."""

from __future__ import annotations

import marshal
import socket
from collections.abc import Sequence
from typing import NamedTuple

STANDARD_STREAMS = (0, 1, 2)


class Request(NamedTuple):
    program: str
    arguments: list[str]
    folder: str


def send(connection: socket.socket, request: Request, streams: Sequence[int]) -> None:
    data = marshal.dumps(tuple(request))
    socket.send_fds(connection, [len(data).to_bytes(8)], streams)
    connection.sendall(data)


def receive(connection: socket.socket) -> tuple[Request, list[int]] | None:
    """None if the worker has gone."""
    size, streams, _, _ = socket.recv_fds(connection, 8, len(STANDARD_STREAMS))
    if not size:
        return None
    return Request(*marshal.loads(connection.recv(int.from_bytes(size), socket.MSG_WAITALL))), streams


def send_status(connection: socket.socket, status: int) -> None:
    connection.sendall(status.to_bytes(2, signed=True))


def receive_status(connection: socket.socket) -> int | None:
    """None if the process has died."""
    try:
        data = connection.recv(2, socket.MSG_WAITALL)
    except ConnectionError:
        return None
    return int.from_bytes(data, signed=True) if data else None
