//! `[pair]`: the pair potential, and the kernel that sums it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::exclusion::Exclusion;
use super::rung::Rung;
use crate::base::error::{Error, Result, require, require_not_negative, require_positive};
use crate::base::units::Dimension;
use crate::force_field::{
    AngleStyle, BondStyle, DihedralStyle, ImproperStyle, Mixing, PairEntry, PairStyle, PairTable, Shift,
    Style,
};
use crate::laws::pair::CUTOFF;
use crate::laws::parameter::Values;

/// Of one pair of types, beside its entry in `coefficients`.
pub(crate) const MOST_OVERLAID: usize = 7;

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
    /// Each adds to the potential of its two types. They are not mixed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overlay: Vec<PairEntry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<Exclusion>,
    /// Allows a periodic side below two cutoffs, where a particle feels several images of another, and its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub images: bool,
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
            overlay: Vec::new(),
            exclude: Vec::new(),
            images: false,
            kernel: Rung::Auto,
            skin: None,
            stale_lists: 0,
        }
    }
}

/// Where CUDA kernels read the polynomials of tabulated potentials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TableMemory {
    Texture,
    Shared,
}

impl Pair {
    pub fn style_of(&self, entry: &PairEntry) -> PairStyle {
        entry.style.unwrap_or(self.style)
    }

    /// The [`PairStyle::form`] of each style that it names.
    #[cfg(feature = "gui")]
    pub fn forms(&self) -> Vec<PairStyle> {
        self.coefficients
            .iter()
            .chain(&self.overlay)
            .filter_map(|entry| entry.style)
            .chain([self.style])
            .map(PairStyle::form)
            .collect()
    }

    pub fn files(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let entries = self.coefficients.iter_mut().chain(&mut self.overlay);
        entries.flat_map(|entry| &mut entry.file).chain(&mut self.file)
    }

    /// Drops all that names a type above `types`.
    #[cfg(feature = "gui")]
    pub fn keep_types(&mut self, types: u32) {
        let exist = |own: &[u32; 2]| own.iter().all(|&kind| kind <= types);
        self.coefficients.retain(|entry| exist(&entry.types));
        self.overlay.retain(|entry| exist(&entry.types));
        self.exclude.retain(|rule| rule.types.as_ref().is_none_or(exist));
    }

    pub fn diameter(&self, entry: &PairEntry) -> f64 {
        (self.style_of(entry).law().diameter)(&entry.values)
    }

    /// The cutoff of an entry that has none of its own.
    pub fn usual_cutoff(&self, entry: &PairEntry) -> f64 {
        let of_the_law = || (self.style_of(entry).law().usual_cutoff)(&entry.values, self.diameter(entry));
        self.cutoff.unwrap_or_else(of_the_law)
    }

    pub fn cutoff_of(&self, entry: &PairEntry) -> f64 {
        entry.cutoff.unwrap_or_else(|| self.usual_cutoff(entry))
    }

    /// Those of the entry, with its cutoff.
    pub fn values(&self, entry: &PairEntry) -> Values {
        let mut values = entry.values.clone();
        values.set(&CUTOFF, self.cutoff_of(entry));
        values
    }

    /// The distance at which an entry's potential ends.
    pub fn reach(&self, entry: &PairEntry) -> f64 {
        (self.style_of(entry).law().reach)(&self.values(entry))
    }

    /// The entry of unlike types, from that of each with its like.
    pub fn mixed(&self, [a, b]: [&PairEntry; 2]) -> PairEntry {
        let style = a.style.filter(|_| a.style == b.style);
        PairEntry {
            types: [a.types[0], b.types[0]],
            style,
            values: style.unwrap_or(self.style).mixed([&a.values, &b.values], self.mix),
            cutoff: a.cutoff.or(b.cutoff).map(|_| self.mix.length(self.cutoff_of(a), self.cutoff_of(b))),
            shift: a.shift.filter(|_| a.shift == b.shift),
            tail: a.tail || b.tail,
            ..PairEntry::default()
        }
    }

    /// The entry of each type with its like, or else the defaults.
    pub fn like_entries(&self, types: usize) -> Vec<PairEntry> {
        let usual = |kind| PairEntry { types: [kind; 2], ..PairEntry::default() };
        let mut all: Vec<_> = (1..=types as u32).map(usual).collect();
        for entry in self.coefficients.iter().filter(|entry| entry.types[0] == entry.types[1]) {
            all.get_mut(entry.types[0] as usize - 1).into_iter().for_each(|own| own.clone_from(entry));
        }
        all
    }

    /// How large each type is drawn, and kept apart at the start.
    pub fn diameters(&self, types: usize) -> Vec<f64> {
        self.like_entries(types).iter().map(|entry| self.diameter(entry)).collect()
    }

    /// The entry of every two types, the lower first, with its number in the scene if it stands there.
    pub fn entries(&self, types: usize) -> impl Iterator<Item = (PairEntry, Option<usize>)> {
        let listed: HashMap<_, _> =
            self.coefficients.iter().map(|entry| rising(entry.types)).zip(1..).collect();
        let (like, count) = (self.like_entries(types), types as u32);
        (1..=count).flat_map(move |a| (a..=count).map(move |b| [a, b])).map(move |types| {
            let [a, b] = types.map(|kind| &like[kind as usize - 1]);
            match listed.get(&types) {
                Some(&number) => (PairEntry { types, ..self.coefficients[number - 1].clone() }, Some(number)),
                None if types[0] == types[1] => (a.clone(), None),
                None => (self.mixed([a, b]), None),
            }
        })
    }

