//! The command `region`.

use glam::DVec3;

use super::shape::{Amount, Motion, Placed, Region, Rotation, Shape};
use crate::base::error::Result;
use crate::lammps::world::wording::{axis, skip_units};
use crate::lammps::{Script, Value, Words, World};

/// What LAMMPS takes `INF` for.
const FAR: f64 = 1e20;
/// In one region. Unions of unions double them with every line.
const MOST_SHAPES: usize = 1024;
const DEEPEST: usize = 64;

struct Reading<'w, 'a> {
    world: &'w World,
    words: &'w mut Words<'a>,
    units: DVec3,
    variables: Vec<String>,
}

impl Reading<'_, '_> {
    fn amount(&mut self, what: &str, unit: f64) -> Result<Amount> {
        Ok(match self.words.value(what)? {
            Value::Number(number) => Amount(number * unit, None),
            Value::Variable(name) => {
                self.variables.push(name);
                Amount(unit, Some(self.variables.len() - 1))
            }
        })
    }

    fn point(&mut self, what: &str) -> Result<[Amount; 3]> {
        Ok([
            self.amount(what, self.units.x)?,
            self.amount(what, self.units.y)?,
            self.amount(what, self.units.z)?,
        ])
    }

    fn radius(&mut self, unit: f64) -> Result<Amount> {
        let radius = self.amount("the radius", unit)?;
        self.words.require(radius.0 >= 0.0, "the radius must not be negative").map(|()| radius)
    }

    /// `corners` are what `EDGE` stands for.
    fn ends(&mut self, axis: usize, corners: [DVec3; 2]) -> Result<[Amount; 2]> {
        let mut end = |end: usize| match () {
            _ if self.words.take("INF") => Ok(Amount([-FAR, FAR][end], None)),
            _ if self.words.take("EDGE") => self
                .words
                .require(self.world.has_box, "EDGE needs a box")
                .map(|()| Amount(corners[end][axis], None)),
            _ => self.amount("a bound", self.units[axis]),
        };
        let ends = [end(0)?, end(1)?];
        let is_ordered = ends[0].0 <= ends[1].0 || ends.iter().any(|end| end.1.is_some());
        self.words.require(is_ordered, "an upper bound is below its lower one").map(|()| ends)
    }

    fn bounds(&mut self, corners: [DVec3; 2]) -> Result<[[Amount; 3]; 2]> {
        let ends = [self.ends(0, corners)?, self.ends(1, corners)?, self.ends(2, corners)?];
        Ok([0, 1].map(|end| ends.map(|ends| ends[end])))
    }

    fn direction(&mut self, what: &str, units: DVec3) -> Result<DVec3> {
        let direction = (self.words.vector(what)? * units).try_normalize();
        direction.ok_or_else(|| self.words.error(format!("{what} must not be 0")))
    }

    fn shape(&mut self, style: &str) -> Result<Shape> {
        let (world, units) = (self.world, self.units);
        let outermost =
            if world.boundary.is_triclinic { world.system.cell().extent() } else { world.corners() };
        Ok(match style {
            "block" => self.bounds(outermost).map(|[low, high]| Shape::Block { low, high })?,
            "prism" => {
                let corners =
                    self.bounds(world.corners())?.map(|corner| DVec3::from(corner.map(|end| end.0)));
                self.words.require(self.variables.is_empty(), "the bounds of a prism cannot be variables")?;
                self.words.require(corners[0].cmplt(corners[1]).all(), "a prism must not be flat")?;
                Shape::Prism {
                    corners,
                    tilt: self.words.vector("a tilt")? * DVec3::new(units.x, units.x, units.y),
                }
            }
            "sphere" => Shape::Sphere { center: self.point("the centre")?, radius: self.radius(units.x)? },
            "ellipsoid" => {
                let center = self.point("the centre")?;
                Shape::Ellipsoid {
                    center,
                    radii: [self.radius(units.x)?, self.radius(units.y)?, self.radius(units.z)?],
                }
            }
            "cylinder" | "cone" => {
                let (axis, mut center) = (axis(self.words, ["x", "y", "z"])?, [Amount::default(); 3]);
                for across in (0..3).filter(|&across| across != axis) {
                    center[across] = self.amount("the centre", units[across])?;
                }
                let unit = if axis == 0 { units.y } else { units.x };
                let first = self.radius(unit)?;
                let radii = [first, if style == "cone" { self.radius(unit)? } else { first }];
                Shape::Cone { axis, center, radii, ends: self.ends(axis, outermost)? }
            }
            "plane" => {
                Shape::Plane { point: self.point("the point")?, normal: self.direction("the normal", units)? }
            }
            _ => {
                let (mut parts, mut shapes) = (Vec::new(), 1);
                for _ in 0..self.words.count::<u32>("the number of regions")? {
                    let (_, part) = world.region(self.words)?;
                    let (own, depth) = part.complexity();
                    shapes += own;
                    let why = format_args!("a region can join at most {MOST_SHAPES} others, {DEEPEST} deep");
                    self.words.require(shapes <= MOST_SHAPES && depth < DEEPEST, why)?;
                    parts.push(part.clone());
                }
                if style == "union" { Shape::Union(parts) } else { Shape::Intersection(parts) }
            }
        })
    }

