//! `mesoscope render`.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use crate::{NO_DRIVERS, assert_fails, program};

const MIXTURE: &str = "[particles]\ncells = [6, 6, 6]\ndensity = 0.8\ntemperature = 1.4\nfractions = [1, 1]";
/// Seen from above, where the ring surrounds the colloid.
const RING: &str = "
[nematic]
size = [32, 32, 32]
start = { director = [0, 0, 1] }
[[object]]
shape = 'sphere'
center = [16, 16, 16]
radius = 7
strength = 5.0
[view]
elevation = 90
azimuth = 0";

const WIDTH: usize = 800;
const HEIGHT: usize = 480;

fn read_png(path: &Path) -> Vec<[u8; 3]> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    assert_eq!(reader.info().size(), (WIDTH as u32, HEIGHT as u32));
    let mut pixels = vec![[0; 3]; WIDTH * HEIGHT];
    reader.next_frame(pixels.as_flattened_mut()).unwrap();
    pixels
}

fn render(scene: &str, backend: &str, steps: &str) -> Vec<[u8; 3]> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
    let mut command = program();
    command.current_dir(&folder).args([
        "render",
        "scene.toml",
        "--save",
        "out.PNG",
        "--json",
        "--bare",
        "--precision",
        "double",
    ]);
    let output = command
        .args(["--size", &format!("{WIDTH}x{HEIGHT}"), "--backend", backend, "--steps", steps])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    crate::assert_no_noise(&String::from_utf8_lossy(&output.stderr));
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["backend"], backend);
    read_png(&folder.path().join("out.PNG"))
}

/// From the middle of the picture, the places of such pixels in the square that holds the box.
fn places(pixels: &[[u8; 3]], such: impl Fn([f32; 3]) -> bool) -> Vec<glam::Vec2> {
    let place = |index: usize| {
        glam::vec2((index % WIDTH) as f32 - WIDTH as f32 / 2.0, (index / WIDTH) as f32 - HEIGHT as f32 / 2.0)
    };
    let found = (0..pixels.len()).filter(|&index| such(pixels[index].map(f32::from)));
    found.map(place).filter(|place| place.x.abs() < HEIGHT as f32 / 2.0).collect()
}

fn share_that_differs(a: &[[u8; 3]], b: &[[u8; 3]]) -> f64 {
    let differs = |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 24);
    a.iter().zip(b).filter(differs).count() as f64 / a.len() as f64
}

fn mixture(backend: &str) -> Vec<[u8; 3]> {
    let pixels = render(MIXTURE, backend, "60");
    let blue = places(&pixels, |[red, _, blue]| blue > 2.0 * red && blue > 60.0).len();
    let orange = places(&pixels, |[red, _, blue]| red > 2.0 * blue && red > 60.0).len();
    assert!(blue.min(orange) > HEIGHT * HEIGHT / 8, "{blue} blue and {orange} orange pixels");
    assert!(share_that_differs(&pixels, &render(MIXTURE, backend, "0")) > 0.05, "the particles have moved");
    pixels
}

fn ring(backend: &str) -> Vec<[u8; 3]> {
    let pixels = render(RING, backend, "300");
    // A wedge line of charge -1/2 is cyan.
    let cores = places(&pixels, |[red, green, blue]| green > (2.2 * red).max(0.75 * blue).max(80.0));
    let colloid = places(&pixels, |[red, _, blue]| (red / blue - 1.0).abs() < 0.1 && red > 150.0);
    let middle = cores.iter().sum::<glam::Vec2>() / cores.len() as f32;
    assert!(cores.len() > 1000 && middle.length() < 15.0, "{} about {middle}", cores.len());
    for turn in 0..12 {
        let direction = glam::Vec2::from_angle(turn as f32 * std::f32::consts::TAU / 12.0);
        assert!(
            cores.iter().any(|core| (core - middle).normalize().dot(direction) > 0.99),
            "the ring is closed"
        );
    }
    assert!(cores.iter().all(|core| core.distance(middle) > 55.0), "the ring is hollow");
    assert!(
        colloid.iter().filter(|place| place.distance(middle) < 55.0).count() > 3000,
        "the colloid is in it"
    );
    pixels
}

