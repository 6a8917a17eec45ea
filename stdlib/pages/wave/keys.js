// The viewer's keys, which are also its help.

/** @import { Shortcut, Shortcuts } from "../common/shell.js" */
/** @import { Viewer } from "./viewer.js" */

/**
 * @param {Viewer} viewer
 * @param {Shortcut[]} zooming Those of the axis.
 * @returns {Shortcuts}
 */
export function shortcuts(viewer, zooming) {
  const { axis, cursors, failures, rows, trace, tree } = viewer;
  /** @param {number} down */
  const neighbour = (down) => rows.at + (down ? 1 : -1);
  return {
    Cursors: [
      { keys: ["Click", "Shift+click"], does: "Place the cursor or the marker" },
      {
        keys: ["ArrowLeft", "ArrowRight"],
        does: "Go to the selected signals' previous or next change",
        run: (right) => viewer.goToChange(right === 1),
      },
      { keys: ["Home", "End"], does: "Go to either end", run: (end) => cursors.goTo(end ? trace.end : trace.start) },
      { keys: ["g"], does: "Go to a time, such as 1.5 us", run: () => cursors.cursorField.input.focus() },
      { keys: ["n", "N"], does: "Go to the next or previous failed check", run: (back) => failures.step(!back) },
      { keys: ["m"], does: "Put the marker at the cursor", run: () => cursors.mark(cursors.cursor) },
      { keys: ["Escape"], does: "Take the marker away", run: () => cursors.mark(undefined) },
    ],
    Time: [
      ...zooming,
      { keys: ["Drag on the ruler"], does: "Zoom into a stretch" },
      {
        keys: ["z"],
        does: "Zoom to between the cursors",
        run: () => cursors.marker !== undefined && axis.frame(cursors.marker, cursors.cursor),
      },
    ],
    "Shown signals": [
      { keys: ["ArrowUp", "ArrowDown"], does: "Select a signal", run: (down) => rows.select(neighbour(down)) },
      {
        keys: ["Shift+ArrowUp", "Shift+ArrowDown"],
        does: "Select more",
        run: (down) => rows.select(neighbour(down), "range"),
      },
      { keys: ["Ctrl+a"], does: "Select all", run: () => rows.selectAll() },
      { keys: ["Alt+ArrowUp", "Alt+ArrowDown"], does: "Move the selected", run: (down) => rows.move(neighbour(down)) },
      { keys: ["r"], does: "Take the next radix", run: () => rows.nextRadix() },
      { keys: ["a"], does: "Plot as a curve, or as values", run: () => rows.toggleAnalog() },
      { keys: ["Delete", "Backspace"], does: "Remove", run: () => rows.remove([...rows.selected]) },
    ],
    "Finding signals": [
      { keys: ["/"], does: "Search by words of the path; * stands for anything", run: () => tree.search.focus() },
      { keys: ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"], does: "Walk the matches, or the tree" },
      { keys: ["Enter"], does: "Show the signal" },
      { keys: ["Shift+Enter"], does: "Show all matches, or the scope" },
      { keys: ["Escape"], does: "Return to the waveforms" },
    ],
  };
}
