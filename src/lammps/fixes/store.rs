//! `fix store/state`: values of the atoms, kept under their ids.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::act::{Act, Fix, Intervention, Role};
use super::watchers::after;
use crate::base::error::Result;
use crate::lammps::{Array, AtomValues, Look, Script, Shape, Values, Words};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Store {
    /// With 0 it stores once.
    pub every: u64,
    inputs: AtomValues,
    /// The columns that wait for the first run, as those of computes, fixes and variables do.
    waiting: Vec<bool>,
    ids: Arc<[u64]>,
    stored: Array,
}

impl Store {
    pub fn read(script: &mut Script, words: &mut Words, fix: &mut Fix) -> Result<Self> {
        let (every, names) = (words.whole("the interval")?, words.remaining().to_vec());
        let inputs = AtomValues::read(script, words)?;
        let is_reference = |name: &&str| ["c_", "f_", "v_"].iter().any(|prefix| name.starts_with(prefix));
        let waiting = match names.len() - words.remaining().len() == inputs.columns() {
            true => names.iter().take(inputs.columns()).map(is_reference).collect(),
            false => vec![true; inputs.columns()],
        };
        if words.take("com") {
            words.choice("com", &["no"])?;
        }
        let mut store = Self { every, inputs, waiting, ids: Arc::default(), stored: Array::default() };
        // A compute may not have its values yet.
        if let Err(error) = store.store(script, fix, &script.look(), None) {
            words.require(store.waiting.contains(&true), error)?;
            store.waiting.fill(true);
        }
        Ok(store)
    }

    /// For the atoms of a look. Those that came later have zeros.
    fn kept(&self, look: &Look) -> Result<Array> {
        let columns = self.inputs.columns();
        let row = |id| self.ids.binary_search(&id).ok().and_then(|at| self.stored.rows().nth(at));
        let numbers = look.atoms()?.system.particles.iter().flat_map(|atom| {
            let row = row(atom.id);
            (0..columns).map(move |column| row.map_or(0.0, |row| row[column]))
        });
        Ok(Array::new(columns, numbers))
    }

    fn store(&mut self, script: &Script, fix: &Fix, look: &Look, only: Option<&[bool]>) -> Result<()> {
        let (new, old) = (self.inputs.array(script, look, fix.group)?, self.kept(look)?);
        let is_new = |at: usize| only.is_none_or(|only| only[at % only.len()]);
        let numbers = (0..new.numbers.len()).map(|at| if is_new(at) { &new } else { &old }.numbers[at]);
        self.stored = Array::new(new.columns, numbers);
        self.ids = look.atoms()?.system.particles.iter().map(|atom| atom.id).collect();
        Ok(())
    }
}

impl Act for Store {
    fn role(&self) -> Role {
        Role::Bystander
    }

    fn shape(&self) -> Shape {
        let columns = self.inputs.columns();
        Shape { per_atom: Some(if columns == 1 { 0 } else { columns }), ..Shape::default() }
    }

    fn values(&self, _: &Script, _: &Fix, look: &Look) -> Result<Values> {
        Ok(Values { each: self.kept(look)?, ..Values::default() })
    }

    fn next_intervention(&self, script: &Script) -> u64 {
        if self.every == 0 { u64::MAX } else { after(script.clock.step, self.every, 0) }
    }

    fn intervene(&mut self, script: &mut Script, fix: &Fix, look: &Look) -> Result<Intervention> {
        let clock = &script.clock;
        if self.waiting.contains(&true) {
            self.store(script, fix, look, Some(&self.waiting.clone()))?;
            self.waiting.clear();
        } else if clock.step > clock.first && clock.step.is_multiple_of(self.every) && !clock.is_minimizing {
            self.store(script, fix, look, None)?;
        }
        look.forget();
        Ok(Intervention::default())
    }
}
