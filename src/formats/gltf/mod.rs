//! Writing the user's model again, with repaired clips or with a take baked in. All else stays as it was.

mod channels;
mod character;
mod repaired;
mod take;

pub(crate) use repaired::with_repaired_clips;
pub(super) use take::bake;

#[cfg(test)]
mod tests;
