//! Clipping, ambient occlusion, anti-aliasing, themes and tiles.

use super::*;
use crate::scene::view::View;

fn with(mut frame: Frame, change: impl FnOnce(&mut View)) -> Frame {
    change(&mut Arc::make_mut(&mut frame.settings).view);
    frame
}

fn light([red, green, blue]: [u8; 3]) -> f32 {
    [red, green, blue].map(|part| f32::from(part).powi(2)).iter().sum()
}

#[test]
fn clipped_and_hidden_beads_are_gone_with_their_bonds_and_hide_nothing() {
    for depth in [10.0, 0.0] {
        let at = |x: f32, up: f32| if depth > 0.0 { [x, 5.0, up] } else { [x, up, 0.0] };
        let beads = [(2.0, 5.0, 0.8), (6.0, 5.0, 0.8), (2.0, 8.5, -0.8), (4.0, 2.0, 0.8)];
        let beads = beads.map(|(x, up, radius)| bead(at(x, up), radius, BLUE));
        let frame = particles([10.0, 10.0, depth], beads.into(), &[[0, 1], [0, 2], [0, 3]]);
        let shot = Shot::of(&with(frame, |view| view.clip.x = [0.0, 0.5]), [300, 300]);
        assert!([(2.0, 5.0), (4.0, 2.0), (3.0, 3.5)].iter().all(|&(x, up)| is_blue(shot.at(at(x, up)))));
        assert!(
            [(6.0, 5.0), (4.0, 5.0), (2.0, 8.5), (2.0, 6.5)]
                .iter()
                .all(|&(x, up)| shot.is_empty_at(at(x, up)))
        );
    }
    // The plane x + z = 10, and a slab that leaves out the front.
    let beads =
        [([3.0, 1.0, 6.0], 2.0, BLUE), ([3.0, 6.0, 6.0], 0.5, ORANGE), ([7.0, 6.0, 4.0], 0.5, ORANGE)];
    let frame = particles([10.0; 3], beads.map(|(at, radius, value)| bead(at, radius, value)).into(), &[]);
    let frame = with(frame, |view| {
        (view.clip.normal, view.clip.along, view.clip.y) = ([2.0, 0.0, 2.0], [0.0, 0.5], [0.3, 1.0])
    });
    let shot = Shot::of(&frame, [300, 300]);
    assert!(is_orange(shot.at([3.0, 6.0, 6.0])) && shot.is_empty_at([7.0, 6.0, 4.0]));
}

#[test]
fn a_plane_cuts_through_the_objects_and_the_slice_of_a_lattice() {
    for shape in ["shape = 'sphere'", "shape = 'cylinder'\naxis = [0, 1, 0]\nlength = 8"] {
        let scene = format!(
            "[nematic]\nsize = [24, 24, 24]\n[[object]]\n{shape}\nradius = 6\ncenter = [12, 5, 12]\n[view]\nazimuth = 0\n\
             elevation = 0\narrows = false\nslice_colour = 'energy'\ndefects = 'none'\nclip.z = [0, 0.5]"
        );
        let options = crate::Options { backend: crate::Backend::Cpu, ..Default::default() };
        let frame =
            crate::Simulation::new(&crate::Scene::parse(&scene).unwrap(), &options).unwrap().frame().unwrap();
        let shot = Shot::of(&frame, [400, 300]);
        assert!(
            shot.at([12.0, 3.0, 9.0]).iter().all(|&part| part > 100) && !shot.is_empty_at([3.0, 12.0, 8.0])
        );
        assert!(shot.is_empty_at([12.0, 3.0, 14.0]) && shot.is_empty_at([3.0, 12.0, 16.0]));
    }
}

#[test]
fn a_sphere_takes_its_form_factor_out_of_the_sky() {
    // The blocker is beside the line of sight, 45° from the normal at the front of the other sphere.
    // A sphere of radius r at a distance d takes (r/d)² cos 45° of the cosine-weighted sky, which is
    // 1.2 bright there and 1.47 on average.
    let front = Vec3::new(10.0, 12.0, 10.0);
    let open = |blocker: Option<f32>| {
        let center = front + 7.0 * Vec3::new(1.0, -1.0, 0.0).normalize();
        let beads = [bead([10.0, 15.0, 10.0], 3.0, BLUE)]
            .into_iter()
            .chain(blocker.map(|radius| bead(center.into(), radius, ORANGE)));
        let shot = Shot::of(
            &with(particles([20.0; 3], beads.collect(), &[]), |view| view.occlusion = true),
            [300, 300],
        );
        let background = Vec3::from(
            style::BACKGROUND.to_array()[..3].try_into().map(|parts: [u8; 3]| parts.map(f32::from)).unwrap(),
        );
        // The haze at this depth is 0.55 times the square of 12/20.
        let haze = 0.55 * 0.36;
        ((Vec3::from(shot.at(front.into()).map(f32::from)) - haze * background) / (1.0 - haze))
            .length_squared()
    };
    let (taken, expected) =
        (1.0 - open(Some(4.3)) / open(None), (4.3f32 / 7.0).powi(2) * 0.5f32.sqrt() * 1.2 / 1.47);
    assert!((taken - expected).abs() < 0.06, "{taken} for {expected}");
}