    pub fn table(&self, types: usize) -> PairTable {
        let stated = |(entry, _)| {
            let style = self.style_of(&entry);
            let cutoff = if style.law().ends_itself { self.reach(&entry) } else { self.cutoff_of(&entry) };
            PairEntry { style: Some(style), cutoff: Some(cutoff), ..entry }
        };
        let is_plain = |entry: &PairEntry| entry.shift.is_none() && entry.tail;
        let says_all =
            self.overlay.is_empty() && self.exclude.is_empty() && self.coefficients.iter().all(is_plain);
        let entries = self.entries(if says_all { types } else { 0 }).map(stated).collect();
        PairTable { entries, cutoff: self.common_cutoff(), shift: self.shift, tail: self.tail }
    }

    /// The longest cutoff of the entries that have none of their own, or else that of the first.
    pub fn common_cutoff(&self) -> f64 {
        let open = self.coefficients.iter().filter(|entry| entry.cutoff.is_none());
        let first = || self.usual_cutoff(self.coefficients.first().unwrap_or(&PairEntry::default()));
        open.map(|entry| self.usual_cutoff(entry)).reduce(f64::max).unwrap_or_else(first)
    }

    /// Scales the per-pair cutoffs with a live change of the common one, unless they changed too.
    pub fn follow_cutoff(&mut self, old: &Self) {
        if self.cutoff != old.cutoff && self.coefficients == old.coefficients && self.overlay == old.overlay {
            let (before, after) = (old.common_cutoff(), self.common_cutoff());
            for cutoff in
                self.coefficients.iter_mut().chain(&mut self.overlay).flat_map(|entry| &mut entry.cutoff)
            {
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
        let mut seen = HashSet::new();
        for (number, entry) in (1..).zip(&self.coefficients) {
            let (section, [a, b]) = (format!("pair.coefficients.{number}"), entry.types);
            // Unlike types of another style may take their values from this entry.
            self.validate_entry(entry, &section, (a == b).then_some(self.style))?;
            let why = format_args!("types {a} and {b} have an entry already");
            require(seen.insert(rising(entry.types)), &format!("{section}.types"), why)?;
        }
        let mut layers = HashMap::new();
        for (number, entry) in (1..).zip(&self.overlay) {
            let (section, count) =
                (format!("pair.overlay.{number}"), layers.entry(rising(entry.types)).or_insert(0));
            self.validate_entry(entry, &section, None)?;
            *count += 1;
            let why = format_args!("two types can have {MOST_OVERLAID} overlaid potentials");
            require(*count <= MOST_OVERLAID, &format!("{section}.types"), why)?;
        }
        Exclusion::validate(&self.exclude)
    }

    /// Its values must also suit the style that they are `lent` to.
    pub fn validate_entry(&self, entry: &PairEntry, section: &str, lent: Option<PairStyle>) -> Result<()> {
        let (key, style) = (|name: &str| format!("{section}.{name}"), self.style_of(entry));
        require(!entry.types.contains(&0), &key("types"), "types count from 1")?;
        entry.cutoff.map_or(Ok(()), |cutoff| require_positive(cutoff, &key("cutoff")))?;
        let shapes =
            lent.iter().flat_map(|lent| lent.parameters()).filter(|parameter| !parameter.is_strength);
        style.keys().chain(shapes).try_for_each(|parameter| parameter.validate(&entry.values, section))?;
        let values = self.values(entry);
        let fault = [style].into_iter().chain(lent).find_map(|style| (style.law().fault)(&values));
        fault.map_or(Ok(()), |[name, why]| Err(Error::key(key(name), why)))
    }
}

pub(crate) fn rising([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// Of a numeric key below `pair` or `bonded`, whose lists have no places: `pair.coefficients.sigma`.
pub(crate) fn force_field_dimension(key: &str) -> Option<Dimension> {
    fn among<S: Style>(name: &str) -> Option<Dimension> {
        S::all_parameters().find(|parameter| parameter.key == name).map(|parameter| parameter.dimension)
    }
    match key.rsplit_once('.')? {
        ("pair", "cutoff" | "skin") | ("pair.coefficients" | "pair.overlay", "cutoff") => {
            Some(Dimension::Length)
        }
        ("pair", "inner" | "tolerance" | "stale_lists") => Some(Dimension::Number),
        ("pair.coefficients" | "pair.overlay", "types") | ("bonded", "pair_scale") => Some(Dimension::Number),
        ("pair.exclude", "types" | "members" | "others") => Some(Dimension::Number),
        ("pair.coefficients" | "pair.overlay", name) => among::<PairStyle>(name),
        ("bonded.bonds", name) => among::<BondStyle>(name),
        ("bonded.angles", name) => among::<AngleStyle>(name),
        ("bonded.dihedrals", name) => among::<DihedralStyle>(name),
        ("bonded.impropers", name) => among::<ImproperStyle>(name),
        _ => None,
    }
}
