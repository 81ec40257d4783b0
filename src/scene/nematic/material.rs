//! What the lattice is made of, and the fields on it. All of it is live unless it says otherwise.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Nematic;
use super::scales::UNIT_SUSCEPTIBILITY;
use crate::base::error::{Result, require, require_positive};

/// The energy density `(a/2) tr Q² + (b/3) tr Q³ + (c/4) (tr Q²)²`.
///
/// `A`, `B` and `C` may have any unit; they are divided by the size of the `A` that the scene
/// starts with. `a`, `b` and `c` are taken as they stand, and win. A running model fills in all six.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Phase {
    #[serde(rename = "A")]
    pub physical_a: Option<f64>,
    #[serde(rename = "B")]
    pub physical_b: Option<f64>,
    #[serde(rename = "C")]
    pub physical_c: Option<f64>,
    /// The temperature: -1 by default, and isotropic above `b²/27c`.
    pub a: Option<f64>,
    pub b: Option<f64>,
    pub c: Option<f64>,
}

impl Phase {
    /// The `A`, `B` and `C` of 5CB, in MJ/m³.
    pub const USUAL: [f64; 3] = [-0.172, -2.12, 1.73];

    /// The size of that `A`, in J/m³.
    pub const USUAL_DENSITY: f64 = -1e6 * Self::USUAL[0];

    /// The size of `A`, which a scene's start takes for its unit of energy density.
    pub fn unit(&self) -> f64 {
        self.physical_a.filter(|&a| a != 0.0).unwrap_or(Self::USUAL[0]).abs()
    }

    /// a, b and c of a scene's start.
    pub fn starting(&self) -> [f64; 3] {
        self.after(&Self::default(), self.unit())
    }

    /// a, b and c. Each wins over its capital, unless only the capital differs from `old`.
    pub fn after(&self, old: &Self, unit: f64) -> [f64; 3] {
        [0, 1, 2].map(|which| {
            let (physical, reduced) = (self.physical()[which], self.reduced()[which]);
            let overruled = reduced == old.reduced()[which] && physical != old.physical()[which];
            reduced.filter(|_| !overruled).unwrap_or(physical.unwrap_or(Self::USUAL[which]) / unit)
        })
    }

    pub fn physical(&self) -> [Option<f64>; 3] {
        [self.physical_a, self.physical_b, self.physical_c]
    }

    pub fn reduced(&self) -> [Option<f64>; 3] {
        [self.a, self.b, self.c]
    }
}

/// Either Landau-de Gennes constants `L…` or Frank constants `K…`; a pitch goes with both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "UPPERCASE")]
pub(crate) struct Elastic {
    /// 4.64 if absent; the other `L` are 0.
    pub l1: Option<f64>,
    pub l2: Option<f64>,
    pub l3: Option<f64>,
    pub l4: Option<f64>,
    pub l6: Option<f64>,
    /// Splay, at the order that the scene starts with.
    pub k1: Option<f64>,
    /// Twist; `K1` if absent.
    pub k2: Option<f64>,
    /// Bend; `K1` if absent.
    pub k3: Option<f64>,
    /// Saddle-splay; `K2` if absent.
    pub k24: Option<f64>,
    /// Sites per whole turn of the director, in place of `L4`. Positive is right-handed.
    #[serde(rename = "pitch")]
    pub pitch: Option<f64>,
}

impl Elastic {
    pub const USUAL_L1: f64 = 4.64;
    /// What the pitch tends to as L4 grows without bound.
    pub const TIGHTEST_PITCH: f64 = 8.0;

    fn validate(&self) -> Result<()> {
        let frank = [("K1", self.k1), ("K2", self.k2), ("K3", self.k3)];
        for (name, value) in frank {
            value.map_or(Ok(()), |value| require_positive(value, &format!("nematic.elastic.{name}")))?;
        }
        if [self.k1, self.k2, self.k3, self.k24] != [None; 4] {
            require(
                [self.l1, self.l2, self.l3, self.l4, self.l6] == [None; 5],
                "nematic.elastic",
                "has either L1 to L6 or Frank constants, not both; set the whole table to change over",
            )?;
            require(self.k1.is_some(), "nematic.elastic", "Frank constants need K1")?;
        }
        let key = "nematic.elastic.pitch";
        require(self.pitch.is_none() || self.l4.is_none(), key, "stands in place of L4; give only one")?;
        require(
            self.pitch.is_none_or(|pitch| pitch.abs() > Self::TIGHTEST_PITCH),
            key,
            "must be above 8 sites, with either sign, since no L4 twists a lattice more tightly; leave it out \
             for no twist",
        )
    }
}

