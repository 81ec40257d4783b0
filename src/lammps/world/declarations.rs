//! The commands that say what kind of system it is, and make its box.

use glam::DVec3;

use super::boundary::Side;
use super::state::{AtomStyle, one_type, type_range};
use super::terms::TERMS;
use super::wording::eight_digits;
use crate::base::error::Result;
use crate::base::units::Units;
use crate::force_field::{MOST_BONDED_TYPES, MOST_TYPES};
use crate::formats::lammps_data::without_suffix;
use crate::formats::text::shortened;
use crate::lammps::{Script, Words, World};

/// Each with whether it has charges, and how many kinds of bonded terms.
const ATOM_STYLES: [(&str, bool, usize); 7] = [
    ("atomic", false, 0),
    ("charge", true, 0),
    ("bond", false, 1),
    ("angle", false, 2),
    ("molecular", false, 4),
    ("full", true, 4),
    ("template", false, 4),
];

/// Whether a keyword only reserves memory in LAMMPS.
pub(super) fn is_room(keyword: &str) -> bool {
    let kind = keyword.strip_prefix("extra/").and_then(|rest| rest.strip_suffix("/per/atom"));
    kind.is_some_and(|kind| kind == "special" || TERMS.contains(&kind))
}

/// The place in `World::types` of the kind that a word such as `bond/types` names.
pub(super) fn counted_kind(keyword: &str) -> Option<usize> {
    let kind = keyword.strip_suffix("/types")?;
    ["atom"].into_iter().chain(TERMS).position(|own| own == kind)
}

impl World {
    fn require_no_box(&self, words: &Words) -> Result<()> {
        words.require(!self.has_box, "there is a box already")
    }

    pub(super) fn read_dimension(&mut self, words: &mut Words) -> Result<()> {
        self.require_no_box(words)?;
        self.dimension = if words.choice("the dimension", &["2", "3"])? == "2" { 2 } else { 3 };
        let fits = self.lattice.as_ref().is_none_or(|lattice| lattice.dimension == self.dimension);
        words.require(fits, "must come before `lattice`")
    }

    pub(super) fn read_boundary(&mut self, words: &mut Words) -> Result<()> {
        self.require_no_box(words)?;
        self.read_sides(words)
    }

    pub(super) fn read_sides(&mut self, words: &mut Words) -> Result<()> {
        for sides in &mut self.boundary.sides {
            let word = words.word("a boundary")?;
            let side = |letter| Side::ALL.into_iter().find(|side| side.letter() == letter);
            *sides = match word.chars().map(side).collect::<Vec<_>>()[..] {
                [Some(both)] => [both; 2],
                [Some(low), Some(high)] if (low == Side::Periodic) == (high == Side::Periodic) => [low, high],
                _ => {
                    let rule = "must be p, or one or two of f, s and m";
                    return Err(words.error(format!("the boundary `{}` {rule}", shortened(word))));
                }
            };
        }
        Ok(())
    }

    pub(super) fn read_atom_style(&mut self, words: &mut Words) -> Result<()> {
        self.require_no_box(words)?;
        let name = without_suffix(words.word("the style")?);
        let name = words.among(name, "the style", &ATOM_STYLES.map(|(name, ..)| name))?;
        let (_, has_charges, term_kinds) =
            ATOM_STYLES.into_iter().find(|own| own.0 == name).unwrap_or_default();
        let template =
            (name == "template").then(|| self.template(words).map(|(name, _)| name.into())).transpose()?;
        self.atom_style = AtomStyle { name: name.into(), has_charges, term_kinds, template };
        Ok(())
    }

    /// Its keywords say only how LAMMPS finds and sorts its atoms.
    pub(super) fn atom_modify(words: &mut Words) -> Result<()> {
        while words.peek().is_some() {
            match words.choice("the keyword", &["id", "map", "first", "sort"])? {
                "id" => words
                    .flag("id")
                    .and_then(|has_ids| words.require(has_ids, "atoms always have ids here"))?,
                "map" => _ = words.choice("the map", &["yes", "array", "hash"])?,
                "first" => _ = words.word("the group")?,
                _ => _ = (words.whole::<u32>("the interval")?, words.not_negative("the size of a bin")?),
            }
        }
        Ok(())
    }

