//! From a script's pair styles and coefficients to `[pair]`.

use super::pair::{Coefficients, PairForces, SubStyle};
use crate::base::error::{Error, Result};
use crate::base::units::Units;
use crate::formats::lammps_data::coefficients::{has_no_reach, without_zero_lengths};
use crate::lammps::Script;
use crate::laws::parameter::SIGMA;
use crate::scene::particles::{Mixing, Pair, PairEntry, PairStyle, Shift, Style};

/// With more types, the pairs that mixing gives too are not listed: `pair_coeff * *` can name 500,000.
const LISTED_TYPES: u32 = 32;

impl SubStyle {
    /// With its style and its cutoff, and the script's own numbers.
    pub fn entry(&self, types: [u32; 2], own: &Coefficients) -> PairEntry {
        let style = if own.has_core { PairStyle::CosineWca } else { self.style().0 };
        let common = style.parameters().iter().rev().zip(self.common.iter().rev());
        let values =
            common.chain(style.parameters().iter().zip(&own.numbers)).map(|(key, value)| (key, *value));
        let keyword = own.table.as_ref().map(|table| table.keyword.clone());
        let cutoff = own.cutoff.or(self.cutoff);
        PairEntry {
            types,
            style: Some(style),
            values: values.collect(),
            cutoff,
            keyword,
            ..PairEntry::default()
        }
    }

    fn rule(&self) -> Mixing {
        match &*self.mixing {
            "arithmetic" => Mixing::Arithmetic,
            "sixthpower" => Mixing::SixthPower,
            _ => Mixing::Geometric,
        }
    }

    /// The one that is given, or else that which mixing gives.
    pub fn entry_of(&self, types: [u32; 2]) -> Option<PairEntry> {
        if let Some(own) = self.entries.get(&types) {
            return Some(self.entry(types, own));
        }
        let style = Some(self.style().0).filter(|style| style.law().lammps.mixes && !style.has_file())?;
        let [a, b] = types.map(|kind| self.entries.get(&[kind; 2]).map(|own| self.entry(types, own)));
        let (a, b) = (a?, b?);
        let cutoff = a.cutoff.zip(b.cutoff).map(|(a, b)| self.rule().length(a, b));
        Some(PairEntry { values: style.mixed([&a.values, &b.values], self.rule()), cutoff, ..a })
    }

    /// As in LAMMPS, only some styles heed `shift` and `tail`.
    fn ending(&self) -> (Shift, bool) {
        match self.style() {
            (_, true) => (Shift::Force, false),
            (style, _) if self.is_shifted && !style.has_file() => (Shift::Energy, false),
            (style, _) => (Shift::None, self.has_tail && style.law().lammps.has_tail),
        }
    }
}

impl PairForces {
    /// The parts that act between two types, each with its entry.
    fn between(&self, types: [u32; 2]) -> Result<Vec<(&SubStyle, PairEntry)>> {
        let having = |types| self.parts.iter().map(move |part| part.entries.contains_key(&types));
        let is_idle = self.parts.iter().all(|part| part.style().0 == PairStyle::None);
        let is_given = having(types).any(|has| has) || self.unpaired.contains(&types) || is_idle;
        let [a, b] = types;
        let lack = || Error::input(format!("types {a} and {b} have no `pair_coeff`"));
        if !is_given && (a == b || !having([a; 2]).eq(having([b; 2]))) {
            return Err(lack());
        }
        let parts =
            self.parts.iter().zip(having(if is_given { types } else { [a; 2] })).filter(|(_, has)| *has);
        parts.map(|(part, _)| Ok((part, part.entry_of(types).ok_or_else(lack)?))).collect()
    }
}

impl Script {
    /// An entry as a scene takes it: without lengths of 0, and with a size that suits the units.
    pub(super) fn settled(&self, part: &SubStyle, entry: PairEntry) -> PairEntry {
        let style = entry.style.unwrap_or(PairStyle::None);
        if part.is_off || style == PairStyle::None || has_no_reach(&entry) {
            return self.unpaired(entry.types);
        }
        let mut entry = without_zero_lengths(style, entry);
        let has_size = style.parameters().iter().any(|parameter| parameter.key == SIGMA.key);
        if let Some(cutoff) = entry.cutoff.filter(|_| !has_size && self.world.system.units != Units::Lj) {
            entry.values.set(&SIGMA, if style.law().is_soft { cutoff } else { cutoff / 3.0 });
        }
        entry
    }

    fn unpaired(&self, types: [u32; 2]) -> PairEntry {
        let units = self.world.system.units;
        let values = [(&SIGMA, if units == Units::Lj { 1.0 } else { units.skin() })].into_iter().collect();
        PairEntry { types, style: Some(PairStyle::None), values, ..PairEntry::default() }
    }

    pub(super) fn pair_keys(&self) -> Result<Pair> {
        let (own, count) = (&self.forces.pair, self.world.types[0].count as u32);
        if let Some((given, _)) = self.forces.given.as_deref().filter(|_| own.name.is_empty()) {
            return Ok(given.clone());
        } else if own.parts.iter().any(|part| part.is_shifted && part.has_tail) {
            return Err(Error::input("`pair_modify` cannot have both `shift` and `tail`"));
        }
        let mut pair = Pair { images: true, ..Pair::default() };
        pair.tail = own.has_tail && own.parts.iter().any(|part| part.ending().1);
        if let [only] = &own.parts[..] {
            pair.shift = only.ending().0;
            pair.cutoff = only.cutoff.filter(|&cutoff| cutoff > 0.0);
            // Scenes do not have the other rule.
            pair.mix = if only.rule() == Mixing::Arithmetic { Mixing::Arithmetic } else { Mixing::Geometric };
        }
        for types in (1..=count).flat_map(|a| (a..=count).map(move |b| [a, b])) {
            let mut layers = Vec::new();
            for (part, entry) in own.between(types)? {
                let ((shift, has_tail), mut entry) = (part.ending(), self.settled(part, entry));
                if entry.style != Some(PairStyle::None) {
                    let table = part.entries.get(&types).and_then(|own| own.table.as_ref());
                    entry.file = table.map(|table| self.table_path(table)).transpose()?;
                    entry.cutoff.take_if(|cutoff| Some(*cutoff) == pair.cutoff);
                    let shift = Some(shift).filter(|&shift| shift != pair.shift);
                    layers.push(PairEntry { shift, tail: has_tail || !pair.tail, ..entry });
                }
            }
            let mut layers = layers.into_iter();
            pair.coefficients.push(layers.next().unwrap_or_else(|| self.unpaired(types)));
            pair.overlay.extend(layers);
        }
        let first = pair.coefficients.first().and_then(|entry| entry.style);
        if pair.coefficients.iter().all(|entry| entry.style == first) {
            pair.style = first.unwrap_or(pair.style);
            pair.coefficients.iter_mut().for_each(|entry| entry.style = None);
        }
        let (like, mut entries) = (pair.like_entries(count as usize), std::mem::take(&mut pair.coefficients));
        entries.retain(|entry| {
            let is_given = own.parts.iter().any(|part| part.entries.contains_key(&entry.types));
            let mixed = || pair.mixed(entry.types.map(|kind| &like[kind as usize - 1]));
            entry.types[0] == entry.types[1] || (is_given && count <= LISTED_TYPES) || *entry != mixed()
        });
        Ok(Pair { coefficients: entries, ..pair })
    }
}
