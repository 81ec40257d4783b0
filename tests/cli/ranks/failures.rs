//! Whatever goes wrong, all ranks end, one of them says why, and the last checkpoint stays whole.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::mpi_program;
use crate::{Desk, Outcome, SMALL, number};

const ENDLESS: &str =
    "relax = { method = 'model_a', max_force = 0 }\n[nematic]\nsize = [12, 12, 12]\nstart = 'random'\n";

#[track_caller]
fn assert_one_message(outcome: &Outcome, status: i32, words: &str) {
    outcome.assert_fails(status, words);
    assert_eq!(
        outcome.errors.lines().filter(|line| line.starts_with("error")).count(),
        1,
        "{}",
        outcome.errors
    );
}

fn failure(desk: &Desk, ranks: usize, arguments: &str) -> Outcome {
    Outcome::of(&mut desk.on_ranks(ranks, &format!("--backend cpu {arguments}")))
}

/// Three ranks, of which the last works in the folder `other` after the shell's `preparation`.
fn with_an_odd_rank(desk: &Desk, preparation: &str, arguments: &str) -> Outcome {
    let arguments = format!("run --backend cpu {arguments}");
    let mut launcher = desk.launcher();
    launcher.args(["-n", "2"]).arg(mpi_program()).args(arguments.split(' '));
    launcher.args([":", "-n", "1", "sh", "-c", &format!("{preparation}; exec \"$@\""), "sh"]);
    Outcome::of(launcher.arg(mpi_program()).args(arguments.split(' ')))
}

#[test]
#[ignore = "needs MPI"]
fn mpi_ranks_report_a_common_fault_once() {
    let desk = Desk::new().with("particles.toml", SMALL).with("scene.toml", ENDLESS);
    assert_one_message(&failure(&desk, 3, "particles.toml"), 2, "only a lattice can be split");
    assert_one_message(&failure(&desk, 3, "scene.toml --set nematic.sise=3"), 2, "did you mean `size`");
    assert_one_message(&failure(&desk, 3, "scene.toml --stpes 3"), 2, "--steps");
    assert_one_message(&failure(&desk, 7, "scene.toml"), 2, "start fewer ranks");
    assert_one_message(
        &failure(&desk, 2, "scene.toml --set nematic.size=[9000,9000,9000]"),
        1,
        "one of 2 blocks",
    );
    assert_one_message(&failure(&desk, 2, "scene.toml --save nowhere/a.ckpt"), 2, "cannot be written");
    let diverging = failure(&desk, 4, "scene.toml --set nematic.magnetic.field=[0,0,1e12] --save last.txt");
    assert_one_message(&diverging, 1, "diverged");
    assert!(!desk.path("last.txt").exists(), "a run that does not start saves nothing");
    let later = "scene.toml --set event=[{step=3,set={nematic.magnetic.field=[0,0,1e12]}}] --save last.txt";
    assert_one_message(&failure(&desk, 4, &format!("{later} --log run.csv")), 1, "diverged");
    assert_eq!(desk.read("last.txt").lines().count(), 12 * 12 * 12);
    let window = Outcome::of(desk.launcher().args(["-n", "2"]).arg(mpi_program()).arg("scene.toml"));
    assert_one_message(&window, 2, "only `mesoscope run`");
}

#[test]
#[ignore = "needs MPI"]
fn mpi_ranks_all_end_when_one_fails() {
    let scene = format!("{ENDLESS}[[event]]\nstep = 25\nset = {{ 'nematic.magnetic.file' = 'field.txt' }}");
    let desk =
        Desk::new().with("scene.toml", &scene).with("field.txt", "0 0 0 1 0 0").with("empty/.keep", "");
    assert_one_message(&with_an_odd_rank(&desk, "cd empty", "scene.toml"), 2, "rank 2: scene.toml");

    let desk = desk.with("other/scene.toml", &scene).with("other/field.txt", "0 0 0 1 0");
    let arguments = format!("scene.toml --save-every 10 {}", desk.path("run.ckpt").display());
    assert_one_message(&with_an_odd_rank(&desk, "cd other", &arguments), 2, "rank 2: scene.toml");
    assert_eq!(number(&desk.summary("run.ckpt --steps 0"), "steps"), 20.0);
}

