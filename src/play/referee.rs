//! Runs games with engines, outside bots or a clock, and decides skips and forfeits.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use humantime::format_duration;
use serde::{Deserialize, Serialize};

use super::bot_process::{BotError, BotProcess, quote_output};
use super::engine::{EngineLimits, Horizons};
use super::protocol::{Handshake, READY, Request};
use super::{Action, Agent, Entrant, Game, MAX_SEATS, Player, derive_seed, is_cancelled};
use crate::game::Move;

/// The start of the forfeit reason of a bot whose command could not be run at all.
pub(crate) const START_FAILURE: &str = "could not be started";

/// How long players may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimeLimits {
    /// A player who takes longer over a move is skipped.
    pub clock: Option<Duration>,
    /// An outside bot forfeits if it takes this much longer still.
    pub timeout: Duration,
    /// An outside bot forfeits if it takes longer to start.
    pub startup: Duration,
}

impl Default for TimeLimits {
    fn default() -> Self {
        Self { clock: None, timeout: Duration::from_secs(10), startup: Duration::from_secs(20) }
    }
}

/// Measurements of one seat in one game.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SeatStats {
    /// The wall time of its turns, without a bot's startup.
    pub thinking_time: Duration,
    pub horizons: Horizons,
}

/// Why a bot's turn gave no move.
enum TurnError {
    Forfeit(String),
    Cancelled,
}

impl TurnError {
    /// The error for a request that got no response. `missing` names what was expected.
    fn from_bot_error(error: BotError, missing: &str, timeout: Duration) -> Self {
        match error {
            BotError::Timeout => {
                Self::Forfeit(format!("hung: {missing} after {}", format_duration(timeout)))
            }
            BotError::Failed(reason) => Self::Forfeit(reason),
            BotError::NotExecutable(message) => Self::Forfeit(format!("crashed, saying {message}")),
            BotError::Cancelled => Self::Cancelled,
        }
    }
}

/// Requests the actions of the programs in a game.
pub(crate) struct Referee<'a> {
    limits: TimeLimits,
    series_seed: u64,
    game_seed: u64,
    cancel: Option<&'a AtomicBool>,
    agents: BTreeMap<(usize, Player), Agent>,
    /// Each seat's bot. It starts at its first turn, while no clock runs.
    bots: [Option<BotProcess>; MAX_SEATS],
    /// Limits for the engines that are created from now on.
    pub engine_limits: [Option<EngineLimits>; MAX_SEATS],
    /// The measurements of the current or last game.
    pub seat_stats: [SeatStats; MAX_SEATS],
}

impl<'a> Referee<'a> {
    pub fn new(limits: TimeLimits, series_seed: u64, cancel: Option<&'a AtomicBool>) -> Self {
        Self {
            limits,
            series_seed,
            game_seed: derive_seed(series_seed, 0),
            cancel,
            agents: BTreeMap::new(),
            bots: Default::default(),
            engine_limits: Default::default(),
            seat_stats: Default::default(),
        }
    }

    /// Plays `game` to its end as game `index` of the series, or returns `None` if cancelled.
    pub fn play_game(&mut self, index: u64, mut game: Game, lineup: &[Entrant]) -> Option<Game> {
        (self.game_seed, self.seat_stats) = (derive_seed(self.series_seed, index), <_>::default());
        // Only the perfect player's moves are independent of its table, so only it may keep one.
        self.agents.retain(|&(seat, player), agent| {
            agent.reseed(derive_seed(self.game_seed, seat as u64));
            player == Player::Perfect
        });
        while let Some(seat) = game.to_move() {
            let action = self.request_action(&lineup[seat], &game)?;
            game.act(action).expect("request_action returns only legal actions");
        }
        self.bots = Default::default();
        Some(game)
    }

    /// The legal action of `entrant`, who is to move in `game`, or `None` if cancelled.
    pub fn request_action(&mut self, entrant: &Entrant, game: &Game) -> Option<Action> {
        let seat = game.to_move().filter(|_| !is_cancelled(self.cancel))?;
        let result = match entrant {
            Entrant::BuiltIn(player) => return self.request_agent_action(*player, seat, game),
            Entrant::Command(command) => self.request_bot_action(command, seat, game),
        };
        if let Some(bot) = self.bots[seat].take_if(|_| result.is_err()) {
            bot.kill_process_tree();
        }
        match result {
            Ok(action) => Some(action),
            Err(TurnError::Forfeit(reason)) => Some(Action::Forfeit(reason)),
            Err(TurnError::Cancelled) => None,
        }
    }

