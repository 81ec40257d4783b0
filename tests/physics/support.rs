//! What the physics tests share.

use std::io::Read as _;
use std::path::{Path, PathBuf};

use mesoscope::{Backend, Command, Options, Precision, Scene, Simulation};

/// Runs each named `fn(Target)` on every backend in each of its precisions. Those for GPUs are ignored
/// unless asked for: `--ignored cuda_` or `--ignored wgpu_`. After `long:` come those that take too many
/// steps or shaders for a software adapter, and after `longest:` those that are also too many to repeat in double
/// precision on a small processor.
macro_rules! on_every_target {
    (long: $($test:ident),+ $(,)?) => { on_every_target!(@wgpu_long_single cpu_double [cfg(test)] $($test),+); };
    (longest: $($test:ident),+ $(,)?) => { on_every_target!(@wgpu_long_single cpu_long_double [ignore = "takes minutes on two cores"] $($test),+); };
    ($($(#[$attribute:meta])* $test:ident),+ $(,)?) => { on_every_target!(@wgpu_single cpu_double [cfg(test)] $($(#[$attribute])* $test),+); };
    (@$wgpu:ident $double:ident [$rule:meta] $($(#[$attribute:meta])* $test:ident),+) => {$(
        mod $test {
            use mesoscope::{Backend, Precision};
            use $crate::support::Target;

            #[test]
            $(#[$attribute])*
            fn cpu_single() {
                super::$test(Target { backend: Backend::Cpu, precision: Precision::Single });
            }

            #[test]
            #[$rule]
            $(#[$attribute])*
            fn $double() {
                super::$test(Target { backend: Backend::Cpu, precision: Precision::Double });
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn cuda_single() {
                super::$test(Target { backend: Backend::Cuda, precision: Precision::Single });
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn cuda_double() {
                super::$test(Target { backend: Backend::Cuda, precision: Precision::Double });
            }

            #[test]
            #[ignore = "needs a GPU, or some minutes on a software adapter"]
            fn $wgpu() {
                super::$test(Target { backend: Backend::Wgpu, precision: Precision::Single });
            }
        }
    )+};
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub backend: Backend,
    pub precision: Precision,
}

impl Target {
    pub fn options(self) -> Options {
        let mut options = Options::default();
        (options.backend, options.precision) = (self.backend, Some(self.precision));
        options
    }

    pub fn try_start(self, scene: &str) -> mesoscope::Result<Simulation> {
        Simulation::new(&Scene::parse(scene)?, &self.options())
    }

    pub fn start(self, scene: &str) -> Simulation {
        self.try_start(scene).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The first value in single precision, the second in double.
    pub fn pick<T>(self, single: T, double: T) -> T {
        if self.precision == Precision::Single { single } else { double }
    }
}

/// A file of the reference cases. Tests run in the project's root, or in that of a packed copy.
pub fn reference(path: &str) -> PathBuf {
    Path::new("tests/reference").join(path)
}

pub fn set(simulation: &mut Simulation, key: &str, value: &str) {
    simulation.apply(&Command::set(key, value).unwrap()).unwrap_or_else(|error| panic!("{error}"));
}

pub fn reading(simulation: &mut Simulation, name: &str) -> f64 {
    simulation.sample().unwrap().number(name).unwrap_or_else(|| panic!("no reading {name}"))
}

/// The rows of a plain or gzipped text file that hold only numbers.
pub fn numeric_rows(path: &Path) -> Vec<Vec<f64>> {
    let mut file = std::fs::File::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let mut text = String::new();
    if path.extension().is_some_and(|extension| extension == "gz") {
        flate2::read::GzDecoder::new(file).read_to_string(&mut text).unwrap();
    } else {
        file.read_to_string(&mut text).unwrap();
    }
    let row =
        |line: &str| line.split_whitespace().map(|word| word.parse().ok()).collect::<Option<Vec<f64>>>();
    text.lines().filter_map(row).filter(|row| !row.is_empty()).collect()
}

/// The numeric rows of the state, saved under `name`.
pub fn saved_rows(simulation: &mut Simulation, name: &str) -> Vec<Vec<f64>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    simulation.save(&path).unwrap();
    numeric_rows(&path)
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64, what: impl std::fmt::Display) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{what}: {found} is not within {tolerance:e} of {expected}"
    );
}
