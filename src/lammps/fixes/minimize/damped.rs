//! Minimisers that move the atoms by damped dynamics: FIRE in its two forms, and QuickMin.

use serde::{Deserialize, Serialize};

use super::{Evaluation, Stop, Style, first_of, largest_part};
use crate::base::error::Result;
use crate::base::scalar::{Scalar, Value};
use crate::base::vector::Vector;
use crate::lammps::Words;
use crate::lammps::fixes::formulas::{of, only, ratio};
use crate::laws::print::{Condition, Expr};

/// The keywords of `min_modify`. The two bounds are multiples of the time step.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Fire {
    integrator: Integrator,
    delay: f64,
    growth: f64,
    shrinking: f64,
    mixing: f64,
    mixing_decay: f64,
    longest: f64,
    shortest: f64,
    steps_back: bool,
    waits_at_first: bool,
    most_uphill: f64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Integrator {
    SemiImplicit,
    Verlet,
    Leapfrog,
    Explicit,
}

impl Default for Fire {
    fn default() -> Self {
        Self {
            integrator: Integrator::SemiImplicit,
            delay: 20.0,
            growth: 1.1,
            shrinking: 0.5,
            mixing: 0.25,
            mixing_decay: 0.99,
            longest: 10.0,
            shortest: 0.02,
            steps_back: true,
            waits_at_first: true,
            most_uphill: 2000.0,
        }
    }
}

impl Fire {
    pub fn read(&mut self, keyword: &str, words: &mut Words) -> Result<()> {
        let number = match keyword {
            "delaystep" => &mut self.delay,
            "dtgrow" => &mut self.growth,
            "dtshrink" => &mut self.shrinking,
            "alpha0" => &mut self.mixing,
            "alphashrink" => &mut self.mixing_decay,
            "tmax" => &mut self.longest,
            "tmin" => &mut self.shortest,
            "vdfmax" => &mut self.most_uphill,
            "halfstepback" => return words.flag(keyword).map(|flag| self.steps_back = flag),
            "initialdelay" => return words.flag(keyword).map(|flag| self.waits_at_first = flag),
            "integrator" => {
                let names = ["eulerimplicit", "verlet", "leapfrog", "eulerexplicit"];
                self.integrator = match words.choice("the integrator", &names)? {
                    "eulerimplicit" => Integrator::SemiImplicit,
                    "verlet" => Integrator::Verlet,
                    "leapfrog" => Integrator::Leapfrog,
                    _ => Integrator::Explicit,
                };
                return Ok(());
            }
            _ => return Err(words.unsupported(keyword)),
        };
        words.not_negative(keyword).map(|given| *number = given)
    }

    /// The older styles have no keywords.
    fn of(style: Style, given: Self) -> Self {
        let old = Self {
            integrator: Integrator::Explicit,
            delay: 5.0,
            mixing: 0.1,
            shortest: 0.0,
            steps_back: false,
            waits_at_first: false,
            most_uphill: 0.0,
            ..Self::default()
        };
        match style {
            Style::Fire => given,
            Style::QuickMin => Self { growth: 1.0, shrinking: 1.0, ..old },
            _ => old,
        }
    }
}

