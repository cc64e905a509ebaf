//! Version 1 of the certificate: the moves that a depth-first walk of the game tree needs, in order.
//!
//! ```text
//! S4S5S7S7S7S7O4O4O4O4O5O4S3S5S2S5
//! end
//! ```
//!
//! To show that the mover gets *at least* a target, the walk plays the next move of the file. To show
//! *at most*, it plays every move. No move is trusted: a bad one leads to a claim that is false.

mod memo;
mod node;

use std::io::{self, BufRead};
use std::ops::RangeInclusive;

use self::memo::Memo;
use self::node::Node;
use super::reference_rules::{ReferenceRules, to_position, to_squares};
use super::{Claim, Flaw, Limits, Refusal};
use crate::game::{GameSpec, Letter, Position, Shape, Square};

/// Checks that `input` proves `bounds` on the value of `spec`, and counts its moves in `move_count`.
/// Returns the number of positions in the proof.
pub(super) fn check_bounds(
    spec: &GameSpec,
    bounds: &RangeInclusive<i32>,
    input: impl BufRead,
    move_count: &mut u64,
    limits: &Limits,
) -> Result<usize, Refusal> {
    let shape = spec.position.shape();
    let game = ReferenceRules::new(shape, spec.rules);
    let root = Node::new(&game, to_squares(&spec.position), &game.lines);
    let memo = Memo::new(shape, spec.rules, &root.lines, limits.memory);
    let mut checker = ProofChecker { shape, game, memo, input, move_count, limits };
    for claim in Claim::from_bounds(bounds) {
        checker.check_claim(&root, claim.substitute(root.banked, 1))?;
    }
    if checker.read_move()?.is_some() { Err(Refusal::TooManyMoves) } else { Ok(checker.memo.len()) }
}

struct ProofChecker<'a, R> {
    shape: Shape,
    game: ReferenceRules,
    memo: Memo,
    input: R,
    move_count: &'a mut u64,
    limits: &'a Limits<'a>,
}

impl<R: BufRead> ProofChecker<'_, R> {
    fn check_claim(&mut self, node: &Node, claim: Claim) -> Result<(), Refusal> {
        let is_open = claim.evaluate_against(&node.bounds).is_none();
        let proven = is_open.then(|| self.memo.get(&self.memo.make_key(node))).flatten();
        let bounds = proven.unwrap_or_else(|| node.bounds.clone());
        match claim.evaluate_against(&bounds) {
            Some(true) => return Ok(()),
            Some(false) => return Err(Flaw::false_claim(self.to_position(node), claim).into()),
            None => self.limits.poll()?,
        }
        let (moves, proven) = match claim {
            Claim::AtMost(target) => (node.list_moves().collect(), *bounds.start()..=target),
            Claim::AtLeast(target) => {
                let mv = self.read_move()?;
                let missing = || Refusal::TooFewMoves(self.to_position(node).to_string(), target);
                (vec![mv.ok_or_else(missing)?], target..=*bounds.end())
            }
        };
        for (cell, letter) in moves {
            if node.squares.get(cell) != Some(&Square::Empty) {
                let position = self.to_position(node).to_string();
                return Err(Flaw::Illegal { position, cell: cell + 1 }.into());
            }
            let (child, claim) = self.make_child(node, claim, cell, letter);
            self.check_claim(&child, claim)?;
        }
        let is_stored = self.memo.insert(self.memo.make_key(node), proven);
        if self.memo.len().is_multiple_of(1 << 12) {
            self.limits.report_progress(self.memo.len());
        }
        if is_stored { Ok(()) } else { Err(Flaw::OutOfMemory(self.memo.len()).into()) }
    }

    /// The node after a move, and the claim on it that is equivalent to `claim` on the move.
    fn make_child(&self, node: &Node, claim: Claim, cell: usize, letter: Letter) -> (Node, Claim) {
        let points = self.game.count_points(&node.squares, cell, letter);
        let (offset, sign) = self.game.get_move_coefficients(points);
        let mut squares = node.squares.clone();
        squares[cell] = Square::Written(letter);
        // A move that ends the game leaves no lines, and so a value of 0.
        let child = Node::new(&self.game, squares, if sign == 0 { &[] } else { &node.lines });
        let claim = claim.substitute(offset + sign * child.banked, sign);
        (child, claim)
    }

    fn to_position(&self, node: &Node) -> Position {
        to_position(self.shape, &node.squares)
    }

    /// The next move, or `None` at the terminator.
    fn read_move(&mut self) -> Result<Option<(usize, Letter)>, Refusal> {
        let letter = match self.read_symbol()?.ok_or(Refusal::Cut)? {
            b'S' => Letter::S,
            b'O' => Letter::O,
            b'e' => {
                return match [self.read_symbol()?, self.read_symbol()?, self.read_symbol()?] {
                    [Some(b'n'), Some(b'd'), None] => Ok(None),
                    [_, None, _] => Err(Refusal::Cut),
                    _ => Err(Refusal::Garbled),
                };
            }
            _ => return Err(Refusal::Garbled),
        };
        let mut number = 0_u16;
        while let &digit @ b'0'..=b'9' = self.input.fill_buf()?.first().ok_or(Refusal::Cut)? {
            let longer = number.checked_mul(10).and_then(|n| n.checked_add((digit - b'0').into()));
            number = longer.ok_or(Refusal::Garbled)?;
            self.input.consume(1);
        }
        *self.move_count += 1;
        Ok(Some((number.checked_sub(1).ok_or(Refusal::Garbled)?.into(), letter)))
    }

    /// The next byte that is not white space.
    fn read_symbol(&mut self) -> io::Result<Option<u8>> {
        let mut bytes = io::Read::bytes(&mut self.input);
        bytes.find(|byte| !byte.as_ref().is_ok_and(u8::is_ascii_whitespace)).transpose()
    }
}
