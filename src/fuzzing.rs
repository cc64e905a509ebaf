//! The properties that the targets in `fuzz/` assert: no parser panics on any bytes, and whatever
//! one accepts round-trips or is true. Each function returns whether its parser accepted the bytes.

use std::fmt::{Debug, Display};
use std::io::Cursor;
use std::str::FromStr;

use crate::check::{Certificate, Exhaustive, Limits};
use crate::eval::Model;
use crate::game::{Move, Position, Rules, Shape, Variant};
use crate::io::LineReader;
use crate::play::Player;
use crate::play::record::GameRecord;
use crate::solve::{Auditor, Book, Checkpoint, Control, Coverage, Settings, Solver, plan_audit};
use crate::study::{EstimateRecord, ExactRecord, Record, read_lines};

fn make_reader(bytes: &[u8]) -> LineReader {
    LineReader::new("input", Cursor::new(bytes.to_vec()))
}

/// Whether the bytes are a board, a size, a move, a variant or a player. Each reads back as written.
pub fn notation(bytes: &[u8]) -> bool {
    fn round_trip<T: FromStr + Display + PartialEq + Debug>(text: &str) -> bool {
        let read = text.parse::<T>().ok();
        read.inspect(|read| assert_eq!(read.to_string().parse().ok().as_ref(), Some(read)))
            .is_some()
    }
    let text = &String::from_utf8_lossy(bytes);
    round_trip::<Position>(text)
        | round_trip::<Shape>(text)
        | round_trip::<Move>(text)
        | round_trip::<Variant>(text)
        | round_trip::<Player>(text)
}

/// Whether the bytes are one of a sweep's files. Its rows keep their keys when written and read.
pub fn records(bytes: &[u8]) -> bool {
    fn round_trip<R: Record>(bytes: &[u8]) -> bool {
        let rows = read_lines::<R>(make_reader(bytes)).unwrap_or_default();
        for row in &rows {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.serialize(row).expect("writing to a vector cannot fail");
            let written = writer.into_inner().expect("writing to a vector cannot fail");
            let again = read_lines::<R>(make_reader(&written)).expect("it was just written");
            assert!(again[0].key() == row.key() && row.merged(&again[0]).is_ok());
        }
        !rows.is_empty()
    }
    round_trip::<ExactRecord>(bytes) | round_trip::<EstimateRecord>(bytes)
}

/// A fuzzer cannot find a checksum by mutation.
fn append_checksum(bytes: &[u8]) -> Vec<u8> {
    [bytes, format!("crc32 {:08x}\n", crc32fast::hash(bytes)).as_bytes()].concat()
}

/// Whether the bytes are a checkpoint, with or without its checksum. It round-trips.
pub fn checkpoint(bytes: &[u8]) -> bool {
    let Ok(read) = Checkpoint::parse(bytes).or_else(|_| Checkpoint::parse(&append_checksum(bytes)))
    else {
        return false;
    };
    let written = read.to_bytes();
    assert_eq!(Checkpoint::parse(&written).map(|again| again.to_bytes()), Ok(written));
    true
}

/// Whether the bytes are a proof about a small board. What it proves must be true.
pub fn certificate(bytes: &[u8]) -> bool {
    let Ok(mut certificate) = Certificate::open(bytes) else { return false };
    if certificate.position().empty_count() > 11 || certificate.verify(1 << 26).is_err() {
        return false;
    }
    let table = Exhaustive::new(certificate.position(), certificate.rules()).expect("it is small");
    assert!(certificate.bounds().contains(&table.root_value()));
    true
}

/// Whether the bytes are a book, with or without its checksum. It round-trips, and if it is about a
/// small board and passes a complete audit, its bounds are true.
pub fn book(bytes: &[u8]) -> bool {
    let Ok(book) = Book::read(bytes).or_else(|_| Book::read(&append_checksum(bytes)[..])) else {
        return false;
    };
    let mut written = Vec::new();
    book.write(&mut written).expect("writing to a vector cannot fail");
    assert_eq!(Book::read(&written[..]).as_ref(), Ok(&book));
    let (spec, limits) = (book.spec(), Limits::new(1 << 26));
    if spec.position.empty_count() <= 12
        && let Ok(plan) = plan_audit(&book, Coverage::All, &limits)
        && Auditor::new(&plan, None).and_then(|auditor| auditor.run(&limits, || ())).is_ok()
    {
        let table = Exhaustive::new(&spec.position, spec.rules).expect("it is small");
        assert!(book.bounds().range().contains(&table.root_value()));
    }
    true
}

/// Whether the bytes are a weight file, with or without its checksum. Its networks change no value.
pub fn network(bytes: &[u8]) -> bool {
    let with_checksum = [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat();
    let Ok(model) = Model::from_bytes(bytes).or_else(|_| Model::from_bytes(&with_checksum)) else {
        return false;
    };
    let mut solver = Solver::new(Settings::new(1, 1 << 20));
    solver.set_model(model.into());
    let solution =
        solver.solve(&"2x7".parse().expect("it is a grid"), Rules::default(), &Control::default());
    assert_eq!(solution.value.exact(), Some(-1));
    true
}

/// Whether the bytes are the snapshot of a table.
pub fn table(bytes: &[u8]) -> bool {
    let root = "4x4".parse().expect("it is a grid");
    Solver::new(Settings::new(1, 1 << 16)).read_table(&root, Rules::default(), bytes).is_ok()
}

/// Whether the bytes are the record of a game. It reads back as written.
pub fn game(bytes: &[u8]) -> bool {
    let Ok(read) = GameRecord::read(make_reader(bytes), Some(1)) else { return false };
    let written = read.to_string();
    let again =
        GameRecord::read(make_reader(written.as_bytes()), None).expect("it was just written");
    assert_eq!(again.to_string(), written);
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_target_accepts_its_own_samples_and_no_others() {
        let targets = [
            notation,
            records,
            records,
            checkpoint,
            certificate,
            certificate,
            game,
            book,
            network,
            table,
        ];
        let samples: [&[u8]; 10] = [
            b"S../.O./..#",
            include_bytes!("../tests/data/results/exact.csv"),
            include_bytes!("../tests/data/results/estimates.csv"),
            include_bytes!("../tests/data/sample.checkpoint"),
            include_bytes!("../tests/data/sample.certificate"),
            include_bytes!("../tests/data/sample-v2.certificate"),
            include_bytes!("../tests/data/game-v1.sos"),
            include_bytes!("../tests/data/sample.book"),
            include_bytes!("eval/weights/general.network"),
            include_bytes!("../tests/data/sample.table"),
        ];
        let kinds = [0, 1, 1, 2, 3, 3, 4, 5, 6, 7];
        for (target, kind) in targets.into_iter().zip(kinds) {
            assert_eq!(samples.map(target), kinds.map(|other| other == kind));
        }
    }
}
