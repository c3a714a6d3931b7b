//! Imports from a [`Source`], for hosts that have no file system.

use std::path::Path;

use embra_effect::assets::{AssetPath, Source};
use embra_effect::{Error, asset};

use crate::designer::{self, DesignerFile};
use crate::files::MAX_FILE_BYTES;
use crate::imported::Imported;

/// Converts the `.plist` or `.pex` file at `path` in `source`, and uses no file system.
pub fn import_particle_designer(source: &dyn Source, path: &AssetPath) -> Result<Imported, Error> {
    let read = |path: &AssetPath| asset::source::read_file(source, path, MAX_FILE_BYTES);
    let mut imported = Imported::new(Path::new(""), Path::new(path.file_name()));
    let mut convert = || {
        let read_sibling = &|name: &str| read(&path.parent().child(name));
        let file = DesignerFile { path: path.as_str().as_ref(), bytes: &read(path)?, read_sibling };
        let effect = designer::convert_file(&file, &mut imported)?;
        imported.set_effect(effect)
    };
    convert().map_err(|diagnostic| Error::in_file(source.describe(path), diagnostic))?;
    Ok(imported)
}
