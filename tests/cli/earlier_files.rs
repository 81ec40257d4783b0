//! What a run does to the files that lie where it is to write.

use crate::desk::JOB;
use crate::{Desk, Outcome, SMALL};

const LATTICE: &str =
    "[nematic]\nsize = [6, 6, 6]\nstart = 'random'\n[[object]]\nshape = 'sphere'\nradius = 2";

fn after_the_job() -> Desk {
    let desk = Desk::new().with("job.toml", JOB).with("small.toml", SMALL);
    desk.summary("job.toml --log l.csv");
    desk
}

#[test]
fn a_conversion_writes_only_what_it_names() {
    let desk = after_the_job();
    let before = desk.files();
    for (source, name) in [("job.toml", "copy.toml"), ("at_20.ckpt", "look.gsd"), ("at_20.ckpt", "b.ckpt")] {
        desk.summary(&format!("{source} --steps 0 --save {name}"));
        let mut now = desk.files();
        assert!(now.remove(name).is_some() && now == before, "{name}");
        std::fs::remove_file(desk.path(name)).unwrap();
    }
    // Nor does a job that has ended and is queued again write anything.
    desk.summary("run.ckpt");
    assert!(desk.files() == before);
}

#[test]
fn a_converted_checkpoint_still_knows_its_end_and_its_files() {
    let desk = after_the_job();
    let whole = desk.read("traj.dump");
    desk.summary("at_20.ckpt --steps 0 --save b.ckpt");
    assert_eq!(desk.summary("b.ckpt")["steps"], 100);
    assert!(desk.read("traj.dump") == whole);
}

#[test]
fn a_run_that_does_not_start_touches_nothing() {
    let desk = after_the_job();
    let before = desk.files();
    for (flags, status, cause) in [
        ("--set dynamics.dt=0.5", 1, "blew up"),
        ("--set dynamics.dt=0.5 --overwrite", 1, "blew up"),
        ("--save-every 5 none/t.dump", 2, "its folder does not exist"),
        ("--set event=[{step=0,action={delete_particles={id=999}}}]", 2, "999"),
    ] {
        desk.run(&format!("job.toml --log l.csv {flags}")).assert_fails(status, cause);
        assert!(desk.files() == before, "{flags}");
    }
    // After a few steps there is a wreck to look at, under another name.
    desk.run("job.toml --log l.csv --overwrite --set event=[{step=3,set={dynamics.dt=0.5}}]")
        .assert_fails(1, "blew up");
    let mut now = desk.files();
    assert!(now.remove("final.failed.data").is_some() && now == before);
}

#[test]
fn a_failed_run_never_replaces_a_good_file() {
    let desk = Desk::new().with("small.toml", SMALL);
    desk.summary("small.toml --steps 20 --save r.ckpt --save r.dump.gz");
    let before = desk.files();
    let outcome =
        desk.run("r.ckpt --steps 1000 --set dynamics.dt=0.04 --save r.ckpt --save r.dump.gz --overwrite");
    outcome.assert_fails(1, "r.ckpt stays as it was, and the failed run is saved as r.failed.ckpt");
    let mut now = desk.files();
    assert!(now.remove("r.failed.ckpt").and(now.remove("r.failed.dump.gz")).is_some() && now == before);

    // The checkpoints on the way to a blow-up are no match for the one that the run began with.
    desk.run("r.ckpt --steps 1000 --set event=[{step=50,set={dynamics.dt=0.1}}] --save-every 5 r.ckpt")
        .assert_fails(1, "blew up");
    assert!(desk.bytes("#r.ckpt.1#") == before["r.ckpt"] && !desk.path("#r.ckpt.2#").exists());
}

#[test]
fn an_earlier_runs_files_are_kept_as_numbered_backups() {
    let desk = after_the_job();
    let before = desk.files();
    let outcome = desk.run("job.toml --log l.csv --set particles.seed=2");
    let notes: Vec<_> = outcome.errors.lines().filter(|line| line.contains("is kept as")).collect();
    assert!(
        notes.len() == 5 && notes.contains(&"note: the earlier traj.dump is kept as #traj.dump.1#"),
        "{notes:#?}"
    );
    for (name, bytes) in before.iter().filter(|(name, _)| !name.ends_with(".toml")) {
        assert!(desk.bytes(&format!("#{name}.1#")) == *bytes && desk.bytes(name) != *bytes, "{name}");
    }
    assert_eq!(desk.files().len(), 2 * before.len() - 2);
    desk.summary("job.toml --log l.csv --overwrite");
    assert!(desk.bytes("traj.dump") == before["traj.dump"] && desk.files().len() == 2 * before.len() - 2);
    desk.summary("small.toml --steps 1 --save traj.dump --save run.ckpt");
    assert!(
        desk.bytes("#traj.dump.2#") == before["traj.dump"]
            && desk.bytes("#run.ckpt.2#") == before["run.ckpt"]
    );
}

