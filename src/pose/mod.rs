//! Pose maths: sample, blend, local-to-model and skin. Each writes into the caller's buffers.

pub(crate) mod reference;
pub(crate) mod skin;
