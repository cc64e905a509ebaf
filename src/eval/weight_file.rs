//! The two networks of a rule set, and their file.
//!
//! ```text
//! sos network 1
//! {"small_depth":3,"large_depth":6}
//! ```
//!
//! The parameters of the small and then the large network follow, as little-endian `i16`, and then
//! the CRC-32 of all that precedes it, as a little-endian `u32`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{Architecture, Network};
use crate::game::{Rules, Variant};
use crate::io::{FileFormat, HeaderError, write_atomically};

const FORMAT: FileFormat = FileFormat { name: "network", version: 1, max_header_bytes: 256 };
const MAX_DEPTH: usize = 32;
/// More than two networks of `MAX_DEPTH` layers take.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Why a weight file is rejected.
#[derive(Debug, thiserror::Error)]
pub enum WeightFileError {
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is another kind of file, or another version.
    #[error(transparent)]
    Header(#[from] HeaderError),
    /// It is truncated or altered.
    #[error("it is damaged: its checksum does not match")]
    Checksum,
    /// The header does not describe the parameters.
    #[error("it is damaged: its depths do not fit its {0} parameters")]
    Size(usize),
}

#[derive(Serialize, Deserialize)]
struct Header {
    small_depth: usize,
    large_depth: usize,
}

/// The networks of one rule set.
pub struct Model {
    /// For the many nodes with few cells. It is trained on the large network's targets.
    pub small: Network<1>,
    /// For the nodes whose subtrees repay it.
    pub large: Network<2>,
    /// The architectures of `small` and `large`.
    pub architectures: [Architecture; 2],
    /// The stored parameters of `small` and `large`.
    pub parameters: [Vec<i16>; 2],
}

impl Model {
    /// The small network is trained on graphs of up to this many vertices, so a higher limit needs
    /// new weights.
    pub const MAX_SMALL_VERTICES: usize = 20;

    /// The architectures of a small and a large network of these depths.
    pub const fn get_architectures([small, large]: [usize; 2]) -> [Architecture; 2] {
        [
            Architecture { channels: Network::<1>::CHANNELS, depth: small },
            Architecture { channels: Network::<2>::CHANNELS, depth: large },
        ]
    }

    /// The model with these `depths` and stored `parameters`, the small network's first.
    ///
    /// # Panics
    /// If there are too few parameters.
    pub fn new(depths: [usize; 2], parameters: [Vec<i16>; 2]) -> Self {
        Self {
            small: Network::new(depths[0], &parameters[0]),
            large: Network::new(depths[1], &parameters[1]),
            architectures: Self::get_architectures(depths),
            parameters,
        }
    }

    /// The built-in model for `rules`. It is decoded on first use.
    pub fn for_rules(rules: Rules) -> &'static Arc<Self> {
        static MODELS: [OnceLock<Arc<Model>>; 6] = [const { OnceLock::new() }; 6];
        let (index, bytes): (_, &[u8]) = match (rules.variant(), rules.bonus()) {
            (Variant::General, true) => (0, include_bytes!("weights/general.network")),
            (Variant::General, false) => (1, include_bytes!("weights/general-no-bonus.network")),
            (Variant::Simple, _) => (2, include_bytes!("weights/simple.network")),
            (Variant::Reverse, true) => (3, include_bytes!("weights/reverse.network")),
            (Variant::Reverse, false) => (4, include_bytes!("weights/reverse-no-bonus.network")),
            (Variant::Misere, _) => (5, include_bytes!("weights/misere.network")),
        };
        MODELS[index].get_or_init(|| Self::from_bytes(bytes).expect("a test reads it").into())
    }

    /// Reads the weight file at `path`.
    ///
    /// # Errors
    /// If it is unreadable, or as [`Model::from_bytes`].
    pub fn load(path: &Path) -> Result<Self, WeightFileError> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes)
    }

    /// Replaces the file at `path` with its weight file.
    ///
    /// # Errors
    /// If the file cannot be written. It is then unchanged.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        write_atomically(path, |file| file.write_all(&self.to_bytes())).map_err(io::Error::other)
    }

    /// Decodes a weight file.
    ///
    /// # Errors
    /// If it is not a weight file of this version, or is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightFileError> {
        let mut body = bytes;
        let Header { small_depth, large_depth } = FORMAT.read(&mut body)?;
        let (body, checksum) = body.split_last_chunk().ok_or(WeightFileError::Checksum)?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(&bytes[..bytes.len() - 4]) {
            return Err(WeightFileError::Checksum);
        }
        let depths = [small_depth, large_depth];
        let size_error = WeightFileError::Size(body.len() / 2);
        if depths.iter().any(|&depth| depth > MAX_DEPTH) {
            return Err(size_error);
        }
        let [small, large] =
            Self::get_architectures(depths).map(|a| 2 * a.row_count() * a.channels);
        if body.len() != small + large {
            return Err(size_error);
        }
        let decode =
            |bytes: &[u8]| bytes.as_chunks().0.iter().map(|&b| i16::from_le_bytes(b)).collect();
        Ok(Self::new(depths, [decode(&body[..small]), decode(&body[small..])]))
    }

    /// The contents of its weight file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let [small_depth, large_depth] = self.architectures.map(|architecture| architecture.depth);
        let mut bytes = Vec::new();
        let header = Header { small_depth, large_depth };
        FORMAT.write(&mut bytes, &header).expect("a vector accepts any bytes");
        bytes.extend(self.parameters.iter().flatten().flat_map(|value| value.to_le_bytes()));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GENERAL: &[u8] = include_bytes!("weights/general.network");

    #[test]
    fn every_built_in_file_decodes_and_encodes_again() {
        for rules in Rules::ALL {
            let model = Model::for_rules(rules);
            assert_eq!(Model::from_bytes(&model.to_bytes()).unwrap().parameters, model.parameters);
        }
        assert_eq!(Model::for_rules(Rules::default()).to_bytes(), GENERAL);
    }

    #[test]
    fn truncated_and_altered_files_are_rejected() {
        for index in (0..60).chain((60..GENERAL.len()).rev().step_by(997)) {
            assert!(Model::from_bytes(&GENERAL[..index]).is_err(), "truncated at {index}");
            let mut altered = GENERAL.to_vec();
            altered[index] ^= 1;
            assert!(Model::from_bytes(&altered).is_err(), "altered at {index}");
        }
    }
}
