//! `compute chunk/atom`, which sorts atoms into numbered chunks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::bins::{Binning, Bins, Discard, MOST_CHUNKS};
use super::kept::Kept;
use crate::base::error::{Error, Result};
use crate::lammps::outputs::inputs::{Form, Input, is_reference};
use crate::lammps::{Array, Group, Look, Script, Values, Words};

pub(super) const KEYWORDS: &str = "bin/1d, bin/2d, bin/3d, bin/sphere, bin/cylinder, type, molecule, a per-atom \
    value; region, nchunk, limit, ids, compress, discard, bound, pbc, units";
const STYLES: [&str; 7] = ["bin/1d", "bin/2d", "bin/3d", "bin/sphere", "bin/cylinder", "type", "molecule"];

#[derive(Clone, Serialize, Deserialize)]
enum Rule {
    Bins(Box<Binning>),
    /// It gives the number of an atom's chunk.
    Value(Input),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Limit {
    count: usize,
    is_exact: bool,
    /// Whether it acts before compression.
    is_first: bool,
}

/// Which chunks there are.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Layout {
    count: usize,
    bins: Option<Bins>,
    /// After compression, the number that each had before. They rise.
    originals: Option<Vec<usize>>,
}

/// What stays as it was at an earlier step.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Lock {
    layout: Layout,
    numbers: Option<Kept>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Chunking {
    rule: Rule,
    region: Option<String>,
    limit: Option<Limit>,
    compresses: bool,
    discard: Discard,
    is_counted_once: bool,
    /// How often atoms get their numbers: `once`, `nfreq` or `every`.
    numbering: String,
    lock: Option<Lock>,
}

pub(crate) struct Chunks {
    layout: Layout,
    /// Of each atom's chunk, from 1, or 0 for none.
    pub numbers: Vec<usize>,
    /// Whether a lock holds them too.
    are_numbers_kept: bool,
}

impl Chunking {
    pub(super) fn read(script: &Script, words: &mut Words) -> Result<Self> {
        let (world, style) = (&script.world, words.word("the style")?);
        let value = |words: &Words, name| Input::read(script, words, name, Form::PerAtom).map(Rule::Value);
        let rule = match style {
            "molecule" => value(words, "mol")?,
            _ if style == "type" || is_reference(style) => value(words, style)?,
            _ => Rule::Bins(Binning::read(words.among(style, "the style", &STYLES)?, words, world)?.into()),
        };
        let discard = if matches!(rule, Rule::Bins(_)) { Discard::Mixed } else { Discard::Yes };
        let (numbering, mut units, mut is_once) = ("every".into(), "lattice", None);
        let mut own = Self {
            rule,
            region: None,
            limit: None,
            compresses: false,
            discard,
            is_counted_once: false,
            numbering,
            lock: None,
        };
        while let Some(keyword) = words.optional() {
            match (keyword, &mut own.rule) {
                ("region", _) => own.region = Some(world.region(words)?.0.into()),
                ("nchunk", _) => is_once = Some(words.choice(keyword, &["once", "every"])? == "once"),
                ("ids", _) => own.numbering = words.choice(keyword, &["once", "nfreq", "every"])?.into(),
                ("compress", _) => own.compresses = words.flag(keyword)?,
                ("units", _) => units = words.choice(keyword, &["box", "lattice", "reduced"])?,
                ("discard", _) if words.take("mixed") => own.discard = Discard::Mixed,
                ("discard", _) => own.discard = if words.flag(keyword)? { Discard::Yes } else { Discard::No },
                ("limit", _) if words.take("0") => own.limit = None,
                ("limit", _) => {
                    let (count, is_first) = (words.count(keyword)?, !own.compresses);
                    let is_exact = words.choice(keyword, &["max", "exact"])? == "exact";
                    own.limit = Some(Limit { count, is_exact, is_first });
                }
                ("bound", Rule::Bins(binning)) => binning.read_bound(words, world)?,
                ("pbc", Rule::Bins(binning)) => binning.is_periodic = words.flag(keyword)?,
                _ => return Err(words.unsupported(keyword)),
            }
        }
        let is_steady = match &mut own.rule {
            Rule::Bins(binning) => {
                binning.is_reduced = units == "reduced";
                let is_plain = binning.is_reduced || !world.boundary.is_triclinic || style == "bin/sphere";
                words.require(is_plain, "bins in a tilted box need `units reduced`")?;
                if units == "lattice" {
                    binning.scale(world.spacings);
                }
                own.limit = None;
                binning.is_reduced
            }
            Rule::Value(_) => style == "type" || (style == "molecule" && own.region.is_none()),
        };
        own.is_counted_once = is_once.unwrap_or(is_steady && !own.compresses);
        words.require(own.numbering != "once" || own.is_counted_once, "`ids once` needs `nchunk once`")?;
        Ok(own)
    }

