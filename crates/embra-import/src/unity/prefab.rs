//! Loads a prefab as a flat set of objects, with nested prefabs instantiated and overrides applied.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use embra_effect::Diagnostic;

use super::project::Project;
use super::yaml::{FileId, NULL_ID, Node, split_documents};
use crate::files::{decode_text, get_extension, get_stem, read_file};
use crate::imported::Imported;
use crate::notes::Loss;

const MAX_NESTING_DEPTH: usize = 32;
/// The limit on the total size of all prefab instances, whose number can grow exponentially with depth.
const MAX_TOTAL_BYTES: usize = 256 << 20;
/// Added to the size of each instance, so that [`MAX_TOTAL_BYTES`] also limits the number of instances.
const INSTANCE_OVERHEAD_BYTES: usize = 4096;
const MAX_LIST_LEN: usize = 4096;
/// The maximum number of items that one override adds to a list.
const MAX_LIST_GROWTH: usize = 64;
const MAX_PROPERTY_PATH_SEGMENTS: usize = 32;

/// The class name that marks a game object as removed by an override.
pub(super) const REMOVED_CLASS: &str = "Removed";

/// The classes whose fields are parsed. For other classes, only the class name is kept.
const PARSED_CLASSES: [&str; 15] = [
    "GameObject",
    "Transform",
    "RectTransform",
    "ParticleSystem",
    "ParticleSystemRenderer",
    "TrailRenderer",
    "LineRenderer",
    "Light",
    "MeshFilter",
    "MeshRenderer",
    "LODGroup",
    "ParticleSystemForceField",
    "SphereCollider",
    "BoxCollider",
    "CapsuleCollider",
];

/// A game object or a component.
pub(super) struct Object {
    pub(super) class_name: String,
    pub(super) fields: Node,
}

pub(super) type Objects = BTreeMap<FileId, Object>;

/// A placeholder by which a file refers to an object of a nested prefab.
struct StrippedObject<'a> {
    /// The id in the outer file.
    id: FileId,
    class_name: &'a str,
}

/// The placeholders for one prefab instance, by the id of each object in the nested prefab.
type StrippedObjects<'a> = HashMap<FileId, StrippedObject<'a>>;

pub(super) struct PrefabLoader<'a> {
    project: &'a Project,
    imported: &'a mut Imported,
    /// The prefabs that are being loaded, outermost first.
    path_stack: Vec<PathBuf>,
    total_bytes: usize,
}

impl<'a> PrefabLoader<'a> {
    pub(super) fn new(project: &'a Project, imported: &'a mut Imported) -> Self {
        Self { project, imported, path_stack: Vec::new(), total_bytes: 0 }
    }

    pub(super) fn load_prefab(&mut self, path: &Path) -> Result<Objects, Diagnostic> {
        let bytes = self.read_within_limits(path)?;
        let text = decode_text(&bytes);
        let mut objects = Objects::new();
        let mut instances = Vec::new();
        let mut stripped_by_instance = HashMap::<FileId, StrippedObjects>::new();
        for document in split_documents(&text)? {
            let class_name = document.class_name;
            if document.is_stripped {
                let fields = document.parse()?;
                let instance = fields["m_PrefabInstance"].or(&fields["m_PrefabInternal"]);
                let source =
                    fields["m_CorrespondingSourceObject"].or(&fields["m_PrefabParentObject"]);
                stripped_by_instance
                    .entry(instance.file_id())
                    .or_default()
                    .insert(source.file_id(), StrippedObject { id: document.id, class_name });
            } else if class_name.starts_with("Prefab") {
                instances.push((document.id, document.parse()?));
            } else {
                let is_parsed = PARSED_CLASSES.contains(&class_name);
                let fields = if is_parsed { document.parse()? } else { Node::Absent };
                objects.insert(document.id, Object { class_name: class_name.into(), fields });
            }
        }
        if objects.is_empty() && instances.is_empty() {
            return Err(truncation_error("it has no objects"));
        }
        let stripped_objects = stripped_by_instance.values().flat_map(HashMap::values);
        check_complete(&objects, &Vec::from_iter(stripped_objects.map(|stripped| stripped.id)))?;

        self.path_stack.push(path.into());
        for (instance_id, instance) in instances {
            let stripped = stripped_by_instance.entry(instance_id).or_default();
            objects.append(&mut self.instantiate_prefab(instance_id, &instance, stripped)?);
        }
        self.path_stack.pop();
        Ok(objects)
    }

