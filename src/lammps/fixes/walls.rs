//! Flat walls, walls in the shape of a region, and indenters.

use std::f64::consts::{PI, SQRT_2};

use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Role, Step, extensive};
use super::fields::values;
use super::formulas::{along, nearest_image, of, ones, only, ratio};
use super::temperature::among;
use crate::base::error::Result;
use crate::base::scalar::{Scalar, Value as _};
use crate::base::vector::Vector;
use crate::lammps::{Script, Shape, Value, Words};
use crate::laws::print::Expr;

const FACES: [&str; 6] = ["xlo", "xhi", "ylo", "yhi", "zlo", "zhi"];
const LAWS: [&str; 5] = ["lj93", "lj126", "lj1043", "harmonic", "morse"];

/// How a wall pushes.
#[derive(Clone, Serialize, Deserialize)]
struct Law {
    /// Its place in [`LAWS`].
    number: usize,
    epsilon: Value,
    /// Morse's alone.
    alpha: Value,
    sigma: Value,
    cutoff: f64,
}

impl Law {
    fn read(words: &mut Words, number: usize) -> Result<Self> {
        let epsilon = words.value("epsilon")?;
        let alpha = if LAWS[number] == "morse" { words.value("alpha")? } else { Value::Number(0.0) };
        Ok(Self {
            number,
            epsilon,
            alpha,
            sigma: words.value("sigma")?,
            cutoff: words.positive("the cutoff")?,
        })
    }

