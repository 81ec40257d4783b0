//! The keywords that all barostats share, `fix press/berendsen`, and `fix box/relax`.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Ramp, Role, Step, extensive};
use super::formulas::{of, total};
use crate::base::error::Result;
use crate::base::scalar::Scalar;
use crate::base::vector::Vector;
use crate::lammps::{Group, Script, Shape, Words};
use crate::laws::dynamics::sums::Symmetric;
use crate::laws::geometry::Prism;
use crate::laws::print::Expr;

pub(super) const COMPONENTS: [&str; 6] = ["x", "y", "z", "xy", "xz", "yz"];
/// The axis along whose edge each component of the box grows.
pub(super) const EDGES: [usize; 6] = [0, 1, 2, 1, 2, 2];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Barostat {
    /// In the order of [`COMPONENTS`], and in the script's unit of pressure.
    pub targets: [Option<Ramp>; 6],
    /// The axes that feel their mean pressure.
    pub coupled: [bool; 3],
    /// Whether all axes are coupled, and no tilt is free.
    pub is_isotropic: bool,
    /// Whether a target was given for one component by itself.
    pub is_deviatoric: bool,
    /// Whether xy, xz and yz grow with their edges.
    pub scales_tilts: [bool; 3],
    pub fixed_point: DVec3,
    /// The atoms that go with the box.
    pub dilated: Group,
    /// Every so many steps the present box becomes the reference, or never with 0.
    pub reset_every: u64,
}

impl Barostat {
    /// `other` reads the keywords of one style.
    pub(super) fn read(
        script: &Script,
        words: &mut Words,
        fix: &Fix,
        target: fn(&mut Words) -> Result<Ramp>,
        mut other: impl FnMut(&str, &mut Words) -> Result<()>,
    ) -> Result<Self> {
        let (world, periodic) = (&script.world, script.world.boundary.periodic());
        let exists = |part: usize| EDGES[part] < world.dimension;
        let mut all = Self {
            targets: [None; 6],
            coupled: [false; 3],
            is_isotropic: false,
            is_deviatoric: false,
            scales_tilts: [0, 1, 2]
                .map(|k| exists(3 + k) && periodic[EDGES[3 + k]] && world.system.tilt[k] != 0.0),
            fixed_point: world.system.origin + 0.5 * world.system.size,
            dilated: Group::ALL,
            reset_every: 0,
        };
        while let Some(keyword) = words.optional() {
            let component = |name| COMPONENTS.iter().position(|known| Some(*known) == name);
            match keyword {
                "iso" | "aniso" | "tri" => {
                    let ramp = target(words)?;
                    all.coupled = [0, 1, 2].map(|axis| keyword == "iso" && exists(axis));
                    for part in (0..if keyword == "tri" { 6 } else { 3 }).filter(|&part| exists(part)) {
                        all.targets[part] =
                            Some(if part < 3 { ramp } else { Ramp { start: 0.0, stop: 0.0, ..ramp } });
                    }
                }
                "couple" => {
                    let axes = words.choice("the coupling", &["none", "xyz", "xy", "yz", "xz"])?;
                    all.coupled = [0, 1, 2].map(|axis| axes.contains(COMPONENTS[axis]) && exists(axis));
                }
                "fixedpoint" => all.fixed_point = words.vector("a coordinate")?,
                "nreset" => all.reset_every = words.whole("the interval")?,
                "dilate" if words.take("partial") => all.dilated = fix.group,
                "dilate" => all.dilated = world.group(words)?,
                _ if let Some(part) = component(Some(keyword)) => {
                    words.require(exists(part), format_args!("there is no `{keyword}` in 2d"))?;
                    all.targets[part] = Some(target(words)?);
                    all.is_deviatoric = true;
                }
                _ if let Some(part @ 3..) = component(keyword.strip_prefix("scale")) => {
                    all.scales_tilts[part - 3] = words.flag(keyword)?;
                }
                _ => other(keyword, words)?,
            }
        }
        for part in (0..6).filter(|&part| all.targets[part].is_some()) {
            let name = COMPONENTS[part];
            let why = format_args!("a pressure `{name}` needs a periodic {}", COMPONENTS[EDGES[part]]);
            words.require(periodic[EDGES[part]], why)?;
            if part >= 3 {
                words.require(world.boundary.is_triclinic, format_args!("`{name}` needs a triclinic box"))?;
                all.scales_tilts[part - 3] = false;
            }
        }
        let coupled: Vec<_> =
            (0..3).filter(|&axis| all.coupled[axis]).map(|axis| all.targets[axis]).collect();
        let agree = coupled.iter().all(|target| target.is_some() && *target == coupled[0]);
        words.require(agree, "coupled axes need the same pressures and damping")?;
        all.is_isotropic = coupled.len() == world.dimension && !all.is_triclinic();
        Ok(all)
    }

