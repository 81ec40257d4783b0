//! What outputs do at the start of a run, on its steps and at its end.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::look::{Atoms, Look, Moment, Totals};
use crate::base::error::Result;
use crate::lammps::Script;

impl Script {
    /// Between runs: the present atoms, with the energies and forces that the last run ended on.
    pub fn look(&self) -> Look {
        let (system, ended) = (Arc::new(self.world.system.clone()), self.outputs.ended.clone());
        let has_forces = ended.is_some();
        let (totals, forces) = ended.unwrap_or_default();
        let atoms = Atoms::new(system.clone(), forces, self.world.boundary.periodic());
        let flux = atoms.flux().map(|term| term * system.units.mvv2e());
        let mut look = Look::new(Totals { cell: system.cell(), count: atoms.count(), flux, ..totals });
        look.has_forces = has_forces;
        look.is_in_run = false;
        look.supply(atoms);
        look
    }

    /// Checks what the outputs refer to, and opens their files.
    pub fn begin_outputs(&mut self) -> Result<()> {
        self.check_thermo()?;
        self.outputs.dumps.iter().try_for_each(|dump| dump.check(self))?;
        self.fixes.recorders().try_for_each(|recorder| recorder.check(self))?;
        self.notice_late_samples();
        self.computes.adopt(&self.world.system);
        self.outputs.dumps.iter_mut().try_for_each(|dump| dump.open(&mut self.outbox))?;
        let files: BTreeSet<_> = self.fixes.recorders().filter_map(|recorder| recorder.file()).collect();
        for name in self.outputs.recorded.difference(&files) {
            self.outbox.close(name);
        }
        self.outputs.recorded = files;
        self.outputs.planned_end = self.clock.last;
        self.outputs.served = 0;
        Ok(())
    }

    /// The next step of the run at which an output is due.
    pub fn next_output(&self) -> u64 {
        let step = self.clock.step;
        let recorders = self.fixes.recorders().filter(|_| !self.clock.is_minimizing);
        let dumps = self.outputs.dumps.iter().map(|dump| dump.after(step));
        let others = recorders.map(|recorder| recorder.after(step)).chain(dumps);
        others.fold(self.outputs.thermo_every.after(step), u64::min)
    }

    /// Each output may read what an earlier one has just recorded. If one wants the atoms, this is called
    /// again and goes on with that.
    pub fn serve_outputs(&mut self, look: &Look, moment: Moment) -> Result<()> {
        let recorders = if self.clock.is_minimizing { 0 } else { self.fixes.recorders().count() };
        let dumps = self.outputs.dumps.len();
        for turn in std::mem::take(&mut self.outputs.served)..recorders + dumps + 2 {
            let outcome = match turn.checked_sub(1) {
                None if moment == Moment::First => self.latch_computes(look),
                None => Ok(()),
                Some(at) if at < recorders => self.serve_recorder(at, look, moment),
                Some(at) if at < recorders + dumps => self.serve_dump(at - recorders, look, moment),
                Some(_) => self.serve_thermo(look, moment),
            };
            if outcome.is_err() && look.wants_atoms() {
                self.outputs.served = turn;
            }
            outcome?;
        }
        Ok(())
    }

    fn serve_thermo(&mut self, look: &Look, moment: Moment) -> Result<()> {
        let (step, is_first) = (self.clock.step, moment == Moment::First);
        if moment == Moment::Step && !self.outputs.thermo_every.is_due(step, false) {
            return Ok(());
        }
        let text = self.thermo_text(look, &self.thermo_row(look)?)?;
        self.outputs.thermo_every = self.outputs.thermo_every.renewed(self, look, is_first)?;
        self.outputs.latest_row = (step, self.thermo_keyword("cpu", look)?);
        let heading = if is_first { self.memory_line(look) + &self.thermo_heading() } else { String::new() };
        self.say(&(heading + &text));
        Ok(())
    }

    /// The look has its atoms.
    pub fn end_outputs(&mut self, look: &Look) -> Result<()> {
        self.remember(look)?;
        self.say(&(self.thermo_footing().to_owned() + &self.loop_time(look)));
        Ok(())
    }

    /// Keeps its energies and forces for the commands that follow.
    pub fn remember(&mut self, look: &Look) -> Result<()> {
        self.outputs.ended = Some((look.totals.clone(), look.atoms()?.forces.clone()));
        Ok(())
    }
}
