//! Shared mocks, assertions and test data generators.

mod advisor;
mod agent;
mod assertions;
mod host;
mod project;
mod temp_directory;

pub use advisor::*;
pub(crate) use assertions::{assert_contains, assert_not_contains};
pub use host::{GitProgram, MockHost};
pub use project::*;
use proptest::test_runner::{Config, RngSeed};

/// Returns `length` pseudorandom alphanumeric characters. The result is deterministic for a given `seed` and `length`.
pub fn generate_random_string(seed: u64, length: usize) -> String {
    const ALPHABET: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    let mut state = seed.wrapping_add(length as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut generate_character = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ALPHABET[(state >> 33) as usize % ALPHABET.len()] as char
    };
    (0..length).map(|_| generate_character()).collect()
}

/// Returns a proptest config for `case_count` cases on a fixed seed, which the `SEED` environment variable overrides.
pub fn create_proptest_config(case_count: u32) -> Config {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    Config { cases: case_count, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}
