//! Runs: a script as a model.

mod clock;
mod outbox;

pub(crate) use clock::{Clock, LAST_STEP};
pub(crate) use outbox::{DEFAULT_LOG, Delivery, Destination, Outbox, Place};

use super::Part;

pub(super) const PART: Part = Part { title: "Runs", commands: &[], styles: &[] };
