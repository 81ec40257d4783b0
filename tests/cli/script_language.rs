//! The language of scripts: the flow of control, variables, and the search for blockers.

use crate::desk::reference_files;
use crate::{Desk, Outcome};

const MELT: &str = "lattice fcc 0.8442
region box block 0 3 0 3 0 3
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 87287 loop geom
pair_style lj/cut 2.0
pair_coeff 1 1 1.0 1.0
fix 1 all nve
";

/// What a script of `tests/reference/scripts/language` prints to its file, and what LAMMPS has printed.
fn printed(name: &str) -> [String; 2] {
    let (result, mut desk, mut theirs) = (format!("{name}.txt"), Desk::new(), String::new());
    for (file, text) in reference_files("../scripts/language") {
        if file == result { theirs = text } else { desk = desk.with(&file, text) }
    }
    desk.summary(&format!("{name}.lmp --precision double"));
    [desk.read(&result), theirs.replace('\r', "")]
}

/// The lines of a script's blockers. It must have written nothing.
#[track_caller]
fn blocked_lines(desk: &Desk) -> Vec<usize> {
    let before = desk.files();
    let outcome = desk.run("in.test");
    outcome.assert_fails(2, "in.test:");
    assert!(desk.files() == before, "{:?}", desk.files().keys());
    let line = |text: &str| text.split_once("in.test:")?.1.split_once(':')?.0.parse().ok();
    outcome.errors.lines().filter_map(line).collect()
}

/// Those lines are blockers that end in `# !`, and no others.
#[track_caller]
fn assert_blocked_as_marked(commands: &str) {
    let script = format!("{MELT}{commands}");
    let marked = script.lines().zip(1..).filter(|(line, _)| line.ends_with("# !")).map(|(_, number)| number);
    assert_eq!(blocked_lines(&Desk::new().with("in.test", &script)), marked.collect::<Vec<_>>(), "{script}");
}

#[test]
fn control_flows_as_in_lammps() {
    let [ours, theirs] = printed("control");
    assert_eq!(ours, theirs);
}

#[test]
fn formulas_have_the_values_of_lammps() {
    let [ours, theirs] = printed("formulas");
    assert_eq!(ours.split_whitespace().count(), theirs.split_whitespace().count());
    for (one, other) in ours.split_whitespace().zip(theirs.split_whitespace()).filter(|(a, b)| a != b) {
        let [one, other] = [one, other].map(|word| word.parse::<f64>().unwrap());
        assert!((one / other - 1.0).abs() < 1e-9, "{one} for {other} in\n{ours}");
    }
}

#[test]
fn newer_functions_have_their_values() {
    let script = "variable v vector [3,1,2*2]\nvariable s vector rsort(v_v)+1\nvariable c getenv COLOUR
        print \"${s} $(ternary(v_v[2]>1,5,6)) $(sign(-2)) $c $(is_available(fix,nve)) $(is_file(no))\" file out";
    let desk = Desk::new().with("in.test", script);
    Outcome::of(desk.command("run in.test --backend cpu --json").env("COLOUR", "red")).json();
    assert_eq!(desk.read("out"), "[5,4,2] 6 -1 red 1 0\n");
}

#[test]
fn all_blockers_are_listed_at_once_and_nothing_that_follows_from_them() {
    assert_blocked_as_marked(
        "print started file early.txt
        compute odd all voronoi/atom # !
        compute sum all reduce sum c_odd[1]
        thermo_style custom step c_sum
        fix 2 nobody nve # !
        fix_modify 2 energy yes
        run 10
        timestep ${missing} # !
        run ${missing}
        shell ls # !
        kspace_style pppm 1e-4 # !
        fix 3 all nve extra # !
        unfix 3",
    );
}

#[test]
fn blockers_are_found_behind_runs_and_loops() {
    assert_blocked_as_marked(
        "run 10
        if \"$(temp) > 100\" then \"python hot\" # !
        variable i loop 1000000000
        label again
        if \"$i == 999999\" then \"shell late\" # !
        next i
        jump SELF again
        variable gpu index 0
        if ${gpu} then \"fix 2 all gpu\"
        fix 2 all rigid molecule # !
        quit
        never",
    );
    assert_blocked_as_marked(
        "variable odd equal hypot(3,4)
        run 10
        fix 2 all print 5 \"${odd}\" # !
        label again
        run 10
        if \"$(temp) < 0\" then \"jump SELF cold\"
        jump SELF again
        label cold
        variable p python cold # !",
    );
}

