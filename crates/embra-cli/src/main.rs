//! The `embra` program.

mod arguments;
mod bake;
mod bake_fluid;
mod bench;
mod check;
mod cook;
mod frame_preparer;
mod import;
mod input;
#[cfg(test)]
mod player_tests;
mod progress;
mod render;
mod report;
mod shaders;
mod signals;
mod sim;
mod value_parsers;
mod viewer;
mod window;

use std::process::ExitCode;

use clap::Parser;

use arguments::{Arguments, Command, SchemaArguments};
use report::Report;

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let report = run_command(command).unwrap_or_else(|error| Report::from_error(&error));
    let status = if json { report.print_json() } else { report.print_text() };
    // The editor's window can close during an export.
    embra_effect::save::abort_writes(|| status)
}

fn run_command(command: Command) -> anyhow::Result<Report> {
    signals::install_handlers()?;
    if let Some(simulation) = command.get_simulation_arguments() {
        simulation.init_thread_pool()?;
    }
    match command {
        Command::Play(arguments) => viewer::run(&arguments),
        Command::Edit(arguments) => window::run_editor(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Sim(arguments) => sim::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Bake(arguments) => bake::run(&arguments),
        Command::Cook(arguments) => cook::run(&arguments),
        Command::Import(arguments) => import::run(&arguments),
        Command::Shaders(arguments) => shaders::run(&arguments),
        Command::Schema(arguments) => Ok(report_schema(&arguments)),
    }
}

fn report_schema(arguments: &SchemaArguments) -> Report {
    let &SchemaArguments { cues, material, fluid, markdown } = arguments;
    let schema = if cues {
        embra::cues::create_json_schema()
    } else if material {
        embra_effect::file_schema(&embra_effect::draw::MaterialFile::new())
    } else if fluid {
        embra_effect::file_schema(&embra_fluid::Fluid::new())
    } else {
        embra_effect::json_schema()
    };
    let text = match markdown {
        true if cues => embra::cues::create_reference(),
        true if fluid => embra_fluid::create_reference(),
        true => embra_effect::reference(),
        false => format!("{schema:#}"),
    };
    Report::new(text.trim_end(), schema)
}
