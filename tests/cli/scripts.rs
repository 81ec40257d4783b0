//! LAMMPS input scripts. `tests/peers` runs more of them beside LAMMPS itself.

use crate::desk::{reference_files, rows};
use crate::{Desk, number};

const MELT: &str = "# A small melt
units lj
atom_style atomic
lattice fcc 0.8442
region box block 0 4 0 4 0 4
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
fix 1 all nve
run 10
";

fn reference(case: &str, folder: &str) -> Desk {
    let files = reference_files(case).into_iter();
    files.fold(Desk::new(), |desk, (name, text)| desk.with(&format!("{folder}/{name}"), text))
}

#[test]
fn the_reference_scripts_run_unchanged_and_end_as_in_lammps() {
    let cases = [
        "lj_liquid",
        "kob_andersen",
        "lj_2d",
        "odd_box",
        "morse_table",
        "fene_melt",
        "chains",
        "rigid_triatomic",
    ];
    for case in cases {
        let desk = reference(case, "case");
        let summary = desk.summary("case/in.lammps --precision double");
        let last = rows(&desk.read("case/thermo.txt")).pop().unwrap();
        assert_eq!(number(&summary, "steps"), last[0], "{case}");
        let tolerance = if case == "morse_table" { 1e-6 } else { 1e-9 } * number(&summary, "particles");
        for (name, expected) in [("potential_energy", last[1]), ("kinetic_energy", last[2])] {
            assert!((number(&summary, name) - expected).abs() < tolerance, "{case}: {name} in {summary}");
        }
    }
}

#[test]
fn runs_form_one_timeline_whose_length_the_flag_overrides() {
    let desk =
        Desk::new().with("in.test", format!("{MELT}timestep 0.001\nrun 20\nvelocity all scale 3\nrun 0\n"));
    for (flags, steps, time) in [("", 30.0, 0.07), (" --steps 4", 4.0, 0.02), (" --steps 50", 50.0, 0.09)] {
        let summary = desk.summary(&format!("in.test{flags}"));
        assert_eq!(number(&summary, "steps"), steps);
        assert!((number(&summary, "time") - time).abs() < 1e-12, "{summary}");
        assert_eq!((number(&summary, "temperature") - 3.0).abs() < 1e-5, steps == 30.0, "{summary}");
    }
}

#[test]
fn the_saved_scene_gives_the_same_bits_from_any_folder() {
    let stages = "fix 2 all langevin 1.0 2.0 0.5 77\nrun 6\nminimize 0 1e-2 20 200\nunfix 2\nunfix 1
        fix 1 all npt temp 1 1 0.5 iso 1 1 2\nfix 3 all momentum 5 linear 1 1 1\nvelocity all create 2 5\nrun 10\n";
    let desk =
        reference("morse_table", "a case").with("in.stages", format!("{MELT}{stages}")).with("out/keep", "");
    for (scene, saved) in [
        ("in.stages", "out/a.toml"),
        ("a case/in.lammps", "out/b.toml"),
        ("a case/in.lammps", "c.toml"),
        ("glass", "d.toml"),
    ] {
        let run = |scene: &str, flags: &[&str]| {
            let mut command = desk.command("run --backend cpu --json --save state.dump");
            command.arg(scene).args(flags).args(["--steps", "20"].iter().filter(|_| saved != "out/a.toml"));
            crate::Outcome::of(&mut command).json();
            desk.read("state.dump")
        };
        assert!(run(scene, &["--set", "dynamics.dt=0.004", "--save", saved]) == run(saved, &[]), "{saved}");
    }
    assert!(desk.read("c.toml").contains("file = \"a case/in.lammps\""), "{}", desk.read("c.toml"));
}

