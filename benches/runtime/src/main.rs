//! Benchmarks the runtime and prints Markdown tables. `scripts/bench` prints all tables.

mod calls;
mod evenness;
mod manager;
mod mixed;
mod modules;
mod packs;
mod real_effects;
mod scene;
mod skills;
mod survey;
mod threads;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use embra::SimdLevel;

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// 200 different effects at once
    Mixed,
    /// Each effect alone and at 500 instances
    Survey,
    /// All threads compared with one thread
    Threads,
    /// The slowest frames
    Evenness,
    /// Loading, the first play, reloading, seeking and snapshots
    Calls,
    /// The battle, with one variable changed in each row
    Manager,
    /// Casts beside the same plays made by hand, and the cost of rollback and replay
    Skills,
    /// Each module and each renderer
    Modules,
    /// Loading the library from sources and from a pack
    Packs,
}

#[derive(Parser)]
struct Options {
    /// The tables to print. The default is all tables
    tables: Vec<Table>,
    /// Print only the rows whose names contain this string
    #[arg(long, default_value = "")]
    only: String,
    /// A directory of effects to time in addition to the built-in effects
    #[arg(long)]
    effects: Option<PathBuf>,
    /// List every effect in the survey, and not only the slowest
    #[arg(long)]
    all: bool,
    /// Godot's nanoseconds for each particle of the battle
    #[arg(long)]
    godot: Option<f64>,
    /// The SIMD level, for tables that use only one
    #[arg(long, default_value = SimdLevel::best().name(), value_parser = parse_simd_level)]
    simd: SimdLevel,
    /// Multiplies the number of timed frames, for example for profiling
    #[arg(long, default_value = "1")]
    longer: usize,
    /// Print one measurement for the table `packs`
    #[arg(long, hide = true)]
    time_loading: Option<packs::LibraryOrigin>,
}

fn parse_simd_level(name: &str) -> Result<SimdLevel, &'static str> {
    SimdLevel::available().into_iter().find(|level| level.name() == name).ok_or("not on this CPU")
}

/// Prints the header of a Markdown table with `columns`.
fn print_header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

fn main() {
    let options = Options::parse();
    if let Some(origin) = options.time_loading {
        return println!("{}", packs::time_loading(origin));
    }
    let tables = if options.tables.is_empty() { Table::value_variants() } else { &options.tables };
    for table in tables {
        match table {
            Table::Mixed => mixed::print_tables(&options),
            Table::Survey => survey::print_tables(&options),
            Table::Threads => threads::print_tables(&options),
            Table::Evenness => evenness::print_tables(&options),
            Table::Calls => calls::print_tables(&options),
            Table::Manager => manager::print_tables(&options),
            Table::Skills => skills::print_tables(&options),
            Table::Modules => modules::print_tables(&options),
            Table::Packs => packs::print_tables(),
        }
    }
}