    /// Reads the prefab at `path`, unless it would form a cycle or exceed a limit on nesting.
    fn read_within_limits(&mut self, path: &Path) -> Result<Vec<u8>, Diagnostic> {
        if self.path_stack.iter().any(|outer| outer == path)
            || self.path_stack.len() > MAX_NESTING_DEPTH
        {
            let paths = self.path_stack.iter().map(PathBuf::as_path).chain([path]);
            let chain = Vec::from_iter(paths.map(get_stem)).join(" > ");
            return Err(Diagnostic::new(format!(
                "nested prefabs form a cycle or are more than {MAX_NESTING_DEPTH} deep: {chain}"
            ))
            .help("in Unity, remove one of the nested prefabs"));
        }
        let bytes = read_file(path)?;
        self.total_bytes += bytes.len() + INSTANCE_OVERHEAD_BYTES;
        if self.total_bytes > MAX_TOTAL_BYTES {
            return Err(Diagnostic::new(format!(
                "the nested prefabs total more than {} MiB",
                MAX_TOTAL_BYTES >> 20
            ))
            .help("import the nested prefabs separately"));
        }
        Ok(bytes)
    }

    /// Returns the objects of a prefab `instance`, with the ids that they have in the outer file.
    fn instantiate_prefab(
        &mut self,
        instance_id: FileId,
        instance: &Node,
        stripped: &StrippedObjects,
    ) -> Result<Objects, Diagnostic> {
        let source = instance["m_SourcePrefab"].or(&instance["m_ParentPrefab"]);
        if source.is_null_reference() {
            return Ok(Objects::new());
        }
        let modification = &instance["m_Modification"];
        // Unity derives the id of an object with no placeholder from the instance's id.
        let to_outer_id = |inner_id: FileId| {
            stripped.get(&inner_id).map_or((inner_id ^ instance_id) & i64::MAX, |object| object.id)
        };
        let mut objects = Objects::new();
        for (inner_id, mut object) in self.load_nested_prefab(source, stripped)? {
            object.fields.visit_nodes(&mut |node| {
                // A reference within the file has no key other than `fileID`.
                if node.entries().len() == 1 && !node.is_null_reference() {
                    let outer_id = to_outer_id(node.file_id());
                    *node.get_or_insert("fileID") = Node::Scalar(outer_id.to_string().into());
                }
            });
            if object.class_name.ends_with("Transform")
                && object.fields["m_Father"].is_null_reference()
            {
                *object.fields.get_or_insert("m_Father") =
                    modification["m_TransformParent"].clone();
            }
            objects.insert(to_outer_id(inner_id), object);
        }
        apply_modification(&mut objects, modification, to_outer_id);
        Ok(objects)
    }

    /// Loads the prefab that `source` refers to. If `source` is missing or is a model, returns empty
    /// game objects for the `stripped` placeholders, so that their children stay in the hierarchy.
    fn load_nested_prefab(
        &mut self,
        source: &Node,
        stripped: &StrippedObjects,
    ) -> Result<Objects, Diagnostic> {
        let reason = match self.project.resolve_path(source) {
            Ok(path) if get_extension(path) == "prefab" && path.exists() => {
                return self.load_prefab(path).map_err(|diagnostic| {
                    let name = get_stem(path);
                    if diagnostic.to_string().contains(&name) {
                        diagnostic
                    } else {
                        Diagnostic::new(format!("in the nested prefab `{name}`: {diagnostic}"))
                    }
                });
            }
            Ok(path) => format!("`{}` is a model, or is missing", get_stem(path)),
            Err(diagnostic) => diagnostic.to_string(),
        };
        let detail = format!("{reason}. Objects attached to the nested prefab are kept.");
        self.imported.add_note(Loss::Dropped, "Nested prefab", detail);
        let placeholders = stripped.iter().filter(|(_, object)| {
            object.class_name.ends_with("Transform") || object.class_name == "GameObject"
        });
        Ok(placeholders
            .map(|(&inner_id, object)| {
                (inner_id, Object { class_name: object.class_name.into(), fields: Node::Absent })
            })
            .collect())
    }
}

