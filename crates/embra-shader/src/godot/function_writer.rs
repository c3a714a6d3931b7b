//! The state of the translation of a module and of one function. Other files add the methods that translate.

use std::collections::{BTreeMap, HashMap};

use embra_asset::Material;
use naga::proc::TypeResolution;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Expression, Function, Handle, Module, ResourceBinding, TypeInner};

use super::types::{Translation, format_anonymous_type, format_type};

/// The variables of a stage's main function that a function takes as further parameters. Each name maps to the
/// parameter's qualifier and type.
pub(super) type Captures = BTreeMap<String, String>;

/// A function whose definition has been written.
pub(super) struct WrittenFunction {
    pub(super) name: String,
    pub(super) captures: Captures,
}

impl WrittenFunction {
    /// Returns a call with the explicit `arguments`.
    pub(super) fn format_call(&self, mut arguments: Vec<String>) -> String {
        arguments.extend(self.captures.keys().cloned());
        format!("{}({})", self.name, arguments.join(", "))
    }
}

/// An argument that is not passed. The function is written once for each value instead.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum FixedArgument {
    /// A texture or a sampler. Godot cannot pass textures with different filters to one parameter.
    Resource(ResourceBinding),
    /// The selector of a `switch`. A driver would otherwise inline every case at every call, which takes seconds.
    Selector(u32),
}

/// A function with the fixed arguments of one call.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Specialization {
    pub(super) function: Handle<Function>,
    /// Indexed by argument.
    pub(super) fixed_arguments: Vec<Option<FixedArgument>>,
}

/// Writes the functions of a module as they are first called, so that dead branches add none.
pub(super) struct ModuleWriter<'a> {
    pub(super) module: &'a Module,
    pub(super) info: &'a ModuleInfo,
    pub(super) material: &'a Material,
    /// The definitions so far, with callees before their callers.
    pub(super) definitions: String,
    pub(super) written_functions: HashMap<Specialization, WrittenFunction>,
    pub(super) function_count: usize,
    pub(super) reads_scene_color: bool,
}

impl<'a> ModuleWriter<'a> {
    pub(super) fn new(module: &'a Module, info: &'a ModuleInfo, material: &'a Material) -> Self {
        Self {
            module,
            info,
            material,
            definitions: String::new(),
            written_functions: HashMap::new(),
            function_count: 0,
            reads_scene_color: false,
        }
    }
}

pub(super) struct FunctionWriter<'a, 'b> {
    pub(super) parent: &'b mut ModuleWriter<'a>,
    pub(super) module: &'a Module,
    pub(super) function: &'a Function,
    pub(super) info: &'a FunctionInfo,
    pub(super) fixed_arguments: &'b [Option<FixedArgument>],
    pub(super) body: String,
    pub(super) captures: Captures,
    /// The temporary that holds each expression, if one does.
    pub(super) temporaries: HashMap<Handle<Expression>, String>,
    pub(super) temporary_count: usize,
}

impl<'a> FunctionWriter<'a, '_> {
    pub(super) fn get_type(&self, expression: Handle<Expression>) -> &'a TypeInner {
        self.info[expression].ty.inner_with(&self.module.types)
    }

    pub(super) fn format_expression_type(&self, expression: Handle<Expression>) -> Translation {
        match &self.info[expression].ty {
            TypeResolution::Handle(ty) => format_type(self.module, *ty),
            TypeResolution::Value(inner) => format_anonymous_type(self.module, inner),
        }
    }

    pub(super) fn find_fixed_argument(
        &self,
        expression: Handle<Expression>,
    ) -> Option<FixedArgument> {
        match self.function.expressions[expression] {
            Expression::FunctionArgument(index) => *self.fixed_arguments.get(index as usize)?,
            _ => None,
        }
    }

    pub(super) fn write_line(&mut self, line: &str) {
        self.body += line;
        self.body.push('\n');
    }

    /// Declares a variable of type `ty` that holds `value`, and returns its name.
    pub(super) fn declare_temporary(&mut self, ty: &str, value: &str) -> String {
        self.temporary_count += 1;
        let name = format!("t{}", self.temporary_count);
        self.write_line(&format!("{ty} {name} = {value};"));
        name
    }

    /// Makes the main function's variable `name` a parameter, and returns `name`.
    pub(super) fn capture_variable(&mut self, name: String, parameter_type: String) -> String {
        self.captures.insert(name.clone(), parameter_type);
        name
    }
}
