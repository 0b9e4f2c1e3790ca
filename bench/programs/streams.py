"""A compressor for each of many connections, each of which has sent only a few bytes."""

import zlib

streams = [zlib.compressobj() for _ in range(4000)]
sent = 0
for number, stream in enumerate(streams):
    sent += len(stream.compress(b"hello %d" % number) + stream.flush(zlib.Z_SYNC_FLUSH))
print(sent)
