//! `[bonded]`: the forces within molecules, in the forms and units of LAMMPS.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::de::{Error, MapAccess};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::keys::{self, Entry};
use crate::base::error::{Result, require, require_positive};
use crate::laws::bonded::Description;
pub(crate) use crate::laws::bonded::angle::AngleStyle;
pub(crate) use crate::laws::bonded::bond::BondStyle;
pub(crate) use crate::laws::bonded::dihedral::DihedralStyle;
pub(crate) use crate::laws::bonded::improper::ImproperStyle;
use crate::laws::parameter::{Fallback, Values};
use crate::laws::style::Style;

/// Entry n of each list is for type n.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Bonded {
    pub bonds: Vec<BondType>,
    pub angles: Vec<AngleType>,
    pub dihedrals: Vec<DihedralType>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub impropers: Vec<ImproperType>,
    /// Factors on the pair potential of particles one, two and three bonds apart.
    /// Absent, they are 0, 1, 1 when all bonds are FENE, and otherwise 0, 0, 0.
    pub pair_scale: Option<[f64; 3]>,
}

pub(crate) type BondType = TermType<BondStyle>;
pub(crate) type AngleType = TermType<AngleStyle>;
pub(crate) type DihedralType = TermType<DihedralStyle>;
pub(crate) type ImproperType = TermType<ImproperStyle>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TermType<S> {
    pub style: S,
    pub values: Values,
    /// Holds it at rest by a constraint instead. Both bonds of such an angle must be rigid.
    pub rigid: bool,
    /// Holds an angle only where its two rigid bonds are a whole cluster, as LAMMPS's `fix shake` does.
    /// The spring stays, and is at rest in those.
    pub rigid_in_triatomics: bool,
    /// A LAMMPS table and its section, for the style `table`.
    pub file: Option<PathBuf>,
    pub keyword: Option<String>,
}

/// The laws of one kind of term. The first is the default.
pub(crate) trait TermStyle: Style<Description = Description> {
    /// As LAMMPS's commands call it.
    const KIND: &str;
    /// Beside the parameters.
    const KEYS: &[&str];
    /// The values with which the first law exerts no force.
    const SLACK: Values;

    fn has_file(self) -> bool {
        self.law().lammps == "table"
    }
}

impl TermStyle for BondStyle {
    const KIND: &str = "bond";
    const KEYS: &[&str] = &["style", "rigid", "file", "keyword"];
    const SLACK: Values = Values::of(&[("r0", 1.0)]);
}

impl TermStyle for AngleStyle {
    const KIND: &str = "angle";
    const KEYS: &[&str] = &["style", "rigid", "rigid_in_triatomics", "file", "keyword"];
    const SLACK: Values = Values::of(&[("theta0", 120.0)]);
}

impl TermStyle for DihedralStyle {
    const KIND: &str = "dihedral";
    const KEYS: &[&str] = &["style"];
    const SLACK: Values = Values::of(&[("k", 0.0), ("n", 1.0)]);
}

impl TermStyle for ImproperStyle {
    const KIND: &str = "improper";
    const KEYS: &[&str] = &["style"];
    const SLACK: Values = Values::of(&[("chi0", 0.0)]);
}

impl BondType {
    /// The bond of Kremer and Grest's melt, which generated chains have by default.
    pub const KREMER_GREST: Self = Self::of(BondStyle::Fene, Values::of(&[("k", 30.0), ("r0", 1.5)]));

    /// The same between particles of this diameter.
    pub fn kremer_grest(sigma: f64) -> Self {
        let usual = Self::KREMER_GREST.numbers();
        Self::new(BondStyle::Fene, &[usual[0] / (sigma * sigma), usual[1] * sigma, usual[2], sigma])
    }
}

impl<S: TermStyle> TermType<S> {
    pub const SLACK: Self = Self::of(S::ALL[0], S::SLACK);

    const fn of(style: S, values: Values) -> Self {
        Self { style, values, rigid: false, rigid_in_triatomics: false, file: None, keyword: None }
    }

    /// `numbers` are its first parameters.
    pub fn new(style: S, numbers: &[f64]) -> Self {
        Self::of(style, style.parameters().iter().zip(numbers.iter().copied()).collect())
    }

    /// Those of LAMMPS's command.
    pub fn numbers(&self) -> Vec<f64> {
        self.style.law().lammps_parameters().iter().map(|parameter| self.values.get(parameter)).collect()
    }

    /// The length, or the angle in degrees, that it has at rest or near it.
    pub fn rest(&self) -> f64 {
        (self.style.law().rest)(&self.values)
    }

