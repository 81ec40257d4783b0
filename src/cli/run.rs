//! `mesoscope run`: a scene without a window.

mod cluster;
mod job;
mod summary;

pub(super) use job::Job;

use std::path::PathBuf;

use super::flags::{ComputeFlags, SceneFlags, count_above_zero, whole_number};
use crate::base::error::{Error, Result};
use crate::scene::{OutputFlags, Save};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A built-in name, a TOML scene, a checkpoint, or a file of LAMMPS, ASE, HOOMD or open-Qmin
    pub scene: PathBuf,
    #[command(flatten)]
    pub compute: ComputeFlags,
    #[command(flatten)]
    pub changes: SceneFlags,
    /// Steps or iterations to take; 0 only evaluates the start
    #[arg(long, value_name = "N", value_parser = whole_number)]
    pub steps: Option<u64>,
    /// Write the final state; the extension picks the format; repeatable
    #[arg(long, value_name = "FILE")]
    pub save: Vec<PathBuf>,
    /// Write every N steps: a trajectory, a checkpoint, or a file each if the name has {step}; repeatable
    #[arg(long, num_args = 2, value_names = ["N", "FILE"], value_hint = clap::ValueHint::FilePath)]
    pub save_every: Vec<PathBuf>,
    /// Write every N-th site of a lattice along each axis, for a look at a huge run; repeatable
    #[arg(long, num_args = 2, value_names = ["N", "FILE"], value_hint = clap::ValueHint::FilePath)]
    pub save_coarse: Vec<PathBuf>,
    /// Write the time series
    #[arg(long, value_name = "FILE.csv")]
    pub log: Option<PathBuf>,
    /// Replace an earlier run's files without keeping numbered backups
    #[arg(long)]
    pub overwrite: bool,
    /// Rerun with one thing changed at a time, and say what makes the energy drift
    #[arg(long)]
    pub diagnose: bool,
    /// Print one summary object on standard output
    #[arg(long)]
    pub json: bool,
}

impl Arguments {
    /// Without the `pictures` among those of `--save`.
    fn outputs(&self, pictures: &[PathBuf]) -> Result<OutputFlags> {
        let finals = self.save.iter().filter(|file| !pictures.contains(file));
        let mut saves: Vec<Save> =
            finals.map(|file| Save { file: file.clone(), ..Save::default() }).collect();
        let count = |flag: &str, text: &PathBuf, of: &str, example: &str| {
            count_above_zero(&text.to_string_lossy()).map_err(|_| {
                let text = text.display();
                Error::input(format!(
                    "{flag} {text}: expected a number of {of} above 0, as in {flag} {example}"
                ))
            })
        };
        for [steps, file] in self.save_every.as_chunks().0 {
            let every = count("--save-every", steps, "steps", "1000 run.ckpt")?;
            saves.push(Save { file: file.clone(), every: Some(every), ..Save::default() });
        }
        for [sites, file] in self.save_coarse.as_chunks().0 {
            let stride = count("--save-coarse", sites, "sites", "8 small.ckpt")?.min(u32::MAX.into()) as u32;
            saves.push(Save { file: file.clone(), stride: Some(stride), ..Save::default() });
        }
        Ok(OutputFlags { log: self.log.clone(), saves })
    }
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let mut job = Job::start(arguments, Vec::new())?;
    let outcome = job.take_steps(None);
    job.finish(arguments, outcome)
}
