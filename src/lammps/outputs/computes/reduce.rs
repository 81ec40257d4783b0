//! `reduce`, `slice` and `global/atom`, which pick among numbers or make fewer of them.

use serde::{Deserialize, Serialize};

use super::MOST_NUMBERS;
use crate::base::error::{Error, Result};
use crate::lammps::outputs::inputs::{Form, Input, take_names};
use crate::lammps::{Array, Group, Look, Script, Shape, Values, Words};

pub(super) const KEYWORDS: &str =
    "sum, min, max, ave, sumsq, avesq, sumabs, aveabs, minabs, maxabs; replace, inputs";
const MODES: [&str; 10] =
    ["sum", "min", "max", "ave", "sumsq", "avesq", "sumabs", "aveabs", "minabs", "maxabs"];
/// The least of no numbers, as LAMMPS has it.
const BIG: f64 = 1e20;

/// The result, and for `min` and `max` the index that it was found at.
pub(super) fn reduced(mode: &str, numbers: impl Iterator<Item = (usize, f64)>) -> (f64, Option<usize>) {
    let (operation, form) = mode.split_at_checked(3).unwrap_or_default();
    let numbers = numbers.map(|(index, number)| match form {
        "sq" => (number * number, Some(index)),
        "abs" => (number.abs(), Some(index)),
        _ => (number, Some(index)),
    });
    match operation {
        "min" => numbers.fold((BIG, None), |best, own| if own.0 < best.0 { own } else { best }),
        "max" => numbers.fold((-BIG, None), |best, own| if own.0 > best.0 { own } else { best }),
        _ => {
            let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), (own, _)| (sum + own, count + 1.0));
            (if operation == "ave" { sum / f64::max(count, 1.0) } else { sum }, None)
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Reduction {
    region: Option<String>,
    mode: String,
    inputs: Vec<(Input, Form)>,
    /// The first input is taken where the second has its extreme.
    replaced: Vec<[usize; 2]>,
}

impl Reduction {
    pub(super) fn read(script: &Script, words: &mut Words, region: Option<&str>) -> Result<(Self, Shape)> {
        let (mode, mut inputs, mut replaced) = (words.choice("the mode", &MODES)?, Vec::new(), Vec::new());
        for name in take_names(words)? {
            let form = Input::form_of(script, name, &[Form::PerAtom, Form::Local]);
            inputs.extend(
                Input::read_all(script, words, &[name], form)?.into_iter().map(|input| (input, form)),
            );
        }
        while let Some(keyword) = words.optional() {
            match keyword {
                "inputs" => _ = words.choice(keyword, &["peratom", "local"])?,
                "replace" => {
                    words.require(mode.starts_with('m'), "`replace` needs the mode `min` or `max`")?;
                    let mut next = || words.range("the input", inputs.len()).map(|range| range.start() - 1);
                    replaced.push([next()?, next()?]);
                }
                _ => return Err(words.unsupported(keyword)),
            }
        }
        let shape = Shape::of_numbers(vec![mode.starts_with("sum"); inputs.len()]);
        Ok((Self { region: region.map(String::from), mode: mode.into(), inputs, replaced }, shape))
    }

    pub(super) fn count(&self) -> usize {
        self.inputs.len()
    }

    /// The operation, the per-atom formula that it takes, and the region.
    pub(super) fn as_formula(&self, at: usize) -> Option<(&str, String, Option<&str>)> {
        let (Input { name, .. }, form) = self.inputs.get(at)?;
        let (operation, formula) = match self.mode.split_at_checked(3)? {
            (operation, "sq") => (operation, format!("{name}^2")),
            (operation, "abs") => (operation, format!("abs({name})")),
            (operation, _) => (operation, name.clone()),
        };
        let is_plain = *form == Form::PerAtom && self.replaced.is_empty();
        is_plain.then_some((operation, formula, self.region.as_deref()))
    }

    pub(super) fn values(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        let members = script.selected(look, group, self.region.as_deref())?;
        let numbers = |at: usize| self.inputs[at].0.numbers(script, look, self.inputs[at].1);
        let reduce = |at: usize| {
            let counts = |(index, _): &(usize, f64)| self.inputs[at].1 == Form::Local || members[*index];
            Ok(reduced(&self.mode, numbers(at)?.into_iter().enumerate().filter(counts)))
        };
        let mut results: Vec<_> = (0..self.inputs.len()).map(reduce).collect::<Result<_>>()?;
        for &[own, leading] in &self.replaced {
            let numbers = numbers(own)?;
            results[own].0 = results[leading].1.and_then(|index| numbers.get(index).copied()).unwrap_or(0.0);
        }
        Ok(Values { scalar: results[0].0, ..Values::of_vector(results.iter().map(|result| result.0)) })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Slice {
    /// Counted from 0.
    first: usize,
    stride: usize,
    count: usize,
    inputs: Vec<Input>,
}

impl Slice {
    pub(super) fn read(script: &Script, words: &mut Words) -> Result<(Self, Shape)> {
        let mut number = |what| words.count::<u32>(what).map(|number| number as usize);
        let (start, stop, stride) = (number("Nstart")?, number("Nstop")?, number("Nskip")?);
        let names = take_names(words)?;
        let inputs = Input::read_all(script, words, &names, Form::Vector)?;
        let count = stop.saturating_sub(start).div_ceil(stride);
        words
            .require((1..=MOST_NUMBERS / inputs.len()).contains(&count), "the slice is empty or too long")?;
        let mut shape =
            Shape::of_columns(inputs.iter().map(|input| input.is_extensive(script, Form::Vector)).collect());
        shape.vector = shape.vector.map(|_| count);
        Ok((Self { first: start - 1, stride, count, inputs }, shape))
    }

    pub(super) fn values(&self, script: &Script, look: &Look) -> Result<Values> {
        let slice = |input: &Input| {
            let numbers = input.numbers(script, look, Form::Vector)?;
            let taken: Vec<_> =
                numbers.into_iter().skip(self.first).step_by(self.stride).take(self.count).collect();
            let why = || Error::input(format!("`{}` ends before the slice does", input.name));
            if taken.len() == self.count { Ok(taken) } else { Err(why()) }
        };
        Ok(Values::of_array(Array::of_columns(&self.inputs.iter().map(slice).collect::<Result<Vec<_>>>()?)))
    }
}

/// `global/atom` and `chunk/spread/atom`: each atom gets the elements of some vectors that a value of its own numbers.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Lookup {
    index: Input,
    vectors: Vec<Input>,
}

impl Lookup {
    /// The `prefix` goes before the first word.
    pub(super) fn read(script: &Script, words: &mut Words, prefix: &str) -> Result<(Self, Shape)> {
        let (index, names) = (prefix.to_owned() + words.word("the index")?, take_names(words)?);
        let index = Input::read(script, words, &index, Form::PerAtom)?;
        let vectors = Input::read_all(script, words, &names, Form::Vector)?;
        let shape = Shape::of_atoms(vectors.len());
        Ok((Self { index, vectors }, shape))
    }

    pub(super) fn values(&self, script: &Script, look: &Look, group: Group) -> Result<Values> {
        let vectors = self.vectors.iter().map(|own| own.numbers(script, look, Form::Vector));
        let (vectors, members): (Vec<_>, _) =
            (vectors.collect::<Result<_>>()?, group.members(&look.atoms()?.system));
        let rows = self.index.numbers(script, look, Form::PerAtom)?.into_iter().zip(members);
        let rows = rows.map(|(number, is_in)| (number as usize).checked_sub(1).filter(|_| is_in));
        let numbers = rows.flat_map(|row| vectors.iter().map(move |vector| vector.get(row?).copied()));
        Ok(Values::of_each(vectors.len(), numbers.map(Option::unwrap_or_default)))
    }
}
