//! The executor through its public interface, on a real disk and with real commands.

mod delivery;
mod hygiene;
mod keys;
mod natives;
mod observed;
mod project;
mod random;
mod sandbox;
mod scheduling;
mod store;
