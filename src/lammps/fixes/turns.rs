//! What the fixes do on the host: at the start of a run, and at steps of their own within it.

use super::act::{Act, Fix, Intervention, Role};
use super::barostat::COMPONENTS;
use super::reneighbor::is_lost;
use super::styles::{Idle, Kind};
use super::watchers::after;
use crate::base::error::Result;
use crate::lammps::{Look, Script, Side, Value};

impl Script {
    /// Once for each run, when its clock is set.
    pub fn begin_fixes(&mut self) -> Result<()> {
        self.check_box_changes()?;
        self.notice_double_integration();
        self.registers.insert("step".into(), self.clock.step as f64);
        let (world, exchanges) = (&self.world, self.fixes.with_roles(&[Role::Exchange]).next().is_some());
        let groups = world.groups().filter(|_| exchanges || self.drops_lost_atoms());
        self.fixes.first_counts = groups.map(|(_, group)| (group, group.count(&world.system))).collect();
        self.fixes.served = Default::default();
        if self.clock.is_minimizing {
            self.keep_resting_values();
        }
        for at in 0..self.fixes.all.len() {
            self.take_turn(at, |act, script, fix| act.begin(script, fix))?;
        }
        // So that a variable or a region that is missing is known before the engine is.
        self.on_host(&self.look(), |trace| self.trace_step(trace).map(|()| Vec::new())).map(drop)
    }

    /// Outputs still show the values of a thermostat and its like, which a minimisation does not work out.
    fn keep_resting_values(&mut self) {
        let look = self.look();
        for (fix, kind) in &self.fixes.all {
            for name in fix.readings(&kind.act().shape()) {
                self.registers.extend(look.reading(&name).map(|value| (fix.register(&name), value)));
            }
        }
    }

    fn take_turn<T>(
        &mut self,
        at: usize,
        turn: impl FnOnce(&mut dyn Act, &mut Self, &Fix) -> Result<T>,
    ) -> Result<T> {
        let (fix, place) = &mut self.fixes.all[at];
        let (fix, mut kind) = (fix.clone(), std::mem::replace(place, Kind::Idle(Idle::Nothing)));
        let outcome = turn(kind.act_mut(), self, &fix);
        self.fixes.all[at].1 = kind;
        outcome.map_err(|error| fix.origin.locate(error))
    }

    fn check_box_changes(&self) -> Result<()> {
        if let Some((second, _)) = self.fixes.deforms().nth(1) {
            return Err(second.origin.error("there can be only one `fix deform`"));
        }
        for (part, name) in COMPONENTS.iter().enumerate() {
            let deforms = self.fixes.deforms().filter(|(_, own)| own.changes(part)).map(|(fix, _)| fix);
            let barostats = self.fixes.barostats().filter(|(_, own)| own.targets[part].is_some());
            if let [first, second, ..] = deforms.chain(barostats.map(|(fix, _)| fix)).collect::<Vec<_>>()[..]
            {
                return Err(second
                    .origin
                    .error(format!("the fix `{}` changes `{name}` of the box too", first.id)));
            }
        }
        Ok(())
    }

    fn notice_double_integration(&mut self) {
        let mut counts = vec![0; self.world.system.particles.len()];
        for fix in self.fixes.with_roles(&[Role::Integrator, Role::Ensemble]) {
            counts
                .iter_mut()
                .zip(self.world.members(fix.group))
                .for_each(|(count, is)| *count += u32::from(is));
        }
        if !self.clock.is_minimizing && counts.iter().any(|count| *count > 1) {
            self.control
                .notice("two fixes move some of the atoms, and both act, as in LAMMPS; `unfix` one of them");
        }
    }

    /// The IDs of the fixes whose values go into a step, through variables.
    pub(super) fn fixes_read_in_steps(&self) -> Vec<String> {
        let acting = self.fixes.all.iter().filter(|(_, kind)| kind.act().role() != Role::Bystander);
        let names = acting.flat_map(|(fix, _)| &fix.words).filter_map(|word| word.strip_prefix("v_"));
        names.flat_map(|name| self.fixes_read_by(&Value::Variable(name.into()))).collect()
    }

    /// The first step after `step` whose forces may feel a new value of a fix such as `ave/time`.
    fn next_renewal(&self, step: u64) -> u64 {
        let next = |id: &String| match self.fixes.get(id) {
            Some((_, Kind::Recorder(recorder))) => Some(after(step, recorder.period().max(1), 1)),
            Some((_, Kind::Store(store))) if store.every > 0 => Some(after(step, store.every, 1)),
            _ => None,
        };
        self.fixes_read_in_steps().iter().filter_map(next).min().unwrap_or(u64::MAX)
    }

    /// Whether an atom that leaves through a fixed side is gone, and no error.
    pub(super) fn drops_lost_atoms(&self) -> bool {
        self.outputs.ignores_lost_atoms() && self.world.boundary.sides.as_flattened().contains(&Side::Fixed)
    }

    /// Lost atoms are removed before any output can see them, and every so often besides.
    fn next_sweep(&self) -> u64 {
        const EVERY: u64 = 100;
        match self.drops_lost_atoms() {
            true => after(self.clock.step, EVERY, 0).min(self.next_output()).min(self.clock.last),
            false => u64::MAX,
        }
    }

    /// Returns whether there were any.
    fn remove_lost_atoms(&mut self, look: &Look) -> Result<bool> {
        if !look.is_in_run || look.reading("lost atoms").is_none_or(|count| count == 0.0) {
            return Ok(false);
        }
        let lost = self.on_host(look, |trace| Ok(vec![is_lost(self, trace, 0.0).number()]))?;
        let ids = look.atoms()?.system.particles.iter().map(|atom| atom.id).enumerate();
        let gone: Vec<u64> = ids.filter(|(index, _)| lost[0].at(*index) > 0.0).map(|(_, id)| id).collect();
        self.take_atoms(look)?;
        let marks: Vec<_> =
            self.world.system.particles.iter().map(|atom| gone.binary_search(&atom.id).is_ok()).collect();
        self.world.remove(&marks);
        Ok(true)
    }

    /// The next step at which a fix acts on the host.
    pub fn next_intervention(&self) -> u64 {
        let blind = self.fixes.all.iter().map(|(_, kind)| kind.act()).filter(|act| !act.needs_look());
        blind.map(|act| act.next_intervention(self)).fold(self.next_intervention_with_look(), u64::min)
    }

    pub fn next_intervention_with_look(&self) -> u64 {
        let seeing = self.fixes.all.iter().map(|(_, kind)| kind.act()).filter(|act| act.needs_look());
        let own = seeing.map(|act| act.next_intervention(self));
        own.fold(
            self.next_renewal(self.clock.step).min(self.next_regrouping()).min(self.next_sweep()),
            u64::min,
        )
    }

    /// If it fails for want of the atoms, the next call goes on with the fix that wanted them.
    pub fn intervene(&mut self, look: &Look) -> Result<Intervention> {
        let (first, mut all) = std::mem::take(&mut self.fixes.served);
        if first == 0 {
            all.system |= self.regroup(look)? | self.remove_lost_atoms(look)?;
        }
        for at in first..self.fixes.all.len() {
            let own = self.take_turn(at, |act, script, fix| act.intervene(script, fix, look));
            if own.is_err() && look.wants_atoms() {
                self.fixes.served = (at, all);
            }
            all = all.and(own?);
        }
        all.routine |= self.next_renewal(self.clock.step.saturating_sub(1)) == self.clock.step;
        Ok(all)
    }
}