#[test]
fn what_depends_on_a_run_is_no_blocker() {
    let ending = "variable start equal x[53]\nvariable start equal ${start}\ndump 1 all atom 5 frame.*\nrun 5
        variable moved equal abs(x[53]-v_start)\nif \"${moved} > 0\" then \"variable fine equal 1/v_moved\"
        velocity all scale $(v_fine*v_moved)\nread_dump frame.5 5 x y z\nprint ${fine} file out";
    let desk = Desk::new().with("in.test", format!("{MELT}{ending}"));
    desk.summary("in.test");
    assert!(desk.read("out").trim().parse::<f64>().unwrap() > 1.0);
}

#[test]
fn mistakes_are_errors_with_their_line() {
    let doubling: String =
        (0..40).map(|at| format!("variable a{} equal v_a{at}+v_a{at}\n", at + 1)).collect();
    for (commands, message) in [
        ("pair_coef 1 1", "1: the command `pair_coef` is not supported; did you mean `pair_coeff`?"),
        ("shell touch a", "1: the command `shell` is not supported: a script may not run other programs"),
        ("print \"a", "1: print: a quote is not closed"),
        ("print ${n}", "1: the variable `n` has no value; give it one with --var n=VALUE"),
        ("print $(1/0)", "1: `1/0` has no finite value"),
        ("print $(2*)", "1: the formula `2*` ends too soon"),
        ("print $(1:%n)", "1: `%n` is no format of one number"),
        ("print $(x)", "1: `x` has a value for each atom"),
        ("print $(stride(5,1,0))", "1: `stride(5,1,0)` has arguments that make no sequence of steps"),
        ("variable a equal 1\nprint $(a)", "2: `a` is no keyword; a formula calls the variable `v_a`"),
        ("variable a equal 1 + 2", "1: variable: a formula with spaces must be in quotes"),
        ("variable a equal 1\nvariable a string b", "2: variable: `a` already has the style equal"),
        ("variable a equal 1\nnext a", "2: next: `a` has no list of values"),
        ("variable a equal v_a\nprint $a", "2: `v_a` is nested too deeply, or refers to itself"),
        ("variable a format a %g\nprint $a", "2: the variable `a` is nested too deeply"),
        (
            &format!("variable a0 equal 1\n{doubling}print ${{a40}}"),
            "42: the variables refer to each other too often",
        ),
        ("if \"n > 1\" then quit", "1: if: in `n > 1`, a string such as `n` can only be compared"),
        ("jump SELF nowhere", "1: jump: in.bad has no `label nowhere`"),
        ("include in.bad", "1: include: files include each other more than 16 deep"),
        ("include in.none", "1: include: in.none: cannot be read"),
    ] {
        let desk = Desk::new().with("in.bad", format!("{commands}\nunits lj\n"));
        desk.run("in.bad").assert_fails(2, &format!("in.bad:{message}"));
    }
    Desk::new().with("in.test", "units lj\nquit 7").run("in.test").assert_fails(7, "in.test:2: quit");
}

#[test]
fn included_files_may_be_saved_in_any_way() {
    let ending =
        "# Schön: 20 °C\nvariable t equal &\n2*0.7\nvelocity all scale $t # é\nrun 5\nwrite_data end.data\n";
    let result = |name: &str, bytes: Vec<u8>| {
        let desk = Desk::new().with("für Zoë/in.test", format!("{MELT}include \"{name}\"\n"));
        let desk = desk.with(&format!("für Zoë/{name}"), bytes);
        Outcome::of(desk.command("run --backend cpu --json").arg("für Zoë/in.test")).json();
        desk.read("end.data")
    };
    let clean = result("end.lmp", ending.into());
    let wide = format!("\u{feff}{ending}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [
        ("à la/fin.lmp", format!("\u{feff}{}", ending.replace('\n', "\r\n").replace(' ', "\t")).into()),
        ("latin.lmp", ending.chars().map(|letter| letter as u8).collect()),
        ("wide.lmp", wide),
        ("pasted.lmp", ending.replace(' ', "\u{a0}").replace('\n', "\r").trim_end().into()),
    ] {
        assert!(result(name, bytes) == clean, "{name}");
    }
}
