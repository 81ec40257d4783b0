//! The thermostats that act on all particles of a method at once. Each turns the sums of one step
//! into one linear change of the velocities.

use serde::{Deserialize, Serialize};

use super::sums::{Motion, Sums};
use crate::base::scalar::{Scalar, Value, record};
use crate::base::vector::Vector;
use crate::laws::noise::try_chi_squared;
use crate::laws::print::{Expr, Listing, formula};

record! {
    /// The constants of a method's thermostat, and what it must know of the method's particles.
    pub(crate) struct Bath<S> {
        pub dt: S,
        pub temperature: S,
        pub damping: S,
        pub dimension: S,
        pub freedoms: S,
        /// The freedoms of the centre of mass that those leave out.
        pub removed: S,
        /// Of the particles that are not pinned.
        pub mass: S,
        /// 1 along each axis on which the centre of mass takes no part in the thermal motion.
        pub spared: Vector<S>,
        /// 1 if a steady force acts along a periodic axis.
        pub driven: S,
        /// 1 if the velocities are right at half steps, as Langevin's are.
        pub half_steps: S,
    }
}

record! {
    #[derive(Serialize, Deserialize)]
    pub(crate) struct BathState<S> {
        /// The frictions of the Nosé-Hoover chain.
        pub chain: [S; 3],
        /// 1 if the last step found a flow.
        pub flowing: S,
    }
}

record! {
    /// The motion that is heat.
    pub(crate) struct Thermal<S> {
        pub motion: Motion<S>,
        /// 1 if the fitted flow is left out, and not only the drift of the centre of mass.
        pub flowing: S,
    }
}

record! {
    /// Every velocity becomes `keep v + shift + spare u + mix F` with the flow `u`, and then takes a step of `dt`.
    pub(crate) struct Scaling<S> {
        pub keep: S,
        pub shift: Vector<S>,
        pub spare: S,
        pub mix: S,
        pub dt: S,
    }
}

record! {
    pub(crate) struct ChainStep<S> {
        pub chain: [S; 3],
        pub keep: S,
    }
}

record! {
    /// Sums over the methods.
    pub(crate) struct Totals<S> {
        pub mass: S,
        /// After the thermostats.
        pub momentum: Vector<S>,
        /// Before them: see [`Bath::thermal_energy`].
        pub thermal_energy: S,
        /// What they add to the kinetic energy.
        pub heat: S,
    }
}

impl<S: Scalar> Bath<S> {
    /// A fit always finds some flow in thermal noise. It counts if a force drives one, or if it holds
    /// more energy than noise could.
    pub fn thermal(self, sums: Sums<S>, was_flowing: S) -> Thermal<S> {
        let (kinetic, momentum, two) = (sums.motion.kinetic, sums.motion.momentum, S::of(2.0));
        let half_per_mass = (S::of(0.5) / self.mass).named("half_per_mass");
        let spared = (momentum.times(self.spared).length_squared() * half_per_mass).named("spared");
        let all = Motion { kinetic: (kinetic - spared).max(S::zero()), freedoms: self.freedoms };
        // Noise passes this with a chance below exp(-x): Laurent and Massart, Ann. Statist. 28, 1302 (2000).
        let x = S::select(was_flowing.above(S::zero()), S::one(), S::of(12.0));
        let stands_out = |part: Motion<S>| {
            let n = part.freedoms - self.removed;
            let noise = all.kinetic * (n + two * (n * x).sqrt() + two * x);
            n.above(S::zero()) & ((part.kinetic - spared) * all.freedoms).above(noise)
        };
        let drift = Motion { kinetic: momentum.length_squared() * half_per_mass, freedoms: self.dimension };
        let [means, fit] = sums.flow;
        let counts = self.driven.above(S::zero()) | stands_out(drift) | stands_out(means) | stands_out(fit);
        let rest = Motion {
            kinetic: (kinetic - fit.kinetic).max(S::zero()),
            freedoms: self.freedoms + self.removed - fit.freedoms,
        };
        let flowing = Thermal { motion: rest, flowing: S::one() };
        S::select(
            fit.freedoms.above(S::zero()) & counts,
            flowing,
            Thermal { motion: all, flowing: S::zero() },
        )
    }

    /// The temperature times half of all freedoms: the kinetic energy, were there no flow.
    ///
    /// Langevin's velocities are right at half steps, where they are `v ± kick F / m`. At whole steps a
    /// vibration of frequency ω would read too cold by `(ω dt / 2)²`.
    pub fn thermal_energy(self, sums: Sums<S>, thermal: Thermal<S>, kick: S) -> S {
        let Motion { kinetic, freedoms } = thermal.motion;
        let whole = S::select(thermal.flowing.above(S::zero()), kinetic * self.freedoms / freedoms, kinetic);
        let halves = S::of(0.5) * kick.squared() * sums.motion.force_squared_per_mass;
        whole + S::select((self.half_steps * kick).above(S::zero()), halves, S::zero())
    }