#[test]
fn keys_that_are_set_last_until_the_script_changes_them() {
    let later = "run 10\npair_modify shift yes\nrun 10\ntimestep 0.002\nrun 10\n";
    let script = MELT.replace("run 10\n", later);
    let edited = script.replace("1.0 1.0 2.5", "1.5 1.0 2.5\ntimestep 0.001");
    let desk = Desk::new().with("in.test", script).with("in.edited", edited);
    let set = desk.summary("in.test --set dynamics.dt=0.001 --set pair.coefficients.1.epsilon=1.5");
    let stated = desk.summary("in.edited");
    assert!((number(&set, "time") - 0.04).abs() < 1e-12, "{set}");
    assert_eq!(set["potential_energy"], stated["potential_energy"]);
    desk.run("in.test --set dynamics.temperature=2").assert_fails(2, "a script's fixes move its atoms");
}

#[test]
fn the_flags_of_lammps_work_with_and_without_the_word_run() {
    let script = format!("{MELT}label again\nprint \"T is $T\"\nnext T\njump SELF again\n");
    let desk = Desk::new().with("melt", script);
    for start in ["run -in", "-i"] {
        let outcome =
            desk.call(&format!("{start} melt -var T 1.5 -2 -log x.log -sf omp -pk omp 2 --backend cpu"));
        assert!(outcome.output.contains("T is 1.5\nT is -2\nTotal wall time"), "{outcome:?}");
        assert!(desk.read("x.log").contains("Loop time of") && !desk.path("log.lammps").exists());
    }
    assert_eq!(desk.run("-in melt -v T 1 -screen none").output, "");
    assert!(desk.read("log.lammps").contains("T is 1\n"));
    desk.run("-in melt -partition 2x1").assert_fails(2, "-partition is not supported");
}

#[test]
fn a_scene_takes_commands_and_its_dynamics_moves_the_atoms_until_a_fix_does() {
    let scene = "[particles]\ncells = [4, 4, 4]\n[run]\nsteps = 20\n";
    let push = "group some id 1:10\\nfix 2 some addforce 3 0 0";
    let desk = Desk::new()
        .with("plain.toml", scene)
        .with("start.toml", format!("{scene}[script]\ntext = \"{push}\""))
        .with("event.toml", format!("{scene}[[event]]\nstep = 5\naction = {{ lammps = \"{push}\" }}"))
        .with("own.toml", format!("{scene}[script]\ntext = 'fix 1 all nve'"));
    let warm = format!("{scene}[dynamics]\nintegrator = 'langevin'\n");
    let desk = desk
        .with("watched.toml", format!("{warm}[script]\ntext = 'dump 1 all xyz 5 a.xyz'"))
        .with("warm.toml", warm);
    let summary = |scene: &str| desk.summary(&format!("{scene} --precision double"));
    for (scene, steps) in [("start.toml", 20.0), ("event.toml", 15.0)] {
        let momentum = summary(scene)["momentum"][0].as_f64().unwrap();
        assert!((momentum - 30.0 * steps * 0.005).abs() < 1e-9, "{scene}: {momentum}");
    }
    for pair in [["plain.toml", "own.toml"], ["warm.toml", "watched.toml"]] {
        let [plain, own] = pair.map(|scene| number(&summary(scene), "potential_energy"));
        assert!((own / plain - 1.0).abs() < 1e-10, "{own} and {plain}");
    }
    assert_eq!(desk.read("a.xyz").lines().count(), 5 * 258);
}

#[test]
fn an_endless_loop_counts_steps() {
    let script = "variable i equal 0\nlabel again\nvariable i equal $(v_i+1)\njump SELF again\n";
    assert_eq!(number(&Desk::new().with("in.loop", script).summary("in.loop --steps 1"), "steps"), 1.0);
}

#[test]
fn the_drift_doctor_looks_at_the_last_run() {
    let stages = "minimize 0 0 3 30\ntimestep 0.018\nrun 50\n";
    let script = MELT.replace("lj/cut", "lj/smooth/linear").replace("run 10\n", stages);
    let summary = Desk::new().with("in.test", script).summary("in.test --diagnose");
    assert_eq!(summary["cause"], "time_step", "{summary}");
    assert_eq!(summary["diagnosis"]["steps"], 50, "{summary}");
}

