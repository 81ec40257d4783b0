//! FIRE: Bitzek and others, Phys. Rev. Lett. 97, 170201 (2006), with semi-implicit Euler steps.

use serde::{Deserialize, Serialize};

use super::sums::MotionSums;
use super::thermostat::Scaling;
use crate::base::scalar::{Scalar, Value, record};
use crate::base::vector::Vector;
use crate::laws::print::{Expr, Listing, formula};

const MIXING: f64 = 0.25;
/// The steps without a new lowest force after which it has stalled.
const PATIENCE: f64 = 5000.0;

record! {
    pub(crate) struct Fire<S> {
        pub dt: S,
        /// The goal.
        pub max_force: S,
        /// The farthest that a particle moves in one step.
        pub longest_move: S,
    }
}

record! {
    #[derive(Serialize, Deserialize)]
    pub(crate) struct FireState<S> {
        /// The time step over the scene's, and how far velocities are turned towards forces.
        stride: S,
        mixing: S,
        pub lowest_force: S,
        steps_downhill: S,
        steps_since_lowest: S,
    }
}

record! {
    pub(crate) struct FireStep<S> {
        pub state: FireState<S>,
        pub scaling: Scaling<S>,
        /// If either is 1, the step is not taken.
        pub converged: S,
        pub stalled: S,
    }
}

impl FireState<f64> {
    pub const START: Self = Self {
        stride: 1.0,
        mixing: MIXING,
        lowest_force: f64::MAX,
        steps_downhill: 0.0,
        steps_since_lowest: 0.0,
    };
}

impl<S: Scalar> Fire<S> {
    pub fn step(self, state: FireState<S>, sums: MotionSums<S>) -> FireStep<S> {
        let (zero, one) = (S::zero(), S::one());
        let is_lowest = sums.max_force.below(state.lowest_force);
        let watched = FireState {
            steps_since_lowest: S::select(is_lowest, zero, state.steps_since_lowest + one),
            lowest_force: state.lowest_force.min(sums.max_force),
            ..state
        };
        let downhill = FireState { steps_downhill: state.steps_downhill + one, ..watched };
        let stride = (S::of(1.1) * state.stride).min(S::of(10.0));
        let faster = FireState { stride, mixing: S::of(0.99) * state.mixing, ..downhill };
        let stride = (S::of(0.5) * state.stride).max(S::of(0.02));
        let uphill = FireState { stride, mixing: S::of(MIXING), steps_downhill: zero, ..watched };
        let descends = sums.power.above(zero);
        let next = S::select(
            descends,
            S::select(downhill.steps_downhill.above(S::of(5.0)), faster, downhill),
            S::select(sums.speed_squared.above(zero), uphill, watched),
        );
        let turning = [one - state.mixing, state.mixing * (sums.speed_squared / sums.force_squared).sqrt()];
        let [keep, mix] = S::select(descends, turning, [zero; 2]);
        let scaling = Scaling { keep, mix, dt: next.stride * self.dt, ..Scaling::zeros() };

        let going = FireStep { state: next, scaling, converged: zero, stalled: zero };
        let stalled =
            FireStep { state: FireState { steps_since_lowest: zero, ..state }, stalled: one, ..going };
        // The sum shows a force that is not a number, which the largest one may not.
        let has_converged =
            sums.max_force.at_most(self.max_force) & sums.force_squared.at_most(S::of(f64::MAX));
        let has_stalled = state.steps_since_lowest.equals(S::of(PATIENCE));
        S::select(
            has_converged,
            FireStep { state, converged: one, ..going },
            S::select(has_stalled, stalled, going),
        )
    }

    #[inline(always)]
    pub fn velocity(
        self,
        scaling: Scaling<S>,
        velocity: Vector<S>,
        inverse_mass: S,
        force: Vector<S>,
    ) -> Vector<S> {
        let free = velocity * scaling.keep + force * (scaling.mix + scaling.dt * inverse_mass);
        free * (self.longest_move / (scaling.dt * free.length())).min(S::one())
    }
}

/// The share of `shift` that one end of a bond may take, if the bond breaks at the length `limit`.
/// `link` points from the other end to this.
///
/// An overlap can push harder than any bond pulls. So each end stays within a ball about the bond's
/// middle, whose diameter lies half way from the bond's length to its limit. The ends need not know of
/// each other's moves, and a move that shortens the bond is never held back.
pub(crate) fn safe_share<S: Scalar>(link: Vector<S>, limit: S, shift: Vector<S>) -> S {
    // As near to the limit as single precision can tell the two apart.
    const CEILING: f64 = 1.0 - 1e-5;
    let (length, outward) = (link.length().named("length"), (S::of(0.5) * link.dot(shift)).named("outward"));
    let growth = (S::of(0.5) * (S::of(CEILING) * limit - length).max(S::zero())).named("growth");
    let room = S::of(0.25) * growth * (S::of(2.0) * length + growth);
    ((outward.squared() + shift.length_squared() * room).sqrt() - outward) / shift.length_squared()
}

/// The same for any member of a rigid cluster with that bond, which passes a move on in any direction.
pub(crate) fn safe_rigid_share<S: Scalar>(link: Vector<S>, limit: S, shift: Vector<S>) -> S {
    (limit - link.length()) / (S::of(8.0) * shift.length())
}

pub(crate) fn print(listing: &mut Listing) {
    formula!(listing, fire_step = |fire: Fire<Expr>, state, sums| fire.step(state, sums));
    formula!(
        listing,
        fire_velocity = |fire: Fire<Expr>, scaling, velocity, inverse_mass, force| {
            fire.velocity(scaling, velocity, inverse_mass, force)
        }
    );
    formula!(listing, safe_share(link, limit, shift));
    formula!(listing, safe_rigid_share(link, limit, shift));
}
