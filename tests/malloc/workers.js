// Buffers that one of Node's threads allocates, compresses and hands to another to free.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { Worker, isMainThread, parentPort } from "node:worker_threads";
import { gunzipSync, gzip } from "node:zlib";

/** @param {number} round */
const text = (round) => Buffer.alloc(round * round * 7 + 1, `round ${round} `);

if (isMainThread) {
  for (let wave = 0; wave < 4; wave++) {
    const workers = [0, 1, 2].map(() => new Worker(new URL(import.meta.url)));
    for (const worker of workers) {
      worker.on("message", ({ round, packed }) => assert(gunzipSync(packed).equals(text(round))));
    }
    assert.equal(execFileSync("echo", ["forked"], { encoding: "utf8" }), "forked\n");
    const endings = await Promise.all(workers.map((worker) => once(worker, "exit")));
    assert.deepEqual(endings, [[0], [0], [0]]);
  }
} else {
  for (let round = 0; round < 200; round++) {
    const packed = new Uint8Array(await promisify(gzip)(text(round)));
    parentPort?.postMessage({ round, packed }, [packed.buffer]);
  }
}
