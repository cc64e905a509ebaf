//! One cell as a typed value, in the spellings that spreadsheets, pandas and R write.

use std::borrow::Cow;
use std::fmt::Display;

use serde::de::value::MapDeserializer;
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

/// A row that cannot be deserialized.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct FieldError(String);

impl de::Error for FieldError {
    fn custom<T: Display>(cause: T) -> Self {
        Self(cause.to_string())
    }

    fn missing_field(column: &'static str) -> Self {
        Self(format!("no value in the column `{column}`"))
    }

    fn duplicate_field(column: &'static str) -> Self {
        Self(format!("two columns are called `{column}`"))
    }
}

type Result<T> = std::result::Result<T, FieldError>;

/// The column names and texts of a row's non-empty cells.
type Cells<'a> = &'a [(&'a str, Cow<'a, str>)];

/// Deserializes a struct from `cells`.
pub(super) fn deserialize_fields<T: DeserializeOwned>(cells: Cells) -> Result<T> {
    T::deserialize(MapDeserializer::new(iterate_fields(cells)))
}

fn iterate_fields(row: Cells<'_>) -> impl Iterator<Item = (&str, Field<'_>)> {
    row.iter().map(move |(column, text)| (*column, Field { column, text, row }))
}

/// A non-empty cell.
#[derive(Clone, Copy)]
struct Field<'a> {
    column: &'a str,
    text: &'a str,
    /// The whole row, from which a nested struct takes its fields.
    row: Cells<'a>,
}

impl Field<'_> {
    fn error(self, cause: impl Display) -> FieldError {
        FieldError(format!("{:.40?} in the column `{}`: {cause}", self.text, self.column))
    }

    fn parse_number(self) -> Result<f64> {
        let number = self.text.replace(',', ".").replace('−', "-").parse().ok();
        number.filter(|n: &f64| n.is_finite()).ok_or_else(|| self.error("expected a number"))
    }

    /// Accepts `1.0` and `1.5E+10`. Rejects `1.000` and `1,000`, which could be one or a thousand.
    fn parse_integer(self) -> Result<i128> {
        self.text.parse().or_else(|_| {
            let number = self.parse_number()?;
            let decimals = self.text.rsplit_once(['.', ',']).map(|(_, decimals)| decimals);
            if number.fract() != 0.0 || decimals.is_some_and(|decimals| decimals.len() == 3) {
                return Err(self.error("expected a whole number with no thousands separator"));
            }
            Ok(number as i128)
        })
    }
}

macro_rules! deserialize_integers {
    ($($method:ident => $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.parse_integer()?.try_into().map_err(|_| self.error("out of range"))?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Field<'_> {
    type Error = FieldError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(self.text).map_err(|cause: FieldError| self.error(cause))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.text.to_lowercase().as_str() {
            "true" | "yes" | "1" => visitor.visit_bool(true),
            "false" | "no" | "0" => visitor.visit_bool(false),
            _ => Err(self.error("expected true or false")),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f64(self.parse_number()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.text == "NA" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let name = self.text.to_lowercase().into_deserializer();
        visitor.visit_enum(name).map_err(|cause: FieldError| self.error(cause))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        columns: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let fields = iterate_fields(self.row).filter(|(column, _)| columns.contains(column));
        visitor.visit_map(MapDeserializer::new(fields))
    }

    deserialize_integers! {
        deserialize_i32 => visit_i32, deserialize_i64 => visit_i64, deserialize_u8 => visit_u8,
        deserialize_u32 => visit_u32, deserialize_u64 => visit_u64
    }

    forward_to_deserialize_any! {
        i8 i16 u16 f32 char str string bytes byte_buf unit unit_struct newtype_struct seq tuple
        tuple_struct map identifier ignored_any
    }
}

impl IntoDeserializer<'_, FieldError> for Field<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Prefixes `text` with an apostrophe if a spreadsheet would evaluate it as a formula.
pub(crate) fn escape_formula(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}
