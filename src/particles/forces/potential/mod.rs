//! From `[pair]` to a [`Law`] for every two types.

mod fit;
mod law;
mod tables;

use std::any::Any;
use std::collections::BTreeSet;
use std::f64::consts::{FRAC_PI_2, PI};
use std::path::Path;
use std::sync::Arc;

use bytemuck::Zeroable;
pub(crate) use law::{Law, Laws};
use tables::Tables;

use crate::base::error::{Result, require};
use crate::base::real::{Precision, Real};
use crate::frame::PotentialCurve;
use crate::laws::pair::{self, Interaction};
use crate::laws::print::Listing;
use crate::scene::particles::{Algorithm, Pair, PairEntry, PairStyle, Shift, Style, rising};

/// Of later types, only the curve with their like is drawn.
const PLOTTED_TYPES: usize = 32;

#[derive(Clone)]
pub(crate) struct Potential {
    pub types: usize,
    double: Arc<Laws<f64>>,
    single: Arc<Laws<f32>>,
    /// The laws that go on beyond their cutoffs, with their types.
    tails: Arc<[([usize; 2], Law<f64>)]>,
    excluded: BTreeSet<[usize; 2]>,
    /// How large each type is.
    pub diameters: Vec<f64>,
    pub notices: Vec<String>,
}

impl PartialEq for Potential {
    fn eq(&self, other: &Self) -> bool {
        let (own, other) = (&self.double, &other.double);
        Arc::ptr_eq(own, other) || (own.all == other.all && own.segments == other.segments)
    }
}

impl Potential {
    pub fn new(pair: &Pair, types: usize, folder: &Path, precision: Precision) -> Result<Self> {
        let excluded: Vec<_> = pair.exclude.iter().map(|rule| rule.types.unwrap_or([1; 2])).collect();
        let types_of = |entries: &[PairEntry]| entries.iter().map(|entry| entry.types).collect();
        let lists = [
            ("coefficients", types_of(&pair.coefficients)),
            ("overlay", types_of(&pair.overlay)),
            ("exclude", excluded),
        ];
        for (list, named) in lists {
            let beyond = named.iter().position(|own| own.iter().any(|&kind| kind as usize > types));
            let why = format_args!("the system has only {types} type(s)");
            beyond.map_or(Ok(()), |at| require(false, &format!("pair.{list}.{}.types", at + 1), why))?;
        }
        let place = |own: [u32; 2]| own.map(|kind| kind as usize - 1);
        let excluded: BTreeSet<_> =
            pair.exclude.iter().filter_map(|rule| rule.types.map(rising).map(place)).collect();
        let listed =
            pair.entries(types).map(|(entry, number)| (entry, number.map(|at| ("coefficients", at))));
        let overlaid =
            (1..).zip(&pair.overlay).map(|(number, entry)| (entry.clone(), Some(("overlay", number))));
        let mut tables = Tables::new(pair, folder, precision);
        let (mut laws, mut layers, mut tails) = (Vec::new(), vec![0; types * types], Vec::new());
        for (entry, section) in listed.chain(overlaid) {
            let [a, b] = place(rising(entry.types));
            let law = law_of(pair, &entry, section, &mut tables)?;
            let first = layers[a * types + b] * types * types;
            layers[a * types + b] += 1;
            laws.resize(laws.len().max(first + types * types), Law::zeroed());
            if !excluded.contains(&[a, b]) {
                laws[first + a * types + b] = law;
                laws[first + b * types + a] = law;
            }
            // With tails on, a law is shifted only if it ends by itself. As in LAMMPS, excluded types have theirs.
            let has_tail =
                pair.tail && entry.tail && law.energy_shift == 0.0 && law.cutoff_squared.is_normal();
            tails.extend(has_tail.then_some(([a, b], law)));
        }
        Ok(Self {
            types,
            double: Laws::new(types, &laws, &tables.segments).into(),
            single: Laws::new(types, &laws, &tables.segments).into(),
            tails: tails.into(),
            excluded,
            diameters: pair.diameters(types),
            notices: tables.notices,
        })
    }

