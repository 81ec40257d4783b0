//! From a picture of particles to primitives.

use glam::Vec3;

use super::colours::structure_colour;
use super::rods::Rod;
use super::{Bounds, Legend, Shapes};
use crate::frame::{Bead, Census, ParticlePicture, Structure};
use crate::scene::view::{Colouring, View};

/// Each with its name, and what it shows.
pub(crate) const COLOURINGS: [(Colouring, &str, &str); 8] = [
    (Colouring::Type, "Type", "The type of each particle"),
    (Colouring::Speed, "Speed", "How fast each particle is"),
    (Colouring::Energy, "Potential energy", "Each particle's share of the potential energy"),
    (Colouring::Force, "Force", "The size of the net force"),
    (Colouring::Displacement, "Displacement", "How far each particle has come"),
    (
        Colouring::Coordination,
        "Coordination",
        "The number of close neighbours: 12 in a close-packed crystal, 6 in a flat one",
    ),
    (
        Colouring::Structure,
        "Local structure",
        "fcc, hcp, bcc or liquid; in two dimensions, sites with 5, 6 or 7 neighbours",
    ),
    (Colouring::Molecule, "Chain", "Each molecule in one colour"),
];

/// The factor on every bead's radius. At full size, bonded beads would hide their bonds.
pub(crate) fn bead_scale(picture: &ParticlePicture, view: &View) -> f32 {
    view.particle_size.unwrap_or(if picture.bonds.is_empty() { 1.0 } else { 0.6 }) as f32
}

/// Those that the colour bar of this picture would have.
pub(crate) fn bar_ends(picture: &ParticlePicture, view: &View) -> [f64; 2] {
    legend(picture, view, &Legend::default()).bar.map_or([0.0, 1.0], |(_, ends)| ends.map(f64::from))
}

pub(super) fn legend(picture: &ParticlePicture, view: &View, earlier: &Legend) -> Legend {
    let mut legend = of_colouring(picture, view, earlier);
    if picture.held.any_pinned && picture.quantity.is_none() {
        legend.key.push(("Pinned".into(), super::colours::PINNED));
    }
    if picture.members.iter().any(|all| all.iter().any(|member| member.is_selected)) {
        legend.key.push(("Selected".into(), super::colours::SELECTED));
    }
    legend
}

fn of_colouring(picture: &ParticlePicture, view: &View, earlier: &Legend) -> Legend {
    let mut legend = match (&picture.quantity, view.colour) {
        (Some(quantity), _) if picture.quantity == view.values => {
            Legend::of_values(quantity, values(picture), earlier)
        }
        (Some(quantity), _) => return Legend::of_values(quantity, values(picture), earlier),
        _ if !picture.groups.is_empty() => Legend::of_types(&picture.groups),
        (_, Colouring::Structure) => {
            return picture.census.map(|census| of_structures(&census, view)).unwrap_or_default();
        }
        (_, Colouring::Molecule) if !picture.bonds.is_empty() => Legend::of_types(&[]),
        (_, Colouring::Type | Colouring::Molecule) => Legend::of_types(&picture.names),
        (_, colouring) => {
            let name = COLOURINGS.iter().find(|entry| entry.0 == colouring).expect("each has a name").1;
            let mut values = values(picture);
            if colouring == Colouring::Coordination {
                // Whole numbers, with room below for the rare defect that the sample lacks.
                let most = values.iter().copied().fold(4.0, f32::max);
                values = vec![values.into_iter().fold(most - 4.0, f32::min), most];
            }
            Legend::of_values(name, values, earlier)
        }
    };
    if let (Some((_, ends)), Some(range)) = (&mut legend.bar, view.colour_range) {
        *ends = range.map(|end| end as f32);
    }
    if let Some(census) = picture.census.filter(|_| view.hide_perfect) {
        let (perfect, none) = (census.perfect(), [0; 4]);
        legend.tally = vec![String::new(); legend.key.len()];
        legend.tally.push(tally(&census, perfect));
        legend.key.push((format!("{}, hidden", title(perfect, census.flat)), none));
    }
    legend
}

/// Of some beads that stand for all that are not hidden.
fn values(picture: &ParticlePicture) -> Vec<f32> {
    let mut sample = picture.beads.sample().into_owned();
    sample.retain(|bead| ![Bead::PINNED, Bead::SELECTED].contains(&bead.value));
    let enough = sample.iter().filter(|bead| bead.radius > 0.0).count() >= 8;
    sample.iter().filter(|bead| bead.radius > 0.0 || !enough).map(|bead| bead.value).collect()
}

fn of_structures(census: &Census, view: &View) -> Legend {
    let mut legend = Legend::default();
    for (structure, _) in census.entries() {
        let (title, colour) = (title(structure, census.flat), structure_colour(structure, census.flat));
        let hidden = view.hide_perfect && structure == census.perfect();
        legend.key.push(if hidden { (format!("{title}, hidden"), [0; 4]) } else { (title.into(), colour) });
        legend.tally.push(tally(census, structure));
        legend.palette[structure as usize] = colour;
    }
    legend
}

fn title(structure: Structure, flat: bool) -> &'static str {
    match structure {
        Structure::Disordered if flat => "Other",
        Structure::Disordered => "Liquid or defect",
        Structure::Icosahedral => "Icosahedral",
        Structure::Fivefold => "5-fold",
        Structure::Sixfold => "6-fold",
        Structure::Sevenfold => "7-fold",
        crystal => crystal.name(),
    }
}

fn tally(census: &Census, structure: Structure) -> String {
    indicatif::HumanCount(census.counts[structure as usize]).to_string()
}

pub(super) fn add_bonds(
    picture: &ParticlePicture,
    bounds: &Bounds,
    bead_scale: f32,
    legend: &Legend,
    shapes: &mut Shapes,
) {
    if picture.bonds.is_empty() {
        return;
    }
    let all = picture.beads.on_host();
    shapes.rods.reserve(picture.bonds.len());
    for bond in picture.bonds.iter() {
        let [Some(first), Some(second)] = bond.map(|index| all.get(index as usize)) else { continue };
        let beads = [first, second];
        if !beads.iter().all(|bead| bounds.shows(bead)) {
            continue;
        }
        let ends = beads.map(|bead| Vec3::from(bead.position));
        let colours = beads.map(|bead| legend.colour_of(bead.value));
        let radius = 0.45 * bead_scale * beads[0].radius.min(beads[1].radius);
        let separation = bounds.nearest_image(ends[1] - ends[0]);
        if separation == ends[1] - ends[0] {
            shapes.rods.push(Rod { ends, radius, colours });
        } else {
            // Across a periodic side, each bead gets its own half.
            shapes.rods.extend([(0, 0.5), (1, -0.5)].map(|(end, share)| Rod {
                ends: [ends[end], ends[end] + share * separation],
                radius,
                colours: [colours[end]; 2],
            }));
        }
    }
}
