// Drawing in CSS pixels, with the theme's colours.

/** @typedef {(name: string) => string} Palette Gives the colour of a CSS variable, such as `text`. */

/** The width of a character of the pages' monospaced font, in CSS pixels. */
export const CHARACTER = 7.3;

/** @returns {Palette} */
export function palette() {
  const style = getComputedStyle(document.documentElement);
  /** @type {Record<string, string>} */
  const known = {};
  return (name) => (known[name] ??= style.getPropertyValue(`--${name}`));
}

/**
 * Clears a canvas, and gives it a pixel for each of the screen's.
 * @param {HTMLCanvasElement} canvas
 */
export function blank(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  pen.textBaseline = "middle";
  return { pen, width, height };
}

/**
 * As much of a text as fits in so many characters.
 * @param {string} text
 * @param {number} room
 */
export function abridge(text, room) {
  return text.length <= room ? text : room < 2 ? "" : `${text.slice(0, Math.floor(room) - 1)}…`;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Palette} colour
 * @param {{x: number, label: string}[]} ticks
 * @param {number} height
 */
export function drawRuler(pen, colour, ticks, height) {
  for (const { x, label } of ticks) {
    pen.fillStyle = colour("border");
    pen.fillRect(x, 7, 1, height - 7);
    pen.fillStyle = colour("dim");
    const fits = x >= -6 && x + 6 + pen.measureText(label).width <= pen.canvas.clientWidth;
    if (fits) pen.fillText(label, x + 6, height / 2 + 1);
  }
}
