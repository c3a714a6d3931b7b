//! Records the nodes of a material's graph from ordinary arithmetic.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::{Add, Div, Mul, Sub};

use embra_asset::material::{Function, Graph, Input, Node, NodeIndex, Operation, RAMP_POINTS};

use crate::{Diagnostic, limits};

/// A graph under construction. Equal nodes are recorded once.
#[derive(Clone, Default)]
pub(super) struct GraphBuilder {
    pub(super) graph: RefCell<Graph>,
    node_indices: RefCell<HashMap<Node, NodeIndex>>,
    /// The scalar index in `Graph::values` of the next uniform.
    next_scalar: Cell<usize>,
}

/// A scalar or vector in a material's graph. Operations repeat a scalar to match a vector.
#[derive(Clone, Copy)]
pub struct Expr<'g> {
    pub(super) builder: &'g GraphBuilder,
    pub(super) index: NodeIndex,
    pub(super) component_count: usize,
}

/// An [`Expr`], or a constant of the algorithm.
pub(super) trait IntoExpr<'g> {
    fn into_expr(self, builder: &'g GraphBuilder) -> Expr<'g>;
}

impl<'g> IntoExpr<'g> for Expr<'g> {
    fn into_expr(self, _: &'g GraphBuilder) -> Self {
        self
    }
}

impl<'g> IntoExpr<'g> for f32 {
    fn into_expr(self, builder: &'g GraphBuilder) -> Expr<'g> {
        builder.add_literal(self)
    }
}

impl<'g, const N: usize> IntoExpr<'g> for [f32; N] {
    fn into_expr(self, builder: &'g GraphBuilder) -> Expr<'g> {
        builder.concatenate(&self.map(|component| builder.add_literal(component)))
    }
}

impl GraphBuilder {
    /// Records a node. Past the limit it records nothing, and [`check_size`](Self::check_size) fails.
    pub(super) fn add_node(
        &self,
        operation: Operation,
        component_count: usize,
        operands: &[Expr],
    ) -> Expr<'_> {
        let nodes = &mut self.graph.borrow_mut().nodes;
        if nodes.len() > limits::MATERIAL_OPERATIONS {
            return Expr { builder: self, index: 0, component_count };
        }
        let operands = operands.iter().map(|operand| operand.index).collect();
        let node = Node { operation, component_count: component_count as u8, operands };
        let index = *self.node_indices.borrow_mut().entry(node).or_insert_with_key(|node| {
            nodes.push(node.clone());
            (nodes.len() - 1) as NodeIndex
        });
        Expr { builder: self, index, component_count }
    }

    pub(super) fn check_size(&self) -> Result<(), Diagnostic> {
        if self.graph.borrow().nodes.len() > limits::MATERIAL_OPERATIONS {
            let max = limits::MATERIAL_OPERATIONS;
            let message = format!("the material exceeds the limit of {max} operations");
            return Err(Diagnostic::new(message).help("remove some nodes"));
        }
        Ok(())
    }

    pub(super) fn read_input(&self, input: Input) -> Expr<'_> {
        let component_count = match input {
            Input::Uv => 2,
            Input::Position | Input::Normal | Input::ToCamera => 3,
            Input::Color | Input::EdgeAndDissolve => 4,
            _ => 1,
        };
        self.add_node(Operation::Input(input), component_count, &[])
    }

    /// Returns `value` as part of the shader's text. A number that a user typed must be a uniform instead.
    pub(super) fn add_literal(&self, value: f32) -> Expr<'_> {
        self.add_node(Operation::Literal(value.to_bits()), 1, &[])
    }

    /// Returns one to four `components` as a uniform.
    pub(super) fn add_uniform(&self, components: &[f32]) -> Expr<'_> {
        let mut start = self.next_scalar.get();
        let mut graph = self.graph.borrow_mut();
        if start.is_multiple_of(4) || start % 4 + components.len() > 4 {
            start = 4 * graph.values.len();
            graph.values.push([0.0; 4]);
        }
        graph.values.as_flattened_mut()[start..][..components.len()].copy_from_slice(components);
        drop(graph);
        self.next_scalar.set(start + components.len());
        self.add_node(Operation::Uniform(start as u16), components.len(), &[])
    }

    /// Interpolates `table`, which has [`RAMP_POINTS`] scalars or vectors of four, at `fraction`.
    pub(super) fn add_lookup<'g>(&'g self, table: &[f32], fraction: Expr<'g>) -> Expr<'g> {
        let start = self.graph.borrow().values.len();
        self.graph.borrow_mut().values.extend_from_slice(table.as_chunks().0);
        self.add_node(Operation::Lookup(start as u16), table.len() / RAMP_POINTS, &[fraction])
    }

    pub(super) fn concatenate<'g>(&'g self, parts: &[Expr<'g>]) -> Expr<'g> {
        let component_count = parts.iter().map(|part| part.component_count).sum();
        match parts {
            [part] => *part,
            _ => self.add_node(Operation::Construct, component_count, parts),
        }
    }

    pub(super) fn call<'g>(
        &'g self,
        function: Function,
        component_count: usize,
        operands: &[Expr<'g>],
    ) -> Expr<'g> {
        self.add_node(Operation::Call(function), component_count, operands)
    }

    /// Applies `function` to each component of `operands`.
    pub(super) fn call_componentwise<'g, const N: usize>(
        &'g self,
        function: Function,
        operands: [Expr<'g>; N],
    ) -> Expr<'g> {
        let count = operands.iter().map(|operand| operand.component_count).max().unwrap_or(1);
        self.call(function, count, &operands.map(|operand| operand.repeat(count)))
    }
}

