//! One object: its keys, its mask and where it is.

use std::f64::consts::TAU;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, I64Vec3, IVec3};

use super::mask::{Mask, Placed};
use super::motion::Motion;
use super::roundness;
use super::shape::Solid;
use crate::base::error::{Error, Result, require};
use crate::formats::qmin_boundary::{self, Boundary};
use crate::formats::qmin_state::{Content, State};
use crate::formats::qmin_text::{self, Kind};
use crate::formats::recognition::Opening;
use crate::formats::text::TextFile;
use crate::frame::{Outline, Pose};
use crate::nematic::fields::Grid;
use crate::nematic::material::Material;
use crate::nematic::physics::Surface;
use crate::scene::nematic::{Anchoring, Object, Shape};
use crate::storage::blocks::completed;

#[derive(Clone)]
pub(super) struct Body {
    /// With the defaults filled in, but `center` as it was when they were last set.
    pub keys: Object,
    pub solid: Option<Solid>,
    pub mask: Arc<Mask>,
    /// As a file gave them, before `keys.strength`.
    pub surfaces: Vec<Surface>,
    /// Whether it consists of spheres that prefer no direction to another.
    pub is_round: bool,
    /// What the user should know of its file.
    pub remark: Option<String>,
    /// The centre for which the mask was made.
    pub origin: DVec3,
    pub center: DVec3,
    /// The whole sites by which the mask has moved: `center - origin`, rounded.
    pub shift: I64Vec3,
    pub motion: Motion,
}

/// What is the same for all objects of a lattice.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub grid: Grid,
    pub material: &'a Material,
    pub folder: &'a Path,
}

/// From a boundary file or from the marked sites of a saved state, with a remark on what was read.
async fn read_boundaries(
    path: &Path,
    keys: &Object,
    material: &Material,
) -> Result<(Vec<Boundary>, Option<String>)> {
    let first = completed(path).unwrap_or(path.to_owned());
    if qmin_text::recognise(&Opening::read(&first)?.text) != Some(Kind::Tensors) {
        let file = TextFile::read_long(path).await?;
        return Ok((qmin_boundary::read(&file).await?, qmin_text::open_end(path, file.text())));
    }
    let state = State::survey(path, Content::Tensors).await?;
    if state.stride > 1 {
        return Err(Error::in_file(path, "holds too few of its objects' sites to give their surfaces"));
    }
    let boundaries = state.boundaries(Object::USUAL_STRENGTH, material.first_order).await?;
    if boundaries.len() >= u16::MAX.into() {
        return Err(Error::in_file(path, "marks more objects than a lattice can hold"));
    }
    let remark = format!(
        "{} marks the sites of {} object(s), but lacks their anchoring strength, which is taken as {}; \
         set the object's `strength`, or give a boundary file as its `file`",
        path.display(),
        boundaries.len(),
        Object::USUAL_STRENGTH
    );
    Ok((boundaries, keys.strength.is_none().then_some(remark)))
}

