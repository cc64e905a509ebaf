// The controller: applies each change of state, and runs the requests that follow from it.

/** @import { Game } from "./api.js" */
/** @import { State } from "./state.js" */
import { fetchGame, fetchMap, fetchMove, fetchValues, RequestError } from "./api.js";
import { drawBoard, drawValues, onMove } from "./board.js";
import { getElement, isShortcut } from "./dom.js";
import * as panel from "./panel.js";
import { buildQuery, formatUrl, INITIAL_STATE, parseGame, parseUrl } from "./state.js";

const { getButton, controls } = panel;
const map = getElement("map", HTMLElement);

/** The time limits of a position's successive searches, in ms. Each reuses the earlier proofs. */
const SEARCH_MILLIS = [50, 150, 400, 1000, ...Array(9).fill(2000)];

const RETRY_MILLIS = 1500;
const CONNECTION_ERROR = "No answer: is sos serve still running? Trying again.";

/** The state that was last requested. */
let requested = INITIAL_STATE;

/**
 * The state that the server last accepted. `isEngineDue` is whether the engine moves next.
 * @type {{state: State, game: Game, isEngineDue: boolean} | undefined}
 */
let current;

/** Aborts the requests of an earlier state. */
let controller = new AbortController();

/** The rules that the map was drawn for, as JSON. */
let mapRules = "";

/**
 * Cancels the running task and starts `task`. It is retried until the server replies.
 * @param {(signal: AbortSignal) => Promise<void>} task
 */
async function startTask(task) {
  controller.abort();
  controller = new AbortController();
  const { signal } = controller;
  while (!signal.aborted) {
    try {
      return await task(signal);
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof RequestError) return panel.drawError(error.message);
      panel.drawError(CONNECTION_ERROR);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLIS));
    }
  }
}

/**
 * @param {Partial<State>} changes
 * @param {{isMove?: boolean, message?: string}} options Whether the change plays a move, and an
 * error to keep showing.
 */
function changeState(changes, { isMove = false, message = "" } = {}) {
  const next = { ...requested, ...changes };
  requested = next;
  startTask(async (signal) => {
    // A retry of a later request must not load the game again.
    if (requested === next) {
      try {
        await loadGame(next, isMove, message, signal);
      } catch (error) {
        if (signal.aborted || !(error instanceof RequestError)) throw error;
        revertChange(error.message);
      }
    }
    if (!signal.aborted) await continueGame(signal);
  });
}

/**
 * @param {State} next
 * @param {boolean} isMove
 * @param {string} message
 * @param {AbortSignal} signal
 */
async function loadGame(next, isMove, message, signal) {
  const query = { ...buildQuery(next), moves: next.moves.join(), at: String(next.playedCount) };
  const game = await fetchGame(query, signal);
  const state = { ...next, moves: game.valid_moves, playedCount: game.turns.length };
  // A new game gets a history entry, so that the browser's Back button returns to the old one.
  const url = formatUrl(state);
  const isNewGame =
    current &&
    state.moves.length === 0 &&
    next.moves !== current.state.moves &&
    url !== location.search;
  history[isNewGame ? "pushState" : "replaceState"](null, "", url);
  // The engine answers every move, but waits while the user steps through earlier ones.
  const isLatest = isMove || state.playedCount === state.moves.length;
  current = { state, game, isEngineDue: isLatest && String(game.mover) === state.opponent };
  requested = state;
  panel.drawError(game.move_error ? `${game.move_error}. The game stops before it.` : message);
  drawBoard(game);
  panel.drawSetup(game, state);
  panel.drawScores(game);
  panel.drawVerdict(game.verdict);
  panel.drawAdvice(undefined, playUserMove);
  panel.drawMoves(game, state.moves, goToMove);
}

/**
 * Shows why a change was rejected, and restores the last accepted state or else the initial one.
 * @param {string} message
 */
function revertChange(message) {
  panel.drawError(message);
  if (current) {
    requested = current.state;
    panel.resetSetup(current.game, current.state);
  } else if (formatUrl(requested) !== formatUrl(INITIAL_STATE)) {
    changeState(INITIAL_STATE, { message });
  }
}

/**
 * Runs what the current position needs: the map, and then the engine's move or the values.
 * @param {AbortSignal} signal
 */
async function continueGame(signal) {
  if (!current) return;
  const { state, game, isEngineDue } = current;
  await drawMap(state, signal);
  if (!game.mover) panel.drawActivity("", "done");
  else if (isEngineDue) await playEngineMove(signal);
  else if (state.showValues) await searchValues(signal);
  else panel.drawActivity("Values are hidden", "done");
}

