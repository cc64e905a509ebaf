//! Selects the representation of lines for a layout and a processor.

#[cfg(target_arch = "x86_64")]
use super::avx2::Avx2Lines;
use super::context::{Lines, SearchContext, SearchOptions};
use super::layout::{Layout, MAX_ONE_WORD_BITS, MAX_TWO_WORD_BITS};
use crate::game::{Bitboard, Geometry, Lanes, LineSet, MultiWord, Rules, Shape, WrappedLines};

/// Lines as portable bitboards of `N` words.
pub type PortableLines<const N: usize> = LineSet<MultiWord<u64, N>>;
type WidestLines = PortableLines<{ Shape::MAX_CELLS / 64 + 1 }>;

/// A context of the fastest kind that holds its layout. The search is compiled once for each kind,
/// so a wrapped board has no portable kind of one word.
pub enum AnyContext {
    #[cfg(target_arch = "x86_64")]
    Avx2(Box<SearchContext<Avx2Lines>>),
    OneWord(Box<SearchContext<PortableLines<1>>>),
    TwoWords(Box<SearchContext<PortableLines<2>>>),
    Widest(Box<SearchContext<WidestLines>>),
    #[cfg(target_arch = "x86_64")]
    WrappedAvx2(Box<SearchContext<WrappedLines<Avx2Lines>>>),
    WrappedTwoWords(Box<SearchContext<WrappedLines<PortableLines<2>>>>),
    WrappedWidest(Box<SearchContext<WrappedLines<WidestLines>>>),
}

impl AnyContext {
    pub fn new(rules: Rules, layout: Layout, options: &SearchOptions) -> Self {
        use std::convert::identity;
        if let Some(shape) = layout.wrapped_shape {
            return Self::new_wrapped(shape, rules, layout, options);
        } else if layout.bit_count > MAX_TWO_WORD_BITS {
            return Self::Widest(SearchContext::new(rules, layout, identity, options).into());
        } else if layout.bit_count > MAX_ONE_WORD_BITS {
            return Self::TwoWords(SearchContext::new(rules, layout, identity, options).into());
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = options.simd_level.as_avx2() {
            let convert = |geometry| Avx2Lines::empty(simd).convert(&geometry);
            return Self::Avx2(SearchContext::new(rules, layout, convert, options).into());
        }
        Self::OneWord(SearchContext::new(rules, layout, identity, options).into())
    }

    fn new_wrapped(shape: Shape, rules: Rules, layout: Layout, options: &SearchOptions) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = options.simd_level.as_avx2()
            && layout.bit_count <= MAX_ONE_WORD_BITS
        {
            let lanes = Avx2Lines::empty(simd);
            return Self::WrappedAvx2(make_wrapped_context(shape, rules, layout, lanes, options));
        }
        if layout.bit_count <= MAX_TWO_WORD_BITS {
            let lanes = LineSet::centred_on(MultiWord::EMPTY);
            Self::WrappedTwoWords(make_wrapped_context(shape, rules, layout, lanes, options))
        } else {
            let lanes = LineSet::centred_on(MultiWord::EMPTY);
            Self::WrappedWidest(make_wrapped_context(shape, rules, layout, lanes, options))
        }
    }
}

fn make_wrapped_context<L: Lanes + Lines>(
    shape: Shape,
    rules: Rules,
    layout: Layout,
    lanes: L,
    options: &SearchOptions,
) -> Box<SearchContext<WrappedLines<L>>> {
    let geometry = Geometry::wrapped(shape, rules.diagonals(), lanes);
    SearchContext::new(rules, layout, |_| geometry, options).into()
}

/// Evaluates `$body` with `$context` as the [`SearchContext`] inside `$any`.
macro_rules! with_context {
    ($any:expr, $context:ident => $body:expr) => {
        match $any {
            #[cfg(target_arch = "x86_64")]
            AnyContext::Avx2($context) => $body,
            AnyContext::OneWord($context) => $body,
            AnyContext::TwoWords($context) => $body,
            AnyContext::Widest($context) => $body,
            #[cfg(target_arch = "x86_64")]
            AnyContext::WrappedAvx2($context) => $body,
            AnyContext::WrappedTwoWords($context) => $body,
            AnyContext::WrappedWidest($context) => $body,
        }
    };
}
pub(super) use with_context;
