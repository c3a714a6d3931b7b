//! Links module files, which are scripts shared between effects.

use std::any::Any;
use std::borrow::Cow;

use crate::error::PathSegment;
use crate::modules::Script;
use crate::settings::is_same_name;
use crate::{Description, Diagnostic, Document, Error};

/// A script module whose stages were loaded from a module file.
pub(super) struct LinkedScript {
    /// The key path of the module in the effect.
    path: [PathSegment; 4],
    document: Document,
    /// The names of the inputs that the effect overrides.
    overridden_inputs: Vec<String>,
}

impl LinkedScript {
    /// Locates `diagnostic` in the module file. Returns `None` if the cause is in the effect file.
    pub(super) fn locate(&self, diagnostic: &Diagnostic) -> Option<Error> {
        let path = diagnostic.path.strip_prefix(&self.path)?.to_vec();
        let is_in_effect = matches!(&path[..], [PathSegment::Key(table), PathSegment::Key(name), ..]
            if table == "inputs" && self.overridden_inputs.contains(name));
        (!is_in_effect).then(|| self.document.locate(Diagnostic { path, ..diagnostic.clone() }))
    }
}

/// Replaces each script of `description` that has a `file` with the contents of that file. `open`
/// reads a file for the table at a key path. `locate` locates a problem in the effect file.
pub(super) fn link_module_files<'a>(
    description: &'a Description,
    open: &mut impl FnMut(&str, &[PathSegment]) -> Result<(Document, Script), Error>,
    locate: &dyn Fn(Diagnostic) -> Error,
) -> Result<(Cow<'a, Description>, Vec<LinkedScript>), Error> {
    let mut resolved = Cow::Borrowed(description);
    let mut linked = Vec::new();
    for (emitter_index, emitter) in description.emitters.iter().enumerate() {
        for (index, module) in emitter.modules.iter().enumerate() {
            let script = (&*module.member as &dyn Any).downcast_ref::<Script>();
            let is_used = emitter.enabled && module.common.enabled;
            let Some(script) = script.filter(|script| is_used && !script.file.is_empty()) else {
                continue;
            };
            let path = ["emitter".into(), emitter_index.into(), "module".into(), index.into()];
            let at_script = |diagnostic: Diagnostic| locate(diagnostic.with_parent_path(&path));
            let (document, file_script) = open(&script.file, &path)?;
            if !file_script.file.is_empty() {
                let diagnostic = Diagnostic::new("a module file cannot name another module file");
                return Err(document.locate(
                    diagnostic.help("list both modules in the effect").with_parent_key("file"),
                ));
            }
            let merged = override_inputs(file_script, script).map_err(at_script)?;
            resolved.to_mut().emitters[emitter_index].modules[index].member = merged.into();
            let overridden_inputs = script.inputs.0.iter().map(|(name, _)| name.clone()).collect();
            linked.push(LinkedScript { path, document, overridden_inputs });
        }
    }
    Ok((resolved, linked))
}

fn override_inputs(mut file_script: Script, reference: &Script) -> Result<Script, Diagnostic> {
    if [&reference.spawn, &reference.forces, &reference.update, &reference.draw]
        .iter()
        .any(|stage| !stage.0.is_empty())
    {
        let diagnostic = Diagnostic::new("this script has both a file and stages in the effect");
        return Err(diagnostic.help("move the stages to a second script").with_parent_key("file"));
    }
    for (name, value) in &reference.inputs.0 {
        let declared = &mut file_script.inputs.0;
        let Some(index) = declared.iter().position(|(other, _)| is_same_name(other, name)) else {
            let diagnostic = Diagnostic::unknown(
                "input",
                name,
                declared.iter().map(|(other, _)| other.as_str()),
            );
            return Err(diagnostic
                .with_parent_key(name.as_str())
                .with_parent_key("inputs")
                .with_key_span());
        };
        declared[index] = (name.clone(), value.clone());
    }
    Ok(file_script)
}
