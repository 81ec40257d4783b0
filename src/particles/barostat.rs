//! Stochastic cell rescaling (Bernetti and Bussi, J. Chem. Phys. 153, 114107, 2020), paced by the bulk
//! modulus that it measures.
//!
//! Any modulus samples the same ensemble, but only the system's own gives the time constant that was
//! asked for. The barostat's strains are its probe: the modulus is the slope of a least-squares line
//! of pressure against strain. At equilibrium the fit's memory grows to many time constants, so that
//! the pace does not follow the fluctuations. `kernels/particles/barostat.cuh` has the same formulas.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::steering::{Method, stream};
use crate::base::random;

/// The steps over which the instant modulus is fitted, and for which the first guess holds.
const MEMORY: f64 = 32.0;

/// Running means for a line of pressure against strain, which is the change of `ln V`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
struct Fit {
    product: f64,
    strain_squared: f64,
}

impl Fit {
    fn add(&mut self, [pressure, strain]: [f64; 2], weight: f64, forgotten: f64) {
        self.product += weight * pressure * strain - forgotten * self.product;
        self.strain_squared += weight * strain * strain - forgotten * self.strain_squared;
    }

    /// 0 without data.
    fn modulus(&self) -> f64 {
        (-self.product / self.strain_squared).max(0.0)
    }
}

/// What the barostat has learnt. Checkpoints store the fields by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[serde(default)]
#[repr(C)]
pub(crate) struct Barostat {
    /// The compressibility that it began with, and its steps since.
    guess: f64,
    steps: f64,
    /// Of the last step. The strain is 0 if a command has come between.
    pressure: f64,
    strain: f64,
    modulus: f64,
    /// From one step to the next, before the particles can give way; with the pressure's mean square.
    instant: Fit,
    pressure_squared: f64,
    /// Pressure and strain after a high-pass filter, and after a low-pass filter too.
    high: [f64; 2],
    band: [f64; 2],
    /// Of the band.
    relaxed: Fit,
    /// For how many times of the filters the volume has only fluctuated.
    calm: f64,
}

impl Barostat {
    /// After a command, whose jump of the pressure says nothing of the modulus.
    pub fn interrupted(&self, method: &Method) -> Self {
        if self.guess == method.compressibility { Self { strain: 0.0, ..*self } } else { Self::default() }
    }

    /// The factor on every side for this step.
    pub fn stretch(&mut self, method: &Method, pressure: f64, volume: f64, step: u64) -> f64 {
        // Keeps a start far from the target from crushing or tearing the system in one step.
        const LARGEST_STRAIN: f64 = 0.003;
        self.learn(method, pressure, volume);
        let gain = method.piston / self.modulus;
        let spread = (2.0 * method.temperature * gain / volume).sqrt();
        let noise = spread * random::normal(method.seed, stream::BAROSTAT, step, 0)[0];
        // A limit that cut into the thermal noise would bias the volume. Only an absurd guess of the
        // modulus makes that noise as large as 1.
        let limit = (method.dimension * LARGEST_STRAIN + 5.0 * spread).min(1.0);
        self.strain = (gain * (pressure - method.pressure) + noise).max(-limit).min(limit);
        (self.strain / method.dimension).exp()
    }

    fn learn(&mut self, method: &Method, pressure: f64, volume: f64) {
        let jump = if self.strain == 0.0 { 0.0 } else { pressure - self.pressure };
        let change = [jump, self.strain];
        self.instant.add(change, 1.0 / MEMORY, 1.0 / MEMORY);
        self.pressure_squared += (jump * jump - self.pressure_squared) / MEMORY;
        let instant = self.instant.modulus();
        let scatter = (self.pressure_squared / self.instant.strain_squared - instant * instant).max(0.0);
        let stiffest = instant + 3.0 * (scatter / (2.0 * MEMORY)).sqrt();

        // The filters take a quarter of the time constant.
        let rate = (4.0 * method.piston).min(0.125);
        for ((high, band), change) in self.high.iter_mut().zip(&mut self.band).zip(change) {
            *high += change - rate * *high;
            *band += rate * (*high - *band);
        }
        // Near 1 while the volume moves by over five standard deviations of its noise, and else near 0.
        let noise = method.temperature * method.piston / (2.0 * rate * self.modulus * volume);
        let signal = self.band[1] * self.band[1];
        let travelling = (signal / (signal + 25.0 * noise)).powi(2).max(0.0);
        self.calm += rate * (1.0 - travelling * self.calm);
        self.relaxed.add(self.band, rate, rate * travelling.max(3.0 / (3.0 + self.calm)));
        // Pressures fall at least as the density does, which keeps the fit from lagging on a long way.
        let thinning = (-travelling * self.strain).exp();
        for pressure in [&mut self.relaxed.product, &mut self.high[0], &mut self.band[0]] {
            *pressure *= thinning;
        }

        // Nothing stable is much softer than its pressure, or stiffer when it has time to give way.
        let measured = self.relaxed.modulus().min(stiffest).max(0.25 * method.pressure.abs());
        let paced = match self.steps >= MEMORY && measured > 0.0 {
            // The way from a distant start is many times the time constant long.
            true => measured / (1.0 + 2.0 * travelling),
            false => method.compressibility.recip(),
        };
        // One step may undo half of a pressure difference at most, or stiff bonds would ring.
        self.modulus = paced.max(2.0 * method.piston * instant);
        self.guess = method.compressibility;
        self.steps += 1.0;
        self.pressure = pressure;
    }
}
