//! Function definitions and calls.

use std::collections::HashMap;

use naga::valid::FunctionInfo;
use naga::{Expression, Function, Handle, Literal, ResourceBinding, Statement, TypeInner};

use super::function_writer::{
    Captures, FixedArgument, FunctionWriter, ModuleWriter, Specialization, WrittenFunction,
};
use super::types::{Translation, format_type, format_zero_value};

/// Returns whether the argument at `index` is the selector of a `switch` at the top level of `function`.
fn is_selector(function: &Function, index: u32) -> bool {
    function.body.iter().any(|statement| {
        matches!(statement, Statement::Switch { selector, .. }
            if function.expressions[*selector] == Expression::FunctionArgument(index))
    })
}

impl<'a> ModuleWriter<'a> {
    /// Appends the definition of `function`, after those of its callees. `fixed_arguments` is indexed by argument.
    pub(super) fn write_function(
        &mut self,
        function: &'a Function,
        info: &'a FunctionInfo,
        fixed_arguments: &[Option<FixedArgument>],
    ) -> Translation<WrittenFunction> {
        let module = self.module;
        let mut writer = FunctionWriter {
            parent: self,
            module,
            function,
            info,
            fixed_arguments,
            body: String::new(),
            captures: Captures::new(),
            temporaries: HashMap::new(),
            temporary_count: 0,
        };
        for (handle, variable) in function.local_variables.iter() {
            let value = match variable.init {
                Some(expression) => writer.format_expression(expression)?,
                None => format_zero_value(module, variable.ty)?,
            };
            let ty = format_type(module, variable.ty)?;
            writer.write_line(&format!("{ty} local{} = {value};", handle.index()));
        }
        let has_returned = writer.write_block(&function.body)?;
        if let Some(result) = function.result.as_ref().filter(|_| !has_returned) {
            writer.write_line(&format!("return {};", format_zero_value(module, result.ty)?));
        }
        let FunctionWriter { body, captures, .. } = writer;

        let mut parameters = Vec::new();
        for (index, argument) in function.arguments.iter().enumerate() {
            let qualifier = match module.types[argument.ty].inner {
                _ if let Some(Some(_)) = fixed_arguments.get(index) => continue,
                TypeInner::Pointer { .. } => "inout ",
                _ => "",
            };
            parameters
                .push(format!("{qualifier}{} argument{index}", format_type(module, argument.ty)?));
        }
        parameters.extend(captures.iter().map(|(name, ty)| format!("{ty} {name}")));
        let result_type = match &function.result {
            Some(result) => format_type(module, result.ty)?,
            None => "void".into(),
        };
        // The number makes the name unique, and unlike any of Godot's. A WGSL name can have any Unicode letter.
        self.function_count += 1;
        let words =
            function.name.iter().flat_map(|name| name.split(|c: char| !c.is_ascii_alphanumeric()));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let name = format!("f{}_{}", self.function_count, words.join("_"));
        self.definitions +=
            &format!("{result_type} {name}({}) {{\n{body}}}\n", parameters.join(", "));
        Ok(WrittenFunction { name, captures })
    }
}

impl FunctionWriter<'_, '_> {
    /// Returns the binding of `expression`, if that is a texture or a sampler.
    pub(super) fn find_resource(&self, expression: Handle<Expression>) -> Option<ResourceBinding> {
        match self.function.expressions[expression] {
            Expression::GlobalVariable(variable) => self.module.global_variables[variable].binding,
            _ if let Some(FixedArgument::Resource(binding)) =
                self.find_fixed_argument(expression) =>
            {
                Some(binding)
            }
            _ => None,
        }
    }

    /// Returns a call of `function`, and writes its definition unless that exists.
    pub(super) fn format_call(
        &mut self,
        function: Handle<Function>,
        arguments: &[Handle<Expression>],
    ) -> Translation {
        let fix_argument = |(index, &argument)| match self.function.expressions[argument] {
            Expression::Literal(Literal::U32(value))
                if is_selector(&self.module.functions[function], index) =>
            {
                Some(FixedArgument::Selector(value))
            }
            _ => self.find_resource(argument).map(FixedArgument::Resource),
        };
        let key = Specialization {
            function,
            fixed_arguments: (0..).zip(arguments).map(fix_argument).collect(),
        };
        let values =
            arguments.iter().zip(&key.fixed_arguments).filter(|(_, fixed)| fixed.is_none());
        let values =
            values.map(|(&value, _)| self.format_expression(value)).collect::<Translation<_>>()?;
        if !self.parent.written_functions.contains_key(&key) {
            let info = &self.parent.info[function];
            let written = self.parent.write_function(
                &self.module.functions[function],
                info,
                &key.fixed_arguments,
            )?;
            self.parent.written_functions.insert(key.clone(), written);
        }
        let callee = &self.parent.written_functions[&key];
        self.captures.extend(callee.captures.clone());
        Ok(callee.format_call(values))
    }
}
