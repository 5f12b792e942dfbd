//! A Poisson sampler that speaks distcheck's line protocol (docs/other-languages.md).
//!
//!     rustc -O examples/rust/poisson.rs
//!     distcheck audit exec:./poisson

use std::fmt::Write;

/// A 64-bit linear congruential generator with Knuth's constants.
struct Lcg(u64);

impl Lcg {
    /// Neighbouring seeds would give related streams, so they are scrambled as in SplitMix64.
    fn new(seed: u64) -> Self {
        let z = seed.wrapping_add(0x9e3779b97f4a7c15);
        let z = (z ^ (z >> 30)).wrapping_mul(0xbf58476d1ce4e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d049bb133111eb);
        Lcg(z ^ (z >> 31))
    }

    /// Made of the high bits, since the low ones have short periods.
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// Multiplies uniforms until their product falls to exp(-rate).
fn poisson(rng: &mut Lcg, rate: f64) -> f64 {
    let threshold = (-rate).exp();
    let (mut count, mut product) = (0.0, rng.uniform());
    while product > threshold {
        product *= rng.uniform();
        count += 1.0;
    }
    count
}

fn number(field: &str) -> f64 {
    f64::from_bits(u64::from_str_radix(field, 16).expect("16 hex digits"))
}

fn main() {
    println!("distcheck 1 rust-poisson float64");
    println!("version rust-poisson 1.0");
    println!("implements poisson Poisson sample");
    println!("ready");

    let mut rng = Lcg::new(0);
    for line in std::io::stdin().lines() {
        let line = line.expect("a line of text");
        let fields: Vec<&str> = line.split(' ').collect();
        let mut answer = String::from("ok ");
        match fields[1..] {
            ["seed", _, seed] => rng = Lcg::new(number(seed) as u64),
            ["sample", "poisson", rate, size] => {
                let rate = number(rate);
                for _ in 0..number(size) as u64 {
                    write!(answer, "{:016x}", poisson(&mut rng, rate).to_bits()).unwrap();
                }
            }
            _ => answer = String::from("unsupported"),
        }
        println!("{} {answer}", fields[0]);
    }
}
