//! The flags that several subcommands share.

use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::base::error::{Error, Result};
use crate::base::turns;
use crate::compute::{Backend, Compute, Options, Precision};
use crate::scene::Scene;

#[derive(clap::Args, Clone)]
pub(super) struct ComputeFlags {
    /// What computes the steps
    #[arg(long, value_parser = one_of(&BACKENDS), default_value = "auto", ignore_case = true)]
    backend: Backend,
    /// The number of the CUDA device or of wgpu's adapter
    #[arg(long, default_value_t = 0, value_name = "N")]
    device: usize,
    /// [default: single, which a relaxation may finish in double]
    #[arg(long, value_parser = one_of(&PRECISIONS), ignore_case = true)]
    pub precision: Option<Precision>,
}

/// A value, its name and its help.
type Choice<T> = (T, &'static str, &'static str);

const BACKENDS: [Choice<Backend>; 4] = [
    (Backend::Auto, "auto", "CUDA where it works, then any other GPU, and otherwise the CPU"),
    (Backend::Cuda, "cuda", "An NVIDIA GPU"),
    (Backend::Wgpu, "wgpu", "A GPU of any make, in single precision"),
    (Backend::Cpu, "cpu", "All cores of the processor"),
];
const PRECISIONS: [Choice<Precision>; 2] = [
    (Precision::Single, "single", "32 bits, with global sums in 64"),
    (Precision::Double, "double", "64 bits"),
];

fn one_of<T: Copy + Send + Sync>(choices: &'static [Choice<T>]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(_, name, help)| PossibleValue::new(name).help(help)))
        .map(|word| choices.iter().find(|(_, name, _)| word.eq_ignore_ascii_case(name)).expect("checked").0)
}

impl ComputeFlags {
    /// Picks the hardware, and says which on standard error.
    pub fn select(&self) -> Result<Compute> {
        Self::announced(&self.options())
    }

    /// The same for a scene, which may be a recording or a checkpoint.
    pub fn select_for(&self, scene: &Scene) -> Result<Compute> {
        let compute = Self::announced(&scene.preferred(&self.options()))?;
        if let Some((backend, device)) = scene.made_on()
            && (backend != compute.backend() || (backend != "cpu" && device != compute.device()))
        {
            super::note(match scene.resumption {
                Some(_) => format!("this was saved on {device}, so it goes on with other rounding"),
                None => format!("this was recorded on {device}, so the replay will part from it"),
            });
        }
        Ok(compute)
    }

    /// What a command that goes on from a checkpoint needs to get the same device.
    pub fn device_flags(&self) -> String {
        if self.device == 0 { String::new() } else { format!(" --device {}", self.device) }
    }

    fn options(&self) -> Options {
        Options { backend: self.backend, device: self.device, precision: self.precision }
    }

    fn announced(options: &Options) -> Result<Compute> {
        let compute = Compute::select(options)?;
        super::remark(compute.announcement());
        Ok(compute)
    }
}

#[derive(clap::Args, Clone)]
pub(super) struct SceneFlags {
    /// The force kernel; `mesoscope info` lists them
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Override a scene key, as in --set pair.cutoff=3.0; repeatable
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
    /// Give a variable of a LAMMPS script its value, as LAMMPS's -var does; repeatable
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
}

impl SceneFlags {
    pub fn load(&self, name: &Path) -> Result<Scene> {
        self.with_variables(turns::at_once(Scene::open(name))?)
    }

    pub fn with_variables(&self, mut scene: Scene) -> Result<Scene> {
        let variable = |text: &String| match text.split_once('=') {
            Some((name, value)) => Ok((name.trim().to_owned(), value.trim().to_owned())),
            None => Err(Error::input(format!("--var {text}: expected NAME=VALUE, as in t=1.0"))),
        };
        let variables: Vec<_> = self.variables.iter().map(variable).collect::<Result<_>>()?;
        scene.give_variables(&variables)?;
        self.applied_to(scene)
    }

    pub fn applied_to(&self, mut scene: Scene) -> Result<Scene> {
        for assignment in &self.assignments {
            let (key, value) = assignment.split_once('=').ok_or_else(|| {
                Error::input(format!("--set {assignment}: expected KEY=VALUE, as in pair.cutoff=3.0"))
            })?;
            scene.set(key.trim(), value).map_err(|error| error.within("--set"))?;
        }
        match self.kernel.as_deref() {
            Some(kernel) if scene.settings.is_of_particles() => {
                scene.set("pair.kernel", kernel).map_err(|error| error.within("--kernel"))?;
            }
            None | Some("auto") => {}
            Some(kernel) => {
                return Err(Error::input(format!(
                    "--kernel {kernel}: a lattice's kernel follows from its constants; leave the flag out"
                )));
            }
        }
        Ok(scene)
    }
}

/// Takes `1e6` too.
pub(super) fn whole_number(text: &str) -> std::result::Result<u64, &'static str> {
    let exact =
        || text.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && (0.0..9e15).contains(number));
    text.parse().ok().or_else(|| Some(exact()? as u64)).ok_or("expected a whole number that is not negative")
}

pub(super) fn count_above_zero(text: &str) -> std::result::Result<u64, &'static str> {
    whole_number(text).ok().filter(|&count| count > 0).ok_or("expected a whole number from 1 up")
}
