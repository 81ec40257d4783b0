//! A lattice in a checkpoint. Its sections list the sites of the whole lattice, with x changing
//! fastest, so the file does not depend on the ranks that wrote it. Each rank writes and reads its own.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Clock, Lattice, lattice_keys};
use crate::base::error::Result;
use crate::compute::{Compute, Precision};
use crate::formats::checkpoint::{Draft, Number, Reader, Section, Tally, Writer};
use crate::formats::npy;
use crate::formats::output::write_failed;
use crate::nematic::backend::Array;
use crate::nematic::grid::Grid;
use crate::nematic::layout::Layout;
use crate::nematic::material::{Heritage, Material};
use crate::nematic::objects::Whereabouts;
use crate::nematic::scan::Notes;
use crate::nematic::solver::Course;
use crate::nematic::tensor::Q;
use crate::ranks;
use crate::scene::Settings;

/// What the keys and the sites do not tell. The names of these fields, and of theirs, are the format.
#[derive(Serialize, Deserialize)]
struct Books {
    precision: Precision,
    material: Heritage,
    /// A coarse checkpoint has none: it holds Q alone, and starts from rest.
    past: Option<Past>,
}

#[derive(Serialize, Deserialize)]
struct Past {
    course: Course,
    objects: Vec<Whereabouts>,
    scan: Option<Notes>,
    time: Clock,
    told_of_clamping: bool,
    #[serde(default)]
    shortfall: Option<String>,
}

fn number(precision: Precision) -> Number {
    if precision == Precision::Single { Number::F32 } else { Number::F64 }
}

fn encoded(sites: &[Q<f64>], precision: Precision) -> Vec<u8> {
    npy::numbers(sites.iter().flat_map(|q| q.0), precision == Precision::Double)
}

fn decoded(bytes: &[u8], precision: Precision) -> Vec<Q<f64>> {
    match precision {
        Precision::Single => {
            bytes.as_chunks::<20>().0.iter().map(|&site| Q::<f32>(bytemuck::cast(site)).cast()).collect()
        }
        Precision::Double => bytes.as_chunks::<40>().0.iter().map(|&site| Q(bytemuck::cast(site))).collect(),
    }
}

impl Lattice {
    /// With the names of their sections.
    fn arrays(&self) -> Vec<(String, Array)> {
        let extras =
            (0..self.solver.vectors()).map(|vector| (format!("extra_{}", vector + 1), Array::Extra(vector)));
        [("q".into(), Array::Q), ("previous_q".into(), Array::Previous)].into_iter().chain(extras).collect()
    }

    pub(super) fn write_checkpoint(&self, draft: &Draft) -> Result<()> {
        let created = ranks::is_first().then(|| self.create(draft, Some(self.past()), &self.arrays()));
        let created = ranks::agree(created.transpose())?;
        let invitation = ranks::agree(created.as_ref().map_or(Ok(Vec::new()), Writer::invitation))?;
        let invitation = ranks::lists(&invitation).swap_remove(0);
        let Some(mut writer) = created else {
            let tallies = Writer::join(draft.path, &invitation)
                .and_then(|mut writer| self.write_sites(&mut writer).and_then(|()| writer.leave()));
            ranks::lists(&ranks::agree(tallies)?);
            return ranks::agree(Ok(()));
        };
        ranks::agree(self.write_sites(&mut writer))?;
        ranks::lists::<Tally>(&[]).iter().for_each(|tallies| writer.add(tallies));
        ranks::agree(writer.finish())
    }

    /// It is small, so the first rank writes all of it.
    pub(super) fn write_coarse_checkpoint(&self, draft: &Draft) -> Result<()> {
        let (only_q, precision) = (&self.arrays()[..1], self.solver.domain.precision());
        let mut writer = ranks::is_first().then(|| self.create(draft, None, only_q)).transpose()?;
        for batch in self.sampled(draft.stride).batches() {
            let (first, sites) = batch?;
            let values: Vec<_> =
                sites.iter().map(|site| if site.kind > 0 { Q::zero() } else { Q(site.values) }).collect();
            writer.iter_mut().try_for_each(|writer| {
                writer.write(&only_q[0].0, first as u64, &encoded(&values, precision))
            })?;
        }
        writer.map_or(Ok(()), Writer::finish)
    }

