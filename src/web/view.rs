//! Games and analyses as the page receives them. `page/api.js` declares the same types.

use serde::Serialize;

use super::query::Replay;
use super::search::get_lead;
use crate::game::{Cell, Move, Position, Variant};
use crate::play::{Action, Analysis, Game, MoveValue, Ply};
use crate::report::labels::{MoveLabel, describe_advice};
use crate::report::{Point, list_strokes};
use crate::solve::{Bounds, Source, Value};
use crate::study::Outcome;

const RANKING_LENGTH: usize = 5;

const SEAT_NAMES: [&str; 2] = ["First player", "Second player"];

/// A seat index from 0, which is serialized as a number from 1.
#[derive(Clone, Copy, Serialize)]
#[serde(into = "usize")]
struct Seat(usize);

impl From<Seat> for usize {
    fn from(Seat(index): Seat) -> Self {
        index + 1
    }
}

impl Seat {
    /// The seat that is ahead if this seat's margin is `margin`.
    fn get_favoured(self, margin: f64) -> Option<Self> {
        (margin != 0.0).then_some(if margin > 0.0 { self } else { Self(1 - self.0) })
    }

    const fn name(self) -> &'static str {
        SEAT_NAMES[self.0]
    }
}

const fn cell_to_array(Cell { row, col }: Cell) -> [usize; 2] {
    [row, col]
}

#[derive(Serialize)]
pub(super) struct GameView {
    position: Position,
    rules: Variant,
    bonus: bool,
    sudden_death: bool,
    diagonals: bool,
    wrap: bool,
    /// Whether the rows wrap from bottom to top, and whether the columns wrap from right to left.
    wrapped_sides: [bool; 2],
    squares: Vec<String>,
    poisoned: Vec<[usize; 2]>,
    lines: Vec<Line>,
    turns: Vec<Turn>,
    valid_moves: Vec<Move>,
    move_error: Option<String>,
    scores: Vec<i32>,
    mover: Option<Seat>,
    verdict: OutcomeView,
}

/// A stroke of a completed line.
#[derive(Serialize)]
struct Line {
    from: Point,
    to: Point,
    /// `None` for a line of the starting position.
    seat: Option<Seat>,
}

#[derive(Serialize)]
struct Turn {
    name: Move,
    cell: [usize; 2],
    seat: Seat,
    gain: i32,
}

impl GameView {
    pub fn new(Replay { game, valid_moves, error }: Replay) -> Self {
        let game = &game;
        let (position, shape, rules) = (game.position(), game.position().shape(), game.rules());
        let start = game.plies().first().map_or(position, |ply| &ply.before);
        let initial = start.completed_lines(rules).into_iter().map(|cells| (None, cells));
        let made = game.lines().map(|(seat, cells)| (Some(Seat(seat)), cells));
        let build_strokes = |(seat, cells)| {
            list_strokes(cells).into_iter().map(move |[from, to]| Line { from, to, seat })
        };
        let build_turn = |&Ply { seat, ref action, gain, .. }: &Ply| {
            let &Action::Move(name) = action else { return None };
            Some(Turn { name, cell: cell_to_array(name.cell), seat: Seat(seat), gain })
        };
        let mover = game.to_move().map(Seat);
        let poisoned = mover.map(|_| position.poisoned_cells(rules)).unwrap_or_default();
        Self {
            position: position.clone(),
            rules: rules.variant(),
            bonus: rules.bonus(),
            sudden_death: rules.variant().is_sudden_death(),
            diagonals: rules.diagonals(),
            wrap: rules.wrap(),
            wrapped_sides: [shape.rows(), shape.cols()].map(|length| rules.wraps_side(length)),
            squares: format!("{position:#}").split('/').map(str::to_owned).collect(),
            poisoned: poisoned.into_iter().map(cell_to_array).collect(),
            lines: initial.chain(made).flat_map(build_strokes).collect(),
            turns: game.plies().iter().filter_map(build_turn).collect(),
            valid_moves,
            move_error: error,
            scores: game.scores().to_vec(),
            mover,
            verdict: OutcomeView::from_game(game),
        }
    }
}

#[derive(Serialize)]
pub(super) struct ValuesView {
    moves: Vec<MoveView>,
    /// The number of moves with an exact value.
    proven: usize,
    advice: String,
    /// The first moves of the ranking, best first.
    ranking: Vec<Move>,
    /// A move that keeps the proven result.
    strategy_move: Option<Move>,
    verdict: OutcomeView,
}

#[derive(Serialize)]
struct MoveView {
    name: Move,
    status: &'static str,
    label: String,
    description: String,
    /// The 95% interval of an estimate.
    interval: Option<(f64, f64)>,
    favours: Option<Seat>,
    best: bool,
    safe: bool,
}