    /// A variable, which no lattice scales, or `NULL`.
    fn moving(&mut self, what: &str) -> Result<Amount> {
        if self.words.take("NULL") {
            return Ok(Amount::default());
        }
        let amount = self.amount(what, 1.0)?;
        self.words
            .require(amount.1.is_some(), format_args!("{what} must be a variable, as v_name"))
            .map(|()| amount)
    }

    fn region(mut self, style: &str) -> Result<Region> {
        let shape = self.shape(style)?;
        let (mut is_outside, mut open, mut motion) = (false, [false; 6], Motion::default());
        while self.words.peek().is_some() {
            match self.words.choice("the keyword", &["units", "side", "move", "rotate", "open"])? {
                "units" => skip_units(self.words)?,
                "side" => is_outside = self.words.choice("the side", &["in", "out"])? == "out",
                "move" => {
                    motion.shift =
                        Some([self.moving("a shift")?, self.moving("a shift")?, self.moving("a shift")?])
                }
                "rotate" => {
                    let (angle, point) =
                        (self.moving("the angle")?, self.words.vector("the point")? * self.units);
                    motion.rotation =
                        Some(Rotation { angle, point, axis: self.direction("the axis", DVec3::ONE)? });
                }
                _ => {
                    let faces = match shape {
                        Shape::Block { .. } | Shape::Prism { .. } => 6,
                        Shape::Cone { .. } => 3,
                        _ => 0,
                    };
                    let face: usize = self.words.count("the face")?;
                    self.words
                        .require(face <= faces, format_args!("a {style} has no face {face} to open"))?;
                    open[face - 1] = true;
                }
            }
        }
        Ok(Region { shape, is_outside, open, motion, variables: self.variables })
    }
}

impl Region {
    /// The number of its shapes, and how deep they lie.
    fn complexity(&self) -> (usize, usize) {
        let parts = self.parts().iter().map(Self::complexity);
        parts.fold((1, 1), |(shapes, deepest), (own, depth)| (shapes + own, deepest.max(depth + 1)))
    }

    /// Its corners and its tilt, if it is one.
    pub(in crate::lammps::world) fn prism(&self) -> Option<([DVec3; 2], DVec3)> {
        if let Shape::Prism { corners, tilt } = self.shape { Some((corners, tilt)) } else { None }
    }
}

impl World {
    pub(in crate::lammps::world) fn read_region(&mut self, words: &mut Words) -> Result<()> {
        const STYLES: [&str; 10] = [
            "block",
            "prism",
            "sphere",
            "ellipsoid",
            "cylinder",
            "cone",
            "plane",
            "union",
            "intersect",
            "delete",
        ];
        let (name, style) = (words.word("the name")?, words.choice("the style", &STYLES)?);
        if style == "delete" {
            self.region_named(name).map_err(|error| words.error(error))?;
            self.regions.remove(name);
            return Ok(());
        }
        words.require(!self.regions.contains_key(name), "there is a region of this name already")?;
        let reading = Reading { world: self, units: self.length_units(words), words, variables: Vec::new() };
        self.regions.insert(name.to_owned(), reading.region(style)?);
        Ok(())
    }
}

impl Script {
    /// A region as it is now, between runs.
    pub(in crate::lammps::world) fn placed<'a>(&self, region: &'a Region) -> Result<Placed<'a, f64>> {
        let look = std::cell::LazyCell::new(|| self.look());
        region.placed(&mut |name| self.variable(name, &look))
    }

    /// For each atom, whether it is in the region that the next word names.
    pub(in crate::lammps::world) fn in_region(&self, words: &mut Words) -> Result<Vec<bool>> {
        let region = self.placed(self.world.region(words)?.1).map_err(|error| words.error(error))?;
        Ok(self.world.places().into_iter().map(|place| region.holds(place)).collect())
    }
}
