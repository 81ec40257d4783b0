//! What evaluating a formula changes.
//!
//! Only a command may change anything. A run's looks can be repeated or left out, so there random numbers are a
//! function of the step.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::base::random::marsaglia::Marsaglia;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Effects {
    /// Whether a command is being executed.
    #[serde(skip)]
    pub is_open: bool,
    state: Mutex<State>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct State {
    /// One for all global formulas, and one for all per-atom ones. The first seed of each counts.
    generators: [Option<Marsaglia>; 2],
    /// The variables that `next()` has read in this command, once for each time.
    read: Vec<String>,
    has_guessed: bool,
}

impl Clone for Effects {
    fn clone(&self) -> Self {
        Self { is_open: self.is_open, state: Mutex::new(self.state().clone()) }
    }
}

impl Effects {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with_generator<T>(
        &self,
        is_per_atom: bool,
        seed: u64,
        draw: impl FnOnce(&mut Marsaglia) -> T,
    ) -> T {
        draw(self.state().generators[usize::from(is_per_atom)].get_or_insert_with(|| Marsaglia::new(seed)))
    }

    /// Notes that `next()` reads a variable, and returns how often it has done so before.
    pub fn read_on(&self, name: &str) -> usize {
        let read = &mut self.state().read;
        read.push(name.into());
        read.iter().filter(|other| *other == name).count() - 1
    }

    pub fn take_read(&self) -> Vec<String> {
        std::mem::take(&mut self.state().read)
    }

    pub fn note_guess(&self) {
        self.state().has_guessed = true;
    }

    pub fn has_guessed(&self) -> bool {
        self.state().has_guessed
    }

    pub fn take_guess(&self) -> bool {
        std::mem::take(&mut self.state().has_guessed)
    }
}
