//! One physics suite, run on every backend in both precisions through the public API.

#[macro_use]
mod support;
mod abuse;
mod api;
mod formulas;
mod nematic;
mod particles;
