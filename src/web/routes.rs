//! The request handlers. Static files are embedded in the binary, so no request reads a path.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hyper::{StatusCode, Uri};
use maud::html;
use serde::Serialize;
use tokio::sync::Mutex;

use super::HttpError;
use super::query::Query;
use super::search::Searcher;
use super::view::{Evidence, GameView, ValuesView};
use crate::game::IllegalMove;
use crate::play::{Agent, Game, Player};
use crate::report::{self, ResultIndex, labels};
use crate::solve::BookSolver;

/// The path, media type and contents of each static file.
const STATIC_FILES: [(&str, &str, &str); 9] = [
    ("/", "text/html", include_str!("page/index.html")),
    ("/style.css", "text/css", include_str!("page/style.css")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/api.js", "text/javascript", include_str!("page/api.js")),
    ("/board.js", "text/javascript", include_str!("page/board.js")),
    ("/dom.js", "text/javascript", include_str!("page/dom.js")),
    ("/explorer.js", "text/javascript", include_str!("page/explorer.js")),
    ("/panel.js", "text/javascript", include_str!("page/panel.js")),
    ("/state.js", "text/javascript", include_str!("page/state.js")),
];

pub(super) struct ResponseBody {
    pub media_type: &'static str,
    pub body: String,
}

impl ResponseBody {
    pub fn new(media_type: &'static str, body: impl Into<String>) -> Self {
        Self { media_type, body: body.into() }
    }

    fn from_view(view: &impl Serialize) -> Self {
        Self::new("application/json", serde_json::to_string(view).expect("a view is plain data"))
    }
}

/// The state that all requests share.
pub(crate) struct Explorer {
    results: ResultIndex,
    /// Every search locks this, the engine's too, so only one runs at a time.
    solver: Arc<Mutex<BookSolver>>,
    seed: u64,
}

impl Explorer {
    /// Creates an explorer whose map shows `results`.
    pub fn new(results: ResultIndex, solver: BookSolver, seed: u64) -> Self {
        Self { results, solver: Arc::new(Mutex::new(solver)), seed }
    }

    pub(super) async fn handle_request(&self, uri: &Uri) -> Result<ResponseBody, HttpError> {
        let parse_query = || Query::parse(uri.query().unwrap_or_default());
        match uri.path() {
            "/api/game" => {
                Ok(ResponseBody::from_view(&GameView::new(parse_query()?.replay_moves()?)))
            }
            "/api/values" => self.search_values(&parse_query()?).await,
            "/api/move" => self.choose_engine_move(&parse_query()?).await,
            "/api/map" => Ok(self.render_map(&parse_query()?)),
            path => match STATIC_FILES.iter().find(|&&(name, ..)| name == path) {
                Some(&(_, media_type, body)) => Ok(ResponseBody::new(media_type, body)),
                None => Err(HttpError(StatusCode::NOT_FOUND, "there is no such page".to_owned())),
            },
        }
    }

    async fn search_values(&self, query: &Query) -> Result<ResponseBody, HttpError> {
        let (game, time) = (query.replay_moves()?.game, query.get_time_limit()?);
        let map_value = self.find_map_value(&game);
        self.run_search(move |mut searcher| {
            let analysis = searcher.analyze_game(&game, time);
            let (shape, books) = (game.position().shape(), searcher.solver.books());
            let is_trusted = books.list_files(shape, game.rules()).next().is_some();
            let evidence = Evidence { source: analysis.source, is_trusted, map_value };
            ResponseBody::from_view(&ValuesView::new(&game, &analysis, evidence))
        })
        .await
    }

    /// The value of the position of `game`, if it is an empty grid with a proven tile on the map.
    fn find_map_value(&self, game: &Game) -> Option<i32> {
        let shape = game.position().is_blank().then(|| game.position().shape().canonical())?;
        let solved = self.results.solved(game.rules());
        solved.into_iter().find(|(other, _)| other.canonical() == shape).map(|(_, value)| value)
    }

    async fn choose_engine_move(&self, query: &Query) -> Result<ResponseBody, HttpError> {
        let (game, use_proofs) = (query.replay_moves()?.game, query.proofs);
        let mut agent = Agent::new(Player::Engine(query.get_engine_nodes()?), self.seed);
        let chosen = self.run_search(move |mut searcher| {
            game.to_move()?;
            let mv = agent.choose(game.situation(), Some(searcher.cancel))?;
            Some(if use_proofs { searcher.preserve_proven_result(&game, mv) } else { mv })
        });
        let mv = chosen.await?.ok_or_else(|| HttpError::bad_request(IllegalMove::GameOver))?;
        Ok(ResponseBody::new("text/plain", mv.to_string()))
    }

    fn render_map(&self, query: &Query) -> ResponseBody {
        let rules = query.rules();
        let get_link = |shape| Query::format_link(shape, rules);
        let map = report::render_linked_map(&self.results, rules, &get_link).unwrap_or_else(|| {
            html! { p { "The results hold nothing for " (labels::format_rules(rules)) "." } }.into()
        });
        ResponseBody::new("text/html", map)
    }

    /// Runs `search` on a blocking thread once the solver is free. Dropping the future cancels it.
    async fn run_search<T: Send + 'static>(
        &self,
        search: impl FnOnce(Searcher) -> T + Send + 'static,
    ) -> Result<T, HttpError> {
        let mut solver = Arc::clone(&self.solver).lock_owned().await;
        let cancel = CancelOnDrop::default();
        let (flag, seed) = (Arc::clone(&cancel.0), self.seed);
        let task = move || search(Searcher { solver: &mut solver, cancel: &flag, seed });
        let result = tokio::task::spawn_blocking(task).await;
        result.map_err(|cause| HttpError(StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()))
    }
}

#[derive(Default)]
struct CancelOnDrop(Arc<AtomicBool>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
