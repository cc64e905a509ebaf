//! General SOS on the `minimax` crate: alpha-beta with a table and MTD(f), scoring moves first, and
//! no reductions.
//!
//! The crate alternates turns, so a bonus move is a forced pass by the opponent. Forced moves cost no
//! depth, so a search as deep as the grid has cells ends on full grids, where the lead is the score.

use minimax::{Evaluation, Evaluator, Game, IterativeOptions, IterativeSearch, Strategy, Winner};
use sos_solver::game::{Letter, Position, Rules, Shape, Square};

#[derive(Clone, Copy)]
struct State<'a> {
    /// For each cell, and for an S and an O there: the other S's and O's of each line that it can complete.
    lines: &'a [[Vec<(u32, u32)>; 2]],
    empty: u32,
    s: u32,
    o: u32,
    /// The mover's points minus the opponent's.
    lead: Evaluation,
    must_pass: bool,
}

impl State<'_> {
    fn count_points(&self, action: Action) -> Evaluation {
        let Action::Write(cell, letter) = action else { return 0 };
        let lines = &self.lines[usize::from(cell)][usize::from(letter == Letter::O)];
        lines.iter().filter(|&&(s, o)| self.s & s == s && self.o & o == o).count() as Evaluation
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Write(u8, Letter),
    Pass,
}

struct Sos<'a>(std::marker::PhantomData<&'a ()>);

impl<'a> Game for Sos<'a> {
    type S = State<'a>;
    type M = Action;

    fn generate_moves(state: &State, moves: &mut Vec<Action>) -> Option<Winner> {
        if state.must_pass {
            moves.push(Action::Pass);
        } else {
            let cells = (0..32).filter(|cell| state.empty >> cell & 1 == 1);
            moves.extend(
                cells.flat_map(|cell| {
                    [Letter::O, Letter::S].map(|letter| Action::Write(cell, letter))
                }),
            );
            moves.sort_by_key(|&action| -state.count_points(action));
        }
        None
    }

    fn apply(state: &mut State<'a>, action: Action) -> Option<State<'a>> {
        let (mut next, points) = (*state, state.count_points(action));
        if let Action::Write(cell, letter) = action {
            next.empty ^= 1 << cell;
            *if letter == Letter::S { &mut next.s } else { &mut next.o } |= 1 << cell;
        }
        Some(State { lead: -(state.lead + points), must_pass: points > 0, ..next })
    }

    fn get_winner(_: &State) -> Option<Winner> {
        None
    }

    fn zobrist_hash(state: &State) -> u64 {
        use std::hash::BuildHasher;
        foldhash::quality::FixedState::default().hash_one((
            state.s,
            state.o,
            state.lead,
            state.must_pass,
        ))
    }
}

impl Evaluator for Sos<'_> {
    type G = Self;

    fn evaluate(&self, state: &State) -> Evaluation {
        state.lead
    }
}

/// The value of an empty grid of fewer than 32 cells.
pub fn solve(shape: Shape) -> i32 {
    let lines = lines(shape);
    let empty = (1 << shape.area()) - 1;
    let start = State { lines: &lines, empty, s: 0, o: 0, lead: 0, must_pass: false };
    let options =
        IterativeOptions::new().with_table_byte_size(1 << 27).with_mtdf().with_singular_extension();
    let mut search =
        IterativeSearch::new(Sos(std::marker::PhantomData), options.with_double_step_increment());
    search.set_max_depth(shape.area() as u8);
    search.choose_move(&start);
    search.root_value().into()
}

fn lines(shape: Shape) -> Vec<[Vec<(u32, u32)>; 2]> {
    let mut lines = vec![[Vec::new(), Vec::new()]; shape.area()];
    for middle in shape.cells() {
        let letter = |cell| Square::Written(if cell == middle { Letter::O } else { Letter::S });
        for line in Position::from_fn(shape, letter).completed_lines(Rules::default()) {
            let [a, b, c] = line.map(|cell| cell.row * shape.cols() + cell.col);
            lines[a][0].push((1 << c, 1 << b));
            lines[b][1].push((1 << a | 1 << c, 0));
            lines[c][0].push((1 << a, 1 << b));
        }
    }
    lines
}
