//! The client, against servers in this process.

mod faults;
mod mock;
mod tls;
