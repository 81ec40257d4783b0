//! The same script in LAMMPS and here.

use std::path::Path;

use crate::{Desk, REPORT, assert_same_rows, assert_same_totals, number, totals};

/// Where Debian's lammps-examples puts them.
pub const EXAMPLES: &str = "/usr/share/lammps/examples";
/// By default, older versions of LAMMPS wait ten steps before they check their lists.
const CHECKED: &str = "neigh_modify every 1 delay 0 check yes\n";
const CRYSTAL: &str = "
lattice fcc 0.8442
region box block 0 4 0 4 0 4
create_box 3 box
create_atoms 1 box basis 2 2 basis 3 3
mass * 1.0
mass 2 2.5
velocity all create 1.44 87287 loop geom
";
const LJ: &str = "pair_style lj/cut 2.5\npair_coeff * * 1.0 1.0\n";
const NVE: &str = "fix 1 all nve\nrun 20\n";

/// Energies, pressure, and every id, type, position, velocity and force at the end.
#[track_caller]
fn assert_agree(desk: &Desk, script: &str, tolerance: f64) {
    let printed = desk.lammps(&format!("{CHECKED}{script}{REPORT}"));
    let ours = desk.summary("in.peer --precision double --save ours.dump");
    assert_same_totals(&ours, &printed, tolerance, script);
    assert_same_rows(&desk.dump("ours.dump"), &desk.dump("theirs.dump"), 100.0 * tolerance, script);
}

