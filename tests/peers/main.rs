//! Our files in the programs that users have, and theirs in ours. `scripts/test --all` installs those.

#[allow(dead_code)]
#[path = "../cli/desk.rs"]
mod desk;
mod lammps_examples;
mod lammps_files;
mod lammps_scripts;
mod lattice;
mod python_files;
mod script_outputs;

use std::path::Path;
use std::process::Command;

use desk::{Desk, Outcome, number};
use serde_json::Value;

impl Desk {
    /// Runs a script of this folder, which prints one JSON value.
    #[track_caller]
    fn python(&self, script: &str, arguments: &[&str]) -> Value {
        let mut python = Command::new("python3");
        python.arg("-B").arg(std::path::absolute(Path::new("tests/peers").join(script)).unwrap());
        python.env("PYTHONPATH", std::path::absolute("target/python-peers").unwrap());
        Outcome::of(python.args(arguments).current_dir(self.path(""))).json()
    }

    /// What LAMMPS prints for this script.
    #[track_caller]
    fn lammps(&self, script: &str) -> String {
        std::fs::write(self.path("in.peer"), script).unwrap();
        let mut lammps = Command::new("lmp");
        // Open MPI would start a daemon for this one process, and share a folder with other tests.
        lammps.env("TMPDIR", self.path(""));
        lammps.env("OMPI_MCA_ess_singleton_isolated", "1").env("OMP_NUM_THREADS", "1");
        let outcome = Outcome::of(lammps.args(["-in", "in.peer", "-log", "none"]).current_dir(self.path("")));
        assert_eq!(outcome.status, Some(0), "{script}\n{}{}", outcome.output, outcome.errors);
        outcome.output
    }

    /// Copies in the files of a case that LAMMPS has computed.
    fn with_reference(self, case: &str) -> Self {
        desk::reference_files(case).into_iter().fold(self, |desk, (name, text)| desk.with(&name, text))
    }

    /// The numbers of a dump's last frame, a row for each particle.
    fn dump(&self, name: &str) -> Vec<Vec<f64>> {
        desk::rows(self.read(name).rsplit_once("ITEM: ATOMS").unwrap().1.split_once('\n').unwrap().1)
    }
}

/// Ends a script: has LAMMPS print its totals, and dump its state with the columns of ours.
const REPORT: &str = "
thermo_style custom step pe ke press
thermo_modify norm no
run 0
print \"TOTALS $(pe:%.17g) $(ke:%.17g) $(press:%.17g) $(atoms)\"
write_dump all custom theirs.dump id type xu yu zu vx vy vz fx fy fz modify sort id format float %.17g
";

/// Compares a summary of ours with what [`REPORT`] has printed, per particle.
#[track_caller]
fn assert_same_totals(ours: &Value, printed: &str, tolerance: f64, what: &str) {
    let theirs = totals(printed);
    assert_eq!(number(ours, "particles"), theirs[3], "{what}");
    for (name, theirs, per) in [
        ("potential_energy", theirs[0], theirs[3]),
        ("kinetic_energy", theirs[1], theirs[3]),
        ("pressure", theirs[2], 1.0),
    ] {
        let ours = number(ours, name);
        let scale = theirs.abs().max(per);
        assert!(
            (ours - theirs).abs() <= tolerance * scale,
            "{what}: {name} is {ours}, and in LAMMPS {theirs}"
        );
    }
}

fn totals(printed: &str) -> Vec<f64> {
    desk::rows(printed.lines().find_map(|line| line.strip_prefix("TOTALS")).unwrap()).remove(0)
}

/// Compares the columns that both tables have.
#[track_caller]
fn assert_same_rows(ours: &[Vec<f64>], theirs: &[Vec<f64>], tolerance: f64, what: &str) {
    assert!(
        ours.len() == theirs.len() && !ours.is_empty(),
        "{what}: {} rows and {}",
        ours.len(),
        theirs.len()
    );
    for (a, b) in ours.iter().zip(theirs) {
        let is_near = a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance * b.abs().max(1.0));
        assert!(is_near, "{what}:\n{a:?}\n{b:?}");
    }
}
