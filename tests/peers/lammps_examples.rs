//! The scripts of Debian's lammps-examples, as they are and beside LAMMPS.

use std::path::Path;

use rayon::prelude::*;

use crate::lammps_scripts::EXAMPLES;
use crate::{Desk, desk};

/// Their first run has no noise.
const DETERMINISTIC: &str = "COUPLE/plugin/in.lj COUPLE/simple/in.lj HEAT/in.lj.* KAPPA/in.* MC/in.mc UNITS/in.*
    balance/in.balance balance/in.balance.bond.* balance/in.balance.*.static balance/in.balance.group.dynamic crack/in.*
    fire/in.cg fire/in.fire* flow/in.* friction/in.* indent/in.* kim/in.lammps.melt melt/in.* message/in.message
    message/in.message.tilt micelle/in.micelle min/in.* nemd/in.* obstacle/in.* rerun/in.first rerun/in.rdf.first
    steinhardt/in.* template/in.molecular-mix wall/in.wall.specular";
/// Their first run has Langevin's thermostat, whose random numbers are others here. The last magnifies a rounding
/// error a million times in 100 steps.
const NOISY: &str = "DIFFUSE/in.* VISCOSITY/in.*.2d deposit/in.deposit.atom deposit/in.deposit.molecule
    template/in.mol-data-mix";

/// LAMMPS misses pairs unless it checks its lists on every step.
const EXACT: &str = "neigh_modify every 1 delay 0 check yes\nthermo 20\nthermo_modify format float %.15g\n";

/// The script up to its first run or minimisation, which ends after 100 steps or 30 iterations.
fn beginning(script: &str) -> String {
    let mut kept = String::new();
    for line in script.lines() {
        let last = match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["run", "0", ..] => "run 0".into(),
            ["run", steps, ..] if steps.parse().is_ok_and(|steps: u64| steps < 100) => format!("run {steps}"),
            ["run", steps, ..] => format!(
                "run 100 start $(step) stop $(step+{})",
                steps.replace("${", "v_").replace('}', "").replace('$', "v_")
            ),
            ["minimize", energy, force, _, most, ..] => format!("minimize {energy} {force} 30 {most}"),
            _ => {
                kept += &format!("{line}\n");
                continue;
            }
        };
        return format!("{kept}{EXACT}{last}\n");
    }
    kept
}

fn thermo_rows(screen: &str) -> Vec<Vec<f64>> {
    let table = screen.lines().skip_while(|line| !line.starts_with("Step ")).skip(1);
    let table =
        table.take_while(|line| !line.starts_with("Loop time")).filter(|line| !line.starts_with("WARNING"));
    desk::rows(&table.collect::<Vec<_>>().join("\n"))
}

/// The rows that differ, if any do.
fn difference(path: &Path, is_deterministic: bool) -> Option<String> {
    let inputs = path.parent().unwrap().read_dir().unwrap().flatten().filter(|file| file.path().is_file());
    let inputs = inputs.filter(|file| !file.file_name().to_str().unwrap().starts_with("log."));
    let desk = inputs.fold(Desk::new(), |desk, file| {
        desk.with(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap())
    });
    let name = path.file_name().unwrap().to_str().unwrap();
    // It begins only if nothing in all of it is a blocker.
    let whole = desk.call(&format!("run -in {name} --steps 2 --backend cpu"));
    if whole.status != Some(0) {
        return Some(format!("{}: {}", path.display(), whole.errors));
    }
    let theirs = thermo_rows(&desk.lammps(&beginning(&desk.read(name))));
    let ours = |flags: &str| {
        thermo_rows(&desk.call(&format!("run -in in.peer -log none --backend cpu {flags}")).output)
    };
    let differ = |ours: &[Vec<f64>], theirs: &[Vec<f64>], tolerance: f64| {
        let is_near =
            |(ours, theirs): (&f64, &f64)| (ours - theirs).abs() <= tolerance * theirs.abs().max(1.0);
        let agree = ours.concat().len() == theirs.concat().len()
            && ours.concat().iter().zip(&theirs.concat()).all(is_near);
        (theirs.is_empty() || !agree)
            .then(|| format!("{}:\n  ours:   {ours:?}\n  LAMMPS: {theirs:?}", path.display()))
    };
    let first: Vec<_> = ours("--steps 0").into_iter().take(1).collect();
    differ(&first, &theirs[..1], 1e-9)
        .or_else(|| is_deterministic.then(|| differ(&ours("--precision double"), &theirs, 1e-7))?)
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_fifty_examples_begin_unchanged_and_follow_lammps() {
    let paths = |patterns: &'static str, is_deterministic| {
        let found = patterns
            .split_whitespace()
            .flat_map(|pattern| glob::glob(&format!("{EXAMPLES}/{pattern}")).unwrap());
        found.map(move |path| (path.unwrap(), is_deterministic))
    };
    let examples: Vec<_> = paths(DETERMINISTIC, true).chain(paths(NOISY, false)).collect();
    let failures: Vec<_> = examples.par_iter().filter_map(|(path, exact)| difference(path, *exact)).collect();
    assert!(
        examples.len() >= 50 && failures.is_empty(),
        "{} examples\n{}",
        examples.len(),
        failures.join("\n")
    );
}
