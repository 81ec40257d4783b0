//! Named functions of one variable other than time.

use crate::base::units::Dimension;

/// A table such as g(r), by the names that `--log` gives its file and its columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    pub(crate) name: String,
    pub(crate) x_name: String,
    pub(crate) x: Vec<f64>,
    /// Each as long as `x`.
    pub(crate) series: Vec<(String, Vec<f64>)>,
    /// Those of the columns.
    pub(crate) dimensions: Vec<Dimension>,
    /// Whether the run gathers it point by point, as a scan. Otherwise it is of the present step.
    pub(crate) is_result: bool,
}

impl Curve {
    /// Such as `rdf`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The values of a column such as `r` or `g`.
    pub fn column(&self, name: &str) -> Option<&[f64]> {
        self.columns().find(|(other, _)| *other == name).map(|(_, values)| values)
    }

    /// The variable, and then each function of it.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &[f64])> {
        let series = self.series.iter().map(|(name, values)| (name.as_str(), &values[..]));
        std::iter::once((self.x_name.as_str(), &self.x[..])).chain(series)
    }

    /// Of the present step, with no series yet.
    pub(crate) fn new(
        name: impl Into<String>,
        x_name: impl Into<String>,
        (dimension, x): (Dimension, Vec<f64>),
    ) -> Self {
        let (name, x_name) = (name.into(), x_name.into());
        Self { name, x_name, x, series: Vec::new(), dimensions: vec![dimension], is_result: false }
    }

    pub(crate) fn with(
        mut self,
        name: impl Into<String>,
        (dimension, values): (Dimension, Vec<f64>),
    ) -> Self {
        self.series.push((name.into(), values));
        self.dimensions.push(dimension);
        self
    }

    /// From the engine's units to the user's.
    pub(crate) fn stated_in(mut self, factor: impl Fn(Dimension) -> f64) -> Self {
        let columns = std::iter::once(&mut self.x).chain(self.series.iter_mut().map(|(_, y)| y));
        for (values, &dimension) in columns.zip(&self.dimensions) {
            values.iter_mut().for_each(|value| *value *= factor(dimension));
        }
        self
    }

    /// Whether it ends in the errors of its series, as an average over time does.
    pub(crate) fn has_errors(&self) -> bool {
        self.series.last().is_some_and(|(name, _)| name.ends_with("_error"))
    }

    /// Without the points at which a series has no finite value.
    pub(crate) fn without_gaps(mut self) -> Self {
        let whole: Vec<bool> =
            (0..self.x.len()).map(|point| self.series.iter().all(|(_, y)| y[point].is_finite())).collect();
        for values in self.series.iter_mut().map(|(_, y)| y).chain([&mut self.x]) {
            let mut whole = whole.iter();
            values.retain(|_| whole.next() == Some(&true));
        }
        self
    }

    pub(crate) fn dimension(&self, column: &str) -> Option<Dimension> {
        self.columns().position(|(name, _)| name == column).map(|place| self.dimensions[place])
    }
}
