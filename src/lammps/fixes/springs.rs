//! Springs on the centres of groups, and on single atoms.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Role, Step, extensive};
use super::formulas::{of, ones, ratio, weighted_mean};
use super::integrators::{Anchors, optional_vector};
use crate::base::error::Result;
use crate::base::scalar::Scalar;
use crate::base::vector::Vector;
use crate::lammps::{Group, Script, Shape, Value, Words};
use crate::laws::print::{Condition, Expr};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Spring {
    /// The group at its other end, unless that is a point.
    partner: Option<Group>,
    stiffness: f64,
    /// The point, or where the partner should be from the fix's group.
    offset: [Option<f64>; 3],
    length: f64,
}

impl Spring {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let couples = words.choice("the style", &["tether", "couple"])? == "couple";
        let partner = couples.then(|| script.world.group(words)).transpose()?;
        words.require(partner != Some(fix.group), "the two groups must differ")?;
        let (stiffness, offset) = (words.real("K")?, optional_vector(words, DVec3::ONE)?);
        Ok(Self { partner, stiffness, offset, length: words.not_negative("R0")? })
    }
}

impl Act for Spring {
    fn role(&self) -> Role {
        Role::Potential
    }

    fn shape(&self) -> Shape {
        extensive(true, Some(4))
    }

    fn post_force(&self, step: &mut Step) -> Result<()> {
        let end =
            |is_in| (is_in, weighted_mean(step.trace, Condition::of(true), is_in, step.trace.unwrapped()));
        let partner = self.partner.map(|group| end(step.trace.flag(&group.members(step.trace.given.system))));
        let own = end(step.inside);
        let offset: Vector<Expr> = self.offset.map(|part| of(part.unwrap_or(0.0))).into();
        let way = partner.map_or(offset, |(_, (center, _))| center - offset) - own.1.0;
        let way = way.times(ones(self.offset.map(|part| part.is_some())));
        let stretch = way.length() - of(self.length);
        let tension = of(self.stiffness) * stretch;
        let force = way * (tension / way.length().max(of(1e-10)));
        for ((is_in, (_, mass)), force) in [(own, force)].into_iter().chain(partner.map(|end| (end, -force)))
        {
            step.add_force(is_in, force * ratio(of(1.0), mass) * step.trace.mass);
        }
        step.report(of(0.5) * tension * stretch);
        let size = Expr::select(stretch.below(of(0.0)), -force.length(), force.length());
        step.report_vector([force.x, force.y, force.z, size]);
        Ok(())
    }
}

/// `spring/self`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Tethers {
    stiffness: Value,
    axes: [bool; 3],
    anchors: Anchors,
}

impl Tethers {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let stiffness = words.value("K")?;
        let axes = words.optional().unwrap_or("xyz");
        let axes = words.among(axes, "the direction", &["xyz", "xy", "xz", "yz", "x", "y", "z"])?;
        Ok(Self {
            stiffness,
            axes: ['x', 'y', 'z'].map(|axis| axes.contains(axis)),
            anchors: Anchors::new(script, fix),
        })
    }
}

impl Act for Tethers {
    fn role(&self) -> Role {
        Role::Potential
    }

    fn shape(&self) -> Shape {
        extensive(true, None)
    }

    fn post_force(&self, step: &mut Step) -> Result<()> {
        let ((has_anchor, anchor), stiffness) = (self.anchors.traced(step.trace), step.own(&self.stiffness)?);
        let (acts, way) =
            (step.inside & has_anchor, (anchor - step.trace.unwrapped()).times(ones(self.axes)));
        step.add_force(acts, way * stiffness);
        step.report(step.sum(acts, of(0.5) * stiffness * way.length_squared()));
        Ok(())
    }
}
