//! The command line: one file per subcommand.

mod bench;
mod flags;
mod info;
mod run;

use std::io::Write as _;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::Result;

/// Watch and steer simulations of particles and nematic liquid crystals.
#[derive(Parser)]
#[command(name = "mesoscope", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Run a scene without a window
    Run(run::Arguments),
    /// Measure speed, beside the copy bandwidth of the same device
    Bench(bench::Arguments),
    /// List devices, backends, kernels and scenes, and say what is missing
    Info(info::Arguments),
}

/// Runs the `mesoscope` program on this process's arguments.
#[doc(hidden)]
pub fn run_command_line() -> ExitCode {
    match perform(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(if error.is_bad_input() { 2 } else { 1 })
        }
    }
}

fn perform(arguments: Arguments) -> Result<()> {
    match arguments.task {
        Task::Run(arguments) => run::run(&arguments),
        Task::Bench(arguments) => bench::bench(&arguments),
        Task::Info(arguments) => info::info(&arguments),
    }
}

/// Prints a line to standard output. A reader that has gone, such as `head`, is no error.
fn print(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{line}");
}
