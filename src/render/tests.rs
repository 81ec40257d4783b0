//! Pictures of made-up frames, whose content is known from geometry alone.

mod camera;
mod colours;
mod looks;
mod portable;

use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3};

use super::*;
use crate::frame::{Bead, ParticlePicture, Sample};
use crate::scene::Settings;
use crate::scene::particles::Side;
use crate::scene::view::Colouring;

static OFFSCREEN: LazyLock<Offscreen> = LazyLock::new(|| Offscreen::open().unwrap());

/// Rows of red, green and blue from the top.
struct Image {
    size: [u32; 2],
    pixels: Vec<[u8; 3]>,
}

impl Offscreen {
    fn picture(&self, renderer: &mut Renderer, frame: &Frame, size: [u32; 2]) -> crate::Result<Image> {
        let pixels = Tiler::new(self, renderer).pixels(frame, &Camera::new(&frame.settings.view), size)?;
        Ok(Image { size, pixels })
    }
}

/// Seen along y, with x to the right and z up.
pub(super) fn frame_of(picture: Picture) -> Frame {
    let mut settings = Settings::default();
    (settings.view.azimuth, settings.view.elevation) = (0.0, 0.0);
    let (kernel, curves) = (String::new(), Vec::new());
    Frame { settings: settings.into(), kernel, sample: Sample::at(0), curves, picture: picture.into() }
}

fn particles(extent: [f32; 3], beads: Vec<Bead>, bonds: &[[u32; 2]]) -> Frame {
    let picture = ParticlePicture {
        extent,
        slopes: [0.0; 3],
        origin: [0.0; 3],
        names: vec!["Type 1".into(), "Type 2".into()],
        populations: Vec::new(),
        diameters: Vec::new(),
        held: Default::default(),
        beads: Beads::Host(beads),
        bonds: bonds.into(),
        members: None,
        types: 2,
        census: None,
        quantity: None,
        groups: Vec::new(),
        potentials: Arc::new([]),
    };
    frame_of(Picture::Particles(picture))
}

const BLUE: f32 = 1.0;
const ORANGE: f32 = 2.0;

fn bead(position: [f32; 3], radius: f32, value: f32) -> Bead {
    Bead { position, radius, value }
}

fn is_blue([red, _, blue]: [u8; 3]) -> bool {
    f32::from(blue) > 2.0 * f32::from(red) && blue > 40
}

fn is_orange([red, _, blue]: [u8; 3]) -> bool {
    f32::from(red) > 2.0 * f32::from(blue) && red > 40
}

pub(super) struct Shot {
    image: Image,
    lens: super::camera::Lens,
}

impl Shot {
    pub fn of(frame: &Frame, size: [u32; 2]) -> Self {
        let camera = Camera::new(&frame.settings.view);
        let lens = camera.lens(&Bounds::of(frame), Vec2::from(size.map(|side| side as f32)));
        Self { image: OFFSCREEN.picture(&mut OFFSCREEN.renderer(), frame, size).unwrap(), lens }
    }

    fn place_of(&self, point: [f32; 3]) -> Vec2 {
        let clip = (self.lens.projection * self.lens.view).project_point3(point.into());
        Vec2::new(1.0 + clip.x, 1.0 - clip.y) / 2.0 * Vec2::from(self.image.size.map(|side| side as f32))
    }

    fn pixel(&self, place: Vec2) -> [u8; 3] {
        self.image.pixels[place.y as usize * self.image.size[0] as usize + place.x as usize]
    }

    pub fn at(&self, point: [f32; 3]) -> [u8; 3] {
        self.pixel(self.place_of(point))
    }

    pub fn is_empty_at(&self, point: [f32; 3]) -> bool {
        self.at(point) == style::BACKGROUND.to_array()[..3]
    }

