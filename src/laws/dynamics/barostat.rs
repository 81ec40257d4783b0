//! Stochastic cell rescaling (Bernetti and Bussi, J. Chem. Phys. 153, 114107, 2020), paced by the bulk
//! modulus that it measures.
//!
//! Any modulus samples the same ensemble, but only the system's own gives the time constant that was
//! asked for. The barostat's strains are its probe: the modulus is the slope of a least-squares line
//! of pressure against strain. At equilibrium the fit's memory grows to many time constants, so that
//! the pace does not follow the fluctuations.

use serde::{Deserialize, Serialize};

use super::sums::{ForceSums, trace};
use crate::base::scalar::{Scalar, record};
use crate::laws::print::{Expr, Listing, formula};

/// The steps over which the instant modulus is fitted, and for which the first guess holds.
const MEMORY: f64 = 32.0;

record! {
    pub(crate) struct Barostat<S> {
        pub pressure: S,
        pub temperature: S,
        /// `dt` over the barostat's time, and its first guess. Both are 0 without a barostat.
        pub rate: S,
        pub compressibility: S,
        /// At a scale of 1.
        pub volume: S,
        /// The virial beyond the cutoff, times the volume.
        pub tail_virial: S,
        pub dimension: S,
    }
}

record! {
    /// Running means for a line of pressure against strain, which is the change of `ln V`.
    #[derive(Serialize, Deserialize)]
    pub(crate) struct ModulusFit<S> {
        product: S,
        strain_squared: S,
    }
}

record! {
    /// What the barostat has learnt. Checkpoints store the fields by name.
    #[derive(Serialize, Deserialize)]
    pub(crate) struct BarostatState<S> {
        /// The compressibility that it began with, and its steps since.
        guess: S,
        steps: S,
        /// Of the last step. The strain is 0 if a command has come between.
        pressure: S,
        strain: S,
        modulus: S,
        /// From one step to the next, before the particles can give way; with the pressure's mean square.
        instant: ModulusFit<S>,
        pressure_squared: S,
        /// Pressure and strain after a high-pass filter, and after a low-pass filter too.
        high: [S; 2],
        band: [S; 2],
        /// Of the band.
        relaxed: ModulusFit<S>,
        /// For how many times of the filters the volume has only fluctuated.
        calm: S,
    }
}

impl<S: Scalar> ModulusFit<S> {
    fn add(&mut self, [pressure, strain]: [S; 2], weight: S, forgotten: S) {
        self.product += weight * pressure * strain - forgotten * self.product;
        self.strain_squared += weight * strain * strain - forgotten * self.strain_squared;
    }

    /// 0 without data.
    fn modulus(&self) -> S {
        (-self.product / self.strain_squared).max(S::zero())
    }
}

impl Barostat<f64> {
    pub fn is_on(&self) -> bool {
        self.rate > 0.0
    }

    /// After a command, whose jump of the pressure says nothing of the modulus.
    pub fn interrupted(&self, state: BarostatState<f64>) -> BarostatState<f64> {
        if state.guess == self.compressibility {
            BarostatState { strain: 0.0, ..state }
        } else {
            Default::default()
        }
    }
}

impl<S: Scalar> Barostat<S> {
    /// When every side has been multiplied by `scale`.
    pub fn volume_at(self, scale: S) -> S {
        self.volume * scale.squared() * S::select(self.dimension.equals(S::of(3.0)), scale, S::one())
    }

    pub fn pressure_of(self, sums: ForceSums<S>, kinetic: S, scale: S) -> S {
        let volume = self.volume_at(scale).named("volume");
        let virial = trace(sums.virial) + trace(sums.constraint_virial) + self.tail_virial / volume;
        (S::of(2.0) * kinetic + virial) / (self.dimension * volume)
    }

