//! `mesoscope [SCENE]`: the window.

use std::path::PathBuf;

use super::flags::{ComputeFlags, SceneFlags};
use crate::base::error::Result;

#[derive(clap::Args)]
#[group(id = "window")]
pub(super) struct Arguments {
    /// A built-in name, a TOML scene, a checkpoint or another program's file to open in the window [default: the gallery]
    scene: Option<PathBuf>,
    #[command(flatten)]
    compute: ComputeFlags,
    #[command(flatten)]
    changes: SceneFlags,
}

#[cfg(feature = "gui")]
pub(super) fn open(arguments: &Arguments) -> Result<()> {
    use super::interrupt;
    use crate::engine::live::{RecoveryFolder, Start};

    let scene = arguments.changes.load(arguments.scene.as_deref().unwrap_or("melt".as_ref()))?;
    let compute = arguments.compute.select_for(&scene)?;
    let start = Start {
        recovery: RecoveryFolder::of_user(),
        ..Start::new(scene, compute, arguments.compute.precision)?
    };
    interrupt::catch(crate::cli::note)?;
    if let Some(program) = crate::base::platform::process::PROGRAM.get() {
        (program.keep_trimming)();
    }
    crate::app::open_window(start, arguments.scene.is_none(), interrupt::wait)?;
    match interrupt::has_come() {
        true => Err(crate::base::error::Error::interruption("the window was closed by a signal")),
        false => Ok(()),
    }
}

#[cfg(not(feature = "gui"))]
pub(super) fn open(_: &Arguments) -> Result<()> {
    Err(not_built())
}

#[cfg(not(feature = "gui"))]
pub(super) fn not_built() -> crate::base::error::Error {
    crate::base::error::Error::input(
        "this build has no window and cannot render, since it lacks the feature `gui`; use \
         `mesoscope run`, or build with `cargo build --release`",
    )
}