    fn past(&self) -> Past {
        Past {
            course: self.solver.course(),
            objects: self.objects.whereabouts(),
            scan: self.scan.as_ref().map(|scan| scan.notes.clone()),
            time: self.time.clone(),
            told_of_clamping: self.told_of_clamping,
            shortfall: self.shortfall.clone(),
        }
    }

    fn create(&self, draft: &Draft, past: Option<Past>, arrays: &[(String, Array)]) -> Result<Writer> {
        let (precision, sites) = (self.solver.domain.precision(), self.grid.coarse(draft.stride).sites());
        let books = Books { precision, material: self.material().heritage(), past };
        let section = |(name, _): &(String, Array)| Section {
            run: 1,
            ..Section::new(name, number(precision), 5, sites)
        };
        let books = serde_json::to_value(books).map_err(|error| write_failed(draft.path, error))?;
        draft.create(books, arrays.iter().map(section).collect())
    }

    fn write_sites(&self, writer: &mut Writer) -> Result<()> {
        let domain = &self.solver.domain;
        for (name, array) in self.arrays() {
            for rows in domain.block().own_rows() {
                let sites = domain.array(array, rows.local.clone())?;
                for (first, run) in rows.runs() {
                    writer.write(&name, first, &encoded(&sites[run], domain.precision()))?;
                }
            }
        }
        Ok(())
    }

    pub fn resume(
        settings: &Settings,
        folder: &Path,
        compute: &Compute,
        asked: Option<Precision>,
        reader: &Reader,
    ) -> Result<Self> {
        let (books, keys): (Books, _) = (reader.model()?, lattice_keys(settings));
        let size = keys.size.ok_or_else(|| reader.damaged("it gives no size for its lattice"))?;
        let grid = Grid::of(size);
        let section = |name: &str| {
            let section = reader.require(name, number(books.precision), 5)?;
            let fits = (section.records, section.run) == (grid.sites() as u64, 1);
            if fits {
                Ok(section)
            } else {
                Err(reader.damaged(format_args!("`{name}` does not fit the lattice")))
            }
        };
        section("q")?;
        let is_sound =
            |past: &Past| past.course.is_sound() && Whereabouts::suit(&past.objects, &settings.object);
        if !books.past.as_ref().is_none_or(is_sound) {
            return Err(reader.damaged("its minimiser or its objects are in an impossible state"));
        }
        let material = Material::inheriting(keys, books.material)?;
        let precisions = (asked.unwrap_or(books.precision), asked);
        let (layout, objects) =
            (Layout::over_ranks(grid)?, books.past.as_ref().map_or(&[][..], |past| &past.objects));
        let mut lattice = Self::empty(settings, folder, compute, precisions, layout, material, objects)?;
        let load = |lattice: &mut Self, (name, array): &(String, Array)| {
            let section = section(name)?;
            let own = ranks::agree(lattice.read_sites(reader, section, *array, books.precision))?;
            let mut total = Tally::default();
            ranks::each(own).into_iter().for_each(|tally| total += tally);
            reader.verify(section, total)
        };
        let arrays = lattice.arrays();
        let Some(past) = books.past else {
            load(&mut lattice, &arrays[0])?;
            lattice.solver.domain.changing().come_to_rest()?;
            return lattice.paint_objects().map(|()| lattice);
        };
        lattice.paint_objects()?;
        arrays.iter().try_for_each(|array| load(&mut lattice, array))?;
        lattice.solver.take_up(past.course, books.precision);
        if let (Some(scan), Some(notes)) = (&mut lattice.scan, past.scan) {
            scan.notes = notes;
        }
        let Past { time, told_of_clamping, shortfall, .. } = past;
        Ok(Self { time, told_of_clamping, shortfall, ..lattice })
    }

    fn read_sites(
        &mut self,
        reader: &Reader,
        section: &Section,
        array: Array,
        stored: Precision,
    ) -> Result<Tally> {
        let (block, site_bytes, mut tally) =
            (self.solver.domain.block(), encoded(&[Q::zero()], stored).len(), Tally::default());
        for rows in block.own_rows() {
            let mut bytes = vec![0; rows.local.len() * block.grid.size.x as usize * site_bytes];
            for (first, run) in rows.runs() {
                tally +=
                    reader.read(section, first, &mut bytes[run.start * site_bytes..run.end * site_bytes])?;
            }
            self.solver.domain.changing().set_array(array, rows.local.start, &decoded(&bytes, stored))?;
        }
        Ok(tally)
    }
}
