//! From a frame to a pose: each layer's mix, the layers over each other, and then the smoother.

mod caches;
mod checkpoints;
mod engine;
mod keeping;
mod layering;
mod mixing;
mod poser;
#[cfg(test)]
mod smoother_tests;
mod smoothing;
mod stream;
#[cfg(test)]
mod tests;

pub(crate) use poser::Poser;
#[cfg(any(test, feature = "bench"))]
pub(crate) use stream::Stream;
