//! `pair_style`, `pair_coeff` and `pair_modify`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::tables::{self, TableName};
use crate::base::error::Result;
use crate::formats::lammps_data::without_suffix;
use crate::lammps::{Script, Words, type_range};
use crate::laws::parameter::{Bound, Parameter};
use crate::scene::particles::{MOST_OVERLAID, Pair, PairStyle, Style};

const MOST_SUB_STYLES: usize = 64;

/// What a new pair style resets. Types count from 1, and the lower comes first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct PairForces {
    /// With its suffix, since to LAMMPS `lj/cut/opt` is another style than `lj/cut`. Empty before the first.
    pub name: String,
    /// One, or those of a hybrid; none for `none`.
    pub parts: Vec<SubStyle>,
    /// The last word on tails, for whichever sub-style. Without it LAMMPS counts none.
    pub has_tail: bool,
    /// The pairs that a hybrid has been given `none` for.
    pub unpaired: Arc<BTreeSet<[u32; 2]>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SubStyle {
    pub name: String,
    /// What follows the name: the last parameters, and then the cutoff if it has one.
    pub common: Vec<f64>,
    pub cutoff: Option<f64>,
    ignores_coefficients: bool,
    pub is_shifted: bool,
    pub has_tail: bool,
    pub is_off: bool,
    /// Empty for the default.
    pub mixing: String,
    pub entries: Arc<BTreeMap<[u32; 2], Coefficients>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Coefficients {
    /// The first parameters.
    pub numbers: Vec<f64>,
    pub cutoff: Option<f64>,
    /// The keyword `wca` of `cosine/squared`.
    pub has_core: bool,
    pub table: Option<TableName>,
}

/// Those that a hybrid can hold.
fn plain_rows() -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
    let keywords = |style| if style == PairStyle::CosineSquared { "`wca`" } else { "" };
    let laws: Vec<_> = PairStyle::lammps_names().map(|(name, style, _)| (name, keywords(style))).collect();
    laws.into_iter().chain([("lj/sf", ""), ("table", "`lookup`, `linear`, `spline`"), ("zero", "`nocoeff`")])
}

pub(super) fn rows() -> Vec<(&'static str, &'static str)> {
    plain_rows().chain([("hybrid", ""), ("hybrid/overlay", ""), ("none", "")]).collect()
}

impl SubStyle {
    fn read(words: &mut Words) -> Result<Self> {
        let (word, known) = (words.word("the style")?, plain_rows().map(|(name, _)| name));
        let name = known.clone().find(|name| *name == without_suffix(word));
        let mut own =
            Self { name: name.ok_or_else(|| words.unknown_style(word, known))?.into(), ..Self::default() };
        let style = own.style().0;
        if style.has_file() {
            return Ok(Self { common: tables::sampling(words)?, ..own });
        }
        let common =
            style.parameters()[own.required().len()..].iter().map(|parameter| match parameter.bound {
                Bound::Positive => words.positive(parameter.key),
                _ => words.real(parameter.key),
            });
        own.common = common.collect::<Result<_>>()?;
        own.cutoff = match () {
            () if style == PairStyle::LjCubic => None,
            // The outer cutoff may be left to be the inner one.
            () if style.law().lammps.defaults > 0
                && words.peek().is_none_or(|word| word.parse::<f64>().is_err()) =>
            {
                own.common.last().copied()
            }
            () => Some(words.not_negative("the cutoff")?),
        };
        while style == PairStyle::None && matches!(words.peek(), Some("nocoeff" | "full")) {
            own.ignores_coefficients |= words.optional() == Some("nocoeff");
        }
        Ok(own)
    }

    /// With whether its force is shifted.
    pub fn style(&self) -> (PairStyle, bool) {
        let named = PairStyle::lammps_names().find(|(name, ..)| *name == self.name);
        match (&*self.name, named) {
            (_, Some((_, style, is_smooth))) => (style, is_smooth),
            ("lj/sf", _) => (PairStyle::Lj, true),
            ("table", _) => (PairStyle::Resampled, false),
            _ => (PairStyle::None, false),
        }
    }

