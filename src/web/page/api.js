// The server's interface. The server has all the game logic, and the page only renders.

/** @typedef {[row: number, col: number]} Cell Counted from 0 at the top left. */
/** @typedef {1 | 2} Seat */

/**
 * @typedef {object} Game
 * @property {string} position
 * @property {string} rules
 * @property {boolean} bonus
 * @property {boolean} sudden_death Whether the first line ends the game, so that there is no bonus.
 * @property {boolean} diagonals
 * @property {boolean} wrap
 * @property {[rows: boolean, cols: boolean]} wrapped_sides A side of under 3 cells never wraps.
 * @property {string[]} squares One string for each row.
 * @property {Cell[]} poisoned
 * @property {{from: Cell, to: Cell, seat: Seat | null}[]} lines Strokes. One that crosses an edge
 *   ends off the grid, and has another at the opposite edge.
 * @property {Turn[]} turns The moves that are on the board.
 * @property {string[]} valid_moves The longest valid prefix of the request's moves.
 * @property {string | null} move_error Why the move after that prefix is invalid.
 * @property {number[]} scores
 * @property {Seat | null} mover Null once the game is over.
 * @property {Verdict} verdict
 */

/** @typedef {{name: string, cell: Cell, seat: Seat, gain: number}} Turn */
/** @typedef {{headline: string, detail: string, favours: Seat | null}} Verdict */

/**
 * What is known about one move.
 * @typedef {object} MoveValue
 * @property {string} name
 * @property {"exact" | "bounded" | "estimated"} status
 * @property {string} label Short enough for half a cell.
 * @property {string} description
 * @property {[low: number, high: number] | null} interval The 95% interval of an estimate.
 * @property {Seat | null} favours
 * @property {boolean} best Whether it is proven optimal.
 * @property {boolean} safe Whether it gives no point away.
 */

/**
 * @typedef {object} Values
 * @property {MoveValue[]} moves
 * @property {number} proven How many moves have an exact value.
 * @property {string} advice
 * @property {string[]} ranking The names of the best moves, best first.
 * @property {string | null} strategy_move A move that keeps the proven result.
 * @property {Verdict} verdict
 */

/** The server rejected the request as invalid, so repeating it cannot succeed. */
export class RequestError extends Error {}

/**
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {AbortSignal} signal Aborting closes the connection, which cancels the server's search.
 * @returns {Promise<Response>}
 */
async function sendRequest(path, query, signal) {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { signal });
  if (response.ok) return response;
  const message = (await response.text()) || response.statusText;
  throw response.status < 500 ? new RequestError(message) : new Error(message);
}

/** @type {(query: Record<string, string>, signal: AbortSignal) => Promise<Game>} */
export const fetchGame = async (query, signal) => (await sendRequest("game", query, signal)).json();

/** @type {(query: Record<string, string>, signal: AbortSignal) => Promise<Values>} */
export const fetchValues = async (query, signal) =>
  (await sendRequest("values", query, signal)).json();

/** @type {(query: Record<string, string>, signal: AbortSignal) => Promise<string>} */
export const fetchMove = async (query, signal) => (await sendRequest("move", query, signal)).text();

/** @type {(query: Record<string, string>, signal: AbortSignal) => Promise<string>} */
export const fetchMap = async (query, signal) => (await sendRequest("map", query, signal)).text();
