//! The lattice's programs, each compiled and loaded when it is first needed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, PoisonError};

use super::material::Kind;
use crate::base::error::Result;
use crate::compute::Precision;
use crate::device::{Gpu, Kernel, Module, Program};

/// Of each block.
pub(super) const THREADS: u32 = 256;

/// A file below `kernels/` that includes `nematic/lattice.cuh`.
pub(super) fn program(file: &'static str, precision: Precision, kind: Kind) -> Program {
    Program::new(file, precision).define("KIND", kind as u8).define("THREADS", THREADS)
}

/// The items that one of several launches takes.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Span {
    first: u32,
    end: u32,
}

impl Span {
    pub fn items(self) -> usize {
        (self.end - self.first) as usize
    }
}

/// Clones share what is loaded, so that a change of precision and back loads nothing twice.
#[derive(Clone)]
pub(super) struct Kernels {
    pub gpu: Gpu,
    modules: Arc<Mutex<HashMap<Program, Module>>>,
}

impl Kernels {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), modules: Arc::default() }
    }

    /// Shares `items` that take so many `operations` each out over launches that no watchdog minds.
    ///
    /// A kernel that only streams arrays needs none of this: any card reads all its memory in a tenth
    /// of a second.
    pub fn in_spans(
        &self,
        items: usize,
        operations: f64,
        precision: Precision,
        mut launch: impl FnMut(Span) -> Result<()>,
    ) -> Result<()> {
        let most = self.gpu.pace().items_per_launch(operations, precision).min(items.max(1));
        (0..items).step_by(most).try_for_each(|first| {
            if first > 0 {
                // A driver may hand the card all queued launches as one piece of work.
                self.gpu.synchronize()?;
            }
            launch(Span { first: first as u32, end: items.min(first + most) as u32 })
        })
    }

    pub fn get(&self, program: Program, name: &str) -> Result<Kernel> {
        match self.modules.lock().unwrap_or_else(PoisonError::into_inner).entry(program) {
            Entry::Occupied(loaded) => loaded.get().kernel(name),
            Entry::Vacant(place) => {
                let module = self.gpu.load(place.key())?;
                place.insert(module).kernel(name)
            }
        }
    }
}