    fn request_agent_action(&mut self, player: Player, seat: usize, game: &Game) -> Option<Action> {
        let agent = self.agents.entry((seat, player)).or_insert_with(|| {
            let agent = Agent::new(player, derive_seed(self.game_seed, seat as u64));
            agent.with_limits(self.engine_limits[seat])
        });
        let mut choose_move = |stop: Option<&AtomicBool>| {
            let start = Instant::now();
            (agent.choose(game.situation(), stop), start.elapsed())
        };
        let (mv, elapsed) = match self.limits.clock {
            Some(clock) if player > Player::Careful => {
                with_timeout(clock, self.cancel, choose_move)
            }
            _ => choose_move(self.cancel),
        };
        self.seat_stats[seat].thinking_time += elapsed;
        self.seat_stats[seat].horizons = agent.horizons();
        let mv = mv.filter(|_| self.limits.clock.is_none_or(|clock| elapsed <= clock));
        (!is_cancelled(self.cancel)).then(|| mv.map_or(Action::Skip, Action::Move))
    }

    /// A late response is awaited and dropped, so that it is not taken for the next one.
    fn request_bot_action(
        &mut self,
        command: &str,
        seat: usize,
        game: &Game,
    ) -> Result<Action, TurnError> {
        let (TimeLimits { clock, timeout, .. }, cancel) = (self.limits, self.cancel);
        let bot = match self.bots[seat] {
            Some(ref mut bot) => bot,
            None => self.start_bot(command, seat, game)?,
        };
        let (position, scores) = (Box::new(game.position().clone()), game.scores().to_vec());
        let (timeout, start) = (timeout.saturating_add(clock.unwrap_or_default()), Instant::now());
        let response =
            bot.send_request(Request::Move { position, scores }.to_string(), timeout, cancel);
        let elapsed = start.elapsed();
        self.seat_stats[seat].thinking_time += elapsed;
        let response =
            response.map_err(|error| TurnError::from_bot_error(error, "no move", timeout))?;
        let mv: Move = response.parse().map_err(|_| {
            TurnError::Forfeit(format!("answered {}, not a move", quote_output(&response)))
        })?;
        if let Err(cause) = game.position().clone().play(mv, game.rules()) {
            return Err(TurnError::Forfeit(format!("illegal move {mv}: {cause}")));
        }
        Ok(if clock.is_some_and(|clock| elapsed > clock) { Action::Skip } else { Action::Move(mv) })
    }

    fn start_bot(
        &mut self,
        command: &str,
        seat: usize,
        game: &Game,
    ) -> Result<&mut BotProcess, TurnError> {
        let TimeLimits { clock, startup, .. } = self.limits;
        // 31 bits fit the default integer type of any language.
        let seed = derive_seed(self.game_seed, seat as u64) & i32::MAX as u64;
        let handshake = Handshake { rules: game.rules(), seats: game.seats(), seat, seed, clock };
        let start_failure = |cause| TurnError::Forfeit(format!("{START_FAILURE}: {cause}"));
        let bot = BotProcess::start(command).map_err(|cause| start_failure(cause.to_string()))?;
        let bot = self.bots[seat].insert(bot);
        match bot.send_request(Request::Handshake(handshake).to_string(), startup, self.cancel) {
            Ok(response) if response.trim().eq_ignore_ascii_case(READY) => Ok(bot),
            Ok(response) => Err(TurnError::Forfeit(format!(
                "answered {}, not `{READY}`",
                quote_output(&response)
            ))),
            Err(BotError::NotExecutable(cause)) => Err(start_failure(cause)),
            Err(error) => Err(TurnError::from_bot_error(error, "not ready", startup)),
        }
    }
}

/// Calls `function` with a flag that is set once `timeout` has expired or `cancel` is set.
fn with_timeout<T>(
    timeout: Duration,
    cancel: Option<&AtomicBool>,
    function: impl FnOnce(Option<&AtomicBool>) -> T,
) -> T {
    let (stop, start) = (&AtomicBool::new(false), Instant::now());
    thread::scope(|scope| {
        // Dropping the sender ends the timer thread.
        let (_sender, receiver) = mpsc::channel::<()>();
        scope.spawn(move || {
            let poll_interval = (timeout / 8).min(Duration::from_millis(20));
            while receiver.recv_timeout(poll_interval) == Err(RecvTimeoutError::Timeout) {
                stop.store(start.elapsed() > timeout || is_cancelled(cancel), Ordering::Relaxed);
            }
        });
        function(Some(stop))
    })
}
