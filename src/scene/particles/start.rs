//! `[particles]`: the start.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Fill, Insert, MOST_TYPES};
use crate::base::error::{Result, require, require_not_negative, require_positive};
use crate::base::units::dimensions;
use crate::scene::Settings;

/// Absent keys have defaults that depend on the others, so most are options.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Particles {
    /// A LAMMPS data file or a trajectory, in place of a generated start.
    pub file: Option<PathBuf>,
    /// The frame of a trajectory, from 1, or from -1 backwards. Absent, the last.
    pub frame: Option<i64>,
    /// Shows the trajectory's frames, one for each step, instead of simulating.
    pub play: bool,
    /// Lets go of the particles that the file marks as pinned.
    pub ignore_pins: bool,
    pub dimension: Option<usize>,
    pub lattice: Option<Lattice>,
    /// Unit cells along each axis; two numbers make the system flat.
    pub cells: Option<Vec<u32>>,
    /// The number of particles of a gas; 0 leaves the box empty.
    pub count: Option<u64>,
    pub density: Option<f64>,
    /// Draws new velocities, also for a file.
    pub temperature: Option<f64>,
    pub seed: Option<u64>,
    /// The share of each type in a mixture.
    pub fractions: Vec<f64>,
    /// The mass of each type.
    pub masses: Vec<f64>,
    /// Joins the particles into chains of this many.
    pub chain_length: Option<u32>,
    /// The name of each type, as the window shows it and as files give and take it.
    pub names: Vec<String>,
    /// The low and high side along each axis of the box that `fill` fills.
    pub bounds: Vec<[f64; 2]>,
    pub fill: Vec<Fill>,
    /// Put among the other particles, in this order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub insert: Vec<Insert>,
    pub draw: Option<Draw>,
}

/// Has velocities drawn as by LAMMPS's `velocity create`, from the same random numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Draw {
    pub seed: u64,
    #[serde(default)]
    pub distribution: Distribution,
    #[serde(default)]
    pub by: DrawOrder,
    #[serde(default)]
    pub keep_drift: bool,
    #[serde(default)]
    pub remove_rotation: bool,
    /// Scales to the temperature as if no bond were rigid. Constraints then take their share of the energy.
    #[serde(default)]
    pub before_constraints: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Distribution {
    #[default]
    Uniform,
    Gaussian,
}

/// What a particle's random numbers depend on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum DrawOrder {
    #[default]
    Id,
    Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Lattice {
    /// Simple cubic, or square in two dimensions.
    #[serde(alias = "square")]
    Sc,
    Bcc,
    Fcc,
    /// Triangular in two dimensions, close-packed in three.
    #[serde(alias = "hex", alias = "hcp")]
    Hexagonal,
    /// Random and free of overlaps.
    Gas,
}

dimensions!(Particles {
    Density: density;
    Temperature: temperature;
    Mass: masses;
    Length: bounds;
    Number: frame, dimension, cells, count, seed, fractions, chain_length, draw.seed;
});

impl Settings {
    /// Whether it has particles in two dimensions.
    pub fn is_flat(&self) -> bool {
        self.particles.as_ref().is_some_and(|keys| keys.dimension() == 2)
    }

    /// That of a type of particles, counted from 1.
    pub fn type_name(&self, kind: u32) -> String {
        let name = self.particles.as_ref().and_then(|keys| keys.names.get((kind as usize).wrapping_sub(1)));
        name.filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| format!("Type {kind}"))
    }
}

impl Particles {
    pub fn dimension(&self) -> usize {
        let bounded = Some(self.bounds.len()).filter(|&axes| axes > 0);
        self.dimension.or(self.cells.as_ref().map(Vec::len)).or(bounded).unwrap_or(3)
    }

    pub fn lattice(&self) -> Lattice {
        self.lattice.unwrap_or(match self.dimension() {
            _ if self.count.is_some() => Lattice::Gas,
            _ if self.chain_length.is_some() => Lattice::Sc,
            2 => Lattice::Hexagonal,
            _ => Lattice::Fcc,
        })
    }

    /// Whether the box has no particles but those that are inserted.
    pub fn starts_empty(&self) -> bool {
        let is_generated = self.lattice.is_some() || self.cells.is_some() || self.chain_length.is_some();
        let has_others =
            is_generated || self.density.is_some() || self.file.is_some() || !self.fill.is_empty();
        self.count.map_or(!self.insert.is_empty() && !has_others, |count| count == 0)
    }

    /// The fewest types that its names and inserts speak of. A file may have more names than types.
    pub fn least_types(&self) -> usize {
        let named = if self.file.is_none() && self.masses.is_empty() { self.names.len() } else { 0 };
        self.insert.iter().map(Insert::types).fold(named, usize::max)
    }

    /// `kind` counts from 1.
    #[cfg(feature = "gui")]
    pub fn name_type(&mut self, kind: u32, name: &str) {
        self.names.extend((self.names.len() as u32 + 1..=kind).map(|kind| format!("Type {kind}")));
        self.names[kind as usize - 1] = if name.is_empty() { format!("Type {kind}") } else { name.into() };
    }

