// What every drawing needs: the theme's colours, and a canvas that is sharp on any screen.

const theme = getComputedStyle(document.documentElement);

const FONT = "12px ui-monospace, Menlo, Consolas, monospace";

/**
 * The value of a custom property of page.css.
 * @param {string} name
 */
export function colour(name) {
  return theme.getPropertyValue(`--${name}`);
}

/**
 * Clears a canvas, and gives a pen whose unit is the CSS pixel.
 * @param {HTMLCanvasElement} canvas
 */
export function freshCanvas(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = FONT;
  pen.textBaseline = "middle";
  return { pen, width, height };
}