#[test]
fn a_single_file_is_replaced_by_one_of_its_kind() {
    for (scene, formats) in [
        (SMALL, &["toml", "data", "dump", "xyz.gz", "gsd"][..]),
        (LATTICE, &["toml", "txt", "txt.gz", "boundary", "vti", "npy", "csv", "vtk"]),
    ] {
        let desk = Desk::new().with("scene.toml", scene);
        let saves: String = formats.iter().map(|format| format!(" --save a.{format}")).collect();
        desk.summary(&format!("scene.toml --steps 1{saves}"));
        desk.summary(&format!("scene.toml --steps 2{saves}"));
        assert_eq!(desk.files().len(), 1 + formats.len(), "{:?}", desk.files().keys());
    }
}

#[test]
fn no_file_is_replaced_by_another_kind() {
    let desk = after_the_job().with("cell.toml", LATTICE).with("notes.txt", "1.5 2 3 4 5 6 7 8\n".repeat(5));
    desk.summary("cell.toml --steps 1 --save walls.boundary --save lines.csv");
    for (from, to) in [("walls.boundary", "walls.txt"), ("run.ckpt", "state"), ("traj.dump", "traj.data")] {
        std::fs::copy(desk.path(from), desk.path(to)).unwrap();
    }
    let before = desk.files();
    for (arguments, cause) in [
        ("small.toml --log run.ckpt", "run.ckpt: is the name of a checkpoint"),
        ("small.toml --log state", "state: is a checkpoint, which a log does not replace"),
        ("small.toml --log final.data", "is a LAMMPS data file, which a log"),
        ("small.toml --log lines.csv", "is a table of defect lines, which a log"),
        ("small.toml --save traj.data", "is a LAMMPS dump, which a LAMMPS data file"),
        ("cell.toml --save l.csv", "is a log, which a table of defect lines"),
        ("cell.toml --save walls.txt", "is a boundary file, which a lattice's state"),
        ("cell.toml --save a.ckpt --save-coarse 2 a.ckpt", "is named for two different files"),
    ] {
        desk.run(&format!("{arguments} --steps 1 --overwrite")).assert_fails(2, cause);
    }
    desk.call("sweep small.toml --backend cpu --key box.density --values 0.8 --save l.csv")
        .assert_fails(2, "is a log");
    assert!(desk.files() == before);
    // What is of no kind that we know is kept.
    desk.summary("cell.toml --steps 1 --save notes.txt");
    assert!(desk.bytes("#notes.txt.1#") == before["notes.txt"]);
}

#[test]
fn an_input_is_kept_when_it_is_replaced() {
    let desk = Desk::new()
        .with("job.toml", JOB)
        .with("cell.toml", LATTICE)
        .with("mine.data", crate::data_files::CLEAN);
    desk.summary("cell.toml --steps 2 --save a.ckpt");
    desk.summary("cell.toml --steps 2 --save b.ckpt --precision double");
    for (name, flags) in [
        ("job.toml", "--save"),
        ("mine.data", "--overwrite --save"),
        ("a.ckpt", "--save-coarse 2"),
        ("b.ckpt", "--precision single --save"),
    ] {
        let old = desk.bytes(name);
        desk.summary(&format!("{name} --steps 0 {flags} ./{name}"));
        assert!(desk.bytes(name) != old && desk.bytes(&format!("#{name}.1#")) == old, "{name}");
    }
}

#[test]
fn logs_whose_names_differ_after_a_point_have_their_own_curves() {
    let desk = Desk::new().with("s.toml", format!("{SMALL}[observe]\nrdf = true"));
    for log in ["T0.5", "T0.7", "T0.9.CSV"] {
        desk.summary(&format!("s.toml --steps 0 --log {log}"));
    }
    let names = ["T0.5", "T0.5.rdf.csv", "T0.7", "T0.7.rdf.csv", "T0.9.CSV", "T0.9.rdf.csv", "s.toml"];
    assert!(desk.files().keys().eq(names));
}

#[test]
fn a_sweep_keeps_the_table_of_an_earlier_one() {
    let desk = Desk::new().with("small.toml", SMALL);
    let sweep = |flags: &str| {
        desk.call(&format!("sweep small.toml --backend cpu --key box.density --wait 0 --steps 200 --save s.csv --json {flags}")).json();
        desk.read("s.csv")
    };
    let first = sweep("--values 0.8,0.7");
    assert!(sweep("--values 0.6,0.5") != first && desk.read("#s.csv.1#") == first);
    assert!(sweep("--values 0.8,0.7 --overwrite") == first && desk.files().len() == 3);
}

#[test]
fn the_library_keeps_another_runs_checkpoint_but_not_its_own() {
    let desk = Desk::new();
    let mut options = mesoscope::Options::default();
    options.backend = mesoscope::Backend::Cpu;
    for notices in [0, 1] {
        let mut run = mesoscope::Simulation::new(&mesoscope::Scene::parse(SMALL).unwrap(), &options).unwrap();
        for _ in 0..3 {
            run.advance(1).and_then(|()| run.save(desk.path("a.ckpt"))).unwrap();
        }
        assert_eq!((run.take_notices().len(), desk.files().len()), (notices, 1 + notices));
    }
}

#[test]
fn a_lost_standard_output_is_a_failure() {
    let desk = Desk::new().with("small.toml", SMALL);
    for arguments in ["run small.toml --backend cpu --steps 1 --json", "completions bash", "--help"] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        Outcome::of(desk.command(arguments).stdout(full)).assert_fails(1, "standard output: writing failed");
    }
}
