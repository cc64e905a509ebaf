//! Tables for `\input` in a document that loads `booktabs`, sized for the plain `article` class.

use unicode_normalization::UnicodeNormalization;

use crate::report::table::{Certainty, Entry, Line, Table};

pub const SIGNATURE: &str = "% SOS tables. They need \\usepackage{booktabs}.\n";

const MAX_WIDTH: usize = 82;

/// The maximum number of lines in a float, which cannot break across pages.
const MAX_FLOAT_LINES: usize = 40;

/// The height of the header and the rules of a `tabular`, in lines.
const TABULAR_OVERHEAD_LINES: usize = 3;

pub fn render_document(tables: &[Table]) -> String {
    SIGNATURE.to_owned() + &tables.iter().map(render_floats).collect::<String>()
}

fn render_floats(table: &Table) -> String {
    let (mut bodies, mut line_count) = (vec![String::new()], 0);
    for page in table.paginate(MAX_WIDTH) {
        let lines_per_row = page.rows.iter().map(Vec::len).max().unwrap_or(1);
        for rows in page.rows.chunks((MAX_FLOAT_LINES - TABULAR_OVERHEAD_LINES) / lines_per_row) {
            let lines = rows.concat();
            line_count += lines.len() + TABULAR_OVERHEAD_LINES;
            if line_count > MAX_FLOAT_LINES {
                bodies.push(String::new());
                line_count = lines.len() + TABULAR_OVERHEAD_LINES;
            }
            let body = bodies.last_mut().expect("there is a first body");
            *body += &render_tabular(table.corner, &page.header, &lines);
        }
    }
    let (title, legend) = (escape(&table.title), escape(&table.legend.join(" ")));
    let caption: String = table.caption.iter().map(|text| format!(" {}", escape(text))).collect();
    let render_float = |(index, body): (usize, &String)| {
        let (title_suffix, label_suffix, legend) = match index {
            0 => ("", String::new(), format!("{{\\raggedright {legend}\\par}}\n")),
            _ => (" (continued)", format!("-part-{}", index + 1), String::new()),
        };
        format!(
            "\n\\begin{{table}}[htbp]\n\\caption{{{title}{title_suffix}.{caption}}}\n\
             \\label{{tab:{}{label_suffix}}}\n\
             \\medskip\\centering\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}\n\
             {body}{legend}\\end{{table}}\n",
            table.id
        )
    };
    bodies.iter().enumerate().map(render_float).collect()
}

fn render_tabular(corner: &str, header: &[&str], lines: &[Line]) -> String {
    let alignments = "r".repeat(header.len() + 1);
    let header = join_cells(corner, header.iter().map(|label| escape(label)));
    let render_line = |(label, entries): &Line| {
        join_cells(
            label,
            entries.iter().map(|it| it.as_ref().map(render_entry).unwrap_or_default()),
        )
    };
    let lines: String = lines.iter().map(render_line).collect();
    format!(
        "\\begin{{tabular}}{{{alignments}}}\n\\toprule\n{header}\\midrule\n{lines}\\bottomrule\n\
         \\end{{tabular}}\\par\\medskip\n"
    )
}

fn join_cells(label: &str, cells: impl Iterator<Item = String>) -> String {
    format!("{} & {} \\\\\n", escape(label), cells.collect::<Vec<_>>().join(" & "))
}

fn render_entry(Entry { text, certainty, mark, .. }: &Entry) -> String {
    let number = text.replace('±', r"{\pm}").replace('%', r"\%");
    let mark = if mark.is_empty() { String::new() } else { format!("^{{{mark}}}") };
    match certainty {
        Certainty::Proven => format!("$\\mathbf{{{number}}}{mark}$"),
        Certainty::Bounded | Certainty::Estimated => format!("${number}{mark}$"),
    }
}

/// Converts `text` to ASCII that pdfLaTeX accepts with its default font encoding.
fn escape(text: &str) -> String {
    let escape_with_accents = |character: char| {
        let mut parts = std::iter::once(character).nfd();
        let base = parts.next().and_then(escape_character);
        let add_accent = |base, mark| Some(format!("\\{}{{{base}}}", get_accent_command(mark)?));
        // pdfLaTeX stops at a character that its fonts lack, so those are shown as code points.
        (base.and_then(|base| parts.try_fold(base, add_accent)))
            .unwrap_or_else(|| format!("(U+{:04X})", u32::from(character)))
    };
    text.nfc().map(escape_with_accents).collect()
}

fn escape_character(character: char) -> Option<String> {
    let command = match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => return Some(format!("\\{character}")),
        '<' | '>' | '|' => return Some(format!("${character}$")),
        '\\' => r"\textbackslash{}",
        '~' => r"$\sim$",
        '^' => r"\textasciicircum{}",
        '"' => r"\texttt{\char34}",
        ' '..='~' => return Some(character.to_string()),
        '±' => r"$\pm$",
        '×' => r"$\times$",
        '–' => "--",
        '—' => "---",
        '‘' => "`",
        '’' => "'",
        '“' => "``",
        '”' => "''",
        'ß' => r"\ss{}",
        'æ' => r"\ae{}",
        'Æ' => r"\AE{}",
        'œ' => r"\oe{}",
        'Œ' => r"\OE{}",
        'ø' => r"\o{}",
        'Ø' => r"\O{}",
        'ł' => r"\l{}",
        'Ł' => r"\L{}",
        'ı' => r"\i{}",
        _ => return None,
    };
    Some(command.to_owned())
}

/// The name of the LaTeX accent command for a Unicode combining mark.
const fn get_accent_command(mark: char) -> Option<char> {
    Some(match mark {
        '\u{300}' => '`',
        '\u{301}' => '\'',
        '\u{302}' => '^',
        '\u{303}' => '~',
        '\u{304}' => '=',
        '\u{306}' => 'u',
        '\u{307}' => '.',
        '\u{308}' => '"',
        '\u{30a}' => 'r',
        '\u{30b}' => 'H',
        '\u{30c}' => 'v',
        '\u{323}' => 'd',
        '\u{327}' => 'c',
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn accented_letters_become_accent_commands() {
        assert_eq!(escape("Zoë Zoe\u{308} Łøç"), r#"Zo\"{e} Zo\"{e} \L{}\o{}\c{c}"#);
        assert_eq!(escape("中"), "(U+4E2D)");
    }
}
