//! The log, and the lines round the thermo rows of a run, by which other programs find those.

use std::fmt::Write;

use super::look::Look;
use crate::base::error::Result;
use crate::base::units::Units;
use crate::lammps::{Script, Words, general};
use crate::system::Particle;

/// The version whose log this follows. Parsers know a log by its first word.
const FIRST_LINE: &str =
    concat!("LAMMPS (29 Sep 2021) script, run by Mesoscope ", env!("CARGO_PKG_VERSION"), "\n");

impl Script {
    /// On the screen and in the log. The text has its own line ends.
    pub fn say(&mut self, text: &str) {
        self.outbox.show(text);
        self.write_log(text);
    }

    pub fn write_log(&mut self, text: &str) {
        if let Some(name) = &self.outputs.log {
            self.outbox.write(name, text);
        }
    }

    /// The log that a script starts with.
    pub fn set_log(&mut self, name: Option<&str>) -> Result<()> {
        self.open_log(name, false)?;
        self.write_log(FIRST_LINE);
        Ok(())
    }

    pub(super) fn log(&mut self, words: &mut Words) -> Result<()> {
        let name = Some(words.word("the file")?).filter(|name| *name != "none");
        let appends = words.take("append");
        self.open_log(name, appends).map_err(|error| words.error(error))
    }

    fn open_log(&mut self, name: Option<&str>, appends: bool) -> Result<()> {
        if let Some(old) = self.outputs.log.take() {
            self.outbox.close(&old);
        }
        name.map_or(Ok(()), |name| self.outbox.open(name, appends))?;
        self.outputs.log = name.map(String::from);
        Ok(())
    }

    /// It counts the script's own copy of the atoms.
    pub(super) fn memory_line(&self, look: &Look) -> String {
        let size = general((look.totals.count * size_of::<Particle>()) as f64 / f64::from(1 << 20), 4);
        format!("Per MPI rank memory allocation (min/avg/max) = {size} | {size} | {size} Mbytes\n")
    }

    pub(super) fn loop_time(&self, look: &Look) -> String {
        let (steps, seconds) = (self.clock.step.saturating_sub(self.clock.first), look.totals.seconds);
        let (atoms, shown) = (look.totals.count, general(seconds, 6));
        let mut text = format!("Loop time of {shown} on 1 procs for {steps} steps with {atoms} atoms\n\n");
        if steps > 0 && seconds > 0.0 && !self.clock.is_minimizing {
            let rate = steps as f64 / seconds;
            let daily = rate * self.clock.dt * 86_400.0;
            let progress = match nanoseconds(self.world.system.units).map(|unit| daily * unit) {
                Some(daily) => format!("{daily:.3} ns/day, {:.3} hours/ns", 24.0 / daily),
                None => format!("{daily:.3} tau/day"),
            };
            _ = write!(text, "Performance: {progress}, {rate:.3} timesteps/s\n\n");
        }
        text
    }
}

/// In the unit of time.
fn nanoseconds(units: Units) -> Option<f64> {
    match units.name() {
        "lj" => None,
        "real" | "electron" => Some(1e-6),
        "metal" => Some(1e-3),
        "nano" => Some(1.0),
        "micro" => Some(1e3),
        _ => Some(1e9),
    }
}
