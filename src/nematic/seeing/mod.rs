//! Pictures and defects of a lattice. Everything here only reads the sites.
//!
//! What touches every site runs where the sites are, behind [`Eyes`]. What it finds is little, and
//! is joined into lines and surfaces on the host.

mod cores;
mod cpu;
mod defects;
mod export;
mod eyes;
mod gpu;
mod measures;
mod microscope;
mod rays;
mod split;
#[cfg(test)]
mod tests;
mod tracing;
mod winding;

pub(super) use measures::biaxiality;

use std::path::Path;
use std::sync::Arc;

use super::block::Block;
use super::layout::Layout;
use super::material::Material;
use super::objects::Placed;
use super::source::Source;
use crate::base::error::Result;
use crate::frame::{Body, Constants, Defects, Glyph, LatticePicture, Pose, Sample, Sheet};
use crate::scene::view::{DefectStyle, Measure, Microscope, View};
use eyes::{Eyes, Plane, Probe, Sight};
use rays::Light;

/// The most glyphs along one side of a slice.
const MOST_GLYPHS: u32 = 64;
/// The most values along one side of a coloured slice or a micrograph.
const MOST_PIXELS: u32 = 1024;

/// A lattice as it stands at one step.
pub(crate) struct Subject<'a> {
    pub layout: Layout,
    pub material: &'a Material,
    /// The thermal energy kT.
    pub noise: f64,
    pub source: Source<'a>,
}

impl Subject<'_> {
    fn sight(&self) -> Sight<'_> {
        let (Self { layout, material, .. }, kind) = (self, self.material.kind);
        let (layout, own) = (*layout, self.own_eyes());
        let eyes = if layout.split.any() { Box::new(split::SplitEyes { layout, kind, own }) } else { own };
        Sight { grid: layout.lattice, material, noise: self.noise, eyes }
    }

    /// On this rank's block.
    fn own_eyes(&self) -> Box<dyn Eyes + '_> {
        let Block { grid, own, .. } = self.layout.own();
        match &self.source {
            Source::Host(sites) => {
                Box::new(cpu::HostEyes { grid, own, kind: self.material.kind, sites: *sites })
            }
            Source::Device(sites) => Box::new(gpu::DeviceEyes { sites, count: own.sites() }),
        }
    }
}

/// What is kept from one look to the next.
#[derive(Clone, Default)]
pub(crate) struct Seeing {
    microscope: Option<Microscope>,
    /// These two are of the present state, once something has asked.
    defects: Option<Arc<Defects>>,
    light: Option<Sheet<Light>>,
}

impl Seeing {
    pub fn new(view: &View) -> Self {
        Self { microscope: view.microscope.clone(), ..Self::default() }
    }

    pub fn configure(&mut self, view: &View) {
        if self.microscope != view.microscope {
            (self.microscope, self.light) = (view.microscope.clone(), None);
        }
    }

    /// Says that the sites have changed.
    pub fn forget(&mut self) {
        (self.defects, self.light) = (None, None);
    }

    /// Adds the defects, and what the microscope lets through.
    pub fn add_readings(&mut self, subject: &Subject, sample: Sample) -> Result<Sample> {
        let sight = &subject.sight();
        let sample = defects::add_readings(sample, sight, &*self.defects(sight)?);
        Ok(match self.light(sight)? {
            Some(light) => sample.with("transmission", microscope::transmission(&light.values)),
            None => sample,
        })
    }

    /// Every point defect, and a few thousand points along the lines.
    pub fn defect_places(&mut self, subject: &Subject) -> Result<Vec<glam::DVec3>> {
        let defects = self.defects(&subject.sight())?;
        let on_lines = || defects.lines.iter().flat_map(|line| &line.points);
        let points = on_lines()
            .step_by(on_lines().count() / 4096 + 1)
            .chain(defects.points.iter().map(|point| &point.place));
        Ok(points.map(|point| point.position).collect())
    }

    pub fn picture(
        &mut self,
        subject: &Subject,
        view: &View,
        (bodies, poses): (Vec<Body>, Vec<Pose>),
    ) -> Result<LatticePicture> {
        let sight = &subject.sight();
        let size = sight.grid.size.as_uvec3().into();
        let mut picture = LatticePicture {
            size,
            spins: sight.kind().is_spins(),
            bulk_order: sight.material.nematic_order() as f32,
            constants: constants(sight.material).into(),
            defects: self.defects(sight)?,
            micrograph: self.light(sight)?.map(microscope::colours),
            bodies,
            poses,
            ..LatticePicture::default()
        };
        if picture.micrograph.is_some() {
            return Ok(picture);
        }
        let (axis, layer) = view.slice_through(size);
        if view.glyphs {
            let plane = Plane::new(sight.grid, axis, layer, MOST_GLYPHS);
            (picture.glyphs, picture.glyph_spacing) = (glyphs(sight, &plane)?, plane.spacing);
        }
        if view.slice_measure(size) != Measure::None {
            let plane = Plane::new(sight.grid, axis, layer, MOST_PIXELS);
            let values = sight.probe(plane.sites(), Probe::Measure(view.slice_measure(size)))?;
            picture.slice = Some(plane.sheet(values));
        }
        let drawn = if view.defects == DefectStyle::Tubes { &picture.defects } else { &Defects::default() };
        if view.defects != DefectStyle::None && !sight.is_single_layer() && drawn.crowd.is_none() {
            let cores = cores::surfaces(sight, view.core_threshold, drawn)?;
            (picture.cores_crowded, picture.cores) = (cores.is_none(), cores.unwrap_or_default());
        }
        Ok(picture)
    }

    /// Writes the measures of every site, or the defects.
    pub fn save(&mut self, subject: &Subject, objects: &[Placed], stride: u32, path: &Path) -> Result<()> {
        let sight = &subject.sight();
        match crate::formats::text::format_extension(path).as_str() {
            "vti" => export::measures(sight, objects, stride, path),
            _ => crate::frame::polylines::write(path, &*self.defects(sight)?),
        }
    }

    fn defects(&mut self, sight: &Sight) -> Result<Arc<Defects>> {
        match &self.defects {
            Some(defects) => Ok(defects.clone()),
            None => Ok(self.defects.insert(Arc::new(defects::find(sight)?)).clone()),
        }
    }

    fn light(&mut self, sight: &Sight) -> Result<Option<&Sheet<Light>>> {
        if let (Some(microscope), None) = (&self.microscope, &self.light) {
            self.light = Some(microscope::look(sight, microscope, MOST_PIXELS)?);
        }
        Ok(self.light.as_ref())
    }
}

fn glyphs(sight: &Sight, plane: &Plane) -> Result<Vec<Glyph>> {
    let kind = sight.kind();
    let liquid = plane.sites().zip(sight.tensors(plane.sites())?).filter(|(_, q)| !q.0[0].is_nan());
    Ok(liquid
        .map(|(site, q)| Glyph {
            position: site.as_vec3().into(),
            director: measures::director(kind, q).as_vec3().into(),
            order: if kind.is_spins() { 1.0 } else { q.largest_eigenvalue() as f32 },
        })
        .collect())
}

fn constants(material: &Material) -> Constants {
    let (frank, transition) = (material.frank_constants(), material.transition());
    Constants { landau: material.elastic, frank, pitch: material.pitch(), transition }
}
