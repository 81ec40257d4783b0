//! Computes that a step can work out by itself, for the variables that act on the atoms.

use glam::DVec3;

use super::Computes;
use super::moments::Moment;
use super::styles::Kind;
use crate::lammps::World;
use crate::system::System;

/// One value of a compute.
pub(crate) enum Restated<'a> {
    /// A formula of the style equal.
    Global(String),
    /// One of the style atom, which may use `xu`, `yu` and `zu`. Outside the group it is 0, here and below.
    PerAtom { formula: String, group: &'a str },
    /// The way from these places along an axis, or else its length.
    Displacement { origins: Vec<DVec3>, axis: Option<usize>, group: &'a str },
    /// The `sum`, `ave`, `min` or `max` of a formula of the style atom.
    Reduced { mode: &'a str, formula: String, group: &'a str, region: Option<&'a str> },
}

impl Computes {
    /// `index` is what stands in brackets.
    pub fn restated<'a>(
        &'a self,
        id: &str,
        index: Option<usize>,
        world: &'a World,
        system: &System,
    ) -> Option<Restated<'a>> {
        let compute = self.get(id).ok()?;
        let group = world.group_name(compute.group);
        let place = |count: usize| match index {
            None => (count == 1).then_some(0),
            Some(index) => index.checked_sub(1).filter(|&place| count > 1 && place < count),
        };
        Some(match (&compute.kind, index) {
            (Kind::Moment(Moment::Centre), _) => {
                Restated::Global(format!("xcm({group},{})", ["x", "y", "z"][place(3)?]))
            }
            (Kind::Moment(Moment::Kinetic), None) => Restated::Global(format!("ke({group})")),
            (Kind::Moment(Moment::Gyration), None) => Restated::Global(format!("gyration({group})")),
            (Kind::AtomKinetic, None) => {
                let formula = format!("{:e}*mass*(vx*vx+vy*vy+vz*vz)", 0.5 * system.units.mvv2e());
                Restated::PerAtom { formula, group }
            }
            (Kind::Properties(values), _) => {
                Restated::PerAtom { formula: values.name(place(values.columns())?)?.into(), group }
            }
            (Kind::Displacement(own), _) => {
                let axis = Some(place(4)?).filter(|&axis| axis < 3);
                Restated::Displacement { origins: own.atom_origins(system)?, axis, group }
            }
            (Kind::Reduction(own), _) => {
                let (mode, formula, region) = own.as_formula(place(own.count())?)?;
                Restated::Reduced { mode, formula, group, region }
            }
            _ => return None,
        })
    }
}