fn example(name: &str) -> String {
    std::fs::read_to_string(Path::new(EXAMPLES).join(name)).unwrap()
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_the_stock_melt_and_lj_scripts_follow_lammps() {
    for (name, steps) in [("melt/in.melt", 250.0), ("COUPLE/simple/in.lj", 10.0)] {
        let desk = Desk::new();
        let ours = desk.summary(&format!("{EXAMPLES}/{name} --precision double"));
        assert_eq!(number(&ours, "steps"), steps);
        // As they stand, these let LAMMPS miss a few pairs.
        let checked = example(name).replace("every 20", "every 1").replace("check no", "check yes");
        assert_same_totals(&ours, &desk.lammps(&(checked + REPORT)), 1e-8, name);
    }
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_the_stock_chain_script_starts_as_in_lammps_and_holds_its_temperature() {
    let desk = Desk::new().with("data.chain", example("COUPLE/multiple/data.chain"));
    let path = format!("{EXAMPLES}/COUPLE/multiple/in.chain");
    desk.run(&path).assert_fails(2, "the variable `t` has no value; give it one with --var t=VALUE");
    let script = example("COUPLE/multiple/in.chain").replace("$t", "1.5");
    let script = &script[..script.rfind("\nrun").unwrap()];
    let start = desk.summary(&format!("{path} --var t=1.5 --steps 0 --precision double"));
    assert_same_totals(&start, &desk.lammps(&format!("{script}{REPORT}")), 1e-10, "the start");
    // The noise is another, and 32,000 beads average it to about half a percent.
    let later = desk.summary(&format!("{path} --var t=1.5 --steps 150"));
    let theirs = totals(&desk.lammps(&format!("{script}\nrun 150{REPORT}")));
    let temperature = 2.0 * theirs[1] / (3.0 * theirs[3]);
    for (name, theirs) in
        [("potential_energy", theirs[0]), ("temperature", temperature), ("pressure", theirs[2])]
    {
        assert!((number(&later, name) / theirs - 1.0).abs() < 0.02, "{name} is {theirs} in LAMMPS: {later}");
    }
    assert!(number(&later, "temperature") > number(&start, "temperature") + 0.2);
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_lattices_regions_and_velocities_are_those_of_lammps() {
    let cube = "region box block -3 4 0 7 0.5 7.5 units box\ncreate_box 2 box\n";
    let cells = "region box block -2 2 0 4 0 4\ncreate_box 2 box\n";
    let flat = "region box block 0 8 0 6 -0.1 0.1\ncreate_box 2 box\n";
    for (start, velocity) in [
        (format!("lattice sc 0.3\n{cells}create_atoms 1 box"), "1.0 5"),
        (
            format!("lattice bcc 0.8 origin 0.25 0.5 0.1\n{cells}create_atoms 2 box"),
            "2.0 7 dist gaussian loop geom",
        ),
        (
            format!("lattice hcp 0.5\n{cells}create_atoms 1 box basis 3 2"),
            "1.0 9 mom no rot yes dist gaussian",
        ),
        (format!("lattice diamond 0.5\n{cells}create_atoms 1 box"), "0.5 2147483646 loop geom rot yes"),
        (
            format!(
                "lattice fcc 0.8 orient x 1 1 0 orient y -1 1 0 orient z 0 0 1\n{cells}create_atoms 1 box"
            ),
            "1.0 3",
        ),
        (format!("dimension 2\nlattice hex 0.9\n{flat}create_atoms 1 box"), "1.0 11 loop geom"),
        (format!("dimension 2\nlattice sq2 0.7\n{flat}create_atoms 1 box basis 2 2"), "1.0 11 rot yes"),
        (
            format!("dimension 2\nlattice sq 0.7 origin 0.5 0.5 0\n{flat}create_atoms 1 box"),
            "1.0 1 dist gaussian",
        ),
        (
            format!(
                "lattice fcc 0.9\n{cells}region ball sphere 0 2 2 1.3\nregion rod cylinder x 1 1 0.7 INF EDGE
                region both union 2 ball rod\nregion rest union 2 ball rod side out
                region half block INF 0.1 EDGE EDGE EDGE EDGE\nregion left intersect 2 rest half
                create_atoms 1 region both\ncreate_atoms 2 region left\ncreate_atoms 2 single 1.25 3.5 3.5"
            ),
            "1.0 4 loop geom",
        ),
        (
            format!(
                "{cube}region ball sphere 0 3 4 3.2\ncreate_atoms 1 random 5 12 NULL\ncreate_atoms 2 random 4 13 ball"
            ),
            "1.0 4",
        ),
    ] {
        let script = format!("{start}\nmass 1 1.0\nmass 2 3.0\nvelocity all create {velocity}\n{LJ}{NVE}");
        assert_agree(&Desk::new(), &script, 1e-10);
    }
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_pair_styles_and_mixing_rules_are_those_of_lammps() {
    let likes = "pair_coeff 1 1 1.0 1.0\npair_coeff 2 2 0.5 0.88 2.2\npair_coeff 3 3 1.5 1.05 2.8\n";
    let morse = "pair_coeff * * 1.0 4.0 1.15\npair_coeff 1 2*3 0.7 3.0 1.2 2.0\n";
    let expanded = "pair_coeff 1 1 1 0.8 0.2\npair_coeff 2 2 0.6 1.1 -0.15 2.6\npair_coeff 3 3 1.3 0.7 0.3\n";
    let mie = "pair_coeff 1 1 1 1 14 7\npair_coeff 2 2 0.7 0.95 10.5 5 2.2\npair_coeff 3 3 1.2 1.02 18 6\n";
    let gauss = "pair_coeff 1 1 -8 1\npair_coeff 2 2 0.5 2.5 2.0\npair_coeff 3 3 -2 0.7\n";
    for forces in [
        format!("pair_style lj/cut 2.5\n{likes}pair_modify tail yes"),
        format!("pair_style lj/cut 2.5\n{likes}pair_modify mix arithmetic shift yes"),
        format!("pair_style lj/cut 2.5\npair_modify mix sixthpower\n{likes}pair_coeff 1 3 1.1 0.9"),
        format!("pair_style lj/cut 2.5\n{likes}pair_modify shift yes\npair_style lj/cut 2.0"),
        format!("pair_style morse 2.0\npair_modify shift yes\npair_style lj/cut/opt 2.5\n{likes}"),
        format!("pair_style lj/smooth/linear 2.5\n{likes}"),
        format!("pair_style morse 2.6\n{morse}pair_modify shift yes"),
        format!("pair_style morse 2.6\n{morse}pair_modify tail yes"),
        format!("pair_style morse/smooth/linear 2.6\n{morse}"),
        "pair_style yukawa 2.0 2.5\npair_coeff 1 1 10\npair_coeff 2 2 20 2.0\npair_coeff 3 3 5\npair_modify shift yes".into(),
        "pair_style soft 1.5\npair_coeff 1 1 10\npair_coeff 2 2 20 2.0\npair_coeff 3 3 0\npair_modify mix sixthpower".into(),
        format!("pair_style lj/expand 2.2\n{expanded}pair_modify shift yes mix sixthpower"),
        format!("pair_style lj/expand 2.2\n{expanded}pair_modify tail yes"),
        format!("pair_style mie/cut 2.5\n{mie}pair_modify shift yes mix sixthpower"),
        format!("pair_style mie/cut 2.5\n{mie}pair_modify tail yes mix arithmetic"),
        "pair_style buck 2.5\npair_coeff * * 9e5 0.08 3.5\npair_coeff 1 2 0 1 0\npair_modify shift yes".into(),
        format!("pair_style gauss 2.5\n{gauss}pair_modify mix arithmetic tail yes"),
        format!("pair_style gauss 2.5\n{gauss}pair_modify mix sixthpower"),
        "pair_style zero 2.0\npair_coeff * *".into(),
    ] {
        let desk = Desk::new();
        assert_agree(&desk, &format!("{CRYSTAL}{forces}\n{NVE}"), 1e-10);
        // A saved data file means the same to LAMMPS, given the commands in its comments.
        let ours = desk.summary("in.peer --precision double --save ours.data");
        let data = desk.read("ours.data");
        let commands: Vec<_> = data.lines().filter_map(|line| line.strip_prefix("# ")).collect();
        let again = desk.lammps(&format!("{}\nread_data ours.data{REPORT}", commands.join("\n")));
        assert_same_totals(&ours, &again, 1e-10, &forces);
    }
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_several_runs_and_variables_do_what_they_do_in_lammps() {
    let script = format!(
        "variable n index 10 20\nvariable n index 99\nvariable style string lj/cut
        variable rc equal \"2 + 1/3\"\nvariable twice equal 2*v_late\nvariable late equal -2^2+2^3^2/32-7%4
        {CRYSTAL}pair_style ${{style}} ${{rc}}\npair_coeff * * 1.0 1.0\npair_coeff 1 2 1.5 0.9 2.0
        fix move all nve\nrun $n\ntimestep $(dt*sqrt(atoms/vol)*log(100)/ln(PI):%.4f)
        velocity all scale $(v_twice/3)\nrun $(step+round(4.5)) upto
        pair_style lj/cut $(lx/2.5)\npair_coeff 1 2 1.5 0.9 2.0\nmass 3 $(1+(2>1)+(1>2||!1))\nrun &
            $(floor(xhi))
        velocity all set 0.1 0.2 0.3 sum yes\nrun 5\nvelocity all zero linear\nrun 5
        unfix move\nfix other all nve\nvelocity all create 0.7 99 dist gaussian\nrun 5
        pair_style morse 2.5\npair_coeff * * 1.0 4.0 1.15\nvelocity all set 1 0 0 units box\nrun 5"
    );
    assert_agree(&Desk::new(), &script, 1e-10);
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_bonded_styles_and_special_bonds_are_those_of_lammps() {
    let desk = Desk::new().with_reference("chains");
    let bonds = "bond_style harmonic\nbond_coeff * 100 1.0\n";
    for forces in [
        format!(
            "{bonds}special_bonds amber\ndihedral_style harmonic\ndihedral_coeff * 1.5 -1 2\ndihedral_coeff 2 1 1 3"
        ),
        format!(
            "{bonds}special_bonds lj 0 1 1\nspecial_bonds coul 1 1 1\nangle_style harmonic\nangle_coeff * 5 100"
        ),
        "special_bonds lj/coul 0.1 0.5 1\nbond_style fene\nbond_coeff * 30 1.5 1.0 0.9".into(),
        format!("{bonds}angle_style cosine\nangle_coeff * 3\nangle_coeff 2 0.5"),
        "special_bonds dreiding".into(),
    ] {
        assert_agree(
            &desk,
            &format!(
                "atom_style molecular\nread_data system.data nocoeff\n{LJ}{forces}\ntimestep 0.002\n{NVE}"
            ),
            1e-10,
        );
    }
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_shake_holds_what_it_holds_in_lammps() {
    let desk = Desk::new().with_reference("rigid_triatomic");
    for held in ["b 1", "t 1 a 1"] {
        desk.lammps(&format!(
            "{CHECKED}atom_style angle\nread_data system.data\n{LJ}bond_style harmonic\nbond_coeff 1 500 1.0
            angle_style harmonic\nangle_coeff 1 200 75\nfix 2 all shake 1e-12 500 0 {held}\n{NVE}{REPORT}"
        ));
        desk.summary("in.peer --precision double --save ours.dump");
        // SHAKE leaves velocities along the constraints, which RATTLE removes.
        let places: Vec<_> = desk.dump("ours.dump").into_iter().map(|row| row[..5].to_vec()).collect();
        assert_same_rows(&places, &desk.dump("theirs.dump"), 1e-8, held);
    }
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_a_minimisation_finds_the_same_minimum_and_keeps_the_velocities() {
    // With unequal masses, the two methods would leave the crystal in slightly different places.
    let forces = "pair_style lj/smooth/linear 2.5\npair_coeff * * 1.0 1.0\n";
    let script = format!(
        "{}{forces}{NVE}minimize 0 1e-9 3000 30000\nrun 10",
        CRYSTAL.replace("0.8442", "1.0").replace("mass 2 2.5", "")
    );
    assert_agree(&Desk::new(), &script, 1e-7);
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_npt_reaches_the_density_that_it_reaches_in_lammps() {
    let script = format!(
        "{CHECKED}{CRYSTAL}{LJ}pair_modify tail yes\nfix 1 all nvt temp 2.0 1.3 0.2\nrun 1000\nunfix 1
        fix 1 all npt temp 1.3 1.3 0.2 iso 1.0 1.0 1.0\nrun 1000
        variable density equal atoms/vol\nfix mean all ave/time 10 300 5000 v_density\nrun 3000
        print \"TOTALS $(f_mean)\""
    );
    let desk = Desk::new();
    let theirs = totals(&desk.lammps(&script))[0];
    desk.summary("in.peer --log run.csv");
    let mut log = csv::Reader::from_path(desk.path("run.csv")).unwrap();
    let column = log.headers().unwrap().iter().position(|name| name == "density").unwrap();
    let densities: Vec<f64> =
        log.records().skip(201).map(|row| row.unwrap()[column].parse().unwrap()).collect();
    let ours = densities.iter().sum::<f64>() / densities.len() as f64;
    // Each mean is of 15 τ, and uncertain by about 0.005. The start is 0.15 away.
    assert!((ours - theirs).abs() < 0.02 && theirs < 0.75, "{ours} here, and {theirs} in LAMMPS");
}

#[test]
#[ignore = "needs LAMMPS"]
fn peer_the_reference_scripts_state_what_lammps_ends_with() {
    let read = |name: &str| std::fs::read_to_string(Path::new("tests/reference/scripts").join(name)).unwrap();
    let desk =
        ["groups.data", "loose.table"].iter().fold(Desk::new(), |desk, name| desk.with(name, read(name)));
    for path in glob::glob("tests/reference/scripts/in.*").unwrap().flatten() {
        let script = std::fs::read_to_string(&path).unwrap();
        let stated = script.lines().skip(1).map_while(|line| line.strip_prefix("# ")?.split_once(' '));
        for ((name, stated), found) in stated.zip(totals(&desk.lammps(&format!("{script}{REPORT}")))) {
            assert!(
                (stated.parse::<f64>().unwrap() / found - 1.0).abs() < 1e-8,
                "{path:?}: {name} is {found}"
            );
        }
    }
}
