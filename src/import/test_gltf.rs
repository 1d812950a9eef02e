//! Builds small glTF files for tests.