    /// The distances from a point to the background, in sixteen directions.
    fn radii_about(&self, point: [f32; 3]) -> [f32; 16] {
        let middle = self.place_of(point);
        std::array::from_fn(|turn| {
            let direction = Vec2::from_angle(turn as f32 * std::f32::consts::TAU / 16.0);
            let mut distances = (0..).map(|tenths| tenths as f32 / 10.0);
            distances
                .find(|distance| {
                    self.pixel(middle + direction * *distance) == style::BACKGROUND.to_array()[..3]
                })
                .unwrap()
        })
    }
}

#[test]
fn a_sphere_in_a_long_box_is_round_in_any_shape_of_picture() {
    for (extent, center, size) in [
        ([60.0, 10.0, 10.0], [54.0, 5.0, 5.0], [1400, 240]),
        ([60.0, 10.0, 10.0], [6.0, 5.0, 5.0], [900, 900]),
        ([10.0, 10.0, 60.0], [5.0, 5.0, 54.0], [240, 1400]),
        ([60.0, 10.0, 0.0], [54.0, 5.0, 0.0], [900, 500]),
    ] {
        let radii =
            Shot::of(&particles(extent, vec![bead(center, 3.0, BLUE)], &[]), size).radii_about(center);
        let mean = radii.iter().sum::<f32>() / 16.0;
        assert!(mean > 30.0, "{radii:?}");
        assert!(radii.iter().all(|radius| (radius - mean).abs() < 0.015 * mean + 1.0), "{size:?}: {radii:?}");
    }
}

#[test]
fn the_nearer_sphere_hides_the_farther_in_either_order() {
    let (near, far) = (bead([5.0, 2.0, 5.0], 1.0, BLUE), bead([5.0, 8.0, 5.0], 2.0, ORANGE));
    for beads in [vec![near, far], vec![far, near]] {
        let shot = Shot::of(&particles([10.0; 3], beads, &[]), [320, 240]);
        assert!(is_blue(shot.at([5.0, 2.0, 5.0])));
        assert!(is_orange(shot.at([6.6, 8.0, 5.0])));
    }
}

#[test]
fn overlapping_spheres_meet_where_their_surfaces_do() {
    // The small sphere's centre is the nearer, so flat discs would show all of it. In truth it
    // pokes out of the large one only beyond their common circle, seen at x = 7.35.
    let beads = vec![bead([5.0, 5.0, 5.0], 3.0, ORANGE), bead([7.5, 4.7, 5.0], 1.5, BLUE)];
    let shot = Shot::of(&particles([10.0; 3], beads, &[]), [480, 480]);
    assert!(is_orange(shot.at([6.9, 3.2, 5.0])));
    assert!(is_blue(shot.at([7.8, 3.2, 5.0])));
}

#[test]
fn a_bond_across_a_periodic_side_leaves_the_box_but_one_between_walls_spans_it() {
    let beads = vec![bead([1.5, 5.0, 5.0], 0.7, BLUE), bead([8.5, 5.0, 5.0], 0.7, ORANGE)];
    let mut frame = particles([10.0; 3], beads, &[[0, 1]]);
    let shot = Shot::of(&frame, [480, 480]);
    assert!(shot.is_empty_at([5.0; 3]));
    assert!(is_blue(shot.at([0.4, 5.0, 5.0])) && is_orange(shot.at([9.6, 5.0, 5.0])));

    Arc::make_mut(&mut frame.settings).simulation_box.sides[0] = Side::Wall;
    let shot = Shot::of(&frame, [480, 480]);
    assert!(is_blue(shot.at([4.5, 5.0, 5.0])) && is_orange(shot.at([5.5, 5.0, 5.0])));
}

/// A box of side 10 whose top lies 5 further along x than its bottom: seen along y, a parallelogram.
fn tilted(beads: Vec<Bead>, bonds: &[[u32; 2]]) -> Frame {
    let mut frame = particles([10.0; 3], beads, bonds);
    let Some(Picture::Particles(picture)) = Arc::get_mut(&mut frame.picture) else { unreachable!() };
    picture.slopes = [0.0, 0.5, 0.0];
    frame
}