/// Applies the overrides and removals in `modification` to the `objects` of a prefab instance.
fn apply_modification(
    objects: &mut Objects,
    modification: &Node,
    to_outer_id: impl Fn(FileId) -> FileId,
) {
    for change in modification["m_Modifications"].items() {
        if let Some(object) = objects.get_mut(&to_outer_id(change["target"].file_id())) {
            let value = &change["value"];
            let reference = &change["objectReference"];
            let path = change["propertyPath"].as_str();
            let is_reference =
                !reference.is_null_reference() || value.as_str().is_empty() && path != "m_Name";
            set_property(&mut object.fields, path, if is_reference { reference } else { value });
        }
    }
    for removed in modification["m_RemovedComponents"].items() {
        objects.remove(&to_outer_id(removed.file_id()));
    }
    for removed in modification["m_RemovedGameObjects"].items() {
        objects
            .entry(to_outer_id(removed.file_id()))
            .and_modify(|object| object.class_name = REMOVED_CLASS.into());
    }
}

/// Sets the descendant of `node` at `path`, such as `m_Bursts.Array.data[0].time`, to `value`.
fn set_property(mut node: &mut Node, path: &str, value: &Node) {
    let segments = path.split('.').take(MAX_PROPERTY_PATH_SEGMENTS);
    for segment in segments.filter(|&segment| segment != "Array") {
        if segment == "size"
            && let Node::List(items) = node
        {
            // As in Unity's inspector, a list grows by repeating its last item.
            let max_len = MAX_LIST_LEN.min(items.len() + MAX_LIST_GROWTH);
            let new_len = (value.to_i64().max(0) as usize).min(max_len);
            return items.resize(new_len, items.last().cloned().unwrap_or_default());
        }
        let index = segment
            .strip_prefix("data[")
            .and_then(|rest| rest.trim_end_matches(']').parse::<usize>().ok());
        node = match index {
            None => node.get_or_insert(segment),
            Some(index) => match node {
                Node::List(items) if index < MAX_LIST_LEN => {
                    items.resize(items.len().max(index + 1), Node::Absent);
                    &mut items[index]
                }
                _ => return,
            },
        };
    }
    *node = value.clone();
}

fn truncation_error(reason: &str) -> Diagnostic {
    Diagnostic::new(format!("the file is truncated: {reason}"))
        .help("restore the file, or save it again in Unity")
}

/// Detects a truncated file that is still valid YAML. Such a file refers to a missing object, or
/// lacks a field near the end of its last object.
fn check_complete(objects: &Objects, stripped_ids: &[FileId]) -> Result<(), Diagnostic> {
    let is_missing =
        |id: &FileId| *id != NULL_ID && !objects.contains_key(id) && !stripped_ids.contains(id);
    for Object { class_name, fields } in objects.values() {
        let components = fields["m_Component"].items().iter().flat_map(Node::values);
        let references = components.chain(fields["m_Children"].items());
        if let Some(id) = references.map(Node::file_id).find(is_missing) {
            return Err(truncation_error(&format!("object {id} is missing")));
        }
        let required_field = match class_name.as_str() {
            "ParticleSystem" => "SubModule",
            "ParticleSystemRenderer" => "m_RenderMode",
            _ => continue,
        };
        if !fields[required_field].is_present() {
            return Err(truncation_error(&format!("a {class_name} has no `{required_field}`")));
        }
    }
    Ok(())
}
