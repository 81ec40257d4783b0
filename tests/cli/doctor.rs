//! `--diagnose` names each planted cause of drift, and breakpoints stop a headless run.

use super::{Desk, number};

const LIQUID: &str =
    "[particles]\ncells = [5, 5, 5]\ntemperature = 1.44\n[pair]\nshift = 'force'\n[dynamics]\ndt = 0.002\n";

fn cause(changes: &[&str]) -> String {
    let flags: String = changes.iter().map(|change| format!(" --set {change}")).collect();
    let outcome =
        Desk::new().with("s.toml", LIQUID).run(&format!("s.toml --steps 300 --diagnose --json{flags}"));
    assert!(outcome.errors.contains("as it is"), "{}", outcome.errors);
    outcome.json()["cause"].as_str().unwrap().into()
}

#[test]
fn a_healthy_run_is_called_healthy() {
    assert_eq!(cause(&[]), "none");
    assert_eq!(cause(&["dynamics.integrator=langevin", "dynamics.dt=0.001"]), "none");
    assert_eq!(cause(&["dynamics.integrator=rescale", "dynamics.pressure=1"]), "none");
}

#[test]
fn a_long_time_step() {
    assert_eq!(cause(&["dynamics.dt=0.012"]), "time_step");
    assert_eq!(cause(&["dynamics.dt=0.012", "pair.shift=energy"]), "time_step");
    assert_eq!(cause(&["dynamics.dt=0.012", "dynamics.integrator=nose_hoover"]), "time_step");
}

#[test]
fn a_rough_cutoff() {
    assert_eq!(cause(&["pair.shift=none"]), "cutoff");
    assert_eq!(cause(&["pair.shift=energy", "pair.cutoff=1.3"]), "cutoff");
}

#[test]
fn stale_lists() {
    assert_eq!(cause(&["pair.stale_lists=100", "pair.skin=0.05"]), "stale_lists");
}

#[test]
fn rounding() {
    // A coordinate has 2³² values along a side, so here they lie 0.0002 apart.
    assert_eq!(cause(&["box.size=[1e6,1e6,1e6] --precision single"]), "rounding");
}

#[test]
fn a_run_that_blows_up_is_diagnosed_and_still_fails() {
    let outcome =
        Desk::new().with("s.toml", LIQUID).run("s.toml --steps 100 --diagnose --set dynamics.dt=0.03");
    assert_eq!(outcome.status, Some(1));
    assert!(
        outcome.output.contains("blows up") && outcome.output.contains("time step is too long"),
        "{outcome:?}"
    );
}

#[test]
fn a_lattice_has_no_drift_to_diagnose() {
    Desk::new().run("saturn-ring --diagnose").assert_fails(2, "only particle dynamics");
}

#[test]
fn a_breakpoint_ends_a_run_before_the_step_that_meets_it() {
    let desk = Desk::new().with("s.toml", LIQUID);
    let outcome = desk.run("s.toml --json --set breakpoints.force=40");
    let (step, force) = (number(&outcome.json(), "steps"), number(&outcome.json(), "max_force"));
    assert!(force <= 40.0 && outcome.errors.contains(&format!("breakpoint at step {step}")), "{outcome:?}");
    assert!(number(&desk.summary(&format!("s.toml --steps {}", step + 1.0)), "max_force") > 40.0);
}