    pub(super) fn labels(&self) -> Vec<&'static str> {
        let ways = if let Rule::Bins(binning) = &self.rule { binning.ways() } else { 0 };
        ["OrigID", "Coord1", "Coord2", "Coord3"][usize::from(!self.compresses)..=ways].to_vec()
    }

    pub(super) fn remembers_atoms(&self) -> bool {
        self.lock.as_ref().is_some_and(|lock| lock.numbers.is_some())
    }

    pub(super) fn latched(&self, script: &Script, look: &Look, group: Group) -> Result<Option<Self>> {
        if self.lock.is_some() || !self.is_counted_once {
            return Ok(None);
        }
        let lock = self.chunks(script, look, group, None)?.lock(look)?;
        let lock = if self.numbering == "once" { lock } else { lock.of_layout() };
        Ok(Some(Self { lock: Some(lock), ..self.clone() }))
    }

    pub(super) fn values(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        let chunks = self.chunks(script, look, group, None)?;
        Ok(Values {
            scalar: chunks.count() as f64,
            ..Values::of_each(1, chunks.numbers.iter().map(|&own| own as f64))
        })
    }

    pub(super) fn chunks(
        &self,
        script: &Script,
        look: &Look,
        group: Group,
        lock: Option<&Lock>,
    ) -> Result<Chunks> {
        let lock = lock.filter(|_| !self.remembers_atoms()).or(self.lock.as_ref());
        let (atoms, are_numbers_kept) = (look.atoms()?, self.numbering != "every");
        if let Some(Lock { layout, numbers: Some(kept) }) = lock {
            let numbers =
                kept.array(&atoms.system, 1).numbers.iter().map(|&number| number as usize).collect();
            return Ok(Chunks { layout: layout.clone(), numbers, are_numbers_kept });
        }
        let (cell, members) = (&look.totals.cell, script.selected(look, group, self.region.as_deref())?);
        let (bins, plain): (_, Vec<usize>) = match &self.rule {
            Rule::Value(input) => {
                (None, input.numbers(script, look, Form::PerAtom)?.iter().map(|&own| own as usize).collect())
            }
            Rule::Bins(binning) => {
                let bins = lock
                    .and_then(|lock| lock.layout.bins.clone())
                    .map_or_else(|| binning.laid_out(cell), Ok)?;
                let number = |&at| bins.find(at, cell, &script.world, self.discard).map_or(0, |bin| bin + 1);
                let numbers = atoms.positions().iter().map(number).collect();
                (Some(bins), numbers)
            }
        };
        let layout = match lock {
            Some(lock) => lock.layout.clone(),
            None => {
                self.layout(script, bins, plain.iter().zip(&members).filter(|own| *own.1).map(|own| *own.0))?
            }
        };
        let stray = if self.discard == Discard::No { layout.count } else { 0 };
        let number = |(plain, is_in): (usize, bool)| {
            let number = layout
                .originals
                .as_ref()
                .map_or(plain, |all| all.binary_search(&plain).map_or(0, |at| at + 1));
            usize::from(is_in) * if (1..=layout.count).contains(&number) { number } else { stray }
        };
        let numbers = plain.into_iter().zip(members).map(number).collect();
        Ok(Chunks { layout, numbers, are_numbers_kept })
    }

    fn layout(
        &self,
        script: &Script,
        bins: Option<Bins>,
        numbers: impl Iterator<Item = usize> + Clone,
    ) -> Result<Layout> {
        let mut count = match (&bins, &self.rule) {
            (Some(bins), _) => bins.count(),
            (_, Rule::Value(input)) if input.name == "type" => script.world.system.masses.len(),
            _ => numbers.clone().max().unwrap_or(0).max(1),
        };
        let mut originals = None;
        if self.compresses {
            let most =
                self.limit.filter(|limit| limit.is_first).map_or(count, |limit| limit.count.min(count));
            let clamped = numbers.map(|own| {
                if self.discard == Discard::No && !(1..=most).contains(&own) { most } else { own }
            });
            let present: BTreeSet<_> = clamped.filter(|own| (1..=most).contains(own)).collect();
            count = present.len();
            originals = Some(present.into_iter().collect());
        }
        let count = self
            .limit
            .map_or(count, |limit| if limit.is_exact { limit.count } else { limit.count.min(count) });
        if count > MOST_CHUNKS {
            return Err(Error::input(format!(
                "there would be {count} chunks, and the limit is {MOST_CHUNKS}"
            )));
        }
        Ok(Layout { count, bins, originals })
    }
}

impl Lock {
    pub fn of_layout(self) -> Self {
        Self { numbers: None, ..self }
    }
}

impl Chunks {
    pub fn count(&self) -> usize {
        self.layout.count
    }

    pub fn lock(&self, look: &Look) -> Result<Lock> {
        let system = &look.atoms()?.system;
        let keep = || Kept::new(system, Array::new(1, self.numbers.iter().map(|&number| number as f64)));
        Ok(Lock { layout: self.layout.clone(), numbers: self.are_numbers_kept.then(keep) })
    }

    /// The indices of the `members` in each chunk.
    pub fn lists(&self, members: &[bool]) -> Vec<Vec<usize>> {
        let mut lists = vec![Vec::new(); self.count()];
        for (index, &number) in self.numbers.iter().enumerate().filter(|&(at, &own)| members[at] && own > 0) {
            lists[number - 1].push(index);
        }
        lists
    }

    /// Before compression, from 1. The `chunk` is counted from 0, here and below.
    fn original(&self, chunk: usize) -> usize {
        self.layout.originals.as_ref().map_or(chunk + 1, |all| all.get(chunk).copied().unwrap_or(0))
    }

    /// What stands under the compute's labels.
    pub fn labels(&self, chunk: usize) -> Vec<f64> {
        let Layout { bins, originals, .. } = &self.layout;
        let coordinates =
            bins.iter().flat_map(|bins| bins.coordinates(self.original(chunk).saturating_sub(1)));
        originals.iter().map(|_| self.original(chunk) as f64).chain(coordinates).collect()
    }

    /// That of the box, unless it is a bin.
    pub fn volume(&self, chunk: usize, script: &Script, look: &Look) -> f64 {
        let (bin, whole) = (self.original(chunk).saturating_sub(1), script.volume(look));
        self.layout
            .bins
            .as_ref()
            .map_or(whole, |bins| bins.volume(bin, &look.totals.cell, script.world.dimension))
    }
}
