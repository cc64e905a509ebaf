//! `sos tournament`.

mod text;

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::book_options::NoBookOption;
use super::error::log_stderr;
use super::game_files::ensure_not_over;
use super::input::BoardOption;
use super::options::{ResourceOptions, RuleOptions, SeedOption, parse_games};
use super::output::OutputOptions;
use super::time_options::ClockOptions;
use super::{CliError, Result, interrupt, progress};
use crate::play::record::sanitize_text;
use crate::study::tournament::{Pairing, Participant, Standing, Tournament, TournamentEvent};
use crate::study::{PairingRecord, StandingRecord};

/// Play a round robin, and rank the players by Elo rating
///
/// Every pair of players plays --games games, with sides alternating. The games are logged in --dir.
/// Run the command again to resume it, also with more players or more games.
#[derive(clap::Args)]
#[command(override_usage = "sos tournament <BOARD> --player <NAME=PLAYER>... [OPTIONS]")]
#[command(after_help = "\
Examples:
  sos tournament 5x5 --player greedy --player careful --player strong=engine:1000
  sos tournament 7x7 --player 'ada=cmd:python3 ada.py' --player 'bob=cmd:./bob' --clock 1s
  sos tournament 6x6 --player random greedy careful --games 1000 --out ranking.csv")]
pub(super) struct Args {
    #[command(flatten)]
    board: BoardOption,
    /// Two or more of random, greedy, careful, engine:NODES, perfect and cmd:COMMAND, each with an
    /// optional name
    #[arg(long, value_name = "NAME=PLAYER", value_parser = parse_participant)]
    #[arg(required = true, num_args = 1..)]
    player: Vec<Participant>,
    /// The number of games for each pair of players
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = parse_games)]
    games: u64,
    /// The directory for the game logs
    #[arg(long, value_name = "DIR", default_value = "tournament")]
    dir: PathBuf,
    /// In CSV and JSON, write the cross table: a row for each player and opponent
    #[arg(long, help_heading = "Output")]
    by_pair: bool,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    clock: ClockOptions,
    #[command(flatten)]
    resources: ResourceOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    books: NoBookOption,
}

/// A round robin has n(n − 1)/2 log files, and the fit of its ratings takes n³ steps.
const MAX_PLAYERS: usize = 200;

/// Parses `NAME=PLAYER`, or a `PLAYER` that is its own name. A command may contain `=`.
fn parse_participant(text: &str) -> std::result::Result<Participant, String> {
    let (name, entrant) = match (text.parse(), text.split_once('=')) {
        (Err(_), Some((name, player))) => (name, player.parse()),
        (entrant, _) => (text, entrant),
    };
    let name = sanitize_text(name.trim());
    if name.is_empty() {
        return Err("the name before `=` is empty".to_owned());
    }
    Ok(Participant { name, entrant: entrant.map_err(|cause| format!("{cause}"))? })
}

pub(super) fn run(args: &Args) -> Result {
    args.books.apply_to_players();
    let tournament = &args.build_tournament()?;
    if args.by_pair {
        play_and_write(args, tournament, |pairings, _| {
            let get_records = |it| [0, 1].map(|side| PairingRecord::new(tournament, it, side));
            pairings.iter().flat_map(get_records).collect()
        })
    } else {
        play_and_write(args, tournament, |_, standings| {
            standings.iter().map(|standing| StandingRecord::new(tournament, standing)).collect()
        })
    }
}

impl Args {
    fn build_tournament(&self) -> Result<Tournament> {
        let (rules, mut participants) = (self.rules.rules(), self.player.clone());
        let start = self.board.read(rules)?;
        ensure_not_over(&start, rules)?;
        participants.sort();
        if !(2..=MAX_PLAYERS).contains(&participants.len()) {
            let count = participants.len();
            let message = format!("a tournament needs 2 to {MAX_PLAYERS} players, not {count}");
            return Err(CliError::bad_input(message));
        } else if let Some([duplicate, _]) =
            participants.array_windows().find(|[a, b]| a.name == b.name)
        {
            let message = format!("two players are named {}; use NAME=PLAYER", duplicate.name);
            return Err(CliError::bad_input(message));
        }
        let (games, limits, seed) = (self.games, self.clock.limits(), self.seed.seed);
        Ok(Tournament { start, rules, participants, games, limits, seed })
    }
}

fn play_and_write<R: Serialize + DeserializeOwned>(
    args: &Args,
    tournament: &Tournament,
    make_records: impl Fn(&[Pairing], &[Standing]) -> Vec<R>,
) -> Result {
    args.output.check_not_input(args.board.path())?;
    let mut rows = args.output.rows(text::SIGNATURE)?;
    let pairings = play_games(args, tournament)?;
    if pairings.iter().all(|pairing| pairing.totals[0].games() == 0) {
        return Err(CliError::failed("no player made a move: every game was forfeited"));
    }
    let standings = tournament.rank(&pairings);
    make_records(&pairings, &standings).iter().try_for_each(|record| rows.write(record))?;
    if let Some(out) = rows.text() {
        text::write_report(out, tournament, &pairings, &standings)?;
    }
    rows.finish()
}

/// Runs the tournament with a progress bar, and reports each player's first forfeit.
fn play_games(args: &Args, tournament: &Tournament) -> Result<Vec<Pairing>> {
    let entrants: Vec<_> = tournament.participants.iter().map(|it| it.entrant.clone()).collect();
    let pool = args.resources.build_thread_pool(&entrants, 2)?;
    let bar = progress::bar(tournament.games * tournament.list_pairs().count() as u64, "games");
    let (mut resumed_count, mut reported_players) = (0, BTreeSet::new());
    let on_event = |event: TournamentEvent| {
        let (TournamentEvent::Resumed(players, games) | TournamentEvent::Played(players, games)) =
            event;
        if matches!(event, TournamentEvent::Resumed(..)) {
            resumed_count += games.total().games();
        }
        bar.inc(games.total().games());
        for forfeit in games.forfeits.iter().filter(|it| reported_players.insert(players[it.side]))
        {
            let name = &tournament.participants[players[forfeit.side]].name;
            bar.suspend(|| {
                log_stderr(format!("first forfeit of {name}: {}", sanitize_text(&forfeit.reason)))
            });
        }
    };
    let pairings = pool.install(|| tournament.run(&args.dir, interrupt::flag(), on_event));
    drop(bar);
    let directory = args.dir.display();
    if resumed_count > 0 {
        log_stderr(format!(
            "note: {resumed_count} games were read from the logs in {directory}; if a bot has \
             changed since, give it a new name or choose another --dir"
        ));
    }
    pairings?.ok_or_else(|| {
        log_stderr(format!("the finished games are in {directory}; the same command resumes"));
        CliError::Interrupted
    })
}
