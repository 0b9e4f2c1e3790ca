"""A thread for each of many clients, which serves a few requests and then waits."""

import json
import threading

CLIENTS = 1000
served = threading.Barrier(CLIENTS)
sizes = [0] * CLIENTS


def serve(client: int) -> None:
    for request in range(10):
        reply = {f"field{each}": "x" * (client + each * request) for each in range(40)}
        sizes[client] += len(json.loads(json.dumps(reply)))
    served.wait()


threads = [threading.Thread(target=serve, args=(client,)) for client in range(CLIENTS)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(sum(sizes))
