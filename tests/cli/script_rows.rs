//! Scripts beside what LAMMPS has printed and written for them.
//!
//! `tests/reference/scripts/PART/in.NAME` has the lines of numbers that `lmp` printed in `NAME.rows`, and the files
//! that it wrote in `NAME.files`, if that folder is there. `scripts/record-rows` makes both. A script may have the
//! comments `# double 1e-6` and `# single 1e-2` for its tolerances, or `# single none`.

use std::path::Path;

use rayon::prelude::*;

use crate::Desk;

/// `single` stands for the default, where `run 0` and minimisations are double. Each is relative to a number, or to 1 if that is larger.
const TOLERANCES: [(&str, f64); 2] = [("double", 1e-8), ("single", 1e-3)];

fn numeric_lines(text: &str) -> String {
    let is_numeric = |line: &&str| {
        !line.trim().is_empty() && line.split_whitespace().all(|word| word.parse::<f64>().is_ok())
    };
    text.lines().filter(is_numeric).map(|line| format!("{line}\n")).collect()
}

/// The first line that differs. The first of a data file names the program.
fn difference(ours: &str, theirs: &str, tolerance: f64) -> Option<String> {
    let are_alike = |(ours, theirs): (&str, &str)| match (ours.parse::<f64>(), theirs.parse::<f64>()) {
        (Ok(ours), Ok(theirs)) => (ours - theirs).abs() <= tolerance * theirs.abs().max(1.0),
        _ => ours == theirs,
    };
    let differ = |(ours, theirs): &(&str, &str)| {
        let [ours, theirs] = [ours, theirs].map(|line| line.split_whitespace().collect::<Vec<_>>());
        ours.len() != theirs.len() || !ours.into_iter().zip(theirs).all(are_alike)
    };
    let mut lines =
        ours.lines().zip(theirs.lines()).filter(|(_, theirs)| !theirs.starts_with("LAMMPS data file"));
    let [own, other] = [ours, theirs].map(|text| text.lines().count());
    let first = lines.find(differ).map(|(ours, theirs)| format!("\n  ours:   {ours}\n  LAMMPS: {theirs}"));
    first.or((own != other).then(|| format!("{own} lines, and in LAMMPS {other}")))
}

fn failure(script: &Path, backend: &str, precision: &str) -> Option<String> {
    let (text, folder) = (std::fs::read_to_string(script).unwrap(), script.parent().unwrap());
    let name = script.file_name().unwrap().to_str().unwrap();
    let stated = text.lines().find_map(|line| line.strip_prefix(&format!("# {precision} ")));
    let tolerance = match stated.and_then(|rest| rest.split([' ', ',', ':']).next()) {
        Some("none") => return None,
        Some(number) => number.parse().unwrap(),
        None => TOLERANCES.iter().find(|(own, _)| *own == precision).unwrap().1,
    };
    let files = |folder: &Path| {
        folder.read_dir().into_iter().flatten().flatten().filter(|file| file.path().is_file())
    };
    let desk = files(folder).fold(Desk::new(), |desk, file| {
        desk.with(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap())
    });
    let flag = if precision == "double" { " --precision double" } else { "" };
    let outcome = desk.call(&format!("run -in {name} -log none --backend {backend}{flag}"));
    let stored = |ending: &str| folder.join(format!("{}.{ending}", &name["in.".len()..]));
    let rows = std::fs::read_to_string(stored("rows")).unwrap();
    assert!(!rows.is_empty(), "{script:?}");
    let of_files = || {
        files(&stored("files")).find_map(|file| {
            let ours = std::fs::read_to_string(desk.0.path().join(file.file_name())).unwrap_or_default();
            let found = difference(&ours, &std::fs::read_to_string(file.path()).unwrap(), tolerance);
            found.map(|found| format!("{:?}: {found}", file.file_name()))
        })
    };
    let failed = (outcome.status != Some(0)).then(|| outcome.errors.clone());
    let found =
        failed.or_else(|| difference(&numeric_lines(&outcome.output), &rows, tolerance)).or_else(of_files);
    found.map(|found| format!("{} in {precision} precision: {found}", script.display()))
}

/// `MESOSCOPE_SCRIPTS` picks some, as in `fixes/in.n*`.
fn assert_all_agree(backend: &str, precision: &str) {
    let pattern = std::env::var("MESOSCOPE_SCRIPTS").unwrap_or("*/in.*".into());
    let scripts: Vec<_> =
        glob::glob(&format!("tests/reference/scripts/{pattern}")).unwrap().flatten().collect();
    let failures: Vec<_> =
        scripts.par_iter().filter_map(|script| failure(script, backend, precision)).collect();
    assert!(!scripts.is_empty() && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn scripts_print_and_write_what_lammps_does() {
    assert_all_agree("cpu", "double");
}

#[test]
fn so_they_do_in_single_precision() {
    assert_all_agree("cpu", "single");
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_scripts_print_and_write_what_lammps_does() {
    TOLERANCES.iter().for_each(|(precision, _)| assert_all_agree("cuda", precision));
}

#[test]
#[ignore = "needs an adapter that is no software"]
fn wgpu_long_scripts_print_and_write_what_lammps_does() {
    assert_all_agree("wgpu", "single");
}
