//! Tests on small files that are built here.
