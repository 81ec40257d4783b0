//! An interpreter of LAMMPS's input scripts.
//!
//! All of a script's state is one plain value, a [`Script`], which forks clone and checkpoints store. Each
//! folder has one part of it, and a table of its commands. The parts meet through the script: they call its
//! methods, and use each other's types by the names that are exported here.

mod fixes;
mod forces;
mod language;
mod outputs;
mod printf;
mod runner;
mod table;
mod variables;
mod words;
mod world;

pub(crate) use fixes::*;
pub(crate) use forces::*;
pub(crate) use language::*;
pub(crate) use outputs::*;
pub(crate) use printf::{Format, general, printf};
pub(crate) use runner::*;
use serde::{Deserialize, Serialize};
pub(crate) use table::{Command, Part, Style, Styles};
pub(crate) use variables::*;
pub(crate) use words::{Origin, Value, Words, unquoted};
pub(crate) use world::*;

const PARTS: [Part; 7] =
    [language::PART, variables::PART, world::PART, forces::PART, fixes::PART, outputs::PART, runner::PART];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Script {
    pub control: Control,
    pub variables: Variables,

    pub world: World,

    pub forces: Forces,

    pub fixes: Fixes,
    /// What the fixes keep from step to step, as the latest look found it.
    pub registers: crate::particles::routine::Registers,

    pub computes: Computes,
    pub outputs: Outputs,

    pub clock: Clock,
    pub runs: Runs,
    pub outbox: Outbox,
}
