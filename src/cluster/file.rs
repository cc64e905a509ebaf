//! Reading and writing a run's versioned files on a shared file system.

use std::fs::{self, File};
use std::io::{BufReader, ErrorKind};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, Result};
use crate::io::{FileFormat, write_atomically};

/// A file of a run: a line with its format and version, then one JSON object.
///
/// The JSON keys are a released format, which the samples in `tests/data/cluster-v1` pin. A renamed
/// field needs `#[serde(rename)]`, and a new one `#[serde(default)]`.
pub(super) trait VersionedFile: Serialize + DeserializeOwned {
    const NAME: &str;
    const FORMAT: FileFormat =
        FileFormat { name: Self::NAME, version: 1, max_header_bytes: 4 << 30 };

    fn read(path: &Path) -> Result<Self> {
        Self::read_if_exists(path)?.ok_or_else(|| Error::invalid_path(path, "it does not exist"))
    }

    fn read_if_exists(path: &Path) -> Result<Option<Self>> {
        if let Some(directory) = path.parent() {
            revalidate_directory(directory);
        }
        let file = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file.map_err(|cause| Error::invalid_path(path, cause))?,
        };
        let contents = Self::FORMAT.read(BufReader::new(file));
        contents.map(Some).map_err(|cause| Error::invalid_path(path, cause))
    }

    fn write(&self, path: &Path) -> Result {
        Ok(write_atomically(path, |file| Self::FORMAT.write(file, self))?)
    }
}

/// Makes files that another machine has created in `directory` visible on this one.
///
/// An NFS client caches a failed lookup until the directory's attributes expire, by default for up
/// to a minute. Opening the directory fetches them again (close-to-open consistency), and a changed
/// modification time invalidates the cached lookups.
pub(super) fn revalidate_directory(directory: &Path) {
    // The lookup that follows reports any error.
    let _ = fs::read_dir(Path::new(".").join(directory));
}

/// Whether `a` and `b` serialize to the same JSON.
pub(super) fn json_eq<T: Serialize>(a: &T, b: &T) -> bool {
    let to_json = |value| serde_json::to_string(value).expect("all map keys are strings");
    to_json(a) == to_json(b)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::cluster::solve::ProofFile;
    use crate::cluster::task::Task;
    use crate::cluster::{Report, State};

    /// Asserts that `actual` has every key and value of `expected`. It may have more keys.
    fn assert_superset(actual: &Value, expected: &Value, location: &str) {
        match (actual, expected) {
            (Value::Object(actual), Value::Object(expected)) => {
                for (key, value) in expected {
                    let location = format!("{location}.{key}");
                    let field = actual.get(key).unwrap_or_else(|| panic!("{location} is missing"));
                    assert_superset(field, value, &location);
                }
            }
            (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
                for (actual, expected) in actual.iter().zip(expected) {
                    assert_superset(actual, expected, location);
                }
            }
            _ => assert_eq!(actual, expected, "{location}"),
        }
    }

    fn assert_round_trip<T: VersionedFile>(name: &str) {
        let path = Path::new("tests/data/cluster-v1").join(name);
        let text = fs::read_to_string(&path).unwrap();
        let expected = serde_json::from_str(text.lines().nth(1).unwrap()).unwrap();
        assert_superset(&serde_json::to_value(T::read(&path).unwrap()).unwrap(), &expected, name);
    }

    #[test]
    fn version_1_samples_round_trip_with_their_field_names() {
        assert_round_trip::<ProofFile>("solve/cluster.facts");
        for (run, round) in [("solve", 3), ("sweep", 2), ("scheduled", 2)] {
            assert_round_trip::<State>(&format!("{run}/cluster.state"));
            for index in 0..2 {
                assert_round_trip::<Task>(&format!("{run}/round-{round:03}/task-{index}"));
                assert_round_trip::<Report>(&format!("{run}/round-{round:03}/task-{index}.report"));
            }
        }
    }
}
