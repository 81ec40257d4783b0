//! The files behind `formats`: finding and opening them, gzip, replacing them whole, keeping what is
//! replaced, and going on in those of a resumed run.
//!
//! The types of `formats` get here those of their methods that take the path of a file.

pub(crate) mod backup;
pub(crate) mod blocks;
pub(crate) mod checkpoint;
pub(crate) mod continuation;
pub(crate) mod input;
pub(crate) mod kind;
pub(crate) mod output;
pub(crate) mod table;
pub(crate) mod trajectory;
