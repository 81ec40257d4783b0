//! Particle and nematic simulations that can be steered while they run.
//!
//! A [`Scene`] says what to simulate, a [`Simulation`] runs it on a GPU or on the CPU, and every
//! change to a running simulation is a [`Command`]. A [`Sample`] has its readings, a [`Curve`] is a
//! table such as g(r), and [`Particles`] or [`Sites`] are its whole state.
//!
//! ```
//! use mesoscope::{Command, Options, Scene, Simulation};
//!
//! let mut scene = Scene::load("melt")?;
//! scene.set("particles.cells", "[5, 5, 5]")?;
//! let mut simulation = Simulation::new(&scene, &Options::default())?;
//! simulation.advance(20)?;
//! simulation.apply(&Command::set("pair.cutoff", "2.0")?)?;
//! assert!(simulation.sample()?.number("potential_energy").unwrap() < 0.0);
//! assert_eq!(simulation.particles()?.positions.len(), 500);
//! # Ok::<(), mesoscope::Error>(())
//! ```

#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports, reason = "a page has no command line"))]

#[cfg(feature = "gui")]
mod app;
mod base;
#[cfg(not(target_family = "wasm"))]
mod cli;
mod compute;
mod device;
mod engine;
#[cfg(feature = "gui")]
mod export;
mod force_field;
mod formats;
#[cfg_attr(
    not(feature = "gui"),
    allow(dead_code, reason = "pictures are made in every build, and read by the window")
)]
mod frame;
mod lammps;
mod laws;
mod model;
mod nematic;
mod particles;
mod ranks;
#[cfg(feature = "gui")]
mod render;
mod scene;
mod state;
mod storage;
mod system;
#[cfg(test)]
mod testing;

#[cfg(target_family = "wasm")]
#[doc(hidden)]
pub use app::page::{describe_page, open_page};
pub use base::error::{Error, Result};
#[cfg(not(target_family = "wasm"))]
pub use base::platform::process::Program;
#[cfg(not(target_family = "wasm"))]
pub use cli::run_command_line;
pub use compute::{Backend, Options, Precision};
pub use engine::Simulation;
pub use frame::{Curve, Sample};
pub use scene::{Command, Scene};
pub use state::{Particles, Sites};
