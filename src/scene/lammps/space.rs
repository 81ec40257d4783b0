//! The commands `lattice` and `region`.

use std::collections::HashMap;

use glam::DVec3;

use super::source::Words;
use crate::base::error::Result;
use crate::formats::text::shortened;
use crate::scene::particles::{Cell, Crystal, Region};
use crate::scene::view::Axis;

/// What LAMMPS takes `INF` for.
const FAR: f64 = 1e20;
/// In one region. Unions of unions double them with every line.
const MOST_SHAPES: usize = 24;

const CELLS: [(&str, Cell); 8] = [
    ("sc", Cell::Sc),
    ("bcc", Cell::Bcc),
    ("fcc", Cell::Fcc),
    ("hcp", Cell::Hcp),
    ("diamond", Cell::Diamond),
    ("sq", Cell::Sq),
    ("sq2", Cell::Sq2),
    ("hex", Cell::Hex),
];

pub(super) struct Space {
    pub crystal: Option<Crystal>,
    /// The lengths of a lattice unit.
    pub spacings: DVec3,
    /// Each with the number of shapes in it.
    regions: HashMap<String, (Region, usize)>,
}

impl Default for Space {
    fn default() -> Self {
        Self { crystal: None, spacings: DVec3::ONE, regions: HashMap::new() }
    }
}

impl Space {
    pub fn lattice(&mut self, words: &mut Words, dimension: usize) -> Result<()> {
        let styles: Vec<&str> = CELLS.iter().map(|(name, _)| *name).chain(["none"]).collect();
        let (style, density) = (words.choice("the style", &styles)?, words.positive("the density")?);
        let Some(&(_, lattice)) = CELLS.iter().find(|(name, _)| *name == style) else {
            self.crystal = None;
            self.spacings = DVec3::splat(density);
            return Ok(());
        };
        let mut crystal = Crystal { lattice, density, shift: None, axes: None };
        while let Some(keyword) = words.optional() {
            if words.among(keyword, "the keyword", &["origin", "orient"])? == "origin" {
                crystal.shift = Some(words.vector("the origin")?.into());
            } else {
                let axis = axis(words)? as usize;
                for part in &mut crystal.axes.get_or_insert([[1, 0, 0], [0, 1, 0], [0, 0, 1]])[axis] {
                    *part = words.whole("a direction")?;
                }
            }
        }
        crystal.validate("crystal", dimension).map_err(|error| words.error(error))?;
        self.spacings = crystal.spacings();
        self.crystal = Some(crystal);
        Ok(())
    }

    /// The lengths of a unit in a command, by the keyword `units` anywhere in the rest of it.
    pub fn units(&self, words: &Words) -> DVec3 {
        if words.remaining().windows(2).any(|pair| pair == ["units", "box"]) {
            DVec3::ONE
        } else {
            self.spacings
        }
    }

    /// The region with this name, and the number of its shapes.
    pub fn named(&self, words: &Words, name: &str) -> Result<&(Region, usize)> {
        self.regions.get(name).ok_or_else(|| words.error(format!("there is no region `{}`", shortened(name))))
    }

    /// `corners` are those of the box, once there is one.
    pub fn region(&mut self, words: &mut Words, corners: Option<[DVec3; 2]>) -> Result<()> {
        let name = words.word("the name")?;
        let style = words
            .choice("the style", &["block", "prism", "sphere", "cylinder", "union", "intersect", "delete"])?;
        if style == "delete" {
            self.regions.remove(name);
            return Ok(());
        }
        words.require(!self.regions.contains_key(name), "there is a region of this name already")?;
        let (units, mut shapes) = (self.units(words), 1);
        let ends = |words: &mut Words, axis: usize| -> Result<[f64; 2]> {
            let mut end = |end: usize| match words.word("a bound")? {
                "INF" => Ok([-FAR, FAR][end]),
                "EDGE" => {
                    corners.map(|corners| corners[end][axis]).ok_or_else(|| words.error("EDGE needs a box"))
                }
                number => Ok(words.line.real(number, "a bound")? * units[axis]),
            };
            let ends = [end(0)?, end(1)?];
            words.require(ends[0] <= ends[1], "an upper bound is below its lower one").map(|()| ends)
        };
        let mut zone = match style {
            "block" | "prism" => {
                let ends = [ends(words, 0)?, ends(words, 1)?, ends(words, 2)?];
                if style == "prism" && words.vector("a tilt")? != DVec3::ZERO {
                    return Err(words.error("the prism is tilted, and only orthogonal boxes are modelled"));
                }
                Region::Block { low: ends.map(|[low, _]| low), high: ends.map(|[_, high]| high) }
            }
            "sphere" => Region::Sphere {
                center: (words.vector("the centre")? * units).into(),
                radius: words.not_negative("the radius")? * units.x,
            },
            "cylinder" => {
                let (axis, mut center) = (axis(words)?, [0.0; 3]);
                for across in (0..3).filter(|&across| across != axis as usize) {
                    center[across] = words.real("the centre")? * units[across];
                }
                let radius =
                    words.not_negative("the radius")? * if axis == Axis::X { units.y } else { units.x };
                Region::Cylinder { axis, center, radius, ends: ends(words, axis as usize)? }
            }
            _ => {
                let mut parts = Vec::new();
                for _ in 0..words.whole::<u32>("the number of regions")? {
                    let name = words.word("a region")?;
                    let (part, own) = self.named(words, name)?;
                    shapes += own;
                    let why = format_args!("a region can join at most {MOST_SHAPES} others");
                    words.require(shapes <= MOST_SHAPES, why)?;
                    parts.push(part.clone());
                }
                if style == "union" { Region::Union(parts) } else { Region::Intersection(parts) }
            }
        };
        let mut is_outside = false;
        while let Some(keyword) = words.optional() {
            match words.among(keyword, "the keyword", &["units", "side"])? {
                "units" => drop(words.choice("the unit", &["box", "lattice"])?),
                _ => is_outside = words.choice("the side", &["in", "out"])? == "out",
            }
        }
        if is_outside {
            zone = Region::Outside(zone.into());
        }
        self.regions.insert(name.to_owned(), (zone, shapes));
        Ok(())
    }
}

fn axis(words: &mut Words) -> Result<Axis> {
    Ok(match words.choice("the axis", &["x", "y", "z"])? {
        "x" => Axis::X,
        "y" => Axis::Y,
        _ => Axis::Z,
    })
}
