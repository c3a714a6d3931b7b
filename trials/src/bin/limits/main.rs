//! Tests each documented limit from below and above, each time in a process with limited memory and time.
//! Usage: `limits [NAME_FILTER]`

mod cases;
mod files;

use std::error::Error;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use cases::{CASES, Case, Overflow};
use embra::effect::assets::Assets;
use embra::{AssetPath, Directory, Effects, Event};
use files::{CUES_PATH, EFFECT_PATH, InputDirectory};

/// The arguments of `prlimit`: bytes of address space, and seconds of CPU time.
const PROCESS_LIMITS: [&str; 2] = ["--as=4294967296", "--cpu=30"];
/// The maximum user time for rejecting an input.
const MAX_REJECTION_SECONDS: f64 = 2.0;
/// The maximum ratio of the cost at a limit to the cost at a quarter of it. Linear growth gives 4, and
/// quadratic growth 16.
const MAX_COST_RATIO: f64 = 8.0;
/// Smaller measurements than these are noise.
const MIN_SECONDS: f64 = 0.05;
const MIN_MEBIBYTES: f64 = 8.0;
/// The index of `utime` among the fields of `/proc/self/stat` that follow the program's name.
const USER_TIME_FIELD: usize = 11;

struct Measurement {
    user_seconds: f64,
    /// The peak resident memory.
    mebibytes: f64,
    /// `played N particles and N events`, or the error.
    outcome: String,
}

/// Loads and plays the files in `directory`, as a game would.
fn play_directory(directory: &Path) -> Result<String, embra::Error> {
    let mut fx = Effects::with_source(Directory::new(directory));
    if directory.join(CUES_PATH).exists() {
        embra::cues::check_cue_file(
            &Assets::new(Directory::new(directory)),
            &AssetPath::new(CUES_PATH)?,
        )?;
        fx.load_cues(CUES_PATH)?;
    }
    let effect = fx.load(EFFECT_PATH)?;
    fx.play(effect).try_start()?;
    let mut event_count = 0;
    for _ in 0..2 {
        fx.update(0.1, &[]).result()?;
        let is_particle = |event: &&Event| matches!(event, Event::Particle { .. });
        event_count = event_count.max(fx.events().iter().filter(is_particle).count());
    }
    Ok(format!("played {} particles and {event_count} events", fx.stats().particles))
}

fn play_and_report(directory: &Path) -> Result<(), Box<dyn Error>> {
    let outcome =
        play_directory(directory).unwrap_or_else(|error| error.to_string().replace('\n', " "));
    let read_proc_field = |file: &str, marker: &str, index: usize| -> Result<f64, Box<dyn Error>> {
        let text = fs::read_to_string(Path::new("/proc/self").join(file))?;
        let word = text.rsplit(marker).next().and_then(|rest| rest.split_whitespace().nth(index));
        Ok(word.unwrap_or_default().parse()?)
    };
    // System time is excluded: page faults make it vary severalfold, and memory has its own check.
    let user_ticks = read_proc_field("stat", ")", USER_TIME_FIELD)?;
    let peak_kibibytes = read_proc_field("status", "VmHWM:", 0)?;
    print!("{} {} {outcome}", user_ticks / 100.0, peak_kibibytes / 1024.0);
    Ok(())
}

/// Writes the input of `case` at `size`, and plays it in a child process.
fn measure_case(case: &Case, size: usize) -> Result<Measurement, Box<dyn Error>> {
    let directory = tempfile::tempdir()?;
    (case.write_input)(&InputDirectory(directory.path()), size);
    let mut command = Command::new("prlimit");
    let output = command
        .args(PROCESS_LIMITS)
        .arg(env::current_exe()?)
        .arg("--play")
        .arg(directory.path())
        .output()?;
    let report = String::from_utf8(output.stdout)?;
    let [seconds, memory, outcome] = report.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        let cause = String::from_utf8_lossy(&output.stderr);
        let cause = cause.trim().lines().next().unwrap_or_default();
        return Err(format!("at {size}, {} {cause}", output.status).into());
    };
    Ok(Measurement {
        user_seconds: seconds.parse()?,
        mebibytes: memory.parse()?,
        outcome: outcome.into(),
    })
}

fn check_case(case: &Case) -> Result<(), Box<dyn Error>> {
    let quarter = measure_case(case, case.limit / 4)?;
    let at_limit = measure_case(case, case.limit)?;
    let over_limit = measure_case(case, case.limit + 1)?;
    let costs = [&quarter, &at_limit, &over_limit]
        .map(|run| format!("{:.2} s, {:.0} MiB", run.user_seconds, run.mebibytes));
    println!("| {} | {} | {} |", case.name, case.limit, costs.join(" | "));

    if let Some(run) = [&quarter, &at_limit].iter().find(|run| !run.outcome.starts_with("played")) {
        return Err(format!("an input within the limit failed: {}", run.outcome).into());
    }
    if at_limit.user_seconds > MAX_COST_RATIO * quarter.user_seconds.max(MIN_SECONDS)
        || at_limit.mebibytes > MAX_COST_RATIO * quarter.mebibytes.max(MIN_MEBIBYTES)
    {
        return Err(format!("four times the size costs over {MAX_COST_RATIO} times as much").into());
    }
    let is_expected = match case.overflow {
        Overflow::Rejected(expected) => {
            over_limit.outcome.contains(expected)
                && over_limit.outcome.contains(".toml")
                && over_limit.user_seconds < MAX_REJECTION_SECONDS
        }
        Overflow::Capped(expected) => {
            at_limit.outcome.contains(expected) && over_limit.outcome.contains(expected)
        }
    };
    if !is_expected {
        return Err(format!("unexpected outcome over the limit: {}", over_limit.outcome).into());
    }
    Ok(())
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    if let [flag, directory] = &arguments[..]
        && flag == "--play"
    {
        return play_and_report(Path::new(directory)).map(|()| ExitCode::SUCCESS);
    }
    let name_filter = arguments.first().map_or("", String::as_str);
    println!("| Input | Limit | A quarter of the limit | At the limit | One more |");
    println!("|---|---|---|---|---|");
    let cases: Vec<_> = CASES.iter().filter(|case| case.name.contains(name_filter)).collect();
    let mut pass_count = 0;
    for case in &cases {
        match check_case(case) {
            Ok(()) => pass_count += 1,
            Err(error) => eprintln!("FAILED {}: {error}", case.name),
        }
    }
    println!("\n{pass_count} of {} cases pass", cases.len());
    let is_success = pass_count == cases.len() && pass_count > 0;
    Ok(if is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
