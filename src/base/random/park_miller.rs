//! The generator of Park and Miller (Commun. ACM 31, 1192, 1988), used as LAMMPS uses it, so that a
//! script's seeds give the start that they give there.

use glam::DVec3;

use super::polar_pair;

const MODULUS: u64 = (1 << 31) - 1;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct ParkMiller {
    state: u64,
    /// The polar method makes normal numbers in pairs.
    spare: Option<f64>,
}

impl ParkMiller {
    pub fn new(seed: u64) -> Self {
        Self { state: (seed % MODULUS).max(1), spare: None }
    }

    /// A sequence of its own for each place, by Jenkins's one-at-a-time hash over signed bytes.
    pub fn at(seed: u64, place: DVec3) -> Self {
        let coordinates = place.to_array().into_iter().flat_map(f64::to_le_bytes);
        let mut hash = (seed as u32).to_le_bytes().into_iter().chain(coordinates).fold(0u32, |hash, byte| {
            let mixed = hash.wrapping_add_signed(i32::from(byte as i8)).wrapping_mul(1025);
            mixed ^ mixed >> 6
        });
        hash = hash.wrapping_mul(9);
        hash = (hash ^ hash >> 11).wrapping_mul(32_769);
        Self::new(u64::from(hash % (1 << 27))).after(5)
    }

    pub fn after(mut self, draws: usize) -> Self {
        for _ in 0..draws {
            self.uniform();
        }
        self
    }

    /// In the open interval (0, 1).
    pub fn uniform(&mut self) -> f64 {
        self.state = self.state * 16_807 % MODULUS;
        self.state as f64 * (1.0 / MODULUS as f64)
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
    fn the_state_after_ten_thousand_draws_is_the_published_one() {
        assert_eq!(ParkMiller::new(1).after(10_000).state, 1_043_618_065);
    }
}