pub(super) fn trace(at: &mut Evaluation, energy: Expr) {
    let (style, given_dt, energy) = (at.keys.style, at.trace.given.dt, energy * at.scale);
    let (keys, is_new) = (Fire::of(style, at.keys.fire), Condition::of(style == Style::Fire));
    let (dt, mixing) = (at.get("dt", given_dt), at.get("mixing", keys.mixing));
    let [last_uphill, uphill_in_a_row, stride, previous] =
        ["last uphill", "uphill", "stride", "previous"].map(|name| at.get(name, 0.0));
    // After a step uphill the newer FIRE takes the forces again, within the same iteration.
    let is_fresh = at.trace.is_setup;
    let restarts = is_new & !is_fresh & at.get("restarts", 0.0).above(of(0.0));
    let (force, arrives) = (at.trace.force, !restarts);
    let acceleration = force * at.trace.inverse_mass;
    let late_kick = if keys.integrator == Integrator::Verlet {
        acceleration * (of(0.5) * stride)
    } else {
        Vector::zeros()
    };
    at.trace.velocity = only(arrives & !is_fresh, at.trace.velocity + late_kick);

    let is_past_delay = |iteration: Expr| (iteration - last_uphill).above(of(keys.delay));
    let previous = Expr::select(is_fresh, energy, previous);
    let tolerances = first_of([
        (at.has_settled(energy, previous) & is_past_delay(at.iterations), Stop::Energy),
        (at.has_small_forces(&[]), Stop::Force),
    ]);
    let early = if keys.integrator == Integrator::Leapfrog {
        only(is_fresh, acceleration * (of(-0.5) * dt))
    } else {
        Vector::zeros()
    };
    let (velocity, iteration) = (at.trace.velocity + early, at.iterations + of(1.0));
    let [power, speed, strength] = [velocity.dot(force), velocity.length_squared(), force.length_squared()]
        .map(|term| at.trace.sum(term));
    let descends =
        arrives & if style == Style::QuickMin { power.at_least(of(0.0)) } else { power.above(of(0.0)) };
    let climbs = arrives & !descends;
    let is_stuck =
        Condition::of(keys.most_uphill > 0.0) & climbs & uphill_in_a_row.at_least(of(keys.most_uphill));
    at.close(arrives, only(!is_fresh, tolerances), first_of([(is_stuck, Stop::Stuck)]));

    let speeds_up = descends & is_past_delay(iteration);
    let brakes = climbs & !(Condition::of(keys.waits_at_first) & iteration.below(of(keys.delay)));
    let shorter = dt * of(keys.shrinking);
    let new_dt = Expr::select(brakes & shorter.at_least(of(keys.shortest * given_dt)), shorter, dt);
    let new_dt = Expr::select(speeds_up, (dt * of(keys.growth)).min(of(keys.longest * given_dt)), new_dt);
    let steered = |velocity: Vector<Expr>| match style {
        Style::QuickMin => force * ratio(power, strength),
        _ => velocity * (of(1.0) - mixing) + force * (mixing * ratio(speed, strength).sqrt()),
    };
    let mixed = |velocity| Expr::select(descends, steered(velocity), velocity);
    let kept = only(descends, velocity);
    let limiting =
        if style == Style::Fire { Expr::select(restarts, acceleration * dt, kept) } else { mixed(kept) };
    let stride =
        new_dt.min(of(at.keys.longest_move) / at.trace.largest(largest_part(limiting)).max(of(1e-30)));
    let (moving, after) = match keys.integrator {
        Integrator::Explicit => (mixed(kept), mixed(kept) + acceleration * stride),
        Integrator::Verlet => [mixed(kept + acceleration * (of(0.5) * stride)); 2].into(),
        _ => [mixed(kept + acceleration * stride); 2].into(),
    };
    let back = only(Condition::of(keys.steps_back), velocity * (of(-0.5) * new_dt));
    at.trace.shift(Expr::select(is_new & climbs, back, moving * stride));
    at.trace.velocity = only(!(is_new & climbs), after);

    let new_mixing = Expr::select(
        brakes,
        of(keys.mixing),
        Expr::select(speeds_up, mixing * of(keys.mixing_decay), mixing),
    );
    let next = [
        ("dt", new_dt),
        ("mixing", new_mixing),
        ("stride", stride),
        ("restarts", climbs.number()),
        ("last uphill", Expr::select(climbs, iteration, last_uphill)),
        ("uphill", only(!descends, uphill_in_a_row + climbs.number())),
        ("previous", Expr::select(arrives, energy, previous)),
    ];
    next.into_iter().for_each(|(name, value)| at.set(name, value));
}
