//! Boards, options and files as people write them.

use crate::support::{CommandOutput, Sandbox, encode_utf16, get_column, run_sos};

const POSITION: &str = "S../.O./...";

fn get_boards(run: CommandOutput) -> Vec<String> {
    get_column(&run.csv_rows(), "board")
}

fn solve_file(option: &str, contents: impl AsRef<[u8]>) -> CommandOutput {
    let sandbox = Sandbox::new();
    sandbox.write("input.txt", contents);
    sandbox.run(&format!("solve {option} input.txt --nodes 1 --format csv"))
}

#[test]
fn sizes_and_positions_have_many_spellings() {
    let read =
        |spellings: &str| get_boards(run_sos(&format!("solve --nodes 1 --format csv {spellings}")));
    assert_eq!(read("4X5 4×5 '4 x 5' '4*5'"), ["4x5"; 4]);
    let spellings = "s../.o./... S__/_O_/___ S--/-O-/--- S../.0./... 'S . . / . O . / . . .' S../.O./.../ S../.O./…";
    assert_eq!(read(spellings), [POSITION; 7]);
    assert_eq!(read("-- -S--"), [".S.."]);
}

#[test]
fn rule_names_ignore_case_and_accents() {
    for (typed, name) in [("General", "general"), ("misère", "misere"), ("MISÈRE", "misere")] {
        assert_eq!(
            run_sos(&format!("solve 1x3 --rules {typed} --format CSV")).csv_rows()[0]["rules"],
            name
        );
    }
}

#[test]
fn a_grid_reads_the_same_however_it_was_saved() {
    for grid in [
        "S..\n.O.\n...",
        "\u{feff}S..\r\n.O.\r\n...\r\n",
        "S..\r.O.\r...\r",
        "\n \nS . .\n. O .\n. . .\n\n",
        "S\t.\t.\n.\tO\t.\n.\t.\t.\n",
        "S,.,.\n.,O,.\n.,.,.\n,,\n",
        "\"S\";\".\";\".\"\n\".\";\"O\";\".\"\n\".\";\".\";\".\"\n",
        "| S | . | . |\n| . | O | . |\n| . | . | . |\n",
    ] {
        assert_eq!(get_boards(solve_file("--grid", grid)), [POSITION], "{grid:?}");
        assert_eq!(get_boards(solve_file("--grid", encode_utf16(grid))), [POSITION], "{grid:?}");
    }
}

#[test]
fn a_grid_with_blank_cells_is_rejected() {
    for grid in ["S,,\n,O,\n,,", "S,O,S\n,,\nS,O,S", "|S| |.|\n|.| |O|", "S\t\tS\nO\t\tO"] {
        solve_file("--grid", grid).assert_usage_error(&["input.txt", "blank cell"]);
    }
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    for list in [
        "1x7\nS../.O./...\nS..S",
        "\n\"1x7\",\r\n\r\n\"S../.O./...\",\r\nS..S,\r\n",
        "board\n1x7\nS../.O./...\nS..S\n",
        "\u{feff}Board\r\n1x7\r\n\r\nS../.O./...\r\nS..S\r\n",
        "id; board ;note\n1;1x7;a,b\n;;\n2;S../.O./...;\n3;S..S\n",
        "BOARD\tnote\r1x7\t\rS../.O./...\t5\" wide\rS..S\t\r",
        "SOS\n\nboard\n1x7\nS../.O./...\nS..S\n",
        "2027 boards, for class,\n,\nnote,board\n\"two\nlines\",1x7\n,S../.O./...\nnote,board\n,S..S\n",
    ] {
        let expected = ["1x7", POSITION, "S..S"];
        assert_eq!(get_boards(solve_file("--file", list)), expected, "{list:?}");
        assert_eq!(get_boards(solve_file("--file", encode_utf16(list))), expected, "{list:?}");
    }
}

