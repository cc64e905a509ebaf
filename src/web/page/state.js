// The explorer's state, and its encoding in the page's URL and in requests.

/**
 * @typedef {object} State
 * @property {string} board The starting position.
 * @property {Record<string, string>} rules
 * @property {string[]} moves Every move, including those that were undone.
 * @property {number} playedCount How many of `moves` are on the board.
 * @property {string} opponent The engine's seat, "1" or "2", or "" for none.
 * @property {string} nodes The engine's budget for each move.
 * @property {boolean} showValues
 */

/** @type {State} */
export const INITIAL_STATE = {
  board: "4x4",
  rules: {},
  moves: [],
  playedCount: 0,
  opponent: "",
  nodes: "100000",
  showValues: true,
};

const RULE_PARAMETERS = ["rules", "bonus", "diagonals", "wrap"];

/**
 * The part of a URL's query string that describes the game.
 * @param {string} search
 * @returns {Pick<State, "board" | "rules" | "moves" | "playedCount">}
 */
export function parseGame(search) {
  const query = new URLSearchParams(search);
  const moves = query.get("moves")?.split(",").filter(Boolean) ?? [];
  const at = Number.parseInt(query.get("at") ?? "", 10);
  return {
    board: query.get("board") ?? INITIAL_STATE.board,
    rules: Object.fromEntries([...query].filter(([name]) => RULE_PARAMETERS.includes(name))),
    moves,
    playedCount: at >= 0 ? Math.min(at, moves.length) : moves.length,
  };
}

/**
 * An opponent or a budget that the page does not offer is replaced by the default.
 * @param {string} search
 * @returns {State}
 */
export function parseUrl(search) {
  const query = new URLSearchParams(search);
  return {
    ...parseGame(search),
    opponent: query.get("engine")?.match(/^[12]$/)?.[0] ?? INITIAL_STATE.opponent,
    nodes: query.get("nodes")?.match(/^10{3,6}$/)?.[0] ?? INITIAL_STATE.nodes,
    showValues: query.get("values") !== "false",
  };
}

/** @param {State} state */
export function formatUrl({ board, rules, moves, playedCount, opponent, nodes, showValues }) {
  const query = new URLSearchParams({ board, ...rules });
  if (opponent) query.set("engine", opponent);
  if (nodes !== INITIAL_STATE.nodes) query.set("nodes", nodes);
  if (!showValues) query.set("values", "false");
  if (moves.length > 0) query.set("moves", moves.join());
  if (playedCount < moves.length) query.set("at", String(playedCount));
  // "@", "," and "/" are legal in a query string, and keep a shared link readable.
  return `?${query}`.replace(/%(40|2C|2F)/g, decodeURIComponent);
}

/**
 * The parameters that identify the position on the board.
 * @param {State} state
 */
export function buildQuery({ board, rules, moves, playedCount }) {
  return { board, ...rules, moves: moves.slice(0, playedCount).join() };
}