#[test]
fn a_bond_across_the_top_of_a_tilted_box_leads_to_the_shifted_image() {
    // The image of the second is at (7.5, 5, 11.5), right above the first.
    let beads = vec![bead([7.5, 5.0, 8.5], 0.7, BLUE), bead([2.5, 5.0, 1.5], 0.7, ORANGE)];
    let shot = Shot::of(&tilted(beads, &[[0, 1]]), [480, 480]);
    assert!(is_blue(shot.at([7.5, 5.0, 9.6])) && is_orange(shot.at([2.5, 5.0, 0.4])));
}

#[test]
fn the_walls_the_mouse_and_the_clipping_planes_follow_a_tilted_box() {
    let mut frame = tilted(Vec::new(), &[]);
    let settings = Arc::make_mut(&mut frame.settings);
    settings.simulation_box.sides[1] = Side::Wall;
    settings.view.clip.x = [0.1, 0.9];
    let (bounds, shot) = (Bounds::of(&frame), Shot::of(&frame, [480, 480]));
    let amid =
        |point: [f32; 3]| Ray { origin: Vec3::from(point).with_y(-9.0), direction: Vec3::Y }.amid(&bounds);
    let (inside, outside) = ([10.7, 0.0, 9.0], [0.5, 0.0, 9.0]);
    assert!(!shot.is_empty_at(inside) && shot.is_empty_at(outside));
    assert!(amid(inside).unwrap().distance(Vec3::new(10.7, 5.0, 9.0)) < 0.1 && amid(outside).is_none());
    assert_eq!(bounds.clamp(outside.into(), 0.0), Vec3::new(2.0, 0.0, 9.0));
    // The box spans from -2.5 to 12.5.
    let kept = [-1.1, -0.9, 10.9, 11.1].map(|x| bounds.keeps(Vec3::new(x, 5.0, 5.0)));
    assert_eq!(kept, [false, true, true, false]);
    assert!((bounds.least_width() - 10.0 / 1.25f32.sqrt()).abs() < 1e-5);
}

#[test]
fn types_beyond_the_palette_take_its_colours_again() {
    let beads = vec![bead([2.5, 5.0, 5.0], 1.0, BLUE + 32.0), bead([7.0, 5.0, 5.0], 1.0, ORANGE + 992.0)];
    let shot = Shot::of(&particles([10.0; 3], beads, &[[0, 1]]), [480, 480]);
    assert!([2.5, 4.0].iter().all(|&x| is_blue(shot.at([x, 5.0, 5.0]))));
    assert!([5.5, 7.0].iter().all(|&x| is_orange(shot.at([x, 5.0, 5.0]))));
    assert_eq!(Legend::of_types(&vec![String::new(); 1024]).key.len(), 33);
}

#[test]
fn walls_show_as_panes_and_periodic_sides_do_not() {
    let mut frame = particles([10.0; 3], Vec::new(), &[]);
    assert!(Shot::of(&frame, [320, 240]).is_empty_at([5.0; 3]));
    Arc::make_mut(&mut frame.settings).simulation_box.sides[1] = Side::Wall;
    assert!(!Shot::of(&frame, [320, 240]).is_empty_at([5.0; 3]));
}

#[test]
fn the_picture_has_a_colour_bar_that_agrees_with_the_beads() {
    let beads = vec![bead([3.0, 5.0, 5.0], 1.0, 0.0), bead([7.0, 5.0, 5.0], 1.0, 4.0)];
    let mut frame = particles([10.0; 3], beads, &[]);
    Arc::make_mut(&mut frame.settings).view.colour = Colouring::Speed;
    let shot = Shot::of(&frame, [960, 720]);
    let is_violet = |[red, green, blue]: [u8; 3]| blue > red && red > green;
    let is_yellow = |[red, green, blue]: [u8; 3]| red.min(green) / 2 > blue;
    assert!(is_violet(shot.at([3.0, 5.0, 5.0])) && is_yellow(shot.at([7.0, 5.0, 5.0])));
    assert!(is_violet(shot.pixel(Vec2::new(742.0, 683.0))) && is_yellow(shot.pixel(Vec2::new(930.0, 683.0))));
}