#[test]
fn equally_long_rows_need_a_header_or_grid() {
    solve_file("--file", "S..\n.O.\n...\n").assert_usage_error(&["input.txt", "--grid", "`board`"]);
    solve_file("--file", "S...\n".repeat(300) + "1x3").assert_usage_error(&["--grid", "`board`"]);
    assert_eq!(get_boards(solve_file("--file", "S...\n".repeat(200) + "1x3")).len(), 201);
    assert_eq!(get_boards(solve_file("--file", "board\nS..\n.O.\n")), ["S..", ".O."]);
    assert_eq!(get_boards(solve_file("--file", "S..\n.O..\n")), ["S..", ".O.."]);
    assert_eq!(get_boards(solve_file("--file", "S..\n")), ["S.."]);
}

#[test]
fn errors_in_a_file_name_the_line() {
    solve_file("--file", "1x3\r\n\r\nS.X\r\n")
        .assert_usage_error(&["input.txt, line 3", "'X' at r1c3"]);
    solve_file("--file", "a,board\n\"x\ny\",1x3\nz,S../.\n")
        .assert_usage_error(&["line 4", "row 2 has 1"]);
    solve_file("--file", "board,a\n,note\n").assert_usage_error(&["line 2", "`board`"]);
    solve_file("--file", "board\nS,.,.\n")
        .assert_usage_error(&["line 2", "3 cells under a header of 1"]);
    solve_file("--file", "board\n\"1x3\n1x4\n").assert_usage_error(&["line 2", "quote"]);
    solve_file("--file", "position\n1x3\n").assert_usage_error(&["line 1", "`board` column"]);
    solve_file("--file", "\n\n").assert_usage_error(&["no boards"]);
    solve_file("--file", b"PK\x03\x04\0\0").assert_usage_error(&["not a text file"]);
    solve_file("--grid", "S..\n.O\n").assert_usage_error(&["input.txt", "row 2 has 2 cells"]);
    run_sos("solve --file missing.csv").assert_usage_error(&["missing.csv"]);
    run_sos("solve --grid .").assert_usage_error(&["directory"]);
}

#[test]
fn invalid_arguments_name_the_location_and_the_cause() {
    for (arguments, phrases) in [
        ("solve S../.O", ["S../.O", "row 2 has 2 cells"]),
        ("solve S.X", ["'X'", "r1c3"]),
        ("solve 0x5", ["0x5", "at least one row"]),
        ("solve 40x40", ["40x40", "1024"]),
        ("analyze 99999999999999999999x2", ["BOARD", "1024"]),
        ("solve 3x3 --memory 4", ["--memory", "unit"]),
        ("solve 3x3 --time 5", ["--time", "unit"]),
        ("solve 3x3 --nodes 0", ["--nodes", "at least 1"]),
        ("solve 3x3 --threads 0", ["--threads", "1..="]),
        ("solve 3x3 --rules chess", ["--rules", "general"]),
        ("solve 3x3 --players 7", ["--players", "2..=6"]),
        ("solve", ["required", "BOARD"]),
        ("sweep --games 0", ["--games", "at least 1"]),
        ("sweep --rows 6..3", ["--rows", "3..6"]),
        ("sweep --cols 1..99999999999", ["--cols", "1024"]),
        ("sweep --rows 40 --cols 1..40", ["40x26", "1024"]),
        ("sweep --player perfect --players 3", ["perfect", "two players"]),
    ] {
        run_sos(arguments).assert_usage_error(&phrases);
    }
}

#[test]
fn a_grid_that_sos_drew_reads_back() {
    let large = ["S.O.........#"; 11].join("/");
    for board in [POSITION, "S.S..S", &large] {
        let report = run_sos(&format!("solve {board} --nodes 1")).assert_success();
        let (drawing, _) = report.split_once("Value").unwrap();
        for text in [drawing, drawing.split_once('\n').unwrap().1] {
            assert_eq!(get_boards(solve_file("--grid", text)), [board], "{text}");
        }
    }
}

#[test]
fn dividers_are_skipped_or_rejected_as_ambiguous() {
    assert_eq!(get_boards(solve_file("--grid", "S . .\n- - -\n. O .\n- - -\n. . .\n")), [POSITION]);
    solve_file("--grid", "S O S\n- - -\nO S O\n").assert_usage_error(&["input.txt", "divider"]);
}

#[test]
fn node_counts_take_suffixes() {
    assert_eq!(run_sos("solve 1x3 --nodes 10k --format csv").csv_rows()[0]["node_budget"], "10000");
}
