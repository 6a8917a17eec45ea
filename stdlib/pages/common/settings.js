// The theme and the widths of columns. They are kept with the tab's history, so they outlast a reload, and yet are
// not passed on with the address.

/** @type {Record<string, string>} */
export const settings = { ...history.state };

/**
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  settings[name] = value;
  history.replaceState(settings, "");
}
