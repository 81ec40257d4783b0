//! Outputs on the way, and what Ctrl-C, a kill and a full disk leave of them.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::{Desk, Outcome, SMALL};

const OUTPUTS: &str = "--save-every 10 t.dump --save-every 20 t.gsd --save-every 25 a.ckpt --log run.csv";

fn names(desk: &Desk) -> Vec<String> {
    desk.files().into_keys().collect()
}

fn steps_of(dump: &str) -> Vec<u64> {
    dump.split("ITEM: TIMESTEP\n")
        .skip(1)
        .map(|frame| frame.lines().next().unwrap().parse().unwrap())
        .collect()
}

/// A run that is ended, if it has not ended, when a test fails.
struct Running(Option<Child>);

impl Running {
    fn start(mut command: Command) -> Self {
        Self(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    fn until(&mut self, holds: impl Fn() -> bool) {
        let started = Instant::now();
        while !holds() {
            assert!(
                self.0.as_mut().unwrap().try_wait().unwrap().is_none() && started.elapsed().as_secs() < 120
            );
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    fn signal(&self, name: &str) {
        let line = format!("kill -s {name} {}", self.0.as_ref().unwrap().id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    fn outcome(mut self) -> Outcome {
        let done = self.0.take().unwrap().wait_with_output().unwrap();
        let [output, errors] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: done.status.code(), output, errors }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// `mesoscope run` from a shell that has first done `setup`.
fn after(desk: &Desk, setup: &str, arguments: &str) -> Command {
    let inner = desk.command(&format!("run --backend cpu {arguments}"));
    let mut shell = Command::new("sh");
    shell.current_dir(desk.path("")).args(["-c", &format!("{setup}; exec \"$0\" \"$@\"")]);
    shell.arg(inner.get_program()).args(inner.get_args());
    shell
}

#[test]
fn trajectories_numbered_files_and_checkpoints_by_flag_and_by_key() {
    let keys = "[[run.save]]\nfile = 'log_{step}.xyz'\nratio = 10\n[[run.save]]\nfile = 't.dump'\nevery = 1\n[[run.save]]\nfile = 'end.dump'";
    let desk = Desk::new().with("scenes/small.toml", format!("{SMALL}{keys}")).with("t.dump", "old");
    desk.summary("scenes/small.toml --steps 25 --save-every 10 t.dump --save-every 2e1 s{step}.dump --save-every 20 a.ckpt");
    let logs = ["log_0.xyz", "log_1.xyz", "log_10.xyz", "log_25.xyz"];
    let expected = [
        &["#t.dump.1#", "a.ckpt", "end.dump"],
        &logs[..],
        &["s0.dump", "s20.dump", "s25.dump", "scenes", "t.dump"],
    ];
    assert_eq!(names(&desk), expected.concat());
    assert_eq!(steps_of(&desk.read("t.dump")), [0, 10, 20]);
    assert!(
        desk.read("t.dump").ends_with(&desk.read("s20.dump"))
            && desk.read("s25.dump") == desk.read("end.dump")
    );

    let plain = Desk::new().with("small.toml", SMALL).with("a.ckpt", desk.bytes("a.ckpt"));
    plain.summary("small.toml --steps 20 --save s20.dump");
    assert!(plain.read("s20.dump") == desk.read("s20.dump"));
    // The outputs go on by themselves, the flags still before the scene's.
    plain.summary("a.ckpt --steps 15");
    assert!(steps_of(&plain.read("t.dump")) == [30, 40] && steps_of(&plain.read("end.dump")) == [40]);
}

#[test]
fn a_lattice_is_saved_at_an_interval() {
    let desk = Desk::new().with("cell.toml", "[nematic]\nsize = [6, 5, 4]\nstart = 'random'");
    desk.summary(
        "cell.toml --steps 9 --save-every 4 q{step}.npy --save-every 4 q{step}.vti --save-every 4 last.txt",
    );
    desk.summary("cell.toml --steps 8 --save a.npy --save a.vti");
    desk.summary("cell.toml --steps 9 --save a.txt");
    for (one, other) in [("q8.npy", "a.npy"), ("q8.vti", "a.vti"), ("last.txt", "a.txt")] {
        assert!(desk.bytes(one) == desk.bytes(other), "{one}");
    }
    assert!(desk.bytes("q4.npy") != desk.bytes("q8.npy") && desk.path("q9.npy").exists());
}

#[test]
fn a_run_in_parts_leaves_the_files_of_one_run() {
    let scene = format!("{SMALL}[observe]\nrdf = true");
    let (whole, parts) = (Desk::new().with("s.toml", &scene), Desk::new().with("s.toml", &scene));
    whole.summary(&format!("s.toml --steps 90 {OUTPUTS}"));
    parts.summary(&format!("s.toml --steps 33 {OUTPUTS}"));
    // As if it had been killed well after its last checkpoint, in the middle of a frame and a row.
    parts.summary("a.ckpt --steps 27 --save-every 10 t.dump --save-every 20 t.gsd --log run.csv");
    for name in ["t.dump", "run.csv"] {
        let old = parts.bytes(name);
        std::fs::write(parts.path(name), &old[..old.len() - 30]).unwrap();
    }
    parts.summary(&format!("a.ckpt --steps 7 {OUTPUTS}"));
    parts.summary(&format!("a.ckpt --steps 50 {OUTPUTS}"));
    for name in ["t.dump", "run.csv", "run.rdf.csv", "a.ckpt"] {
        assert!(parts.bytes(name) == whole.bytes(name), "{name}");
    }
    for frame in 1..=5 {
        let read = |desk: &Desk| desk.summary(&format!("t.gsd --set particles.frame={frame} --steps 0"));
        assert_eq!(read(&parts), read(&whole));
    }
}

#[test]
fn bad_outputs_are_refused_before_the_run_and_touch_nothing() {
    let desk = Desk::new().with("small.toml", SMALL).with("folder.ckpt/x", "");
    desk.summary("small.toml --steps 0 --save t.dump");
    let old = desk.read("t.dump");
    for (flags, cause) in [
        ("--save-every 5 none/a.ckpt", "none/a.ckpt: cannot be written: its folder does not exist"),
        ("--save folder.ckpt", "folder.ckpt: is a folder"),
        ("--save a.ckpt.gz", "is not gzipped"),
        ("--save-every 5 a{step}.npy", "a0.npy: this scene can be saved as"),
        ("--save-every a.ckpt 5", "--save-every a.ckpt: expected a number of steps above 0"),
        ("--save-every 0 a.ckpt", "above 0"),
        ("--set run.save.1={file='a.ckpt',every=0}", "run.save.1.every: must be at least 1"),
        ("--log ./t.dump", "both as the log and as a file to save"),
    ] {
        desk.run(&format!("small.toml --steps 1e12 --save-every 1 t.dump {flags}")).assert_fails(2, cause);
    }
    desk.run("t.dump --save-every 1 ./t.dump").assert_fails(2, "is what the run starts from");
    assert!(desk.read("t.dump") == old && names(&desk) == ["folder.ckpt", "small.toml", "t.dump"]);
}

#[test]
fn a_signal_finishes_the_outputs_and_the_run_goes_on_from_them() {
    for signal in ["INT", "TERM"] {
        let desk = Desk::new().with("small.toml", SMALL);
        let flags =
            "--save end.dump --save-every 1e9 it's$a.ckpt --save-every 10 t.dump --log run.csv --json";
        let mut run =
            Running::start(after(&desk, "trap '' HUP", &format!("small.toml --steps 1e12 {flags}")));
        let has_rows =
            |rows| std::fs::read_to_string(desk.path("run.csv")).is_ok_and(|log| log.lines().count() > rows);
        run.until(|| has_rows(3));
        // As under nohup.
        run.signal("HUP");
        let rows = desk.read("run.csv").lines().count();
        run.until(|| has_rows(rows + 20));
        run.signal(signal);
        let outcome = run.outcome();
        let step = steps_of(&desk.read("end.dump"))[0];
        let last_words = format!("interrupted at step {step}; `mesoscope run ");
        let way_on =
            outcome.errors.split_once(&last_words).and_then(|(_, rest)| rest.strip_suffix("` goes on\n"));
        assert!(outcome.status == Some(130) && way_on.is_some(), "{outcome:?}");
        assert!(outcome.output.contains(&format!("\"steps\":{step},")));
        assert!(desk.read("run.csv").lines().last().unwrap().starts_with(&format!("{step},")));
        assert!(steps_of(&desk.read("t.dump")).into_iter().eq((0..=step).step_by(10)));
        Outcome::of(&mut after(&desk, &format!("set -- \"$@\" {}", way_on.unwrap()), "--steps 10 --json"))
            .json();
        let straight = Desk::new().with("small.toml", SMALL);
        straight.run(&format!("small.toml --steps {} {flags}", step + 10)).json();
        assert!(desk.files() == straight.files(), "{:?}", names(&desk));
    }
}

#[test]
fn two_runs_cannot_write_one_file() {
    let desk = Desk::new().with("small.toml", SMALL);
    let flags =
        ["--save-every 10 t.dump", "--log run.csv", "--save end.data", "--save-every 1e9 s{step}.xyz"];
    let mut run = Running::start(
        desk.command(&format!("run --backend cpu small.toml --steps 1e12 {}", flags.join(" "))),
    );
    run.until(|| desk.path("s0.xyz").exists());
    std::os::unix::fs::symlink("t.dump", desk.path("link.dump")).unwrap();
    for flag in flags.into_iter().chain(["--save link.dump"]) {
        desk.run(&format!("small.toml --steps 1 --overwrite {flag}"))
            .assert_fails(1, "another run is writing it");
    }
    // A run that was killed is in nobody's way.
    drop(run);
    desk.summary(&format!("small.toml --steps 0 --overwrite {}", flags.join(" ")));
    assert_eq!(names(&desk), ["end.data", "link.dump", "run.csv", "s0.xyz", "small.toml", "t.dump"]);
}

#[test]
fn a_kill_in_the_middle_of_a_write_leaves_the_previous_file_whole() {
    let desk = Desk::new().with("small.toml", SMALL);
    let is_writing = || names(&desk).iter().any(|name| name.ends_with(".part"));
    for attempt in 0.. {
        assert!(attempt < 200, "no kill came during a write");
        let _ = std::fs::remove_file(desk.path("a.ckpt"));
        let mut run =
            Running::start(desk.command("run --backend cpu small.toml --steps 1e12 --save-every 1 a.ckpt"));
        run.until(|| desk.path("a.ckpt").exists() && is_writing());
        drop(run);
        assert!(desk.summary("a.ckpt --steps 0")["resumed_at"].as_u64() > Some(0));
        if is_writing() {
            break;
        }
    }
    desk.summary("a.ckpt --steps 1 --save a.ckpt");
    assert_eq!(names(&desk), ["a.ckpt", "small.toml"]);
}

/// A limit on the size of files fails a write halfway, as a full disk does.
#[test]
fn a_full_disk_leaves_the_previous_files_whole() {
    let desk = Desk::new().with("small.toml", SMALL);
    let limited = |blocks: u32, arguments| {
        Outcome::of(&mut after(&desk, &format!("trap '' XFSZ; ulimit -f {blocks}"), arguments))
    };
    desk.summary("small.toml --steps 5 --save a.ckpt --save a.dump");
    let old = ["a.ckpt", "a.dump"].map(|name| desk.bytes(name));
    limited(8, "a.ckpt --steps 5 --save a.dump").assert_fails(1, "a.dump: writing failed: File too large");
    limited(8, "a.ckpt --steps 1e12 --save-every 5 a.ckpt").assert_fails(1, "a.ckpt: writing failed");
    assert!(["a.ckpt", "a.dump"].map(|name| desk.bytes(name)) == old);
    assert_eq!(names(&desk), ["a.ckpt", "a.dump", "small.toml"]);

    limited(400, "small.toml --steps 1e12 --save-every 5 t.dump --save b.ckpt")
        .assert_fails(1, "t.dump: writing failed");
    let frames = desk.read("t.dump");
    assert!(steps_of(&frames).len() > 1 && frames.lines().count() == steps_of(&frames).len() * (9 + 256));
    desk.summary("b.ckpt --steps 1");
}

#[test]
fn a_blow_up_spares_the_last_checkpoint() {
    let desk =
        Desk::new().with("s.toml", format!("{SMALL}[[event]]\nstep = 40\nset = {{ dynamics.dt = 0.06 }}"));
    desk.run("s.toml --save-every 30 a.ckpt").assert_fails(1, "blew up");
    let mended = desk.summary("a.ckpt --set event=[] --steps 50");
    assert!(mended["resumed_at"] == 30 && mended["steps"] == 80);
}
