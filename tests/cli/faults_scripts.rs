//! Scripts whose meaning in LAMMPS is easy to miss.

use crate::{Desk, number};

const CRYSTAL: &str = "lattice fcc 0.8442\nregion box block 0 4 0 4 0 4\ncreate_box 1 box\ncreate_atoms 1 box
mass 1 1\npair_style lj/cut 2.5\npair_coeff * * 1 1\nvelocity all create 1 5\nfix 1 all nve\n";

fn assert_end_as_in_lammps(backend: &str) {
    let scripts: Vec<_> = glob::glob("tests/reference/scripts/in.*").unwrap().flatten().collect();
    assert!(!scripts.is_empty());
    for script in scripts {
        let mut command =
            Desk::new().command(&format!("run --backend {backend} --precision double --json -log none"));
        let summary = crate::Outcome::of(command.current_dir(".").arg(&script)).json();
        let text = std::fs::read_to_string(&script).unwrap();
        let stated: Vec<_> =
            text.lines().skip(1).map_while(|line| line.strip_prefix("# ")?.split_once(' ')).collect();
        assert!(!stated.is_empty(), "{script:?}");
        for (name, theirs) in stated {
            let (ours, theirs) = (number(&summary, name), theirs.parse::<f64>().unwrap());
            assert!(
                (ours / theirs - 1.0).abs() < 1e-7,
                "{script:?}: {name} is {ours}, and in LAMMPS {theirs}"
            );
        }
    }
}

#[test]
fn they_end_as_in_lammps() {
    assert_end_as_in_lammps("cpu");
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_they_end_as_in_lammps() {
    assert_end_as_in_lammps("cuda");
}

#[test]
fn every_langevin_thermostat_has_its_own_seed() {
    let stages = "fix 2 all langevin 1 1 1 5\nrun 10\nfix 2 all langevin 1 1 1 $s\nrun 10\n";
    let desk = Desk::new().with("in.test", format!("{CRYSTAL}{stages}"));
    let energy = |flags: &str| number(&desk.summary(&format!("in.test {flags}")), "kinetic_energy");
    assert_ne!(energy("--var s=6"), energy("--var s=7"));
    assert_eq!(energy("--var s=6 --steps 10"), energy("--var s=7 --steps 10"));
}

#[test]
fn past_the_end_the_last_fixes_go_on_unless_the_script_has_new_ones() {
    let later = |ending: &str| {
        let script = format!("{CRYSTAL}fix 2 all langevin 3 3 0.1 5\nrun 10\n{ending}\n");
        number(&Desk::new().with("in.test", script).summary("in.test --steps 300"), "temperature")
    };
    assert!((later("unfix 2\nunfix 1\nvelocity all scale 1") - 3.0).abs() < 0.5);
    assert!((later("fix 2 all langevin 0.5 0.5 0.1 5") - 0.5).abs() < 0.1);
}

#[test]
fn an_ending_that_could_not_run_still_sets_the_velocities() {
    let ending = "minimize 0 0 5 50\npair_style morse 2.5\nvelocity all scale 2\n";
    let outcome = Desk::new().with("in.test", format!("{CRYSTAL}{ending}")).run("in.test --json");
    assert!((number(&outcome.json(), "temperature") - 2.0).abs() < 1e-5);
    assert!(outcome.errors.contains("have no `pair_coeff`"), "{}", outcome.errors);
}

/// Dimers press on a wall only by the motion of their centres: `P = 200 T / 8000`. Their motion along the bonds is
/// lost after `velocity` has counted it, which leaves LAMMPS at T = 0.82957.
#[test]
fn rigid_dimers_have_the_temperature_of_lammps_and_the_pressure_of_a_gas() {
    let script = "atom_style bond\nread_data dimers.data\nbond_style harmonic\nbond_coeff 1 100 1.0\npair_style zero 2.0
pair_coeff * *\nfix 1 all shake 1e-8 50 0 b 1\nfix 2 all nve\nvelocity all create 1 1\nrun 200\n";
    let dimers = std::fs::read("tests/reference/scripts/dimers.data").unwrap();
    let summary = Desk::new().with("in.gas", script).with("dimers.data", dimers).summary("in.gas");
    assert!((number(&summary, "temperature") - 0.82957).abs() < 1e-3, "{summary}");
    assert!((number(&summary, "pressure") / (0.025 * 0.82957) - 1.0).abs() < 0.01, "{summary}");
}
