//! What acts on the fields: each stepper names those that it needs, and keeps its own memory.

use super::lbfgs::{self, Lbfgs};
use crate::base::error::Result;
use crate::nematic::control::Control;
use crate::nematic::domain::Domain;
use crate::nematic::fields::Field;
use crate::scene::nematic::Method;

#[derive(Clone)]
pub(super) enum Stepper {
    /// One fused pass for each step, which FIRE, Nesterov's method and model A steer differently.
    Passes(Method),
    Lbfgs(Lbfgs),
}

impl Stepper {
    pub fn new(method: Method) -> Self {
        if method == Method::Lbfgs { Self::Lbfgs(Lbfgs::default()) } else { Self::Passes(method) }
    }

    pub fn fields(&self) -> Vec<Field> {
        let extras = match self {
            Self::Passes(method) => usize::from(*method == Method::Nesterov),
            Self::Lbfgs(_) => lbfgs::EXTRA_FIELDS,
        };
        [Field::Q, Field::PREVIOUS_Q].into_iter().chain((0..extras).map(Field::extra)).collect()
    }

    /// Takes at least one step towards `until`, unless `control` halts.
    pub async fn advance(&mut self, domain: &mut Domain, control: &mut Control, until: u64) -> Result<()> {
        match self {
            Self::Passes(_) => domain.iterate(control, until).await,
            Self::Lbfgs(lbfgs) => lbfgs.iterate(domain, control).await,
        }
    }
}
