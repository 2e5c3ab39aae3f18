"""What the options add up to. This module is light, so that `--help` is quick."""

import socket
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple

METHODS = ("tccnn", "paper", "dp", "spm", "tdtr", "atc")


class Address(NamedTuple):
    host: str
    port: int

    @property
    def family(self) -> socket.AddressFamily:
        return socket.AF_INET6 if ":" in self.host else socket.AF_INET

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@dataclass(frozen=True)
class Compression:
    method: str
    max_error_m: float
    true_fixes: bool
    max_window_s: int
    device: str
    weights: Path | None


@dataclass(frozen=True)
class Spelling:
    """How to read a time that does not say."""

    timezone: tzinfo | None = None
    date_order: str | None = None


@dataclass(frozen=True)
class Inlet:
    """One of the sources that `feed` reads."""

    kind: str  # file, stdin, udp, tcp, serial or kafka
    path: str = ""  # or the topic
    addresses: tuple[Address, ...] = ()
    baud: int = 38_400
    station: str = ""

    def __str__(self) -> str:
        where = f"{self.kind}://{','.join(map(str, self.addresses))}"
        return self.station or (f"{where}/{self.path}".rstrip("/") if self.addresses else self.path)


@dataclass(frozen=True)
class Feeding:
    partitions: int
    speed: float | None
    buffer_bytes: int
    silence_s: int
    listen: Address
    log_format: str


@dataclass(frozen=True)
class Operation:
    listen: Address
    memory_bytes: int
    retention_s: int | None
    wait_s: int
    stuck_after_s: int
    log_format: str


@dataclass(frozen=True)
class Page:
    listen: Address
    hosts: tuple[tuple[str, ...], ...]
    tiles: str | None
    tiles_credit: str
    wait_s: int
    log_format: str


@dataclass(frozen=True)
class Kafka:
    brokers: tuple[Address, ...]
    tls: bool = False
    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    sasl: str = "plain"

    def __str__(self) -> str:
        return ",".join(map(str, self.brokers))


@dataclass(frozen=True)
class Source:
    kafka: Kafka
    topic: str
    group: str
    drain: bool
    spelling: Spelling
