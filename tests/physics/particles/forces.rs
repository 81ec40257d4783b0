//! Every force against the finite difference of its energy, over a range of distances and angles.

use std::f64::consts::PI;
use std::fmt::Write as _;

use glam::{DQuat, DVec3};

use super::{Data, atoms, shaken_lattice, uniform};
use crate::support::{Target, assert_near, reading, set};

on_every_target!(
    closed_form_pairs,
    overlaid_pairs_add_up,
    tabulated_pairs,
    unlike_types_mix,
    impossible_constants_are_refused,
    each_pair_of_many_types_has_its_own_law,
    bonds,
    angles,
    dihedrals,
    series,
    relatives_are_scaled,
    excluded_pairs_feel_nothing,
    a_short_box_is_like_many_of_it,
    the_force_is_the_gradient_of_the_reported_energy,
    the_pressure_is_the_slope_of_the_energy_with_volume,
    tail_corrections_match_their_integrals
);

const SAMPLES: usize = 64;
const NO_PAIRS: &str = "[pair]\ncoefficients = [{ epsilon = 0 }]\n";

/// Sets `SAMPLES` molecules, of the `shape` for each share from 0 to 1, far apart and turned at random.
/// Their total energy must be the sum of `energy`, and each force component its finite difference.
fn check(
    target: Target,
    keys: &str,
    groups: &[&[usize]],
    shape: impl Fn(f64) -> Vec<DVec3>,
    energy: impl Fn(&[DVec3]) -> f64,
) {
    let (mut data, mut random) = (Data::new(40.0, []), uniform(1));
    for index in 0..SAMPLES {
        // The first of each row straddles the periodic edge.
        let centre = 10.0 * DVec3::from_array([index % 4, index / 4 % 4, index / 16].map(|at| at as f64));
        let turn = DQuat::from_array([(); 4].map(|()| random() - 0.5)).normalize();
        let first = data.positions.len();
        data.groups.extend(groups.iter().map(|group| group.iter().map(|member| first + member).collect()));
        let members = shape(index as f64 / (SAMPLES - 1) as f64);
        data.positions.extend(members.iter().map(|member| centre + turn * *member));
    }
    let mut simulation = data.start(target, keys);
    let size = data.positions.len() / SAMPLES;
    let (mut total, mut scale) = (0.0, 0.0);
    for (molecule, found) in data.positions.chunks(size).zip(atoms(&mut simulation).chunks(size)) {
        (total, scale) = (total + energy(molecule), scale + 1.0 + energy(molecule).abs());
        for (member, atom) in found.iter().enumerate() {
            let slope = |axis: DVec3| {
                let moved = |by: f64| {
                    let mut moved: Vec<DVec3> = molecule.iter().map(|at| *at - molecule[0]).collect();
                    moved[member] += by * axis;
                    energy(&moved)
                };
                derivative(moved, 1e-5)
            };
            let expected = -DVec3::from_array(DVec3::AXES.map(slope));
            let tolerance = target.pick(1e-4, 2e-8) * (1.0 + expected.length());
            assert_near(
                atom.force.distance(expected),
                0.0,
                tolerance,
                format_args!("{keys}: force on {}", atom.id),
            );
        }
    }
    assert_near(reading(&mut simulation, "potential_energy"), total, target.pick(3e-6, 1e-9) * scale, keys);
}

/// The slope at 0, to fourth order in `step`.
fn derivative(mut function: impl FnMut(f64) -> f64, step: f64) -> f64 {
    (8.0 * (function(step) - function(-step)) - function(2.0 * step) + function(-2.0 * step)) / (12.0 * step)
}

fn check_dimers(
    target: Target,
    keys: &str,
    groups: &[&[usize]],
    range: [f64; 2],
    energy: impl Fn(f64) -> f64,
) {
    let shape = |share: f64| vec![DVec3::ZERO, DVec3::X * (range[0] + share * (range[1] - range[0]))];
    check(target, keys, groups, shape, |at| energy(at[0].distance(at[1])));
}

