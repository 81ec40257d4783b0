//! Choosing an exact number of things at random.

use crate::base::error::Result;
use crate::base::random::marsaglia::Marsaglia;
use crate::lammps::Words;

/// LAMMPS throws away so many of Park and Miller's numbers, which are alike for small seeds.
pub(super) const WARM_UP: usize = 30;

/// The generator of the seed that comes next.
pub(super) fn generator(words: &mut Words) -> Result<Marsaglia> {
    let (seed, last) = (words.seed()?, Marsaglia::LAST_SEED);
    words
        .require(seed <= last, format_args!("the seed must be at most {last}"))
        .map(|()| Marsaglia::new(seed))
}

pub(super) fn fraction(words: &mut Words) -> Result<f64> {
    let fraction = words.not_negative("the fraction")?;
    words.require(fraction <= 1.0, "the fraction must be at most 1").map(|()| fraction)
}

/// Marks `wanted` of `count`, or all if they are fewer. Each round flips about as many marks as are amiss,
/// among those that the round before has looked at.
pub(super) fn subset(count: usize, wanted: usize, random: &mut Marsaglia) -> Vec<bool> {
    let (mut marks, mut marked, wanted) = (vec![false; count], 0, wanted.min(count));
    let mut open: Vec<usize> = (0..count).collect();
    while marked != wanted {
        let has_too_many = marked > wanted;
        open.retain(|&index| marks[index] == has_too_many);
        let chance = (marked.abs_diff(wanted) as f64 / open.len() as f64).clamp(0.01, 0.99);
        for &index in &open {
            if random.uniform() < chance {
                marks[index] = !has_too_many;
                marked = if has_too_many { marked - 1 } else { marked + 1 };
            }
        }
    }
    marks
}
