//! The fixes of a script: `fix`, `unfix` and `fix_modify`, and what others may ask of them.

use serde::{Deserialize, Serialize};

use super::act::{Fix, Intervention, Role};
use super::barostat::{Barostat, BoxRelax};
use super::deform::{Deform, Remap};
use super::minimize::Minimizer;
use super::styles::{Kind, STYLES};
use crate::base::error::{Error, Result};
use crate::formats::text::shortened;
use crate::lammps::{Group, Look, RECORDERS, Recorder, Script, Shake, Shape, Values, Words};
use crate::laws::dynamics::sums::Symmetric;

/// All of them are written out in one step.
const MOST_FIXES: usize = 256;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Fixes {
    pub(super) minimizer: Minimizer,
    /// In the order in which they act.
    pub(super) all: Vec<(Fix, Kind)>,
    /// Whether `fix halt` has ended all runs.
    pub has_timed_out: bool,
    /// The size of each group at the start of a run in which atoms come or go.
    pub(super) first_counts: Vec<(Group, usize)>,
    /// How many have had their turn on the host at this step, and what they have changed.
    pub(super) served: (usize, Intervention),
}

impl Fixes {
    pub fn iter(&self) -> impl Iterator<Item = &Fix> + Clone {
        self.all.iter().map(|(fix, _)| fix)
    }

    fn index(&self, id: &str) -> Option<usize> {
        self.iter().position(|fix| fix.id == id)
    }

    pub(super) fn get(&self, id: &str) -> Option<&(Fix, Kind)> {
        self.all.get(self.index(id)?)
    }

    fn named(&self, words: &mut Words) -> Result<usize> {
        let id = words.word("the ID")?;
        self.index(id).ok_or_else(|| words.error(format!("there is no fix `{}`", shortened(id))))
    }

    pub(super) fn with_roles(&self, roles: &[Role]) -> impl Iterator<Item = &Fix> {
        self.all.iter().filter(|(_, kind)| roles.contains(&kind.act().role())).map(|(fix, _)| fix)
    }

    pub fn recorders(&self) -> impl Iterator<Item = &Recorder> {
        self.all.iter().filter_map(|(_, kind)| if let Kind::Recorder(own) = kind { Some(own) } else { None })
    }

    pub fn recorders_mut(&mut self) -> impl Iterator<Item = &mut Recorder> {
        self.all
            .iter_mut()
            .filter_map(|(_, kind)| if let Kind::Recorder(own) = kind { Some(own) } else { None })
    }

    pub(super) fn is_recorder(&self, id: &str) -> bool {
        matches!(self.get(id), Some((_, Kind::Recorder(_))))
    }

    pub fn uses_group(&self, group: Group) -> bool {
        self.iter().any(|fix| fix.group == group)
    }

    pub fn moves_atoms(&self) -> bool {
        self.integrators().next().is_some()
    }

    pub fn integrators(&self) -> impl Iterator<Item = &Fix> {
        self.with_roles(&[Role::Integrator, Role::Ensemble])
    }

    /// All that do anything within a step.
    pub fn acting(&self) -> impl Iterator<Item = &Fix> {
        self.all.iter().filter(|(_, kind)| kind.act().role() != Role::Bystander).map(|(fix, _)| fix)
    }

    /// The integrators and the thermostats.
    pub fn dynamics(&self) -> impl Iterator<Item = &Fix> {
        self.with_roles(&[Role::Integrator, Role::Ensemble, Role::Thermostat])
    }

    pub fn changes_box(&self) -> bool {
        self.deforms().next().is_some() || self.barostats().next().is_some() || self.box_relax().is_some()
    }

    pub fn box_relax(&self) -> Option<(&Fix, &BoxRelax)> {
        self.all
            .iter()
            .find_map(|(fix, kind)| if let Kind::BoxRelax(own) = kind { Some((fix, own)) } else { None })
    }

