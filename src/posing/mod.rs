//! From a frame to a pose: each layer's mix, the layers over each other, inertial blends, and then the foot lock.

mod caches;
mod checkpoints;
mod contact_weights;
mod engine;
mod footfalls;
mod inertia;
mod layering;
mod locking;
mod mixing;
mod poser;
mod run_up;
#[cfg(test)]
mod tests;

pub(crate) use contact_weights::ContactWeight;
#[cfg(any(test, feature = "bench"))]
pub(crate) use locking::strays_from_one_pass;
pub(crate) use poser::Poser;
