//! The summary, `--save` and `--log`, after good runs and failed ones.

use std::io::Read as _;

use crate::{Desk, Outcome, SMALL, number};

fn columns(table: &str) -> Vec<(String, Vec<String>)> {
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    let column = |at: usize| rows[1..].iter().map(|row| row[at].to_owned()).collect();
    rows[0].iter().enumerate().map(|(at, name)| (name.to_string(), column(at))).collect()
}

fn dump_rows(dump: &str) -> Vec<Vec<f64>> {
    dump.lines().skip(9).map(|line| line.split(' ').map(|word| word.parse().unwrap()).collect()).collect()
}

/// At rest, LAMMPS gives this crystal an energy of -6.7733681 per particle and a pressure of -6.2353173.
#[test]
fn the_summary_of_a_crystal() {
    let desk = Desk::new().with("small.toml", SMALL);
    let summary = desk.summary("small.toml --steps 0");
    assert!(summary["backend"] == "cpu" && summary["steps"] == 0 && summary["seconds"] == 0.0);
    let kinetic = 1.5 * 255.0 * 1.44;
    assert!((number(&summary, "potential_energy") / 256.0 + 6.7733681).abs() < 1e-5);
    assert!((number(&summary, "kinetic_energy") - kinetic).abs() < 1e-4);
    assert!((number(&summary, "pressure") - (0.8442 * kinetic / 384.0 - 6.2353173)).abs() < 1e-4);
    assert!((0..3).all(|axis| summary["momentum"][axis].as_f64().unwrap().abs() < 1e-5));

    let plain = desk.run("small.toml --steps 0").output;
    assert!(
        plain.contains("\nparticles            256\n") && plain.contains("\ndensity              0.8442\n"),
        "{plain}"
    );
    for name in summary.as_object().unwrap().keys() {
        assert!(plain.lines().any(|line| line.starts_with(&format!("{name} "))), "{name}");
    }
}

#[test]
fn the_summary_of_a_lattice() {
    let desk = Desk::new()
        .with("cell.toml", "[nematic]\nsize = [6, 6, 6]\nstart = 'random'\n[relax]\nmax_force = 1e-6");
    let (early, done) = (desk.summary("cell.toml --steps 3"), desk.summary("cell.toml --save state.txt"));
    assert!(early["converged"] == false && early["steps"] == 3);
    assert!(done["converged"] == true && number(&done, "max_force") <= 1e-6);
    assert!(number(&done, "energy") < number(&early, "energy"));
    let again = desk.summary("state.txt --steps 0 --precision double");
    assert!((number(&again, "energy") - number(&done, "energy")).abs() < 1e-9);
}

#[test]
fn a_dump_holds_the_final_state_to_full_precision() {
    let desk = Desk::new().with("small.toml", SMALL).with("a.dump", "old");
    let summary = desk.summary("small.toml --steps 30 --precision double --save a.dump --save b.DUMP.gz");
    let dump = desk.read("a.dump");
    let head: Vec<&str> = dump.lines().take(9).collect();
    assert_eq!(
        head[..5],
        ["ITEM: TIMESTEP", "30", "ITEM: NUMBER OF ATOMS", "256", "ITEM: BOX BOUNDS pp pp pp"]
    );
    assert_eq!(head[8], "ITEM: ATOMS id type xu yu zu vx vy vz fx fy fz");
    let rows = dump_rows(&dump);
    assert!(rows.iter().map(|row| row[0]).eq((1..=256).map(f64::from)));
    let kinetic: f64 = rows.iter().flat_map(|row| &row[5..8]).map(|speed| 0.5 * speed * speed).sum();
    assert!((kinetic / number(&summary, "kinetic_energy") - 1.0).abs() < 1e-14);

    let mut unzipped = String::new();
    let file = std::fs::File::open(desk.path("b.DUMP.gz")).unwrap();
    flate2::read::GzDecoder::new(file).read_to_string(&mut unzipped).unwrap();
    assert!(unzipped == dump);
}

