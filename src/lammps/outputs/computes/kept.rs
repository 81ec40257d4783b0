//! Values of atoms that are kept from one step to another, while atoms may come and go.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lammps::Array;
use crate::system::System;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Kept {
    /// Rising.
    ids: Arc<[u64]>,
    rows: Array,
}

impl Kept {
    pub fn new(system: &System, rows: Array) -> Self {
        Self { ids: system.particles.iter().map(|atom| atom.id).collect(), rows }
    }

    /// The row of each atom of the system, if it has one.
    pub fn rows<'a>(&'a self, system: &'a System) -> impl Iterator<Item = Option<&'a [f64]>> {
        let mut kept = self.ids.iter().zip(self.rows.rows()).peekable();
        system.particles.iter().map(move |atom| {
            while kept.next_if(|(id, _)| **id < atom.id).is_some() {}
            kept.next_if(|(id, _)| **id == atom.id).map(|(_, row)| row)
        })
    }

    /// With zeros for new atoms.
    pub fn array(&self, system: &System, columns: usize) -> Array {
        let numbers = self.rows(system).flat_map(|row| (0..columns).map(move |at| row?.get(at).copied()));
        Array::new(columns, numbers.map(Option::unwrap_or_default))
    }
}
