//! The seeded random number generator of all players.

use rand::{Rng, SeedableRng};

/// The source of every random choice. Its stream is the same on every platform.
pub(crate) type GameRng = rand::rngs::Xoshiro256PlusPlus;

/// The seed of the game or seat with this `number`, so that it does not depend on any other.
pub(crate) fn derive_seed(seed: u64, number: u64) -> u64 {
    GameRng::seed_from_u64(seed).next_u64() ^ number
}