#[test]
fn velocities_outlast_a_minimisation_and_a_checkpoint_within_it() {
    let desk =
        Desk::new().with("in.test", format!("{MELT}minimize 0 0 30 300\nrun 0\n")).with("in.melt", MELT);
    let before = number(&desk.summary("in.melt"), "kinetic_energy");
    let whole = desk.summary("in.test");
    assert!((number(&whole, "kinetic_energy") / before - 1.0).abs() < 1e-6, "{before} and {whole}");
    desk.summary("in.test --steps 25 --save half.ckpt");
    let resumed = desk.summary("half.ckpt --set run={}");
    ["steps", "kinetic_energy", "potential_energy"]
        .iter()
        .for_each(|name| assert_eq!(resumed[name], whole[name]));
}

#[test]
fn a_minimisation_takes_as_many_steps_in_batches_of_any_length() {
    let desk = Desk::new().with("in.test", format!("{MELT}thermo 2\nminimize 0 0 5 50\nrun 5\n"));
    let [whole, stepwise] =
        ["", " --save-every 1 a.ckpt"].map(|flags| desk.summary(&format!("in.test{flags}")));
    assert_eq!(
        [&whole["steps"], &whole["potential_energy"]],
        [&stepwise["steps"], &stepwise["potential_energy"]]
    );
}

#[test]
fn a_run_that_blows_up_says_so_in_its_log_and_in_a_scripts_words() {
    let desk = Desk::new().with("in.test", format!("{MELT}timestep 0.2\nrun 100\n"));
    desk.call("run in.test --backend cpu -screen none").assert_fails(1, "lower the `timestep`");
    assert!(desk.read("log.lammps").lines().last().unwrap().starts_with("ERROR: in.test:"));
}

#[test]
fn a_row_that_an_average_does_not_have_yet_is_zero() {
    let profile =
        "compute c all chunk/atom bin/1d z lower 0.1 units reduced\nfix p all ave/chunk 10 10 100 c vx";
    let desk = Desk::new().with("in.test", format!("{MELT}{profile}\nprint \"row $(f_p[7][3])\"\n"));
    assert!(desk.run("in.test").output.contains("row 0\n"));
}

#[test]
#[ignore = "needs a GPU"]
fn cuda_a_script_of_several_stages_ends_as_on_the_cpu() {
    let stages = "minimize 0 0 10 100\nrun 5\nvelocity all scale 2\nrun 5\nvelocity all create 1 7\nrun 5\n";
    let desk = Desk::new().with("in.test", format!("{MELT}{stages}"));
    let [cpu, cuda] = ["cpu", "cuda"].map(|backend| {
        desk.call(&format!("run in.test --backend {backend} --precision double --json")).json()
    });
    for name in ["steps", "potential_energy", "kinetic_energy"] {
        assert!((number(&cuda, name) / number(&cpu, name) - 1.0).abs() < 1e-9, "{cpu}\n{cuda}");
    }
}

#[test]
fn a_variable_from_the_command_line_outranks_the_scripts() {
    let desk = Desk::new()
        .with("in.test", format!("variable x index 4\n{}", MELT.replace("block 0 4", "block 0 $x")));
    assert_eq!(number(&desk.summary("in.test --steps 0"), "particles"), 256.0);
    assert_eq!(number(&desk.summary("in.test --steps 0 --var x=5"), "particles"), 320.0);
    desk.run("melt --var x=5").assert_fails(2, "--var is for LAMMPS scripts");
}

