//! `[observe]`: what is measured on the way.

use serde::{Deserialize, Serialize};

use crate::base::error::{Result, require, require_positive};
use crate::base::units::dimensions;
use crate::scene::view::Axis;

const MOST_LAYERS: usize = 32;
const MOST_SLICES: u32 = 1024;
/// In diameters. Beyond a few, all is one cluster, and the search takes all pairs.
const LONGEST_CLUSTER_RANGE: f64 = 5.0;

/// Observables that cost time, and so are measured only when asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Observe {
    /// The curve `rdf`: the radial distribution function, up to `rdf_range` or half the box.
    pub rdf: bool,
    /// Absent, four times the largest diameter.
    pub rdf_range: Option<f64>,
    /// The curve of that name.
    pub structure_factor: bool,
    /// The reading `msd`: the mean-square displacement since this was switched on.
    pub msd: bool,
    /// The curve `speeds`: their distribution, and Maxwell's at the same temperature.
    pub speeds: bool,
    /// The readings `fcc`, `sixfold` and so on: the share of the particles in each local structure.
    pub structure: bool,
    /// The reading `gyration_radius`, of the molecules.
    pub gyration: bool,
    /// The readings `cluster_count` and so on, and the curve `cluster_sizes`.
    pub clusters: bool,
    /// The types that clusters are made of; empty, all.
    pub cluster_types: Vec<u32>,
    /// Particles touch within this times their mean diameter.
    pub cluster_range: f64,
    /// The readings `pressure_xx` and so on.
    pub pressure_tensor: bool,
    /// The reading of that name, for a slab with two faces across `profile_axis`.
    pub surface_tension: bool,
    /// The curve `profile`: the density along `profile_axis`, or else along the longest side.
    pub profile: bool,
    /// The curves of these names.
    pub velocity_profile: bool,
    pub temperature_profile: bool,
    pub profile_axis: Option<Axis>,
    pub profile_slices: u32,
    /// Shifts a periodic axis so that the centre of the particles lies in its middle.
    pub profile_centered: bool,
    /// The readings `layer_1_density` and so on. The ends are in sides of the box from that middle.
    pub layers: Vec<[f64; 2]>,
    /// The readings of these names, from the autocorrelations of the velocities and of the stress.
    pub diffusion: bool,
    pub viscosity: bool,
    /// How far those are followed and integrated.
    pub correlation_time: f64,
    /// The steps between two of their samples.
    pub correlate_every: u64,
    /// Adds a column or a reading for each type, or pair of types.
    pub by_species: bool,
    /// Makes averages over time of the profiles, g(r), the structure factor and the cluster sizes.
    pub average: bool,
    /// The steps between two samples of those, and of the surface tension.
    pub average_every: u64,
    /// The share of its time that every average leaves out at the start.
    pub settle: f64,
    /// Of a lattice, which has only this and `profile_axis`: the curve of that name, and the readings `tilt` and `twist`.
    pub director_profile: bool,
}

dimensions!(Observe {
    Length: rdf_range;
    Time: correlation_time;
    Number: cluster_types, cluster_range, profile_slices, layers, correlate_every, average_every, settle;
});

impl Default for Observe {
    fn default() -> Self {
        Self {
            rdf: false,
            rdf_range: None,
            structure_factor: false,
            msd: false,
            speeds: false,
            structure: false,
            gyration: false,
            clusters: false,
            cluster_types: Vec::new(),
            cluster_range: 1.5,
            pressure_tensor: false,
            surface_tension: false,
            profile: false,
            velocity_profile: false,
            temperature_profile: false,
            profile_axis: None,
            profile_slices: 128,
            profile_centered: false,
            layers: Vec::new(),
            diffusion: false,
            viscosity: false,
            correlation_time: 2.5,
            correlate_every: 5,
            by_species: false,
            average: false,
            average_every: 20,
            settle: 0.2,
            director_profile: false,
        }
    }
}

impl Observe {
    pub fn profiles_motion(&self) -> bool {
        self.velocity_profile || self.temperature_profile
    }

    pub fn has_profile(&self) -> bool {
        self.profile || self.profiles_motion()
    }

    /// Whether a curve is on that `average` applies to.
    pub fn can_average(&self) -> bool {
        self.has_profile() || self.rdf || self.structure_factor || self.clusters
    }

    pub fn correlates(&self) -> bool {
        self.diffusion || self.viscosity
    }

    /// Whether anything is gathered over time.
    pub fn accumulates(&self) -> bool {
        self.average && self.can_average() || self.surface_tension || self.correlates()
    }

    pub fn can_tell_species(&self) -> bool {
        self.profile || self.rdf || self.structure_factor || self.msd || self.diffusion
    }

    pub fn validate_for_lattice(&self) -> Result<()> {
        let rest = Self { director_profile: false, profile_axis: None, ..self.clone() };
        let why = "belongs to a scene with [particles], but for director_profile and profile_axis";
        require(rest == Self::default(), "observe", why)
    }

    pub(in crate::scene) fn validate(&self) -> Result<()> {
        require(!self.director_profile, "observe.director_profile", "belongs to a scene with [nematic]")?;
        self.rdf_range.map_or(Ok(()), |range| require_positive(range, "observe.rdf_range"))?;
        require_positive(self.correlation_time, "observe.correlation_time")?;
        require(self.correlate_every > 0, "observe.correlate_every", "must be at least 1")?;
        require(self.average_every > 0, "observe.average_every", "must be at least 1")?;
        require((0.0..=0.5).contains(&self.settle), "observe.settle", "is a share from 0 to 0.5")?;
        require(!self.cluster_types.contains(&0), "observe.cluster_types", "types count from 1")?;
        require(
            self.cluster_range > 0.0 && self.cluster_range <= LONGEST_CLUSTER_RANGE,
            "observe.cluster_range",
            format_args!("is in diameters, above 0 and at most {LONGEST_CLUSTER_RANGE}"),
        )?;
        require(
            (1..=MOST_SLICES).contains(&self.profile_slices),
            "observe.profile_slices",
            format_args!("must be from 1 to {MOST_SLICES}"),
        )?;
        require(
            self.layers.len() <= MOST_LAYERS,
            "observe.layers",
            format_args!("takes at most {MOST_LAYERS}"),
        )?;
        (1..).zip(&self.layers).try_for_each(|(number, &[low, high])| {
            require(
                low >= -1.0 && high <= 1.0 && (1e-6..=1.0).contains(&(high - low)),
                &format!("observe.layers.{number}"),
                "needs two rising numbers from -1 to 1, at most 1 apart: sides of the box from its middle",
            )
        })
    }
}