impl<'g> Expr<'g> {
    /// Returns a vector of `component_count` copies of a scalar. A vector is returned unchanged.
    pub(super) fn repeat(self, component_count: usize) -> Self {
        match self.component_count == 1 && component_count > 1 {
            true => self.builder.add_node(Operation::Construct, component_count, &[self]),
            false => self,
        }
    }

    /// Selects the components at `indices`.
    pub(super) fn swizzle(self, indices: &[u8]) -> Self {
        if self.component_count == 1 {
            return self.repeat(indices.len());
        }
        let packed = indices.iter().rev().fold(0, |packed, index| packed << 2 | index);
        self.builder.add_node(Operation::Swizzle(packed), indices.len(), &[self])
    }

    pub(super) fn get(self, index: u8) -> Self {
        self.swizzle(&[index])
    }

    pub(super) fn xy(self) -> Self {
        self.swizzle(&[0, 1])
    }

    pub(super) fn rgb(self) -> Self {
        self.swizzle(&[0, 1, 2])
    }

    pub(super) fn alpha(self) -> Self {
        self.get(3)
    }

    /// Appends the components of `last`.
    pub(super) fn extend(self, last: impl IntoExpr<'g>) -> Self {
        self.builder.concatenate(&[self, last.into_expr(self.builder)])
    }

    pub(super) fn apply(self, function: Function) -> Self {
        self.builder.call_componentwise(function, [self])
    }

    pub(super) fn combine(self, function: Function, other: impl IntoExpr<'g>) -> Self {
        self.builder.call_componentwise(function, [self, other.into_expr(self.builder)])
    }

    pub(super) fn min(self, other: impl IntoExpr<'g>) -> Self {
        self.combine(Function::Min, other)
    }

    pub(super) fn max(self, other: impl IntoExpr<'g>) -> Self {
        self.combine(Function::Max, other)
    }

    pub(super) fn abs(self) -> Self {
        self.apply(Function::Abs)
    }

    pub(super) fn floor(self) -> Self {
        self.apply(Function::Floor)
    }

    pub(super) fn fract(self) -> Self {
        self.apply(Function::Fract)
    }

    /// The square root, which is 0 below 0.
    pub(super) fn sqrt(self) -> Self {
        self.max(0.0).apply(Function::Sqrt)
    }

    /// `self` to the power `exponent`, for a `self` that is not negative.
    pub(super) fn pow(self, exponent: Self) -> Self {
        self.max(1e-6).combine(Function::Pow, exponent)
    }

    pub(super) fn saturate(self) -> Self {
        self.max(0.0).min(1.0)
    }

    /// 1 where `self` is at least `edge`, and otherwise 0.
    pub(super) fn is_at_least(self, edge: impl IntoExpr<'g>) -> Self {
        edge.into_expr(self.builder).combine(Function::Step, self)
    }

    /// Interpolates from `from` to `to`, with `self` as the weight.
    pub(super) fn blend(self, from: impl IntoExpr<'g>, to: impl IntoExpr<'g>) -> Self {
        let operands = [from.into_expr(self.builder), to.into_expr(self.builder), self];
        self.builder.call_componentwise(Function::Mix, operands)
    }

    /// Eases `self`, after clamping it to 0..1.
    pub(super) fn ease(self) -> Self {
        let fraction = self.saturate();
        fraction * fraction * (3.0 - fraction * 2.0)
    }

    pub(super) fn dot(self, other: impl IntoExpr<'g>) -> Self {
        let other = other.into_expr(self.builder).repeat(self.component_count);
        match other.component_count {
            1 => self * other,
            count => self.builder.call(Function::Dot, 1, &[self.repeat(count), other]),
        }
    }

    pub(super) fn length(self) -> Self {
        self.builder.call(Function::Length, 1, &[self])
    }

    /// The largest of the first three components.
    pub(super) fn max_channel(self) -> Self {
        self.get(0).max(self.get(1)).max(self.get(2))
    }

    /// Divides the color of a premultiplied texel by its alpha.
    pub(super) fn unpremultiply(self) -> Self {
        (self.rgb() / self.alpha().max(1e-5)).extend(self.alpha())
    }
}

macro_rules! impl_operator {
    ($trait:ident, $method:ident, $function:ident) => {
        impl<'g, T: IntoExpr<'g>> $trait<T> for Expr<'g> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.combine(Function::$function, other)
            }
        }

        impl<'g> $trait<Expr<'g>> for f32 {
            type Output = Expr<'g>;

            fn $method(self, other: Expr<'g>) -> Expr<'g> {
                self.into_expr(other.builder).combine(Function::$function, other)
            }
        }
    };
}

impl_operator!(Add, add, Add);
impl_operator!(Sub, sub, Subtract);
impl_operator!(Mul, mul, Multiply);
impl_operator!(Div, div, Divide);
