"""Redis on loopback, while its keys are overwritten with values of changing sizes."""

import re
import socket
import subprocess
import sys
import time
from pathlib import Path

from racing import Environment, output_of

LOOPBACK = "127.0.0.1"
KEYS = 100_000
VALUE_SIZES = [100, 700, 250, 1500, 60]
REQUESTS_PER_SIZE = 3 * KEYS  # keys are drawn at random, so 5% keep their earlier size
START_SECONDS = 20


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


def churn(server: int, port: str) -> dict[str, float]:
    client = ["redis-benchmark", "-h", LOOPBACK, "-p", port, "-q", "-t", "set", "-P", "64"]
    start = time.perf_counter()
    for size in VALUE_SIZES:
        output_of(
            [*client, "-c", "8", "-r", f"{KEYS}", "-n", f"{REQUESTS_PER_SIZE}", "-d", f"{size}"]
        )
    seconds = time.perf_counter() - start
    return {
        "thousand requests a second": len(VALUE_SIZES) * REQUESTS_PER_SIZE / seconds / 1000,
        "peak RSS, MiB": mebibytes(server, "VmHWM"),
        "RSS after the churn, MiB": mebibytes(server, "VmRSS"),
    }


def measure(folder: Path, environment: Environment) -> dict[str, float]:
    port, log = free_port(), folder / "redis.log"
    command = ["redis-server", "--bind", LOOPBACK, "--port", port, "--save", ""]
    with log.open("w") as stream:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=stream)
    try:
        await_ready(server, log)
        return churn(server.pid, port)
    finally:
        server.kill()
        server.wait()