#[test]
fn draws_both_types_of_a_mixture() {
    mixture("cpu");
}

#[test]
fn draws_a_ring_round_a_colloid() {
    ring("cpu");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn cuda_frames_look_like_those_of_the_cpu() {
    assert!(share_that_differs(&mixture("cuda"), &mixture("cpu")) < 1e-3);
    assert!(share_that_differs(&ring("cuda"), &ring("cpu")) < 1e-3);
}

#[test]
fn a_bare_picture_has_nothing_in_its_corners() {
    let folder = tempfile::tempdir().unwrap();
    let colours_beside_the_box = |flags: &[&str]| {
        let mut command = program();
        command.current_dir(&folder).args(["render", "melt", "--steps", "0", "--save", "x.png"]).args(flags);
        assert!(command.args(["--size", &format!("{WIDTH}x{HEIGHT}")]).output().unwrap().status.success());
        let pixels = read_png(&folder.path().join("x.png"));
        let margins = pixels.chunks(WIDTH).flat_map(|row| row[..120].iter().chain(&row[WIDTH - 120..]));
        margins.collect::<std::collections::HashSet<_>>().len()
    };
    assert!(colours_beside_the_box(&[]) > 50);
    assert_eq!(colours_beside_the_box(&["--bare"]), 1);
}

#[test]
fn bench_names_its_drawing_cases() {
    assert_fails(program().args(["bench", "draw-3200"]).output().unwrap(), 2, "draw-32000");
    assert_fails(program().args(["bench", "draw", "lj"]).output().unwrap(), 2, "a table of its own");
}

#[test]
fn says_what_is_wrong_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let render = |flags: &[&str]| {
        let mut command = program();
        command.current_dir(&folder).args(["render", "melt", "--steps", "0"]).args(flags);
        command
    };
    for (flags, words) in [
        (&[][..], "--save FILE.png"),
        (&["--save", "x.jpg"], "--save FILE.png"),
        (&["--save", "missing/x.png"], "cannot be written"),
        (&["--save", "x.png", "--size", "99999x10"], "from 16 to 32768"),
        (&["--save", "x.png", "--set", "view.zoom=0"], "view.zoom"),
    ] {
        assert_fails(render(flags).output().unwrap(), 2, words);
    }
    if cfg!(target_os = "linux") {
        assert_fails(
            render(&["--save", "x.png"]).envs(NO_DRIVERS).output().unwrap(),
            1,
            "no graphics adapter",
        );
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn writes_only_what_it_names_and_a_failure_spares_the_last_picture() {
    let folder = tempfile::tempdir().unwrap();
    let scene = "[particles]\ncells = [4, 4, 4]\n[run]\nsteps = 20\nsave = [{ file = 't.dump', every = 5 }]";
    std::fs::write(folder.path().join("s.toml"), scene).unwrap();
    let render = |flags: &[&str]| {
        let mut command = program();
        command.current_dir(&folder).args("render s.toml --size 32x32 --save a.png --save a.gif".split(' '));
        command.args(flags).output().unwrap()
    };
    let read = || ["a.png", "a.gif"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    assert!(render(&[]).status.success() && render(&["--steps", "1"]).status.success());
    let good = read();
    assert_fails(render(&["--set", "event=[{step=5,set={dynamics.dt=0.5}}]"]), 1, "saved as a.failed.png");
    let mut names: Vec<_> = folder.path().read_dir().unwrap().map(|file| file.unwrap().file_name()).collect();
    names.sort();
    assert!(
        read() == good && names == ["a.failed.gif", "a.failed.png", "a.gif", "a.png", "s.toml"],
        "{names:?}"
    );
}
