//! The command line: one file per subcommand.

mod bench;
mod completions;
mod flags;
mod info;
mod lammps;
#[cfg(feature = "gui")]
mod render;
mod run;
mod sweep;
mod terminal;
mod window;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::base::error::{Error, Result};
use crate::base::platform::interrupt;
use crate::ranks;
use terminal::{note, print, remark};

/// Watch and steer simulations of particles and nematic liquid crystals.
#[derive(Parser)]
#[group(skip)]
#[command(name = "mesoscope", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    task: Option<Task>,
    #[command(flatten)]
    window: window::Arguments,
}

#[derive(Subcommand)]
enum Task {
    /// Run a scene without a window
    Run(run::Arguments),
    /// Run a scene without a window, and draw its final state
    #[cfg(feature = "gui")]
    Render(render::Arguments),
    /// Not in this build, which lacks the feature `gui`
    #[cfg(not(feature = "gui"))]
    Render {
        #[arg(hide = true, allow_hyphen_values = true)]
        ignored: Vec<String>,
    },
    /// Step a scene key through values, and average the readings at each
    Sweep(sweep::Arguments),
    /// Measure speed, beside the copy bandwidth of the same device
    Bench(bench::Arguments),
    /// List devices, backends, kernels and scenes, and say what is missing
    Info(info::Arguments),
    /// Print a script that has a shell complete subcommands, flags and scenes
    Completions(completions::Arguments),
}

/// Runs the `mesoscope` program on this process's arguments.
#[doc(hidden)]
pub fn run_command_line() -> ExitCode {
    #[cfg(feature = "gui")]
    // SAFETY: the program has only just begun, and has one thread.
    unsafe {
        crate::render::silence_mesa();
    }
    ranks::host(|| match Arguments::try_parse_from(lammps::translated(std::env::args_os())?) {
        Ok(arguments) => perform(arguments).and_then(|()| terminal::require_printed()),
        Err(help) if ranks::count() == 1 && !help.use_stderr() => {
            terminal::printed(help.print());
            terminal::require_printed()
        }
        Err(usage) if ranks::count() == 1 => usage.exit(),
        Err(usage) => Err(Error::input(usage.to_string().trim_start_matches("error: ").trim_end())),
    })
}

fn perform(arguments: Arguments) -> Result<()> {
    if ranks::count() > 1 && !matches!(arguments.task, Some(Task::Run(_))) {
        return Err(Error::input(
            "only `mesoscope run` works on several MPI ranks; start this without mpirun",
        ));
    }
    let Some(task) = arguments.task else { return window::open(&arguments.window) };
    match task {
        #[cfg(feature = "gui")]
        Task::Render(arguments) => render::render(&arguments),
        #[cfg(not(feature = "gui"))]
        Task::Render { .. } => Err(window::not_built()),
        Task::Run(arguments) => run::run(&arguments),
        Task::Sweep(arguments) => sweep::sweep(&arguments),
        Task::Bench(arguments) => bench::bench(&arguments),
        Task::Info(arguments) => info::info(&arguments),
        Task::Completions(arguments) => {
            completions::print(&arguments);
            Ok(())
        }
    }
}
