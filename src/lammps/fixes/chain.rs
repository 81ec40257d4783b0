//! A Nosé-Hoover chain, split as LAMMPS splits it.

use super::act::Step;
use super::formulas::{of, ratio};
use crate::base::error::Result;
use crate::base::scalar::Scalar;
use crate::laws::print::Expr;

/// A chain of thermostats, which holds twice a kinetic energy at `freedoms × kt`.
pub(super) struct Chain {
    pub name: &'static str,
    pub masses: Vec<Expr>,
    pub freedoms: Expr,
    pub kt: Expr,
    pub loops: usize,
    /// The share of its velocities that a link loses in unit time.
    pub drag: f64,
}

impl Chain {
    /// The position, the velocity and the acceleration of each link.
    fn links(&self, step: &Step) -> Vec<[Expr; 3]> {
        (0..self.masses.len()).map(|link| step.get(&format!("{} {link}", self.name), [of(0.0); 3])).collect()
    }

    /// Half a step. `scale` multiplies what it acts on by a factor. Returns what is left of `twice_kinetic`.
    pub fn advance(
        &self,
        step: &mut Step,
        dt: Expr,
        mut twice_kinetic: Expr,
        mut scale: impl FnMut(&mut Step, Expr) -> Result<()>,
    ) -> Result<Expr> {
        let (mut links, dt) = (self.links(step), dt / of(self.loops as f64));
        let force = |twice_kinetic| ratio(twice_kinetic - self.freedoms * self.kt, self.masses[0]);
        let kick = |links: &mut [[Expr; 3]], link: usize, drag: Expr| {
            let friction = links.get(link + 1).map_or(of(1.0), |next| (of(-0.125) * dt * next[1]).exp());
            links[link][1] = (links[link][1] * friction + of(0.25) * dt * links[link][2]) * drag * friction;
        };
        links[0][2] = force(twice_kinetic);
        for _ in 0..self.loops {
            (0..links.len()).rev().for_each(|link| kick(&mut links, link, of(1.0) - dt * of(self.drag)));
            let factor = (of(-0.5) * dt * links[0][1]).exp();
            scale(step, factor)?;
            twice_kinetic *= factor.squared();
            links.iter_mut().for_each(|link| link[0] += of(0.5) * dt * link[1]);
            for link in 0..links.len() {
                links[link][2] = match link.checked_sub(1) {
                    None => force(twice_kinetic),
                    Some(last) => {
                        (self.masses[last] * links[last][1].squared() - self.kt) / self.masses[link]
                    }
                };
                kick(&mut links, link, of(1.0));
            }
        }
        links
            .into_iter()
            .enumerate()
            .for_each(|(link, state)| step.set(&format!("{} {link}", self.name), state));
        Ok(twice_kinetic)
    }

    /// Positions, velocities, potential energies and kinetic energies. The first link's potential counts
    /// so many `freedoms`.
    pub fn outputs(&self, step: &Step, freedoms: Expr) -> [Vec<Expr>; 4] {
        let links = self.links(step);
        let each = |value: &dyn Fn(usize) -> Expr| (0..links.len()).map(value).collect();
        [
            each(&|link| links[link][0]),
            each(&|link| links[link][1]),
            each(&|link| if link == 0 { freedoms } else { of(1.0) } * self.kt * links[link][0]),
            each(&|link| of(0.5) * self.masses[link] * links[link][1].squared()),
        ]
    }
}