#[test]
fn the_way_a_script_was_saved_changes_nothing() {
    let outcome = |name: &str, text: &[u8]| {
        let desk = Desk::new().with(name, text);
        crate::Outcome::of(desk.command("run --backend cpu --json --save state.dump").arg(name)).json();
        desk.read("state.dump")
    };
    let clean = outcome("in.melt", MELT.as_bytes());
    for (name, text) in [
        ("Schmelze für Zoë/mon script.txt", format!("\u{feff}{}", MELT.replace('\n', "\r\n"))),
        ("tabs", MELT.replace(' ', "\t").replace('\n', " # it's a note\n\n")),
        ("a.lmp", MELT.replace("0.8442", "&  \n8.442D-1").replace("lj/cut", "\"lj/cut\"").trim_end().into()),
        ("a.in", format!("{MELT}# a comment goes on &\nrun 5\nquit\nanything")),
    ] {
        assert!(outcome(name, text.as_bytes()) == clean, "{name}");
    }
}

#[test]
fn what_cannot_run_is_an_error_with_its_line() {
    let doubling: String =
        (0..40).map(|at| format!("variable a{} equal v_a{at}+v_a{at}\n", at + 1)).collect();
    for (good, bad, message) in [
        ("atomic", "sphere", "3: atom_style: the style `sphere` is not supported"),
        ("fcc 0.8442", "hex 0.8442", "4: lattice: `hex` is no lattice of 3 dimensions"),
        ("0 4 0 4 0 4", "0 4e5 0 4e5 0 4", "7: create_atoms: 2.560e12 atoms are more than the limit"),
        ("create_box 1 box", "create_box 1 bx", "6: create_box: there is no region `bx`"),
        ("mass 1 1.0\n", "", "8: velocity: type 1 has no mass"),
        ("mass 1 1.0", "mass 2 1.0", "8: type 2 does not exist"),
        ("all create", "left create", "9: velocity: there is no group `left`"),
        (
            "lj/cut 2.5",
            "lj/cut/coul/long 2.5",
            "10: pair_style: the style `lj/cut/coul/long` is not supported",
        ),
        ("pair_coeff 1 1 1.0 1.0 2.5\n", "", "12: run: types 1 and 1 have no `pair_coeff`"),
        ("1.0 1.0 2.5", "1.0 -1.0", "11: pair_coeff: sigma: must be above 0"),
        ("1.0 1.0 2.5", "1.0 1.0 2.5 3", "11: expected `types epsilon sigma [cutoff]`"),
        (
            "pair_coeff",
            "pair_coef",
            "11: the command `pair_coef` is not supported; did you mean `pair_coeff`?",
        ),
        ("nve", "nve 3", "12: fix: `3` is not supported"),
        ("run 10", "unfix 2", "13: unfix: there is no fix `2`"),
        ("run 10", "run 10 start 2", "13: run: the run must lie between `start` and `stop`"),
        ("run 10", "run 10 every 5 'timestep 0'", "13:1: timestep: the time step must be above 0"),
        ("run 10", "run 9000000000000000000", "13: run: the number of steps is above the limit"),
        ("run 10", "read_restart in.bad", "13: read_restart: there is a box already"),
        ("run 10", "run", "13: run: the number of steps is missing"),
        ("run 10", "run 10\njump SELF", "2: units: there is a box already"),
        ("run 10", "run ${n}", "13: the variable `n` has no value; give it one with --var n=VALUE"),
        ("run 10", "run $(1/0)", "13: `1/0` has no finite value"),
        ("run 10", "run $(2*)", "13: the formula `2*` ends too soon"),
        ("run 10", "variable a equal v_a\nrun $a", "14: `v_a` is nested too deeply, or refers to itself"),
        (
            "run 10",
            &format!("variable a0 equal 1\n{doubling}run ${{a40}}"),
            "54: the variables refer to each other too often",
        ),
    ] {
        let desk = Desk::new().with("in.bad", MELT.replace(good, bad));
        desk.run("in.bad").assert_fails(2, &format!("in.bad:{message}"));
    }
}
