//! The radial distribution function.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::pairs::Pairs;
use crate::base::error::{Error, Result};
use crate::lammps::{Array, Group, Look, Script, Shape, Values, Words, type_range};

/// Over all pairs of types.
const MOST_BINS: usize = 1 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Rdf {
    bins: usize,
    /// Of the atoms in the middle, and of those around them.
    types: Vec<[RangeInclusive<usize>; 2]>,
    cutoff: Option<f64>,
}

impl Rdf {
    pub(super) fn read(script: &Script, words: &mut Words) -> Result<(Self, Shape)> {
        let (bins, mut types) = (words.count::<usize>("the number of bins")?, Vec::new());
        while words.peek().is_some_and(|word| word != "cutoff") {
            types.push([
                type_range(words, &script.world.types[0])?,
                type_range(words, &script.world.types[0])?,
            ]);
        }
        if types.is_empty() {
            types.push([0..=u32::MAX as usize, 0..=u32::MAX as usize]);
        }
        words
            .require(bins <= MOST_BINS / types.len(), format_args!("there are more than {MOST_BINS} bins"))?;
        let cutoff = if words.take("cutoff") { words.not_negative("the cutoff")? } else { 0.0 };
        let shape = Shape::of_columns(vec![false; 1 + 2 * types.len()]);
        Ok((Self { bins, types, cutoff: (cutoff > 0.0).then_some(cutoff) }, shape))
    }

    /// For each bin its middle, and for each pair of types g(r) and the number of neighbours up to there.
    pub(super) fn values(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        let (pairs, system) = (Pairs::new(script, look, self.cutoff)?, &*look.atoms()?.system);
        if pairs.reach == 0.0 {
            return Err(Error::input("without a pair style it needs the keyword `cutoff`"));
        }
        let (members, width) = (group.members(system), pairs.reach / self.bins as f64);
        let is_of = |index: usize, types: &RangeInclusive<usize>| {
            members[index] && types.contains(&(system.particles[index].kind as usize))
        };
        let zeros = || vec![0u64; self.bins * self.types.len()];
        let count = |mut counts: Vec<u64>, own| {
            pairs.around(own, |other| {
                let bin = (other.separation.length() * width.recip()) as usize;
                for (counts, [middle, around]) in counts.chunks_exact_mut(self.bins).zip(&self.types) {
                    if bin < self.bins && is_of(own, middle) && is_of(other.index, around) {
                        counts[bin] += 1;
                    }
                }
            });
            counts
        };
        let owners = (0..members.len()).into_par_iter().with_min_len(1024).filter(|&own| members[own]);
        let counts =
            owners.fold(zeros, count).reduce(zeros, |a, b| a.iter().zip(b).map(|(a, b)| a + b).collect());

        let dimension = script.world.dimension as i32;
        let ball = |bins: usize| if dimension == 3 { 4.0 * PI / 3.0 } else { PI } * (bins as f64 * width).powi(dimension);
        let mut columns = vec![(0..self.bins).map(|bin| (bin as f64 + 0.5) * width).collect::<Vec<_>>()];
        for (counts, [middle, around]) in counts.chunks_exact(self.bins).zip(&self.types) {
            let among = |a, b| (0..members.len()).filter(|&at| is_of(at, a) && is_of(at, b)).count() as f64;
            let centres = among(middle, middle);
            let possible = centres * among(around, around) - among(middle, around);
            let ideal = |bin| possible * (ball(bin + 1) - ball(bin)) / script.volume(look);
            let ratio =
                |(bin, &count): (usize, &u64)| if possible > 0.0 { count as f64 / ideal(bin) } else { 0.0 };
            let running = counts.iter().scan(0, |sum, count| {
                *sum += count;
                Some(*sum as f64 / centres.max(1.0))
            });
            columns.extend([counts.iter().enumerate().map(ratio).collect(), running.collect()]);
        }
        Ok(Values::of_array(Array::of_columns(&columns)))
    }
}
