//! Validates the WGSL that users wrote, and reports errors at their lines.

use std::ops::Range;

use embra_asset::{Diagnostic, Effect, Error, Material, SourceText};
use naga::front::wgsl;
use naga::valid::{FunctionError, ModuleInfo};
use naga::{Module, Span};

use crate::wgsl_writer::{
    CustomCode, DIRECTIVES, FIRST_GENERATED_DECLARATION, PARAMS_PLACEHOLDER, SHADE_CALL, Variant,
    write_function_header, write_material_wgsl, write_module,
};

/// The vertex shader and the fragment shader.
const ENTRY_POINT_COUNT: usize = 2;

const SHADER_HELP: &str =
    "the file is WGSL, with `fn shade(surface: Surface) -> vec4f` and no bindings or entry points";
const FUNCTION_HELP: &str = "`code` is the body of a WGSL function, which reads the node's `inputs` \
    and returns its `output` type";

/// WGSL that a user wrote, within a module.
struct Snippet<'a> {
    source: &'a SourceText,
    /// The byte offset of `source` in the module.
    offset: usize,
    help: &'static str,
}

/// Returns the errors in the custom WGSL of `effect`, with their lines. This needs no device.
/// A renderer draws a material without its custom WGSL if that has an error.
pub fn check_shaders(effect: &Effect) -> Vec<Error> {
    let renderers = effect.emitters().iter().flat_map(|emitter| &emitter.renderers);
    renderers.filter_map(|renderer| check_material(renderer.get_material()).err()).collect()
}

/// Returns the first error in the custom shader of `material`, or in its `wgsl` nodes.
pub fn check_material(material: &Material) -> Result<(), Error> {
    let write_text =
        |custom_code| write_module(&write_material_wgsl(material, custom_code), Variant::default());
    let mut snippets = Vec::new();
    if let Some(shader) = &material.shader {
        let snippet =
            Snippet { source: &shader.document, offset: DIRECTIVES.len(), help: SHADER_HELP };
        shader.params.iter().try_for_each(|(name, _)| check_name(&snippet, name))?;
        check_shade_signature(&snippet, &write_text(CustomCode::Shader))?;
        snippets.push((snippet, CustomCode::Shader));
    }
    for (index, function) in material.graph.functions.iter().enumerate() {
        let offset = DIRECTIVES.len() + write_function_header(function, index).len();
        let snippet = Snippet { source: &function.body, offset, help: FUNCTION_HELP };
        function.parameters.iter().try_for_each(|(name, _)| check_name(&snippet, name))?;
        snippets.push((snippet, CustomCode::Function(index)));
    }
    let Some((first_snippet, _)) = snippets.first() else { return Ok(()) };
    // All snippets are checked at once, as if they were one. Only an error needs a module for each.
    let text = write_text(CustomCode::All);
    let custom_end = text.rfind(FIRST_GENERATED_DECLARATION).unwrap_or(text.len());
    let source = SourceText {
        name: first_snippet.source.name.clone(),
        text: text[DIRECTIVES.len()..custom_end].into(),
    };
    let combined = Snippet {
        source: &source,
        offset: DIRECTIVES.len(),
        help: "rename one of the declarations",
    };
    let Err(error) = check_module(&combined, &text) else { return Ok(()) };
    for (snippet, custom_code) in &snippets {
        check_module(snippet, &write_text(*custom_code))?;
    }
    Err(first_snippet.source.error(None, error.diagnostic().clone()))
}

fn check_module(snippet: &Snippet, text: &str) -> Result<(), Error> {
    let module = parse_module(snippet, text)?;
    validate_module(snippet, &module)?;
    check_interface(snippet, &module)
}

fn check_name(snippet: &Snippet, name: &str) -> Result<(), Error> {
    let declaration = format!("struct Params {{ {name}: f32 }}");
    if name == PARAMS_PLACEHOLDER || wgsl::parse_str(&declaration).is_err() {
        let diagnostic = Diagnostic::new(format!("`{name}` is not a valid WGSL parameter name"));
        return Err(snippet.source.error(None, diagnostic.help("rename the parameter")));
    }
    Ok(())
}