    /// Whether the two differ at most in constants that need no other kernel, table or neighbour list.
    pub fn is_like(&self, other: &Self) -> bool {
        let (own, other) = (&self.double, &other.double);
        let cutoff = |law: &Law<f64>| law.cutoff_squared;
        (&own.forms, own.shifts_force, &own.segments) == (&other.forms, other.shifts_force, &other.segments)
            && own.all.iter().map(cutoff).eq(other.all.iter().map(cutoff))
    }

    /// By `pair.exclude`. Types count from 0.
    pub fn is_excluded(&self, types: [u32; 2]) -> bool {
        self.excluded.contains(&rising(types).map(|kind| kind as usize))
    }

    pub fn laws<R: Real>(&self) -> &Laws<R> {
        let both: [&dyn Any; 2] = [&*self.single, &*self.double];
        both.into_iter().find_map(<dyn Any>::downcast_ref).expect("there are two precisions")
    }

    /// All that `kernels/particles/potential.cuh` needs beside the struct [`Law`].
    pub fn print(&self, listing: &mut Listing) {
        let laws = &self.double;
        listing.define("ONE_TYPE", laws.all.len() == 1);
        listing.define("LAYERS", laws.layers);
        listing.define("CUTOFF", laws.all.iter().any(|law| law.cutoff_squared.is_finite()));
        listing.define("CHEAP_PAIRS", laws.are_cheap());
        listing.define("TABLES", laws.forms.contains(&PairStyle::Table));
        listing.define("ONLY_TABLES", laws.forms == [PairStyle::Table]);
        listing.define("TABLE_STYLE", PairStyle::Table as u32);
        listing.define("RESAMPLED", laws.forms.contains(&PairStyle::Resampled));
        listing.define("ONLY_RESAMPLED", laws.forms == [PairStyle::Resampled]);
        listing.define("RESAMPLED_STYLE", PairStyle::Resampled as u32);
        pair::print(listing, &laws.forms, laws.shifts_force);
    }

    /// Between two types, from 0; infinite without a cutoff.
    pub fn cutoff_between(&self, a: usize, b: usize) -> f64 {
        let layers = (0..self.double.layers).map(|layer| self.double.of(layer, a)[b].cutoff_squared);
        layers.fold(0.0, f64::max).sqrt()
    }

    /// The longest between types that are present.
    pub fn longest_cutoff(&self, populations: &[usize]) -> f64 {
        present_pairs(populations).map(|(a, b)| self.cutoff_between(a, b)).fold(0.0, f64::max)
    }

    /// The same for a search, which needs some reach even where no pair has a force.
    pub fn cutoff(&self, populations: &[usize]) -> f64 {
        let smallest = || self.diameters.iter().copied().fold(f64::INFINITY, f64::min);
        Some(self.longest_cutoff(populations)).filter(|&cutoff| cutoff > 0.0).unwrap_or_else(smallest)
    }

    /// The energy and the virial of all pairs beyond their cutoffs in a uniform fluid, times the volume.
    pub fn tail(&self, populations: &[usize], dimension: usize) -> Result<(f64, f64)> {
        // The trapezium rule in t, where r = cutoff (1 + exp(π/2 sinh t)), suits powers and exponentials alike.
        const STEP: f64 = 1.0 / 16.0;
        let node = |index: i32| {
            let t = STEP * f64::from(index);
            let beyond = (FRAC_PI_2 * t.sinh()).exp();
            let ratio = 1.0 + beyond;
            (ratio, ratio.powi(dimension as i32 - 1) * beyond * FRAC_PI_2 * t.cosh() * STEP)
        };
        let nodes: Vec<_> = (-62..=80).map(node).collect();
        let sphere = if dimension == 3 { 4.0 * PI } else { 2.0 * PI };
        let (mut energy, mut virial) = (0.0, 0.0);
        for &([a, b], law) in self.tails.iter().filter(|([a, b], _)| populations[*a].min(populations[*b]) > 0)
        {
            let cutoff = law.cutoff_squared.sqrt();
            let pairs = populations[a] as f64 * populations[b] as f64 * if a == b { 0.5 } else { 1.0 };
            let scale = pairs * sphere * cutoff.powi(dimension as i32);
            let (mut last, mut size) = (0.0, 0.0);
            for &(ratio, weight) in &nodes {
                let r2 = (ratio * cutoff).powi(2);
                let pair = law.evaluate(r2, &[]);
                last = scale * weight * pair.energy;
                size += last.abs();
                energy += last;
                virial += scale * weight * pair.force_over_r * r2;
            }
            let why =
                format_args!("the potential of types {} and {} falls too slowly to have one", a + 1, b + 1);
            require(last.abs() <= 1e-6 * size, "pair.tail", why)?;
        }
        Ok((energy, virial))
    }

