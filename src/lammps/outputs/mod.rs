//! Computes, thermo, the log, dumps, and the fixes that only record.

mod attributes;
mod computes;
mod dump;
mod formats;
mod inputs;
mod keywords;
mod log;
mod look;
mod recorders;
mod schedule;
mod serving;
mod thermo;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use computes::{Computes, Linking, Restated};
use glam::DVec3;
pub(crate) use inputs::AtomValues;
pub(crate) use keywords::is_thermo_keyword;
pub(crate) use look::{Array, Atoms, Look, Moment, Provider, Shape, Totals, Values};
pub(crate) use recorders::{RECORDERS, Recorder};
use serde::{Deserialize, Serialize};

use super::{Command, Part, Script, Style, Styles};

pub(super) const PART: Part = Part {
    title: "Outputs",
    commands: &[
        Command::new("thermo", "a number or a variable", Script::thermo),
        Command::new("thermo_style", "one, multi, yaml, custom", Script::thermo_style),
        Command::new(
            "thermo_modify",
            "lost, lost/bond, warn, norm, flush, line, colname, format, temp, press, every",
            Script::thermo_modify,
        ),
        Command::new("log", "append", Script::log),
        Command::new("compute", "", Script::compute),
        Command::new("compute_modify", "extra/dof, dynamic/dof, temp", Script::compute_modify),
        Command::new("uncompute", "", Script::uncompute),
        Command::new("dump", "", Script::dump),
        Command::new("dump_modify", dump::KEYWORDS, Script::dump_modify),
        Command::new("undump", "", Script::undump),
        Command::new("write_dump", "modify", Script::write_dump),
    ],
    styles: &[
        Styles { command: "compute", after: 2, rows: || Style::rows(computes::COMPUTES) },
        Styles { command: "fix", after: 2, rows: || Style::rows(RECORDERS) },
        Styles { command: "dump", after: 2, rows: || Style::rows(dump::DUMPS) },
    ],
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Outputs {
    /// The name of its file.
    pub log: Option<String>,
    thermo: thermo::Thermo,
    thermo_every: schedule::Every,
    /// The step of the latest thermo row, and the seconds that its run had taken.
    latest_row: (u64, f64),
    dumps: Vec<dump::Dump>,
    /// The files of the recorders of the latest run.
    recorded: BTreeSet<String>,
    /// The step at which the run was to end when it began.
    planned_end: u64,
    /// What the latest run ended on, with the forces.
    ended: Option<(Totals, Arc<[DVec3]>)>,
    /// How many outputs had been served when one wanted the atoms.
    served: usize,
}

impl Outputs {
    /// What `clear` leaves.
    pub fn cleared(self) -> Self {
        Self { log: self.log, ..Self::default() }
    }

    pub fn ignores_lost_atoms(&self) -> bool {
        self.thermo.ignores_lost_atoms
    }

    /// The IDs of thermo's temperature and pressure.
    pub fn thermo_computes(&self) -> [&str; 2] {
        [&self.thermo.temperature, &self.thermo.pressure]
    }
}
