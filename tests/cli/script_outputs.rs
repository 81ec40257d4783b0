//! A script's computes against what is known without LAMMPS, and outputs that cannot be had.

use crate::{Desk, desk};

const FLUID: &str = include_str!("../reference/scripts/outputs/fluid.inc");

/// The numbers after `FOUND`.
fn found(script: &str) -> Vec<f64> {
    let output = Desk::new().with("in.test", script).run("-in in.test --precision double").output;
    desk::rows(output.lines().find_map(|line| line.strip_prefix("FOUND")).unwrap()).remove(0)
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let are_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(found.len() == expected.len() && are_near, "{found:?}\n{expected:?}");
}

/// The values of q₄, q₆ and ŵ₆ are Steinhardt, Nelson and Ronchetti's.
#[test]
fn perfect_crystals_have_their_known_order() {
    for (lattice, nearest, cutoff, expected) in [
        ("fcc", 12, 1.35, [0.19094, 0.57452, -0.013161, 12.0, 1.0]),
        ("hcp", 12, 1.35, [0.09722, 0.48476, -0.012442, 12.0, 2.0]),
        ("bcc", 14, 1.5, [0.03637, 0.51069, 0.013161, 14.0, 3.0]),
    ] {
        // One cell, so that all neighbours are images.
        let script = format!(
            "lattice {lattice} 1.0\nregion box block 0 1 0 1 0 1\ncreate_box 1 box\ncreate_atoms 1 box\nmass 1 1\n\
             pair_style lj/cut 2.0\npair_coeff 1 1 1 1\n\
             compute q all orientorder/atom degrees 2 4 6 nnn {nearest} wl/hat yes\n\
             compute z all coord/atom cutoff {cutoff}\ncompute cna all cna/atom {cutoff}\n\
             compute m all reduce ave c_q[1] c_q[2] c_q[4] c_z c_cna\nrun 0\n\
             print \"FOUND $(c_m[1]) $(c_m[2]) $(c_m[3]) $(c_m[4]) $(c_m[5])\"\n"
        );
        assert_near(&found(&script), &expected, 1e-5);
    }
}

#[test]
fn a_turned_triangular_crystal_has_the_phase_of_its_turn() {
    let script = "dimension 2\nboundary f f p\nlattice hex 1.0\nregion box block -9 9 -9 9 -0.5 0.5\n\
        create_box 1 box\nregion disc sphere 0 0 0 2.5 units box\ncreate_atoms 1 region disc\nmass 1 1\n\
        region core sphere 0 0 0 1.2 units box\ngroup core region core\n\
        displace_atoms all rotate 0 0 0 0 0 1 10\npair_style lj/cut 1.5\npair_coeff 1 1 1 1\n\
        compute psi core hexorder/atom\ncompute m core reduce ave c_psi[*]\nprint \"FOUND $(c_m[1]) $(c_m[2])\"\n";
    assert_near(&found(script), &[0.5, 0.75f64.sqrt()], 1e-12);
}

#[test]
fn the_shares_of_atoms_add_up_and_moments_follow_from_their_definitions() {
    let differences = [
        "c_sum[1]-c_thermo_pe",
        "c_sum[2]/vol+pxx",
        "c_sum[3]/vol+pxy",
        "c_momentum[2]-mass(odd)*vcm(odd,y)",
        "c_shape[1]+c_shape[2]+c_shape[3]-c_size^2",
        "c_shape[1]^2+c_shape[2]^2+c_shape[3]^2-c_size[1]^2-c_size[2]^2-c_size[3]^2-2*(c_size[4]^2+c_size[5]^2+c_size[6]^2)",
        "(c_shape[1]<c_shape[2])+(c_shape[2]<c_shape[3])",
        "c_gauss[3]+1-3*atoms*c_sum[5]/(5*c_sum[4]^2)",
    ];
    let script = format!(
        "{FLUID}compute pe all pe/atom\ncompute stress all stress/atom NULL\ncompute way all displace/atom\n\
         variable second atom c_way[4]^2\nvariable fourth atom c_way[4]^4\n\
         compute sum all reduce sum c_pe c_stress[1] c_stress[4] v_second v_fourth\n\
         compute momentum odd momentum\ncompute size odd gyration\ncompute shape odd gyration/shape size\n\
         compute gauss all msd/nongauss\nrun 20\nprint \"FOUND $({})\"\n",
        differences.join(") $(")
    );
    assert_near(&found(&script), &[0.0; 8], 1e-9);
}