/// Checks that the module `text` declares `fn shade(surface: Surface) -> vec4f`.
fn check_shade_signature(snippet: &Snippet, text: &str) -> Result<(), Error> {
    // The call is removed, because naga would report a mismatch there and not in the custom shader.
    let (before_call, after_call) = text.rsplit_once(SHADE_CALL).unwrap_or((text, ""));
    let module = parse_module(snippet, &[before_call, after_call].concat())?;
    let shade =
        module.functions.iter().find(|(_, function)| function.name.as_deref() == Some("shade"));
    if shade.is_some_and(|(_, function)| has_shade_signature(&module, function)) {
        return Ok(());
    }
    let span = shade.map(|(handle, _)| module.functions.get_span(handle));
    Err(create_error(snippet, "`shade` is missing or has the wrong signature", span))
}

fn has_shade_signature(module: &Module, function: &naga::Function) -> bool {
    let vec4f = naga::TypeInner::Vector { size: naga::VectorSize::Quad, scalar: naga::Scalar::F32 };
    let [argument] = &function.arguments[..] else { return false };
    module.types[argument.ty].name.as_deref() == Some("Surface")
        && function.result.as_ref().is_some_and(|result| module.types[result.ty].inner == vec4f)
}

fn parse_module(snippet: &Snippet, text: &str) -> Result<Module, Error> {
    // The renderer requests no device features, so an `enable` directive is an error.
    let options = wgsl::Options { capabilities: Default::default(), ..wgsl::Options::new() };
    wgsl::Frontend::new_with_options(options).parse(text).map_err(|error| {
        create_error(snippet, error.message(), error.labels().map(|(span, _)| span))
    })
}

fn validate_module(snippet: &Snippet, module: &Module) -> Result<(), Error> {
    let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
    let error = match validator.validate(module) {
        Ok(info) => return check_samplers(snippet, module, &info),
        Err(error) => error,
    };
    let mut root_cause: &(dyn std::error::Error + 'static) = error.as_inner();
    while let Some(cause) = root_cause.source() {
        root_cause = cause;
    }
    // naga's message for this error has only the indices of the types.
    let message = match root_cause.downcast_ref() {
        Some(FunctionError::InvalidReturnType { .. }) => {
            "a `return` value does not have the type that the function returns".into()
        }
        _ => root_cause.to_string(),
    };
    Err(create_error(snippet, &message, error.spans().map(|(span, _)| *span)))
}

/// Checks that the scene's depth is not filtered, which a device would reject.
fn check_samplers(snippet: &Snippet, module: &Module, info: &ModuleInfo) -> Result<(), Error> {
    let pairs =
        (0..module.entry_points.len()).flat_map(|index| &info.get_entry_point(index).sampling_set);
    let mut names = pairs.filter_map(|pair| module.global_variables[pair.image].name.as_deref());
    match names.any(|name| name == "scene_depth") {
        true => Err(create_error(snippet, "`scene_depth` cannot be read through a sampler", None)),
        false => Ok(()),
    }
}

/// Checks that the custom shader adds no binding, override or entry point to `module`.
fn check_interface(snippet: &Snippet, module: &Module) -> Result<(), Error> {
    let globals = &module.global_variables;
    let custom_bindings: Vec<_> = globals
        .iter()
        .filter(|(_, variable)| variable.binding.is_some())
        .map(|(handle, _)| globals.get_span(handle))
        .filter(|&span| find_file_range(snippet, span).is_some())
        .collect();
    if custom_bindings.is_empty()
        && module.entry_points.len() == ENTRY_POINT_COUNT
        && module.overrides.is_empty()
    {
        return Ok(());
    }
    let message = "a custom shader must not declare a binding, an override or an entry point";
    Err(create_error(snippet, message, custom_bindings))
}

/// Converts `span` in the whole module to a byte range in `snippet`, if it lies there.
fn find_file_range(snippet: &Snippet, span: Span) -> Option<Range<usize>> {
    let range = span.to_range()?;
    let start = range.start.checked_sub(snippet.offset)?;
    Some(start..start + range.len()).filter(|range| range.end <= snippet.source.text().len())
}

/// Returns an error at the shortest of `spans` that lies in `snippet`.
fn create_error(snippet: &Snippet, message: &str, spans: impl IntoIterator<Item = Span>) -> Error {
    let ranges = spans.into_iter().filter_map(|span| find_file_range(snippet, span));
    // After an unclosed comment, naga quotes the rest of the module, with its line breaks escaped.
    let diagnostic =
        Diagnostic::new(message.split("\\n").next().unwrap_or_default()).help(snippet.help);
    snippet.source.error(ranges.min_by_key(|range| range.len()), diagnostic)
}