#[test]
fn occlusion_darkens_a_pit_and_leaves_a_lone_sphere_bright() {
    let mut frame = crowd(4096);
    let Some(Picture::Particles(ParticlePicture { beads: Beads::Host(beads), bonds, .. })) =
        Arc::get_mut(&mut frame.picture)
    else {
        unreachable!("a crowd is particles")
    };
    // With a bond there is no relief, so only the haze darkens the plain picture.
    *bonds = Arc::new([[0, 1]]);
    for bead in beads.iter_mut() {
        let [x, y, z] = bead.position;
        (bead.radius, bead.value) =
            (if (x - 12.0).hypot(z - 12.0) < 4.0 && y < 9.0 { -1.0 } else { 1.1 }, BLUE);
    }
    let depth_of_pit = |occlusion| {
        let shot = Shot::of(
            &with(frame.clone(), |view| (view.occlusion, view.particle_size) = (occlusion, Some(1.0))),
            [240, 240],
        );
        let about = |x: f32| {
            (0..25)
                .map(|n| light(shot.at([x + 0.5 * (n % 5) as f32, 0.0, 11.0 + 0.5 * (n / 5) as f32])))
                .sum::<f32>()
        };
        about(11.0) / about(3.0)
    };
    assert!(
        depth_of_pit(true) < 0.35 && depth_of_pit(true) < 0.6 * depth_of_pit(false),
        "{}",
        depth_of_pit(true)
    );

    // Nowhere does it shade itself.
    let lone = particles([10.0; 3], vec![bead([5.0; 3], 4.0, BLUE)], &[]);
    let [plain, occluded] = [false, true]
        .map(|occlusion| Shot::of(&with(lone.clone(), |view| view.occlusion = occlusion), [120, 120]));
    assert!(plain.image.pixels.iter().zip(&occluded.image.pixels).all(|(a, b)| light(*b) >= 0.8 * light(*a)));
}

#[test]
fn more_samples_bring_an_edge_nearer_to_its_true_cover() {
    let frame = particles([10.0, 10.0, 0.0], vec![bead([5.0, 5.0, 0.0], 4.0, BLUE)], &[]);
    let picture = |side: u32, samples| {
        let (frame, mut renderer) =
            (with(frame.clone(), |view| view.antialiasing = samples), OFFSCREEN.renderer());
        let mut tiler = Tiler::new(&OFFSCREEN, &mut renderer);
        tiler.bare = true;
        tiler.pixels(&frame, &Camera::new(&frame.settings.view), [side; 2]).unwrap()
    };
    // Against the mean of 256 points in each pixel, away from the box's edges.
    let fine = picture(16 * 40, 1);
    let error = |samples| {
        let coarse = picture(40, samples);
        let error_at = |x: usize, y: usize| {
            let mean =
                (0..256).map(|n| light(fine[(16 * y + n / 16) * 640 + 16 * x + n % 16])).sum::<f32>() / 256.0;
            (light(coarse[40 * y + x]).sqrt() - mean.sqrt()).abs()
        };
        (6..34).flat_map(|y| (6..34).map(move |x| error_at(x, y))).sum::<f32>()
    };
    let [one, four, sixteen] = [1, 4, 16].map(error);
    assert!(four < 0.6 * one && sixteen < 0.6 * four, "{one} {four} {sixteen}");
}

#[test]
fn tiles_join_without_a_seam() {
    for occlusion in [false, true] {
        let frame = with(crowd(1000), |view| {
            (view.azimuth, view.elevation, view.occlusion, view.particle_size) =
                (30.0, 20.0, occlusion, Some(2.0));
        });
        let mut renderer = OFFSCREEN.renderer();
        let [whole, tiled] = [2048, 180].map(|tile| {
            let mut tiler = Tiler::new(&OFFSCREEN, &mut renderer);
            tiler.tile = tile;
            tiler.pixels(&frame, &Camera::new(&frame.settings.view), [331, 233]).unwrap()
        });
        assert_eq!((whole.len(), tiled.len()), (331 * 233, 331 * 233));
        // Rounding may move a sample across an edge.
        let differs = |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|part| a[part].abs_diff(b[part]) > 8);
        let differing = whole.iter().zip(&tiled).filter(differs).count();
        assert!(differing < 100, "{differing} pixels differ");
    }
}

#[test]
fn on_the_light_theme_the_ground_is_white_and_the_box_and_the_key_are_dark() {
    let mut renderer = Renderer { theme: Theme::Light, ..OFFSCREEN.renderer() };
    let Image { pixels, .. } =
        OFFSCREEN.picture(&mut renderer, &particles([10.0; 3], Vec::new(), &[]), [1000, 720]).unwrap();
    let dark_within = |columns: std::ops::Range<usize>| {
        pixels
            .chunks(1000)
            .flat_map(|row| &row[columns.clone()])
            .filter(|pixel| pixel.iter().all(|&part| part < 160))
            .count()
    };
    assert_eq!(pixels[0], [255; 3]);
    assert!(dark_within(150..850) > 1000 && dark_within(930..1000) > 50);
}
