//! Cases that once gave wrong results.