#[test]
fn the_colour_bar_holds_still_under_noise_and_follows_a_real_change() {
    let ends = |legend: &Legend| legend.bar.as_ref().unwrap().1;
    let first = Legend::of_values("Speed", vec![0.1, 3.9], &Legend::default());
    assert_eq!(ends(&first), [0.0, 4.0]);
    assert_eq!(ends(&Legend::of_values("Speed", vec![0.1, 4.1], &first)), [0.0, 4.0]);
    assert_eq!(ends(&Legend::of_values("Speed", vec![0.1, 7.9], &first)), [0.0, 8.0]);
    for uniform in [vec![], vec![0.0], vec![-6.77; 3], vec![f32::NAN, 1e30]] {
        let [low, high] = ends(&Legend::of_values("Speed", uniform, &first));
        assert!(low < high && high.is_finite());
    }
}

#[test]
fn the_last_of_more_beads_than_one_binding_holds_is_drawn() {
    let mut beads = vec![bead([1.0; 3], 1e-4, BLUE); 1 << 22];
    beads.push(bead([5.0; 3], 2.0, ORANGE));
    assert!(is_orange(Shot::of(&particles([10.0; 3], beads, &[]), [160, 120]).at([5.0; 3])));
}

/// Beads of two sizes in a box of side 24, each at a random place in its own cell of a grid.
fn crowd(count: usize) -> Frame {
    let cells = (count as f64).cbrt().ceil() as usize;
    let place = |index: usize| {
        let random = xxhash_rust::xxh3::xxh3_64(&index.to_le_bytes()).to_le_bytes();
        let cell = [index % cells, index / cells % cells, index / cells / cells];
        [0, 1, 2].map(|axis| (cell[axis] as f32 + f32::from(random[axis]) / 256.0) * 24.0 / cells as f32)
    };
    let bead_at =
        |index| if index % 5 == 0 { bead(place(index), 0.3, ORANGE) } else { bead(place(index), 0.5, BLUE) };
    particles([24.0; 3], (0..count).map(bead_at).collect(), &[])
}

#[test]
fn culling_leaves_out_hidden_beads_and_changes_no_pixel() {
    let (mut culling, mut plain) = (OFFSCREEN.renderer(), OFFSCREEN.renderer());
    plain.culls = false;
    // From beads smaller than a pixel to an eye among them, and from a gas to a liquid.
    for (count, zoom, particle_size, size, most_drawn) in [
        (20_000, 1.0, 1.0, [400, 300], 0.5),
        (20_000, 1.0, 1.0, [17, 23], 0.5),
        (20_000, 1.0, 0.3, [301, 203], 1.0),
        (20_000, 2.5, 1.5, [500, 120], 0.3),
        (20_000, 12.0, 1.0, [160, 200], 0.1),
        (300, 1.0, 1.0, [300, 300], 1.0),
    ] {
        let mut frame = crowd(count);
        let view = &mut Arc::make_mut(&mut frame.settings).view;
        (view.azimuth, view.elevation, view.zoom, view.particle_size) =
            (33.0, 21.0, zoom, Some(particle_size));
        let [culled, whole] = [&mut culling, &mut plain]
            .map(|renderer| OFFSCREEN.picture(renderer, &frame, size).unwrap().pixels);
        let differing = culled.iter().zip(&whole).filter(|(a, b)| a != b).count();
        assert_eq!(differing, 0, "{count} beads at zoom {zoom} in {size:?}");
        assert_eq!(OFFSCREEN.beads_drawn(&plain).unwrap(), count);
        let share = OFFSCREEN.beads_drawn(&culling).unwrap() as f64 / count as f64;
        assert!(0.0 < share && share <= most_drawn, "{share} of {count} beads at zoom {zoom} in {size:?}");
    }
}