    /// The factor on thermal velocities, from a normal number and a χ² of one freedom less than the
    /// motion's. Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007).
    pub fn rescale(self, Motion { kinetic, freedoms }: Motion<S>, normal: S, chi_squared: S) -> S {
        // The freedoms of a flow's fit are cooled through the others, which make up for them.
        let retained = (-self.dt * self.freedoms / (self.damping * freedoms)).exp().named("retained");
        let share = ((S::one() - retained) * S::of(0.5) * self.temperature / kinetic).named("share");
        let keep = ((retained.sqrt() + normal * share.sqrt()).squared() + share * chi_squared).sqrt();
        S::select(kinetic.below(S::of(f64::MIN_POSITIVE.sqrt())), S::one(), keep)
    }

    /// A chain of three, split as by Martyna, Tuckerman, Tobias and Klein, Mol. Phys. 87, 1117 (1996).
    pub fn nose_hoover(self, Motion { kinetic, freedoms }: Motion<S>, mut chain: [S; 3]) -> ChainStep<S> {
        let rate = (S::one() / self.damping.squared()).named("rate");
        let advance = |chain: &mut [S; 3], link: usize, kinetic: S| {
            let drive = match link {
                0 => rate * (S::of(2.0) * kinetic / (freedoms * self.temperature) - S::one()),
                1 => freedoms * chain[0].squared() - rate,
                _ => chain[1].squared() - rate,
            };
            let drag = chain.get(link + 1).map_or(S::one(), |&next| (S::of(-0.25) * self.dt * next).exp());
            chain[link] = (chain[link] * drag + S::of(0.5) * self.dt * drive) * drag;
        };
        (0..3).rev().for_each(|link| advance(&mut chain, link, kinetic));
        let keep = (-self.dt * chain[0]).exp().named("keep");
        (0..3).for_each(|link| advance(&mut chain, link, kinetic * keep.squared()));
        ChainStep { chain, keep }
    }

    /// Multiplies the thermal motion by `keep`, and leaves the rest alone. A flow includes the drift.
    pub fn scaling(self, momentum: Vector<S>, thermal: Thermal<S>, keep: S) -> Scaling<S> {
        let spare = thermal.flowing * (S::one() - keep);
        let shift = momentum.times(self.spared) * ((S::one() - keep - spare) / self.mass);
        Scaling { keep, shift, spare, mix: S::zero(), dt: self.dt }
    }
}

impl<S: Scalar> Totals<S> {
    pub fn with(
        self,
        bath: Bath<S>,
        sums: Sums<S>,
        thermal: Thermal<S>,
        scaling: Scaling<S>,
        kick: S,
    ) -> Self {
        Self {
            mass: self.mass + bath.mass,
            momentum: self.momentum
                + sums.motion.momentum * (scaling.keep + scaling.spare)
                + scaling.shift * bath.mass,
            thermal_energy: self.thermal_energy + bath.thermal_energy(sums, thermal, kick),
            heat: self.heat + (scaling.keep.squared() - S::one()) * thermal.motion.kinetic,
        }
    }

    /// The velocity of the centre of mass.
    pub fn drift(self) -> Vector<S> {
        self.momentum * (S::one() / self.mass)
    }

    /// With what removing this `drift` takes away.
    pub fn all_heat(self, drift: Vector<S>) -> S {
        self.heat - S::of(0.5) * self.mass * drift.length_squared()
    }
}

impl<S: Scalar> Scaling<S> {
    /// It then also removes `drift`, and slows all by the barostat's `stretch` of the box.
    pub fn concluded(self, drift: Vector<S>, stretch: S) -> Self {
        let slowing = (S::one() / stretch).named("slowing");
        let shift = (self.shift - drift) * slowing;
        Self { keep: self.keep * slowing, shift, spare: self.spare * slowing, ..self }
    }

    #[inline(always)]
    pub fn applied(self, velocity: Vector<S>, flow: Vector<S>) -> Vector<S> {
        velocity * self.keep + self.shift + flow * self.spare
    }
}

/// Unless a flow is `fitted`, the kernels know that there is none.
pub(crate) fn print(listing: &mut Listing, fitted: bool) {
    type Bath = self::Bath<Expr>;
    formula!(
        listing,
        thermal_motion = |bath: Bath, sums: Sums<Expr>, was_flowing| {
            bath.thermal(if fitted { sums } else { Sums { flow: Value::zeros(), ..sums } }, was_flowing)
        }
    );
    formula!(listing, try_chi_squared(n, normal, uniform));
    formula!(
        listing,
        rescale = |bath: Bath, motion, normal, chi_squared| bath.rescale(motion, normal, chi_squared)
    );
    formula!(listing, nose_hoover = |bath: Bath, motion, chain| bath.nose_hoover(motion, chain));
    formula!(
        listing,
        scaling_of = |bath: Bath, momentum, thermal, keep| bath.scaling(momentum, thermal, keep)
    );
    formula!(
        listing,
        with_method = |totals: Totals<Expr>, bath, sums, thermal, scaling, kick| {
            totals.with(bath, sums, thermal, scaling, kick)
        }
    );
    formula!(listing, drift_of = |totals: Totals<Expr>| totals.drift());
    formula!(listing, all_heat = |totals: Totals<Expr>, drift| totals.all_heat(drift));
    formula!(listing, concluded = |scaling: Scaling<Expr>, drift, stretch| scaling.concluded(drift, stretch));
    formula!(
        listing,
        applied = |scaling: Scaling<Expr>, velocity, flow| {
            scaling.applied(velocity, if fitted { flow } else { Vector::zeros() })
        }
    );
}
