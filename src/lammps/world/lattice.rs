//! The command `lattice`.

use glam::{DMat3, DVec3, IVec3};
use serde::{Deserialize, Serialize};

use super::wording::{axis, eight_digits};
use crate::base::error::{Error, Result};
use crate::base::units::Units;
use crate::force_field::MOST_PARTICLES;
use crate::lammps::{Script, Words};
use crate::scene::particles::Cell;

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

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Lattice {
    pub dimension: usize,
    /// In units of the cell.
    pub basis: Vec<DVec3>,
    /// Its columns are the edges of the cell, in units of `scale`.
    edges: DMat3,
    scale: f64,
    rotation: DMat3,
    shift: DVec3,
}

impl Lattice {
    /// The order of the operations is LAMMPS's, since `loop geom` draws velocities from the bits of positions.
    pub fn position(&self, in_cells: DVec3) -> DVec3 {
        self.rotation * (self.edges * in_cells * self.scale) + self.shift
    }

    /// In sites for each unit of volume, or of area.
    pub fn density(&self) -> f64 {
        self.basis.len() as f64 / self.edges.determinant().abs() / self.scale.powi(self.dimension as i32)
    }

    /// All cells that reach into a box, with x running fastest.
    pub fn cells(&self, [low, high]: [DVec3; 2]) -> Result<impl Iterator<Item = DVec3> + use<>> {
        let inverse = (self.rotation * self.edges * self.scale).inverse();
        let middle = inverse * (0.5 * (low + high) - self.shift);
        let half = inverse.abs() * (0.5 * (high - low).max(DVec3::ZERO));
        let flat = DVec3::new(1.0, 1.0, f64::from(self.dimension == 3));
        let (first, last) = (((middle - half).floor() - 1.0) * flat, ((middle + half).floor() + 1.0) * flat);
        let is_small =
            (last - first + 1.0).element_product() * (self.basis.len() as f64) < 8.0 * MOST_PARTICLES as f64;
        if !(is_small && first.abs().max(last.abs()).cmplt(DVec3::splat(1e9)).all()) {
            return Err(Error::input("the box spans too many cells of the lattice"));
        }
        let (first, last) = (first.as_ivec3(), last.as_ivec3());
        let rows = (first.z..=last.z).flat_map(move |z| (first.y..=last.y).map(move |y| (y, z)));
        Ok(rows.flat_map(move |(y, z)| (first.x..=last.x).map(move |x| IVec3::new(x, y, z).as_dvec3())))
    }

    /// The sides of the box round one cell, before it is shifted.
    fn spacings(&self) -> DVec3 {
        let corners =
            (0..8).map(|bits| self.position(IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2).as_dvec3()));
        corners.clone().fold(DVec3::MIN, DVec3::max) - corners.fold(DVec3::MAX, DVec3::min)
    }
}

fn fractions(words: &mut Words, what: &str, dimension: usize) -> Result<DVec3> {
    let parts = words.vector(what)?;
    let is_within = parts.min_element() >= 0.0 && parts.max_element() < 1.0;
    words.require(is_within, format_args!("{what} must be at least 0 and below 1"))?;
    words.require(dimension == 3 || parts.z == 0.0, format_args!("{what} must lie in the plane"))?;
    Ok(parts)
}

impl Script {
    pub(super) fn read_lattice(&mut self, words: &mut Words) -> Result<()> {
        let styles: Vec<&str> = CELLS.iter().map(|(name, _)| *name).chain(["custom", "none"]).collect();
        let (style, scale) = (words.choice("the style", &styles)?, words.positive("the scale")?);
        let (lattice, spacings) = match style {
            "none" => (None, DVec3::splat(scale)),
            _ => self.lattice_of(words, style, scale).map(|(lattice, spacings)| (Some(lattice), spacings))?,
        };
        self.world.lattice = lattice;
        self.world.spacings = spacings;
        self.say(&format!(
            "Lattice spacing in x,y,z = {}\n",
            spacings.to_array().map(eight_digits).join(" ")
        ));
        Ok(())
    }

    /// With its spacings. In reduced units `scale` is a density, and else a length.
    fn lattice_of(&self, words: &mut Words, style: &str, mut scale: f64) -> Result<(Lattice, DVec3)> {
        let (dimension, cell) =
            (self.world.dimension, CELLS.iter().find(|own| own.0 == style).map(|own| own.1));
        let fits = cell.is_none_or(|cell| cell.dimension() == dimension);
        words.require(fits, format_args!("`{style}` is no lattice of {dimension} dimensions"))?;
        let mut basis: Vec<DVec3> =
            cell.iter().flat_map(|cell| cell.sites()).map(|&site| site.into()).collect();
        let mut edges = DMat3::from_diagonal(cell.map_or(DVec3::ONE, Cell::shape));
        let (mut origin, mut directions, mut spacings) = (DVec3::ZERO, DVec3::AXES, None);
        while words.peek().is_some() {
            let keyword =
                words.choice("the keyword", &["origin", "orient", "spacing", "a1", "a2", "a3", "basis"])?;
            match keyword {
                "origin" => origin = fractions(words, "the origin", dimension)?,
                "orient" => {
                    let direction = &mut directions[axis(words, ["x", "y", "z"])?];
                    for axis in 0..3 {
                        direction[axis] = words.whole::<i16>("a direction")?.into();
                    }
                }
                "spacing" => spacings = Some(words.vector("a spacing")?),
                _ if cell.is_some() => {
                    return Err(words.error(format!("`{keyword}` is for the style custom")));
                }
                "a1" => edges.x_axis = words.vector("an edge")?,
                "a2" => edges.y_axis = words.vector("an edge")?,
                "a3" => edges.z_axis = words.vector("an edge")?,
                _ => basis.push(fractions(words, "a site of the basis", dimension)?),
            }
        }
        let ([x, y, z], volume) = (directions, edges.x_axis.dot(edges.y_axis.cross(edges.z_axis)).abs());
        let is_proper = [x.dot(y), y.dot(z), z.dot(x)] == [0.0; 3] && x.cross(y).dot(z) > 0.0;
        words.require(is_proper, "the directions of `orient` must be at right angles, and right-handed")?;
        words.require(!basis.is_empty(), "a custom lattice needs a `basis`")?;
        words.require(volume.is_normal(), "the edges of the cell must not lie in one plane")?;
        let is_flat = [x.z, y.z, edges.x_axis.z, edges.y_axis.z, edges.z_axis.x, edges.z_axis.y] == [0.0; 6];
        words.require(dimension == 3 || is_flat, "a flat lattice must stay in its plane")?;
        if self.world.system.units == Units::Lj {
            scale = (basis.len() as f64 / volume / scale).powf(1.0 / dimension as f64);
        }
        let rotation = DMat3::from_cols(x / x.length(), y / y.length(), z / z.length()).transpose();
        let lattice = Lattice { dimension, basis, edges, scale, rotation, shift: DVec3::ZERO };
        let spacings = spacings.map_or_else(|| lattice.spacings(), |given| given * scale);
        words.require(
            spacings.is_finite() && spacings.min_element() > 0.0,
            "the spacings must be finite, and above 0",
        )?;
        Ok((Lattice { shift: spacings * origin, ..lattice }, spacings))
    }
}
