//! The `sos` program.

fn main() -> std::process::ExitCode {
    sos_solver::cli::main()
}
