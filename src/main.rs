//! The `mesoscope` program.

fn main() -> std::process::ExitCode {
    mesoscope::run_command_line()
}