    /// The parameters that every `pair_coeff` has.
    pub fn required(&self) -> &'static [Parameter] {
        let style = self.style().0;
        let own = if style.has_file() { &[] } else { style.lammps_parameters().0 };
        &own[..own.len() - style.law().lammps.defaults]
    }

    /// What follows the types, and the style in a hybrid.
    fn coefficients(&self, words: &mut Words) -> Result<Coefficients> {
        let (style, mut own) = (self.style().0, Coefficients::default());
        if self.ignores_coefficients {
            words.skip();
        }
        let count = words.remaining().len();
        own.has_core = style == PairStyle::CosineSquared && words.remaining().last() == Some(&"wca");
        for _ in usize::from(own.has_core)..count {
            own.numbers.push(words.real("a coefficient")?);
        }
        words.skip();
        let (given, all) = (own.numbers.len(), style.lammps_parameters().0);
        if given == all.len() + 1 && self.cutoff.is_some() {
            own.cutoff = own.numbers.pop();
        } else if given != self.required().len() {
            let keys =
                |some: &[Parameter]| some.iter().map(|own| format!("{} ", own.key)).collect::<String>();
            let (required, optional) = all.split_at(self.required().len());
            let optional = self.cutoff.map_or(String::new(), |_| format!("[{}cutoff]", keys(optional)));
            return Err(words.line.wrong_columns(format!("types {}{optional}", keys(required)).trim_end()));
        }
        Ok(own)
    }
}

impl PairForces {
    pub fn is_hybrid(&self) -> bool {
        self.name.starts_with("hybrid")
    }

    /// How far `pair_style zero` has LAMMPS look for neighbours.
    pub fn idle_cutoff(&self) -> f64 {
        let idle = self.parts.iter().filter(|part| part.style().0 == PairStyle::None);
        let cutoffs = idle.flat_map(|part| part.entries.values().map(|own| own.cutoff).chain([part.cutoff]));
        cutoffs.flatten().fold(0.0, f64::max)
    }

    /// The places of the parts of this name.
    pub fn named(&self, name: &str) -> Vec<usize> {
        (0..self.parts.len()).filter(|&at| self.parts[at].name == without_suffix(name)).collect()
    }

    /// The part that the next word names, with a number after it if the hybrid has several of that name.
    fn part(&self, words: &mut Words) -> Result<usize> {
        let name = words.word("the sub-style")?;
        let places = self.named(name);
        let number = if places.len() > 1 { words.count("the number of the sub-style")? } else { 1usize };
        let found = places.get(number - 1).copied();
        found.ok_or_else(|| words.error(format!("`pair_style` has no such sub-style `{name}`")))
    }
}

impl Script {
    pub(super) fn pair_style(&mut self, words: &mut Words) -> Result<()> {
        let (written, forces) = (words.peek().unwrap_or_default(), &mut self.forces);
        let style = without_suffix(written);
        let suffix = forces.suffix.as_ref().filter(|_| !forces.is_suffix_off && written == style);
        let name = suffix.map_or(written.into(), |suffix| format!("{style}/{suffix}"));
        let mut new = PairForces { name, ..PairForces::default() };
        if ["hybrid", "hybrid/overlay", "none"].contains(&style) {
            words.optional();
            while style != "none" && (new.parts.is_empty() || words.peek().is_some()) {
                words.require(
                    new.parts.len() < MOST_SUB_STYLES,
                    format_args!("takes {MOST_SUB_STYLES} sub-styles"),
                )?;
                new.parts.push(SubStyle::read(words)?);
            }
            forces.pair = new;
            return Ok(());
        }
        let (part, old) = (SubStyle::read(words)?, &mut forces.pair);
        match &mut old.parts[..] {
            // The same style again keeps the coefficients, but not their cutoffs.
            [same] if (old.name == written || old.name == new.name) && style != "table" => {
                for own in Arc::make_mut(&mut same.entries).values_mut() {
                    own.numbers.truncate(part.required().len());
                    own.cutoff = None;
                }
                SubStyle {
                    common: same.common,
                    cutoff: same.cutoff,
                    ignores_coefficients: same.ignores_coefficients,
                    ..
                } = part;
            }
            _ => *old = PairForces { parts: vec![part], ..new },
        }
        Ok(())
    }

