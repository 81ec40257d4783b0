//! `fix evaporate`.

use serde::{Deserialize, Serialize};

use super::subset::WARM_UP;
use crate::base::error::Result;
use crate::base::random::park_miller::ParkMiller;
use crate::lammps::{Act, Fix, Intervention, Look, Role, Script, Shape, Values, Words, World};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Evaporate {
    every: u64,
    most: usize,
    latest: u64,
    removed: usize,
    region: String,
    random: ParkMiller,
    takes_molecules: bool,
}

impl Evaporate {
    pub fn read(script: &mut Script, words: &mut Words, _: &Fix) -> Result<Self> {
        let (every, most) = (words.count("the interval")?, words.count("the count")?);
        let (region, seed) = (script.world.region(words)?.0.into(), words.seed()?);
        let takes_molecules = words.take("molecule") && words.flag("molecule")?;
        let random = ParkMiller::new(seed).after(WARM_UP);
        Ok(Self { every, most, latest: script.clock.step, removed: 0, region, random, takes_molecules })
    }

    /// Marks those of the `eligible` that go, with the rest of their molecules if so asked.
    fn choose(&mut self, world: &World, mut eligible: Vec<usize>) -> Vec<bool> {
        let (mut marks, mut count) = (vec![false; world.system.particles.len()], 0);
        while count < self.most && !eligible.is_empty() {
            marks[eligible.swap_remove((eligible.len() as f64 * self.random.uniform()) as usize)] = true;
            count += 1;
            if self.takes_molecules {
                marks = world.whole_molecules(&marks);
                eligible.retain(|&index| !marks[index]);
                count = marks.iter().filter(|is_marked| **is_marked).count();
            }
        }
        self.removed += count;
        marks
    }
}

impl Act for Evaporate {
    fn role(&self) -> Role {
        Role::Exchange
    }

    fn shape(&self) -> Shape {
        Shape { scalar: true, ..Shape::default() }
    }

    fn values(&self, _: &Script, _: &Fix, _: &Look) -> Result<Values> {
        Ok(Values::of_scalar(self.removed as f64))
    }

    fn next_intervention(&self, script: &Script) -> u64 {
        (script.clock.step / self.every + 1).saturating_mul(self.every)
    }

    fn intervene(&mut self, script: &mut Script, fix: &Fix, look: &Look) -> Result<Intervention> {
        let step = script.clock.step;
        if !step.is_multiple_of(self.every) || self.latest == step || !script.is_stepping() {
            return Ok(Intervention::default());
        }
        let region = script.world.region_named(&self.region)?.clone();
        let region = region.placed(&mut |name| script.variable(name, look))?;
        script.take_atoms(look)?;
        self.latest = step;
        let (members, world) = (script.world.members(fix.group), &mut script.world);
        let eligible =
            world.order().into_iter().filter(|&index| members[index] && region.holds(world.wrapped(index).0));
        let marks = self.choose(world, eligible.collect());
        world.remove(&marks);
        Ok(Intervention { system: marks.contains(&true), ..Intervention::default() })
    }
}
