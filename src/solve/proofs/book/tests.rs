use proptest::prelude::*;

use super::audit::prove_leaf;
use super::builtin::FILES;
use super::*;
use crate::check::{Exhaustive, Flaw, Limits};
use crate::game::{Rules, Symmetry};
use crate::solve::proofs::orientation::follows_from;
use crate::solve::{Budget, Control, Settings};
use crate::study::{ExactRecord, read_records};

const MEMORY: u64 = 1 << 26;
const SAMPLE: &str = include_str!("../../../../tests/data/sample.book");

fn make_book(board: &str, rules: Rules, leaf_nodes: u64) -> Book {
    let mut book = Book::new(GameSpec { position: board.parse().unwrap(), rules });
    let mut solver = Solver::new(Settings::new(1, MEMORY));
    let solution = build_book(&mut book, &mut solver, leaf_nodes, &Control::default());
    assert!(solution.value.exact().is_some() && solution.best_move.is_some());
    book
}

fn audit_all(book: &Book) -> Result<(), Flaw> {
    let limits = Limits::new(MEMORY);
    let plan = plan_audit(book, Coverage::All, &limits)?;
    plan.leaves.iter().try_for_each(|leaf| prove_leaf(leaf, book.spec.rules, &limits))
}

fn read_sample() -> Book {
    Book::read(SAMPLE.as_bytes()).unwrap()
}

/// The sample with each entry replaced by the result of `edit`.
fn edit_sample(edit: impl FnMut(BookEntry) -> Option<BookEntry>) -> Book {
    let sample = read_sample();
    let mut book = Book::with_bounds(sample.spec.clone(), sample.bounds);
    sample.list_entries().into_iter().filter_map(edit).for_each(|entry| book.insert(entry));
    book
}

#[test]
fn books_agree_with_the_exhaustive_solver_in_every_orientation() {
    let cases = [("S.../..../...O", false), ("1x10", false), ("S../.../..O", true), ("1x7", true)];
    for (board, rules) in
        Rules::ALL.iter().flat_map(|it| cases.map(|(board, wrap)| (board, it.with_wrap(wrap))))
    {
        let book = make_book(board, rules, 2);
        audit_all(&book).unwrap();
        let table = Exhaustive::new(&book.spec.position, rules).unwrap();
        assert_eq!(book.bounds, Bounds::exactly(table.root_value()));
        let values: HashMap<_, _> = table.iter().collect();
        let is_near_root = |it: &Position| it.empty_count() + 3 >= book.spec.position.empty_count();
        for (position, value) in values.iter().filter(|(position, _)| is_near_root(position)) {
            let expected = book.probe(position);
            assert!(expected.bounds.range().contains(value), "{position} under {rules}");
            for symmetry in Symmetry::all(position.shape(), rules).step_by(3) {
                let image = symmetry.map_position(position);
                let probe = book.probe(&image);
                assert_eq!(probe.bounds, expected.bounds, "{image} under {rules}");
                let Some(mv) = probe.best_move else { continue };
                let mv = symmetry.inverse().map_move(image.shape(), mv);
                let (child, effect) = position.make_move_unchecked(mv, rules);
                assert!(
                    effect.value(values.get(&child).copied().unwrap_or(0)) >= probe.bounds.lower
                );
            }
        }
    }
}

#[test]
fn interrupted_build_resumes_from_its_file() {
    let mut book =
        Book::new(GameSpec { position: "4x4".parse().unwrap(), rules: Rules::default() });
    let control = Budget { nodes: Some(100), time: None }.into();
    let mut run_count = 0;
    while book.bounds.lower < book.bounds.upper {
        build_book(&mut book, &mut Solver::new(Settings::new(1, MEMORY)), 10, &control);
        let mut file = Vec::new();
        book.write(&mut file).unwrap();
        assert_eq!(Book::read(&file[..]).as_ref(), Ok(&book));
        run_count += 1;
        assert!(run_count < 1000);
    }
    assert!(run_count > 1 && book.bounds == Bounds::exactly(0));
    audit_all(&book).unwrap();
}

#[test]
fn resumed_build_continues_below_its_open_move() {
    let (root, rules) = ("4x4".parse::<Position>().unwrap(), Rules::default());
    let mut solver = Solver::new(Settings::new(1, MEMORY));
    let last_move = *solver.order_moves(&root, rules, 1).last().unwrap();
    let (child, _) = root.make_move_unchecked(last_move, rules);
    let spec = GameSpec { position: root.clone(), rules };
    let mut book = Book::with_bounds(spec, Bounds { lower: 0, upper: 1 });
    book.open_positions.extend([root.clone(), child.clone()]);
    build_book(&mut book, &mut solver, 1, &Budget { nodes: Some(1), time: None }.into());
    let listed = book.entries.keys().map(AsRef::as_ref);
    let visited: Vec<_> = listed.chain(&book.open_positions).filter(|it| **it != root).collect();
    assert!(visited.len() > 1 && visited.iter().all(|it| follows_from(it, &child)), "{visited:?}");
}