    pub fn shake(&self) -> Option<&Shake> {
        self.all.iter().find_map(|(_, kind)| if let Kind::Shake(own) = kind { Some(own) } else { None })
    }

    pub(super) fn deforms(&self) -> impl Iterator<Item = (&Fix, &Deform)> {
        self.all
            .iter()
            .filter_map(|(fix, kind)| if let Kind::Deform(own) = kind { Some((fix, own)) } else { None })
    }

    /// Those of dynamics.
    pub(super) fn barostats(&self) -> impl Iterator<Item = (&Fix, &Barostat)> {
        self.all.iter().filter_map(|(fix, kind)| match kind {
            Kind::NoseHoover(own) => Some((fix, own.barostat.as_ref()?)),
            Kind::Berendsen(own) => Some((fix, &own.barostat)),
            _ => None,
        })
    }

    pub(super) fn remaps_velocities(&self) -> bool {
        self.deforms().any(|(_, deform)| deform.remap == Remap::Velocities)
    }
}

impl Script {
    pub(super) fn fix(&mut self, words: &mut Words) -> Result<()> {
        self.world.require_box(words)?;
        let all = words.remaining().iter().map(|word| word.to_string()).collect();
        let (id, group_name) = (words.id("the ID")?, words.peek().unwrap_or_default());
        let group = self.world.group(words)?;
        let known = STYLES.iter().map(|style| style.name).chain(RECORDERS.iter().map(|style| style.name));
        let (recorder, style) = (words.clone().style(RECORDERS), words.clone().style(STYLES));
        let name = words.word("the style")?;
        let name = recorder
            .as_ref()
            .map(|own| own.name)
            .or(style.as_ref().map(|own| own.name))
            .map_err(|_| words.unknown_style(name, known))?;
        let at = self.fixes.index(id);
        let why = format_args!("there can be up to {MOST_FIXES} fixes");
        words.require(at.is_some() || self.fixes.all.len() < MOST_FIXES, why)?;

        let (mut fix, computes) = (Fix::new(id, group, name, all, words.origin()), self.computes.clone());
        let old = at.map(|at| self.fixes.all[at].0.clone());
        old.iter().flat_map(|old| &old.own_computes).for_each(|id| self.computes.remove(id));
        let kind = match recorder {
            Ok(recorder) => (recorder.read)(self, words, id, group_name).map(Kind::Recorder),
            Err(_) => (style?.read)(self, words, &mut fix),
        };
        let kind = match kind.and_then(|kind| words.end().map(|()| kind)) {
            Ok(kind) => kind,
            Err(error) => {
                self.computes = computes;
                return Err(error);
            }
        };
        match old {
            // In the middle of a run it is the same fix, with new numbers.
            Some(old) if self.clock.is_running && old.style == fix.style && old.group == group => {
                fix = Fix { words: fix.words, origin: fix.origin, ..old };
                self.computes = computes;
            }
            Some(old) => self.forget_registers(&old),
            None => {}
        }
        match at {
            Some(at) => self.fixes.all[at] = (fix, kind),
            None => self.fixes.all.push((fix, kind)),
        }
        Ok(())
    }

    fn forget_registers(&mut self, fix: &Fix) {
        let prefix = fix.register("");
        self.registers.retain(|name, _| !name.starts_with(&prefix));
    }

    pub(super) fn unfix(&mut self, words: &mut Words) -> Result<()> {
        let (fix, _) = self.fixes.all.remove(self.fixes.named(words)?);
        fix.own_computes.iter().for_each(|id| self.computes.remove(id));
        self.forget_registers(&fix);
        Ok(())
    }