    /// Each law as the kernels compute it, from well inside the core to a little past its cutoff.
    pub fn curves(&self) -> Vec<PotentialCurve> {
        const POINTS: u32 = 400;
        let curve = |(a, b): (usize, usize)| {
            let (cutoff, contact) =
                (self.cutoff_between(a, b), 0.5 * (self.diameters[a] + self.diameters[b]));
            let from = 0.5 * if cutoff > 0.0 { contact.min(cutoff) } else { contact };
            let to = if cutoff.is_normal() { 1.2 * cutoff } else { 4.0 * contact };
            let point = |index| {
                let r = from + (to - from) * f64::from(index) / f64::from(POINTS);
                let Interaction { energy, force_over_r } = self.double.single(a, b, r * r);
                [r, energy, force_over_r * r]
            };
            let points = (0..=POINTS).map(point).collect();
            PotentialCurve { types: [a as u32 + 1, b as u32 + 1], cutoff, points }
        };
        let partners = |a| (a..self.types.min(PLOTTED_TYPES).max(a + 1)).map(move |b| (a, b));
        (0..self.types).flat_map(partners).map(curve).collect()
    }
}

/// `place` is the list and the number of the entry in the scene, if it stands there.
fn law_of(
    pair: &Pair,
    entry: &PairEntry,
    place: Option<(&str, usize)>,
    tables: &mut Tables,
) -> Result<Law<f64>> {
    let (style, values) = (pair.style_of(entry), pair.values(entry));
    let (form, ends_itself) = (style.form(), style.law().ends_itself);
    let mut law = Law { style: f64::from(form as u8), constants: style.constants(&values), ..Law::zeroed() };
    let mut cutoff = (style.law().reach)(&values).max(0.0);
    if style == PairStyle::None {
        return Ok(Law::zeroed());
    } else if style.is_tabulated() {
        let section = place.map(|(list, number)| format!("pair.{list}.{number}"));
        require(
            !(pair.tail && entry.tail),
            "pair.tail",
            "a tabulated potential is not known beyond its cutoff",
        )?;
        let table;
        (table, cutoff) = tables.of(entry, section.as_deref())?;
        law.constants[..4].copy_from_slice(&bytemuck::cast::<_, [f64; 4]>(table));
    } else if pair.kernel.parts().0 == Algorithm::NoCutoff && !ends_itself {
        return Ok(Law { cutoff_squared: f64::INFINITY, ..law });
    }
    law.cutoff_squared = cutoff * cutoff;
    let Interaction { energy, force_over_r } = law.evaluate(law.cutoff_squared, &tables.segments);
    match if ends_itself { Shift::Energy } else { entry.shift.unwrap_or(pair.shift) } {
        Shift::None => {}
        Shift::Energy => law.energy_shift = energy,
        Shift::Force => {
            law.force_shift = force_over_r * cutoff;
            law.energy_shift = energy + force_over_r * law.cutoff_squared;
        }
    }
    Ok(law)
}

fn present_pairs(populations: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    let present = |from: usize| (from..populations.len()).filter(|&kind| populations[kind] > 0);
    present(0).flat_map(move |a| present(a).map(move |b| (a, b)))
}
