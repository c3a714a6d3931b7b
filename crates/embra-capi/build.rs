//! Packs the relocations of a shared library that is optimized for size, if the system's glibc can load them.

use std::env;
use std::process::Command;

/// The first version of glibc that supports `DT_RELR`.
const MIN_GLIBC_VERSION: [u32; 2] = [2, 36];

fn get_glibc_version() -> Option<[u32; 2]> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    let mut numbers =
        str::from_utf8(&output.stdout).ok()?.trim().strip_prefix("glibc ")?.split('.');
    Some([numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?])
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_native_linux = ["HOST", "TARGET"]
        .iter()
        .all(|name| env::var(name).is_ok_and(|triple| triple == "x86_64-unknown-linux-gnu"));
    let is_optimized_for_size = matches!(env::var("OPT_LEVEL").as_deref(), Ok("s" | "z"));
    if is_native_linux && is_optimized_for_size && get_glibc_version() >= Some(MIN_GLIBC_VERSION) {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,pack-relative-relocs");
    }
}