#[test]
fn a_dcd_file_has_the_positions_of_each_frame() {
    let commands = "dump 1 few dcd 5 a.dcd\ndump_modify 1 unwrap yes\nrun 10\nprint \"FOUND $(z[98])\"\n";
    let desk = Desk::new().with("in.test", format!("{FLUID}{commands}"));
    let output = desk.run("-in in.test").output;
    let (bytes, mut records) = (desk.bytes("a.dcd"), Vec::new());
    let mut rest = &bytes[..];
    while let Some((length, after)) = rest.split_first_chunk() {
        let (record, after) = after.split_at(u32::from_le_bytes(*length) as usize);
        rest = after.strip_prefix(length).unwrap();
        records.push(record);
    }
    assert!(
        records.len() == 3 + 3 * 4 && records[0].starts_with(b"CORD") && records[2] == 6u32.to_le_bytes()
    );
    let last = f32::from_le_bytes(*records[14].last_chunk().unwrap());
    let printed = desk::rows(output.lines().find_map(|line| line.strip_prefix("FOUND")).unwrap());
    assert_near(&[last.into()], &printed[0], 1e-6);
}

#[test]
fn outputs_that_cannot_be_had_are_refused_with_their_line() {
    for (commands, words) in [
        ("thermo_style custom step c_none", "there is no compute `none`"),
        ("thermo_style custom c_thermo_temp[7]", "is no global number"),
        ("thermo_style custom c_thermo_temp[-1]", "is not supported"),
        ("thermo_modify temp thermo_pe", "is no temperature"),
        ("thermo_modify format float %n", "is no format"),
        ("compute 1 all reduce sum c_thermo_pe", "is no value for each atom"),
        ("compute 1 all rdf 2000000000", "more than"),
        ("compute 1 all chunk/atom bin/1d z lower 0", "must be above 0"),
        ("compute thermo_pe all pe", "already"),
        ("fix 1 all ave/time 3 2 10 c_thermo_pe", "a multiple of Nevery"),
        ("fix 1 all ave/time 5 3 10 c_thermo_pe", "must not exceed"),
        ("fix 1 all ave/histo 1 1 1 0 1 2000000000 c_thermo_pe", "more than"),
        ("fix 1 all ave/correlate 1 2000000000 5 c_thermo_pe ave running", "too many"),
        ("fix 1 all ave/chunk 1 1 1 thermo_pe vx", "is no chunk/atom"),
        ("dump 1 all custom 5 a.dump id radius", "`radius` is not supported"),
        ("dump 1 all movie 5 a.mpg type type", "`movie` is not supported"),
        ("dump 1 all image 5 a.jpg type type", "needs a `*`"),
        ("dump 1 all image 5 a.*.jpg type type size 9 99999", "at most 4096"),
        ("write_dump all image a.png type type modify acolor 1 red/bleu", "no colour `bleu`"),
        ("dump_modify 1 sort id", "there is no dump"),
        ("print $(pe)", "`run 0`"),
    ] {
        let desk = Desk::new().with("in.test", format!("{FLUID}{commands}\nrun 5\n"));
        let outcome = desk.call("run -in in.test --backend cpu");
        outcome.assert_fails(2, words);
        outcome.assert_fails(2, &format!("in.test:{}:", FLUID.lines().count() + 1));
        assert_eq!(desk.files().len(), 1, "{commands}");
    }
}
