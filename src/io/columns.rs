//! The columns of a record type.
//!
//! A record is a struct with one field for each column. A field that is itself a struct, such as
//! `rules: Rules`, stands for all of that struct's fields, and must have the name of one of them.
//! Unlike `#[serde(flatten)]`, this works with the `csv` crate and keeps the column list static.

use serde::de::value::{Error, MapDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde::ser::{self, Impossible, Serialize, SerializeStruct, Serializer};

/// A nested struct's first fields take the position of the struct. Any further field becomes a
/// trailing column, so that adding a rule option moves no released column.
const INLINE_FIELD_COUNT: usize = 3;

/// The column names of record type `R`, in output order.
pub(crate) fn get_column_names<R: DeserializeOwned>() -> Vec<&'static str> {
    let (mut columns, mut trailing_columns) = (Vec::new(), Vec::new());
    for &name in get_field_names(|probe| R::deserialize(probe)) {
        let nested_names = get_field_names(|probe| {
            R::deserialize(MapDeserializer::new(std::iter::once((name, probe))))
        });
        if nested_names.is_empty() {
            columns.push(name);
        }
        columns.extend(nested_names.iter().take(INLINE_FIELD_COUNT));
        trailing_columns.extend(nested_names.iter().skip(INLINE_FIELD_COUNT));
    }
    columns.append(&mut trailing_columns);
    columns
}

/// The field names of the struct that `deserialize` requests from the probe, if it requests one.
fn get_field_names<T>(deserialize: impl FnOnce(FieldNameProbe) -> T) -> &'static [&'static str] {
    let mut names: &[&str] = &[];
    deserialize(FieldNameProbe(&mut names));
    names
}

/// Stores the field list that a derived `Deserialize` passes to `deserialize_struct`, then fails.
struct FieldNameProbe<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for FieldNameProbe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(de::Error::custom("the probe has no data"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = fields;
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for FieldNameProbe<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Serializes a record as a struct without nesting, in the order of [`get_column_names`].
pub(crate) struct FlatRecord<'a, R>(pub &'a R);

impl<R: Serialize> Serialize for FlatRecord<'_, R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // The length is a hint. JSON and CSV only distinguish zero from the rest.
        let mut writer = CellWriter {
            cells: serializer.serialize_struct("record", 1)?,
            column: "",
            field_counts: Vec::new(),
            is_trailing_pass: false,
            has_trailing_columns: false,
        };
        self.0.serialize(&mut writer)?;
        if writer.has_trailing_columns {
            writer.is_trailing_pass = true;
            self.0.serialize(&mut writer)?;
        }
        writer.cells.end()
    }
}

/// Visits the scalar fields of a record depth first, and forwards them to `cells`.
struct CellWriter<S> {
    cells: S,
    /// The name of the current field.
    column: &'static str,
    /// The number of fields visited in each open struct, the outermost first.
    field_counts: Vec<usize>,
    is_trailing_pass: bool,
    has_trailing_columns: bool,
}

impl<S: SerializeStruct> CellWriter<S> {
    fn write_cell(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), S::Error> {
        let is_trailing = matches!(self.field_counts[..], [_, count] if count > INLINE_FIELD_COUNT);
        self.has_trailing_columns |= is_trailing;
        if is_trailing == self.is_trailing_pass {
            self.cells.serialize_field(self.column, value)?;
        }
        Ok(())
    }

    fn reject_compound<T>(&self) -> Result<T, S::Error> {
        Err(ser::Error::custom(format!("the field `{}` does not fit in one cell", self.column)))
    }
}

macro_rules! serialize_scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, value: $type) -> Result<(), S::Error> {
            self.write_cell(&value)
        }
    )*};
}

macro_rules! reject_compounds {
    ($($method:ident($($argument:ty),*) -> $state:ident),*) => {$(
        type $state = Impossible<(), S::Error>;

        fn $method(self, $(_: $argument),*) -> Result<Self::$state, S::Error> {
            self.reject_compound()
        }
    )*};
}

impl<S: SerializeStruct> Serializer for &mut CellWriter<S> {
    type Ok = ();
    type Error = S::Error;
    type SerializeStruct = Self;

    serialize_scalars! {
        serialize_bool: bool, serialize_char: char, serialize_str: &str, serialize_bytes: &[u8],
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64,
        serialize_f32: f32, serialize_f64: f64, serialize_unit_struct: &'static str
    }

    reject_compounds! {
        serialize_seq(Option<usize>) -> SerializeSeq,
        serialize_map(Option<usize>) -> SerializeMap,
        serialize_tuple(usize) -> SerializeTuple,
        serialize_tuple_struct(&'static str, usize) -> SerializeTupleStruct,
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> SerializeTupleVariant,
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> SerializeStructVariant
    }

    fn serialize_none(self) -> Result<(), S::Error> {
        self.write_cell(&None::<()>)
    }

    fn serialize_unit(self) -> Result<(), S::Error> {
        self.serialize_none()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), S::Error> {
        self.write_cell(value)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &'static str) -> Result<(), S::Error> {
        self.write_cell(name)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<(), S::Error> {
        self.write_cell(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        _: &T,
    ) -> Result<(), S::Error> {
        self.reject_compound()
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self, S::Error> {
        self.field_counts.push(0);
        Ok(self)
    }
}

impl<S: SerializeStruct> SerializeStruct for &mut CellWriter<S> {
    type Ok = ();
    type Error = S::Error;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), S::Error> {
        self.column = name;
        *self.field_counts.last_mut().expect("serialize_struct pushed a count") += 1;
        value.serialize(&mut **self)
    }

    fn end(self) -> Result<(), S::Error> {
        self.field_counts.pop();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::io::{CsvReader, LineReader};

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Options {
        a: u8,
        options: bool,
        c: Option<i32>,
        added: String,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Record {
        first: f64,
        options: Options,
        last: Option<u64>,
    }

    #[test]
    fn nested_fields_are_flattened_and_the_fourth_goes_last() {
        let options = Options { a: 1, options: true, c: None, added: "x".into() };
        let record = Record { first: 0.5, options, last: Some(7) };
        assert_eq!(get_column_names::<Record>(), ["first", "a", "options", "c", "last", "added"]);
        let json = serde_json::to_string(&FlatRecord(&record)).unwrap();
        assert_eq!(json, r#"{"first":0.5,"a":1,"options":true,"c":null,"last":7,"added":"x"}"#);

        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.serialize(FlatRecord(&record)).unwrap();
        let csv = writer.into_inner().unwrap();
        assert_eq!(csv, b"first,a,options,c,last,added\n0.5,1,true,,7,x\n");
        let lines = LineReader::new("file", Cursor::new(csv));
        let mut reader = CsvReader::seek_header(lines, &["first"]).unwrap();
        assert_eq!(reader.next_row().unwrap().unwrap().parse(), Ok(record));
    }
}
