//! Runs: a script as a model.

mod clock;
mod model;
mod orders;
mod outbox;
mod rerun;
mod restart;

pub(crate) use clock::{Clock, LAST_STEP};
pub(crate) use model::{ScriptModel, is_stored_in, resume, start};
pub(crate) use orders::Runs;
pub(crate) use outbox::{DEFAULT_LOG, Delivery, Destination, Outbox, Place};

use super::{Command, Part, Script};

pub(super) const PART: Part = Part { title: "Runs", commands: COMMANDS, styles: &[] };

const COMMANDS: &[Command] = &[
    Command::new("run", "`upto`, `start`, `stop`, `pre`, `post`, `every`", Script::run),
    Command::new("run_style", "`verlet`", |_, words| words.choice("the style", &["verlet"]).map(drop)),
    Command::new("timestep", "", Script::timestep),
    Command::new("reset_timestep", "`time`", Script::reset_timestep),
    Command::new("minimize", "", Script::minimize),
    Command::long(
        "rerun",
        "`first`, `last`, `every`, `skip`, `start`, `stop`, `post`, `dump`",
        |script, words| Box::pin(script.rerun(words)),
    ),
    Command::new("restart", "one file or two; a number or a variable", Script::restart),
    Command::new("write_restart", "", Script::write_restart),
    Command::long("read_restart", "ours, and any checkpoint of particles", |script, words| {
        Box::pin(script.read_restart(words, async |path| Box::pin(model::read_run(path)).await))
    }),
];
