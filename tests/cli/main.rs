//! The real program on the command line.

mod backends;
mod bad_data;
mod bad_scenes;
mod checkpoints;
mod coarse;
mod data_files;
mod desk;
mod doctor;
mod earlier_files;
mod faults_dynamics;
mod faults_files;
mod faults_scripts;
mod fidelity;
mod intervals;
mod layers;
mod manual;
mod memory;
mod open_qmin;
mod outputs;
mod ranks;
mod resumed_files;
mod scans;
mod scenes;
mod scripts;
mod stored;
mod sweeps;
mod trajectories;
mod usage;

use desk::{Desk, Outcome, number};

/// 256 particles.
const SMALL: &str = "[particles]\ncells = [4, 4, 4]\ntemperature = 1.44\n";
