// Unpacks a page's data, whose tables table.c has stored by column.

/**
 * @template {string} Names
 * @typedef {Record<Names, Float64Array>} Table
 */

/** @typedef {{count: number, differences: boolean, packed: string}} PackedColumn */

/**
 * Undoes base64, deflate, base-128 digits, zigzag signs and differences, in that order.
 * @param {PackedColumn} column
 */
async function unpackColumn({ count, differences, packed }) {
  const deflated = await (await fetch(`data:;base64,${packed}`)).blob();
  const stream = deflated.stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const values = new Float64Array(count);
  for (let row = 0, at = 0, value = 0; row < count; row++) {
    const negative = bytes[at] & 1;
    let number = bytes[at] & 127;
    for (let scale = 128; bytes[at++] > 127; scale *= 128) number += (bytes[at] & 127) * scale;
    number = negative ? -(number + 1) / 2 : number / 2;
    values[row] = value = differences ? value + number : number;
  }
  return values;
}

/** @param {string} json */
export async function unpack(json) {
  /** @type {Promise<unknown>[]} */
  const pending = [];
  const data = JSON.parse(json, function (key, value) {
    if (value?.packed !== undefined)
      pending.push(unpackColumn(value).then((values) => (this[key] = values)));
    return value;
  });
  await Promise.all(pending);
  return data;
}