/// A pair law with the cutoff 2.5, under each shift, from within the core to beyond the cutoff.
fn check_law(target: Target, keys: &str, law: impl Fn(f64) -> f64) {
    let (value, slope) = (law(2.5), derivative(|by| law(2.5 + by), 1e-3));
    for (shift, value, slope) in [("none", 0.0, 0.0), ("energy", value, 0.0), ("force", value, slope)] {
        let shifted = |r: f64| if r < 2.5 { law(r) - value - (r - 2.5) * slope } else { 0.0 };
        check_dimers(
            target,
            &format!("[pair]\ncutoff = 2.5\nshift = '{shift}'\n{keys}"),
            &[],
            [0.85, 2.7],
            shifted,
        );
    }
}

fn lennard_jones(epsilon: f64, sigma: f64, r: f64) -> f64 {
    4.0 * epsilon * ((sigma / r).powi(12) - (sigma / r).powi(6))
}

fn wca(epsilon: f64, sigma: f64, r: f64) -> f64 {
    if r < 2f64.powf(1.0 / 6.0) * sigma { lennard_jones(epsilon, sigma, r) + epsilon } else { 0.0 }
}

fn closed_form_pairs(target: Target) {
    let constants = "coefficients = [{ epsilon = 1.3, sigma = 0.9, alpha = 3.5, r0 = 1.2, kappa = 1.7 }]";
    let style = |name: &str| format!("style = '{name}'\n{constants}");
    check_law(target, &style("lj"), |r| lennard_jones(1.3, 0.9, r));
    check_law(target, &style("morse"), |r| 1.3 * ((1.0 - (3.5 * (1.2 - r)).exp()).powi(2) - 1.0));
    check_law(target, &style("yukawa"), |r| 1.3 * (-1.7 * r).exp() / r);
    check_dimers(target, &format!("[pair]\n{}", style("wca")), &[], [0.75, 1.3], |r| wca(1.3, 0.9, r));
}

fn overlaid_pairs_add_up(target: Target) {
    let keys = "[pair]\ncutoff = 2.5\noverlay = [{ style = 'harmonic', k = 7, cutoff = 1.6 },
        { style = 'yukawa', kappa = 2, cutoff = 3, shift = 'energy' }]";
    let yukawa = |r: f64| (-2.0 * r).exp() / r;
    check_dimers(target, keys, &[], [0.85, 3.2], |r| {
        let parts = [
            (2.5, lennard_jones(1.0, 1.0, r)),
            (1.6, 7.0 * (1.6 - r).powi(2)),
            (3.0, yukawa(r) - yukawa(3.0)),
        ];
        parts.iter().filter(|(cutoff, _)| r < *cutoff).map(|(_, energy)| energy).sum()
    });
}

