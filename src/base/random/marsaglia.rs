//! The universal generator of Marsaglia, Zaman and Tsang, seeded as LAMMPS seeds it.

use serde::{Deserialize, Serialize};

use super::polar_pair;

/// All its numbers are multiples of 2⁻²⁴, and are kept here as whole numbers.
const ONE: u32 = 1 << 24;
const LAGS: [usize; 2] = [97, 33];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Marsaglia {
    /// The latest numbers of the lagged Fibonacci sequence, the oldest first.
    latest: std::collections::VecDeque<u32>,
    /// That of the arithmetic sequence.
    carry: u32,
    spare: Option<f64>,
}

impl Marsaglia {
    /// Seeds go from 1 to this.
    pub const LAST_SEED: u64 = 900_000_000;

    pub fn new(seed: u64) -> Self {
        let (high, low) = (seed.saturating_sub(1) / 30_082, seed.saturating_sub(1) % 30_082);
        let mut product = [high / 177 % 177 + 2, high % 177 + 2, low / 169 % 178 + 1];
        let mut linear = low % 169;
        let mut bit = || {
            product = [product[1], product[2], product.iter().product::<u64>() % 179];
            linear = (53 * linear + 1) % 169;
            u32::from(linear * product[2] % 64 >= 32)
        };
        let latest: Vec<u32> = (0..LAGS[0]).map(|_| (0..24).fold(0, |bits, _| bits << 1 | bit())).collect();
        let mut generator = Self { latest: latest.into_iter().rev().collect(), carry: 362_436, spare: None };
        generator.uniform();
        generator
    }

    /// From 0 to below 1.
    pub fn uniform(&mut self) -> f64 {
        let lagged = self.latest[0].wrapping_sub(self.latest[LAGS[0] - LAGS[1]]) % ONE;
        self.latest.pop_front();
        self.latest.push_back(lagged);
        self.carry = (self.carry + (ONE - 3) - 7_654_321) % (ONE - 3);
        f64::from(lagged.wrapping_sub(self.carry) % ONE) / f64::from(ONE)
    }

    pub fn normal(&mut self) -> f64 {
        self.spare.take().unwrap_or_else(|| {
            let [spare, first] = polar_pair(|| self.uniform());
            self.spare = Some(spare);
            first
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbers_after_twenty_thousand_draws_are_the_published_ones() {
        let mut generator = Marsaglia::new(1802 * 30_082 + 9373 + 1);
        let numbers = std::iter::repeat_with(|| generator.uniform() * f64::from(ONE)).skip(19_999);
        let published = [6_533_892.0, 14_220_222.0, 7_275_067.0, 6_172_232.0, 8_354_498.0, 10_633_180.0];
        assert_eq!(numbers.take(6).collect::<Vec<_>>(), published);
    }
}