    /// Refuses a live change of the keys that only the start reads.
    pub fn require_same_start(&self, before: &Self) -> Result<()> {
        let (names, masses) = (self.names.clone(), self.masses.clone());
        let live = Self { names, masses, density: self.density, seed: self.seed, ..before.clone() };
        require(
            *self == live,
            "particles",
            "describes the start; only `names`, `masses`, `density` and `seed` can change while the scene runs",
        )
    }

    fn validate_sources(&self) -> Result<()> {
        let (has_file, fills) = (self.file.is_some(), !self.fill.is_empty());
        require(has_file || self.frame.is_none(), "particles.frame", "needs a trajectory in `file`")?;
        require(has_file || !self.play, "particles.play", "needs a trajectory in `file`")?;
        require(self.frame != Some(0), "particles.frame", "frames count from 1, or from -1 backwards")?;
        require(!self.play || self.frame.is_none(), "particles.frame", "`play` begins with the first")?;
        require(!(has_file && fills), "particles.fill", "is for a generated start, but `file` is given too")?;
        require(
            self.bounds.len() == if fills { self.dimension() } else { 0 },
            "particles.bounds",
            "goes with `fill`, and needs a low and a high side for each dimension",
        )?;
        let is_open = |[low, high]: &[f64; 2]| low < high && (high - low).is_finite();
        require(
            self.bounds.iter().all(is_open),
            "particles.bounds",
            "each high side must be above the low one",
        )?;
        require(
            self.names.len() <= MOST_TYPES,
            "particles.names",
            format_args!("there can be at most {MOST_TYPES} types"),
        )?;
        (1..).zip(&self.fill).try_for_each(|(number, fill)| {
            fill.validate(&format!("particles.fill.{number}"), self.dimension())
        })
    }

    pub(super) fn validate(&self) -> Result<()> {
        if let Some(cells) = &self.cells {
            require(
                (2..=3).contains(&cells.len()),
                "particles.cells",
                "needs three numbers, or two for a flat system",
            )?;
            require(!cells.contains(&0), "particles.cells", "needs at least one cell along each axis")?;
            let flat_with_one_layer = self.dimension() == 2 && cells.get(2) == Some(&1);
            require(
                cells.len() == self.dimension() || flat_with_one_layer,
                "particles.cells",
                "needs one number per dimension",
            )?;
        }
        require((2..=3).contains(&self.dimension()), "particles.dimension", "must be 2 or 3")?;
        self.density.map_or(Ok(()), |density| super::require_density(density, "particles.density"))?;
        self.temperature
            .map_or(Ok(()), |temperature| require_not_negative(temperature, "particles.temperature"))?;
        self.masses.iter().try_for_each(|&mass| require_positive(mass, "particles.masses"))?;
        self.fractions.iter().try_for_each(|&share| require_not_negative(share, "particles.fractions"))?;
        require(
            self.fractions.is_empty() || self.fractions.iter().sum::<f64>() > 0.0,
            "particles.fractions",
            "must not all be 0",
        )?;
        for (key, types) in
            [("particles.fractions", self.fractions.len()), ("particles.masses", self.masses.len())]
        {
            require(types <= MOST_TYPES, key, format_args!("there can be at most {MOST_TYPES} types"))?;
        }
        (1..)
            .zip(&self.insert)
            .try_for_each(|(number, keys)| keys.validate(&format!("particles.insert.{number}")))?;
        require(self.chain_length != Some(0), "particles.chain_length", "must be at least 1")?;

        self.validate_sources()?;
        if self.file.is_some() || !self.fill.is_empty() {
            let source = if self.file.is_some() { "file" } else { "fill" };
            let generated = [
                ("lattice", self.lattice.is_some()),
                ("cells", self.cells.is_some()),
                ("count", self.count.is_some()),
                ("density", self.density.is_some()),
                ("fractions", !self.fractions.is_empty()),
                ("chain_length", self.chain_length.is_some()),
            ];
            return generated.iter().try_for_each(|(name, given)| {
                require(
                    !given,
                    &format!("particles.{name}"),
                    format_args!("is for a generated start, but `{source}` is given too"),
                )
            });
        }
        let lattice = self.lattice();
        let needs_depth = matches!(lattice, Lattice::Bcc | Lattice::Fcc);
        require(
            self.dimension() == 3 || !needs_depth,
            "particles.lattice",
            "in two dimensions the choices are sc, hexagonal and gas",
        )?;
        let threadable = self.chain_length.is_none() || matches!(lattice, Lattice::Sc | Lattice::Gas);
        require(
            threadable,
            "particles.lattice",
            "chains start folded on `sc`, or as random walks in a `gas`",
        )?;
        match lattice {
            Lattice::Gas => require(self.cells.is_none(), "particles.cells", "a gas takes `count` instead"),
            _ => require(self.count.is_none(), "particles.count", "a lattice takes `cells` instead"),
        }
    }
}
