//! Statements and control flow.

use naga::{AddressSpace, Block, Expression, Handle, Statement, SwitchCase, SwitchValue};

use super::function_writer::{FixedArgument, FunctionWriter};
use super::types::{Translation, create_unsupported_error};

impl FunctionWriter<'_, '_> {
    /// Writes the reachable statements of `block`. Returns whether the last of them always leaves the block.
    pub(super) fn write_block(&mut self, block: &Block) -> Translation<bool> {
        for statement in block {
            if self.write_statement(statement)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn write_braced_block(&mut self, header: &str, block: &Block) -> Translation<()> {
        self.write_line(&format!("{header} {{"));
        self.write_block(block)?;
        self.write_line("}");
        Ok(())
    }

    /// Returns whether `statement` always leaves its block.
    fn write_statement(&mut self, statement: &Statement) -> Translation<bool> {
        match *statement {
            Statement::Emit(ref range) => {
                range
                    .clone()
                    .try_for_each(|expression| self.write_emitted_expression(expression))?;
            }
            // Temporaries have unique names, so a nested block needs no scope.
            Statement::Block(ref block) => return self.write_block(block),
            Statement::If { condition, ref accept, ref reject } => {
                match self.format_expression(condition)?.as_str() {
                    "true" => return self.write_block(accept),
                    "false" => return self.write_block(reject),
                    condition => self.write_braced_block(&format!("if ({condition})"), accept)?,
                }
                if !reject.is_empty() {
                    self.write_braced_block("else", reject)?;
                }
            }
            Statement::Switch { selector, ref cases } => self.write_switch(selector, cases)?,
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.write_loop(body, continuing, break_if)?;
            }
            Statement::Break => self.write_line("break;"),
            Statement::Continue => self.write_line("continue;"),
            Statement::Kill => self.write_line("discard;"),
            Statement::Return { value } => {
                let value = value.map(|value| self.format_expression(value)).transpose()?;
                self.write_line(&format!("return {};", value.unwrap_or_default()));
            }
            Statement::Store { pointer, value } => {
                let target = self.format_expression(pointer)?;
                let value = self.format_expression(value)?;
                self.write_line(&format!("{target} = {value};"));
            }
            Statement::Call { function, ref arguments, result } => {
                let call = self.format_call(function, arguments)?;
                match result {
                    Some(result) => self.store_expression(result, &call)?,
                    None => self.write_line(&format!("{call};")),
                }
            }
            ref other => return create_unsupported_error(other),
        }
        Ok(matches!(statement, Statement::Break | Statement::Continue | Statement::Return { .. }))
    }

    fn store_expression(&mut self, expression: Handle<Expression>, value: &str) -> Translation<()> {
        let name = self.declare_temporary(&self.format_expression_type(expression)?, value);
        self.temporaries.insert(expression, name);
        Ok(())
    }

    /// Stores `expression` in a temporary if it is used more than once, or if its value depends on where it is evaluated.
    fn write_emitted_expression(&mut self, expression: Handle<Expression>) -> Translation<()> {
        let min_use_count = match self.function.expressions[expression] {
            _ if self.get_type(expression).pointer_space().is_some() => return Ok(()),
            Expression::Load { pointer }
                if self.get_type(pointer).pointer_space() != Some(AddressSpace::Uniform) =>
            {
                1
            }
            Expression::ImageSample { .. } | Expression::Derivative { .. } => 1,
            _ => 2,
        };
        if self.info[expression].ref_count < min_use_count {
            return Ok(());
        }
        let value = self.format_expression(expression)?;
        self.store_expression(expression, &value)
    }

    fn write_switch(
        &mut self,
        selector: Handle<Expression>,
        mut cases: &[SwitchCase],
    ) -> Translation<()> {
        if let Some(FixedArgument::Selector(value)) = self.find_fixed_argument(selector)
            && let Some(case) = cases
                .iter()
                .find(|case| case.value == SwitchValue::U32(value) && !case.fall_through)
        {
            cases = std::slice::from_ref(case);
        }
        let selector = self.format_expression(selector)?;
        self.write_line(&format!("switch (int({selector})) {{"));
        for case in cases {
            self.write_line(&match case.value {
                SwitchValue::I32(value) => format!("case {value}: {{"),
                SwitchValue::U32(value) => format!("case {}: {{", value.cast_signed()),
                SwitchValue::Default => "default: {".into(),
            });
            if !self.write_block(&case.body)? && !case.fall_through {
                self.write_line("break;");
            }
            self.write_line("}");
        }
        self.write_line("}");
        Ok(())
    }

    /// `continuing` is written at the start of each iteration but the first, so that `continue` reaches it.
    fn write_loop(
        &mut self,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
    ) -> Translation<()> {
        let has_iterated = self.declare_temporary("bool", "false");
        self.write_line(&format!("while (true) {{\nif ({has_iterated}) {{"));
        self.write_block(continuing)?;
        if let Some(condition) = break_if {
            let condition = self.format_expression(condition)?;
            self.write_line(&format!("if ({condition}) {{ break; }}"));
        }
        self.write_line(&format!("}}\n{has_iterated} = true;"));
        self.write_block(body)?;
        self.write_line("}");
        Ok(())
    }
}