#[test]
fn stored_sample_verifies_and_is_written_back_unchanged() {
    let (book, mut file) = (read_sample(), Vec::new());
    audit_all(&book).unwrap();
    book.write(&mut file).unwrap();
    assert_eq!(file, SAMPLE.as_bytes());
    assert_eq!(
        Book::read(SAMPLE.replace('\n', "\r\n\r\n").replacen("\r\n\r\n", "\r\n", 1).as_bytes()),
        Ok(book)
    );
}

#[test]
fn audit_rejects_each_wrong_bound() {
    let sample = read_sample();
    for value in [sample.bounds.lower - 1, sample.bounds.upper + 1] {
        audit_all(&Book { bounds: Bounds::exactly(value), ..sample.clone() }).unwrap_err();
    }
    let mut solver = Solver::new(Settings::new(1, MEMORY));
    for original in sample.list_entries() {
        let solution = solver.solve(&original.position, sample.spec.rules, &Control::default());
        let value = solution.value.exact().unwrap();
        let claim = if original.mv.is_some() {
            Claim::AtLeast(value + 1)
        } else {
            Claim::AtMost(value - 1)
        };
        let book =
            edit_sample(|it| Some(if it == original { BookEntry { claim, ..it } } else { it }));
        assert!(audit_all(&book).is_err(), "{original:?}");
    }
}

#[test]
fn audit_rejects_each_losing_move() {
    let (sample, mut forged_count) = (read_sample(), 0);
    let (mut solver, rules) = (Solver::new(Settings::new(1, MEMORY)), sample.spec.rules);
    for original in sample.list_entries() {
        let Claim::AtLeast(target) = original.claim else { continue };
        let mv = original.position.moves().find(|&mv| {
            let (child, effect) = original.position.make_move_unchecked(mv, rules);
            effect.value(solver.solve(&child, rules, &Control::default()).value.bounds().lower)
                < target
        });
        if mv.is_some() {
            let book =
                edit_sample(|it| Some(if it == original { BookEntry { mv, ..it } } else { it }));
            assert!(audit_all(&book).is_err(), "{original:?}");
            forged_count += 1;
        }
    }
    assert!(forged_count > 10);
}

#[test]
fn walk_rejects_a_missing_reply() {
    let sample = read_sample();
    let is_reply = |entry: &BookEntry| {
        entry.mv.is_some() && entry.position.empty_count() + 1 == sample.spec.position.empty_count()
    };
    let replies: Vec<_> = sample.list_entries().into_iter().filter(is_reply).collect();
    assert!(replies.len() > 3);
    for reply in replies {
        let book = edit_sample(|entry| Some(entry).filter(|entry| *entry != reply));
        let result = plan_audit(&book, Coverage::DEFAULT, &Limits::new(MEMORY));
        assert!(matches!(result, Err(Flaw::Unproven { .. })), "{reply:?}");
    }
}

#[test]
fn sample_is_seeded_and_favours_expensive_leaves() {
    let (mut book, mut costs) =
        (make_book("3x7", Rules::default(), 300), [1, 1000].into_iter().cycle());
    for bound in book.entries.values_mut().flat_map(|it| [&mut it.lower, &mut it.upper]).flatten() {
        bound.leaf_cost = bound.leaf_cost.and_then(|_| costs.next());
    }
    let plan =
        |seed| plan_audit(&book, Coverage::Sample { size: 5, seed }, &Limits::new(MEMORY)).unwrap();
    assert!(!plan(1).is_complete() && plan(1).leaves.len() == 5);
    assert_eq!(plan(1).leaves, plan(1).leaves);
    assert_ne!(plan(1).leaves, plan(2).leaves);
    let expensive_count =
        (0..8).flat_map(|seed| plan(seed).leaves).filter(|it| it.cost == 1000).count();
    assert!(expensive_count > 35, "{expensive_count}");
}

#[test]
fn every_published_value_has_a_builtin_book_that_passes_the_walk() {
    let mut rows: Vec<ExactRecord> = read_records("results/exact.csv").unwrap();
    rows.extend(read_records::<ExactRecord>("results/wrapped/exact.csv").unwrap());
    rows.retain(|row| row.value.is_some());
    for row in &rows {
        let book = get_builtin_book(row.board.shape(), row.rule_set());
        let book = book.unwrap_or_else(|| panic!("{} ({}) has no book", row.board, row.rule_set()));
        assert_eq!(book.spec, GameSpec { position: row.board.clone(), rules: row.rule_set() });
        assert!(row.bounds().range().contains(&book.bounds.lower), "{}", book.spec);
        let probe = book
            .probe(&row.board)
            .merge(crate::solve::probe_mirror_theorem(&row.board, row.rule_set()));
        assert!(
            probe.bounds.lower == probe.bounds.upper && probe.best_move.is_some(),
            "{}",
            book.spec
        );
        plan_audit(book, Coverage::DEFAULT, &Limits::new(MEMORY)).unwrap();
    }
    assert_eq!(rows.len(), FILES.len(), "each book must have an exact row in results/");
    assert!(FILES.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() <= 8_000_000);
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn corrupted_or_truncated_book_is_rejected(index: prop::sample::Index, byte: u8) {
        let (mut file, index) = (SAMPLE.as_bytes().to_vec(), index.index(SAMPLE.len() - 1));
        Book::read(&file[..index]).unwrap_err();
        file[index] = byte;
        prop_assert!(Book::read(&file[..]).ok().is_none_or(|book| book == read_sample()));
    }
}
