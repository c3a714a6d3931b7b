//! Finds the audio file that a sound's name refers to.

use std::path::{Path, PathBuf};

use embra_effect::assets::{AssetPath, Directory, resolve_spelling};

const AUDIO_EXTENSIONS: [&str; 4] = ["wav", "ogg", "flac", "mp3"];

/// Returns the audio file `name`, whose extension is optional. The name is relative to the directory
/// of `document_path` or to the nearest ancestor that has the file, since games name sounds from
/// their asset root.
pub(super) fn find_audio_file(document_path: &Path, name: &str) -> Option<PathBuf> {
    let (drive, document_path) = Directory::open_root_of(document_path).ok()?;
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase();
    let file_names = match AUDIO_EXTENSIONS.contains(&extension.as_str()) {
        true => vec![name.to_owned()],
        false => AUDIO_EXTENSIONS.map(|extension| format!("{name}.{extension}")).into(),
    };
    let get_parent = |path: &AssetPath| (*path != AssetPath::ROOT).then(|| path.parent());
    std::iter::successors(get_parent(&document_path), get_parent).find_map(|directory| {
        let source = Directory::new(drive.locate(&directory));
        let mut paths = file_names.iter().filter_map(|file_name| AssetPath::new(file_name).ok());
        let path = paths.find_map(|path| resolve_spelling(&source, &path).ok())?;
        Some(source.locate(&path))
    })
}
