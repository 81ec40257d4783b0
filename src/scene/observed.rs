//! What a run observes, beside the settings that were asked for.

use std::sync::Arc;

use toml::Table;

use super::nematic::{Object, Phase};
use super::particles::{Bonded, Pair};
use super::{Moment, Settings};
use crate::base::error::Result;

/// The values of keys that a model changes or works out by itself.
pub(crate) enum Observed {
    Particles {
        /// Of the box, which a barostat changes.
        size: Vec<f64>,
        density: f64,
        /// With the types that inserted molecules have brought.
        bonded: Bonded,
        /// The masses and the pair keys of a trajectory's present frame.
        played: Option<(Vec<f64>, Box<Pair>)>,
    },
    /// All keys of the particles are the script's doing.
    Script(Box<Settings>),
    Lattice {
        size: [u32; 3],
        /// Both reduced and physical. Spins have none.
        phase: Option<Phase>,
        /// Each where it is now.
        objects: Vec<Object>,
    },
}

/// A change of keys in a running simulation.
pub(crate) struct Edit {
    /// As observed, before and after. So a box that is asked for a second time is a change if a
    /// barostat has left it since, and one that is not mentioned stays as it is.
    pub old: Settings,
    pub new: Settings,
    /// What is asked for from now on.
    pub asked: Arc<Settings>,
}

impl Settings {
    /// As the panel shows them, and as a checkpoint stores them.
    pub fn as_observed(&self, observed: Observed) -> Self {
        let mut settings = self.clone();
        match observed {
            Observed::Particles { size, density, bonded, played } => {
                settings.simulation_box.size = Some(size);
                settings.simulation_box.density = Some(density).filter(|&density| density > 0.0);
                settings.bonded = bonded;
                if let Some((keys, (masses, pair))) = settings.particles.as_mut().zip(played) {
                    keys.masses = masses;
                    settings.pair = *pair;
                }
            }
            Observed::Script(own) => {
                let Settings { units, particles, simulation_box, wall, pair, bonded, dynamics, .. } = *own;
                settings =
                    Self { units, particles, simulation_box, wall, pair, bonded, dynamics, ..settings };
            }
            Observed::Lattice { size, phase, objects } => {
                settings.object = objects;
                if let Some(keys) = &mut settings.nematic {
                    keys.size = Some(size);
                    keys.phase = phase.unwrap_or(keys.phase.clone());
                }
            }
        }
        settings
    }
}

impl Edit {
    /// What `assignments` do to a run that has been `asked` for one thing and is observed as `old`.
    pub fn of(asked: &Settings, old: Settings, assignments: &Table, moment: Moment) -> Result<Self> {
        fn unless_edited<T: Clone + PartialEq>(new: &mut T, old: &T, asked: &T) {
            if new == old {
                new.clone_from(asked);
            }
        }
        let new = old.changed_live(assignments, Some(moment))?;
        let mut next = new.clone();
        let (next_box, old_box) = (&mut next.simulation_box, &old.simulation_box);
        unless_edited(&mut next_box.size, &old_box.size, &asked.simulation_box.size);
        unless_edited(&mut next_box.density, &old_box.density, &asked.simulation_box.density);
        unless_edited(&mut next.object, &old.object, &asked.object);
        if let (Some(next), Some(old), Some(asked)) = (&mut next.nematic, &old.nematic, &asked.nematic) {
            unless_edited(&mut next.size, &old.size, &asked.size);
            unless_edited(&mut next.phase, &old.phase, &asked.phase);
        }
        Ok(Self { old, new, asked: Arc::new(next) })
    }
}
