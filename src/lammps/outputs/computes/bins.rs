//! The bins in space of `compute chunk/atom`.

use std::f64::consts::PI;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::base::cell::Cell;
use crate::base::error::{Error, Result};
use crate::lammps::{Words, World};

pub(super) const MOST_CHUNKS: usize = 1 << 24;

/// What becomes of an atom outside all chunks.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Discard {
    Yes,
    /// It joins the nearest.
    No,
    /// The same, unless it lies beyond a `bound`.
    Mixed,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Anchor {
    /// From the lower bound to the upper.
    Share(f64),
    At(f64),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Slicing {
    axis: usize,
    origin: Anchor,
    width: f64,
}

/// Of a sphere, or of a cylinder.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Shells {
    centre: DVec3,
    /// 1 along the axes that distances are taken in, else 0.
    axes: DVec3,
    radii: [f64; 2],
    count: usize,
}

/// As a script states them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Binning {
    shells: Option<Shells>,
    slicings: Vec<Slicing>,
    bounds: [[Option<f64>; 2]; 3],
    /// Slices then go by fractions of the box.
    pub is_reduced: bool,
    /// Whether shells hold the nearest image.
    pub is_periodic: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Layers {
    low: f64,
    width: f64,
    count: usize,
}

/// As they lie in one box. Shells come first, and the last way of counting runs fastest.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Bins {
    binning: Box<Binning>,
    layers: Vec<Layers>,
    /// Of that box.
    size: DVec3,
}

fn axis(words: &mut Words, world: &World) -> Result<usize> {
    let name = words.choice("the axis", &["x", "y", "z"][..world.dimension])?;
    Ok(usize::from(name.as_bytes()[0] - b'x'))
}

impl Binning {
    pub fn read(style: &str, words: &mut Words, world: &World) -> Result<Self> {
        let mut own = Self::default();
        let slicings = ["bin/sphere", "bin/1d", "bin/2d", "bin/3d"].iter().position(|name| *name == style);
        for _ in 0..slicings.unwrap_or(1) {
            let axis = axis(words, world)?;
            words.require(own.slicings.iter().all(|other| other.axis != axis), "an axis is named twice")?;
            let named = ["lower", "center", "upper"].iter().position(|name| words.take(name));
            let origin = match named {
                Some(halves) => Anchor::Share(0.5 * halves as f64),
                None => Anchor::At(words.real("the origin")?),
            };
            own.slicings.push(Slicing { axis, origin, width: words.positive("the width")? });
        }
        if slicings.is_none_or(|count| count == 0) {
            let axes = own.slicings.first().map_or(DVec3::ONE, |along| DVec3::ONE - DVec3::AXES[along.axis]);
            let mut centre = DVec3::ZERO;
            for axis in (0..3).filter(|&axis| axes[axis] > 0.0) {
                centre[axis] = words.real("the centre")?;
            }
            let radii = [words.not_negative("the inner radius")?, words.positive("the outer radius")?];
            words.require(radii[0] < radii[1], "the inner radius must be the smaller")?;
            own.shells = Some(Shells { centre, axes, radii, count: words.count("the number of shells")? });
        }
        Ok(own)
    }

    pub fn read_bound(&mut self, words: &mut Words, world: &World) -> Result<()> {
        let axis = axis(words, world)?;
        for (side, name) in ["lower", "upper"].into_iter().enumerate() {
            self.bounds[axis][side] = if words.take(name) { None } else { Some(words.real("the bound")?) };
        }
        Ok(())
    }

    /// From lattice units.
    pub fn scale(&mut self, units: DVec3) {
        for Slicing { axis, origin, width } in &mut self.slicings {
            *width *= units[*axis];
            if let Anchor::At(at) = origin {
                *at *= units[*axis];
            }
            self.bounds[*axis].iter_mut().flatten().for_each(|bound| *bound *= units[*axis]);
        }
        if let Some(shells) = &mut self.shells {
            shells.centre *= units;
            shells.radii = shells.radii.map(|radius| radius * units[shells.axes.max_position()]);
        }
    }

    /// How many coordinates a bin has.
    pub fn ways(&self) -> usize {
        self.slicings.len() + usize::from(self.shells.is_some())
    }

