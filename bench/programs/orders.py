"""A service's day: JSON requests become objects, fill a cache and are summed into reports.

Usage: orders.py [THREADS]
"""

import json
import random
import sys
import zlib
from collections import Counter, OrderedDict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

BATCHES = 60
ORDERS_PER_BATCH = 500
CACHED_ORDERS = 20_000


@dataclass
class Order:
    number: int
    customer: str
    words: list[str]
    lines: list[dict[str, int]]


def request(batch: int) -> str:
    draw = random.Random(batch).getrandbits
    return json.dumps(
        [
            {
                "number": batch * ORDERS_PER_BATCH + i,
                "customer": f"Customer {draw(12)}",
                "note": " ".join([f"word{draw(9)}" for _ in range(draw(4))]),
                "lines": [{"item": draw(10), "cents": draw(14)} for _ in range(1 + draw(3))],
            }
            for i in range(ORDERS_PER_BATCH)
        ]
    )


def handle(batch: int) -> list[Order]:
    return [
        Order(row["number"], row["customer"].lower(), row["note"].split(), row["lines"])
        for row in json.loads(request(batch))
    ]


def report(orders: list[Order]) -> str:
    spent: Counter[str] = Counter()
    for order in orders:
        spent[order.customer] += sum(line["cents"] for line in order.lines)
    words = Counter(word.upper() for order in orders for word in order.words)
    return json.dumps({"spent": sorted(spent.items()), "words": words.most_common(50)})


def main(threads: int) -> None:
    cache: OrderedDict[int, Order] = OrderedDict()
    checksum = 0
    with ThreadPoolExecutor(threads) as pool:
        for first in range(0, BATCHES, threads):
            batches = range(first, first + threads)
            for orders in pool.map(handle, batches) if threads > 1 else map(handle, batches):
                cache.update((order.number, order) for order in orders)
                while len(cache) > CACHED_ORDERS:
                    cache.popitem(last=False)
                checksum = zlib.crc32(report(orders).encode(), checksum)
    print(len(cache), zlib.crc32(report(list(cache.values())).encode(), checksum))


main(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
