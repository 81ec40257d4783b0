//! `[pair]`: the pair potential, and the kernel that sums it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{MOST_TYPES, Rung};
use crate::base::error::{Result, require, require_not_negative, require_positive};

/// The minimum of Lennard-Jones, in units of sigma.
pub(crate) const LJ_MINIMUM: f64 = 1.122_462_048_309_373;
/// In diameters.
const USUAL_CUTOFF: f64 = 2.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Pair {
    pub style: PairStyle,
    /// Absent, each pair has its [`Self::usual_cutoff`], and a table reaches to its end.
    pub cutoff: Option<f64>,
    pub shift: Shift,
    /// Adds the energy and pressure of a uniform fluid beyond the cutoff.
    pub tail: bool,
    /// How unlike types that have no entry take their sigma from the like ones.
    pub mix: Mixing,
    /// U as a function of `r`, for the style `formula`.
    pub formula: String,
    /// A LAMMPS table and its section, for the style `table`.
    pub file: Option<PathBuf>,
    pub keyword: Option<String>,
    /// Where a formula's table starts, in units of sigma. Closer pairs feel the force of that distance.
    pub inner: f64,
    /// The largest error of a tabulated force, relative to its size or to 1, whichever is larger.
    pub tolerance: Option<f64>,
    pub tables_in: TableMemory,
    pub coefficients: Vec<PairEntry>,
    pub kernel: Rung,
    /// How far lists reach beyond the cutoff. Absent, it is chosen from the system.
    pub skin: Option<f64>,
    /// A deliberate fault, unless 0: lists are rebuilt every so many steps, however far particles moved.
    pub stale_lists: u64,
}

impl Default for Pair {
    fn default() -> Self {
        Self {
            style: PairStyle::Lj,
            cutoff: None,
            shift: Shift::None,
            tail: false,
            mix: Mixing::Geometric,
            formula: "4 * epsilon * ((sigma/r)^12 - (sigma/r)^6)".into(),
            file: None,
            keyword: None,
            inner: 0.5,
            tolerance: None,
            tables_in: TableMemory::Texture,
            coefficients: Vec::new(),
            kernel: Rung::Auto,
            skin: None,
            stale_lists: 0,
        }
    }
}

/// The potential between two types. Absent keys come from `[pair]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PairEntry {
    pub types: [u32; 2],
    pub style: Option<PairStyle>,
    pub epsilon: f64,
    pub sigma: f64,
    pub cutoff: Option<f64>,
    /// Morse: the inverse width of the well.
    pub alpha: f64,
    /// Morse: the place of the minimum. Absent, that of Lennard-Jones.
    pub r0: Option<f64>,
    /// Yukawa: the inverse screening length.
    pub kappa: f64,
    pub formula: Option<String>,
    pub file: Option<PathBuf>,
    pub keyword: Option<String>,
}

impl Default for PairEntry {
    fn default() -> Self {
        Self {
            types: [1, 1],
            style: None,
            epsilon: 1.0,
            sigma: 1.0,
            cutoff: None,
            alpha: 5.0,
            r0: None,
            kappa: 1.0,
            formula: None,
            file: None,
            keyword: None,
        }
    }
}

impl PairEntry {
    pub fn epsilon(&self) -> f64 {
        self.epsilon
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PairStyle {
    /// `4 epsilon ((sigma/r)^12 - (sigma/r)^6)`
    Lj,
    /// Lennard-Jones plus epsilon up to its minimum, whatever the cutoff.
    Wca,
    /// `epsilon (exp(-2 alpha (r - r0)) - 2 exp(-alpha (r - r0)))`
    Morse,
    /// `epsilon exp(-kappa r) / r`
    Yukawa,
    Table,
    Formula,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shift {
    None,
    /// The energy reaches 0 at the cutoff.
    Energy,
    /// So does the force.
    Force,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mixing {
    Geometric,
    Arithmetic,
}

/// Where CUDA kernels read the polynomials of tabulated potentials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TableMemory {
    Texture,
    Shared,
}

impl Pair {
    /// How large the particles of an entry are: where Lennard-Jones crosses zero.
    pub fn diameter(&self, entry: &PairEntry) -> f64 {
        match (entry.style.unwrap_or(self.style), entry.r0) {
            (PairStyle::Morse, Some(r0)) => r0 / LJ_MINIMUM,
            _ => entry.sigma,
        }
    }

    /// The cutoff of an entry that has none of its own.
    pub fn usual_cutoff(&self, entry: &PairEntry) -> f64 {
        let is_screened = entry.style.unwrap_or(self.style) == PairStyle::Yukawa;
        let length = self.diameter(entry).max(if is_screened { entry.kappa.recip() } else { 0.0 });
        self.cutoff.unwrap_or(USUAL_CUTOFF * length)
    }

    /// The longest cutoff of the entries that have none of their own, or else that of the first.
    pub fn common_cutoff(&self) -> f64 {
        let open = self.coefficients.iter().filter(|entry| entry.cutoff.is_none());
        let first = || self.usual_cutoff(self.coefficients.first().unwrap_or(&PairEntry::default()));
        open.map(|entry| self.usual_cutoff(entry)).reduce(f64::max).unwrap_or_else(first)
    }

    /// Scales the per-pair cutoffs with a live change of the common one, unless they changed too.
    pub fn follow_cutoff(&mut self, old: &Self) {
        if self.cutoff != old.cutoff && self.coefficients == old.coefficients {
            let (before, after) = (old.common_cutoff(), self.common_cutoff());
            for cutoff in self.coefficients.iter_mut().filter_map(|entry| entry.cutoff.as_mut()) {
                *cutoff = *cutoff / before * after;
            }
        }
    }

    pub fn validate(&self) -> Result<()> {
        self.cutoff.map_or(Ok(()), |cutoff| require_positive(cutoff, "pair.cutoff"))?;
        require_positive(self.inner, "pair.inner")?;
        self.skin.map_or(Ok(()), |skin| require_not_negative(skin, "pair.skin"))?;
        self.tolerance.map_or(Ok(()), |tolerance| require_positive(tolerance, "pair.tolerance"))?;
        require(
            !self.tail || self.shift == Shift::None,
            "pair.tail",
            "tail corrections are for an unshifted potential",
        )?;
        require(
            self.coefficients.len() <= MOST_TYPES * (MOST_TYPES + 1) / 2,
            "pair.coefficients",
            format_args!("has more entries than {MOST_TYPES} types have pairs"),
        )?;
        for (index, entry) in self.coefficients.iter().enumerate() {
            let key = |name: &str| format!("pair.coefficients.{}.{name}", index + 1);
            require(!entry.types.contains(&0), &key("types"), "types count from 1")?;
            let [a, b] = entry.types;
            let repeated =
                self.coefficients[..index].iter().any(|other| other.types == [a, b] || other.types == [b, a]);
            require(!repeated, &key("types"), format_args!("types {a} and {b} have an entry already"))?;
            require_positive(entry.sigma, &key("sigma"))?;
            require_positive(entry.alpha, &key("alpha"))?;
            require_positive(entry.kappa, &key("kappa"))?;
            entry.cutoff.map_or(Ok(()), |cutoff| require_positive(cutoff, &key("cutoff")))?;
            entry.r0.map_or(Ok(()), |r0| require_positive(r0, &key("r0")))?;
            if matches!(entry.style.unwrap_or(self.style), PairStyle::Lj | PairStyle::Wca | PairStyle::Morse)
            {
                require_not_negative(entry.epsilon, &key("epsilon"))?;
            }
        }
        Ok(())
    }
}

pub(crate) type PairTable = Pair;
