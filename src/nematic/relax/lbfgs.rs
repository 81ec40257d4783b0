//! Limited-memory BFGS (Nocedal 1980), with a trust radius in place of a line search.
//!
//! The two-loop recursion runs on scalar products alone, so the fields stay on the backend.
//! Energies are never compared: near a minimum their differences drown in rounding.

use std::collections::VecDeque;

use crate::base::error::Result;
use crate::nematic::backend::MOST_TERMS;
use crate::nematic::control::Control;
use crate::nematic::domain::Domain;
use crate::nematic::fields::Field;
use crate::scene::nematic::Method;

/// The most pairs that are remembered.
const MEMORY: usize = 5;
const _: () = assert!(2 * (MEMORY + 1) <= MOST_TERMS);
/// The force, the force before, and a step and a change of gradient for each pair and one more.
pub(crate) const EXTRA_FIELDS: usize = 2 + 2 * (MEMORY + 1);
/// The longest move of a site in one iteration.
const WIDEST_TRUST: f64 = 0.25;

/// A step s and the change y of the gradient over it, in the fields of `slot`.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Pair {
    slot: usize,
    /// The products of this y with the s, and with the y, of each slot that is no younger.
    with_steps: [f64; MEMORY + 1],
    with_changes: [f64; MEMORY + 1],
}

fn step_of(slot: usize) -> Field {
    Field::extra(2 + 2 * slot)
}

fn change_of(slot: usize) -> Field {
    Field::extra(3 + 2 * slot)
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Lbfgs {
    /// Oldest first.
    pairs: VecDeque<Pair>,
    /// The slot of the step that led here; none at the start.
    last: Option<usize>,
    /// Which of the first two fields takes the next force.
    force: usize,
    /// The inverse stiffness of what the pairs do not cover.
    scale: f64,
    trust: f64,
}

impl Lbfgs {
    /// Whether it names only fields that exist.
    pub fn is_sound(&self) -> bool {
        let mut slots = self.pairs.iter().map(|pair| pair.slot).chain(self.last);
        self.force < 2 && self.pairs.len() <= MEMORY && slots.all(|slot| slot <= MEMORY)
    }

    fn force(&self) -> Field {
        Field::extra(self.force)
    }

    pub async fn iterate(&mut self, domain: &mut Domain, control: &mut Control) -> Result<()> {
        let mut sums = domain.survey(Some(self.force())).await?;
        if !control.accepts(&sums) {
            return Ok(());
        }
        match self.last {
            Some(slot) => self.learn(domain, slot).await?,
            None => {
                self.scale = control.plan.plain_reach;
                self.trust = WIDEST_TRUST;
            }
        }
        let slot = (0..=MEMORY).find(|&slot| self.pairs.iter().all(|pair| pair.slot != slot));
        let slot = slot.expect("there is one slot more than pairs");
        let terms = self.direction(domain).await?;
        domain.changing().combine(step_of(slot), &terms)?;
        sums.clamped = domain.displace(step_of(slot), self.trust).await?;
        self.last = Some(slot);
        self.force = 1 - self.force;
        control.conclude(Method::Lbfgs, &sums);
        Ok(())
    }

    async fn learn(&mut self, domain: &mut Domain, slot: usize) -> Result<()> {
        domain
            .changing()
            .combine(change_of(slot), &[(1.0, Field::extra(1 - self.force)), (-1.0, self.force())])?;
        let slots: Vec<usize> = self.pairs.iter().map(|pair| pair.slot).chain([slot]).collect();
        let (with_steps, with_changes) = products(domain, change_of(slot), &slots).await?;
        let (curvature, change2) = (with_steps[slot], with_changes[slot]);
        // By the trapezoidal rule, the step lowered the energy in proportion to this.
        let gain = 2.0 * domain.dots(self.force(), &[step_of(slot)]).await?[0] + curvature;
        self.trust =
            if gain < 0.0 { (self.trust / 2.0).max(1e-3) } else { (self.trust * 1.5).min(WIDEST_TRUST) };
        if curvature > 0.0 && change2 > 0.0 {
            self.scale = curvature / change2;
            self.pairs.push_back(Pair { slot, with_steps, with_changes });
            if self.pairs.len() > MEMORY {
                self.pairs.pop_front();
            }
        } else {
            // The energy curves downwards, or nothing moved: what was learnt no longer holds.
            self.pairs.clear();
            self.scale = (2.0 * self.scale).min(1e6);
        }
        Ok(())
    }

    /// The approximate inverse Hessian times the force, as a sum of fields.
    async fn direction(&self, domain: &Domain) -> Result<Vec<(f64, Field)>> {
        let slots: Vec<usize> = self.pairs.iter().map(|pair| pair.slot).collect();
        let (force_steps, force_changes) = products(domain, self.force(), &slots).await?;
        let (pairs, count) = (&self.pairs, slots.len());
        let curvature = |i: usize| pairs[i].with_steps[slots[i]];
        let mut alpha = vec![0.0; count];
        for i in (0..count).rev() {
            let younger: f64 = (i + 1..count).map(|j| alpha[j] * pairs[j].with_steps[slots[i]]).sum();
            alpha[i] = (force_steps[slots[i]] - younger) / curvature(i);
        }
        let mut terms = vec![(self.scale, self.force())];
        let mut shares: Vec<f64> = Vec::new();
        for i in 0..count {
            let changes: f64 =
                (0..count).map(|j| alpha[j] * pairs[i.max(j)].with_changes[slots[i.min(j)]]).sum();
            let older: f64 = (0..i).map(|j| shares[j] * pairs[i].with_steps[slots[j]]).sum();
            shares.push(alpha[i] - (self.scale * (force_changes[slots[i]] - changes) + older) / curvature(i));
            terms.extend([(-self.scale * alpha[i], change_of(slots[i])), (shares[i], step_of(slots[i]))]);
        }
        Ok(terms)
    }
}

/// Of `field` with the step and with the change of each of `slots`, by slot.
async fn products(
    domain: &Domain,
    field: Field,
    slots: &[usize],
) -> Result<([f64; MEMORY + 1], [f64; MEMORY + 1])> {
    let others: Vec<Field> = slots.iter().flat_map(|&slot| [step_of(slot), change_of(slot)]).collect();
    let mut found = ([0.0; MEMORY + 1], [0.0; MEMORY + 1]);
    for (&slot, dots) in slots.iter().zip(domain.dots(field, &others).await?.chunks(2)) {
        found.0[slot] = dots[0];
        found.1[slot] = dots[1];
    }
    Ok(found)
}
