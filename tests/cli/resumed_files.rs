//! A resumed run goes on in its own trajectories and logs, and in no others.

use crate::desk::JOB;
use crate::{Desk, SMALL};

const TRAJECTORIES: [&str; 4] = ["t.dump", "t.dump.gz", "t.xyz", "t.gsd"];

fn flags() -> String {
    TRAJECTORIES.map(|name| format!("--save-every 10 {name} ")).concat()
        + "--log l.csv --save-every 20 at_{step}.ckpt"
}

fn after_a_run(keys: &str) -> Desk {
    let desk = Desk::new().with("s.toml", format!("{SMALL}{keys}\n[observe]\nrdf = true"));
    desk.summary(&format!("s.toml --steps 60 {} --save end.data", flags()));
    desk
}

#[test]
fn the_same_bits_are_written_again_without_a_backup() {
    let desk = after_a_run("");
    let before = desk.files();
    let outcome = desk.run("at_20.ckpt --json");
    assert!(
        outcome.json()["steps"] == 60 && outcome.errors.contains("going on with --log l.csv --save end.data")
    );
    assert!(desk.files() == before, "{:?}", desk.files().keys());
}

#[test]
fn what_a_resumed_run_cuts_off_is_kept() {
    for (change, last) in [("--set dynamics.dt=0.004", 60), ("--steps 20", 40)] {
        let desk = after_a_run("");
        let before = desk.files();
        desk.summary(&format!("at_20.ckpt {change}"));
        for name in TRAJECTORIES.into_iter().chain(["l.csv", "l.rdf.csv", "at_40.ckpt", "end.data"]) {
            assert!(desk.bytes(&format!("#{name}.1#")) == before[name], "{change}: {name}");
        }
        for name in TRAJECTORIES {
            let played = desk.summary(&format!("{name} --set particles.play=true"));
            assert!(
                played["frames"] == (last / 10 + 1) as f64 && played["frame_step"] == last as f64,
                "{change}: {name}"
            );
        }
        assert_eq!(desk.read("l.csv").lines().count(), last / 10 + 2);
    }
}

#[test]
fn another_runs_files_are_refused() {
    let (desk, other) = (after_a_run(""), after_a_run("seed = 2"));
    for name in TRAJECTORIES.into_iter().chain(["l.csv", "l.rdf.csv"]) {
        let own = desk.bytes(name);
        std::fs::write(desk.path(name), other.bytes(name)).unwrap();
        let before = desk.files();
        desk.run("at_40.ckpt --overwrite")
            .assert_fails(2, &format!("{name}: it is not what the run had written"));
        assert!(desk.files() == before, "{name}");
        std::fs::write(desk.path(name), own).unwrap();
    }
}

#[test]
fn a_damaged_file_is_refused_with_the_cause() {
    let desk = after_a_run("");
    let without_line = |name: &str, lost: usize| {
        let text = desk.read(name);
        text.split_inclusive('\n').enumerate().filter(|(at, _)| *at != lost).map(|(_, line)| line).collect()
    };
    for (name, text, cause) in [
        ("t.dump", without_line("t.dump", 300), "t.dump:530: the frame before this line has 255 particles"),
        ("t.xyz", "my notes".to_owned(), "t.xyz:1:"),
        ("l.csv", without_line("l.csv", 0), "l.csv: no line of it begins with `step,`"),
        ("l.csv", without_line("l.csv", 2), "l.csv: it is not what the run had written"),
        (
            "l.csv",
            desk.read("l.csv").replace("\n10,", "\nten,"),
            "l.csv:3: this row does not begin with a step",
        ),
    ] {
        let own = desk.bytes(name);
        std::fs::write(desk.path(name), text).unwrap();
        let before = desk.files();
        desk.run("at_40.ckpt").assert_fails(2, cause);
        assert!(desk.files() == before, "{cause}");
        std::fs::write(desk.path(name), own).unwrap();
    }
}

#[test]
fn a_log_with_a_title_goes_on_under_another_name() {
    let (whole, parts) = (Desk::new().with("s.toml", SMALL), Desk::new().with("s.toml", SMALL));
    // The column that this adds has the file written anew.
    let event = "--set event=[{step=30,set={observe.msd=true}}]";
    whole.summary(&format!("s.toml {event} --steps 40 --log l.csv"));
    parts.summary(&format!("s.toml {event} --steps 25 --log l.csv --save a.ckpt"));
    let title = "# my first run\r\nArgon, cold\r\n\r\n";
    std::fs::write(parts.path("mine.csv"), title.to_owned() + &parts.read("l.csv").replace('\n', "\r\n"))
        .unwrap();
    parts.summary("a.ckpt --steps 15 --log mine.csv");
    assert_eq!(parts.read("mine.csv"), title.to_owned() + &whole.read("l.csv"));
    assert_eq!(parts.files().len(), 4);
}

