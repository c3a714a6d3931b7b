//! Runs wasm-bindgen as a library, which has far fewer dependencies than its program.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let (module, output_directory, removes_names) = match &arguments[..] {
        [module, output_directory] => (module, output_directory, false),
        [module, output_directory, flag] if flag == "--remove-name-section" => {
            (module, output_directory, true)
        }
        _ => bail!("usage: embra-bindgen MODULE OUTPUT_DIRECTORY [--remove-name-section]"),
    };
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .remove_name_section(removes_names)
        .remove_producers_section(true)
        .generate(output_directory)
}
