//! `fix adapt`: coefficients that follow a variable.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Forces;
use super::terms::KINDS;
use crate::base::error::{Error, Result};
use crate::formats::text::shortened;
use crate::lammps::{Act, Fix, Intervention, Look, Role, Script, Value, Words, type_range};
use crate::laws::parameter::Parameter;
use crate::scene::particles::{AngleStyle, BondStyle, TermStyle};

/// LAMMPS's other names for a parameter, with its key.
const SYNONYMS: [[&str; 2]; 10] = [
    ["a", "epsilon"],
    ["d0", "epsilon"],
    ["e0", "epsilon"],
    ["alpha", "epsilon"],
    ["kappa", "k"],
    ["k", "k4"],
    ["gamr", "gamma_r"],
    ["gama", "gamma_a"],
    ["nn", "gamma_r"],
    ["mm", "gamma_a"],
];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Adapt {
    /// 0 for the start of a run alone.
    every: u64,
    targets: Vec<Target>,
    scales: bool,
    resets: bool,
    follows_clock: bool,
    /// As they were at the start of the run.
    original: Box<Forces>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Target {
    /// `pair`, `bond` or `angle`.
    kind: String,
    style: String,
    parameter: String,
    /// From 0. A bond or an angle has the same twice.
    types: [RangeInclusive<usize>; 2],
    value: Value,
}

impl Target {
    fn error(&self, lack: &str) -> Error {
        Error::input(format!("the {} style `{}` {lack}", self.kind, shortened(&self.style)))
    }

    /// Among the numbers of a `_coeff` command.
    fn place(&self, parameters: &[Parameter]) -> Result<usize> {
        let name = self.parameter.to_lowercase();
        let synonyms = SYNONYMS.iter().filter(|[other, _]| *other == name).map(|[_, key]| *key);
        let place = |key: &str| parameters.iter().position(|parameter| parameter.key == key);
        let found = [&*name].into_iter().chain(synonyms).find_map(place);
        found.ok_or_else(|| {
            self.error(&format!("is not supported with the parameter `{}`", shortened(&self.parameter)))
        })
    }

    fn term_place<S: TermStyle>(&self) -> Result<usize> {
        let style = S::ALL.iter().find(|style| style.law().lammps == self.style && !style.has_file());
        self.place(style.map_or(&[], |style| style.law().lammps_parameters()))
    }

    /// Gives the parameter what `change` makes of its `original` value. As in LAMMPS, mixed pairs are mixed anew.
    fn apply(&self, forces: &mut Forces, original: &Forces, change: impl Fn(f64) -> f64) -> Result<()> {
        let set = |own: &mut Vec<f64>, old: Option<&Vec<f64>>, place: usize| {
            let old = old.and_then(|old| old.get(place));
            own.get_mut(place).into_iter().for_each(|own| *own = change(*old.unwrap_or(own)));
        };
        if self.kind == "pair" {
            let (name, number) = self.style.split_once(':').unwrap_or((&self.style, "1"));
            let at = number
                .parse::<usize>()
                .ok()
                .and_then(|number| forces.pair.named(name).get(number.checked_sub(1)?).copied());
            let at = at.ok_or_else(|| self.error("is not in use"))?;
            let (place, old) = (self.place(forces.pair.parts[at].required())?, original.pair.parts.get(at));
            for (types, own) in Arc::make_mut(&mut forces.pair.parts[at].entries) {
                if (0..2).all(|k| self.types[k].contains(&(types[k] as usize - 1))) {
                    set(&mut own.numbers, old.and_then(|old| Some(&old.entries.get(types)?.numbers)), place);
                }
            }
            return Ok(());
        }
        let kind = usize::from(self.kind == KINDS[1]);
        let place = if kind == 0 { self.term_place::<BondStyle>() } else { self.term_place::<AngleStyle>() }?;
        if forces.terms[kind].entries.values().all(|own| own.style != self.style) {
            return Err(self.error("is not in use"));
        }
        // LAMMPS sets an angle as it keeps it, in radians.
        let is_radians = self.parameter == "theta0";
        for (number, own) in Arc::make_mut(&mut forces.terms[kind].entries) {
            if self.types[0].contains(number) && own.style == self.style {
                let old = original.terms[kind].entries.get(number).map(|old| &old.numbers);
                let old: Option<Vec<_>> =
                    old.map(|old| old.iter().map(|x| if is_radians { x.to_radians() } else { *x }).collect());
                set(&mut own.numbers, old.as_ref(), place);
                own.numbers
                    .get_mut(place)
                    .filter(|_| is_radians)
                    .into_iter()
                    .for_each(|own| *own = own.to_degrees());
            }
        }
        Ok(())
    }
}

impl Adapt {
    pub fn read(script: &mut Script, words: &mut Words, _: &mut Fix) -> Result<Self> {
        let every = words.whole("the interval")?;
        let mut own = Self {
            every,
            targets: Vec::new(),
            scales: false,
            resets: false,
            follows_clock: false,
            original: Box::default(),
        };
        while let Some(keyword) = words.optional() {
            let keywords = ["pair", "bond", "angle", "scale", "reset", "mass"];
            match words.among(keyword, "the keyword", &keywords)? {
                "scale" => own.scales = words.flag("scale")?,
                "reset" => own.resets = words.flag("reset")?,
                "mass" => _ = words.flag("mass")?,
                kind => {
                    let (style, parameter) =
                        (words.word("the style")?.into(), words.word("the parameter")?.into());
                    let all =
                        &script.world.types[keywords.iter().take_while(|other| **other != kind).count()];
                    let first = type_range(words, all)?;
                    let types = [first.clone(), if kind == "pair" { type_range(words, all)? } else { first }];
                    let value = words.value("the variable")?;
                    words.require(
                        matches!(value, Value::Variable(_)),
                        "the value must be a variable, as in `v_name`",
                    )?;
                    own.targets.push(Target { kind: kind.into(), style, parameter, types, value });
                }
            }
        }
        words.require(!own.targets.is_empty(), "names nothing to adapt").map(|()| own)
    }
}

impl Act for Adapt {
    fn role(&self) -> Role {
        Role::Bystander
    }

    fn begin(&mut self, script: &mut Script, _: &Fix) -> Result<()> {
        *self.original = Forces { before_run: None, ..script.forces.clone() };
        for target in &self.targets {
            target.apply(&mut script.forces.clone(), &self.original, |old| old)?;
            if let Value::Variable(name) = &target.value {
                script.check_variable(name)?;
            }
        }
        self.follows_clock = self.targets.iter().all(|target| script.follows_clock(&target.value));
        Ok(())
    }

    fn needs_look(&self) -> bool {
        !self.follows_clock
    }

    fn next_intervention(&self, script: &Script) -> u64 {
        let is_due = self.every > 0 && !script.clock.is_minimizing;
        (script.clock.step + 1).checked_next_multiple_of(self.every).filter(|_| is_due).unwrap_or(u64::MAX)
    }

    fn intervene(&mut self, script: &mut Script, _: &Fix, look: &Look) -> Result<Intervention> {
        let clock = &script.clock;
        if clock.is_minimizing || !(clock.step == clock.first || clock.step.is_multiple_of(self.every)) {
            return Ok(Intervention::default());
        }
        let values = self.targets.iter().map(|target| script.number(&target.value, look));
        let (values, forces) = (values.collect::<Result<Vec<_>>>()?, &mut script.forces);
        for (target, value) in self.targets.iter().zip(values) {
            let change = |old: f64| if self.scales { value * old } else { value };
            // What outlasts the run has the changes of those fixes alone that do not reset theirs.
            if self.resets && forces.before_run.is_none() {
                forces.before_run = Some(forces.clone().into());
            } else if let Some(lasting) = forces.before_run.as_mut().filter(|_| !self.resets) {
                target.apply(lasting, &self.original, change)?;
            }
            target.apply(forces, &self.original, change)?;
        }
        Ok(Intervention { forces: true, ..Intervention::default() })
    }
}
