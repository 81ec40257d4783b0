//! The files that scripts write and read back.

use crate::{Desk, number};

const CRYSTAL: &str = "lattice fcc 0.8442\nregion box block 0 3 0 3 0 3\ncreate_box 1 box\ncreate_atoms 1 box
mass 1 1\npair_style lj/cut 2.0\npair_coeff * * 1 1\nvelocity all create 1 5\nfix 1 all nvt temp 1 2 0.1\n";
const LOOP: &str = "dump 1 all atom 4 all.dump\ndump 2 all xyz 8 at.*.xyz\nvariable e equal pe
fix 2 all ave/time 2 3 6 v_e file mean.txt\nvariable i loop 3\nlabel again\nrun 10\nprint \"$i $e\" append sums.txt
write_data last.data\nnext i\njump SELF again\n";

fn results(desk: &Desk) -> Vec<(String, String)> {
    let names = desk
        .files()
        .into_keys()
        .filter(|name| !["log", "ckpt", "#last"].iter().any(|part| name.contains(part)));
    names.map(|name| (name.clone(), desk.read(&name))).collect()
}

fn looping() -> Desk {
    Desk::new().with("in.loop", format!("{CRYSTAL}{LOOP}")).with("sums.txt", "earlier\n")
}

#[test]
fn a_script_resumes_in_the_middle_of_a_loop_and_leaves_the_same_files() {
    let whole = looping();
    let end = whole.summary("in.loop");
    assert!(whole.read("sums.txt").starts_with("earlier\n1 -") && whole.path("at.24.xyz").exists());
    for step in [10, 17] {
        let desk = looping();
        desk.summary(&format!("in.loop --steps {step} --save half.ckpt"));
        // The second time, the files have gone on past the checkpoint, as after a kill.
        for _ in 0..2 {
            let resumed = desk.summary(&format!("half.ckpt --steps {}", 30 - step));
            assert_eq!(resumed["potential_energy"], end["potential_energy"], "{step}");
            assert_eq!(results(&desk), results(&whole), "{step}");
        }
        assert!(!desk.path("#last.data.2#").exists());
        assert_eq!(desk.read("log.lammps").matches("Loop time").count(), 3);
    }
}

#[test]
fn earlier_files_are_kept_and_what_is_read_even_under_overwrite() {
    let desk = looping().with("all.dump", "mine").with("last.data", "mine too");
    desk.summary("in.loop");
    assert_eq!([desk.read("#all.dump.1#"), desk.read("#last.data.1#")], ["mine", "mine too"]);
    let (names, data) = (desk.files().len(), desk.read("last.data"));
    desk.summary("in.loop --overwrite");
    assert_eq!(desk.files().len(), names);
    let desk = desk.with("in.again", "read_data last.data nocoeff\nset atom 1 x 0.1\nwrite_data last.data\n");
    desk.summary("in.again --overwrite");
    assert_eq!(desk.read("#last.data.2#"), data);
}

#[test]
fn nothing_is_written_if_anything_could_not_be() {
    for (ending, message) in [
        ("write_data no/where.data", "no/where.data: cannot be written: its folder does not exist"),
        ("print hello file in.test", "in.test: is the script itself"),
        ("fix 3 all nonsense", "in.test:12: fix: the style `nonsense` is not supported"),
    ] {
        let desk =
            Desk::new().with("in.test", format!("{CRYSTAL}dump 1 all atom 1 a.dump\nrun 2\n{ending}\n"));
        desk.run("in.test").assert_fails(2, message);
        assert_eq!(desk.files().len(), 1);
    }
}

#[test]
fn a_run_goes_on_from_its_restart_files_and_from_checkpoints() {
    let again = "read_restart ${from}\nfix 1 all nvt temp 1 2 0.1\nrun 20 upto start 0 stop 20\n";
    let desk = Desk::new()
        .with("in.whole", format!("{CRYSTAL}restart 10 run.*.restart\nrun 20\n"))
        .with("in.again", again)
        .with("theirs.restart", b"LammpS RestartT\0\x01\0\0\0");
    let energy = |arguments: &str| {
        number(&desk.summary(&format!("{arguments} --precision double")), "potential_energy")
    };
    let whole = energy("in.whole");
    energy("in.whole --steps 7 --save run.ckpt --overwrite");
    for from in ["run.10.restart", "run.*.restart", "run.ckpt"] {
        assert!((energy(&format!("in.again --var from={from}")) / whole - 1.0).abs() < 1e-10, "{from}");
    }
    assert!((energy("run.20.restart --steps 0") / whole - 1.0).abs() < 1e-10);
    desk.run("in.again --var from=theirs.restart").assert_fails(2, "is a binary restart file of LAMMPS");
}

#[test]
fn a_script_that_fails_or_quits_leaves_what_it_has_said() {
    for (ending, status) in [("quit 3", 3), ("run $(ln(pe))", 2)] {
        let desk = Desk::new().with("in.test", format!("{CRYSTAL}run 0\nprint 'so far'\n{ending}\n"));
        let outcome = desk.run("in.test");
        assert!(outcome.status == Some(status) && outcome.output.contains("so far"), "{outcome:?}");
        assert!(desk.read("log.lammps").contains("\nso far\n"));
    }
}
