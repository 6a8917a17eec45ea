// Gives variables the types that a waveform's notes state, and makes variables of their members, elements and bits.

/** @import { Scope, Variable } from "./trace.js" */

/**
 * A packed type. It names the forms of its parts by their numbers.
 * @typedef {object} Form
 * @property {number} width
 * @property {boolean} signed
 * @property {[number, number] | null} range
 * @property {[number, number, number] | null} elements The left and the right bound, and the form.
 * @property {[string, number, number][] | null} members The name, the lowest bit and the form of each.
 * @property {Record<string, string> | null} names
 *
 * @typedef {object} Types
 * @property {Record<number, Form | undefined>} forms
 * @property {[string, number][]} variables The path and the form of each that has one.
 * @property {string[]} signed The paths of the signed parameters.
 */

/** A longer packed array stays one vector. */
const MAX_ELEMENTS = 64;
/** Of one variable, at all depths. */
const MAX_PARTS = 1000;

/**
 * @param {Variable[]} variables
 * @param {Types} types
 */
export function applyTypes(variables, types) {
  const numbers = new Map(types.variables);
  const signed = new Set(types.signed);
  for (const variable of variables) {
    variable.signed ||= signed.has(variable.path);
    const form = types.forms[numbers.get(variable.path) ?? -1];
    if (form?.width === variable.width) applyForm(variable, form, types.forms);
  }
}

/**
 * @param {Variable} whole
 * @param {Form} wholeForm
 * @param {Types["forms"]} forms
 */
function applyForm(whole, wholeForm, forms) {
  // The list grows as it is walked, so the deepest parts are the ones that are left out.
  const found = [{ variable: whole, form: wholeForm }];
  for (const { variable, form } of found) {
    variable.signed = form.signed;
    variable.names = form.names ?? undefined;
    variable.isStruct = form.members !== null;
    for (const [name, low, number] of partsOf(form, forms)) {
      const inner = forms[number];
      if (!inner || low + inner.width > form.width || found.length > MAX_PARTS) continue;
      const range = inner.range && inner.width > 1 ? `[${inner.range.join(":")}]` : undefined;
      found.push({ variable: variable.addPart(name, low, inner.width, { range }), form: inner });
    }
  }
}

/**
 * @param {Form} form
 * @param {Types["forms"]} forms
 * @returns {NonNullable<Form["members"]>}
 */
function partsOf({ members, elements }, forms) {
  if (!elements) return members ?? [];
  const [left, right, number] = elements;
  const length = Math.abs(left - right) + 1;
  const width = forms[number]?.width;
  if (!width || length > MAX_ELEMENTS) return [];
  const step = left < right ? 1 : -1;
  return Array.from({ length }, (_, at) => [`[${left + step * at}]`, (length - 1 - at) * width, number]);
}

/**
 * Makes each one-bit wire a variable again. The reader has joined those that stood side by side, such as `q[0]` and
 * `q[1]`, since some simulators write every vector that way. The vector stays only if it is the whole of its name.
 * @param {Set<Variable>} joined
 */
export function separateWires(joined) {
  for (const scope of new Set([...joined].map((variable) => variable.scope))) {
    const all = scope.variables;
    scope.variables = [];
    for (const [name, namesakes] of Map.groupBy(all, (variable) => variable.name)) {
      // An escaped name holds its index, and so is not that of a vector.
      const isVector = namesakes.length === 1 && !name.startsWith("\\");
      if (isVector || !namesakes.some((variable) => joined.has(variable))) {
        namesakes.forEach((variable) => scope.variables.push(variable));
        if (joined.has(namesakes[0])) addBits(namesakes[0]);
      } else {
        addWires(scope, namesakes, joined);
      }
    }
  }
}

/**
 * The index of its lowest bit.
 * @param {Variable} variable
 */
function lowestIndex({ range }) {
  return Number(/(-?\d+)\]$/.exec(range)?.[1] ?? 0);
}

/** @param {Variable} vector */
function addBits(vector) {
  for (let bit = 0; bit < vector.width; bit++) vector.addPart(`[${lowestIndex(vector) + bit}]`, bit, 1);
}

/**
 * @param {Scope} scope
 * @param {Variable[]} namesakes
 * @param {Set<Variable>} joined
 */
function addWires(scope, namesakes, joined) {
  for (const variable of namesakes.toSorted((one, other) => lowestIndex(one) - lowestIndex(other))) {
    if (!joined.has(variable)) {
      scope.variables.push(variable);
      continue;
    }
    for (let bit = 0; bit < variable.width; bit++) {
      scope.add(variable.name, variable.select(bit, 1), { range: `[${lowestIndex(variable) + bit}]` });
    }
  }
}
