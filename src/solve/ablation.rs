//! The parts of the search that can be disabled, to measure what each is worth.

/// A way in which the search saves work. None of them changes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchFeature {
    /// Mirror images share a table entry.
    Symmetry,
    /// On a strip, boards with the same parts share a table entry.
    StripParts,
    /// Loose points are banked, or cancel.
    LoosePoints,
    /// Parts in which nothing can be forced become passes.
    IdleParts,
    /// Under Simple rules, lines that bar only useless moves are dropped.
    InertLines,
    /// The core bounds the score.
    CoreBounds,
    /// A game that can only end one way is decided by counting cells.
    Parity,
    /// A player can fill a core cell before it is poisoned.
    Tempo,
    /// Moves that another move dominates are not tried.
    Dominance,
    /// A move that offers points is first tried against the reply that takes them.
    AssumedCaptures,
    /// Sacrifices that give away the same chain of lines share one child.
    Chains,
    /// A batch of children is probed before any is searched.
    EnhancedTranspositionCutoff,
    /// The killer move is expanded before the others.
    Killer,
    /// A move that gave a cutoff at sibling nodes is searched earlier.
    History,
    /// The network orders the moves.
    Network,
}

impl SearchFeature {
    /// Every feature.
    pub const ALL: [Self; 15] = [
        Self::Symmetry,
        Self::StripParts,
        Self::LoosePoints,
        Self::IdleParts,
        Self::InertLines,
        Self::CoreBounds,
        Self::Parity,
        Self::EnhancedTranspositionCutoff,
        Self::Killer,
        Self::Network,
        Self::Dominance,
        Self::AssumedCaptures,
        Self::Chains,
        Self::Tempo,
        Self::History,
    ];
}

/// The features in use: all, or all but one.
#[derive(Clone, Copy, Debug, Default)]
pub struct FeatureSet {
    pub disabled: Option<SearchFeature>,
}

impl FeatureSet {
    #[inline(always)]
    pub fn contains(self, feature: SearchFeature) -> bool {
        self.disabled != Some(feature)
    }
}
