// Draws the grid, and translates clicks and key presses into moves.

/** @import { Cell, Game, MoveValue } from "./api.js" */
import { createElement, getElement, isShortcut, typesetNumbers } from "./dom.js";

const stage = getElement("stage", HTMLElement);
const table = getElement("board", HTMLTableElement);
const overlay = getElement("lines", SVGSVGElement);

/** @type {Record<string, Cell>} */
const ARROW_STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * The cell that S and O write in, and the only one in the tab order.
 * @type {Cell}
 */
let cursor = [0, 0];

/** @type {Map<string, HTMLButtonElement>} */
const buttons = new Map();

/** @type {(cell: Cell) => HTMLTableCellElement | undefined} */
const getCellElement = ([row, col]) => table.rows[row]?.cells[col];

/** @type {(cell: Cell) => string} */
const formatCell = ([row, col]) => `r${row + 1}c${col + 1}`;

/** @param {Game} game */
export function drawBoard(game) {
  const hadFocus = table.contains(document.activeElement);
  buttons.clear();
  const rows = game.squares.map((squares, row) =>
    createElement(
      "tr",
      {},
      ...[...squares].map((square, col) => drawCell(square, [row, col], game)),
    ),
  );
  table.replaceChildren(...rows);
  const width = game.squares[0]?.length ?? 0;
  drawAxis("row", rows.length);
  drawAxis("col", width);
  overlay.setAttribute("viewBox", `-0.5 -0.5 ${width} ${rows.length}`);
  overlay.replaceChildren(...game.lines.map(drawLine));
  overlay.classList.toggle("wraps-rows", game.wrapped_sides[0]);
  overlay.classList.toggle("wraps-cols", game.wrapped_sides[1]);

  for (const cell of game.poisoned) {
    getCellElement(cell)?.classList.add("poisoned");
    getCellElement(cell)?.setAttribute("aria-description", "poisoned");
  }
  for (const { cell, seat } of game.turns)
    getCellElement(cell)?.setAttribute("data-seat", String(seat));
  const last = game.turns.at(-1);
  if (last) getCellElement(last.cell)?.classList.add("last");
  moveCursor(getCellElement(cursor) ? cursor : [0, 0], hadFocus);
}

/**
 * @param {"row" | "col"} axis
 * @param {number} length
 */
function drawAxis(axis, length) {
  const numbers = Array.from({ length }, (_, index) =>
    createElement("span", {}, String(index + 1)),
  );
  getElement(`${axis}-numbers`, HTMLElement).replaceChildren(...numbers);
  stage.style.setProperty(`--${axis}s`, String(length));
}

/**
 * @param {string} square
 * @param {Cell} cell
 * @param {Game} game
 */
function drawCell(square, cell, game) {
  const element = createElement("td", { tabIndex: -1 });
  element.addEventListener("focusin", () => moveCursor(cell, false));
  if (square === "#") {
    Object.assign(element, { className: "blocked", ariaLabel: "blocked" });
  } else if (square !== ".") {
    element.append(createElement("span", { className: "letter" }, square));
  } else if (game.mover) {
    element.append(drawChoice("S", cell), drawChoice("O", cell));
  }
  return element;
}

/**
 * @param {string} letter
 * @param {Cell} cell
 */
function drawChoice(letter, cell) {
  const name = `${letter}@${formatCell(cell)}`;
  const properties = { value: name, title: name, ariaLabel: name, tabIndex: -1 };
  const button = createElement(
    "button",
    properties,
    createElement("span", {}, letter),
    createElement("b", {}),
  );
  buttons.set(name, button);
  return button;
}

/** @param {Game["lines"][number]} line */
function drawLine({ from: [y1, x1], to: [y2, x2], seat }) {
  const line = document.createElementNS("http://www.w3.org/2000/svg", "line");
  for (const [name, value] of Object.entries({ x1, y1, x2, y2, "data-seat": seat })) {
    line.setAttribute(name, String(value));
  }
  return line;
}

/** @param {MoveValue[]} moves */
export function drawValues(moves) {
  for (const { name, status, label, description, favours, best, safe } of moves) {
    const button = buttons.get(name);
    if (!button) continue;
    button.lastElementChild?.replaceChildren(typesetNumbers(label));
    button.title = button.ariaLabel = `${name}: ${typesetNumbers(description)}`;
    button.classList.toggle("best", best);
    button.classList.toggle("safe", safe);
    Object.assign(button.dataset, { status, favours });
  }
}

/**
 * @param {Cell} cell
 * @param {boolean} focus
 */
function moveCursor(cell, focus) {
  const target = getCellElement(cell);
  if (!target) return;
  getCellElement(cursor)?.setAttribute("tabindex", "-1");
  cursor = cell;
  target.tabIndex = 0;
  if (focus) target.focus();
}

/** @param {(name: string) => void} callback Receives the move that the user chose. */
export function onMove(callback) {
  table.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("button");
    if (button) callback(button.value);
  });
  document.addEventListener("keydown", (event) => {
    if (!isShortcut(event)) return;
    const step = ARROW_STEPS[event.key];
    const name = `${event.key.toUpperCase()}@${formatCell(cursor)}`;
    if (step) moveCursor([cursor[0] + step[0], cursor[1] + step[1]], true);
    else if (buttons.has(name)) callback(name);
    else return;
    event.preventDefault();
  });
}