impl Body {
    /// `key` is that of the object, such as `object.2`.
    pub async fn new(
        keys: &Object,
        key: &str,
        Setting { grid, material, folder }: Setting<'_>,
    ) -> Result<Self> {
        let mut keys = keys.clone();
        let (solid, mask, surfaces, origin, usual_center);
        let mut remark = None;
        if let Some(shape) = keys.shape {
            let smooth = Solid::new(shape, &keys, grid);
            let order = keys.order.unwrap_or(material.first_order);
            usual_center = if shape == Shape::Wall { DVec3::ZERO } else { (grid.size / 2).as_dvec3() };
            origin = keys.center.map_or(usual_center, DVec3::from);
            keys.radius = if shape == Shape::Wall { keys.radius } else { Some(smooth.radius) };
            let strength = *keys.strength.get_or_insert(Object::USUAL_STRENGTH);
            surfaces =
                vec![Surface { strength, order, planar: u64::from(keys.anchoring == Anchoring::Planar) }];
            solid = Some(smooth);
            mask = Mask::of_shape(grid, &smooth, origin, &keys, material.theory.order, order).await;
            require(mask.entries.has_solid(), key, "is too small to cover any site")?;
            let is_directed = keys.pattern.is_none() || mask.stamps.iter().any(|it| it.data.norm2() > 0.0);
            require(
                is_directed || order == 0.0,
                &format!("{key}.pattern"),
                "gives no direction on the surface",
            )?;
        } else {
            let path = folder.join(keys.file.as_ref().expect("an object has a shape or a file"));
            require(
                material.theory.order.components() == 5,
                &format!("{key}.file"),
                "holds Q-tensors, which spins cannot use",
            )?;
            let boundaries;
            (boundaries, remark) = read_boundaries(&path, &keys, material).await?;
            let sites: Vec<DVec3> = boundaries
                .iter()
                .flat_map(|part| &part.sites)
                .map(|site| IVec3::from(site.0).as_dvec3())
                .collect();
            if sites.is_empty() || sites.iter().any(|site| site.abs().max_element() > 1e9) {
                return Err(Error::in_file(&path, "must hold at least one site, and none beyond 1e9"));
            }
            usual_center = sites.iter().sum::<DVec3>() / sites.len() as f64;
            origin = usual_center;
            surfaces = boundaries
                .iter()
                .map(|part| Surface {
                    strength: part.strength,
                    order: part.order,
                    planar: part.planar.into(),
                })
                .collect();
            solid = None;
            mask = Mask::of_boundaries(grid, &boundaries).await;
        }
        let center = DVec3::from(*keys.center.get_or_insert(usual_center.into()));
        let (shift, motion) = ((center - origin).round().as_i64vec3(), Motion::starting_at(center));
        let mask = Arc::new(mask);
        let is_round = match keys.shape {
            Some(shape) => {
                matches!(shape, Shape::Sphere | Shape::Cavity) && keys.anchoring != Anchoring::Oriented
            }
            None => {
                let placed = Placed { mask: mask.clone(), shift: IVec3::ZERO, first_surface: 0 };
                roundness::is_round(grid, &placed, &surfaces)
            }
        };
        Ok(Self { keys, solid, mask, surfaces, is_round, remark, origin, center, shift, motion })
    }

    /// Refuses an orbit whose circle is too wide for its period.
    pub fn require_slow_orbit(&self, key: &str) -> Result<()> {
        let Some(orbit) = &self.keys.orbit else { return Ok(()) };
        let speed = TAU * self.center.distance(orbit.center.into()) / orbit.period;
        require(
            speed <= Object::TOP_SPEED,
            &format!("{key}.orbit"),
            format_args!("would move the object by more than {} sites in a step", Object::TOP_SPEED),
        )
    }

    /// Whether `keys` describe the same mask, wherever it is.
    pub fn fits(&self, keys: &Object) -> bool {
        // Any key that is not named here counts as part of the form.
        let form = |keys: &Object| Object {
            center: None,
            strength: None,
            carry: false,
            mobility: 0.0,
            ..keys.at_rest()
        };
        form(&self.keys) == form(keys)
    }

    pub fn described(&self) -> Object {
        Object { center: Some(self.center.into()), ..self.keys.clone() }
    }

    pub fn surfaces(&self) -> impl Iterator<Item = Surface> {
        let strength = self.keys.strength.or(self.solid.map(|_| Object::USUAL_STRENGTH));
        self.surfaces
            .iter()
            .map(move |surface| Surface { strength: strength.unwrap_or(surface.strength), ..*surface })
    }

    pub fn placed(&self, grid: Grid, first_surface: u16) -> Placed {
        let shift = self.shift.rem_euclid(grid.size.as_i64vec3()).as_ivec3();
        Placed { mask: self.mask.clone(), shift, first_surface }
    }

    /// The next whole-site move on the way from `from` to `to`: the share of the way at which it
    /// falls due, its axis and its sign.
    pub fn next_hop(&self, from: DVec3, to: DVec3) -> Option<(f64, usize, i32)> {
        let resting = self.origin + self.shift.as_dvec3();
        let due = (0..3).filter(|&axis| (to[axis] - resting[axis]).abs() > 0.5).map(|axis| {
            let sign = (to[axis] - resting[axis]).signum();
            let share = (resting[axis] + 0.5 * sign - from[axis]) / (to[axis] - from[axis]);
            (share.clamp(0.0, 1.0), axis, sign as i32)
        });
        due.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub fn drawn(&self, grid: Grid, force: [f64; 3]) -> Pose {
        let size = grid.size.as_dvec3();
        let center = self.center - size * ((self.center + 0.5) / size).floor();
        let outline = self.solid.map(|solid| Outline {
            shape: solid.shape,
            axis: solid.axis.as_vec3().into(),
            radius: solid.radius as f32,
            length: solid.length as f32,
            tube_radius: solid.tube_radius as f32,
        });
        let [center, offset] = [center, center - self.origin].map(|vector| vector.as_vec3().into());
        Pose { center, force: force.map(|part| part as f32), outline, skin: self.mask.skin.clone(), offset }
    }
}
