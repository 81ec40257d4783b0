//! The state of a run beside its particles.

use serde::{Deserialize, Serialize};

use crate::base::scalar::{Scalar, record};
use crate::laws::dynamics::barostat::{Barostat, BarostatState};
use crate::laws::dynamics::body::BodyState;
use crate::laws::dynamics::fire::FireState;
use crate::laws::dynamics::thermostat::BathState;
use crate::laws::geometry::Strained;
use crate::scene::particles::{MOST_BODIES, MOST_GROUPS};

/// One for each group, and one for the other particles.
pub(crate) const MOST_METHODS: usize = MOST_GROUPS + 1;

record! {
    /// Checkpoints store the fields by name.
    #[derive(Serialize, Deserialize)]
    #[serde(default, bound(deserialize = "S: Default + Deserialize<'de>"))]
    pub(crate) struct Globals<S> {
        /// Stored velocities lack the last half kick, by this time; the next step or a look adds it.
        pub kick: S,
        /// The kick that the last change of the setup added, if it left the velocities as they were.
        pub settled_kick: S,
        /// What the barostat has multiplied every side by, now and when the lists were built.
        pub scale: S,
        pub built_scale: S,
        /// What thermostats and drift removal have added to the kinetic energy.
        pub heat: S,
        /// Its size is 0 unless a routine changes the box.
        pub frame: Strained<S>,
        pub fire: FireState<S>,
        pub barostat: BarostatState<S>,
        /// By method. These two come last, so that kernels copy only those in use.
        pub baths: [BathState<S>; MOST_METHODS],
        pub bodies: [BodyState<S>; MOST_BODIES],
    }
}

impl<S: Scalar> Globals<S> {
    /// The kick that has made the velocities whole, or will; 0 for velocities that were given.
    pub fn last_kick(&self) -> S {
        S::select(self.kick.above(S::zero()), self.kick, self.settled_kick)
    }
}

impl Globals<f64> {
    pub fn start() -> Self {
        Self { scale: 1.0, built_scale: 1.0, fire: FireState::START, ..Self::default() }
    }

    /// After a change of the setup: velocities are whole, and the scale is part of the new box.
    pub fn settled(&self, barostat: &Barostat<f64>) -> Self {
        let baths = self.baths.map(|bath| BathState { flowing: 0.0, ..bath });
        Self { baths, bodies: self.bodies, barostat: barostat.interrupted(self.barostat), ..Self::start() }
    }

    /// The same, where the particles go on as they were.
    pub fn reconfigured(&self, barostat: &Barostat<f64>) -> Self {
        Self { settled_kick: self.last_kick(), ..self.settled(barostat) }
    }

    /// Velocities are whole after a brush has multiplied them by `keep`, and the thermostats' frictions
    /// and free walls turn round with them.
    pub fn brushed(&self, keep: f64) -> Self {
        let turned =
            |bath: BathState<f64>| BathState { chain: bath.chain.map(|link| link * keep.signum()), ..bath };
        let bodies = self.bodies.map(|body| BodyState { velocity: body.velocity * keep.signum(), ..body });
        Self { kick: 0.0, settled_kick: 0.0, baths: self.baths.map(turned), bodies, ..*self }
    }

    /// The heat and the work that all bodies have given the particles.
    pub fn given_by_bodies(&self) -> [f64; 2] {
        self.bodies.iter().fold([0.0; 2], |[heat, work], body| [heat + body.heat, work + body.work])
    }
}
