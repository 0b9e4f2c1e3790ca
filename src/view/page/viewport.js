// Which addresses the maps show. A map wraps the heap into rows, like a page of text; all maps
// share one viewport, so that allocators side by side are drawn to one scale.

const NARROWEST_ROW = 32;

/**
 * Few, tall rows leave room for labels; many resolve a large heap better.
 * @param {number} span
 * @param {boolean} crowded
 */
function rowsFor(span, crowded) {
  return Math.max(crowded ? 6 : 4, Math.min(32, 2 ** Math.ceil(Math.log2(span) / 3 - 1.4)));
}

/**
 * Rounds up to a number that is short in hexadecimal, and by a quarter at most.
 * @param {number} size
 */
function roundNumber(size) {
  const unit = Math.max(16, 2 ** (Math.floor(Math.log2(size)) - 2));
  return Math.max(NARROWEST_ROW, Math.ceil(size / unit) * unit);
}

export class Viewport {
  /**
   * @param {number} extent the largest heap
   * @param {boolean} crowded whether maps are side by side, and so narrow
   * @param {number} zoom how many times the extent is halved
   * @param {number} start the first address; the last row may then reach past the extent
   */
  constructor(extent, crowded, zoom = 0, start = 0) {
    this.extent = extent;
    this.crowded = crowded;
    const deepest = Math.max(0, Math.ceil(Math.log2(extent / (4 * NARROWEST_ROW))));
    this.zoom = Math.max(0, Math.min(deepest, Math.round(zoom)));
    const span = extent / 2 ** this.zoom;
    this.rowBytes = roundNumber(span / rowsFor(span, crowded));
    const allRows = Math.ceil(extent / this.rowBytes);
    this.rows = Math.max(4, Math.min(allRows, rowsFor(span, crowded)));
    /** The start at which the heap's last row is the map's. */
    this.lastStart = Math.max(0, allRows - this.rows) * this.rowBytes;
    const latest = this.zoom ? this.lastStart + this.rowBytes : 0;
    this.start = Math.max(0, Math.min(latest, Math.floor(start)));
    this.end = this.start + this.rows * this.rowBytes;
  }

  /**
   * @param {number} zoom
   * @param {number} start
   */
  starting(zoom, start) {
    return new Viewport(this.extent, this.crowded, zoom, start);
  }

  /**
   * With rows that start at round addresses.
   * @param {number} zoom
   * @param {number} address to be shown `height` of the way down the map
   * @param {number} height
   */
  moved(zoom, address, height) {
    const { rowBytes, rows, lastStart } = this.starting(zoom, 0);
    const top = Math.floor(address / rowBytes) - Math.floor(height * rows);
    return this.starting(zoom, Math.min(lastStart, top * rowBytes));
  }

  /**
   * @param {number} steps in if positive, out if negative
   * @param {number} address stays at its height
   */
  zoomed(steps, address) {
    const height = (address - this.start) / (this.end - this.start);
    return this.moved(this.zoom + steps, address, height);
  }

  /** @param {number} rows */
  scrolled(rows) {
    const latest = Math.max(this.start, this.lastStart);
    return this.starting(this.zoom, Math.min(latest, this.start + rows * this.rowBytes));
  }

  /**
   * Close on a range, with its neighbours in sight.
   * @param {number} start
   * @param {number} size
   */
  framing(start, size) {
    const zoom = Math.floor(Math.log2(this.extent / (3 * size)));
    return this.moved(zoom, start + size / 2, 0.5);
  }

  /** @param {number} address */
  shows(address) {
    return this.start <= address && address < this.end;
  }

  /** @param {number} address */
  revealing(address) {
    return this.shows(address) ? this : this.moved(this.zoom, address, 0.5);
  }
}