impl ValuesView {
    pub fn new(game: &Game, analysis: &Analysis, evidence: Evidence) -> Self {
        let build_view = |move_value: &MoveValue| {
            let MoveLabel { certainty, text, description, advantage } = MoveLabel::of(move_value);
            MoveView {
                name: move_value.play,
                status: certainty.status(),
                label: text,
                description,
                interval: move_value.estimate_interval,
                favours: get_viewpoint(game).get_favoured(advantage),
                best: analysis.is_optimal(move_value) == Some(true),
                safe: move_value.is_safe,
            }
        };
        // A move that only avoids a loss is no strategy for a grid that the map shows as won.
        let keeps_map_value =
            evidence.map_value.is_none_or(|value| analysis.value().bounds().lower >= value.min(1));
        let advice = analysis.get_advice();
        let strategy = advice.filter(|advice| advice.is_proven() && keeps_map_value);
        Self {
            moves: analysis.moves.iter().map(build_view).collect(),
            proven: analysis.moves.iter().filter(|it| it.value.exact().is_some()).count(),
            advice: advice.as_ref().map(describe_advice).unwrap_or_default(),
            ranking: analysis.rank_moves().iter().take(RANKING_LENGTH).map(|it| it.play).collect(),
            strategy_move: strategy.map(|advice| advice.best.play),
            verdict: OutcomeView::from_analysis(game, analysis, evidence),
        }
    }
}

/// What an analysis rests on.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub source: Source,
    /// Whether the user added a book for this game, which is not verified.
    pub is_trusted: bool,
    /// The value of the position on the advantage map.
    pub map_value: Option<i32>,
}

impl Evidence {
    const fn describe(self) -> &'static str {
        match self.source {
            Source::Search => "",
            Source::Theorem => " by the mirror theorem",
            Source::Book if self.is_trusted => " by a book that is taken on trust",
            Source::Book => " by the built-in book",
        }
    }
}

/// The outcome of the game, including the points so far.
#[derive(Serialize)]
struct OutcomeView {
    headline: String,
    detail: String,
    favours: Option<Seat>,
}

impl OutcomeView {
    fn from_game(game: &Game) -> Self {
        match game.to_move() {
            Some(seat) => Self::unknown(format!("{} to move", Seat(seat).name()), String::new()),
            None => Self::proven(game, Bounds::exactly(0), "The game is over."),
        }
    }

    fn from_analysis(game: &Game, analysis: &Analysis, evidence: Evidence) -> Self {
        if game.to_move().is_none() {
            return Self::from_game(game);
        }
        let (bounds, lead) = (analysis.value().bounds(), get_lead(game));
        if Outcome::of(bounds, lead) != Outcome::Unknown {
            let detail = format!("Proven{}, under perfect play from here.", evidence.describe());
            return Self::proven(game, bounds, &detail);
        }
        if let Some(value) = evidence.map_value {
            return Self::proven(game, Bounds::exactly(value), "According to the map's results.");
        }
        let name = get_viewpoint(game).name().to_lowercase();
        let margin = Bounds { lower: bounds.lower + lead, upper: bounds.upper + lead };
        let detail = match margin {
            Bounds { lower: 0, .. } => format!("The {name} cannot lose{}.", evidence.describe()),
            Bounds { upper: 0, .. } => format!("The {name} cannot win{}.", evidence.describe()),
            _ if game.rules().variant().is_sudden_death() => "Either player may win.".to_owned(),
            _ => format!("The {name}'s final margin lies in {}.", Value::from(margin)),
        };
        Self::unknown("Not solved yet".to_owned(), detail)
    }

    const fn unknown(headline: String, detail: String) -> Self {
        Self { headline, detail, favours: None }
    }

    /// `bounds` are on the rest of the game, and must leave only one outcome.
    fn proven(game: &Game, bounds: Bounds, detail: &str) -> Self {
        let [lower, upper] = [bounds.lower, bounds.upper].map(|bound| bound + get_lead(game));
        let favours = get_viewpoint(game).get_favoured(lower.into());
        let min_margin = lower.abs().min(upper.abs());
        let headline = match favours.map(Seat::name) {
            None => "A draw".to_owned(),
            Some(name) if game.rules().variant().is_sudden_death() => format!("{name} wins"),
            Some(name) if lower == upper => format!("{name} wins by {min_margin}"),
            Some(name) => format!("{name} wins by {min_margin} or more"),
        };
        Self { headline, detail: detail.to_owned(), favours }
    }
}

/// The seat that values refer to: the mover, or the first seat once the game is over.
fn get_viewpoint(game: &Game) -> Seat {
    Seat(game.to_move().unwrap_or(0))
}