/// An imposed field `H`, with energy density `-(isotropic H² + anisotropy H·Q·H)/2`.
/// On spins the magnetic field has the energy `-H·s`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Field {
    pub field: [f64; 3],
    /// Lines of `x y z Hx Hy Hz`, added to `field`.
    pub file: Option<PathBuf>,
    /// Positive turns the director along the field.
    pub anisotropy: f64,
    /// Only shifts the energy.
    pub isotropic: f64,
    /// Relative, across and along the director. For the electric field it takes the place of those two.
    pub permittivity: Option<[f64; 2]>,
    /// In SI, along the director less across it. For the magnetic field it takes the place of `anisotropy`.
    pub susceptibility: Option<f64>,
}

/// Reads a [`Field`] that has one of its last two keys.
macro_rules! field_with {
    ($reader:ident, $own:ident: $type:ty, $foreign:ident: $other:ty) => {
        #[derive(Deserialize)]
        #[serde(remote = "Field", default = "Field::default", deny_unknown_fields)]
        pub(super) struct $reader {
            field: [f64; 3],
            file: Option<PathBuf>,
            anisotropy: f64,
            isotropic: f64,
            $own: Option<$type>,
            #[serde(skip)]
            $foreign: Option<$other>,
        }
    };
}
field_with!(Electric, permittivity: [f64; 2], susceptibility: f64);
field_with!(Magnetic, susceptibility: f64, permittivity: [f64; 2]);

impl Field {
    /// The isotropic part and the anisotropy. Constants of a real material hold at this `order`.
    pub fn response(&self, order: f64) -> [f64; 2] {
        let per_q = |difference: f64| difference / (1.5 * order);
        match (self.permittivity, self.susceptibility) {
            (Some([across, along]), _) => [(2.0 * across + along) / 3.0, per_q(along - across)],
            (_, Some(difference)) => [self.isotropic, per_q(difference / UNIT_SUSCEPTIBILITY)],
            _ => [self.isotropic, self.anisotropy],
        }
    }
}

impl Default for Field {
    fn default() -> Self {
        Self {
            field: [0.0; 3],
            file: None,
            anisotropy: 0.5,
            isotropic: 0.0,
            permittivity: None,
            susceptibility: None,
        }
    }
}

/// Unit vectors with the energy `(coupling/2) |s - s'|²` on each link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Spins {
    /// 2 keeps the spins in the xy plane; or 3. Not live.
    pub components: u32,
    pub coupling: f64,
}

impl Default for Spins {
    fn default() -> Self {
        Self { components: 3, coupling: 1.0 }
    }
}

pub(super) fn validate(nematic: &Nematic) -> Result<()> {
    let phase = &nematic.phase;
    for (name, value) in [("C", phase.physical_c), ("c", phase.c)] {
        value.map_or(Ok(()), |value| require_positive(value, &format!("nematic.phase.{name}")))?;
    }
    for (name, value) in [("B", phase.physical_b), ("b", phase.b)] {
        let key = format!("nematic.phase.{name}");
        require(value.is_none_or(|value| value <= 0.0), &key, "must not be positive in a nematic of rods")?;
    }
    nematic.elastic.validate()?;
    let (electric, magnetic) = (&nematic.electric, &nematic.magnetic);
    let is_relative = electric.permittivity.iter().flatten().all(|part| (1.0..=1e6).contains(part));
    require(
        is_relative,
        "nematic.electric.permittivity",
        "is relative to the vacuum's, so from 1 to a million",
    )?;
    let is_slight = magnetic.susceptibility.is_none_or(|difference| difference.abs() <= 1e-3);
    require(is_slight, "nematic.magnetic.susceptibility", "is in SI, such as 1.4e-6, and at most 1e-3")?;
    let Some(spins) = &nematic.spins else { return Ok(()) };
    require((2..=3).contains(&spins.components), "nematic.spins.components", "must be 2 or 3")?;
    require_positive(spins.coupling, "nematic.spins.coupling")?;
    let unused = "has no effect on spins; they have `spins.coupling` and `magnetic.field`";
    require(*phase == Phase::default(), "nematic.phase", unused)?;
    require(nematic.elastic == Elastic::default(), "nematic.elastic", unused)?;
    require(magnetic.susceptibility.is_none(), "nematic.magnetic.susceptibility", unused)?;
    require(nematic.electric == Field::default(), "nematic.electric", unused)
}
