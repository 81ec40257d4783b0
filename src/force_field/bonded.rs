//! `[bonded]`: the forces within molecules, in the forms and units of LAMMPS.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::base::error::{Result, require, require_not_negative, require_positive};

/// Entry n of each list is for type n.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Bonded {
    pub bonds: Vec<BondType>,
    pub angles: Vec<AngleType>,
    pub dihedrals: Vec<DihedralType>,
    /// Factors on the pair potential of particles one, two and three bonds apart.
    /// Absent, they are 0, 1, 1 when all bonds are FENE, and otherwise 0, 0, 0.
    pub pair_scale: Option<[f64; 3]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BondType {
    #[serde(default)]
    pub style: BondStyle,
    #[serde(default)]
    pub k: f64,
    /// The rest length of a harmonic bond, the limit of a FENE bond.
    pub r0: f64,
    /// Of the WCA term of a FENE bond.
    #[serde(default = "one")]
    pub epsilon: f64,
    #[serde(default = "one")]
    pub sigma: f64,
    /// Holds the length at `r0` by a constraint instead.
    #[serde(default)]
    pub rigid: bool,
}

fn one() -> f64 {
    1.0
}

impl BondType {
    /// The bond of Kremer and Grest's melt, which generated chains have by default.
    pub const KREMER_GREST: Self =
        Self { style: BondStyle::Fene, k: 30.0, r0: 1.5, epsilon: 1.0, sigma: 1.0, rigid: false };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BondStyle {
    /// `k (r - r0)²`
    #[default]
    Harmonic,
    /// `-k r0² ln(1 - (r/r0)²) / 2`, plus WCA.
    Fene,
}

/// `k (theta - theta0)²`, with `theta0` in degrees and `k` per radian squared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AngleType {
    #[serde(default)]
    pub k: f64,
    pub theta0: f64,
    /// Holds the angle at `theta0` by a constraint instead. Both its bonds must be rigid.
    #[serde(default)]
    pub rigid: bool,
    /// Holds it only where its two rigid bonds are a whole cluster, as LAMMPS's `fix shake` does.
    /// The spring stays, and is at rest in those.
    #[serde(default)]
    pub rigid_in_triatomics: bool,
}

/// `k (1 + cos(n phi - phase))`, with `phase` in degrees and trans at 180.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DihedralType {
    pub k: f64,
    pub n: u32,
    #[serde(default)]
    pub phase: f64,
}

impl AngleType {
    /// One that exerts no force.
    pub const SLACK: Self = Self { k: 0.0, theta0: 120.0, rigid: false, rigid_in_triatomics: false };

    /// Whether a constraint holds an angle of this type, given whether it is one of the [`triatomics`].
    pub fn is_held(&self, is_triatomic: bool) -> bool {
        self.rigid || (self.rigid_in_triatomics && is_triatomic)
    }
}

/// The clusters of exactly three particles that these rigid bonds make, as angles in both directions.
pub(crate) fn triatomics(rods: impl IntoIterator<Item = [u32; 2]>) -> HashSet<[u32; 3]> {
    let mut partners: HashMap<u32, Vec<u32>> = HashMap::new();
    for (own, other) in rods.into_iter().flat_map(|[a, b]| [(a, b), (b, a)]) {
        partners.entry(own).or_default().push(other);
    }
    let mut angles = HashSet::new();
    for (&vertex, ends) in &partners {
        if let [first, last] = ends[..]
            && ends.iter().all(|end| partners[end].len() == 1)
        {
            angles.extend([[first, vertex, last], [last, vertex, first]]);
        }
    }
    angles
}

impl DihedralType {
    pub const SLACK: Self = Self { k: 0.0, n: 1, phase: 0.0 };
}

impl Bonded {
    pub fn pair_scale(&self) -> [f64; 3] {
        let all_fene = self.bonds.iter().all(|bond| bond.style == BondStyle::Fene);
        self.pair_scale.unwrap_or(if all_fene { [0.0, 1.0, 1.0] } else { [0.0; 3] })
    }

    pub fn validate(&self) -> Result<()> {
        for (number, bond) in (1..).zip(&self.bonds) {
            let key = |name: &str| format!("bonded.bonds.{number}.{name}");
            require_not_negative(bond.k, &key("k"))?;
            require_not_negative(bond.epsilon, &key("epsilon"))?;
            require_positive(bond.sigma, &key("sigma"))?;
            let may_be_zero = bond.style == BondStyle::Harmonic && !bond.rigid;
            if may_be_zero {
                require_not_negative(bond.r0, &key("r0"))
            } else {
                require_positive(bond.r0, &key("r0"))
            }?;
            require(
                !(bond.rigid && bond.style == BondStyle::Fene),
                &key("rigid"),
                "a FENE bond has no rest length to hold",
            )?;
        }
        for (number, angle) in (1..).zip(&self.angles) {
            let key = |name: &str| format!("bonded.angles.{number}.{name}");
            require_not_negative(angle.k, &key("k"))?;
            require(
                (0.0..=180.0).contains(&angle.theta0),
                &key("theta0"),
                "must lie between 0 and 180 degrees",
            )?;
            let holdable = (1.0..=179.0).contains(&angle.theta0);
            require(
                !angle.is_held(true) || holdable,
                &key("rigid"),
                "distances cannot hold a straight angle; use a stiff spring",
            )?;
        }
        require(
            self.pair_scale().iter().all(|scale| (0.0..=1.0).contains(scale)),
            "bonded.pair_scale",
            "must lie between 0 and 1",
        )
    }
}