    /// The length that a bond cannot reach.
    pub fn longest(&self) -> Option<f64> {
        (self.style.law().breaks_at)(&self.values)
    }

    /// Whether a constraint holds a term of this type, given whether it is one of the [`triatomics`].
    pub fn is_held(&self, is_triatomic: bool) -> bool {
        self.rigid || (self.rigid_in_triatomics && is_triatomic)
    }

    fn validate(all: &[Self], rigid: impl Fn(&Self, &str) -> Result<()>) -> Result<()> {
        for (number, own) in (1..).zip(all) {
            let (key, law) = (format!("bonded.{}s.{number}", S::KIND), own.style.law());
            law.parameters.iter().try_for_each(|parameter| parameter.validate(&own.values, &key))?;
            if own.is_held(true) {
                let rest = if S::KIND == "bond" { "length" } else { "angle" };
                let why = format_args!("a {} {} has no rest {rest} to hold", law.title, S::KIND);
                require(law.may_be_rigid, &format!("{key}.rigid"), why)?;
                rigid(own, &key)?;
            }
        }
        Ok(())
    }
}

impl<S: TermStyle> Default for TermType<S> {
    fn default() -> Self {
        Self::new(S::ALL[0], &[])
    }
}

impl<S: TermStyle> Entry for TermType<S> {
    type Style = S;
    const KEYS: &[&str] = S::KEYS;

    fn read<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> std::result::Result<(), A::Error> {
        match key {
            "style" => self.style = map.next_value()?,
            "rigid" => self.rigid = map.next_value()?,
            "file" => self.file = map.next_value()?,
            "keyword" => self.keyword = map.next_value()?,
            _ => self.rigid_in_triatomics = map.next_value()?,
        }
        Ok(())
    }

    fn values(&mut self) -> &mut Values {
        &mut self.values
    }
}

impl<'de, S: TermStyle> Deserialize<'de> for TermType<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let own: Self = keys::read(deserializer)?;
        let mut required = own.style.parameters().iter().filter(|key| key.default == Fallback::Required);
        let missing = required.find(|parameter| own.values.stated(parameter.key).is_none());
        missing.map_or(Ok(own), |parameter| Err(Error::missing_field(parameter.key)))
    }
}

impl<S: TermStyle> Serialize for TermType<S> {
    fn serialize<Z: Serializer>(&self, serializer: Z) -> std::result::Result<Z::Ok, Z::Error> {
        let mut map = serializer.serialize_map(None)?;
        // Files are compared with scenes key by key, and earlier ones state a style for bonds only.
        keys::put(&mut map, "style", (S::KIND == "bond" || self.style != S::ALL[0]).then_some(self.style))?;
        for parameter in keys::parameters::<S>() {
            // They also state every default of the first laws.
            let is_spelled = ["k", "epsilon", "sigma", "phase"].contains(&parameter.key);
            let usual =
                (is_spelled && parameter.default != Fallback::Required).then(|| self.values.get(parameter));
            keys::write(&mut map, parameter, self.values.stated(parameter.key).or(usual))?;
        }
        for (key, flag) in [("rigid", self.rigid), ("rigid_in_triatomics", self.rigid_in_triatomics)] {
            keys::put(&mut map, key, S::KEYS.contains(&key).then_some(flag))?;
        }
        map.serialize_entry("file", &self.file)?;
        map.serialize_entry("keyword", &self.keyword)?;
        map.end()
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

impl Bonded {
    pub fn pair_scale(&self) -> [f64; 3] {
        let all_fene = self.bonds.iter().all(|bond| bond.style.law().longest.is_some());
        self.pair_scale.unwrap_or(if all_fene { [0.0, 1.0, 1.0] } else { [0.0; 3] })
    }

    pub fn files(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let of_angles = self.angles.iter_mut().flat_map(|angle| &mut angle.file);
        self.bonds.iter_mut().flat_map(|bond| &mut bond.file).chain(of_angles)
    }

    pub fn validate(&self) -> Result<()> {
        BondType::validate(&self.bonds, |bond, key| require_positive(bond.rest(), &format!("{key}.r0")))?;
        AngleType::validate(&self.angles, |angle, key| {
            let why = "distances cannot hold a straight angle; use a stiff spring";
            require((1.0..=179.0).contains(&angle.rest()), &format!("{key}.rigid"), why)
        })?;
        DihedralType::validate(&self.dihedrals, |_, _| Ok(()))?;
        ImproperType::validate(&self.impropers, |_, _| Ok(()))?;
        require(
            self.pair_scale().iter().all(|scale| (0.0..=1.0).contains(scale)),
            "bonded.pair_scale",
            "must lie between 0 and 1",
        )
    }
}