#[test]
fn a_side_run_leaves_its_checkpoint_for_the_next() {
    let desk = Desk::new().with("s.toml", SMALL);
    desk.summary("s.toml --steps 20 --save-every 10 a.ckpt --log l.csv");
    let before = desk.files();
    let outcome = desk.run("a.ckpt --steps 10 --set pair.cutoff=2");
    assert!(
        outcome.errors.contains("does not go on with --log l.csv --save-every 10 a.ckpt")
            && desk.files() == before
    );
    // Its log of last time has nothing to go on from.
    (0..2).for_each(|_| drop(desk.summary("a.ckpt --steps 10 --set pair.cutoff=2 --log side.csv")));
    assert!(desk.bytes("#side.csv.1#") == desk.bytes("side.csv") && desk.bytes("a.ckpt") == before["a.ckpt"]);
    desk.summary("a.ckpt --steps 10 --save b.ckpt");
    // A longer run is the same run.
    desk.summary("a.ckpt --steps 10");
    assert!(desk.summary("a.ckpt")["resumed_at"] == 30 && desk.read("l.csv").lines().count() == 5);
    assert!(desk.bytes("#a.ckpt.1#") == before["a.ckpt"] && desk.files().len() == 7);
}

#[test]
fn a_longer_run_keeps_the_results_of_the_shorter() {
    let desk = Desk::new().with("job.toml", JOB);
    desk.summary("job.toml --save mine.xyz");
    let before = desk.files();
    desk.summary("run.ckpt --steps 10");
    assert!(
        desk.bytes("#final.data.1#") == before["final.data"] && desk.bytes("mine.xyz") == before["mine.xyz"]
    );
    assert!(
        desk.bytes("traj.dump").starts_with(&before["traj.dump"]) && desk.files().len() == before.len() + 3
    );
}

#[test]
fn a_run_says_which_files_it_does_not_find_and_which_a_side_run_takes_along() {
    let desk = Desk::new().with("job.toml", JOB);
    desk.summary("job.toml --log l.csv");
    let elsewhere = Desk::new().with("a.ckpt", desk.bytes("at_80.ckpt"));
    assert!(
        elsewhere.run("a.ckpt").errors.contains("not found, and so begun anew at step 80: l.csv traj.dump\n")
    );
    let before = desk.files();
    desk.summary("run.ckpt --steps 10 --set pair.cutoff=2 --set run.save=[]");
    assert!(desk.files() == before);
    assert!(
        desk.run("run.ckpt --steps 10 --set pair.cutoff=2")
            .errors
            .contains("own files go on with this run: traj.dump")
    );
}

#[test]
fn a_run_of_the_usual_length_goes_on_to_its_end() {
    let desk = Desk::new().with("s.toml", "[particles]\ncells = [3, 3, 3]\n[pair]\ncutoff = 1.5");
    desk.summary("s.toml --save-every 900 at_{step}.ckpt");
    assert_eq!(desk.summary("at_900.ckpt")["steps"], 1000);
}

/// The first release stored nothing about the outputs.
#[test]
fn a_checkpoint_without_marks_goes_on_in_files_that_fit_it() {
    let (desk, other) = (after_a_run(""), after_a_run("seed = 2"));
    let mut parts = crate::checkpoints::Parts::read(&desk.path("at_20.ckpt"));
    parts.header["run"].as_object_mut().unwrap().remove("outputs").unwrap();
    let (desk, other) = (desk.with("old.ckpt", parts.bytes()), other.with("old.ckpt", parts.bytes()));
    let before = desk.files();
    assert!(desk.run("old.ckpt").errors.contains("does not remember --log and --save; give them again"));
    desk.summary(&format!("old.ckpt {}", flags()));
    for name in ["t.dump", "t.xyz", "t.gsd", "l.csv", "l.rdf.csv"] {
        assert!(desk.bytes(name) == before[name] && !desk.path(&format!("#{name}.1#")).exists(), "{name}");
    }
    assert_eq!(desk.summary("t.dump.gz --set particles.play=true")["frames"], 7.0);
    for flag in
        TRAJECTORIES.map(|name| format!("--save-every 10 {name}")).into_iter().chain(["--log l.csv".into()])
    {
        other.run(&format!("old.ckpt {flag}")).assert_fails(2, "it is not what the run had written");
    }
}
