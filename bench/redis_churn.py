"""Redis on loopback, while its keys are overwritten with values of changing sizes."""

import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from racing import Environment, output_of

LOOPBACK = "127.0.0.1"
KEYS = 100_000
VALUE_SIZES = [100, 700, 250, 1500, 60]
REQUESTS_PER_SIZE = 3 * KEYS  # keys are drawn at random, so 5% keep their earlier size
START_SECONDS = 20

CAP_MIB = 200
CAPPED_SIZES = [100, 150, 250, 400, 700]
CAPPED_STEPS = 12  # for each size; in each, values of a sixth of the cap are written


def free_port() -> str:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return str(probe.getsockname()[1])


def mebibytes(process: int, field: str) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+) kB", status)[0]) / 1024


def await_ready(server: subprocess.Popen[bytes], log: Path) -> None:
    """Goes by the server's own log, so that no request reaches another that has the port."""
    deadline = time.monotonic() + START_SECONDS
    while "Ready to accept connections" not in log.read_text():
        if server.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"redis-server did not start:\n{log.read_text()}")
        time.sleep(0.02)


@contextmanager
def serving(folder: Path, environment: Environment, *options: str) -> Iterator[tuple[int, str]]:
    """A server of our own, as its process id and its port."""
    port, log = free_port(), folder / "redis.log"
    command = ["redis-server", "--bind", LOOPBACK, "--port", port, "--save", "", *options]
    with log.open("w") as stream:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=stream)
    try:
        await_ready(server, log)
        yield server.pid, port
    finally:
        server.kill()
        server.wait()


def set_values(port: str, keys: int, requests: int, size: int) -> None:
    client = ["redis-benchmark", "-h", LOOPBACK, "-p", port, "-q", "-t", "set", "-P", "64"]
    output_of([*client, "-c", "8", "-r", f"{keys}", "-n", f"{requests}", "-d", f"{size}"])


def measure(folder: Path, environment: Environment) -> dict[str, float]:
    with serving(folder, environment) as (server, port):
        start = time.perf_counter()
        for size in VALUE_SIZES:
            set_values(port, KEYS, REQUESTS_PER_SIZE, size)
        seconds = time.perf_counter() - start
        return {
            "thousand requests a second": len(VALUE_SIZES) * REQUESTS_PER_SIZE / seconds / 1000,
            "peak RSS, MiB": mebibytes(server, "VmHWM"),
            "RSS after the churn, MiB": mebibytes(server, "VmRSS"),
        }


def capped_history(folder: Path, environment: Environment) -> list[tuple[float, float]]:
    """Seconds and RSS in MiB, as a cache that evicts gets new keys with ever larger values."""
    options = ["--maxmemory", f"{CAP_MIB}mb", "--maxmemory-policy", "allkeys-lru"]
    with serving(folder, environment, *options) as (server, port):
        start = time.perf_counter()
        history = [(0.0, mebibytes(server, "VmRSS"))]
        for size in CAPPED_SIZES:
            for _ in range(CAPPED_STEPS):
                set_values(port, 10**9, CAP_MIB * 2**20 // 6 // (size + 100), size)
                history.append((time.perf_counter() - start, mebibytes(server, "VmRSS")))
        return history