    /// Chooses this step's strain, given a standard normal number.
    pub fn strained(self, state: BarostatState<S>, pressure: S, scale: S, normal: S) -> BarostatState<S> {
        // Keeps a start far from the target from crushing or tearing the system in one step.
        const LARGEST_STRAIN: f64 = 0.003;
        let volume = self.volume_at(scale).named("volume");
        let state = self.learn(state, pressure, volume);
        let gain = (self.rate / state.modulus).named("gain");
        let spread = (S::of(2.0) * self.temperature * gain / volume).sqrt().named("spread");
        // A limit that cut into the thermal noise would bias the volume. Only an absurd guess of the
        // modulus makes that noise as large as 1.
        let limit = (self.dimension * S::of(LARGEST_STRAIN) + S::of(5.0) * spread).min(S::one());
        BarostatState {
            strain: (gain * (pressure - self.pressure) + spread * normal).max(-limit).min(limit),
            ..state
        }
    }

    /// The factor on every side for the last strain.
    pub fn stretch(self, state: BarostatState<S>) -> S {
        (state.strain / self.dimension).exp()
    }

    fn learn(self, mut state: BarostatState<S>, pressure: S, volume: S) -> BarostatState<S> {
        let [zero, one, two, three] = [0.0, 1.0, 2.0, 3.0].map(S::of);
        let jump = S::select(state.strain.equals(zero), zero, pressure - state.pressure).named("jump");
        let (change, weight) = ([jump, state.strain], S::of(1.0 / MEMORY));
        state.instant.add(change, weight, weight);
        state.pressure_squared += (jump.squared() - state.pressure_squared) * weight;
        let instant = state.instant.modulus().named("instant");
        let scatter = (state.pressure_squared / state.instant.strain_squared - instant.squared()).max(zero);
        let stiffest = (instant + three * (scatter * S::of(0.5 / MEMORY)).sqrt()).named("stiffest");

        // The filters take a quarter of the time constant.
        let rate = (S::of(4.0) * self.rate).min(S::of(0.125)).named("rate");
        for ((high, band), change) in state.high.iter_mut().zip(&mut state.band).zip(change) {
            *high += change - rate * *high;
            *band += rate * (*high - *band);
        }
        // Near 1 while the volume moves by over five standard deviations of its noise, and else near 0.
        let noise = self.temperature * self.rate / (two * rate * state.modulus * volume);
        let signal = state.band[1].squared();
        let travelling = (signal / (signal + S::of(25.0) * noise)).squared().max(zero).named("travelling");
        state.calm += rate * (one - travelling * state.calm);
        state.relaxed.add(state.band, rate, rate * travelling.max(three / (three + state.calm)));
        // Pressures fall at least as the density does, which keeps the fit from lagging on a long way.
        let thinning = (-travelling * state.strain).exp().named("thinning");
        for pressure in [&mut state.relaxed.product, &mut state.high[0], &mut state.band[0]] {
            *pressure *= thinning;
        }

        // Nothing stable is much softer than its pressure, or stiffer when it has time to give way.
        let measured = state.relaxed.modulus().min(stiffest).max(S::of(0.25) * self.pressure.abs());
        let is_known = state.steps.at_least(S::of(MEMORY)) & measured.above(zero);
        // The way from a distant start is many times the time constant long.
        let paced = S::select(is_known, measured / (one + two * travelling), one / self.compressibility);
        // One step may undo half of a pressure difference at most, or stiff bonds would ring.
        let modulus = paced.max(two * self.rate * instant);
        BarostatState { modulus, guess: self.compressibility, steps: state.steps + one, pressure, ..state }
    }
}

pub(crate) fn print(listing: &mut Listing) {
    type Barostat = self::Barostat<Expr>;
    formula!(
        listing,
        pressure_of = |barostat: Barostat, sums, kinetic, scale| barostat.pressure_of(sums, kinetic, scale)
    );
    formula!(
        listing,
        strained = |barostat: Barostat, state, pressure, scale, normal| {
            barostat.strained(state, pressure, scale, normal)
        }
    );
    formula!(listing, stretch_of = |barostat: Barostat, state| barostat.stretch(state));
}