    pub(super) fn fix_modify(&mut self, words: &mut Words) -> Result<()> {
        let at = self.fixes.named(words)?;
        let (fix, kind) = &mut self.fixes.all[at];
        let (role, origin) = (kind.act().role(), words.origin());
        let has_energy = [Role::Potential, Role::Thermostat, Role::Ensemble].contains(&role);
        words.require(words.peek().is_some(), "a keyword is missing")?;
        while let Some(keyword) = words.optional() {
            let keywords = ["temp", "press", "energy", "virial", "respa", "dynamic/dof"];
            let lacks = format!("`{keyword}` is not supported for a fix of the style `{}`", fix.style);
            match words.among(keyword, "the keyword", &keywords)? {
                "temp" => {
                    words.require(fix.temperature.is_some() || role == Role::Thermostat, lacks)?;
                    let id = words.word("the compute")?;
                    self.computes.temperature(id).map_err(|error| origin.locate(error))?;
                    if let Some(pressure) = &fix.pressure {
                        self.computes
                            .set_pressure_temperature(pressure, id)
                            .map_err(|error| origin.locate(error))?;
                    }
                    fix.temperature = Some(id.into());
                }
                "press" => {
                    words.require(fix.pressure.is_some(), lacks)?;
                    let id = words.word("the compute")?;
                    self.computes.pressure(id).map_err(|error| origin.locate(error))?;
                    fix.pressure = Some(id.into());
                }
                "energy" => {
                    fix.adds_energy = words.flag(keyword)?;
                    words.require(has_energy || !fix.adds_energy, lacks)?;
                }
                "virial" => {
                    let (adds, is_rigid) = (words.flag(keyword)?, ["shake", "rattle"].contains(&&*fix.style));
                    let has_virial = role == Role::Potential
                        && (fix.style.starts_with("wall/") || ["addforce", "efield"].contains(&&*fix.style));
                    words.require(has_virial || adds == is_rigid, lacks)?;
                    fix.adds_virial = adds;
                }
                // There is one level of time steps, and a fix's own compute has a switch of its own.
                "respa" => drop(words.whole::<u32>("the level")?),
                _ => drop(words.flag(keyword)?),
            }
        }
        Ok(())
    }

    pub fn fix_shape(&self, id: &str) -> Option<Shape> {
        Some(self.fixes.get(id)?.1.act().shape())
    }

    pub fn fix_values(&self, id: &str, look: &Look) -> Result<Values> {
        let missing = || Error::input(format!("there is no fix `{}`", shortened(id)));
        let (fix, kind) = self.fixes.get(id).ok_or_else(missing)?;
        kind.act().values(self, fix, look)
    }

    fn sum_of_scalars<'a>(&self, fixes: impl Iterator<Item = &'a Fix>, look: &Look) -> Result<f64> {
        fixes
            .map(|fix| Ok(self.fix_values(&fix.id, look)?.scalar))
            .try_fold(0.0, |sum, own: Result<f64>| Ok(sum + own?))
    }

    /// What the fixes add to the potential energy.
    pub fn fix_energy(&self, look: &Look) -> Result<f64> {
        self.sum_of_scalars(self.fixes.iter().filter(|fix| fix.adds_energy), look)
    }

    /// The energy that thermostats and barostats have taken from the atoms.
    pub fn fix_ecouple(&self, look: &Look) -> Result<f64> {
        self.sum_of_scalars(self.fixes.with_roles(&[Role::Thermostat, Role::Ensemble]), look)
    }

    pub fn fix_virial(&self, look: &Look) -> Result<Symmetric<f64>> {
        Ok(std::array::from_fn(|part| look.reading(&format!("fix virial {part}")).unwrap_or(0.0)))
    }

    pub(super) fn count_at_start(&self, group: Group) -> Option<usize> {
        let counts =
            self.fixes.first_counts.iter().filter(|_| self.clock.is_running && !self.world.is_dynamic(group));
        counts.copied().find(|(own, _)| *own == group).map(|(_, count)| count)
    }

    /// The degrees of freedom that constraints take from a group.
    pub fn lost_freedoms(&self, group: Group) -> f64 {
        self.fixes.all.iter().map(|(_, kind)| kind.act().lost_freedoms(self, group)).sum()
    }
}
