//! The output formats of tables. Each escapes all text that it receives.

pub(super) mod html;
pub(super) mod latex;
pub(super) mod markdown;
pub(super) mod text;
