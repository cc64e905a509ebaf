// Draws everything around the board: the set-up, the score, the verdict and the list of moves.

/** @import { Game, MoveValue, Values, Verdict } from "./api.js" */
/** @import { State } from "./state.js" */
import { createElement, getElement, typesetNumbers } from "./dom.js";

export const controls = {
  rows: getElement("rows", HTMLInputElement),
  cols: getElement("cols", HTMLInputElement),
  rules: getElement("rules", HTMLSelectElement),
  bonus: getElement("bonus", HTMLInputElement),
  diagonals: getElement("diagonals", HTMLInputElement),
  wrap: getElement("wrap", HTMLInputElement),
  position: getElement("position", HTMLInputElement),
  opponent: getElement("opponent", HTMLSelectElement),
  strength: getElement("strength", HTMLSelectElement),
  showValues: getElement("show-values", HTMLInputElement),
};

/** @param {string} id */
export const getButton = (id) => getElement(id, HTMLButtonElement);

/** @param {string} id */
const getPart = (id) => getElement(id, HTMLElement);

/**
 * Sets a field. A focused field keeps the user's input unless `text` has changed.
 * @param {HTMLInputElement} field
 * @param {string} text
 */
function setFieldValue(field, text) {
  if (field !== document.activeElement || field.dataset.lastValue !== text) field.value = text;
  field.dataset.lastValue = text;
}

/**
 * @param {Game} game
 * @param {State} state
 */
export function drawSetup(game, state) {
  setFieldValue(controls.rows, String(game.squares.length));
  setFieldValue(controls.cols, String(game.squares[0]?.length));
  controls.rules.value = game.rules;
  controls.bonus.checked = game.bonus;
  controls.bonus.disabled = game.sudden_death;
  controls.diagonals.checked = game.diagonals;
  controls.wrap.checked = game.wrap;
  setFieldValue(controls.position, game.position);
  controls.opponent.value = state.opponent;
  controls.strength.value = state.nodes;
  controls.showValues.checked = state.showValues;
  getPart("value-meaning").textContent = game.sudden_death
    ? "For the player to move, +1 is a win, 0 a draw and −1 a loss."
    : "A value is the margin that the player to move gains from here on.";
}

/**
 * Discards a rejected size or rule. A rejected position stays in its field, to be corrected.
 * @param {Game} game
 * @param {State} state
 */
export function resetSetup(game, state) {
  for (const field of [controls.rows, controls.cols]) delete field.dataset.lastValue;
  drawSetup(game, state);
}

export function readRules() {
  /** @type {Record<string, string>} */
  const rules = { rules: controls.rules.value };
  if (!controls.bonus.checked && !controls.bonus.disabled) rules.bonus = "false";
  if (!controls.diagonals.checked) rules.diagonals = "false";
  if (controls.wrap.checked) rules.wrap = "true";
  return rules;
}

/** @returns {Partial<State>} */
export function readOptions() {
  const { opponent, strength, showValues } = controls;
  return { opponent: opponent.value, nodes: strength.value, showValues: showValues.checked };
}

/** @param {Game} game */
export function drawScores({ scores, mover }) {
  for (const [index, score] of scores.entries()) {
    getPart(`score-${index + 1}`).textContent = String(score);
    getPart(`seat-${index + 1}`).ariaCurrent = String(mover === index + 1);
  }
  getButton("engine").disabled = !mover;
}

/** @param {Verdict} verdict */
export function drawVerdict({ headline, detail, favours }) {
  for (const [id, text] of Object.entries({ headline, detail: typesetNumbers(detail) })) {
    // A screen reader repeats a live region on every assignment, even of the same text.
    if (getPart(id).textContent !== text) getPart(id).textContent = text;
  }
  getPart("headline").dataset.seat = String(favours);
}

/**
 * @param {Values | undefined} values Undefined clears the advice.
 * @param {(name: string) => void} playMove
 */
export function drawAdvice(values, playMove) {
  const name = values?.strategy_move;
  const textContent = name ? `Play the proven move, ${name}` : "No proven move";
  Object.assign(getButton("strategy"), { textContent, value: name ?? "", disabled: !name });
  getPart("advice").textContent = values?.advice ?? "";
  const ranked = values?.ranking.flatMap((name) => values.moves.filter((it) => it.name === name));
  const entries = (ranked ?? []).map((move) => drawRankedMove(move, playMove));
  getPart("ranking").replaceChildren(...entries);
}

/**
 * @param {MoveValue} move
 * @param {(name: string) => void} playMove
 */
function drawRankedMove({ name, label, status, interval }, playMove) {
  /** @param {number} bound */
  const formatBound = (bound) => `${bound < 0 ? "−" : "+"}${Math.abs(bound).toFixed(2)}`;
  const estimate = interval ? `estimate ${interval.map(formatBound).join(" to ")}` : "";
  return createElement(
    "li",
    {},
    createElement("button", { onclick: () => playMove(name) }, name),
    createElement("b", {}, typesetNumbers(label)),
    status === "exact" ? "proven" : estimate,
  );
}

/**
 * @param {Game} game
 * @param {string[]} moves The moves on the board, then those that were undone.
 * @param {(playedCount: number) => void} goToMove
 */
export function drawMoves({ turns }, moves, goToMove) {
  const list = getPart("moves");
  const hadFocus = list.contains(document.activeElement);
  const entries = moves.map((name, index) => {
    const turn = turns[index];
    const entry = createElement("button", { onclick: () => goToMove(index + 1) }, name);
    if (turn) entry.dataset.seat = String(turn.seat);
    if (turn?.gain)
      entry.append(createElement("b", {}, turn.gain > 0 ? "+" : "", String(turn.gain)));
    return entry;
  });
  list.replaceChildren(...entries.map((entry) => createElement("li", {}, entry)));
  const current = entries[turns.length - 1];
  if (current) {
    current.ariaCurrent = "step";
    list.scrollTop = current.offsetTop - list.clientHeight / 2;
    if (hadFocus) current.focus();
  }
  getButton("start").disabled = getButton("back").disabled = turns.length === 0;
  getButton("end").disabled = getButton("forward").disabled = turns.length === moves.length;
}

/**
 * @param {string} text
 * @param {"busy" | "paused" | "done"} state
 */
export function drawActivity(text, state) {
  getPart("activity").textContent = text;
  getPart("search").dataset.state = state;
  getButton("longer").hidden = state !== "paused";
}

/** @param {string} message Empty to hide the error. */
export function drawError(message) {
  Object.assign(getPart("error"), { textContent: message, hidden: !message });
}

/** @param {string} message Hides the error only if it is this one. */
export function clearError(message) {
  if (getPart("error").textContent === message) drawError("");
}