#[test]
#[ignore = "needs MPI"]
fn mpi_ranks_keep_the_last_checkpoint_when_one_cannot_write() {
    let desk = Desk::new().with("scene.toml", ENDLESS);
    let (launcher, ranks) = running(&desk);
    // Like a full disk.
    assert!(Command::new("prlimit").args(["--fsize=1000", "--pid", &ranks[2]]).status().unwrap().success());
    assert_one_message(
        &Outcome::from(launcher.wait_with_output().unwrap()),
        1,
        "rank 2: run.ckpt: writing failed",
    );
    assert_eq!(number(&desk.summary("run.ckpt --steps 0"), "steps") % 5.0, 0.0);
    assert_eq!(glob::glob(&desk.path(".*.part").to_string_lossy()).unwrap().count(), 0);
}

/// Four ranks that have written a checkpoint and go on for ever, and the process id of each.
fn running(desk: &Desk) -> (Child, Vec<String>) {
    let mut launcher = desk.launcher();
    launcher
        .args(["-n", "4", "sh", "-c", "trap '' XFSZ; echo $$ > pid$PMI_RANK; exec \"$@\"", "sh"])
        .arg(mpi_program());
    launcher.args("run scene.toml --backend cpu --steps 1e12 --save-every 5 run.ckpt".split(' '));
    let child = launcher.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| desk.path("run.ckpt").exists());
    (child, (0..4).map(|rank| desk.read(&format!("pid{rank}")).trim().to_owned()).collect())
}

/// Only a hang meets the time limit, which is shorter than the launcher's.
#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed().as_secs() < 120, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn signal(name: &str, process: &str) {
    assert!(Command::new("sh").args(["-c", "kill -s $0 $1", name, process]).status().unwrap().success());
}

fn has_ended(process: &String) -> bool {
    std::fs::read_to_string(format!("/proc/{process}/stat")).map_or(true, |stat| stat.contains(") Z "))
}

#[test]
#[ignore = "needs MPI"]
fn mpi_ranks_do_not_hang_when_one_is_killed() {
    for victim in [0, 2] {
        let desk = Desk::new().with("scene.toml", ENDLESS);
        let (mut launcher, ranks) = running(&desk);
        signal("KILL", &ranks[victim]);
        wait_until(|| ranks.iter().all(has_ended) && launcher.try_wait().unwrap().is_some());
        assert!(!launcher.wait().unwrap().success());
        assert_eq!(number(&desk.summary("run.ckpt --steps 0"), "steps") % 5.0, 0.0);
    }
}

#[test]
#[ignore = "needs MPI"]
fn mpi_ranks_finish_their_outputs_when_one_is_asked_to_end() {
    let desk = Desk::new().with("scene.toml", ENDLESS);
    let (launcher, ranks) = running(&desk);
    signal("TERM", &ranks[1]);
    let (ended, summary) =
        (Outcome::from(launcher.wait_with_output().unwrap()), desk.summary("run.ckpt --steps 0"));
    assert_eq!(ended.status, Some(130), "{ended:?}");
    let message = format!("interrupted at step {};", summary["steps"]);
    assert_eq!(ended.errors.matches(&message).count(), 1, "{ended:?}");
}

#[test]
#[cfg(not(feature = "mpi"))]
#[ignore = "needs MPI"]
fn mpi_launch_of_a_build_without_it_is_refused() {
    let desk = Desk::new().with("scene.toml", ENDLESS);
    let plain = desk.command("run scene.toml --save state.txt");
    let outcome =
        Outcome::of(desk.launcher().args(["-n", "3"]).arg(plain.get_program()).args(plain.get_args()));
    assert_one_message(&outcome, 2, "this build has no MPI");
    assert!(!desk.path("state.txt").exists());
}
