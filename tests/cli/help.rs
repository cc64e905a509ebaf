//! Help pages and shell completions.

use crate::support::run_sos;

#[test]
fn every_help_page_has_examples() {
    let help = run_sos("--help").assert_success();
    let list = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = list
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .filter(|command| *command != "help")
        .collect();
    assert!(commands.contains(&"completions"));
    for command in commands {
        let page = run_sos(&format!("{command} --help")).assert_success();
        let (_, examples) = page.split_once("Examples:").unwrap_or_default();
        assert!(examples.contains(&format!("sos {command}")), "{page}");
    }
}

#[test]
fn completions_list_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(run_sos(&format!("completions {shell}")).assert_success().contains("completions"));
    }
    run_sos("completions tcsh").assert_usage_error(&["tcsh", "bash"]);
}
