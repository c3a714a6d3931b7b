//! Computes the text of `hashes.txt`. `trials/` includes this file too, to run it on wasm32.

use embra::{Effects, Error, Memory, Pack};

use crate::replay::replay_effect;

const HEADER: &str = "# effect              count particles        draw data        draw list        \
                      lights           events\n";

/// Replays each effect of `paths` in a manager from `create_manager`. Returns a header and one line for each effect.
pub(crate) fn compute_hash_table<'a>(
    paths: impl IntoIterator<Item = &'a String>,
    create_manager: impl Fn() -> Result<Effects, Error>,
) -> Result<String, Error> {
    let mut table = String::from(HEADER);
    for path in paths {
        let mut fx = create_manager()?;
        let effect = fx.load(path)?;
        let name = path.trim_end_matches(".fx.toml");
        table += &format!("{name:<20} {}\n", replay_effect(fx, effect)?);
    }
    Ok(table)
}

/// Creates a manager that has `pack` and no source files.
pub(crate) fn create_manager_with_pack(pack: &Pack) -> Result<Effects, Error> {
    let mut fx = Effects::with_source(Memory::new());
    fx.add_pack("pack", pack)?;
    Ok(fx)
}

/// [`compute_hash_table`] for every effect in `pack`.
pub(crate) fn compute_pack_hash_table(pack: &Pack) -> Result<String, Error> {
    let paths = pack.get_effects().iter().map(|packed| &packed.name);
    compute_hash_table(paths, || create_manager_with_pack(pack))
}