#[test]
fn the_log_has_a_row_every_so_often_and_at_the_end() {
    let desk = Desk::new().with("small.toml", SMALL);
    let summary = desk.summary("small.toml --steps 25 --log run.csv");
    let table = columns(&desk.read("run.csv"));
    assert_eq!(table[0], ("step".to_owned(), ["0", "10", "20", "25"].map(String::from).to_vec()));
    for name in ["time", "potential_energy", "kinetic_energy", "temperature", "pressure"] {
        let (_, values) = table.iter().find(|(other, _)| other == name).unwrap();
        assert_eq!(values[3].parse::<f64>().unwrap(), number(&summary, name), "{name}");
    }
}

#[test]
fn logging_and_the_number_of_threads_change_no_bit() {
    let observed = "[particles]\ncells = [7, 7, 7]\n[observe]\nrdf = true\nmsd = true\nspeeds = true\n[run]\nlog_every = 7";
    let desk = Desk::new().with("observed.toml", observed);
    for (threads, flags) in [("1", "--save plain.dump"), ("3", "--save logged.dump --log run.csv")] {
        let mut command = desk.command(&format!("run observed.toml --backend cpu --steps 60 --json {flags}"));
        Outcome::of(command.env("RAYON_NUM_THREADS", threads)).json();
    }
    assert!(desk.read("plain.dump") == desk.read("logged.dump"));
    assert!(desk.read("run.csv").lines().next().unwrap().ends_with(",msd"));
    assert!(desk.read("run.rdf.csv").starts_with("step,r,g\n"));
    assert!(desk.read("run.speeds.csv").starts_with("step,speed,measured,maxwell\n"));
}

#[test]
fn a_blow_up_exits_with_1_and_saves_the_last_good_state() {
    let desk = Desk::new()
        .with("reckless.toml", format!("{SMALL}[[event]]\nstep = 40\nset = {{ dynamics.dt = 0.06 }}"));
    let outcome = desk.run("reckless.toml --json --save last.dump --log run.csv");
    outcome.assert_fails(1, "the run blew up at step 4");
    assert!(outcome.errors.contains("lower dynamics.dt (now 0.06)"), "{}", outcome.errors);
    let dump = desk.read("last.dump");
    assert!(outcome.errors.contains(&format!("hold step {}", dump.lines().nth(1).unwrap())));
    assert!(dump_rows(&dump).iter().flatten().all(|value| value.is_finite()));
    assert_eq!(columns(&desk.read("run.csv"))[0].1, ["0", "10", "20", "30", "40"]);
}

#[test]
fn particles_in_one_place_are_an_error_even_without_a_step() {
    let desk = Desk::new()
        .with("twins.data", crate::data_files::CLEAN.replace("2 1 2.5 1.5 1.5", "2 1 1.5 1.5 1.5"));
    desk.run("twins.data --steps 0 --json").assert_fails(1, "particles 1 and 2 lie on one spot");
}

#[test]
fn a_log_never_replaces_the_scene() {
    let desk = Desk::new().with("small.toml", SMALL);
    desk.run("small.toml --log small.toml").assert_fails(2, "small.toml: is the scene itself");
    assert_eq!(desk.read("small.toml"), SMALL);
}

#[test]
fn a_relaxation_that_stalls_far_from_its_target_has_failed() {
    let scene = "[nematic]\nsize = [8, 8, 8]\nstart = 'random'\nmagnetic.field = [0, 0, 20]\n[[object]]\nshape = 'sphere'\nradius = 2";
    let desk = Desk::new().with("stall.toml", scene);
    let outcome = desk.run("stall.toml --json");
    outcome.assert_fails(1, "error: the relaxation stalled at a force of 5.9e1");
    assert_eq!(outcome.errors.matches("stalled").count(), 1, "{}", outcome.errors);
}