/**
 * @param {State} state
 * @param {AbortSignal} signal
 */
async function drawMap({ rules }, signal) {
  if (JSON.stringify(rules) === mapRules) return;
  const figure = await fetchMap(rules, signal);
  panel.clearError(CONNECTION_ERROR);
  map.replaceChildren(...new DOMParser().parseFromString(figure, "text/html").body.children);
  mapRules = JSON.stringify(rules);
}

/** @param {AbortSignal} signal */
async function playEngineMove(signal) {
  panel.drawActivity("The engine is thinking", "busy");
  const options = { nodes: requested.nodes, proofs: String(requested.showValues) };
  playMove(await fetchMove({ ...buildQuery(requested), ...options }, signal));
}

/** @param {AbortSignal} signal */
async function searchValues(signal) {
  let progress = "Searching";
  for (const millis of SEARCH_MILLIS) {
    panel.drawActivity(progress, "busy");
    const query = { ...buildQuery(requested), millis: String(millis) };
    const values = await fetchValues(query, signal);
    const { moves, proven, verdict } = values;
    panel.clearError(CONNECTION_ERROR);
    drawValues(moves);
    panel.drawVerdict(verdict);
    panel.drawAdvice(values, playUserMove);
    progress = `${proven} of ${moves.length} moves proven`;
    if (proven === moves.length) return panel.drawActivity(progress, "done");
  }
  panel.drawActivity(progress, "paused");
}

/** @param {string} name */
function playMove(name) {
  const { moves, playedCount } = requested;
  // Repeating the move that was undone keeps the later moves.
  const nextMoves = moves[playedCount] === name ? moves : [...moves.slice(0, playedCount), name];
  changeState({ moves: nextMoves, playedCount: playedCount + 1 }, { isMove: true });
}

/**
 * Plays a move that the user chose, unless the board is out of date or the engine is to move.
 * @param {string} name
 */
function playUserMove(name) {
  if (requested !== current?.state || current.isEngineDue) return;
  if (String(current.game.mover) !== requested.opponent) playMove(name);
  else panel.drawError("It is the engine’s turn. Step back or forward, or let the engine move.");
}

/** @param {number} playedCount */
function goToMove(playedCount) {
  if (playedCount >= 0 && playedCount <= requested.moves.length) changeState({ playedCount });
}

/** @param {Partial<State>} changes */
function startNewGame(changes) {
  changeState({ moves: [], playedCount: 0, ...changes });
}

/**
 * Starts a task about the position on the board, unless another position is loading.
 * @param {(signal: AbortSignal) => Promise<void>} task
 */
function startPositionTask(task) {
  if (requested === current?.state) startTask(task);
}

async function copyLink() {
  await navigator.clipboard.writeText(location.href);
  getButton("share").textContent = "Copied";
  setTimeout(() => getButton("share").replaceChildren("Copy link"), 1500);
}

const BUTTON_ACTIONS = {
  start: () => goToMove(0),
  back: () => goToMove(requested.playedCount - 1),
  forward: () => goToMove(requested.playedCount + 1),
  end: () => goToMove(requested.moves.length),
  engine: () => startPositionTask(playEngineMove),
  strategy: () => requested === current?.state && playMove(getButton("strategy").value),
  longer: () => startPositionTask(searchValues),
  restart: () => startNewGame({}),
  share: () => copyLink().catch(() => panel.drawError("Copy the link from the address bar.")),
};
for (const [id, action] of Object.entries(BUTTON_ACTIONS)) {
  getButton(id).addEventListener("click", action);
}

/** @type {Record<string, string>} */
const SHORTCUT_BUTTONS = { "[": "back", "]": "forward", e: "engine", p: "strategy" };
document.addEventListener("keydown", (event) => {
  const id = SHORTCUT_BUTTONS[event.key.toLowerCase()];
  if (id && isShortcut(event)) getButton(id).click();
});

onMove(playUserMove);

for (const side of [controls.rows, controls.cols]) {
  side.addEventListener("change", () =>
    startNewGame({ board: `${controls.rows.value}x${controls.cols.value}` }),
  );
}
for (const rule of [controls.rules, controls.bonus, controls.diagonals, controls.wrap]) {
  rule.addEventListener("change", () => startNewGame({ rules: panel.readRules() }));
}
for (const option of [controls.opponent, controls.strength, controls.showValues]) {
  option.addEventListener("change", () => changeState(panel.readOptions()));
}

getElement("load", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  startNewGame({ board: controls.position.value });
});

map.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  changeState(parseGame(link));
  scrollTo({ top: 0 });
});

addEventListener("popstate", () => changeState(parseUrl(location.search)));
changeState(parseUrl(location.search));
