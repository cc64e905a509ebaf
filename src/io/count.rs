//! Counts of nodes, games and positions as text.

/// Parses a positive integer such as `10000`, `10_000`, `1e4` or `10k`. The suffixes `k`, `m` and
/// `g` multiply by 10³, 10⁶ and 10⁹. `1.000` is rejected, because it could be one or a thousand.
pub(crate) fn parse_count(text: &str) -> Option<u64> {
    let text = text.trim().replace('_', "").to_lowercase();
    let parse_scientific = || {
        let text = text.replace('k', "e3").replace('m', "e6").replace('g', "e9");
        let number = text.parse::<f64>().ok().filter(|_| text.contains('e'))?;
        (number.fract() == 0.0 && number < u64::MAX as f64).then_some(number as u64)
    };
    text.parse().ok().or_else(parse_scientific).filter(|&count| count > 0)
}

/// Formats `count` with thousands separators, as in `12,500`.
pub(crate) fn format_count(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", format_count(count / 1000), count % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_count_accepts_suffixes_and_exponents() {
        for text in ["1500000", " 1_500_000", "1.5e6", "1500k", "1.5M", "0.0015g"] {
            assert_eq!(parse_count(text), Some(1_500_000), "{text}");
        }
        assert_eq!(parse_count(&u64::MAX.to_string()), Some(u64::MAX));
        for text in ["", "0", "-5", "-5k", "1.5", "1.000", "1,000", "k", "1kk", "nan", "1e30"] {
            assert_eq!(parse_count(text), None, "{text}");
        }
    }

    #[test]
    fn format_count_groups_thousands() {
        let expected = ["0", "999", "1,000", "12,005,000"];
        assert_eq!([0, 999, 1000, 12_005_000].map(format_count), expected);
    }
}
