//! Lattices split over MPI ranks, against the same run in one process.
//!
//! `MESOSCOPE_MPI_BIN` names a build with the feature `mpi`, and `MESOSCOPE_MPIRUN` MPICH's launcher.

/// Runs each named `fn(backend)` on the CPU and on CUDA.
macro_rules! on_both_backends {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            #[ignore = "needs MPI"]
            fn mpi_on_cpu() {
                super::$test("cpu");
            }

            #[test]
            #[ignore = "needs MPI and a GPU"]
            fn cuda_mpi_on_one_card() {
                super::$test("cuda");
            }
        }
    )+};
}

mod agreement;
mod failures;
mod files;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::{Desk, Outcome};

fn mpi_program() -> PathBuf {
    std::path::absolute(std::env::var_os("MESOSCOPE_MPI_BIN").expect("MESOSCOPE_MPI_BIN is not set")).unwrap()
}

impl Desk {
    /// A launcher that ends a run that hangs.
    fn launcher(&self) -> Command {
        let mut command = Command::new(std::env::var_os("MESOSCOPE_MPIRUN").unwrap_or("mpirun".into()));
        command.current_dir(self.path("")).env("MPIEXEC_TIMEOUT", "240");
        command
    }

    /// `mesoscope run` on so many ranks.
    fn on_ranks(&self, ranks: usize, arguments: &str) -> Command {
        let mut command = self.launcher();
        command.args(["-n", &ranks.to_string()]).arg(mpi_program()).arg("run").args(arguments.split(' '));
        command
    }

    /// The summary of a run on so many ranks, or for 0 of the ordinary build by itself.
    #[track_caller]
    fn split_summary(&self, ranks: usize, backend: &str, arguments: &str) -> Value {
        let arguments = format!("--backend {backend} --json {arguments}");
        match ranks {
            0 => self.call(&format!("run {arguments}")).json(),
            _ => Outcome::of(&mut self.on_ranks(ranks, &arguments)).json(),
        }
    }
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(
        || value.as_f64().into_iter().collect(),
        |parts| parts.iter().flat_map(numbers).collect(),
    )
}

/// Every reading must agree to `tolerance` of its size, or of 1.
#[track_caller]
fn assert_same_readings(split: &Value, alone: &Value, tolerance: f64, what: &str) {
    let readings = alone
        .as_object()
        .unwrap()
        .iter()
        .filter(|(name, _)| !["seconds", "resumed_at"].contains(&name.as_str()));
    for (name, expected) in readings {
        let (found, expected) = (numbers(&split[name]), numbers(expected));
        let near =
            |(found, expected): (&f64, &f64)| (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        let agree = found.len() == expected.len() && found.iter().zip(&expected).all(near);
        assert!(agree, "{what}: {name} is {found:?}, not {expected:?}");
    }
}

/// In any column of two saved states.
fn largest_difference(one: &str, other: &str) -> f64 {
    let numbers =
        |text: &str| text.split_whitespace().map(|word| word.parse().unwrap()).collect::<Vec<f64>>();
    assert_eq!(one.lines().count(), other.lines().count());
    numbers(one).iter().zip(numbers(other)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