    /// The energy, which is 0 from the cutoff on, and the repulsion.
    fn at(&self, step: &mut Step, distance: Expr) -> Result<[Expr; 2]> {
        let (epsilon, cutoff) = (step.common(&self.epsilon)?, of(self.cutoff));
        let (alpha, sigma) = (step.common(&self.alpha)?, step.common(&self.sigma)?);
        let unshifted = |r: Expr| {
            // A term `factor (σ / r)ⁿ`.
            let power = |r: Expr, factor: f64, n: i32| {
                let energy = (0..n).fold(of(factor), |product, _| product * (sigma / r));
                Vector::new(energy, of(n.into()) * energy / r, of(0.0))
            };
            let terms = match LAWS[self.number] {
                "lj93" => power(r, 2.0 / 15.0, 9) - power(r, 1.0, 3),
                "lj126" => power(r, 4.0, 12) - power(r, 4.0, 6),
                "lj1043" => {
                    let deep = power(r + of(0.61 / SQRT_2) * sigma, SQRT_2 / 3.0, 3);
                    (power(r, 0.4, 10) - power(r, 1.0, 4) - deep) * of(2.0 * PI)
                }
                "harmonic" => Vector::new((cutoff - r).squared(), of(2.0) * (cutoff - r), of(0.0)),
                _ => {
                    let decay = (alpha * (sigma - r)).exp();
                    Vector::new(
                        decay * (decay - of(2.0)),
                        of(2.0) * alpha * decay * (decay - of(1.0)),
                        of(0.0),
                    )
                }
            };
            [epsilon * terms.x, epsilon * terms.y]
        };
        let [energy, force] = unshifted(distance);
        Ok(only(distance.below(cutoff), [energy - unshifted(cutoff)[0], force]))
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Face {
    /// Its place in [`FACES`].
    number: usize,
    place: Value,
    /// The length of a unit of `place`.
    unit: f64,
    /// None reflects.
    law: Option<Law>,
}

impl Face {
    /// Its axis, its normal's sign there, and how far the atom is in front of it.
    fn distance(&self, step: &mut Step) -> Result<(usize, Expr, Expr)> {
        let (axis, sign) = (self.number / 2, of([1.0, -1.0][self.number % 2]));
        let place = step.common(&self.place)? * of(self.unit);
        Ok((axis, sign, sign * (step.trace.position().to_array()[axis] - place)))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Walls(Vec<Face>);

impl Walls {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let (world, mut faces, mut may_be_periodic) = (&script.world, Vec::<Face>::new(), false);
        let (units, law) = (world.length_units(words), LAWS.iter().position(|law| fix.style.ends_with(law)));
        while let Some(keyword) = words.optional() {
            match FACES[..2 * world.dimension].iter().position(|face| *face == keyword) {
                Some(number) => {
                    let is_new = faces.iter().all(|face| face.number != number);
                    words.require(is_new, format_args!("there is a wall `{keyword}` already"))?;
                    let (place, unit) = match words.take("EDGE") {
                        true => (Value::Number(world.corners()[number % 2][number / 2]), 1.0),
                        false => (words.value("the coordinate")?, units[number / 2]),
                    };
                    faces.push(Face {
                        number,
                        place,
                        unit,
                        law: law.map(|law| Law::read(words, law)).transpose()?,
                    });
                }
                None if keyword == "units" => drop(words.choice("the units", &["box", "lattice"])?),
                None if keyword == "pbc" && law.is_some() => may_be_periodic = words.flag(keyword)?,
                None if keyword == "fld" => drop(words.choice(keyword, &["no"])?),
                None => return Err(words.unsupported(keyword)),
            }
        }
        words.require(!faces.is_empty(), "a face such as `xlo` is missing")?;
        let periodic =
            faces.iter().find(|face| world.boundary.periodic()[face.number / 2] && !may_be_periodic);
        match periodic {
            Some(face) => Err(words.error(format!("`{}` lies across a periodic axis", FACES[face.number]))),
            None => Ok(Self(faces)),
        }
    }

    fn reflects(&self) -> bool {
        self.0.iter().all(|face| face.law.is_none())
    }
}

impl Act for Walls {
    fn role(&self) -> Role {
        if self.reflects() { Role::Other } else { Role::Potential }
    }

    fn shape(&self) -> Shape {
        if self.reflects() { Shape::default() } else { extensive(true, Some(self.0.len())) }
    }

    fn post_force(&self, step: &mut Step) -> Result<()> {
        let (mut energy, mut on_walls) = (of(0.0), Vec::new());
        for face in &self.0 {
            let Some(law) = &face.law else { return Ok(()) };
            let (axis, sign, distance) = face.distance(step)?;
            let [own, repulsion] = law.at(step, distance)?;
            let message = format!("an atom is on or behind the wall `{}`", FACES[face.number]);
            step.fail_if(step.inside & distance.at_most(of(0.0)), &message);
            step.add_force(step.inside, along(axis, sign * repulsion));
            step.add_virial(step.inside, along(axis, distance), along(axis, repulsion));
            on_walls.push(step.sum(step.inside, -sign * repulsion));
            energy += own;
        }
        step.report(step.sum(step.inside, energy));
        step.report_vector(on_walls);
        Ok(())
    }

    fn post_integrate(&self, step: &mut Step) -> Result<()> {
        for face in self.0.iter().filter(|face| face.law.is_none()) {
            let (axis, sign, distance) = face.distance(step)?;
            let (has_crossed, mut velocity) =
                (step.inside & distance.below(of(0.0)), step.trace.velocity.to_array());
            velocity[axis] = -velocity[axis];
            step.set_velocity(has_crossed, velocity.into());
            step.trace.shift(along(axis, only(has_crossed, of(-2.0) * sign * distance)));
        }
        Ok(())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RegionWall {
    region: String,
    law: Law,
}

impl RegionWall {
    pub fn read(script: &mut Script, words: &mut Words, _: &mut Fix) -> Result<Self> {
        let (name, region) = script.world.region(words)?;
        words.require(region.has_contacts(), "a wall in the shape of an ellipsoid is not supported")?;
        let law = among(words, "the style", &LAWS)?;
        Ok(Self { region: name.into(), law: Law::read(words, law)? })
    }
}

impl Act for RegionWall {
    fn role(&self) -> Role {
        Role::Potential
    }

    fn shape(&self) -> Shape {
        extensive(true, Some(3))
    }

    fn post_force(&self, step: &mut Step) -> Result<()> {
        let (region, place) = (step.script.traced_region(&self.region, step.trace)?, step.trace.position());
        let (mut energy, mut force, mut is_outside) = (of(0.0), Vector::zeros(), !region.contains(place));
        for contact in region.contacts(place) {
            let distance = contact.offset.length();
            let [own, repulsion] = only(contact.counts, self.law.at(step, distance)?);
            let push = contact.offset * ratio(repulsion, distance);
            step.add_virial(step.inside, contact.offset, push);
            is_outside = is_outside | (contact.counts & distance.at_most(of(0.0)));
            energy += own;
            force += push;
        }
        step.fail_if(step.inside & is_outside, "an atom is on or outside the surface of the region");
        step.add_force(step.inside, force);
        step.report(step.sum(step.inside, energy));
        step.report_vector(step.sum(step.inside, -force).to_array());
        Ok(())
    }
}

/// It repels with `K d²` at a depth `d`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Indent {
    stiffness: f64,
    center: [Value; 3],
    /// The axes along which the distance from the centre counts.
    axes: [bool; 3],
    /// A plane has none.
    radius: Option<Value>,
    /// 1 if it pushes outwards or up its axis, and else −1.
    sign: f64,
}

impl Indent {
    pub fn read(script: &mut Script, words: &mut Words, _: &mut Fix) -> Result<Self> {
        let (stiffness, unit) = (words.real("K")?, script.world.length_units(words));
        // Variables are in the box's units.
        let scaled = |value, unit| {
            if let Value::Number(number) = value { Value::Number(number * unit) } else { value }
        };
        let (mut all, mut is_inside) = (None, false);
        while let Some(keyword) = words.optional() {
            match words.among(keyword, "the keyword", &["sphere", "cylinder", "plane", "side", "units"])? {
                "side" => is_inside = words.choice("the side", &["in", "out"])? == "in",
                "units" => drop(words.choice("the units", &["box", "lattice"])?),
                shape => {
                    let (mut center, mut axes) = ([0.0; 3].map(Value::Number), [true; 3]);
                    if shape == "sphere" {
                        center = values(words, "a coordinate")?;
                    } else {
                        let own = among(words, "the axis", &["x", "y", "z"])?;
                        axes = [0, 1, 2].map(|axis| (axis == own) == (shape == "plane"));
                        for axis in (0..3).filter(|&axis| axes[axis]) {
                            center[axis] = words.value("a coordinate")?;
                        }
                    }
                    let (radius, sign) = match shape {
                        "plane" => (None, [1.0, -1.0][among(words, "the side", &["lo", "hi"])?]),
                        _ => (Some(scaled(words.value("the radius")?, unit.x)), 1.0),
                    };
                    let center = [0, 1, 2].map(|axis| scaled(center[axis].clone(), unit[axis]));
                    all = Some(Self { stiffness, center, axes, radius, sign });
                }
            }
        }
        let all = all.ok_or_else(|| words.error("`sphere`, `cylinder` or `plane` is missing"))?;
        Ok(Self { sign: if is_inside && all.radius.is_some() { -1.0 } else { all.sign }, ..all })
    }
}

impl Act for Indent {
    fn role(&self) -> Role {
        Role::Potential
    }

    fn shape(&self) -> Shape {
        extensive(true, Some(3))
    }

    fn post_force(&self, step: &mut Step) -> Result<()> {
        let [x, y, z] = &self.center;
        let center = Vector::new(step.common(x)?, step.common(y)?, step.common(z)?);
        let (offset, sign) = ((step.trace.position() - center).times(ones(self.axes)), of(self.sign));
        let (normal, depth) = match &self.radius {
            None => (ones(self.axes), -offset.dot(ones(self.axes))),
            Some(radius) => {
                let offset = nearest_image(step.trace, offset);
                (offset * ratio(of(1.0), offset.length()), step.common(radius)? - offset.length())
            }
        };
        let depth = (sign * depth).max(of(0.0));
        let repulsion = of(self.stiffness) * depth.squared();
        let force = normal * (sign * repulsion);
        step.add_force(step.inside, force);
        step.report(step.sum(step.inside, repulsion * depth / of(3.0)));
        step.report_vector(step.sum(step.inside, -force).to_array());
        Ok(())
    }
}