fn tabulated_pairs(target: Target) {
    let law = |r: f64| r.powi(-9) + (4.0 * r).cos() / r.powi(3);
    let mut table =
        "# made by a test\nOTHER\nN 2\n\n1 1 0 0\n2 3 0 0\n\nRIPPLE\nN 1001 RSQ 0.8 2.6\n\n".to_owned();
    for row in 0..=1000 {
        let r = (0.64 + f64::from(row) / 1000.0 * (6.76 - 0.64)).sqrt();
        writeln!(table, "{} 0 {} {}", row + 1, law(r), -derivative(|by| law(r + by), 1e-4)).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ripple.table");
    std::fs::write(&path, table).unwrap();
    for memory in ["texture", "shared"] {
        check_law(
            target,
            &format!("tables_in = '{memory}'\nstyle = 'formula'\nformula = 'r^-9 + cos(4*r)/r^3'"),
            law,
        );
        let keys = format!(
            "[pair]\ncutoff = 2.5\ntables_in = '{memory}'\nstyle = 'table'\nfile = {path:?}\nkeyword = 'RIPPLE'"
        );
        check_dimers(target, &keys, &[], [0.85, 2.7], |r| if r < 2.5 { law(r) } else { 0.0 });
    }
}

fn unlike_types_mix(target: Target) {
    let like =
        "{ types = [1, 1], epsilon = 2, sigma = 0.8 }, { types = [2, 2], epsilon = 0.5, sigma = 1.25 }";
    let own_formula = ", { types = [2, 1], style = 'formula', formula = 'epsilon / r^2', epsilon = 3 }";
    for (mix, more, expected) in [
        ("geometric", "", lennard_jones(1.0, 1.0, 1.3)),
        ("arithmetic", "", lennard_jones(1.0, 1.025, 1.3)),
        ("geometric", own_formula, 3.0 / 1.69),
    ] {
        let mut simulation = target.start(&format!(
            "[particles]\nlattice = 'sc'\ncells = [2, 1, 1]\ndensity = {}\nfractions = [1, 1]\n\
             [box]\nsize = [9, 9, 9]\n[pair]\nmix = '{mix}'\ncoefficients = [{like}{more}]",
            1.3f64.powi(-3)
        ));
        assert_near(reading(&mut simulation, "pair_energy"), expected, target.pick(3e-6, 1e-9), mix);
    }
}

fn impossible_constants_are_refused(target: Target) {
    for (keys, cause) in [
        ("pair.coefficients = [{ style = 'mie', gamma_r = 6 }]", "1.gamma_r: must be above gamma_a"),
        ("pair.coefficients = [{ style = 'lj/expand', delta = -1 }]", "1.delta: must be above minus sigma"),
        ("pair.coefficients = [{ style = 'buck', rho = 0 }]", "1.rho: must be above 0"),
        ("pair.coefficients = [{ gama_r = 9 }]", "1.gama_r: unknown key `gama_r`; did you mean `gamma_r`?"),
        ("pair = { tail = true, coefficients = [{ style = 'mie', gamma_a = 3 }] }", "falls too slowly"),
        ("bonded.angles = [{ style = 'cosine', rigid = true }]", "1.rigid: a Cosine angle has no rest angle"),
        ("bonded.angles = [{ k = 1 }]", "missing key `theta0`"),
    ] {
        let error =
            target.try_start(&format!("particles.cells = [4, 4, 4]\n{keys}")).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// Neighbours of several styles share the lanes of one vector, and the threads of one warp.
fn each_pair_of_many_types_has_its_own_law(target: Target) {
    type Law = (&'static str, fn(f64) -> f64);
    let laws: [Law; 7] = [
        ("style = 'lj'", |r| lennard_jones(1.0, 1.0, r)),
        ("style = 'wca'", |r| wca(1.0, 1.0, r)),
        ("style = 'yukawa'", |r| (-r).exp() / r),
        ("style = 'soft'", |r| 1.0 + (PI * r / 2.5).cos()),
        ("style = 'gauss', b = 0.5", |r| -(-0.5 * r * r).exp()),
        ("style = 'formula', formula = 'epsilon / r^2'", |r| r.powi(-2)),
        ("style = 'formula', formula = 'epsilon * sin(r)'", f64::sin),
    ];
    let of = |a: usize, b: usize| (laws[(a * b + a + b) % 7], 0.2 + 0.1 * ((a + b) % 11) as f64);
    for types in [3, 40] {
        let entry = |(a, b)| format!("{{ types = [{a}, {b}], epsilon = {}, {} }},", of(a, b).1, of(a, b).0.0);
        let entries: String = (1..=types).flat_map(|a| (a..=types).map(move |b| (a, b))).map(entry).collect();
        let mut simulation = target.start(&format!(
            "[particles]\ncells = [4, 4, 4]\ndensity = 0.5\nfractions = {:?}\n[pair]\ncutoff = 2.5\ncoefficients = [{entries}]",
            vec![1; types]
        ));
        simulation.advance(20).unwrap();
        let (all, side) = (atoms(&mut simulation), 8.0);
        for own in &all {
            let push = |other: &super::Atom| {
                let apart = own.position - other.position;
                let apart = apart - side * (apart / side).round();
                let (r, ((_, law), epsilon)) = (apart.length(), of(own.kind, other.kind));
                if r < 2.5 { -epsilon * derivative(|by| law(r + by), 1e-5) * apart / r } else { DVec3::ZERO }
            };
            let expected: DVec3 = all.iter().filter(|other| other.id != own.id).map(push).sum();
            let tolerance = target.pick(1e-4, 2e-8) * (1.0 + expected.length());
            assert_near(
                own.force.distance(expected),
                0.0,
                tolerance,
                format_args!("{types} types: {}", own.id),
            );
        }
    }
}

fn bonds(target: Target) {
    let bond = |keys: &str| format!("[bonded]\nbonds = [{{ {keys} }}]");
    check_dimers(target, &bond("k = 40, r0 = 1.1"), &[&[1, 2]], [0.2, 3.2], |r| 40.0 * (r - 1.1).powi(2));
    let fene = |r: f64| -0.5 * 25.0 * 2.56 * (1.0 - r * r / 2.56).ln() + wca(1.2, 0.95, r);
    let keys = bond("style = 'fene', k = 25, r0 = 1.6, epsilon = 1.2, sigma = 0.95");
    check_dimers(target, &keys, &[&[1, 2]], [0.75, 1.56], fene);
}

fn angles(target: Target) {
    let shape = |share: f64| {
        let angle = (2.0 + 176.0 * share).to_radians();
        vec![1.1 * DVec3::X, DVec3::ZERO, 0.9 * DVec3::new(angle.cos(), angle.sin(), 0.0)]
    };
    for rest in [109.5f64, 180.0] {
        let energy = |at: &[DVec3]| {
            let cosine = (at[0] - at[1]).normalize().dot((at[2] - at[1]).normalize());
            7.0 * (cosine.acos() - rest.to_radians()).powi(2)
        };
        let keys = format!("{NO_PAIRS}[bonded]\nangles = [{{ k = 7, theta0 = {rest} }}]");
        check(target, &keys, &[&[1, 2, 3]], shape, energy);
    }
    // A straight molecule has no plane to bend in.
    let straight =
        Data { groups: vec![vec![1, 2, 3]], ..Data::new(9.0, [3.0, 4.0, 5.0].map(|x| x * DVec3::X)) };
    let keys = format!("{NO_PAIRS}[bonded]\nangles = [{{ k = 7, theta0 = 180 }}]");
    assert!(atoms(&mut straight.start(target, &keys)).iter().all(|atom| atom.force.length() < 1e-5));
}

/// Four beads whose dihedral angle is `angle`: seen along the middle bond, the far bond is turned clockwise.
pub(super) fn twisted(angle: f64) -> Vec<DVec3> {
    let last = DVec3::new(0.9 * angle.cos(), 0.9 * angle.sin(), 1.5);
    vec![DVec3::new(1.1, 0.0, -0.3), DVec3::ZERO, DVec3::Z, last]
}

fn twist(at: &[DVec3]) -> f64 {
    let axis = (at[2] - at[1]).normalize();
    let [near, far] = [at[0] - at[1], at[3] - at[2]].map(|arm| arm.reject_from(axis));
    near.cross(far).dot(axis).atan2(near.dot(far))
}

fn dihedrals(target: Target) {
    for (n, phase) in [(1.0, 0.0f64), (2.0, 180.0), (3.0, 60.0)] {
        let energy = |at: &[DVec3]| 2.5 * (1.0 + (n * twist(at) - phase.to_radians()).cos());
        let keys = format!("{NO_PAIRS}[bonded]\ndihedrals = [{{ k = 2.5, n = {n}, phase = {phase} }}]");
        check(target, &keys, &[&[1, 2, 3, 4]], |share| twisted((2.0 * share - 1.0) * PI), energy);
    }
}

/// The laws that the scripts among the references do not have.
fn series(target: Target) {
    let shape = |share: f64| twisted((2.0 * share - 1.0) * PI);
    let fourier =
        "dihedrals = [{ style = 'fourier', k1 = 2, n1 = 1, phase1 = 30, k4 = -1, n4 = 3, phase4 = 90 }]";
    for (angles, bending) in [
        ("style = 'cosine/delta', k = 3", (|x| 3.0 * (1.0 - x.cos())) as fn(f64) -> f64),
        ("style = 'quartic', k2 = 3, k3 = -2, k4 = 5", |x| 3.0 * x * x - 2.0 * x.powi(3) + 5.0 * x.powi(4)),
    ] {
        let energy = |at: &[DVec3]| {
            let excess = (at[1] - at[0]).normalize().dot((at[3] - at[0]).normalize()).acos() - 0.5 * PI;
            bending(excess) + 2.0 * (1.0 + (twist(at) - PI / 6.0).cos()) - (1.0 + (3.0 * twist(at)).sin())
        };
        let keys = format!("{NO_PAIRS}[bonded]\n{fourier}\nangles = [{{ {angles}, theta0 = 90 }}]");
        check(target, &keys, &[&[1, 2, 3, 4], &[2, 1, 4]], shape, energy);
    }
}

/// Two bonded atoms, and a third.
fn excluded_pairs_feel_nothing(target: Target) {
    let ids = |members: &[usize]| -> Vec<[usize; 2]> {
        (0..SAMPLES).flat_map(|at| members.iter().map(move |member| [3 * at + member; 2])).collect()
    };
    let shape = |share: f64| vec![DVec3::ZERO, DVec3::X, DVec3::new(0.3, 0.9 + share, 0.0)];
    for (rule, weights) in [
        ("molecules = 'same'".into(), [0.0, 1.0, 1.0]),
        ("molecules = 'different'".into(), [0.5, 0.0, 0.0]),
        (format!("members = {:?}, others = {:?}", ids(&[3]), ids(&[1])), [0.5, 0.0, 1.0]),
        (format!("members = {:?}", ids(&[2, 3])), [0.5, 1.0, 0.0]),
    ] {
        let energy = |at: &[DVec3]| {
            let pairs = [(0, 1), (0, 2), (1, 2)].into_iter().zip(weights);
            pairs.map(|((i, j), weight)| weight * lennard_jones(1.0, 1.0, at[i].distance(at[j]))).sum()
        };
        let bonded = "[bonded]\nbonds = [{ k = 0, r0 = 1 }]\npair_scale = [0.5, 1, 1]";
        check(target, &format!("[pair]\nexclude = [{{ {rule} }}]\n{bonded}"), &[&[1, 2]], shape, energy);
    }
}

fn a_short_box_is_like_many_of_it(target: Target) {
    let scene = |cells: &str, rest: &str| {
        target.start(&format!(
            "particles = {{ cells = {cells}, temperature = 0, density = 0.95 }}\npair.images = true\n{rest}"
        ))
    };
    let each = |simulation: &mut mesoscope::Simulation| {
        [
            reading(simulation, "potential_energy") / reading(simulation, "particles"),
            reading(simulation, "pressure"),
        ]
    };
    for (short, tilt) in [("[1, 1, 1]", ""), ("[1, 2, 5]", "box.tilt = [0.1, -0.05, 0.08]")] {
        let found = each(&mut scene(short, tilt));
        for (found, expected) in found.into_iter().zip(each(&mut scene("[4, 4, 4]", tilt))) {
            assert_near(found, expected, target.pick(1e-4, 1e-10), short);
        }
    }
    // The barostat takes a side of 5.17 below two cutoffs.
    let mut pressed = target.start(
        "particles = { cells = [3, 3, 3], density = 0.78, temperature = 0.1 }\npair.images = true
        dynamics = { integrator = 'langevin', temperature = 0.1, pressure = 20, pressure_damping = 1 }",
    );
    pressed.advance(300).unwrap();
    let density = reading(&mut pressed, "density");
    assert!(density > 1.0, "{density}");
    let before = reading(&mut pressed, "potential_energy");
    set(&mut pressed, "pair.kernel", "'all-pairs'");
    assert_near(reading(&mut pressed, "potential_energy"), before, target.pick(1e-2, 1e-8), "all pairs");
}

fn relatives_are_scaled(target: Target) {
    let energy = |at: &[DVec3]| {
        let pairs = (0..4).flat_map(|i| (0..i).map(move |j| (i, j)));
        pairs.map(|(i, j)| [0.2, 0.7, 0.5][i - j - 1] * lennard_jones(1.0, 1.0, at[i].distance(at[j]))).sum()
    };
    let keys = "[pair]\ncutoff = 3\n[bonded]\nbonds = [{ k = 0, r0 = 1 }]\npair_scale = [0.2, 0.7, 0.5]";
    check(target, keys, &[&[1, 2], &[2, 3], &[3, 4]], |share| twisted(share * PI), energy);
}

const MOLECULES: &str = "[pair]\nshift = 'force'\n[bonded]\nbonds = [{ k = 20, r0 = 1 }]\n\
    angles = [{ k = 3, theta0 = 120 }]\ndihedrals = [{ k = 1, n = 2, phase = 60 }]\npair_scale = [0, 0.3, 0.5]\n";

/// A dense system of bent molecules of four beads.
fn molecules() -> Data {
    let mut data = shaken_lattice(216, DVec3::splat(6.6), 2);
    for corner in (1..=180).step_by(2).filter(|id| (id - 1) / 6 % 2 == 0 && (id - 1) / 36 % 2 == 0) {
        let chain = [corner, corner + 1, corner + 7, corner + 43];
        data.groups.extend((2..=4).flat_map(|size| chain.windows(size).map(<[usize]>::to_vec)));
    }
    data
}

fn the_force_is_the_gradient_of_the_reported_energy(target: Target) {
    let keys = format!(
        "masses = [1.5]\n{MOLECULES}[box]\nsides = ['periodic', 'wall', 'wall']\ngravity = [0.1, 0, -0.4]"
    );
    // The outermost layers are pressed into the walls.
    let data = Data { origin: DVec3::new(0.0, 0.6, 0.6), size: DVec3::new(6.6, 5.4, 5.4), ..molecules() };
    let mut simulation = data.start(target, &keys);
    for part in ["pair", "bond", "angle", "dihedral", "external"] {
        assert!(reading(&mut simulation, &format!("{part}_energy")).abs() > 1.0, "{part}");
    }
    let (start, mut random) = (atoms(&mut simulation), uniform(3));
    for _ in 0..3 {
        let direction: Vec<DVec3> =
            start.iter().map(|_| DVec3::new(random(), random(), random()) - 0.5).collect();
        let energy = |by: f64| {
            let positions =
                data.positions.iter().zip(&direction).map(|(at, along)| *at + by * *along).collect();
            reading(&mut Data { positions, ..data.clone() }.start(target, &keys), "potential_energy")
        };
        let work: f64 = start.iter().zip(&direction).map(|(atom, along)| atom.force.dot(*along)).sum();
        assert_near(-derivative(energy, target.pick(1e-3, 1e-5)), work, target.pick(0.3, 1e-4), "work");
    }
}

fn the_pressure_is_the_slope_of_the_energy_with_volume(target: Target) {
    let mut simulation = molecules().start(target, &format!("temperature = 0\n{MOLECULES}"));
    let (pressure, volume) = (reading(&mut simulation, "pressure"), 6.6f64.powi(3));
    let energy = |by: f64| {
        set(&mut simulation, "box.density", &(216.0 / (volume + by)).to_string());
        reading(&mut simulation, "potential_energy")
    };
    assert_near(-derivative(energy, target.pick(1.0, 0.01)), pressure, target.pick(1e-3, 1e-6), "pressure");
}

/// Allen and Tildesley's corrections for Lennard-Jones, and the same integrals in a plane.
fn tail_corrections_match_their_integrals(target: Target) {
    let power = |n| 2.5f64.powi(n);
    for (cells, energy, pressure) in [
        (
            "[4, 4, 4]",
            8.0 / 3.0 * PI * (power(-9) / 3.0 - power(-3)),
            16.0 / 3.0 * PI * (2.0 / 3.0 * power(-9) - power(-3)),
        ),
        ("[8, 6]", PI * (0.4 * power(-10) - power(-4)), PI * (2.4 * power(-10) - 3.0 * power(-4))),
    ] {
        let mut simulation = target.start(&format!("[particles]\ncells = {cells}\ndensity = 0.8"));
        let plain = simulation.sample().unwrap();
        set(&mut simulation, "pair.tail", "true");
        let mut gain = |name| reading(&mut simulation, name) - plain.number(name).unwrap();
        assert_near(gain("potential_energy") / plain.number("particles").unwrap(), 0.8 * energy, 1e-6, cells);
        assert_near(gain("pressure"), 0.64 * pressure, 1e-6, cells);
    }
}