    /// `counts` are those of the types of atoms, bonds, angles, dihedrals and impropers.
    pub(super) fn open_box(
        &mut self,
        words: &Words,
        corners: [DVec3; 2],
        tilt: DVec3,
        counts: [usize; 5],
    ) -> Result<()> {
        let why = format_args!("there can be 1 to {MOST_TYPES} types of atoms");
        words.require((1..=MOST_TYPES).contains(&counts[0]), why)?;
        for (which, (name, &count)) in TERMS.iter().zip(&counts[1..]).enumerate() {
            let why = format_args!("there can be at most {MOST_BONDED_TYPES} types of {name}s");
            words.require(count <= MOST_BONDED_TYPES, why)?;
            let why = format_args!("the atom style `{}` has no {name}s", self.atom_style.name);
            words.require(count == 0 || which < self.atom_style.term_kinds, why)?;
        }
        let is_flat = self.dimension == 3 || self.periodic()[2];
        words.require(is_flat, "in two dimensions the boundary along z must be p")?;
        self.set_box(corners, tilt);
        self.validate(words)?;
        self.types.iter_mut().zip(counts).for_each(|(types, count)| types.count = count);
        self.system.masses = vec![1.0; counts[0]];
        self.has_mass = vec![false; counts[0]];
        self.has_box = true;
        Ok(())
    }

    /// As the log states it.
    pub(super) fn box_in_words(&self) -> String {
        let triple = |vector: DVec3| format!("({})", vector.to_array().map(eight_digits).join(" "));
        let [low, high] = self.corners().map(triple);
        match self.boundary.is_triclinic {
            true => format!("triclinic box = {low} to {high} with tilt {}", triple(self.system.tilt)),
            false => format!("orthogonal box = {low} to {high}"),
        }
    }

    pub(super) fn mass(&mut self, words: &mut Words) -> Result<()> {
        self.require_box(words)?;
        let (kinds, mass) = (type_range(words, &self.types[0])?, words.positive("the mass")?);
        for kind in kinds {
            self.system.masses[kind] = mass;
            self.has_mass[kind] = true;
        }
        Ok(())
    }

    pub(super) fn labelmap(&mut self, words: &mut Words) -> Result<()> {
        self.require_box(words)?;
        let kinds = ["atom", "bond", "angle", "dihedral", "improper"];
        let kind = words.choice("the kind of type", &kinds)?;
        let which = kinds.iter().position(|own| *own == kind).unwrap_or_default();
        let types = &mut self.types[which];
        types.labels.resize(types.count, String::new());
        while words.peek().is_some() {
            let (kind, label) = (one_type(words, types)? as usize, words.word("the label")?);
            let is_label = label.starts_with(|c: char| !c.is_ascii_digit() && c != '*');
            words.require(is_label, "a label cannot start with a digit or `*`")?;
            let is_new = types.labels.iter().position(|own| own == label).is_none_or(|own| own == kind);
            words.require(is_new, format_args!("the label `{}` stands twice", shortened(label)))?;
            types.labels[kind] = label.into();
        }
        self.share_labels();
        Ok(())
    }

    /// Lets the system know the labels of each kind that has them all.
    pub(super) fn share_labels(&mut self) {
        for (labels, types) in self.system.labels.iter_mut().zip(&self.types) {
            let is_whole =
                types.labels.len() == types.count && types.labels.iter().all(|label| !label.is_empty());
            *labels = if is_whole { types.labels.clone() } else { Vec::new() };
        }
    }
}

impl Script {
    pub(super) fn read_units(&mut self, words: &mut Words) -> Result<()> {
        self.world.require_no_box(words)?;
        let units = Units::named(words.choice("the unit system", &Units::NAMES)?).unwrap_or_default();
        self.world.system.units = units;
        self.clock.set_dt(units.dt());
        self.forces.reset_skin();
        Ok(())
    }

    pub(super) fn create_box(&mut self, words: &mut Words) -> Result<()> {
        self.world.require_no_box(words)?;
        let mut counts = [words.whole("the number of types")?, 0, 0, 0, 0];
        let (_, region) = self.world.region(words)?;
        while let Some(keyword) = words.optional() {
            match counted_kind(keyword).filter(|&which| which > 0) {
                Some(which) => counts[which] = words.whole("a count")?,
                None if is_room(keyword) => _ = words.whole::<u32>("a count")?,
                None => return Err(words.unsupported(keyword)),
            }
        }
        let prism = region.prism();
        let extent = self.placed(region).map_err(|error| words.error(error))?.extent();
        let corners = prism.map(|(corners, _)| corners).or(extent);
        let [low, high] = corners.ok_or_else(|| words.error("the region must be finite, and not flat"))?;
        let is_flat = self.world.dimension == 3 || (low.z <= 0.0 && high.z >= 0.0);
        words.require(is_flat, "a flat box must hold z = 0")?;
        self.world.boundary.is_triclinic = prism.is_some();
        self.world.open_box(words, [low, high], prism.map_or(DVec3::ZERO, |(_, tilt)| tilt), counts)?;
        self.say(&format!("Created {}\n", self.world.box_in_words()));
        Ok(())
    }
}
