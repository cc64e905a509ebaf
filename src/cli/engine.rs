//! `sos engine`: a built-in player that speaks the bot protocol.

use std::io::{self, Write};
use std::path::Path;

use super::Result;
use super::book_options::BookOptions;
use crate::io::LineReader;
use crate::play::Player;
use crate::play::protocol::BuiltInBot;
use crate::play::set_perfect_player_books;

/// Play as a bot, answering requests on standard input
///
/// The first line names the rules and is answered with `ready`. Each later line shows a board and
/// is answered with a move. See docs/bots.md for the protocol.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Who chooses the moves: random, greedy, careful, engine:NODES or perfect
    #[arg(long, default_value_t = Player::Engine(Player::DEFAULT_NODES))]
    player: Player,
    #[command(flatten)]
    books: BookOptions,
}

const EXAMPLES: &str = "\
Examples:
  sos match 4x4 --first 'cmd:sos engine' --second careful
  sos engine --player perfect
    > sos version=1 rules=general bonus=true diagonals=true players=2 seat=1 seed=1
    < ready
    > move board=S.S..S scores=0,0
    < S@r1c2";

pub(super) fn run(args: &Args) -> Result {
    set_perfect_player_books(args.books.open()?);
    let (mut lines, mut bot) = (LineReader::open(Path::new("-"))?, BuiltInBot::new(args.player));
    while let Some(line) = lines.next_line()? {
        if !line.trim().is_empty() {
            writeln!(io::stdout(), "{}", bot.respond(&line).map_err(|cause| lines.error(cause))?)?;
        }
    }
    Ok(())
}