    pub fn is_triclinic(&self) -> bool {
        self.targets[3..].iter().any(Option::is_some)
    }

    /// The components that it controls.
    pub(super) fn parts(&self) -> impl Iterator<Item = (usize, Ramp)> + Clone + use<> {
        self.targets.into_iter().enumerate().filter_map(|(part, ramp)| Some((part, ramp?)))
    }

    /// The pressure as each component feels it, as an energy per volume.
    pub(super) fn felt(&self, step: &mut Step) -> Result<Symmetric<Expr>> {
        let mut pressure = step.pressure(!self.is_isotropic)?;
        let coupled = || (0..3).filter(|&axis| self.coupled[axis] && !self.is_isotropic);
        let mean = total(coupled().map(|axis| pressure[axis])) / of(coupled().count().max(1) as f64);
        coupled().for_each(|axis| pressure[axis] = mean);
        Ok(pressure)
    }

    /// With the controlled sides so many times as long, about a point.
    pub(super) fn stretched(
        &self,
        cell: Prism<Expr>,
        factors: [Expr; 3],
        about: Vector<Expr>,
    ) -> Prism<Expr> {
        let (mut origin, about) = (cell.origin.to_array(), about.to_array());
        for (axis, _) in self.parts().filter(|(part, _)| *part < 3) {
            origin[axis] = (origin[axis] - about[axis]) * factors[axis] + about[axis];
        }
        let tilts = [0, 1, 2].map(|k| if self.scales_tilts[k] { factors[EDGES[3 + k]] } else { of(1.0) });
        Prism {
            origin: origin.into(),
            size: cell.size.times(factors.into()),
            tilt: cell.tilt.times(tilts.into()),
        }
    }

    pub(super) fn deform(&self, step: &mut Step, to: Prism<Expr>) {
        let follows = step.trace.flag(&self.dilated.members(step.trace.given.system));
        step.deform(to, follows);
    }
}

pub(super) fn pressures(words: &mut Words) -> Result<Ramp> {
    Ramp::read(words, "a pressure")
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Berendsen {
    pub barostat: Barostat,
    modulus: f64,
}

impl Berendsen {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let mut modulus = 10.0;
        let barostat = Barostat::read(script, words, fix, pressures, |keyword, words| match keyword {
            "modulus" => words.positive("the modulus").map(|given| modulus = given),
            _ => Err(words.unsupported(keyword)),
        })?;
        words.require(!barostat.is_triclinic(), "it cannot control a tilt; `fix npt` can")?;
        fix.make_pressure(script);
        Ok(Self { barostat, modulus })
    }
}

impl Act for Berendsen {
    fn role(&self) -> Role {
        Role::Other
    }

    fn end_of_step(&self, step: &mut Step) -> Result<()> {
        let (pressure, cell) = (self.barostat.felt(step)?, step.trace.cell());
        let mut factors = [of(1.0); 3];
        for (axis, target) in self.barostat.parts() {
            let lack = target.at(step.ramp()) - pressure[axis] * of(step.trace.given.system.units.nktv2p());
            let growth = of(1.0) - step.last_dt() / of(target.period * self.modulus) * lack;
            step.fail_if(growth.at_most(of(0.0)), "the box has collapsed; raise the damping or the modulus");
            factors[axis] = growth.powf(of(1.0 / 3.0));
        }
        self.barostat.deform(step, self.barostat.stretched(cell, factors, cell.origin + cell.size * of(0.5)));
        Ok(())
    }
}

/// Only a minimisation heeds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BoxRelax {
    pub barostat: Barostat,
    /// The largest strain of one iteration.
    pub most_change: f64,
}

impl BoxRelax {
    pub(super) fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let mut most_change = 1e-4;
        let target =
            |words: &mut Words| words.real("a pressure").map(|p| Ramp { start: p, stop: p, period: 1.0 });
        let barostat = Barostat::read(script, words, fix, target, |keyword, words| match keyword {
            "vmax" => words.positive("vmax").map(|given| most_change = given),
            _ => Err(words.unsupported(keyword)),
        })?;
        fix.make_pressure(script);
        Ok(Self { barostat, most_change })
    }
}

impl Act for BoxRelax {
    fn role(&self) -> Role {
        Role::Bystander
    }

    fn shape(&self) -> Shape {
        extensive(true, None)
    }
}
