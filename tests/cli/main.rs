//! The real program on the command line.

mod backends;
mod bad_data;
mod bad_scenes;
mod checkpoints;
mod checks;
mod coarse;
mod cut_files;
mod data_files;
mod defaults;
mod desk;
mod doctor;
mod earlier_files;
mod faults_dynamics;
mod faults_scripts;
mod fidelity;
mod foreign_files;
mod intervals;
mod laboratory;
mod lattice_arrays;
mod layers;
mod manual;
mod memory;
mod open_qmin;
mod outputs;
mod platform;
mod played_files;
mod ranks;
mod reopened_files;
mod resumed_files;
mod scans;
mod scenes;
mod script_files;
mod script_language;
mod script_outputs;
mod script_rows;
mod script_systems;
mod scripts;
mod stored;
mod sweeps;
mod tilted_files;
mod trajectories;
mod units;
mod usage;

use desk::{Desk, Outcome, number};

/// 256 particles.
const SMALL: &str = "[particles]\ncells = [4, 4, 4]\ntemperature = 1.44\n";
