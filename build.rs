//! Embeds the files `books/*.book.gz` in the library, as an array of names and contents.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=books");
    let mut names = Vec::new();
    for entry in fs::read_dir("books")? {
        let file_name = entry?.file_name();
        names.extend(file_name.to_string_lossy().strip_suffix(".book.gz").map(str::to_owned));
    }
    names.sort();
    let format_element = |name| {
        let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/books/{name}.book.gz")"#);
        format!("({name:?}, include_bytes!({path})),\n")
    };
    let elements: String = names.iter().map(format_element).collect();
    let output_directory = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&output_directory).join("books.rs"), format!("&[\n{elements}]\n"))
}
