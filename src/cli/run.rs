//! `mesoscope run`: a scene without a window.

mod cluster;
mod summary;

use std::path::PathBuf;

use super::flags::{ComputeFlags, SceneFlags, count_above_zero, whole_number};
use super::terminal::{note, progress_bar, show, show_share};
use crate::base::error::{Error, Result};
use crate::base::platform::interrupt;
use crate::engine::Simulation;
use crate::engine::doctor::{Diagnosis, Doctor};
use crate::engine::job::Job;
use crate::engine::outputs::Request;
use crate::ranks;
use crate::scene::{OutputFlags, Save, Scene};
use crate::storage::output::shell_word;
use summary::summarise;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A built-in name, a TOML scene, a checkpoint, or a file of LAMMPS, ASE, HOOMD or open-Qmin
    #[arg(required_unless_present = "script")]
    scene: Option<PathBuf>,
    /// Run a LAMMPS script and print only what it does, as by LAMMPS's -in; -var, -log, -screen and -echo work too
    #[arg(long, value_name = "FILE", conflicts_with = "scene")]
    script: Option<PathBuf>,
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
    fn load(&self) -> Result<Scene> {
        match (&self.scene, &self.script) {
            (_, Some(script)) => self.changes.with_variables(Scene::of_script(script)),
            (scene, None) => self.changes.load(scene.as_deref().expect("clap asks for one of them")),
        }
    }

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
    let mut job = start(arguments, Vec::new())?;
    let outcome = take_steps(&mut job, None, |_| Ok(()));
    finish(job, arguments, outcome)
}

/// `pictures` are those of `--save` that the caller writes.
pub(super) fn start(arguments: &Arguments, pictures: Vec<PathBuf>) -> Result<Job> {
    let (flags, mut scene) = (arguments.outputs(&pictures)?, arguments.load()?);
    // As a key, so that a checkpoint knows where its run was to end. A mere conversion leaves that.
    if let Some(steps) = arguments.steps.filter(|&steps| steps > 0) {
        scene.end_at(scene.first_step().saturating_add(steps).min(i64::MAX as u64));
    }
    if ranks::count() > 1 && scene.settings.is_of_particles() {
        return Err(Error::input(
            "only a lattice can be split over MPI ranks; start particles without mpirun",
        ));
    }
    let compute = arguments.compute.select_for(&scene)?;
    cluster::require_one_backend(&compute)?;
    if arguments.diagnose {
        Doctor::admit(&scene.settings)?;
    }
    let simulation = Simulation::on(&scene, &compute, arguments.compute.precision)?;
    interrupt::catch(note)?;
    let screen = (!arguments.json).then_some(show as fn(&str));
    let request =
        Request { flags, pictures, steps: arguments.steps, overwrites: arguments.overwrite, screen };
    let mut job = Job::start(simulation, &request)?;
    job.take_notices().into_iter().for_each(note);
    Ok(job)
}

/// With notes and a progress bar. `visit` gets the run at its first step and at each multiple of `every`.
pub(super) fn take_steps(
    job: &mut Job,
    every: Option<u64>,
    mut visit: impl FnMut(&mut Simulation) -> Result<()>,
) -> Result<()> {
    let first = job.simulation().step();
    let bar = progress_bar(match job.has_length() {
        true => "{wide_bar} step {pos}/{len}, {eta} left",
        false => "{spinner} iteration {pos}, {elapsed}",
    });
    // A script tells by itself how far it has come.
    if job.simulation().scene().settings.script.is_some() {
        bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }
    job.take_steps(every, |job| {
        let step = job.simulation().step();
        bar.set_length(job.goal);
        bar.set_position(step);
        job.take_notices().into_iter().for_each(|notice| bar.suspend(|| note(notice)));
        let is_due = every.is_some_and(|every| step == first || step.is_multiple_of(every));
        if is_due { visit(job.simulation()) } else { Ok(()) }
    })
}

/// Has the outputs written, and tells how the run has ended.
pub(super) fn finish(mut job: Job, arguments: &Arguments, outcome: Result<()>) -> Result<()> {
    let (step, outcome) = (job.simulation().step(), outcome.inspect_err(ranks::confirm));
    let saved = job.finish(&outcome);
    job.take_notices().into_iter().for_each(note);
    if outcome.is_err() && saved == Ok(true) {
        note(format_args!("the files saved hold step {step}, where the run stopped"));
    }
    let way_on = job.outputs.checkpoint().map(|(step, path)| {
        (step, format!("`mesoscope run {}{}`", shell_word(&path), arguments.compute.device_flags()))
    });
    if let Some(breakdown) = job.simulation().compute().breakdown() {
        note(match way_on {
            Some((step, command)) => format!("{command} goes on from step {step}"),
            None => {
                "the state is lost with the device; --save-every N run.ckpt keeps one to go on from".into()
            }
        });
        return Err(breakdown);
    }
    if job.interrupted {
        outcome.and(saved).and_then(|_| summarise(&mut job, arguments, None))?;
        let hint = way_on.map(|(_, command)| format!("; {command} goes on")).unwrap_or_default();
        return Err(Error::interruption(format!("interrupted at step {step}{hint}")));
    }
    // A run that blew up is what the doctor is wanted for most.
    let diagnosis = (arguments.diagnose && saved.is_ok()).then(|| diagnose(&mut job));
    let Some(Ok(diagnosis)) = diagnosis else {
        outcome.and(saved).and(diagnosis.transpose())?;
        return summarise(&mut job, arguments, None);
    };
    outcome.and(summarise(&mut job, arguments, Some(&diagnosis)))
}

fn diagnose(job: &mut Job) -> Result<Diagnosis> {
    let (mut doctor, bar) = (job.doctor()?, progress_bar("{wide_bar} diagnosing"));
    while pollster::block_on(doctor.work())? {
        if interrupt::has_come() {
            return Err(Error::interruption("the diagnosis was interrupted"));
        }
        show_share(&bar, doctor.diagnosis().done);
    }
    Ok(doctor.diagnosis().clone())
}