#[test]
fn the_side_of_a_crowd_that_faces_the_lamp_is_the_brighter() {
    let mut frame = crowd(20_000);
    Arc::make_mut(&mut frame.settings).view.azimuth = 45.0;
    let shot = Shot::of(&frame, [400, 300]);
    let brightness = |place: fn(f32, f32) -> [f32; 3]| {
        let points =
            (0..1600).map(|index| place(4.0 + 0.4 * (index % 40) as f32, 4.0 + 0.4 * (index / 40) as f32));
        points.map(|point| shot.at(point).map(f32::from).iter().sum::<f32>()).sum::<f32>()
    };
    // The lamp is to the left of the eye, and so is the side at y = 0.
    assert!(brightness(|x, z| [x, 0.0, z]) > 1.15 * brightness(|y, z| [24.0, y, z]));
}

#[test]
#[ignore = "needs an NVIDIA GPU that also draws"]
fn cuda_vulkan_hands_over_the_same_picture_through_shared_and_pinned_memory() {
    let compute = Compute::Gpu(crate::device::Gpu::open(0).unwrap());
    let scene = "[particles]\ncells = [24, 24, 24]\ntemperature = 1.4\n[view]\ncolour = 'speed'";
    let scene = crate::Scene::parse(scene).unwrap();
    let mut simulation = crate::Simulation::on(&scene, &compute, None).unwrap();
    let shoot = |frame: &Frame, culls| {
        let mut renderer = Renderer { culls, ..OFFSCREEN.renderer() };
        (OFFSCREEN.picture(&mut renderer, frame, [640, 480]).unwrap().pixels, renderer.beads_are_shared())
    };
    let beads_of = |frame: &Frame| match &*frame.picture {
        Picture::Particles(picture) => bytemuck::cast_slice::<Bead, u32>(&picture.beads.on_host()).to_vec(),
        Picture::Lattice(_) => unreachable!("the scene has particles"),
    };
    simulation.advance(50).unwrap();
    let pinned = simulation.frame().unwrap();
    OFFSCREEN.share_with(&compute);
    let shared = simulation.frame().unwrap();
    // Later frames must reuse only the memory that nobody holds.
    for _ in 0..4 {
        simulation.advance(20).unwrap();
        assert!(beads_of(&simulation.frame().unwrap()) != beads_of(&pinned));
    }
    assert!(beads_of(&shared) == beads_of(&pinned));
    let (expected, is_shared) = shoot(&pinned, false);
    assert!(!is_shared && expected.iter().filter(|[red, ..]| *red > 60).count() > 50_000);
    assert!(shoot(&shared, false) == (expected.clone(), true));
    assert!(shoot(&shared, true) == (expected, true));
}

#[test]
fn the_whole_box_is_in_view_from_the_start() {
    for (extent, size) in [([40.0, 5.0, 9.0], [300.0, 900.0]), ([3.0, 3.0, 50.0], [900.0, 300.0])] {
        let bounds = Bounds::of(&particles(extent, Vec::new(), &[]));
        let lens = Camera::new(&Settings::default().view).lens(&bounds, size.into());
        let reach =
            |corner| (lens.projection * lens.view).project_point3(corner).truncate().abs().max_element();
        assert!((0.7..1.0).contains(&bounds.corners().map(reach).into_iter().fold(0.0, f32::max)));
    }
}

#[test]
fn the_box_follows_a_pan_and_zooms_about_the_pointer() {
    let (bounds, size) = (Bounds::of(&particles([10.0; 3], Vec::new(), &[])), Vec2::new(800.0, 600.0));
    let middle_in = |camera: &Camera| {
        let lens = camera.lens(&bounds, size);
        (lens.projection * lens.view).project_point3(Vec3::splat(5.0)).truncate()
            * size
            * Vec2::new(0.5, -0.5)
    };
    let (mut camera, drag) = (Camera::new(&Settings::default().view), Vec2::new(120.0, -45.0));
    camera.pan(drag, &bounds, size);
    assert!(middle_in(&camera).distance(drag) < 0.01);
    camera.zoom(3.0, drag, &bounds, size);
    assert!(middle_in(&camera).distance(drag) < 0.01);
}
