// What `Page::json` and `Page::bytes` put into the page.

/** @param {string} name */
function text(name) {
  const block = document.getElementById(`data-${name}`);
  if (!block) throw new Error(`the page has no data named ${name}`);
  return block.textContent ?? "";
}

/**
 * @param {string} name
 * @returns {any}
 */
export function pageJson(name) {
  return JSON.parse(text(name));
}

/** @param {string} name */
export async function pageBytes(name) {
  const binary = atob(text(name));
  const packed = new Uint8Array(binary.length);
  for (let at = 0; at < packed.length; at++) packed[at] = binary.charCodeAt(at);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