    pub fn laid_out(&self, cell: &Cell) -> Result<Bins> {
        let mut binning = Box::new(self.clone());
        if let Some(shells) = binning.shells.as_mut().filter(|_| self.is_reduced) {
            shells.centre = cell.position(shells.centre);
            shells.radii = shells.radii.map(|radius| radius * cell.size[shells.axes.max_position()]);
        }
        let radial = binning.shells.map(|Shells { radii: [inner, outer], count, .. }| Layers {
            low: inner,
            width: (outer - inner) / count as f64,
            count,
        });
        let slices = self.slicings.iter().map(|&Slicing { axis, origin, width }| {
            let sides = if self.is_reduced {
                [0.0, 1.0]
            } else {
                [cell.origin[axis], cell.origin[axis] + cell.size[axis]]
            };
            let [low, high] = [0, 1].map(|side| self.bounds[axis][side].unwrap_or(sides[side]));
            let origin = match origin {
                Anchor::Share(share) => (1.0 - share) * low + share * high,
                Anchor::At(at) => at,
            };
            // The nearest edge of a bin that is not inside a bound, on the side of `outwards`.
            let edge = |bound: f64, outwards: f64| {
                let edge = origin + ((bound - origin) * width.recip()).trunc() * width;
                let is_short = (bound - origin) * outwards > 0.0 && (bound - edge) * outwards > 0.0;
                if is_short { edge + outwards * width } else { edge }
            };
            let (low, high) = (edge(low, -1.0), edge(high, 1.0));
            Layers { low, width, count: ((high - low) / width).round() as usize }
        });
        let layers: Vec<_> = radial.into_iter().chain(slices).collect();
        let count: f64 = layers.iter().map(|layers| layers.count as f64).product();
        if !(1.0..=MOST_CHUNKS as f64).contains(&count) {
            return Err(Error::input(format!("there would be {count} bins, and must be 1 to {MOST_CHUNKS}")));
        }
        Ok(Bins { binning, layers, size: cell.size })
    }
}

impl Bins {
    pub fn count(&self) -> usize {
        self.layers.iter().map(|layers| layers.count).product()
    }

    /// The bin of a wrapped position, counted from 0.
    pub fn find(&self, position: DVec3, cell: &Cell, world: &World, discard: Discard) -> Option<usize> {
        let Binning { shells, slicings, bounds, is_reduced, is_periodic } = &*self.binning;
        let radial = shells.map(|shells| {
            let way = position - shells.centre;
            let way = if *is_periodic { world.boundary.nearest_image(cell, way) } else { way };
            ((way * shells.axes).length(), [None; 2])
        });
        let place = if *is_reduced { (position - cell.origin) * cell.size.recip() } else { position };
        let place = if *is_reduced && world.boundary.is_triclinic { cell.fractions(position) } else { place };
        let along = slicings.iter().map(|slicing| (place[slicing.axis], bounds[slicing.axis]));
        radial.into_iter().chain(along).zip(&self.layers).try_fold(0, |bin, ((at, bounds), layers)| {
            let (layer, last) =
                (((at - layers.low) * layers.width.recip()).floor(), (layers.count - 1) as f64);
            let is_bounded = bounds[usize::from(layer > 0.0)].is_some();
            let is_lost = discard == Discard::Yes || (discard == Discard::Mixed && is_bounded);
            ((0.0..=last).contains(&layer) || !is_lost)
                .then(|| bin * layers.count + layer.clamp(0.0, last) as usize)
        })
    }

    /// Of a bin's middle.
    pub fn coordinates(&self, mut bin: usize) -> Vec<f64> {
        let mut coordinates = vec![0.0; self.layers.len()];
        for (own, layers) in coordinates.iter_mut().zip(&self.layers).rev() {
            *own = layers.low + ((bin % layers.count) as f64 + 0.5) * layers.width;
            bin /= layers.count;
        }
        coordinates
    }

    /// As in LAMMPS, only that of reduced bins follows the box.
    pub fn volume(&self, bin: usize, cell: &Cell, dimension: usize) -> f64 {
        let Binning { shells, slicings, is_reduced, .. } = &*self.binning;
        let size = if *is_reduced { cell.size } else { self.size };
        let whole: f64 = size.to_array()[..dimension].iter().product();
        let share = |slicing: &Slicing| {
            if *is_reduced { slicing.width } else { slicing.width / size[slicing.axis] }
        };
        if shells.is_none() {
            return whole * slicings.iter().map(share).product::<f64>();
        }
        let [inner, outer] = [-0.5, 0.5].map(|side| self.coordinates(bin)[0] + side * self.layers[0].width);
        match slicings.first() {
            Some(along) => PI * (outer.powi(2) - inner.powi(2)) * share(along) * size[along.axis],
            None => 4.0 / 3.0 * PI * (outer.powi(3) - inner.powi(3)),
        }
    }
}