    /// A row of `Pair Coeffs` names one type, and the command two.
    pub(super) fn pair_coeff(&mut self, words: &mut Words, named: usize) -> Result<()> {
        let (pair, types) = (&self.forces.pair, &self.world.types[0]);
        words.require(!pair.parts.is_empty(), "must come after `pair_style`")?;
        let mut first = type_range(words, types)?;
        let mut second = if named == 1 { first.clone() } else { type_range(words, types)? };
        if first.start() == first.end() && second.start() == second.end() && first.start() > second.start() {
            (first, second) = (second, first);
        }
        let all = first
            .flat_map(|a| second.clone().filter(move |&b| a <= b).map(move |b| [a as u32 + 1, b as u32 + 1]));
        let all: Vec<_> = all.collect();
        words.require(!all.is_empty(), "names no pair of types; the lower ones come first")?;
        let place = match pair.is_hybrid() {
            true if words.take("none") => None,
            true => Some(pair.part(words)?),
            false => Some(0),
        };
        let given = place.map(|at| self.pair_coefficients(&pair.parts[at], words)).transpose()?;
        let adds = pair.name.starts_with("hybrid/overlay") && place.is_some();
        let others = |types| {
            (0..pair.parts.len())
                .filter(|&at| Some(at) != place && pair.parts[at].entries.contains_key(types))
                .count()
        };
        let why = format_args!("two types can have {} sub-styles", MOST_OVERLAID + 1);
        words.require(!adds || all.iter().all(|types| others(types) <= MOST_OVERLAID), why)?;
        let pair = &mut self.forces.pair;
        for (at, part) in pair.parts.iter_mut().enumerate().filter(|(at, _)| !adds || Some(*at) == place) {
            let entries = Arc::make_mut(&mut part.entries);
            match given.as_ref().filter(|_| Some(at) == place) {
                Some(given) => entries.extend(all.iter().map(|&types| (types, given.clone()))),
                None => all.iter().for_each(|types| _ = entries.remove(types)),
            }
        }
        if place.is_none() {
            Arc::make_mut(&mut pair.unpaired).extend(all);
        }
        Ok(())
    }

    fn pair_coefficients(&self, part: &SubStyle, words: &mut Words) -> Result<Coefficients> {
        if part.style().0.has_file() {
            let (name, section) = self.table(words)?;
            let (inner, end) = (section.rows[0].distance, section.rows[section.rows.len() - 1].distance);
            let cutoff = if words.peek().is_some() { words.real("the cutoff")? } else { end };
            let why = format_args!("the cutoff must lie within the table, which runs from {inner} to {end}");
            words.require(cutoff > inner && cutoff <= end * (1.0 + 1e-12), why)?;
            words.require(inner > 0.0, "the table must start above r = 0")?;
            return Ok(Coefficients { cutoff: Some(cutoff), table: Some(name), ..Coefficients::default() });
        }
        let own = part.coefficients(words)?;
        let entry = self.settled(part, part.entry([1, 1], &own));
        let checked = Pair::default().validate_entry(&entry, "", None);
        checked.map_err(|error| words.error(error.to_string().trim_start_matches('.')))?;
        Ok(own)
    }

    pub(super) fn pair_modify(&mut self, words: &mut Words) -> Result<()> {
        let pair = &mut self.forces.pair;
        words.require(!pair.name.is_empty(), "must come after `pair_style`")?;
        let places =
            if words.take("pair") { pair.part(words).map(|at| at..at + 1)? } else { 0..pair.parts.len() };
        let keywords = [
            "shift",
            "tail",
            "mix",
            "compute",
            "table",
            "table/disp",
            "tabinner",
            "tabinner/disp",
            "nofdotr",
            "neigh/trim",
        ];
        while let Some(keyword) = words.optional() {
            let parts = pair.parts[places.clone()].iter_mut();
            match words.among(keyword, "the keyword", &keywords)? {
                "shift" => words.flag(keyword).map(|is_on| parts.for_each(|part| part.is_shifted = is_on))?,
                "tail" => {
                    pair.has_tail = words.flag(keyword)?;
                    parts.for_each(|part| part.has_tail = pair.has_tail);
                }
                "compute" => words.flag(keyword).map(|is_on| parts.for_each(|part| part.is_off = !is_on))?,
                "mix" => {
                    let rule = words.choice("the rule", &["geometric", "arithmetic", "sixthpower"])?;
                    parts.for_each(|part| part.mixing = rule.into());
                }
                "nofdotr" => {}
                "neigh/trim" => _ = words.flag(keyword)?,
                // These concern charges only.
                _ => _ = words.real("a number")?,
            }
        }
        Ok(())
    }
}
