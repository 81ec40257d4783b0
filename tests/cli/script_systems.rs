//! The box and the atoms of a script: what is newer than the LAMMPS of `script_rows.rs`, and what is refused.

use crate::Desk;

const BOX: &str =
    "atom_style full\nregion box prism 0 6 0 6 0 6 2 0 -1\ncreate_box 2 box bond/types 1\nmass * 1\n";
const RUN: &str = "run -in in.test -log none --backend cpu";

/// The rows of `Atoms`, after these commands: id, molecule, type, charge, position and image.
fn atoms(commands: &str) -> Vec<Vec<f64>> {
    let desk = Desk::new().with("in.test", format!("{BOX}{commands}\nwrite_data out.data\n"));
    let outcome = desk.call(RUN);
    assert_eq!(outcome.status, Some(0), "{}", outcome.errors);
    let text = desk.read("out.data");
    let section = text.split("Atoms # full\n\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    section.map(|line| line.split(' ').map(|word| word.parse().unwrap()).collect()).collect()
}

#[test]
fn no_two_random_atoms_overlap_in_any_image() {
    let nearest = |atoms: &[Vec<f64>]| {
        let images = (0..27).map(|at| [at % 3, at / 3 % 3, at / 9].map(|step| f64::from(step - 1)));
        let shifts = images.map(|[a, b, c]| glam::DVec3::new(6.0 * a + 2.0 * b, 6.0 * b - c, 6.0 * c));
        let place = |index: usize| glam::DVec3::from_slice(&atoms[index][4..]);
        let pairs = (0..atoms.len()).flat_map(|a| (0..a).map(move |b| place(a) - place(b)));
        pairs.flat_map(|way| shifts.clone().map(move |shift| (way + shift).length())).fold(f64::MAX, f64::min)
    };
    let spaced =
        atoms("create_atoms 1 random 30 1 NULL overlap 1.1\ncreate_atoms 2 random 50 2 NULL overlap 1.1");
    assert_eq!(spaced.len(), 80);
    assert!((1.1..1.15).contains(&nearest(&spaced)));
    // What does not fit is left out.
    let full = atoms("create_atoms 1 random 500 1 NULL overlap 2.5 maxtry 20");
    assert!((5..20).contains(&full.len()) && nearest(&full) >= 2.5);
}

#[test]
fn an_ellipsoid_holds_its_volume_of_sites() {
    let sites =
        atoms("lattice sc 125\nregion egg ellipsoid 4 3 3 2 1.5 1 units box\ncreate_atoms 1 region egg");
    assert!(
        (sites.len() as f64 / (125.0 * 4.0 * std::f64::consts::PI) - 1.0).abs() < 0.02,
        "{}",
        sites.len()
    );
}

#[test]
fn atoms_are_deleted_by_count_fraction_and_variable_and_named_by_label() {
    let start =
        "create_atoms 1 random 60 1 NULL\nlabelmap atom 1 C 2 H\nset atom 1*20 type H\ngroup light type H\n";
    let counts = |deletion: &str| {
        let atoms = atoms(&format!("{start}{deletion}"));
        [1.0, 2.0].map(|kind| atoms.iter().filter(|atom| atom[2] == kind).count())
    };
    assert_eq!(counts("delete_atoms random count 7 yes light NULL 5"), [40, 13]);
    assert_eq!(counts("delete_atoms random count 70 no light NULL 5"), [40, 0]);
    assert_eq!(counts("delete_atoms random fraction 0.25 yes light box 5"), [40, 15]);
    assert_eq!(counts("variable odd atom id%2\ndelete_atoms variable odd"), [20, 10]);
}

#[test]
fn images_are_reset_for_whole_molecules() {
    let atoms = atoms(
        "create_atoms 1 single 3 0.5 3\ncreate_atoms 1 single 4.5 5.2 3\ncreate_atoms 2 single 3 3 3
        create_atoms 2 single 3 4 4\ncreate_bonds single/bond 1 1 2\nset group all image 4 -3 1
        set atom 2 image 4 -4 1\ngroup some id 1:3\nreset_atoms image some",
    );
    let images: Vec<_> = atoms.iter().map(|atom| &atom[7..]).collect();
    assert_eq!(images, [[0.0, 1.0, 0.0], [0.0; 3], [0.0; 3], [4.0, -3.0, 1.0]]);
    assert!((atoms[1][4] - 4.5).abs() + (atoms[1][5] - 5.2).abs() < 1e-12);
}

#[test]
fn what_cannot_be_made_is_an_error_with_its_line() {
    let doubling: String = (0..40).map(|at| format!("region r{} union 2 r{at} r{at}\n", at + 1)).collect();
    let groups: String = (0..32).map(|at| format!("group g{at} empty\n")).collect();
    let chain = "create_atoms 1 random 9 1 NULL\ncreate_bonds single/bond 1 1 2";
    for (commands, message) in [
        ("boundary p p f", "5: boundary: there is a box already"),
        ("change_box all boundary p pf p", "5: change_box: the boundary `pf` must be p, or"),
        ("change_box all x final 3 1", "5: change_box: the box must be finite, and not flat"),
        ("change_box all ortho", "5: change_box: a tilted box cannot be `ortho`"),
        ("lattice sc 1e12\ncreate_atoms 1 box", "6: create_atoms: 2.160e14 atoms are more than the limit"),
        (
            "create_atoms 1 random 99999999999 1 NULL",
            "5: create_atoms: 1.000e11 atoms are more than the limit",
        ),
        (
            "region far sphere 50 0 0 1\ncreate_atoms 1 random 5 1 far",
            "6: create_atoms: the region leaves too little room",
        ),
        (
            &format!("{chain}\nreplicate 4000000000 4000000000 9"),
            "7: replicate: 1.296e21 atoms are more than",
        ),
        (
            &format!("{chain}\ndisplace_atoms all move 1e300 0 0"),
            "7: displace_atoms: atom 1 would be more than a billion",
        ),
        (&format!("{chain}\nvelocity all scale 2"), "7: velocity: the temperature is 0"),
        (
            &format!("{chain}\nvariable t atom 3\nset group all type v_t"),
            "8: set: a type must be from 1 to 2",
        ),
        (
            &format!("{chain}\ndelete_bonds all bond 1"),
            "7: delete_bonds: bonds need both `remove` and `special`",
        ),
        (
            &format!("{chain}\ngroup a id 1\nfix 1 a nve\ngroup a delete"),
            "9: group: a fix, a compute or a dump still uses",
        ),
        (
            &format!("{chain}\ngroup a id 1\ncompute m all msd\ndelete_atoms group a\nreset_atom_ids"),
            "10: reset_atom_ids: new ids are not supported while",
        ),
        (
            &format!("region r0 sphere 0 0 0 1\n{doubling}"),
            "15: region: a region can join at most 1024 others",
        ),
        (&groups, "36: group: there can be at most 32 groups"),
        ("molecule m short.mol", "short.mol:4: the header asks for 2 rows of `Coords`"),
        (
            "molecule m one.mol toff 2\ncreate_atoms 0 single 1 1 1 mol m 1",
            "6: create_atoms: there is no atom type 3",
        ),
        (
            &format!("{chain}\nwrite_data a.data\nread_data a.data add merge"),
            "8: read_data: there is an atom with id 1 already",
        ),
        (
            "clear\ndimension 2\nregion box block 0 5 0 5 -1 1\ncreate_box 1 box\nmass 1 1\ncreate_atoms 1 single 1 1 0\ncreate_atoms 1 single 2 2 0.5\nrun 0",
            "12: run: the atoms 1 and 2 differ in z",
        ),
    ] {
        let desk = Desk::new().with("in.test", format!("{BOX}{commands}\n"));
        let desk = desk.with("short.mol", "Cut\n2 atoms\n\nCoords\n\n1 0 0 0\n");
        desk.with("one.mol", "One\n1 atoms\nCoords\n1 0 0 0\nTypes\n1 1\n")
            .call(RUN)
            .assert_fails(2, message);
    }
}
